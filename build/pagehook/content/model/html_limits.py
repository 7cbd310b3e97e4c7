"""Refusing HTML that parsers would take too long over, without parsing it."""

import re

from pagehook.project import limits
from pagehook.project.problems import ContentError

_TAG = r"(?s)<!--.*?(?:-->|\Z)|<(/?)([a-z][^\s/<>]*+)[^<>]*+"
_LONG_TAG = r"<[a-zA-Z][^<>]{1000,}+"
_QUOTED = r'"[^"]*+"|\'[^\']*+\''
VOID = frozenset("area base br col embed hr img input link meta param source track wbr".split())  # noqa: SIM905
_CLOSED_BY_THE_NEXT = frozenset(("a", "p", "li", "dt", "dd", "tr", "td", "th", "option"))
_FOREIGN = frozenset(("svg", "math", "mml:math"))  # in these, `<mspace/>` closes itself
_CONTAINERS = frozenset(("ul", "ol", "dl", "table"))


def check_html(bodies: list[str]) -> None:
    """The sections of one article, in all its languages."""
    if sum(map(len, bodies)) > limits.HTML_CHARACTERS:
        raise ContentError(f"the article has over {limits.HTML_CHARACTERS:,} characters of HTML")
    tags = [body.count("<") for body in bodies]
    if sum(tags) > limits.HTML_TAGS:
        raise ContentError(f"the article has over {limits.HTML_TAGS:,} HTML tags")
    if sum(tags) > limits.LINKS and sum(b.lower().count("href") for b in bodies) > limits.LINKS:
        raise ContentError(f"the article has over {limits.LINKS:,} links")
    for body, count in zip(bodies, tags, strict=True):
        if count > limits.HTML_DEPTH:
            _check_depth(body)
        if len(body) > 10 * limits.HTML_ATTRIBUTES:
            _check_attributes(body)


def _check_depth(html: str) -> None:
    """Close elements roughly as a browser does, so that sloppy HTML is not taken for deep HTML."""
    stack: list[str] = []
    for tag in re.finditer(_TAG, html.lower()):
        closing, name = tag.groups()
        if not name or name in VOID or (tag[0].endswith("/") and not _FOREIGN.isdisjoint(stack)):
            continue
        if (closing or name in _CLOSED_BY_THE_NEXT) and name in stack:
            opened = len(stack) - 1 - stack[::-1].index(name)
            if closing or _CONTAINERS.isdisjoint(stack[opened:]):
                del stack[opened:]
        if not closing:
            stack.append(name)
            if len(stack) > limits.HTML_DEPTH:
                raise too_deep()


def too_deep() -> ContentError:
    return ContentError(f"the HTML is nested more than {limits.HTML_DEPTH} levels deep")


def _check_attributes(html: str) -> None:
    for tag in re.findall(_LONG_TAG, html):
        if len(re.sub(_QUOTED, " ", tag).replace("/", " ").split()) > limits.HTML_ATTRIBUTES:
            raise ContentError(f"an HTML tag has over {limits.HTML_ATTRIBUTES:,} attributes")
