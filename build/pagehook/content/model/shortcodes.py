"""Shortcodes as they lie in a page's HTML until it is rendered: two comments around the inner text.

Only the builder reads the comments, and only in a file of pages/. Anywhere else they are comments
like any other, so a delivered one does nothing.
"""

import re
from collections.abc import Iterator

import msgspec

MARK = "<!--ph-call"
_END = f"{MARK}-->"
_COMMENT = rf"{MARK}([^<>]*)-->"


class Shortcode(msgspec.Struct, omit_defaults=True):
    name: str
    line: int
    opening: str  # as typed
    positional: list[str] = []
    named: dict[str, str] = {}
    inner_text: str = ""
    closing: str = ""
    in_attribute: bool = False  # of the next tag, which holds it as typed

    @property
    def typed(self) -> str:
        return self.opening + self.inner_text + self.closing

    def around(self, inner: str) -> str:
        data = msgspec.json.encode(self).decode().replace("<", r"\u003c").replace(">", r"\u003e")
        return f"{MARK} {data}-->{inner}{_END}"


def _outermost(html: str) -> Iterator[tuple[str, str]]:
    """Each stretch of HTML, after the data of the shortcode whose inner text it is, or else ""."""
    data, position, depth = "", 0, 0
    for comment in re.finditer(_COMMENT, html):
        depth += 1 if comment[1] else -1
        if depth == (1 if comment[1] else 0):
            yield data, html[position : comment.start()]
            data, position = comment[1], comment.end()
    yield data, html[position:]


def split_shortcodes(html: str) -> Iterator[tuple[Shortcode | None, str]]:
    """The outermost shortcodes with their inner HTML, and the HTML between them."""
    for data, part in _outermost(html):
        yield msgspec.json.decode(data, type=Shortcode) if data else None, part


def shortcodes_in(html: str) -> list[Shortcode]:
    """Nested ones too."""
    return [
        msgspec.json.decode(data, type=Shortcode) for data in re.findall(_COMMENT, html) if data
    ]


def prose_of(html: str) -> str:
    """Without shortcodes of several lines, which may hold a chart's data, if there is more."""
    if MARK not in html:
        return html
    outside = "".join(part for data, part in _outermost(html) if not data or "\n" not in part)
    has_text = re.sub(r"<[^<>]*>", "", outside).strip()
    return re.sub(_COMMENT, "", outside if has_text else html)
