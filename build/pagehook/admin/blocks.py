"""A section's HTML for an editor: cut into blocks, and put together again from what comes back.

A block that comes back as it was shown gets its stored bytes again.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import nh3

from pagehook.content.html.allowed import ATTRIBUTES, DROPPED_WHOLE, SCHEMES, TAGS, VIDEO_LINK
from pagehook.content.html.outermost import outermost_parts, starts_block
from pagehook.content.html.signs import paywall_at
from pagehook.content.model.markup import attributes_of, tags_in, words_in
from pagehook.site.html.repair import repaired
from pagehook.site.html.sanitise import Sanitiser

KEPT = "data-kept"  # on what stands for a block that cannot be edited, with its number
_ENDS_BLANK = re.compile(r"\n\s*\n\s*\Z")
# Editing would lose these, or show them wrongly.
_FRAGILE = re.compile(r"(?i)<(?:!|\w+:|(?:%s|math|video|audio|input)\b)" % "|".join(DROPPED_WHOLE))  # noqa: UP031
# WordPress puts these around every block. They go with it, unseen.
_IDLE_COMMENT = re.compile(r"<!--(?!\s*members-only|kg-gated|\[if)[^<>]*-->")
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
    return Sanitiser().clean(repaired(html).html) if html else ""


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
    groups: list[str] = []
    opening = ""
    for part in outermost_parts(html):
        if not _IDLE_COMMENT.fullmatch(part.strip()):
            groups.append(opening + part)
            opening = ""
        elif groups and not opening and part.lstrip().startswith("<!-- /"):
            groups[-1] += part
        else:
            opening += part
    if opening:
        groups[-1:] = ["".join(groups[-1:]) + opening]
    return list(map(_block, groups))


def _bare(stored: str) -> str:
    return _IDLE_COMMENT.sub("", stored).strip()


def _block(stored: str) -> Block:
    shown = _cleaner().clean(repaired(_bare(stored)).html).strip()
    parts = list(outermost_parts(shown))
    if parts and not any(starts_block(part) for part in parts):
        shown = f"<p>{shown}</p>"
        parts = [shown]
    is_whole = len(parts) == 1 and paywall_at(stored) is None and "data:" not in stored
    is_text = bool(words_in(shown).strip()) and VIDEO_LINK not in shown
    if is_whole and is_text and not _FRAGILE.search(_bare(stored)):
        return Block(stored, shown, is_editable=True)
    return Block(stored, shown_html(stored).strip(), is_editable=False)


def edited_html(stored: str, edited: str) -> str:
    """`edited` is what a browser made of the blocks of `stored`."""
    blocks = blocks_of(stored)
    gap = _gap_among(blocks)
    result, last = "", -1
    for number, text in _recognised(edited, blocks):
        # Text without paragraphs has only blank lines to part it from its new neighbour.
        if result and gap == "\n\n" and (number is None or number != last + 1):
            result = result if _ENDS_BLANK.search(result[-8:]) else result + gap
        result += text + gap if number is None else text
        last = -2 if number is None else number
    return result


def _gap_among(blocks: list[Block]) -> str:
    if not all(starts_block(_bare(block.stored)) for block in blocks if block.is_editable):
        return "\n\n"
    return "\n" if blocks[1:] and blocks[0].stored.endswith("\n") else ""


def _recognised(edited: str, blocks: list[Block]) -> Iterator[tuple[int | None, str]]:
    """Each block's HTML to store, with its number if it is one of those that were there."""
    unused: dict[str, list[int]] = {}
    for number, block in reversed(list(enumerate(blocks))):
        unused.setdefault(block.shown if block.is_editable else "", []).append(number)
    has_fixed_spaces = any("&nbsp;" in block.shown for block in blocks if block.is_editable)
    for part in outermost_parts(edited):
        tag = next(tags_in(part), None)
        kept = attributes_of(tag).get(KEPT, "")[:9] if tag and not tag.start() else ""
        cleaned = _cleaner().clean(part).strip()
        if kept.isdecimal() and int(kept) < len(blocks):
            yield int(kept), blocks[int(kept)].stored
        elif cleaned and unused.get(cleaned):
            number = unused[cleaned].pop()
            yield number, blocks[number].stored
        elif text := _tidied(cleaned, has_fixed_spaces):
            yield None, text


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
    return html if starts_block(html) else f"<p>{html}</p>"
