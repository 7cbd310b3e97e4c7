"""HTML as a small tree. nh3 parses it as a browser would, and its output is regular to read."""

import re
from collections.abc import Iterator
from functools import lru_cache
from html import escape, unescape

import nh3

from pagehook.content.html.allowed import SCHEMES, TAGS
from pagehook.content.model.html_limits import VOID, too_deep
from pagehook.project import limits

GAP = "\f"  # becomes a space, where two words would otherwise run together
_NAME = re.compile(r"<([a-zA-Z][^\s/>]*)")
_IMPLIED = frozenset(("tbody", "tr", "colgroup", "p", "br", "img"))
_PLAIN = TAGS - VOID - {"pre"}
_TOKEN = re.compile(
    r"<(?:(script|style|iframe|noscript|xmp|noembed|noframes)( [^>]*+|)>(.*?)(?:</\1>|\Z)"
    r"|(/?)([^ >]++)([^>]*+)>)([^<]*+)|([^<]++)",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r' ([^ =]++)="([^"]*+)"')
_NOSCRIPT = re.compile(r"(?i)</?noscript\b")
_DEPTH = limits.HTML_DEPTH * 3 // 2  # a parser adds elements that the author left out


class Element:
    """Text among the children is still escaped. An element without a tag is only its children."""

    __slots__ = ("attrs", "children", "tag")

    def __init__(self, tag: str, attrs: dict[str, str], children: "list[Node]") -> None:
        self.tag = tag
        self.attrs = attrs
        self.children = children

    def replace(self, *nodes: "Node") -> None:
        self.tag, self.attrs, self.children = "", {}, list(nodes)

    def remove(self) -> None:
        self.replace()

    def unwrap(self) -> None:
        self.tag = ""

    def nodes(self) -> "Iterator[Node]":
        """Itself and all that is in it, in reading order."""
        pending: list[Node] = [self]
        while pending:
            yield (node := pending.pop())
            if not isinstance(node, str):
                pending += node.children[::-1]

    def elements(self) -> "Iterator[Element]":
        return (node for node in self.nodes() if not isinstance(node, str))

    def find(self, *tags: str) -> "Element | None":
        return next((element for element in self.elements() if element.tag in tags), None)

    def text(self) -> str:
        return "".join(node for node in self.nodes() if isinstance(node, str))

    def has_words(self) -> bool:
        return any(isinstance(node, str) and node.strip() for node in self.nodes())

    def classes(self) -> list[str]:
        return self.attrs.get("class", "").split()

    def add_class(self, name: str) -> None:
        if name not in (classes := self.classes()):
            self.attrs["class"] = " ".join([*classes, name])


Node = Element | str


def link(url: str, label: str = "") -> Element:
    return Element("a", {"href": url}, [escape(label or url, quote=False)])


def is_space(node: Node) -> bool:
    return isinstance(node, str) and not node.strip()


@lru_cache(maxsize=64)
def _parser_for(names: frozenset[str]) -> nh3.Cleaner:
    """It keeps these tags, with all their attributes."""
    return nh3.Cleaner(
        tags={name.lower() for name in names} | _IMPLIED,
        clean_content_tags=set(),
        attributes={},
        generic_attribute_prefixes={""},
        link_rel=None,
        url_schemes=SCHEMES | {"data"},
    )


def parse(html: str) -> Element:
    regular = _parser_for(frozenset(_NAME.findall(html))).clean(html)
    root = parent = Element("", {}, [])
    above: list[Element] = []
    tokens = _TOKEN.findall(regular.replace("&nbsp;", "\xa0"))
    for raw_tag, raw_attrs, raw, closing, tag, attrs, text, opening_text in tokens:
        if closing:
            if tag == parent.tag:
                parent = above.pop()
        elif tag:
            element = Element(tag, _attributes(attrs) if attrs else {}, [])
            parent.children.append(element)
            if tag not in VOID:
                above.append(parent)
                parent = element
                if len(above) > _DEPTH:
                    raise too_deep()
        elif raw_tag:
            parent.children.append(Element(raw_tag, _attributes(raw_attrs), _raw(raw_tag, raw)))
        if text := text or opening_text:
            parent.children.append(text)
    return root


def _attributes(text: str) -> dict[str, str]:
    pairs = _ATTRIBUTE.findall(text)
    return {name: unescape(value) for name, value in pairs} if "&" in text else dict(pairs)


def _raw(tag: str, content: str) -> list[Node]:
    if tag == "noscript":
        return parse(_NOSCRIPT.sub("<span", content)).children
    return [escape(content, quote=False)]


def flatten(root: Element) -> list[Element]:
    """Put the children of each element without a tag in its place. Gives the elements left."""
    elements = [root]
    for element in elements:
        if len(element.children) == 1 and isinstance(element.children[0], str):
            continue
        children: list[Node] = []
        pending = element.children[::-1]
        text: list[str] = []
        while pending:
            node = pending.pop()
            if isinstance(node, str):
                text.append(node)
            elif not node.tag:
                pending += node.children[::-1]
            else:
                if text:
                    children.append("".join(text))
                    text = []
                children.append(node)
                elements.append(node)
        element.children = [*children, "".join(text)] if text else children
    return elements


def serialise(root: Element) -> str:
    parts: list[str] = []
    pending: list[Node] = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            parts.append(node)
            continue
        tag, children = node.tag, node.children
        if len(children) == 1 and isinstance(children[0], str) and tag in _PLAIN and not node.attrs:
            parts.append(f"<{tag}>{children[0]}</{tag}>")  # as most are
            continue
        if tag:
            parts.append(f"<{tag}")
            for name, value in node.attrs.items():
                value = value.replace("&", "&amp;").replace('"', "&quot;")
                parts.append(f' {name}="{value}"')
            parts.append(">\n" if tag == "pre" else ">")  # a parser skips one newline there
            if tag not in VOID:
                pending.append(f"</{tag}>")
        pending += children[::-1]
    return "".join(parts)
