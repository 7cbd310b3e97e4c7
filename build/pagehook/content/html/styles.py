"""The meaning in CSS: emphasis, alignment, and whether a thing is shown at all."""

import re
from collections.abc import Mapping
from functools import lru_cache
from html import unescape

from pagehook.content.html.tree import Element, Node

Style = Mapping[str, str]

_SIMPLE_SELECTOR = re.compile(r"([a-z0-9]*)\.([\w-]+)")
_MONOSPACE = re.compile(r"""["']?(?:courier|consolas|menlo|monaco|source code|[\w ]*\bmono)""")
_HIDING_CLASSES = frozenset(("hidden", "d-none", "is-hidden"))
_SHOWN_AT_SOME_WIDTH = re.compile(r":(?:block|inline|flex|grid|table)|\bd-\w\w-")
_LIST_TYPES = {
    "lower-alpha": "a",
    "lower-latin": "a",
    "upper-alpha": "A",
    "upper-latin": "A",
    "lower-roman": "i",
    "upper-roman": "I",
}
_PLAIN_COLOUR = re.compile(
    r"#0{3,6}|#f{3,6}|black|white|windowtext|transparent|inherit|initial|none|#1155cc"
    r"|rgba?\((?:0, ?0, ?0|255, ?255, ?255)\b.*|.*url\(.*"
)
_READ = frozenset(
    "background background-color background-image color display float font-family font-style "  # noqa: SIM905
    "font-weight height list-style-type margin-left margin-right mso-element mso-hide mso-list "
    "position text-align text-decoration text-decoration-line vertical-align visibility "
    "width".split()
)


@lru_cache(maxsize=256)  # word processors repeat a few long styles on every run of text
def declarations(css: str) -> Style:
    """Only what is read here. Values are in lower case, but for those with a URL."""
    style = {}
    for declaration in css.split(";"):
        name, _, value = declaration.partition(":")
        if (name := name.strip().lower()) in _READ:
            value = " ".join(value[:2000].partition("!important")[0].split())
            style[name] = value if "url(" in value else value.lower()
    return style


class StyleSheet:
    """The rules for single classes, which is how word processors export their formatting."""

    def __init__(self, sheets: list[Element]) -> None:
        self._rules: dict[tuple[str, str], dict[str, str]] = {}
        css = "".join(
            sheet.text()
            if sheet.attrs.get("media", "all") in ("all", "screen")
            else f"@media {{{sheet.text()}}}"
            for sheet in sheets
        )
        css = re.sub(r"(?s)/\*.*?(?:\*/|\Z)|<!--|-->", "", unescape(css))
        opened: list[str] = []
        sometimes_shown: set[str] = set()
        parts = re.split("([{}])", css)
        for text, brace in zip(parts[::2], parts[1::2], strict=False):
            if brace == "{":
                opened.append(text.rpartition(";")[2])
            elif opened:
                style = declarations(text)
                for selector in opened.pop().split(","):
                    if not opened and (simple := _SIMPLE_SELECTOR.fullmatch(selector.strip())):
                        self._rules.setdefault((simple[1], simple[2]), {}).update(style)
                    elif "display" in style or "visibility" in style:
                        sometimes_shown.update(re.findall(r"\.([\w-]+)", selector))
        self._order = {key: (bool(key[0]), number) for number, key in enumerate(self._rules)}
        for (_, name), rule in self._rules.items():
            if name in sometimes_shown:  # such as a tab, or a spoiler
                rule.pop("display", None)
                rule.pop("visibility", None)

    def style_of(self, element: Element, classes: list[str]) -> Style:
        own = declarations(element.attrs.get("style", ""))
        if not self._rules:
            return own
        style: dict[str, str] = {}
        keys = [(tag, name) for tag in ("", element.tag) for name in classes]
        for key in sorted(filter(self._rules.__contains__, keys), key=self._order.__getitem__):
            style.update(self._rules[key])
        style.update(own)
        return style


def is_hidden(element: Element, classes: list[str], style: Style) -> bool:
    return (
        element.attrs.get("hidden", "until-found") != "until-found"
        or style.get("display") == "none"
        or style.get("visibility") in ("hidden", "collapse")
        or style.get("mso-hide") == "all"
        or not (
            _HIDING_CLASSES.isdisjoint(classes)
            or _SHOWN_AT_SOME_WIDTH.search(element.attrs["class"])
        )
    )


def marks_of(element: Element, style: Style, inherited: frozenset[str]) -> frozenset[str]:
    """The tags that say what this style says about the text."""
    marks: dict[str, bool] = {}
    if weight := style.get("font-weight"):
        marks["strong"] = weight in ("bold", "bolder", "600", "700", "800", "900")
        if element.tag in ("b", "strong") and weight in ("normal", "400"):
            element.tag = "span"  # Google Docs wraps all that is copied in one
    if slant := style.get("font-style"):
        marks["em"] = slant.startswith(("italic", "oblique"))
    if lines := style.get("text-decoration") or style.get("text-decoration-line"):
        marks["u"], marks["s"] = "underline" in lines, "line-through" in lines
    if element.tag == "span":
        if position := style.get("vertical-align"):
            marks["sup"], marks["sub"] = position == "super", position == "sub"
        if family := style.get("font-family"):
            marks["code"] = _MONOSPACE.match(family) is not None
    return frozenset(tag for tag, on in (dict.fromkeys(inherited, True) | marks).items() if on)


def marked(text: str, marks: frozenset[str]) -> Node:
    node: Node = text
    for tag in sorted(marks):
        node = Element(tag, {}, [node])
    return node


def keep_layout(element: Element, style: Style) -> None:
    """Say with what the allow-list keeps where the element stands. The rest of its style goes."""
    attrs, tag = element.attrs, element.tag
    align = attrs.pop("align", "").lower()
    if tag in ("img", "table", "figure", "video"):
        side, align = style.get("float") or align, ""
        if style.get("margin-left") == style.get("margin-right") == "auto":
            side = "center"
        if side in ("left", "right", "center"):
            element.add_class(f"align{side}")
    elif tag == "ol" and (kind := _LIST_TYPES.get(style.get("list-style-type", ""))):
        attrs["type"] = kind
    # nh3 removes colours and positions, and `check` then says so.
    kept = [
        f"{name}:{style[name]}"
        for name in ("color", "background", "background-color")
        if name in style and not _PLAIN_COLOUR.fullmatch(style[name])
    ]
    if style.get("position") == "fixed":
        kept.append("position:fixed")
    align = style.get("text-align") or align
    # Word processors write "left" on every paragraph, even those that run from the right.
    if align in ("center", "right", "justify") or (align == "left" and tag in ("td", "th")):
        kept.append(f"text-align:{align}")
    attrs.pop("style", None)
    if kept:
        attrs["style"] = ";".join(kept)
