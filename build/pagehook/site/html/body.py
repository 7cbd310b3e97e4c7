"""An article's sections: sanitised, with links that lead where their pages are now."""

import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urljoin

import msgspec
from markupsafe import Markup

from pagehook.content.model.article import Article, Copy
from pagehook.project.addresses import encoded, encoded_url, is_relative, split_link, words_of
from pagehook.project.problems import Problem
from pagehook.site.deferral import defer
from pagehook.site.html.links import names_of
from pagehook.site.html.sanitise import THEME_ID_PREFIX, needs_rewriting
from pagehook.site.plan.claims import Media, MediaCopy, Page
from pagehook.site.renderer import Renderer
from pagehook.site.theme.variables import ShownSection
from pagehook.system.digests import digest
from pagehook.system.memo import Memo

_SLOW_TO_REWRITE = 1500  # tags; about 50 ms of bleach
_HAS_EXTENSION = re.compile(r"\.\w{1,5}(?:$|[?#])")
_IMAGE = re.compile(r'<img (?![^<>]*\b(?:width|height)=")(?=[^<>]*\bsrc="([^"]*)")')


def _rewritten_bodies(
    cache: Path, subject: str, copy: Copy, before_slow_work: Callable[[], None] = lambda: None
) -> list[str]:
    """Each section's HTML, ready for nh3."""
    bodies = [section.body_html for section in copy.sections]
    rich = [needs_rewriting(body) for body in bodies]
    if not any(rich):
        return bodies

    def rewrite_all() -> bytes:
        if sum(body.count("<") + len(body) // 100 for body in bodies) > _SLOW_TO_REWRITE:
            before_slow_work()
        from pagehook.site.html.repair import rewrite

        pairs = zip(bodies, rich, strict=True)
        return msgspec.json.encode([rewrite(body) if is_rich else body for body, is_rich in pairs])

    memo = Memo(cache, f"bodies {subject}", digest(msgspec.json.encode(bodies)))
    return msgspec.json.decode(memo.get(rewrite_all), type=list[str])


def prepare_bodies(cache: Path, source: str, article: Article) -> None:
    for location, copy in article.editions():
        translation = location.lang if location.translated else ""
        _rewritten_bodies(cache, f"{translation} {source}", copy)


def sections_of(renderer: Renderer, page: Page, copy: Copy, links: "Links") -> list[ShownSection]:
    translation = "" if page.lang == next(iter(page.versions)) else page.lang
    bodies = _rewritten_bodies(
        renderer.folders.cache,
        f"{translation} {page.source}",
        copy,
        lambda: defer(renderer, page.source, page.digest),
    )
    sanitiser = renderer.sanitiser
    sanitiser.begin_page()
    cleaned = [sanitiser.clean(body, links.mend) for body in bodies]
    for fault in sanitiser.faults:
        renderer.notes.problems.append(Problem(f"content/{page.source}", fault))
    if links.dimensions:
        cleaned = [_IMAGE.sub(links.with_dimensions, html) for html in cleaned]
    anchors = _Anchors(sanitiser.ids)
    return [
        ShownSection(
            heading, anchors.for_heading(heading) if heading else "", Markup(html), heading
        )
        for section, html in zip(copy.sections, cleaned, strict=True)
        if (heading := section.heading.strip()) or html.strip()
    ]


class _Anchors:
    """An anchor comes from its heading alone, so adding a section breaks no link to another."""

    def __init__(self, taken: set[str]) -> None:
        self._taken = taken
        self._repeats: dict[str, int] = {}

    def for_heading(self, heading: str) -> str:
        anchor = base = words_of(heading[:200]) or "section"
        if base.startswith(THEME_ID_PREFIX):
            anchor = base = f"section-{base}"
        while anchor in self._taken:
            self._repeats[base] = self._repeats.get(base, 1) + 1
            anchor = f"{base}-{self._repeats[base]}"
        self._taken.add(anchor)
        return anchor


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

    def _mend(self, attribute: str, link: str) -> str | None:
        renderer, page = self._renderer, self._page
        link = target = link.strip()
        if is_relative(link):
            target = _joined(encoded(next(iter(page.versions.values()))), link)
        mended = self._attachment(target) if _HAS_EXTENSION.search(target) else None
        if mended is None and attribute == "href":
            mended = renderer.mended(target, page.lang)
            if mended == "":
                return None
        url = mended or (encoded_url(link) if " " in link else link)
        if not self._absolute:
            return url
        return (
            renderer.absolute(url) if mended else _joined(renderer.settings.url(page.address), url)
        )

    def _attachment(self, link: str) -> str | None:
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
