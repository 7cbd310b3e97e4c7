"""Rendering the shortcodes of the site's own pages. What their templates write is trusted."""

import re
from collections.abc import Callable, Container
from html import escape
from typing import Protocol

from markupsafe import Markup

from pagehook.content.model.article import Copy
from pagehook.content.model.file_links import site_link, with_site_links
from pagehook.content.model.markup import with_attributes, with_urls, words_in
from pagehook.content.model.page_names import split_page_name
from pagehook.content.model.shortcodes import Shortcode, shortcodes_in, split_shortcodes
from pagehook.project.addresses import is_relative
from pagehook.project.problems import ContentError, Problem
from pagehook.site.html.insertion import ENDS_A_PARAGRAPH, PARAGRAPH, holder_for, with_outputs
from pagehook.site.plan.claims import Page
from pagehook.site.renderer import Renderer

_SAFE_SCHEME = re.compile(r"(?i)(?:https?|mailto|tel):|(?![^/?#]*:)")
_FILE_NAME = re.compile(r"[^\n<>]{1,1000}\.\w+")


class Mender(Protocol):
    mended: list[tuple[str, str, str | None]]

    def mend(self, attribute: str, link: str) -> str | None: ...

    def attachment(self, link: str) -> str | None: ...


class Arguments(dict[int | str, str]):
    """By position and by name. A template's error about a missing one shows this class's name."""


def _template_of(shortcode: Shortcode) -> str:
    return f"shortcodes/{shortcode.name}.html"


def unknown_shortcodes(copy: Copy, file: str, templates: Container[str]) -> list[Problem]:
    """Those that stay as typed. `file` is such as content/pages/about.md."""
    if not file.startswith("content/pages/"):
        return []
    return [
        Problem(file, _why_unknown(shortcode), shortcode.line)
        for section in copy.sections
        for shortcode in shortcodes_in(section.heading_html + section.body_html)
        if _template_of(shortcode) not in templates
    ]


def _why_unknown(shortcode: Shortcode) -> str:
    if shortcode.name.startswith("/"):
        return f"{shortcode.opening} closes no shortcode, so it is shown as typed"
    template = _template_of(shortcode)
    return f"the shortcode {shortcode.name} is shown as typed; write templates/{template}"


class Expander:
    def __init__(
        self, renderer: Renderer, page: Page, links: Mender, sanitise: Callable[[str], str]
    ) -> None:
        self._renderer = renderer
        self._lang = page.lang
        own = (file for file in page.files if split_page_name(file) == (page.source, page.lang))
        self._file = next(own, page.source)
        self._links = links
        self._sanitise = sanitise
        self._final: set[str | None] = set()  # URLs that must not be mended a second time
        self._seen = 0

    def expand(self, html: str) -> str:
        """A word holds the place of each shortcode while the text around it is sanitised."""
        word = holder_for(html)
        parts: list[str] = []
        outputs: list[str] = []
        in_attributes: list[tuple[str, str]] = []  # of the next tag: as typed, and as rendered
        for shortcode, part in split_shortcodes(html):
            if shortcode is None:
                for typed, value in in_attributes if part else ():
                    part = part.replace(escape(typed), escape(value), 1)
                parts.append(part)
                in_attributes = [] if part else in_attributes
            elif shortcode.in_attribute:
                output = self._render(shortcode, escape(shortcode.inner_text))
                in_attributes.append((shortcode.typed, words_in(output)))
            else:
                parts.append(f"{word}{len(outputs)}e")
                output = self._render(shortcode, self.expand(part).strip("\n") if part else "")
                outputs.append(with_attributes(output, self._mend_attribute))
        html = self._sanitise(with_site_links("".join(parts), self._file))
        return with_outputs(html, word, outputs) if outputs else html

    def _render(self, shortcode: Shortcode, inner: str) -> str:
        template = _template_of(shortcode)
        if template not in self._renderer.theme.templates:
            opening, closing = escape(shortcode.opening), escape(shortcode.closing)
            if ENDS_A_PARAGRAPH.search(inner):
                return f"<p>{opening}</p>\n{inner}\n<p>{closing}</p>"
            return opening + inner + closing
        args = Arguments([*enumerate(shortcode.positional), *shortcode.named.items()])
        for value in args.values():
            self._file_named(value)
        try:
            output = self._renderer.render(
                template,
                self._lang,
                args=args,
                inner=Markup(inner),
                inner_text=shortcode.inner_text,
                href=self._href,
                markdown=self._markdown,
            )
        except ContentError as error:
            message = f"{error} (used in content/{self._file}:{shortcode.line})"
            raise ContentError(message, error.line, error.file) from None
        return output.decode().strip()

    def _href(self, link: str) -> str:
        link = link.strip()
        return (_SAFE_SCHEME.match(link) and link and self._mend("href", link)) or ""

    def _markdown(self, text: str) -> Markup:
        from pagehook.content.formats.markdown_parser import Markdown  # slow to import

        html = Markdown(text).to_html(text).strip()
        if paragraph := PARAGRAPH.fullmatch(html):
            html = paragraph[2]
        return Markup(self._sanitise(with_site_links(html, self._file)))

    def _file_named(self, value: str) -> str | None:
        """Publish the file beside the page that a value names, if it names one."""
        if not _FILE_NAME.fullmatch(value) or not (is_relative(value) or value.startswith("/")):
            return None
        return self._links.attachment(site_link(value, self._file))

    def _mend(self, attribute: str, link: str) -> str | None:
        self._final.update(url for _, _, url in self._links.mended[self._seen :])
        self._seen = len(self._links.mended)
        if link in self._final or "{{" in link:
            return link
        return self._links.mend(attribute, site_link(link.strip(), self._file))

    def _mend_attribute(self, name: str, value: str) -> str | None:
        url = with_urls(name, value, lambda link: self._mend(name, link))
        return self._file_named(value) or url if name.startswith("data-") and url == value else url
