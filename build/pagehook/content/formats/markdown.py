"""The text of a Markdown or HTML page, as sections of HTML."""

import re
from collections.abc import Callable, Iterator
from html import escape
from typing import NamedTuple
from urllib.parse import unquote

from markdown_it.token import Token

from pagehook.content.formats.markdown_parser import Markdown
from pagehook.content.formats.markdown_rules.raw_html import settle_raw_html
from pagehook.content.formats.shortcodes import Placeholders
from pagehook.content.model.anchors import anchor_of
from pagehook.content.model.article import Section, has_shortcodes
from pagehook.content.model.file_links import site_link as site_link
from pagehook.content.model.file_links import with_site_links
from pagehook.content.model.markup import words_in
from pagehook.content.model.shortcodes import MARK
from pagehook.project.documents import CONFLICT, refuse_conflicts
from pagehook.project.problems import ContentError


class Body(NamedTuple):
    h1: str  # of an opening `#` heading
    sections: list[Section]
    has_shortcodes: bool = False


def read_markdown(body: str, file: str, first_line: int, *, has_title: bool = False) -> Body:
    """The opening `#` heading, and a section for each later `#` or `##` and the text before.

    In a page that has a title, the first of several `#` headings is a section like the others.
    """
    # On a Mac keyboard, the key held for "#" often makes the space after it a no-break one.
    if "\u00a0" in body and "#\u00a0" in body:  # one character is much quicker to find
        body = re.sub("(?m)^(#{1,6})\u00a0", r"\1 ", body)
    body = body.replace("\0", "\ufffd")
    markdown = Markdown(body)
    if ("<" * 7 in body or ">" * 7 in body) and CONFLICT.search(body):
        refuse_conflicts(_with_fences_blank(body, markdown.parse(body)), first_line)
    shortcodes = Placeholders(body, markdown.to_html)
    tokens = markdown.parse(shortcodes.take_out(body, first_line), shortcodes)
    tokens, inner = _split_inner(tokens) if shortcodes.inner else (tokens, {})

    def inner_html(number: int) -> str:
        settle_raw_html(tokens := inner.get(number, []))
        return markdown.render(tokens)

    def to_html(tokens: list[Token]) -> str:
        html = shortcodes.put_back(markdown.render(tokens), inner_html)
        return with_site_links(html, file).strip()

    starts = _section_starts(tokens, settle_raw_html(tokens) if "<" in body else set())
    opening, *sections = _sections(tokens, starts, to_html)
    is_one_of_several = has_title and sum(tokens[start].tag == "h1" for start in starts) > 1
    if (
        starts[:1] == [0]
        and tokens[0].tag == "h1"
        and sections[0].heading
        and not is_one_of_several
    ):
        title = sections.pop(0)
        moved = [
            child
            for child in tokens[1].children or []
            if child.type in ("image", "footnote_ref") or child.content.startswith("<img")
        ]
        # The title is plain text, so its images and footnote marks move to the line below.
        below = to_html([Token("inline", "", 0, children=moved)])
        if MARK in title.heading_html:
            words = "".join(child.content for child in tokens[1].children or [])
            below += shortcodes.put_back(shortcodes.alone(words), inner_html)
        opening = Section("", _title_anchor(title, sections, body) + below + title.body_html)
        return _body(title.heading, [opening, *sections])
    return _body("", [opening, *sections])


def read_html(body: str, file: str, first_line: int = 1) -> Body:
    shortcodes = Placeholders(body, lambda html: html)
    html = shortcodes.take_out(body, first_line)
    html = shortcodes.put_back(html, lambda number: shortcodes.inner.get(number, ""))
    return _body("", [Section("", with_site_links(html, file).strip())])


def _body(h1: str, sections: list[Section]) -> Body:
    sections = [section for section in sections if section.heading or section.body_html]
    return Body(h1, sections, has_shortcodes(sections))


def _with_fences_blank(body: str, tokens: list[Token]) -> str:
    """Fenced code may show conflict markers; anywhere else git left them."""
    fences = (range(*token.map) for token in tokens if token.type == "fence" and token.map)
    code = {number for fence in fences for number in fence}
    return "\n".join("" if number in code else line for number, line in enumerate(body.split("\n")))


def _split_inner(tokens: list[Token]) -> tuple[list[Token], dict[int, list[Token]]]:
    """The page's own tokens, and those inside each shortcode."""
    inner: dict[int, list[Token]] = {}
    stack: list[list[Token]] = [[]]
    for token in tokens:
        if token.type == "inner_open":
            stack.append(inner.setdefault(token.meta["number"], []))
        elif token.type == "inner_close":
            stack.pop()
            if not stack:  # the plug-in has taken the opening token away with the outer one
                raise ContentError("a footnote is defined inside another; move it to the end")
        else:
            stack[-1].append(token)
    return stack[0], inner


def _section_starts(tokens: list[Token], inside: set[int]) -> list[int]:
    """A heading in a list, in a quote or `inside` an HTML element stays there."""
    return [
        index
        for index, token in enumerate(tokens)
        if token.type == "heading_open" and token.tag in ("h1", "h2")
        if token.level == 0 and index not in inside
    ]


def _sections(
    tokens: list[Token], starts: list[int], to_html: Callable[[list[Token]], str]
) -> Iterator[Section]:
    ends = [*starts, len(tokens)]
    yield Section("", to_html(tokens[: ends[0]]))
    for start, end in zip(starts, ends[1:], strict=True):
        html = to_html([tokens[start + 1]])
        if heading := words_in(html).replace("\n", " ").strip():
            anchor = str(tokens[start].attrs.get("id", ""))
            yield Section(heading, to_html(tokens[start + 3 : end]), html * ("<" in html), anchor)
        else:  # such as a logo, which the contents cannot list
            yield Section("", to_html(tokens[start:end]))


def _title_anchor(title: Section, sections: list[Section], body: str) -> str:
    """The theme's h1 has no id, so one is added below it where the page relies on it."""
    anchor = title.anchor or anchor_of(title.heading)
    is_repeated = any(anchor_of(section.heading) == anchor for section in sections)
    is_needed = title.anchor or is_repeated or f"#{anchor}" in unquote(body)
    return f'<span id="{escape(anchor)}"></span>' if is_needed else ""
