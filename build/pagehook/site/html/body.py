"""An article's sections: sanitised, with links that lead where their pages are now."""

import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urljoin

import msgspec

from pagehook.content.model.article import Article, Copy
from pagehook.content.model.page_names import split_markdown_name
from pagehook.content.model.shortcodes import MARK
from pagehook.project.addresses import encoded, encoded_url, is_relative, split_link
from pagehook.project.problems import Problem
from pagehook.site.deferral import defer
from pagehook.site.html.headings import has_markup, theme_ids, with_anchors, with_empty_ids
from pagehook.site.html.links import names_of
from pagehook.site.html.sanitise import needs_rewriting
from pagehook.site.plan.claims import Media, MediaCopy, Page
from pagehook.site.renderer import Renderer
from pagehook.site.theme.variables import ShownSection
from pagehook.system.digests import digest
from pagehook.system.memo import Memo

_SLOW_TO_REWRITE = 1500  # tags; about 50 ms of repair
_HAS_EXTENSION = re.compile(r"\.[^/.?#]++(?:$|[?#])")
_IMAGE = re.compile(r'<img (?![^<>]*\b(?:width|height)=")(?=[^<>]*\bsrc="([^"]*)")')


def _rewritten(html: str, source: str) -> str:
    if not needs_rewriting(html):
        return html
    from pagehook.site.html.repair import rewrite

    return rewrite(html, rendered=split_markdown_name(source) is not None)


def _rewritten_bodies(
    cache: Path,
    source: str,
    translation: str,
    copy: Copy,
    before_slow_work: Callable[[], None] = lambda: None,
) -> list[str]:
    """Each section's HTML, ready for nh3."""
    bodies = [section.body_html for section in copy.sections]
    if not any(map(needs_rewriting, bodies)):
        return bodies

    def rewrite_all() -> bytes:
        if sum(body.count("<") + len(body) // 100 for body in bodies) > _SLOW_TO_REWRITE:
            before_slow_work()
        return msgspec.json.encode([_rewritten(body, source) for body in bodies])

    memo = Memo(cache, f"bodies {translation} {source}", digest(msgspec.json.encode(bodies)))
    return msgspec.json.decode(memo.get(rewrite_all), type=list[str])


def prepare_bodies(cache: Path, source: str, article: Article) -> None:
    for location, copy in article.editions():
        translation = location.lang if location.translated else ""
        _rewritten_bodies(cache, source, translation, copy)


def sections_of(renderer: Renderer, page: Page, copy: Copy, links: "Links") -> list[ShownSection]:
    sanitiser = renderer.sanitiser
    sanitiser.begin_page()
    is_own = page.source.startswith("pages/")
    if (public := copy.public_sections()) is not copy.sections:
        copy = msgspec.structs.replace(copy, sections=public)

    def clean(html: str) -> str:
        return with_empty_ids(sanitiser.clean(_rewritten(html, page.source), links.mend))

    if is_own and any(MARK in s.body_html or MARK in s.heading_html for s in copy.sections):
        from pagehook.site.html.shortcodes import Expander

        links.forbid_reuse()
        to_html = Expander(renderer, page, links, clean).expand
        cleaned = [to_html(section.body_html) for section in copy.sections]
    else:
        translation = "" if page.lang == next(iter(page.versions)) else page.lang
        bodies = _rewritten_bodies(
            renderer.folders.cache,
            page.source,
            translation,
            copy,
            lambda: defer(renderer, page.source, page.digest),
        )
        to_html = clean
        cleaned = [with_empty_ids(sanitiser.clean(body, links.mend)) for body in bodies]
    headings = [
        to_html(section.heading_html) if has_markup(section) else "" for section in copy.sections
    ]
    for fault in sanitiser.faults:
        renderer.notes.problems.append(Problem(f"content/{page.source}", fault))
    if links.dimensions:
        cleaned = [_IMAGE.sub(links.with_dimensions, html) for html in cleaned]
    return with_anchors(copy.sections, headings, cleaned, sanitiser.ids | theme_ids(renderer.theme))


class Links:
    def __init__(self, renderer: Renderer, page: Page, *, absolute: bool = False) -> None:
        self._renderer = renderer
        self._page = page
        self._absolute = absolute
        self.dimensions: dict[str, str] = {}
        self.mended: list[tuple[str, str, str | None]] = []

    def mend(self, attribute: str, link: str) -> str | None:
        url = self._mend(attribute, link)
        self.mended.append((attribute, link, url))
        return url

    def forbid_reuse(self) -> None:
        """For a text that depends on more than its links: note a result that no mending repeats."""
        self.mended.append(("src", "", None))

    def _mend(self, attribute: str, link: str) -> str | None:
        renderer, page = self._renderer, self._page
        link = target = link.strip()
        if is_relative(link):
            target = _joined(encoded(next(iter(page.versions.values()))), link)
        has_extension = _HAS_EXTENSION.search(target)
        mended = self.attachment(target) if has_extension else None
        if mended is None and attribute == "href":
            mended = renderer.mended(target, page.lang)
            if mended == "":
                return None
        if mended is None and not has_extension and target.startswith("/"):
            mended = self.attachment(target)  # such as a Makefile
        url = mended or (encoded_url(link) if " " in link else link)
        if not self._absolute:
            return url
        return (
            renderer.absolute(url) if mended else _joined(renderer.settings.url(page.address), url)
        )

    def attachment(self, link: str) -> str | None:
        """A file beside the Markdown pages is published for as long as a page refers to it."""
        renderer = self._renderer
        for name in names_of(link, renderer.settings):
            if name.startswith("/") and (media := renderer.reader.named(Media, name)):
                href = renderer.settings.href(name) + encoded_url(split_link(link).suffix)
                if self._absolute:
                    return href
                copy = MediaCopy(name, media.source, media.digest, 0, self._page.source)
                renderer.notes.claims.append(copy)
                if media.width:
                    self.dimensions[href] = f'width="{media.width}" height="{media.height}" '
                return href
        return None

    def with_dimensions(self, image: re.Match[str]) -> str:
        return image[0] + self.dimensions.get(image[1], "")


def _joined(base: str, link: str) -> str:
    try:
        return urljoin(base, link)
    except ValueError:  # such as http://[
        return link
