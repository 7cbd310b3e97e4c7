"""Finding the tags, text and URLs in HTML, with all else left as written. It makes nothing safe."""

import re
from collections.abc import Callable, Iterator
from enum import Enum, auto
from html import escape, unescape

from pagehook.content.html.srcset import candidates

# These are compiled when first used, because most builds need none of them.
_NAME = r"(?P<name>[a-zA-Z][^\s/<>]*+)"
_ATTRIBUTES = r"""(?P<attributes>(?:[^<>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?+){0,400}+)"""
_TAG = rf"(?s)<!--(?:-?>|.*?(?:-->|\Z))|<(?P<closes>/?){_NAME}{_ATTRIBUTES}>"
TAG_WITH_ATTRIBUTES = rf"<{_NAME}(?=\s){_ATTRIBUTES}>"
_ATTRIBUTE = r"""([^\s=/]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S++)))?"""
_CSS_URL = r"""(url\(\s*+['"]?)([^'"()]++)"""
_RAW_TEXT = ("script", "style", "textarea")
_CODE = ("code", "pre")
_URL_NAMES = ("href", "src", "poster", "data", "data-src", "data-lazy-src", "data-original")


class Place(Enum):
    TEXT = auto()
    TAG = auto()
    CODE = auto()  # also comments, scripts and styles


def tags_in(html: str) -> Iterator[re.Match[str]]:
    """A comment is a tag without a name. A script holds none, unless it is never closed."""
    pattern, position, unclosed = re.compile(_TAG), 0, set()
    while tag := pattern.search(html, position):
        yield tag
        position, name = tag.end(), name_of(tag)
        if name in _RAW_TEXT and not tag["closes"] and name not in unclosed:
            if end := re.compile(f"(?i)</{name}").search(html, position):
                position = end.start()
            else:
                unclosed.add(name)


def name_of(tag: re.Match[str]) -> str:
    return (tag["name"] or "").lower()


def pieces_of(html: str) -> Iterator[tuple[Place, str]]:
    position = depth = 0
    for tag in tags_in(html):
        yield Place.CODE if depth else Place.TEXT, html[position : tag.start()]
        position, name = tag.end(), name_of(tag)
        is_code = name in _CODE or name in _RAW_TEXT
        yield Place.CODE if depth or is_code or not name else Place.TAG, tag[0]
        if is_code:
            depth = max(0, depth - 1) if tag["closes"] else depth + 1
    yield Place.CODE if depth else Place.TEXT, html[position:]


def with_tags(html: str, change: Callable[[re.Match[str]], str]) -> str:
    parts, position = [], 0
    for tag in tags_in(html):
        parts += [html[position : tag.start()], change(tag)]
        position = tag.end()
    return "".join(parts) + html[position:]


def words_in(html: str) -> str:
    """What a reader sees of a line of HTML, without its footnote marks."""
    if "<" in html:
        html = re.sub(r'<sup class="footnote-ref"><a [^<>]*>[^<>]*</a></sup>', "", html)
        html = re.sub(r"(?is)<(script|style|svg)\b.*?(?:</\1>|\Z)", "", html)
        html = with_tags(html, lambda tag: " " if name_of(tag) == "br" else "")
    return unescape(html)


def attributes_of(tag: re.Match[str]) -> dict[str, str]:
    """With their values decoded. Of two with one name, the first counts."""
    found = reversed(re.findall(_ATTRIBUTE, tag["attributes"] or ""))
    return {name.lower(): unescape("".join(values)) for name, *values in found}


def with_attributes(html: str, change: Callable[[str, str], str | None]) -> str:
    """`change` gets a name and a decoded value, and gives a value, or None to drop both."""

    def changed(attribute: re.Match[str]) -> str:
        value = unescape(attribute[2] or attribute[3] or attribute[4] or "")
        new = change(attribute[1].lower(), value) if value else value
        if new is None:
            return ""
        return attribute[0] if new == value else f'{attribute[1]}="{escape(new)}"'

    def with_changes(tag: re.Match[str]) -> str:
        if not tag["attributes"]:
            return tag[0]
        return f"<{tag['closes']}{tag['name']}{re.sub(_ATTRIBUTE, changed, tag['attributes'])}>"

    return with_tags(html, with_changes)


def with_urls(name: str, value: str, change: Callable[[str], str | None]) -> str | None:
    """An attribute's value, with each URL in it changed."""
    if name in _URL_NAMES:
        return change(value)
    if name.endswith("srcset"):
        changed = ((change(url), size) for url, size in candidates(value))
        return ", ".join(f"{url} {size}".strip() for url, size in changed if url)
    if name == "style":
        return re.sub(_CSS_URL, lambda found: found[1] + (change(found[2]) or ""), value)
    return value
