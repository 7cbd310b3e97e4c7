"""What the sanitiser takes out of a piece of HTML, for `pagehook check` to report."""

import re
from collections import Counter
from html import escape
from html.parser import HTMLParser

from pagehook.content.html.repair import Repair
from pagehook.content.html.signs import needs_rewriting
from pagehook.site.html.sanitise import Sanitiser

# Anything but the platform's own tags and a plain web link.
_UNUSUAL = re.compile(r'<(?!/?(?:p|ul|li|strong|em|code)>|/a>|a href="(?:https?://|/)[^"<>]*">)')
# Other attributes are hints and notes for software, which no reader misses.
_MEANINGFUL = re.compile(r"on\w+|href|src|poster|style|color|bgcolor|autoplay|usemap")
# WordPress fills these from its database, so the HTML holds nothing of them.
_EMPTY_BLOCK = re.compile(r"<!-- (wp:[\w/-]++) (?:\{[^<>]*\} )?/-->")


class _Inventory(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.items: Counter[str] = Counter()
        self.addresses: set[tuple[str, str, str]] = set()
        self.ids: dict[str | None, str] = {}  # with the tag that has each
        self._in_svg = 0
        self.feed(html.replace("<![", "<!"))  # the parser refuses some of Word's conditions
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if not self._in_svg:
            self.items[f"<{tag}>"] += 1
            for name, value in attrs:
                if _MEANINGFUL.fullmatch(name):
                    self.items[f"<{tag} {name}>"] += 1
                if name == "id":
                    self.ids[value] = tag
                if name in ("href", "src") and tag in ("a", "audio", "video", "source", "track"):
                    self.addresses.add((tag, name, value or ""))
        self._in_svg += tag == "svg"

    def handle_endtag(self, tag: str) -> None:
        self._in_svg -= tag == "svg" and self._in_svg > 0


def removed_from(html: str) -> set[str]:
    lost = {f"a {name} block" for name in _EMPTY_BLOCK.findall(html)}
    if needs_rewriting(html):
        repair = Repair(html)
        # The repair's parser drops the addresses that nh3 refuses, so they are tried apart.
        addresses = _Inventory(html).addresses
        lost |= repair.losses | _lost_to_nh3(repair.html)
        lost |= _lost_to_nh3("".join(f'<{t} {n}="{escape(url)}"></{t}>' for t, n, url in addresses))
    elif _UNUSUAL.search(html):
        lost |= _lost_to_nh3(html)
    return {item for item in lost if f"{item.split()[0]}>" not in lost}


def _lost_to_nh3(html: str) -> set[str]:
    before, after = _Inventory(html), _Inventory(Sanitiser().clean(html))
    lost = set(before.items - after.items) - {"<a>"}  # one without an address is only its text
    return lost | {
        f"<{tag} id>" for name, tag in before.ids.items() if name and name not in after.ids
    }
