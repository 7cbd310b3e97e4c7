"""What the site adds to sanitised HTML. No text can imitate it: nh3 would remove it.

Patterns can read its output, as it closes every element and escapes `<>"` in attributes.
"""

import re
from functools import lru_cache
from html import escape
from types import SimpleNamespace

_TABLE = r'<table([^<>]*?) tabindex="0"([^<>]*+)>'
_FORMULA = r'(?s)<math(?=[^<>]* display="block")(?:[^<]++|<(?!/?math[ >]))*+</math>'
_ALERT = (
    r'(<(?:blockquote|div)[^<>]* class="[^"]*\bmarkdown-alert-(note|tip|important|warning|caution)'
    r'\b[^<>]*+)(>\s*+<p[^<>]* class="markdown-alert-title"[^<>]*+>(?:<strong>)?)([^<]*+)'
)
# Every generator has its own class for these, but all show the same arrow.
_BACK_LINK = r'<a(?= )(?=[^<>]* href="#)([^<>]*+>\s*+(?:<sup>)?↩)'


def split_classes(attributes: str) -> tuple[list[str], str]:
    """The classes, and the other attributes as they were written."""
    found = dict(re.findall(r' ([^ =]++)="([^"]*+)"', attributes))
    classes = found.pop("class", "").split()
    return classes, "".join(f' {name}="{value}"' for name, value in found.items())


def with_labels(html: str, strings: SimpleNamespace) -> str:
    """In the page's language: the titles of alerts, and the names of footnotes' back links."""

    def alert(found: re.Match[str]) -> str:
        opening, kind, between, title = found.groups()
        if title.strip().lower() == kind:  # any other is its author's own
            title = escape(getattr(strings, f"alert_{kind}"))
        return f'{opening} role="note"{between}{title}'

    if "markdown-alert" in html:
        html = re.sub(_ALERT, alert, html)
    if "↩" in html:
        opening = f'<a role="doc-backlink" aria-label="{escape(strings.footnote_back)}"'
        html = re.sub(_BACK_LINK, lambda link: opening + link[1], html)
    return html


def with_scrollers(html: str, strings: SimpleNamespace) -> str:
    """What is wider than the page scrolls in an element that the keyboard can reach."""

    if "<table" in html:
        html = re.sub(_TABLE, lambda table: _in_scroller(table[1] + table[2], strings.table), html)
        html = html.replace("</table>", "</table></div>")
    if "<math" in html:
        opening = _scroller("span", "math-scroll", strings.formula)
        html = re.sub(_FORMULA, lambda formula: f"{opening}{formula[0]}</span>", html)
    return html


@lru_cache(maxsize=8)
def _in_scroller(attributes: str, name: str) -> str:
    """The start of a table."""
    classes, others = split_classes(attributes)
    names = " ".join(["table-scroll", *(each for each in classes if each.startswith("align"))])
    return f"{_scroller('div', names, name)}<table{others}>"


def _scroller(tag: str, classes: str, name: str) -> str:
    return f'<{tag} class="{classes}" tabindex="0" role="group" aria-label="{escape(name)}">'
