"""Chinese, Japanese and Korean text, where no space need follow a word or its punctuation."""

import re
from collections.abc import Callable, Iterable
from functools import partial

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, emphasis, strikethrough
from markdown_it.token import Token

_UNSPACED = (
    "\u2e80-\u312f\u3190-\u31ff\u3220-\u325f\u3280-\u9fff\uf900-\ufaff\ufe10-\ufe1f\ufe30-\ufe6f"
    "\uff00-\uff9f\uffe0-\uffe6\U00020000-\U0003ffff\U000e0100-\U000e01ef"
)
_HANGUL = "\u1100-\u11ff\u3130-\u318f\uac00-\ud7ff"
EAST_ASIAN = f"[{_UNSPACED}{_HANGUL}]"
_FIRST_BYTES = bytes(range(0xE1, 0xF4))
_SHARED_PUNCTUATION = "“”‘’…—·"
_JOINED = f"[{_UNSPACED}][{_UNSPACED}{_SHARED_PUNCTUATION}]|[{_SHARED_PUNCTUATION}][{_UNSPACED}]"


def is_east_asian(text: str) -> bool:
    # A search takes long to fail, and UTF-8 tells at once whether any character is high enough.
    data = b"" if text.isascii() else text.encode(errors="ignore")
    return any(map(data.__contains__, _FIRST_BYTES)) and re.search(EAST_ASIAN, text) is not None


def east_asian(parser: MarkdownIt) -> None:
    parser.inline.ruler.at("emphasis", partial(_delimiters, emphasis.tokenize))
    parser.inline.ruler.at("strikethrough", partial(_delimiters, strikethrough.tokenize))
    parser.core.ruler.push("join_lines", _join_lines)


def _delimiters(
    tokenize: Callable[[StateInline, bool], bool], state: StateInline, silent: bool
) -> bool:
    """Beside these scripts only a space keeps `*` or `~~` from opening or closing."""
    start, known = state.pos, len(state.delimiters)
    if not tokenize(state, silent):
        return False
    marks = state.src[start : state.pos]
    before = state.src[start - 1] if start else " "
    after = state.src[state.pos] if state.pos < state.posMax else " "
    if marks[0] != "_" and re.search(EAST_ASIAN, before + after):
        is_dash = marks == "~"  # as in 周一~周五, or to draw out a word
        for delimiter in state.delimiters[known:]:
            if is_dash:
                delimiter.open &= not before.isalnum()
            else:
                delimiter.open, delimiter.close = not after.isspace(), not before.isspace()
    return True


def _join_lines(state: StateCore) -> None:
    """A browser would show the break as a space. Korean has spaces, so it keeps its breaks."""
    for token in state.tokens:
        children = token.children or []
        for index, child in enumerate(children):
            if child.type == "softbreak":
                before = _first_text(reversed(children[max(0, index - 5) : index]))[-1:]
                if re.match(_JOINED, before + _first_text(children[index + 1 : index + 6])[:1]):
                    children[index] = Token("text", "", 0)


def _first_text(tokens: Iterable[Token]) -> str:
    """Looking through the ends of emphasis and links."""
    for token in tokens:
        if token.type == "text" and token.content:
            return token.content
        if token.type != "text" and not token.nesting:
            break
    return ""
