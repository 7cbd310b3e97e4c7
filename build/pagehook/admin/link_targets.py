"""What the built site answers to a link."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from html import unescape
from urllib.parse import unquote, urljoin

from pagehook.hosts import host_of
from pagehook.project.addresses import ENDINGS, is_under, page_file, spelt, split_ending
from pagehook.project.settings import Settings
from pagehook.site.disk.output import Output
from pagehook.site.plan.claims import RedirectRule
from pagehook.system.files import read_bytes

_ID = re.compile(rb'="(?<= id=")([^"]*)"')  # a search for a space first takes twice as long


class LinkTargets:
    def __init__(self, output: Output, settings: Settings, rules: list[RedirectRule]) -> None:
        self.settings = settings
        self.rules = rules
        self.fault = cache(self._fault)
        self._served = {settings.href(rule.address): rule for rule in rules}
        self._stored = output.stored
        self._anchors_of = lru_cache(1000)(lambda file: anchors_of(ids_in(read_page(output, file))))
        self._files = {file for file, _ in output.files()}

    def rule_at(self, path: str) -> RedirectRule | None:
        return self._served.get(self.settings.href(path.removesuffix("/")))

    def sound_links(self, pages: Iterable[str]) -> set[bytes]:
        """Nearly every link is to one of these addresses, or to a file that is no page."""
        files = (f"/{file}" for file in self._files if not file.endswith(".html"))
        hrefs = [*map(self.settings.href, pages)]
        hrefs += (self.settings.href(path) for path in files if not self._fault(path))
        origin = self.settings.origin
        usable = (href for href in hrefs if href.removesuffix("/") not in self._served)
        return {link.encode() for href in usable for link in (href, origin + href)}

    def _fault(self, target: str) -> str:
        """Of a decoded path relative to base_url, with any fragment; "" if it leads somewhere."""
        path, _, fragment = target.partition("#")
        if rule := self.rule_at(path):
            return "" if rule.location else "which was withdrawn"
        for file in map(self._stored, self._files_for(path)):
            if file in self._files:
                if not fragment or not file.endswith(".html"):
                    return ""
                has_anchor = fragment in self._anchors_of(file)
                return "" if has_anchor else "but that page has no such anchor"
        return "which does not exist" if self.settings.is_reachable(path.removesuffix("/")) else ""

    def _files_for(self, path: str) -> list[str]:
        written, ending = split_ending(path)
        is_any = not ending or host_of(self.settings).redirects_spellings
        endings = (ending, *ENDINGS.values()) if is_any else (ending,)
        return [path[1:], *(page_file(spelt(written.rstrip("/"), each)) for each in endings)]


def read_page(output: Output, file: str) -> bytes:
    return read_bytes(output.path(file))


def ids_in(html: bytes) -> list[bytes]:
    return _ID.findall(html)


def anchors_of(ids: list[bytes]) -> set[str]:
    """Every page has a top."""
    return {"", "top", *(unescape(each.decode(errors="replace")) for each in ids)}


def site_path(href: str, base: str, settings: Settings) -> str | None:
    """None for a link that leaves the site."""
    if href.startswith("https://") and settings.own_host not in href:
        return None
    if not href.startswith("/") or href.startswith("//"):
        try:
            href = urljoin(base, href)
        except ValueError:
            return None
        if not f"{href}/".startswith(f"{settings.origin}/"):
            return None
        href = href.removeprefix(settings.origin)
    path, mark, fragment = href.partition("#")
    path = path.partition("?")[0]
    if not is_under(path, settings.prefix):
        return None
    return unquote(path.removeprefix(settings.prefix) + mark + fragment)
