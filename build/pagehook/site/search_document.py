"""What Pagefind reads in place of a page: its article's text, and fields for search.js."""

import re
from collections.abc import Iterator
from html import escape, unescape

from pagehook.site.plan import lists
from pagehook.site.plan.claims import Page, SearchDocument
from pagehook.site.renderer import Renderer
from pagehook.site.search_text import SearchText, TextSpan, search_text_of, with_search_text
from pagehook.site.theme.variables import ShownArticle
from pagehook.system.digests import digest

_COMPOUNDING = ("af", "da", "de", "et", "fi", "hu", "is", "nb", "nl", "nn", "no", "sv")
_UNSPACED = r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+"  # Thai, kana and Chinese characters
_ANSWER_CHARACTERS = 400
_ANSWER_WEIGHT = "4"
# Pagefind would join the words on either side of these.
_BLOCK_TAG = r"</?(?:th|dt|dd|pre|summary|caption|figcaption|blockquote|header|figure|hr)\b"
_JOINERS = {"’": "'", "—": " — "}
_OWNERS_FIELDS = r"data-pagefind-(?:meta|default-meta|filter|sort)"


def searchable(html: bytes, page: Page, article: ShownArticle, renderer: Renderer) -> bytes:
    """Note in the page where its text is, and in the plan what that text is."""
    noted = with_search_text(html.decode(), article, renderer)
    renderer.notes.claims.append(claim_of(document_of(noted, page), page))
    return noted.encode()


def claim_of(document: str, page: Page) -> SearchDocument:
    text = digest(f"{page.address} {document}".encode(), 16)
    return SearchDocument(page.key(), page.lang, page.place[lists.DAY :], text)


def document_of(html: str, page: Page) -> str:
    # A last good page may be older than search, or have had a withdrawn teaser cut from it.
    text = search_text_of(html) or SearchText(page.title)
    answer = unescape(html[text.answer.start : text.answer.end]) if text.answer else ""
    titles, opening = f"{text.title} {text.other_title}", answer[:_ANSWER_CHARACTERS].strip()
    fields = {
        "title": page.title if page.notice else text.title,  # a preview marks its drafts
        "title_words": _parted(" ".join((text.other_title, *_endings(titles, page.lang, 8)))),
        "answer": _parted(" ".join((opening, *_endings(opening, page.lang, 4)))),
        "tags": ", ".join(text.tags),
        "date": text.date,
        "type": text.type,
    }
    spans = [TextSpan(text.answer.start, text.answer.end, _ANSWER_WEIGHT)] if text.answer else []
    body = "".join(_excerpt(html, span) for span in (*spans, *text.spans))
    return "".join(
        (
            f'<html lang="{escape(page.lang)}">',
            *(
                f'<meta data-pagefind-meta="{name}[content]" content="{escape(value)}">'
                for name, value in fields.items()
                if value.strip()
            ),
            _parted(f"<h1>{escape(text.title)}</h1>"),
            _parted(re.sub(_BLOCK_TAG, r" \g<0>", body)),
            _for_its_fields(html) if re.search(_OWNERS_FIELDS, html) else "",
            "</html>",
        )
    )


def _excerpt(html: str, span: TextSpan) -> str:
    """A span's tags need not be balanced: the end of an element with our name ends them all."""
    weight = f' data-pagefind-weight="{escape(span.weight)}"' if span.weight else ""
    return f"<ph-span{weight}>{html[span.start : span.end]}</ph-span> "


def _parted(html: str) -> str:
    for joiner, plain in _JOINERS.items():
        html = html.replace(joiner, plain)
    return html


def _endings(text: str, lang: str, longest: int) -> Iterator[str]:
    """Pagefind matches only the start of a word, and splits no field that lacks spaces."""
    for run in re.findall(_UNSPACED, text):
        yield from (run[start : start + longest] for start in range(len(run)))
    if lang.partition("-")[0] in _COMPOUNDING:
        for word in re.findall(r"\b[^\W\d_]{9,40}\b", text):
            yield from (word[start:] for start in range(3, len(word) - 4))


def _for_its_fields(html: str) -> str:
    """Pagefind takes fields, filters and sort keys even from what it is told to ignore."""
    inert = re.sub(r"(?i)(</?)html\b", r"\1div", html).replace("data-pagefind-body", "data-body")
    return f"<ph-page data-pagefind-ignore>{inert}</ph-page>"
