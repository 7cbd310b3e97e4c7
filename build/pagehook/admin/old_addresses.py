"""Which addresses of an old site this one would lose."""

import csv
import gzip
import unicodedata
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

from pagehook.admin.link_targets import LinkTargets, site_path
from pagehook.content.catalogue import Progress
from pagehook.project import limits
from pagehook.project.addresses import is_under, is_web_url, split_link
from pagehook.project.documents import decode_text
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError, Problem, SetupError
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
    urls = list(dict.fromkeys(_listed(file, is_top=True)))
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


def _listed(file: Path, *, is_top: bool) -> Iterator[str]:
    try:
        with (gzip.open if file.suffix == ".gz" else open)(file, "rb") as opened:
            data = opened.read(limits.SITEMAP_BYTES + 1)
        if len(data) > limits.SITEMAP_BYTES:
            raise ContentError(f"it is over {limits.SITEMAP_BYTES // limits.MIB} MiB; split it")
        text = decode_text(data).strip()
        yield from (
            _in_sitemap(file, text, is_top=is_top) if text.startswith("<") else _in_lines(text)
        )
    except ContentError as error:
        raise SetupError(str(error.problem(str(file)))) from None
    except (OSError, EOFError, zlib.error, csv.Error, ElementTree.ParseError) as error:
        raise SetupError(f"{file} cannot be read: {error}") from None


def _in_sitemap(file: Path, text: str, *, is_top: bool) -> Iterator[str]:
    root = ElementTree.fromstring(text)
    for entry in root.iterfind("{*}url/{*}loc"):
        yield (entry.text or "").strip()
    for entry in root.iterfind("{*}sitemap/{*}loc") if is_top else ():
        yield from _listed(_part_beside(file, (entry.text or "").strip()), is_top=False)


def _part_beside(index: Path, url: str) -> Path:
    """An index names its parts by URL. We fetch nothing, so they must lie beside it."""
    names = [name for name in unquote(split_link(url).path).split("/") if name not in ("", "..")]
    for start in range(len(names)):
        part = index.parent.joinpath(*names[start:])
        if part.is_file() and not part.samefile(index):
            return part
    raise ContentError(f"this is an index of sitemaps; save {url} in the same folder")


def _in_lines(text: str) -> Iterator[str]:
    """A URL or path on each line, or a table with a column of URLs and a header."""
    lines = [line.strip() for line in text.splitlines()]
    first = next(filter(None, lines), "#")
    delimiter = "" if _is_address(first) or first[0] == "#" else max(",;\t", key=first.count)
    for number, line in enumerate(lines, 1):
        cells = (
            next(csv.reader([line], delimiter=delimiter), []) if delimiter else [line.strip('"')]
        )
        if addresses := [*filter(_is_address, map(str.strip, cells))]:
            yield next(filter(is_web_url, addresses), addresses[0])
        elif any(cells) and not line.startswith("#") and not (delimiter and number == 1):
            raise ContentError("this line holds no URL, nor a path that starts with /", number)


def _is_address(text: str) -> bool:
    return is_web_url(text) or text.startswith("/")
