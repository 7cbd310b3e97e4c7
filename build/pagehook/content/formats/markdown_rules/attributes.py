"""Lists of attributes, as Hugo (`{#id .class}`) and Jekyll (`{: .class}`) have them.

An id and an image's size are kept. The rest served another theme, and is only kept out of sight.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_ITEM = (
    r"#(?P<id>[^\s{}#]++)|\.[a-zA-Z_][\w.:-]*+"
    r"""|(?P<name>[a-zA-Z][\w-]*+) ?= ?(?P<value>"[^"\n]*+"|'[^'\n]*+'|[^\s{}"']++)"""
)
LIST_START = r"\{(?::|(?= ?(?:#|\.\w|(?:id|class|width|height)=)))"
_LIST = rf"{LIST_START}(?: *+(?:{_ITEM}|(?<=[: ])toc),?){{1,20}}+ *+\}}"
_OPTIONS = r"\{::options [^{}]*+\}"
_KEPT = ("id", "width", "height")


def attributes(parser: MarkdownIt) -> None:
    interrupts = ["paragraph", "reference", "blockquote"]
    parser.block.ruler.before("lheading", "attribute_line", _line, {"alt": interrupts})
    parser.inline.ruler.push("attribute_span", _span)
    parser.core.ruler.before("inline", "block_attributes", _of_blocks)


def _apply(text: str, token: Token) -> None:
    for item in re.finditer(_ITEM, text):
        name = "id" if item["id"] else item["name"]
        if name in _KEPT:
            token.attrs[name] = item["id"] or item["value"].strip("\"'")


def _line(state: StateBlock, line: int, _: int, silent: bool) -> bool:
    start = state.bMarks[line] + state.tShift[line]
    if not state.src.startswith("{", start) or state.is_code_block(line):
        return False
    text = state.src[start : state.eMarks[line]].rstrip()
    if not re.fullmatch(f"{_LIST}|{_OPTIONS}", text):
        return False
    if not silent:
        token = state.push("attribute_line", "", 0)
        token.content, token.meta = text, {"follows": line > 0 and not state.isEmpty(line - 1)}
        state.line = line + 1
    return True


def _of_blocks(state: StateCore) -> None:
    tokens: list[Token] = []
    latest: dict[int, int] = {}  # by level, where the last block began
    waiting = ""
    for token in state.tokens:
        if token.type == "attribute_line":
            if not token.meta["follows"] or token.level not in latest:
                waiting = token.content
            elif re.fullmatch(r"\{: ?toc ?\}", token.content):
                # The list above it only marks the place, and the theme has its own contents.
                if tokens[start := latest.pop(token.level)].tag in ("ul", "ol"):
                    del tokens[start:]
            else:
                _apply(token.content, tokens[latest[token.level]])
            continue
        if token.type == "inline" and tokens[-1].type == "heading_open":
            _of_heading(tokens[-1], token)
        elif token.nesting >= 0:
            latest[token.level] = len(tokens)
            latest.pop(token.level + 1, None)
            if waiting:
                _apply(waiting, token)
                waiting = ""
        tokens.append(token)
    state.tokens = tokens


def _of_heading(opening: Token, inline: Token) -> None:
    text, brace, rest = inline.content.rpartition("{")
    if brace and not text.endswith("\\") and re.fullmatch(_LIST, brace + rest):
        _apply(rest, opening)
        inline.content = re.sub(r" #{1,6}$", "", text.rstrip())


def _span(state: StateInline, silent: bool) -> bool:
    """Only straight after a link, image, code or emphasis: `{:.x}` has other uses in prose."""
    text, position = state.src, state.pos
    if text[position] != "{" or silent or state.pending or not state.tokens:
        return False
    found = re.compile(_LIST).match(text, position, state.posMax)
    before = text[position - 1]
    if found is None or before not in (")]*_`>" if found[0][1] == ":" else ")"):
        return False
    if state.tokens[-1].type in ("image", "code_inline"):
        _apply(found[0], state.tokens[-1])
    elif state.tokens[-1].type == "link_close":
        _apply(found[0], next(t for t in reversed(state.tokens) if t.type == "link_open"))
    state.pos = found.end()
    return True
