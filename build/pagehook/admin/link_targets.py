"""What the built site answers to a link."""

import re
from functools import cache, lru_cache
from html import unescape
from urllib.parse import unquote, urljoin

from pagehook.hosts import host_of
from pagehook.project.addresses import ENDINGS, is_under, page_file, spelt, split_ending
from pagehook.project.settings import Settings
from pagehook.site.disk.output import Output
from pagehook.site.plan.claims import RedirectRule

_ID = re.compile(rb'="(?<= id=")([^"]*)"')  # a search for a space first takes twice as long


class LinkTargets:
    def __init__(self, output: Output, settings: Settings, rules: list[RedirectRule]) -> None:
        self.settings = settings
        self.rules = rules
        self.fault = cache(self._fault)
        self._served = {settings.href(rule.address): rule for rule in rules}
        self._stored = output.stored
        self._anchors_of = lru_cache(1000)(lambda file: anchors_in(read_page(output, file)))
        self._files = {file for file, _ in output.files()}

    def rule_at(self, path: str) -> RedirectRule | None:
        return self._served.get(self.settings.href(path.removesuffix("/")))

    def _fault(self, target: str) -> str:
        """Of a decoded path relative to base_url, with any fragment; "" if it leads somewhere."""
        path, _, fragment = target.partition("#")
        if rule := self.rule_at(path):
            return "" if rule.location else "which was withdrawn"
        for file in map(self._stored, self._files_for(path)):
            if file in self._files:
                if not fragment or not file.endswith(".html") or fragment == "top":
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
    with open(output.path(file), "rb", buffering=0) as page:
        return page.readall()


def anchors_in(html: bytes) -> set[str]:
    return {unescape(anchor.decode(errors="replace")) for anchor in _ID.findall(html)}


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
