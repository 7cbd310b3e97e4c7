"""GitHub's links without brackets. They also end where Chinese or Japanese punctuation begins.

The plug-in for this misses a URL after a quote or a letter of those scripts, and cuts an e-mail
address at its underscore.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.common.utils import isLinkClose, isLinkOpen, unescapeAll
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_SCHEME = r"(?i)(?<![a-z])(?:https?|ftp)\Z"
_EMOJI = r"\U0001f300-\U0001faff"
_HOST = (  # an ASCII one ends where an East Asian word begins
    rf"[a-zA-Z0-9_.-]{{1,253}}+(?<=[a-zA-Z0-9])(?![\u00c0-\u1fff]|[{_EMOJI}]\.\w)"
    rf"|(?![_.-])[\w.{_EMOJI}-]{{1,253}}+"
)
_REST = r"[^\s<`“”‘«»…—\u3001-\u3003\u3008-\u3011\u3014-\u301f\uff01-\uff0f\uff1a-\uff20\uff5e]*+"
_ENTITY_AT_END = r"&[a-zA-Z0-9]+;\Z"
_EMAIL = (
    r"(?<![a-zA-Z0-9.+_/@-])(mailto:)?[a-zA-Z0-9.+_-]++@"
    r"[a-zA-Z0-9_-]++(?:\.[a-zA-Z0-9][a-zA-Z0-9_-]*+)++(?<=[a-zA-Z])(?!@)"
)
_OPENING = {")": "(", "]": "[", "}": "{"}


def autolinks(parser: MarkdownIt, *, www: bool) -> None:
    """Stopping at each "w" is slow, so only a text with "www." asks for it."""
    parser.inline.ruler.push("web_link", _web_link)
    parser.core.ruler.push("email_links", _email_links)
    if www:
        parser.inline.add_terminator_char("w")


def _web_link(state: StateInline, silent: bool) -> bool:
    """Found while parsing, so that `_` and `*` in a URL are not emphasis."""
    text, position = state.src, state.pos
    if text[position] not in ":w" or silent or state.linkLevel > 0:
        return False
    if text.startswith("://", position):
        scheme = re.search(_SCHEME, state.pending[-6:])
        if scheme is None:
            return False
        start, host_start, prefix = position - len(scheme[0]), position + 3, ""
    elif text.startswith("www.", position) and _may_precede_www(text[position - 1 : position]):
        start, host_start, prefix = position, position + 4, "http://"
    else:
        return False
    end = _end_of_url(text, host_start, state.posMax)
    if end == host_start:
        return False
    if start < position:
        state.pending = state.pending[: start - position]
    label = unescapeAll(text[start:end])
    state.push("link_open", "a", 1).attrs = {"href": state.md.normalizeLink(prefix + label)}
    state.push("text", "", 0).content = label
    state.push("link_close", "a", -1)
    state.pos = end
    return True


def _may_precede_www(char: str) -> bool:
    return char in " \t\n*_~(\"'>" or char >= "\u2000"


def _end_of_url(text: str, start: int, limit: int) -> int:
    """`start` if no valid host begins there."""
    host = re.compile(_HOST).match(text, start, limit)
    if host is None or "_" in "".join(host[0].rstrip("._").split(".")[-2:]):
        return start
    end = host.end()
    if text[end : end + 1].isascii() and (rest := re.compile(_REST).match(text, end, limit)):
        end = rest.end()
    spare = {c: text.count(c, start, end) - text.count(o, start, end) for c, o in _OPENING.items()}
    while end > start:
        last = text[end - 1]
        if last == ";" and (entity := re.search(_ENTITY_AT_END, text[max(start, end - 34) : end])):
            end -= len(entity[0])
        elif last in "?!.,:;*_~'\"’\\>":
            end -= 1
        elif spare.get(last, 0) > 0:
            spare[last] -= 1
            end -= 1
        else:
            break
    return end


def _email_links(state: StateCore) -> None:
    for token in state.tokens:
        if token.children and "@" in token.content:
            children, depth = [], 0
            for child in token.children:
                if child.type == "html_inline":
                    depth += isLinkOpen(child.content) - isLinkClose(child.content)
                elif child.tag == "a":
                    depth += child.nesting
                is_free_text = child.type == "text" and depth <= 0
                children += _with_email_links(child.content) if is_free_text else [child]
            token.children = children


def _with_email_links(text: str) -> list[Token]:
    tokens, position = [], 0
    for found in re.finditer(_EMAIL, text):
        tokens += [
            Token("text", "", 0, content=text[position : found.start()]),
            Token("link_open", "a", 1, {"href": found[0] if found[1] else f"mailto:{found[0]}"}),
            Token("text", "", 0, content=found[0]),
            Token("link_close", "a", -1),
        ]
        position = found.end()
    return [*tokens, Token("text", "", 0, content=text[position:])]
