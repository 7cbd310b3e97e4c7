"""HTML in Markdown: which tags are only words, as in `List<T>`, and what the others enclose."""

import re
from collections import defaultdict
from html import escape
from typing import NamedTuple

from markdown_it.token import Token

from pagehook.content.model.markup import name_of, tags_in, with_tags


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NEVER_MARKUP = _names("title xmp noembed noframes plaintext")  # with the next, GitHub's tag filter
_RAW_TEXT = _names("script style textarea iframe")
_SWALLOWING = _NEVER_MARKUP | _RAW_TEXT | _names("select template svg math noscript")
_CONTAINERS = _names(
    "article aside blockquote center details div dl fieldset figure footer form header main nav "
    "ol section table ul"
)
_OFTEN_LEFT_OPEN = _names("b br dd dt em hr i li p s strong td th tr u wbr")
_ELEMENTS = (_SWALLOWING | _CONTAINERS | _OFTEN_LEFT_OPEN) | _names(
    "a abbr address audio big body button caption cite code col colgroup del figcaption font h1 "
    "h2 h3 h4 h5 h6 head html img input ins kbd label mark optgroup option picture pre q rb rp rt "
    "ruby samp small source span sub summary sup tbody tfoot thead tt video"
)


class _RawTag(NamedTuple):
    block: int  # the index of the token that it is in, or under
    token: Token
    tag: re.Match[str]
    in_drawing: bool


def settle_raw_html(tokens: list[Token]) -> set[int]:
    """Escape the tags that are words. Return the indexes of the tokens inside an HTML element."""
    opened: defaultdict[str, list[_RawTag]] = defaultdict(list)
    words: list[_RawTag] = []
    spans: dict[int, int] = {}
    for index, block in enumerate(tokens):
        for token in block.children or (block,):
            if token.type not in ("html_block", "html_inline"):
                continue
            for tag in tags_in(token.content):
                name = name_of(tag)
                raw = _RawTag(index, token, tag, bool(opened["svg"]))
                if not tag["closes"]:
                    if name and (name in _SWALLOWING or not tag[0].endswith("/>")):
                        opened[name].append(raw)
                elif opened[name]:
                    opening = opened[name].pop()
                    if name in _CONTAINERS:
                        spans[opening.block] = index
                    elif _is_filtered(opening):
                        words += [opening, raw]
    words += [raw for unclosed in opened.values() for raw in unclosed if _is_word(raw)]
    _escape(words)
    inside, reach = set(), -1
    for index in range(len(tokens)) if spans else ():
        if index < reach:
            inside.add(index)
        reach = max(reach, spans.get(index, -1))
    return inside


def _is_filtered(raw: _RawTag) -> bool:
    """Of a closed element. A real script or frame is left to the sanitiser, and not shown."""
    name = name_of(raw.tag)
    is_prose = raw.token.type == "html_inline" and "=" not in raw.tag[0]
    return not raw.in_drawing and (name in _NEVER_MARKUP or (name in _RAW_TEXT and is_prose))


def _is_word(raw: _RawTag) -> bool:
    """Of a tag that nothing closes."""
    name = name_of(raw.tag)
    if name in _SWALLOWING:
        return True
    if "=" in raw.tag[0]:
        return False
    if raw.token.type == "html_block":
        return name not in _ELEMENTS
    return name not in _OFTEN_LEFT_OPEN or (len(name) == 1 and raw.tag["name"].isupper())


def _escape(words: list[_RawTag]) -> None:
    starts: defaultdict[int, set[int]] = defaultdict(set)
    for raw in words:
        starts[id(raw.token)].add(raw.tag.start())
    for key, token in {id(raw.token): raw.token for raw in words}.items():
        token.content = _escaped_at(token.content, starts[key])


def _escaped_at(html: str, starts: set[int]) -> str:
    return with_tags(html, lambda tag: escape(tag[0]) if tag.start() in starts else tag[0])
