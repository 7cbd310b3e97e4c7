"""A section's HTML for an editor: cut into blocks, and put together again from what comes back.

A block that comes back as it was shown gets its stored bytes again.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import nh3

from pagehook.content.html.allowed import ATTRIBUTES, DROPPED_WHOLE, SCHEMES, TAGS, VIDEO_LINK
from pagehook.content.html.signs import BLOCKS, needs_rewriting, paywall_at
from pagehook.content.model.html_limits import VOID
from pagehook.content.model.markup import attributes_of, name_of, tags_in, words_in
from pagehook.site.html.repair import rewrite
from pagehook.site.html.sanitise import Sanitiser

KEPT = "data-kept"  # on what stands for a block that cannot be edited, with its number
_BLOCKS = BLOCKS | {"h1", "article", "aside", "address", "script", "style", "iframe"}
_BLANK_LINE = re.compile(r"\n[ \t\r]*+\n\s*+")
# Editing would lose these, or show them wrongly.
_FRAGILE = re.compile(r"(?i)<(?:!|\w+:|(?:%s|math|video|audio|input)\b)" % "|".join(DROPPED_WHOLE))  # noqa: UP031
_EMPTY = re.compile(r"<(p|div)>(?:<br>|&nbsp;|\s)*+</\1>")


class Block(NamedTuple):
    stored: str  # with the white space that follows it
    shown: str
    is_editable: bool

    @property
    def is_paywall(self) -> bool:
        return paywall_at(self.stored) is not None


def shown_html(html: str) -> str:
    """As a page has it, but for its links."""
    return Sanitiser().clean(_repaired(html)) if html else ""


def _repaired(html: str) -> str:
    return rewrite(html) if needs_rewriting(html) else html


@cache
def _cleaner() -> nh3.Cleaner:
    """The allow-list, adding nothing: its result may be stored."""
    return nh3.Cleaner(
        tags=TAGS,
        clean_content_tags=DROPPED_WHOLE,
        attributes=ATTRIBUTES | {"a": ATTRIBUTES["a"] | {"target"}},
        link_rel=None,
        url_schemes=SCHEMES,
        filter_style_properties={"text-align"},
    )


def blocks_of(html: str) -> list[Block]:
    """Their stored texts add up to the whole."""
    return [_block(stored) for stored in _cut(html)]


def _block(stored: str) -> Block:
    shown = _cleaner().clean(_repaired(stored.strip())).strip()
    parts = list(_cut(shown))
    if parts and not any(_starts_block(part) for part in parts):
        shown = f"<p>{shown}</p>"
        parts = [shown]
    is_whole = len(parts) == 1 and paywall_at(stored) is None and "data:" not in stored
    is_text = bool(words_in(shown).strip()) and VIDEO_LINK not in shown
    if is_whole and is_text and not _FRAGILE.search(stored):
        return Block(stored, shown, is_editable=True)
    return Block(stored, shown_html(stored).strip(), is_editable=False)


def _starts_block(html: str) -> bool:
    return bool((tag := re.match(r"\s*+<(\w++)", html)) and tag[1].lower() in _BLOCKS)


def _cut(html: str) -> Iterator[str]:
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


def edited_html(stored: str, edited: str) -> str:
    """`edited` is what a browser made of the blocks of `stored`."""
    blocks = blocks_of(stored)
    unused: dict[str, list[str]] = {}
    for block in reversed(blocks):
        unused.setdefault(block.shown, []).append(block.stored)
    # Text without paragraphs has only blank lines to part them.
    is_loose = not all(_starts_block(b.stored) for b in blocks if b.is_editable)
    gap = (
        "\n\n" if is_loose else "\n" if stored.strip().count(">\n<") >= len(blocks) - 1 > 0 else ""
    )
    has_fixed_spaces = "&nbsp;" in stored or "\xa0" in stored
    parts: list[str] = []
    for part in _cut(edited):
        tag = next(tags_in(part), None)
        number = attributes_of(tag).get(KEPT, "") if tag and not tag.start() else ""
        cleaned = _cleaner().clean(part).strip()
        if number.isdecimal() and int(number) < len(blocks):
            text = blocks[int(number)].stored
        elif unused.get(cleaned):
            text = unused[cleaned].pop()
        elif text := _tidied(cleaned, has_fixed_spaces):
            text += gap
        if text and parts and is_loose and not parts[-1].endswith(("\n\n", "\r\n\r\n")):
            parts.append(gap if not _starts_block(parts[-1]) and not _starts_block(text) else "")
        parts += [text] if text else []
    return "".join(parts)


def _tidied(html: str, has_fixed_spaces: bool) -> str:
    """Without what a browser leaves behind when someone types."""
    html = re.sub(r"<(/?)b>", r"<\1strong>", re.sub(r"<(/?)i>", r"<\1em>", html))
    html = re.sub(
        r'<span(?: style="")?>((?:(?!</?span\b).)*+)</span>', r"\1", html, flags=re.DOTALL
    )
    html = re.sub("&nbsp;(?= |</)|(?<= )&nbsp;" if has_fixed_spaces else "&nbsp;", " ", html)
    html = re.sub(r"(?:<br>| )+(?=</(?:p|li|div)>)", "", html.replace(' style=""', ""))
    html = _EMPTY.sub("", html.replace("<li></li>", ""))
    if bare := re.fullmatch(r"<div>((?:(?!<(?:div|p|ul|ol|table)\b).)*)</div>", html, re.DOTALL):
        html = bare[1]
    if re.fullmatch(r"(?:<br>|\s|</?[uo]l>)*", html):
        return ""
    return html if _starts_block(html) else f"<p>{html}</p>"
