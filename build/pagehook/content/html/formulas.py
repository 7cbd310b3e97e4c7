"""Formulas, as MathML that browsers draw by themselves."""

import re
import unicodedata
from contextlib import suppress
from html import escape

from pagehook.content.html.tree import Element, Node, is_space, parse

# Each holds a drawing of the formula, which needs its own style sheet, and MathML beside it.
WRAPPERS = frozenset(
    "katex MathJax MathJax_CHTML MathJax_SVG MathJax_Display MathJax_SVG_Display "  # noqa: SIM905
    "mwe-math-element".split()
)
_PREFIX = re.compile(r"<(/?)(?:mml|m):(?=math|m[a-z]+[\s/>]|semantics|annotation|none)")


def without_prefixes(html: str) -> str:
    return _PREFIX.sub(r"<\1", html) if ":math" in html else html


def show_once(wrapper: Element, losses: set[str]) -> None:
    math = wrapper.find("math") or parse(wrapper.attrs.get("data-mathml", "")).find("math")
    if math:
        if wrapper.attrs.get("display") == "true" or "_Display" in wrapper.attrs.get("class", ""):
            math.attrs["display"] = "block"
        wrapper.replace(math)
    elif wrapper.tag == "mjx-container" or "katex" in wrapper.classes():
        losses.add("the layout of a formula that has no MathML")
        wrapper.replace(escape(wrapper.attrs.get("aria-label", "")) or wrapper.text())
    elif "mwe-math-element" not in wrapper.classes():  # that one has an image
        wrapper.remove()  # its TeX follows, in a script


def show_sources(elements: list[Element]) -> None:
    """MathJax 2 keeps the TeX in a script. It is shown where no MathML stands before it."""
    for parent in elements:
        drawn = False
        for node in parent.children:
            if isinstance(node, str):
                drawn = drawn and is_space(node)
            elif node.tag == "script" and node.attrs.get("type", "").startswith("math/tex"):
                code = Element("code", {}, node.children)
                if drawn:
                    node.remove()
                else:
                    node.replace(
                        Element("p", {}, [code]) if "display" in node.attrs["type"] else code
                    )
                drawn = False
            else:
                drawn = node.tag == "math"


def spell_out_fences(fenced: Element) -> None:
    """Browsers have dropped `mfenced`, and would show f(x, y) as fxy."""
    attrs = fenced.attrs
    separators = "".join(attrs.get("separators", ",").split())
    children: list[Node] = [_operator(attrs.get("open", "("))]
    for index, child in enumerate(node for node in fenced.children if not is_space(node)):
        if index and separators:
            children.append(_operator(separators[min(index, len(separators)) - 1]))
        children.append(child)
    fenced.replace(Element("mrow", {}, [*children, _operator(attrs.get("close", ")"))]))


def spell_out_variant(element: Element) -> None:
    """Chromium ignores `mathvariant`, but Unicode has letters of its own for sets and vectors."""
    variant = element.attrs["mathvariant"].upper().replace("-ITALIC", " ITALIC")
    variant = variant.replace("BOLD-", "BOLD ")
    element.children = [
        re.sub(r"&\w+;|\w", lambda found: _in_variant(found[0], variant), node)
        if isinstance(node, str)
        else node
        for node in element.children
    ]


def _in_variant(letter: str, variant: str) -> str:
    name = unicodedata.name(letter, "") if len(letter) == 1 else ""
    name = re.sub("LATIN |GREEK |LETTER ", "", name)
    for prefix in (f"MATHEMATICAL {variant}", variant.replace("FRAKTUR", "BLACK-LETTER")):
        with suppress(KeyError):
            return unicodedata.lookup(f"{prefix} {name}")
    return letter


def _operator(text: str) -> Element:
    return Element("mo", {}, [escape(text)])
