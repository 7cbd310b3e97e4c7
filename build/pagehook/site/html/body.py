"""An article's sections: sanitised, and then dressed with what only the site itself may add."""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import zip_longest
from pathlib import Path

import msgspec

from pagehook.content.html.allowed import VIDEO_LINK
from pagehook.content.html.signs import is_simple
from pagehook.content.model.article import Article, Copy, has_shortcodes
from pagehook.content.model.page_names import split_markdown_name
from pagehook.project.problems import Problem
from pagehook.site.deferral import defer
from pagehook.site.html.code import Highlighter
from pagehook.site.html.dressing import with_labels, with_scrollers
from pagehook.site.html.headings import has_markup, theme_ids, with_anchors, with_empty_ids
from pagehook.site.html.images import with_sizes
from pagehook.site.html.page_links import Links
from pagehook.site.html.sanitise import Sanitiser, needs_rewriting, with_links_mended
from pagehook.site.plan.claims import Page
from pagehook.site.plan.kinds import Steps
from pagehook.site.reader import UNUSUAL
from pagehook.site.renderer import Renderer
from pagehook.site.theme.variables import ShownSection
from pagehook.system.digests import digest
from pagehook.system.memo import Memo

_SLOW_TO_REWRITE = 1500  # tags; about 50 ms of repair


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
        return msgspec.msgpack.encode([_rewritten(body, source) for body in bodies])

    memo = Memo(cache, f"bodies {translation} {source}", digest(msgspec.msgpack.encode(bodies)))
    return msgspec.msgpack.decode(memo.get(rewrite_all), type=list[str])


def _public(copy: Copy) -> Copy:
    public = copy.public_sections()
    return copy if public is copy.sections else msgspec.structs.replace(copy, sections=public)


def prepare_bodies(cache: Path, source: str, article: Article) -> None:
    for location, copy in article.editions():
        translation = location.lang if location.translated else ""
        highlighter = Highlighter(cache, f"{translation} {source}", lambda: None)
        for body in _rewritten_bodies(cache, source, translation, _public(copy)):
            highlighter.highlight(Sanitiser().clean(body))
        highlighter.save()


class _Text:
    """The steps from the stored HTML of one page to what it, or its feed entry, shows."""

    def __init__(self, renderer: Renderer, page: Page, links: Links) -> None:
        self._renderer = renderer
        self._page = page
        self._links = links
        self._has_code = False
        self.translation = "" if page.lang == next(iter(page.versions)) else page.lang
        self.before_slow_work = partial(defer, renderer, page.source, page.digest)

    @cached_property
    def _highlighter(self) -> Highlighter:
        self._has_code = True
        subject = f"{self.translation} {self._page.source}"
        return Highlighter(self._renderer.folders.cache, subject, self.before_slow_work)

    def repair_and_clean(self, html: str) -> str:
        return self.clean(_rewritten(html, self._page.source))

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
        bodies = _rewritten_bodies(
            renderer.folders.cache, page.source, text.translation, copy, text.before_slow_work
        )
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
