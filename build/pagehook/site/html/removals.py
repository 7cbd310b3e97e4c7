"""What the sanitiser takes out of a piece of HTML, for `pagehook check` to report."""

import re
from collections import Counter
from functools import cache, lru_cache
from html import escape, unescape
from html.parser import HTMLParser

from pagehook.site.html.repair import Repaired
from pagehook.site.html.sanitise import Sanitiser

_FEW_CHARACTERS = 4000
# A comment, or any tag but those that nh3 always keeps.
_IN_DOUBT = re.compile(
    r'(?s)<(?!(?:/?(?:p|li|ul|em|strong|code)|a href="/\w[\w/.#-]*+")>)'
    r'(?:!--.*?(?:-->|\Z)|[a-zA-Z/!](?:[^>"]++|"[^"]*+"?)*+>?)'
)
# Other attributes are hints and notes for software, which no reader misses.
_MEANINGFUL = re.compile(r"on\w+|href|src|poster|style|color|bgcolor|autoplay|usemap")
# WordPress fills these from its database, so the HTML holds nothing of them.
_EMPTY_BLOCK = re.compile(r"<!-- (wp:[\w/-]++) (?:\{[^<>]*\} )?/-->")
# Anything but an address on this site, or on a host with a plain name.
_ODD_ADDRESS = re.compile(
    r"=(?:(?<=(?i:href)=)|(?<=(?i:src)=)|(?<=\s=))"
    r'(?!"(?:#|/(?![/\\\s&])|https?://(?:[a-z0-9]++[.-])++(?<!-)[a-z]++[/"]))'
)
# Only for regular HTML: what needs no repair, what has had one, and what nh3 writes.
_TAG = re.compile(
    r"(?s)<(?:!--(?:.*?-->|[^>]*+)|/[^<>]*+<[^>]*+"  # a comment, and an end tag that was left open
    r'|(/svg(?=>)|[a-zA-Z][^ />]*+)((?: [^ =>]++="[^"]*+")*+))'
)
_ATTRIBUTE = re.compile(r' ([^ =]++)="([^"]*+)"')

_sanitiser = cache(Sanitiser)


class _Inventory:
    def __init__(self, regular_html: str) -> None:
        self.items: list[str] = []
        self.ids: dict[str, str] = {}  # with the tag that has each
        in_svg = 0
        for tag, attributes in _TAG.findall(regular_html):
            if tag == "/svg":
                in_svg -= in_svg > 0
            elif tag and not in_svg:
                self.items.append(f"<{tag}>")
                for name, value in _ATTRIBUTE.findall(attributes) if attributes else ():
                    if _MEANINGFUL.fullmatch(name):
                        self.items.append(f"<{tag} {name}>")
                    elif name == "id":
                        self.ids[unescape(value)] = tag
            in_svg += tag == "svg"


class _AddressReader(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.tags: set[str] = set()  # each with nothing but one of the addresses
        self._in_svg = 0
        self.feed(html.replace("<![", "<!"))  # the parser refuses some of Word's conditions
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if not self._in_svg and tag in ("a", "audio", "video", "source", "track"):
            for name, url in attrs:
                if name in ("href", "src"):
                    self.tags.add(f'<{tag} {name}="{escape(url or "")}"></{tag}>')
        self._in_svg += tag == "svg"

    def handle_endtag(self, tag: str) -> None:
        self._in_svg -= tag == "svg" and self._in_svg > 0


def removed_from(html: str, repaired: Repaired) -> set[str]:
    lost = {f"a {name} block" for name in _EMPTY_BLOCK.findall(html)}
    tags = "".join(_IN_DOUBT.findall(repaired.html))
    lost |= _lost_to_nh3(tags) if len(tags) > _FEW_CHARACTERS else _lost_again(tags)
    if repaired.losses is not None:
        lost |= repaired.losses
        # The repair's parser drops the addresses that nh3 refuses, so they are tried apart.
        if _ODD_ADDRESS.search(html):
            lost |= _lost_to_nh3("".join(_AddressReader(html).tags))
    return {item for item in lost if f"{item.split()[0]}>" not in lost}


def _lost_to_nh3(html: str) -> set[str]:
    sanitiser = _sanitiser()
    sanitiser.begin_page()
    before, after = _Inventory(html), _Inventory(sanitiser.clean(html))
    lost = {f"<{tag} id>" for name, tag in before.ids.items() if name and name not in after.ids}
    if before.items != after.items:
        lost.update(Counter(before.items) - Counter(after.items))
    return lost - {"<a>"}  # one without an address is only its text


_lost_again = lru_cache(256)(_lost_to_nh3)  # without its text, much of a site's markup is the same
