"""Which addresses of an old site this one would lose."""

import unicodedata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from pagehook.admin.address_lists import listed_addresses
from pagehook.admin.link_targets import LinkTargets, site_path
from pagehook.content.catalogue import Progress
from pagehook.project.addresses import is_under, split_link
from pagehook.project.folders import Folders
from pagehook.project.problems import Problem, SetupError
from pagehook.project.settings import load_settings
from pagehook.site.builder import Builder
from pagehook.site.built import BuiltSite
from pagehook.site.disk.output import Output


class LostAddress(NamedTuple):
    url: str  # as the list has it
    reason: str


class AddressAudit(NamedTuple):
    addresses: int
    redirected: int
    lost: list[LostAddress]
    errors: list[Problem]  # of the build, which may explain a loss


def compare(folders: Folders, file: Path, progress: Progress) -> AddressAudit:
    """Build, then look for each address in a sitemap or a list."""
    urls = listed_addresses(file)
    if not urls:
        raise SetupError(f"{file} lists no address; give a sitemap, or a URL on each line.")
    report, settings = Builder(folders, progress=progress).build(), load_settings(folders)
    targets = LinkTargets(Output(folders, settings), settings, BuiltSite(folders).rules())
    lost, redirected = [], 0
    for url in urls:
        path = _path_of(url, targets)
        if reason := _why_lost(url, path, targets):
            lost.append(LostAddress(url, reason))
        else:
            redirected += targets.rule_at(path or "") is not None
    return AddressAudit(len(urls), redirected, lost, report.errors)


def _path_of(url: str, targets: LinkTargets) -> str | None:
    """Relative to base_url. The old site may have had another host, and then another top."""
    host, path, _ = split_link(url)
    path, prefix = unicodedata.normalize("NFC", unquote(path)), unquote(targets.settings.prefix)
    if is_under(path, prefix):
        return path.removeprefix(prefix)
    return None if host == split_link(targets.settings.origin).host else path


def _why_lost(url: str, path: str | None, targets: LinkTargets) -> str:
    settings = targets.settings
    if path is None:
        return "is outside base_url"
    if path in ("", "/") and split_link(url).suffix.startswith("?"):
        return "differs from the home page only in its query, which no static host reads"
    # A "#" in the path was escaped, so it starts no fragment.
    if not (rule := targets.rule_at(path)):
        return "has no page or redirect" if "#" in path or targets.fault(path) else ""
    if not rule.location:
        return "was withdrawn"
    target = site_path(rule.location.partition("#")[0], settings.url(path), settings)
    fault = target and targets.fault(target)
    return f"redirects to {rule.location}, {fault}" if fault else ""
