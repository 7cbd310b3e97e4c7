"""The title and the line or two that stand for an article in lists and search results."""

import re
from html import unescape

from pagehook.content.html.opening import opening_of
from pagehook.content.model.article import Copy
from pagehook.content.model.shortcodes import prose_of

_SUMMARY_CHARACTERS = 160
TEASER_CHARACTERS = 1000  # keeps one outsized field from swelling every list that shows it


def heading_of(copy: Copy, original: Copy) -> str:
    return copy.h1.strip() or copy.title.strip() or original.h1.strip() or original.title.strip()


def summary_of(copy: Copy) -> str:
    """The description, or else the opening of the text."""
    if description := copy.meta_description.strip():
        return description[:TEASER_CHARACTERS]
    text = " ".join((copy.direct_answer or _opening_text(copy)).split())
    if len(text) <= _SUMMARY_CHARACTERS:
        return text
    return re.sub(r"\s\S{0,20}$", "", text[:_SUMMARY_CHARACTERS]) + "…"


def _opening_text(copy: Copy) -> str:
    opening = "".join(
        opening_of(prose_of(section.body_html)) for section in copy.public_sections()[:2]
    )
    paragraphs = re.findall(r"(?i)<p[\s>](?:[^<]++|<(?!/p>))*+(?:</p>)?", _without_code(opening))
    markup = " ".join(paragraphs) or _without_code(opening)
    inline_removed = re.sub(r"(?i)</?(?:a|b|i|em|strong|code|span)\b[^<>]*>", "", markup)
    return unescape(re.sub(r"<[a-zA-Z/!][^<>]*>?", " ", inline_removed))


def _without_code(html: str) -> str:
    html = re.sub(r'<p class="markdown-alert-title">.{0,200}?</p>', "", html)
    return re.sub(r"(?is)<(script|style|sup|math)\b.*?(?:</\1>|$)|<!--.*?(?:-->|$)", "", html)
