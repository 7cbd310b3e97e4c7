"""Finding an article's own text in whatever a template made of it.

The page is the judge, because a template may leave text out on purpose. What was found is noted
in a comment, so the index is a function of the pages alone and their markup stays as written.
"""

import re
import sys
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from html import unescape
from typing import NamedTuple

import msgspec
from markupsafe import escape

from pagehook.content.model.markup import name_of, tags_in, with_attributes
from pagehook.site.html.links import follow
from pagehook.site.plan.claims import Page
from pagehook.site.renderer import Renderer
from pagehook.site.theme.variables import ShownArticle

_OPENING, _CLOSING = "<!--search ", "-->"
_VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())  # noqa: SIM905
_UNREAD = frozenset("iframe nav noscript rt script style svg template textarea title".split())  # noqa: SIM905
_FURNITURE = frozenset(("a", "aside", "button", "footer", "form", "label"))
_INVISIBLE = r"display:\s*none|visibility:\s*hidden"
_HEADINGS = ("h2", "h3", "h4", "h5", "h6")
_SIGNS = ("hidden", "display:", "data-pagefind-", "<rt")  # of markup that needs a closer look
_SIGN = re.compile("|".join(_SIGNS))
_TEASER_START = 20  # characters, as a template may shorten a summary
_SHORTEST_VALUE = 4


class TextSpan(msgspec.Struct, array_like=True, omit_defaults=True):
    start: int
    end: int
    weight: str = ""


class SearchText(msgspec.Struct, array_like=True):
    title: str
    other_title: str = ""
    date: str = ""
    type: str = ""
    tags: list[str] = []
    answer: TextSpan | None = None
    spans: list[TextSpan] = []
    place: int = 0  # of the comment; the spans hold only while it is there


def with_search_text(html: str, article: ShownArticle, renderer: Renderer) -> str:
    finder = _Finder(html, article, renderer)
    finder.run()
    end = max((span.end for span in (*finder.spans, finder.answer) if span), default=0)
    place = closing if (closing := html.rfind("</body>")) >= end else len(html)
    section = article.type or article.category
    text = SearchText(
        title=article.heading,
        other_title="" if article.title == article.heading else article.title,
        date=article.published.iso[:10] if article.published else "",
        type=section.label if section else "",
        tags=[link.label for link in (article.category, *article.tags) if link],
        answer=finder.answer,
        spans=finder.spans,
        place=place,
    )
    # No title may end the comment or look like a tag.
    note = msgspec.json.encode(text).decode().replace("--", r"-\u002d")
    note = note.replace("<", r"\u003c").replace(">", r"\u003e")
    return f"{html[:place]}{_OPENING}{note}{_CLOSING}\n{html[place:]}"


def search_text_of(html: str) -> SearchText | None:
    place = html.rfind(_OPENING)
    try:
        note = html[place + len(_OPENING) : html.index(_CLOSING, place)]
        text = msgspec.json.decode(note, type=SearchText)
    except ValueError:
        return None
    return text if text.place == place else None


class _OpenTag(NamedTuple):
    """What holds for the text inside an element."""

    name: str = ""
    is_unread: bool = False
    is_offered: bool = False  # by `data-pagefind-body`, though it may not be the article's own
    weight: str = ""
    heading_start: int | None = None


class _Finder:
    def __init__(self, html: str, article: ShownArticle, renderer: Renderer) -> None:
        self._html = re.sub(r"(?s)<!--.*?-->", lambda comment: " " * len(comment[0]), html)
        self._article = article
        self._renderer = renderer
        self._open = [_OpenTag()]
        self._may_extend = False  # nothing but tags has come since the last span
        self._altered: list[str] = []  # sections that the page does not have word for word
        self._read_to = 0  # in their text
        self.spans: list[TextSpan] = []
        self.answer: TextSpan | None = None

    def run(self) -> None:
        position = max(self._html.find("</head>"), 0)
        for start, end in list(self._whole_sections(position)):
            self._walk(position, start)
            if not self._open[-1].is_unread:
                self._keep(start, end)
            position = end
        self._walk(position, len(self._html), self._last_place())

    def _last_place(self) -> int:
        """Of any own text, if that is sure; what follows is then not worth parsing."""
        places = [self._html.rfind(value) for value in self._written_values]
        if self._altered or -1 in places:
            return len(self._html)
        return max([self._html.rfind("data-pagefind-"), *places])

    def _whole_sections(self, position: int) -> Iterator[tuple[int, int]]:
        """Most of a page, which thus needs no parsing."""
        for section in self._article.sections:
            body = str(section.html).strip()
            is_plain = body.startswith("<") and not any(sign in body for sign in _SIGNS)
            if is_plain and (start := self._html.find(body, position)) >= 0:
                position = start + len(body)
                yield start, position
            else:
                self._altered.append(body)

    def _walk(self, start: int, end: int, enough: int = sys.maxsize) -> None:
        position = start
        for tag in tags_in(self._html[start:end]):
            if position > enough and not self._open[-1].is_offered:
                return
            first, last = tag.span()
            if start + first > position and not self._html[position : start + first].isspace():
                self._take_text(position, start + first)
            position = start + last
            if tag["closes"]:
                self._close(name_of(tag))
            else:
                self._enter(tag, start + first, position)
        if self._html[position:end].strip():
            self._take_text(position, end)

    def _close(self, name: str) -> None:
        for depth in range(len(self._open) - 1, 0, -1):
            if self._open[depth].name == name:
                del self._open[depth:]
                return

    def _enter(self, tag: re.Match[str], start: int, end: int) -> None:
        name, raw = name_of(tag), tag["attributes"] or ""
        _, is_unread, is_offered, weight, _ = self._open[-1]
        given = _attributes_of(tag[0]) if raw and not is_unread and _SIGN.search(raw) else {}
        is_unread = is_unread or name in _UNREAD or _hides(given)
        is_offered = (is_offered and name not in _FURNITURE) or "data-pagefind-body" in given
        if is_unread or given or name in ("footer", "form", "label"):
            self._may_extend = False  # Pagefind would act on this tag, and might miss its end
        if "data-pagefind-index-attrs" in given and not is_unread:
            self._keep(start, end)
        if name not in _VOID and not (raw.endswith("/") and is_unread):
            weight = given.get("data-pagefind-weight", weight)
            heading_start = start if name in _HEADINGS else None
            self._open.append(_OpenTag(name, is_unread, is_offered, weight, heading_start))

    def _take_text(self, start: int, end: int) -> None:
        element = self._open[-1]
        if element.is_unread or (text := _comparable(self._html[start:end])) == self._title:
            self._may_extend = False
        elif self._answer and self._answer in text and not self.answer:
            written = _written(self._article.direct_answer)
            self.answer = next(self._values_in(start, end, [written]), TextSpan(start, end))
            self._may_extend = False
        elif self._is_own(text) or (element.is_offered and not self._is_teaser(text)):
            self._keep(start, end)
        else:
            self._may_extend = False
            for span in self._values_in(start, end, self._written_values):
                self._keep(span.start, span.end)
                self._may_extend = False

    def _keep(self, start: int, end: int) -> None:
        element = self._open[-1]
        if self._may_extend and self.spans[-1].weight == element.weight:
            self.spans[-1].end = end
        else:
            self.spans.append(TextSpan(element.heading_start or start, end, element.weight))
        self._may_extend = True

    def _is_own(self, text: str) -> bool:
        if not text:
            return self._may_extend  # punctuation goes with what it follows
        if text in self._whole_values:
            return True
        # Looking on from the last find keeps a long section from being read once for each tag.
        if (found := self._own_text.find(text, self._read_to)) >= 0:
            self._read_to = found
        return found >= 0 or text in self._own_text

    def _values_in(self, start: int, end: int, values: list[str]) -> Iterator[TextSpan]:
        """Where the template has put words of its own beside them."""
        text = self._html[start:end]
        for value in values:
            if value in text and len(value) >= _SHORTEST_VALUE:
                yield TextSpan(found := start + text.index(value), found + len(value))

    def _is_teaser(self, text: str) -> bool:
        return any(summary in text for summary in self._summaries)

    @cached_property
    def _title(self) -> str | None:
        return _comparable(_written(self._article.heading)) or None

    @cached_property
    def _answer(self) -> str:
        return _comparable(_written(self._article.direct_answer))

    @cached_property
    def _written_values(self) -> list[str]:
        article = self._article
        values = (
            article.direct_answer,
            *article.takeaways,
            *(section.heading for section in article.sections),
            *(text for entry in article.faq for text in (entry.question, entry.answer)),
            *_texts_in(article.params),
        )
        return [written for value in values if (written := _written(value))]

    @cached_property
    def _whole_values(self) -> set[str]:
        return set(map(_comparable, self._written_values))

    @cached_property
    def _own_text(self) -> str:
        """What may come in parts: a heading with markup, or a section that a filter changed."""
        marked_up = (
            str(s.heading_html) for s in self._article.sections if s.heading_html != s.heading
        )
        return _comparable(re.sub(r"<[^<>]*>", "", "\n".join((*self._altered, *marked_up))))

    @cached_property
    def _summaries(self) -> set[str]:
        links = dict.fromkeys(re.findall(r"""<a\b[^<>]*?\bhref=["']?([^"'\s<>]+)""", self._html))
        reader, settings = self._renderer.reader, self._renderer.settings
        ends = (follow(reader, settings, unescape(link)) for link in links)
        summaries = (end.page.summary for end in ends if end and isinstance(end.page, Page))
        return {_comparable(_written(summary))[:_TEASER_START] for summary in summaries} - {""}


@lru_cache(maxsize=256)  # the same few tags are on every page
def _attributes_of(tag: str) -> dict[str, str]:
    valued: dict[str, str] = {}
    rest = with_attributes(tag, valued.__setitem__)
    return dict.fromkeys(re.findall(r"\s([\w-]+)", rest.lower()), "") | valued


def _hides(attributes: Mapping[str, str]) -> bool:
    return bool(attributes) and (
        "data-pagefind-ignore" in attributes
        or attributes.get("hidden", "until-found") != "until-found"
        or attributes.get("aria-hidden") == "true"
        or bool(re.search(_INVISIBLE, attributes.get("style", "")))
    )


def _written(text: str) -> str:
    return str(escape(text.strip()))


def _comparable(html_text: str) -> str:
    return " ".join(unescape(html_text).split()).casefold().strip(" .…,:·")


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts_in(item)
