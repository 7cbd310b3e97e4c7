"""Real, nested lists from the flat ones that word processors write."""

import re
from dataclasses import dataclass

from pagehook.content.html.tree import Element, Node, is_space

_WORD_LEVEL = re.compile(r"(l\d+) level(\d)")
_NUMBER = re.compile(r"\(?(?:\w+\.)*?(?:(\d{1,6})[.)]?|([a-zA-Z]{1,6})[.)])")
_LEVEL_IN_CLASS = re.compile(r"\blst-kix_\w+-(\d)\b|\bql-indent-(\d)\b")
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}
_LISTS = ("ul", "ol")


@dataclass(frozen=True)
class _ListItem:
    level: int
    series: str  # items of one level are in one list for as long as this stays the same
    own_list: Element  # the list to open, should this item be the first
    element: Element


def word_item(paragraph: Element, mso_list: str) -> None:
    """Word writes a paragraph that opens with its bullet or number. Make it a list of one."""
    marker = next(
        (
            element
            for element in paragraph.elements()
            if "mso-list:ignore" in element.attrs.get("style", "").lower().replace(" ", "")
        ),
        None,
    )
    if not marker:
        return
    found = _WORD_LEVEL.match(mso_list)
    series, level = found.groups() if found else ("", "1")
    tag, attrs = _list_for(marker.text().strip())
    marker.remove()
    item = Element("li", paragraph.attrs | {"data-aria-level": level}, paragraph.children)
    item.attrs.pop("class", None)
    paragraph.replace(Element(tag, attrs | {"data-series": series}, [item]))


def _list_for(marker: str) -> tuple[str, dict[str, str]]:
    if not (found := _NUMBER.fullmatch(marker[:40])):
        return "ul", {}
    digits, letters = found.groups()
    if digits:
        return "ol", {"start": digits}
    lower = letters.lower()
    if set(lower) <= set(_ROMAN) and (lower == "i" or len(lower) > 1):
        values = [_ROMAN[letter] for letter in lower]
        pairs = zip(values, [*values[1:], 0], strict=True)
        kind, start = "i", sum(-value if value < after else value for value, after in pairs)
    else:
        kind, start = "a", ord(lower[0]) - ord("a") + 1
    return "ol", {"type": kind if letters.islower() else kind.upper(), "start": str(start)}


def nest_lists(elements: list[Element]) -> None:
    has_levels = any(_level(e) for e in elements if e.attrs and e.tag in ("li", *_LISTS))
    for parent in elements:
        if parent.tag in _LISTS:
            _move_into_items(parent)
        elif has_levels:
            _join(parent)


def _move_into_items(parent: Element) -> None:
    """Google Docs puts a list beside the item that it belongs in."""
    children: list[Node] = []
    item = None
    for node in parent.children:
        if isinstance(node, Element) and node.tag in _LISTS and item:
            item.children.append(node)
        else:
            children.append(node)
            item = node if isinstance(node, Element) and node.tag == "li" else item
    parent.children = children


def _items(node: Node) -> list[_ListItem]:
    """Nothing, unless this is a flat list that names the levels of its items."""
    if isinstance(node, str) or node.tag not in _LISTS:
        return []
    children = [child for child in node.children if not is_space(child)]
    items = [child for child in children if isinstance(child, Element) and child.tag == "li"]
    levels = [_level(item) or _level(node) for item in items]
    if len(items) < len(children) or not any(levels):
        return []
    google = re.search(r"lst-kix_\w+", node.attrs.get("class", ""))
    series = node.tag + (google[0] if google else node.attrs.get("data-series", ""))
    attrs = {name: value for name, value in node.attrs.items() if (name, value) != ("start", "1")}
    return [
        _ListItem(
            level or 1,
            series + item.attrs.get("data-listid", ""),
            Element(node.tag, attrs, []),
            item,
        )
        for level, item in zip(levels, items, strict=True)
    ]


def _level(element: Element) -> int:
    if found := _LEVEL_IN_CLASS.search(element.attrs.get("class", "")):
        return int(found[1] or found[2]) + 1
    level = element.attrs.get("data-aria-level", "")
    return int(level) if re.fullmatch("[1-9]", level) else 0


def _join(parent: Element) -> None:
    children: list[Node] = []
    opened: list[_ListItem] = []  # the first item of each list that is open
    for node in parent.children:
        items = _items(node)
        if not items:
            children.append(node)
            if not is_space(node):
                opened = []
        for item in items:
            while opened and (
                opened[-1].level > item.level
                or (opened[-1].level == item.level and opened[-1].series != item.series)
            ):
                opened.pop()
            if not opened or opened[-1].level < item.level:
                above = opened[-1].own_list.children[-1] if opened else None
                (above.children if isinstance(above, Element) else children).append(item.own_list)
                opened.append(item)
            opened[-1].own_list.children.append(item.element)
    parent.children = children
