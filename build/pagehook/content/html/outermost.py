"""Cutting HTML into its outermost blocks, with every byte left as it was written."""

import re
from collections.abc import Iterator

from pagehook.content.html.signs import BLOCKS
from pagehook.content.model.html_limits import VOID
from pagehook.content.model.markup import name_of, tags_in

_BLOCKS = BLOCKS | {"h1", "article", "aside", "address", "script", "style", "iframe"}
_BLANK_LINE = re.compile(r"\n[ \t\r]*+\n\s*+")


def starts_block(html: str) -> bool:
    return bool((tag := re.match(r"\s*+<(\w++)", html)) and tag[1].lower() in _BLOCKS)


def outermost_parts(html: str) -> Iterator[str]:
    """Each block element or run of loose text, with the white space after it."""
    starts = sorted({0, *_starts(html)})
    pending = ""
    for start, end in zip(starts, [*starts[1:], len(html)], strict=True):
        text = html[start:end]
        if pending.strip() and text.strip():
            yield pending
            pending = ""
        pending += text
    if pending.strip():
        yield pending


def _starts(html: str) -> Iterator[int]:
    """Where a block may begin: at and after an outermost block element, and after a blank line."""
    open_: list[str] = []
    position = 0
    for tag in tags_in(html):
        name = name_of(tag)
        if not open_:
            yield from (gap.end() for gap in _BLANK_LINE.finditer(html, position, tag.start()))
        position = tag.end()
        if open_[:1] == ["p"] and name in _BLOCKS and not tag["closes"]:
            open_.clear()
        is_boundary = name in _BLOCKS or not name
        if not open_ and is_boundary and not tag["closes"]:
            yield tag.start()
        if tag["closes"] and name in open_:
            del open_[len(open_) - 1 - open_[::-1].index(name) :]
        elif name and not tag["closes"] and name not in VOID and not tag[0].endswith("/>"):
            open_.append(name)
        if not open_ and is_boundary:
            yield _after_space(html, position)
    if not open_:
        yield from (gap.end() for gap in _BLANK_LINE.finditer(html, position))


def _after_space(html: str, position: int) -> int:
    found = re.compile(r"\S|\Z").search(html, position)
    return found.start() if found else position
