"""Cutting the links, teasers and words of withdrawn pages out of HTML."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from html import escape
from html.parser import HTMLParser

import msgspec
from markupsafe import escape as template_escape

from pagehook.content.model.html_limits import VOID

_TEASERS = ("li", "article", "tr")
_FRAME = ("html", "body", "main", "h1")
_DISTINCTIVE = 24  # characters; a shorter title counts only where it stands alone


def without_teasers(
    html: str, refers_to_gone: Callable[[str], bool], titles: list[str], texts: set[str]
) -> str:
    """`texts` are the titles and the summaries."""
    is_named = any(spelling in html for title in titles for spelling in _spellings(title))
    if not (is_named or refers_to_gone(html)):
        return html
    page = _Outline(html)
    links = (element for element in page.elements if refers_to_gone(element.start_tag))
    html = _without(html, (span for link in links for span in _spans_to_cut(link, titles)))
    own = {e.text.strip() for e in page.elements if e.tag in ("h1", "title")} | {page.description}
    for text in texts - own:
        for spelling in _spellings(text):
            if len(text) >= _DISTINCTIVE:
                html = html.replace(spelling, "")
            elif spelling in html:
                html = re.sub(rf'(?<=[>"])\s*{re.escape(spelling)}\s*(?=[<"])', "", html)
    return html


def _spellings(text: str) -> set[str]:
    as_json = msgspec.json.encode(text).decode()[1:-1].replace("<", "\\u003c")
    return {str(template_escape(text)), escape(text), as_json}


@dataclass
class _Placed:
    tag: str
    start_tag: str
    start: int
    ancestors: list["_Placed"]  # its parent first
    end_tag: tuple[int, int] = (0, 0)
    text: str = ""  # only what stands directly in it
    tree: list["_Placed"] = field(default_factory=list)  # itself, and all that is inside it


def _spans_to_cut(element: _Placed, titles: list[str]) -> list[tuple[int, int]]:
    """A teaser goes whole. A link in running text leaves its words, as a build would."""
    if element.tag != "a":
        return [(element.start, element.end_tag[1])]
    label = "".join(inner.text for inner in element.tree)
    around = [e for e in element.ancestors if not any(i.tag in _FRAME for i in e.tree)]
    item = next((ancestor for ancestor in around if ancestor.tag in _TEASERS), None)
    is_running_text = bool(element.ancestors and element.ancestors[0].text.strip())
    if is_running_text and not (item and any(title in label for title in titles)):
        return [(element.start, element.start + len(element.start_tag)), element.end_tag]
    alone = [e for e in around if sum(inner.tag == "a" for inner in e.tree) == 1]
    teaser = item or [element, *alone][-1]
    return [(teaser.start, teaser.end_tag[1])]


def _without(text: str, spans: Iterable[tuple[int, int]]) -> str:
    parts, position = [], 0
    for start, end in sorted(spans):
        parts.append(text[position:start])
        position = max(position, end)
    return "".join(parts) + text[position:]


class _Outline(HTMLParser):
    """Where each element begins and ends, so that all else stays byte for byte."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.elements: list[_Placed] = []
        self.description = ""
        self._html = html
        self._lines = [0, *(found.end() for found in re.finditer("\n", html))]
        self._open: list[_Placed] = []
        self.feed(html)
        self.close()
        self._close_from(0, len(html))

    def _offset(self) -> int:
        line, column = self.getpos()
        return self._lines[line - 1] + column

    def _close_from(self, depth: int, offset: int) -> None:
        for element in self._open[depth:]:
            element.end_tag = (offset, offset)
        del self._open[depth:]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        start, start_tag = self._offset(), self.get_starttag_text() or ""
        if tag in ("li", "p") and self._open and self._open[-1].tag == tag:
            self._close_from(len(self._open) - 1, start)
        element = _Placed(tag, start_tag, start, ancestors=self._open[::-1])
        self.elements.append(element)
        for holder in (element, *self._open):
            holder.tree.append(element)
        if ("name", "description") in attrs:
            self.description = dict(attrs).get("content") or ""
        if tag in VOID:
            element.end_tag = (start + len(start_tag),) * 2
        else:
            self._open.append(element)

    def handle_endtag(self, tag: str) -> None:
        depths = [depth for depth, element in enumerate(self._open) if element.tag == tag]
        if depths:
            element, start = self._open[depths[-1]], self._offset()
            self._close_from(depths[-1], start)
            element.end_tag = (start, self._html.index(">", start) + 1)

    def handle_data(self, data: str) -> None:
        if self._open:
            self._open[-1].text += data
