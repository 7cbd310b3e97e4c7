"""The text of a Markdown page, as sections of HTML."""

import re
from html import escape, unescape
from typing import NamedTuple
from urllib.parse import quote, unquote, urljoin

from markdown_it.token import Token

from pagehook.content.formats.markdown_parser import parse, render
from pagehook.content.model.article import Section
from pagehook.content.model.page_names import page_path, split_markdown_name
from pagehook.project.addresses import is_relative, split_link
from pagehook.project.documents import refuse_conflicts

_LINK = re.compile(r"""(<(?:a|img)\b[^<>]*?\s(?:href|src)=)(?:"([^"<>]*)"|'([^'<>]*)')""", re.I)


class Body(NamedTuple):
    h1: str  # of an opening `#` heading
    sections: list[Section]
    has_shortcodes: bool = False


def _with_fences_blank(body: str, tokens: list[Token]) -> str:
    """Fenced code may show conflict markers; anywhere else git left them."""
    fences = (range(*token.map) for token in tokens if token.type == "fence" and token.map)
    code = {number for fence in fences for number in fence}
    return "\n".join("" if number in code else line for number, line in enumerate(body.split("\n")))


def read_markdown(body: str, file: str, first_line: int) -> Body:
    """The opening `#` heading, if any, and a section for each `##` and for the text before."""
    # On a Mac keyboard, the key held for "#" often makes the space after it a no-break one.
    body = re.sub("(?m)^(#{1,6})\u00a0", r"\1 ", body)
    tokens, notes = parse(body)
    refuse_conflicts(_with_fences_blank(body, tokens), first_line)
    h1 = ""
    parts: list[tuple[str, list[Token]]] = [("", [])]
    remaining = iter(tokens)
    for token in remaining:
        is_title = token is tokens[0] and token.tag == "h1"
        if token.type == "heading_open" and token.level == 0 and (is_title or token.tag == "h2"):
            inline, _closing = next(remaining), next(remaining)
            text, rest = _heading(inline.children or [])
            if is_title:
                h1 = text
            else:
                parts.append((text, []))
            parts[-1][1].extend(rest)
        else:
            parts[-1][1].append(token)
    sections = [
        Section(heading, _with_site_paths(render(part, notes), file))
        for heading, part in parts
        if heading or part
    ]
    return Body(h1, sections)


def read_html(body: str, file: str) -> Body:
    return Body("", [Section("", _with_site_paths(body, file))])


def _heading(children: list[Token]) -> tuple[str, list[Token]]:
    """A heading is plain text, so its images and footnote marks move to the line below."""
    words = [
        " " if child.type.endswith("break") else child.content
        for child in children
        if child.type in ("text", "code_inline", "softbreak", "hardbreak")
    ]
    moved = [
        child
        for child in children
        if child.type in ("image", "footnote_ref") or child.content.startswith("<img")
    ]
    return "".join(words).strip(), [Token("inline", "", 0, children=moved)] if moved else []


def _with_site_paths(html: str, file: str) -> str:
    def rewrite(match: re.Match[str]) -> str:
        return f'{match[1]}"{escape(site_link(unescape(match[2] or match[3] or ""), file))}"'

    return _LINK.sub(rewrite, html).strip()


def site_link(link: str, file: str) -> str:
    """A link relative to the file becomes a site path, which stays right wherever the text goes."""
    if not is_relative(link):
        return link
    _, path, suffix = split_link(urljoin(quote(file.removeprefix("pages")), link))
    page = split_markdown_name(f"pages{unquote(path)}")
    return (quote(page_path(page[0])) if page else path) + suffix
