"""What is particular to Word and Google Docs, beside their styles and lists."""

import re
from urllib.parse import parse_qs

from pagehook.content.html.styles import Style
from pagehook.content.html.tree import Element

_EXPORT = (
    "mso-",
    "=Mso",
    '="Mso',
    "lst-kix_",
    "docs-internal-guid",
    "doc-content",
    "#cmnt_ref",
    "OutlineElement",
)
_BULLET = re.compile(
    r"(?s)<!(?:--)?\[if !supportLists\](?:--)?>((?:(?!<!).)*+)<!(?:--)?\[endif\](?:--)?>"
)
_REDIRECT = re.compile(r"https?://(?:www\.)?google\.com/url\?([^#]*)")
_REMARK_CLASSES = frozenset(("MsoCommentReference", "MsoCommentText", "msocomanchor", "msoDel"))


def is_export(html: str) -> bool:
    return any(sign in html for sign in _EXPORT)


def with_bullets_marked(html: str) -> str:
    """Some versions of Word mark the bullet of a list item only by comments around it."""
    if "supportLists" not in html:
        return html
    return _BULLET.sub(r'<span style="mso-list:Ignore">\1</span>', html)


def is_remark(element: Element, classes: list[str], style: Style) -> bool:
    """A reviewer's comment, the mark that leads to one, or a tracked deletion."""
    first = _first_link(element) if element.tag == "div" else None
    return (
        (first is not None and first.attrs.get("href", "").startswith("#cmnt_ref"))
        or style.get("mso-element") in ("comment-list", "comment")
        or not _REMARK_CLASSES.isdisjoint(classes)
        or element.attrs.get("id", "").startswith("cmnt_ref")
    )


def _first_link(element: Element) -> Element | None:
    """The link that opens the first paragraph."""
    for tag in ("p", "a"):
        first = element.children[0] if element.children else ""
        if isinstance(first, str) or first.tag != tag:
            return None
        element = first
    return element


def mend_paragraph(paragraph: Element, classes: list[str]) -> None:
    level = (
        paragraph.attrs.get("aria-level", "") if paragraph.attrs.get("role") == "heading" else ""
    )
    if level in ("1", "2", "3", "4", "5", "6"):
        paragraph.tag = f"h{max(level, '2')}"
    elif "MsoTitle" in classes or "title" in classes:
        paragraph.tag = "h2"
    elif "MsoQuote" in classes or "MsoIntenseQuote" in classes:
        paragraph.tag = "blockquote"


def direct(url: str) -> str:
    """Google Docs sends every link through a redirect of its own."""
    query = parse_qs(found[1]) if (found := _REDIRECT.match(url)) else {}
    return (query.get("q") or query.get("url") or [url])[0]
