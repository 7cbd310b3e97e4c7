"""An article's sections: sanitised, and then dressed with what only the site itself may add."""

from functools import cached_property, partial
from itertools import zip_longest
from pathlib import Path

import msgspec

from pagehook.content.html.allowed import VIDEO_LINK
from pagehook.content.html.signs import is_simple
from pagehook.content.model.article import Article, Copy, has_shortcodes
from pagehook.project.problems import Problem
from pagehook.site.deferral import defer
from pagehook.site.html.code import Highlighter
from pagehook.site.html.dressing import with_labels, with_scrollers
from pagehook.site.html.headings import has_markup, theme_ids, with_anchors, with_empty_ids
from pagehook.site.html.images import with_sizes
from pagehook.site.html.page_links import Links
from pagehook.site.html.repair import repaired, repaired_bodies
from pagehook.site.html.sanitise import Sanitiser, with_links_mended
from pagehook.site.plan.claims import Page
from pagehook.site.plan.kinds import Steps
from pagehook.site.reader import UNUSUAL
from pagehook.site.renderer import Renderer
from pagehook.site.theme.variables import ShownSection


def _public(copy: Copy) -> Copy:
    public = copy.public_sections()
    return copy if public is copy.sections else msgspec.structs.replace(copy, sections=public)


def prepare_bodies(cache: Path, source: str, article: Article) -> None:
    for location, copy in article.editions():
        translation = location.lang if location.translated else ""
        highlighter = Highlighter(cache, f"{translation} {source}", lambda: None)
        for body in repaired_bodies(cache, source, translation, copy.public_sections()):
            highlighter.highlight(Sanitiser().clean(body.html))
        highlighter.save()


class _Text:
    """The steps from the stored HTML of one page to what it, or its feed entry, shows."""

    def __init__(self, renderer: Renderer, page: Page, links: Links) -> None:
        self._renderer = renderer
        self._page = page
        self._links = links
        self._has_code = False
        self.before_slow_work = partial(defer, renderer, page.source, page.digest)

    @cached_property
    def _highlighter(self) -> Highlighter:
        self._has_code = True
        subject = f"{self._page.translation} {self._page.source}"
        return Highlighter(self._renderer.folders.cache, subject, self.before_slow_work)

    def repair_and_clean(self, html: str) -> str:
        return self.clean(repaired(html, self._page.source).html)

    def clean(self, html: str) -> str:
        sanitiser = self._renderer.sanitiser
        html = with_empty_ids(sanitiser.clean(html, self._links.mend))
        if sanitiser.is_plain:
            return html
        strings = self._renderer.strings(self._page.lang)
        html = with_labels(html, strings)
        if self._links.is_for_feed:  # whose reader has none of our styles
            return html
        html = with_scrollers(html, strings)
        return self._highlighter.highlight(html) if "<pre" in html else html

    def finish(self, sections: list[str]) -> list[str]:
        """These steps are also for what shortcodes wrote."""
        renderer, page, links = self._renderer, self._page, self._links
        if self._has_code:
            self._highlighter.save()
        if links.images:
            sections = [with_sizes(html, renderer, page, links.images) for html in sections]
        if not links.is_for_feed and any(VIDEO_LINK in html for html in sections):
            from pagehook.site.html.players import with_players

            sections = [with_players(html, renderer, page.lang) for html in sections]
        return sections


def sections_of(
    renderer: Renderer, page: Page, copy: Copy, links: Links
) -> Steps[list[ShownSection]]:
    sanitiser, text = renderer.sanitiser, _Text(renderer, page, links)
    bodies, is_own = [s.body_html for s in copy.sections], page.source.startswith("pages/")
    # Most deliveries are, and one look at their text spares them five more.
    is_rich = not all(map(is_simple, bodies)) or (is_own and has_shortcodes(copy.sections))
    copy = _public(copy) if is_rich else copy
    expands = is_own and is_rich and has_shortcodes(copy.sections)
    yield
    mended = [] if is_rich else [with_links_mended(body, links.mend) for body in bodies]
    if is_rich or None in mended:
        renderer.reader.note(UNUSUAL)
    if is_rich and not expands:
        cache, wait = renderer.folders.cache, text.before_slow_work
        found = repaired_bodies(cache, page.source, page.translation, copy.sections, wait)
        bodies = [body.html for body in found]
    yield
    sanitiser.begin_page()
    if expands:
        from pagehook.site.html.shortcodes import Expander

        links.forbid_reuse()
        to_html = Expander(renderer, page, links, text.repair_and_clean).expand
        cleaned = text.finish([to_html(section.body_html) for section in copy.sections])
    else:
        to_html = text.repair_and_clean
        cleaned = [
            text.clean(body) if ready is None else sanitiser.clean_mended(ready)
            for body, ready in zip_longest(bodies, mended)
        ]
        cleaned = cleaned if sanitiser.is_plain else text.finish(cleaned)
    headings = [to_html(s.heading_html) if has_markup(s) else "" for s in copy.sections]
    for fault in sanitiser.faults:
        renderer.notes.problems.append(Problem(f"content/{page.source}", fault))
    taken = sanitiser.ids | theme_ids(renderer.theme)
    yield
    return with_anchors(copy.sections, headings, cleaned, taken, has_headings=is_rich)
