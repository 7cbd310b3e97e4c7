"""The parser treats all words alike, so it is asked only once about each shape of marks.

"Use `a` now" and "Try `c` later" have one shape, and differ in the words that fill its gaps.
Where the parser has left no mark over, nothing later can change a shape, and the next begins.
"""

import re
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml

# The library takes a URL apart to encode it, and would put one like this together unchanged.
ENCODED_URL = (
    r"(?:https?://(?:[a-z0-9-]{1,40}+\.){0,4}+[a-z]{1,40}+(?![^/)])|(?!//))"
    r"(?:[a-zA-Z0-9/._~?=&#+,;!-]++|%[0-9a-fA-F]{2})*+"
)
_UNMARKED, _LETTER = r"[^\n\\`~*_\[\]<&{@^/]", r"[^\W_]"
_IN_NO_ENTITY_OR_URL = rf"(?<![&\]])(?<!&#)(?<!\]\()(?<!{_LETTER})"
# Spaces at the edges of words stay in the shape, and so does punctuation beside a mark.
_START = rf"{_IN_NO_ENTITY_OR_URL}(?:(?={_LETTER})|(?<![*_\\])(?![\s:;#)]))"
_REST = rf"{_UNMARKED}+(?:(?<={_LETTER})|(?<![\s:])(?![*_\[]))"
_WORDS = rf"{_START}{_REST}(?:(?<={_LETTER})_(?={_LETTER}){_REST})*+"
_URL = rf"(?<=\]\()(?=[^&()]*+\)){ENCODED_URL}(?=\))"  # with "&" it may hold an entity
_GAP = re.compile(rf"({_URL}|{_WORDS})")
_STAND_IN = re.compile(r'gap(\d+)w|(?<=href=")gap(\d+)u')
# As text, these wait for a partner, or make the words beside them a tag, address or reference.
_LEFT_OVER = re.compile(r"[`*_\[\]<{@^~]|://")
_SPANS = ("text", "code_inline", "em_", "strong_", "link_", "softbreak", "hardbreak")
_LONGEST = 40  # characters of a shape; a longer one would hardly come again
_PARSER = MarkdownIt("commonmark", {"xhtmlOut": False, "maxNesting": _LONGEST})


def html_by_shapes(text: str) -> str | None:
    """None if the text has to be parsed for itself."""
    if "www." in text:
        return None
    parts = _GAP.split(text)
    gaps = [*map(escapeHtml, parts[1::2])] if '"' in text or ">" in text else parts[1::2]
    html, shape, start = "", "", 0
    for end, marks in enumerate(parts[::2], 1):
        shape += marks if end > len(gaps) else f"{marks}\0"
        if len(shape) > _LONGEST:
            return None
        if (template := _template(shape, start > 0)) is not None:
            html += template.format(*gaps[start:end])
            shape, start = "\0", end
    return html if start > len(gaps) else None


@lru_cache(maxsize=10_000)
def _template(shape: str, follows: bool) -> str | None:
    """A shape that `follows` another starts with that one's last gap, which is left out here."""
    if shape.count("`") % 2 or not shape.count("[") == shape.count("]") == shape.count("](\0)"):
        return None
    *pieces, end = shape.split("\0")
    gaps = [f"gap{n}{'u' if piece.endswith('](') else 'w'}" for n, piece in enumerate(pieces)]
    (inline,) = _PARSER.parseInline("".join(map(str.__add__, pieces, gaps)) + end)
    for token in inline.children or ():
        is_left_over = not token.tag and _LEFT_OVER.search(token.content)
        if is_left_over or not token.type.startswith(_SPANS):
            return None
    html = _PARSER.renderer.render([inline], _PARSER.options, {})
    found = [match[0] for match in _STAND_IN.finditer(html)]
    if sorted(found) != sorted(gaps) or html.count("gap") != len(gaps):
        return None  # what looked like a link was none, or an entity spelt a gap
    html = html.removeprefix(gaps[0]) if follows else html
    html = html.replace("{", "{{").replace("}", "}}")
    return _STAND_IN.sub(lambda gap: f"{{{int(gap[1] or gap[2]) - follows}}}", html)
