"""What `check` finds in each page and its source. Batches of them go to worker processes."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from html import unescape
from itertools import groupby
from urllib.parse import unquote

import msgspec

from pagehook.admin.link_targets import anchors_of, ids_in, read_page, site_path
from pagehook.admin.translations import file_of_language
from pagehook.content.model.article import Copy
from pagehook.content.model.record import Record
from pagehook.content.sources import read_article
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError, Problem
from pagehook.project.settings import Settings
from pagehook.site.disk.output import Output
from pagehook.site.html.removals import removed_from
from pagehook.site.html.repair import repaired_bodies
from pagehook.site.html.shortcodes import unknown_shortcodes
from pagehook.site.outputs.articles import copy_of
from pagehook.site.plan.claims import Listing, Page
from pagehook.site.theme.choice import for_layout
from pagehook.system.files import read_ahead

_USUAL_LAYOUTS = ("default", "page", "post", "single")  # other generators' names for article.html
# In text and in attribute values `<` is escaped, so this matches only real tags.
_REFERENCE = re.compile(
    rb'<(?:a|link|img|script|source|track|video|audio)\b[^<>]*? (?:href|src)="([^"]*)"'
)
_TEXTS = {
    "title": re.compile(rb"<title>([^<]*)</title>"),
    "description": re.compile(rb'<meta name="description" content="([^"]*)"'),
}


class Examined(msgspec.Struct, gc=False):
    texts: dict[str, str] = {}  # the title and the description, which no other page should have
    targets: list[str] = []  # in doubt: decoded paths relative to base_url, with any fragment
    faults: list[str] = []
    shortcodes: list[Problem] = []  # those without a template


@dataclass(frozen=True)
class Examiner:
    folders: Folders
    settings: Settings
    templates: Container[str]
    sound: set[bytes]  # links that are known to work, as the site writes them
    unusual: set[str]  # the keys of the pages in whose sources there may be something to find

    def examine(self, pages: Sequence[Page | Listing]) -> list[Examined]:
        """The languages of an article share one read if they come in a row."""
        output, found = Output(self.folders, self.settings), []
        read_ahead(output.path(output.stored(page.file())) for page in pages)
        for _, group in groupby(pages, lambda page: page.origin()):
            editions = list(group)
            is_unusual = any(page.key() in self.unusual for page in editions)
            record = self._record(editions[0]) if is_unusual else None
            for page in editions:
                html = read_page(output, output.stored(page.file()))
                found.append(self._examine(page, record, html))
        return found

    def _record(self, page: Page | Listing) -> Record | None:
        """None too if it has changed since the build."""
        if not isinstance(page, Page):
            return None
        return read_article(self.folders, page.source, page.files, page.digest)

    def _examine(self, page: Page | Listing, record: Record | None, html: bytes) -> Examined:
        found = Examined()
        if record and isinstance(page, Page):
            self._note_source(found, page, record)
        if isinstance(page, Page) and not page.summary:
            found.faults.append("has no description, and no text to make one from")
        for field, pattern in _TEXTS.items():
            match = pattern.search(html)
            if not (text := match and match[1].decode(errors="replace").strip()):
                found.faults.append(f"has no {field}")
            elif _is_indexed(page):  # search engines compare no others
                found.texts[field] = text
        self._note_links(found, page, html)
        return found

    def _note_source(self, found: Examined, page: Page, record: Record) -> None:
        copy = copy_of(record, page)
        if removed := self._removed(page, copy):
            found.faults.append(f"lost this to the sanitiser: {removed}")
        layout = record.params(page.lang).get("layout")
        if layout and layout not in _USUAL_LAYOUTS and not for_layout(self.templates, layout):
            found.faults.append(
                f"has the usual layout, since you have added no templates/{layout}.html"
            )
        if page.source.startswith("pages/"):
            found.shortcodes = unknown_shortcodes(copy, source_to_edit(page), self.templates)

    def _removed(self, page: Page, copy: Copy) -> str:
        sections = copy.public_sections()
        try:
            bodies = repaired_bodies(self.folders.cache, page.source, page.translation, sections)
        except ContentError:
            return ""  # the build has reported it, and kept the last good page
        pairs = zip(sections, bodies, strict=True)
        lost = (removed_from(section.body_html, body) for section, body in pairs)
        return ", ".join(sorted(set[str]().union(*lost)))

    def _note_links(self, found: Examined, page: Page | Listing, html: bytes) -> None:
        ids, url = ids_in(html), self.settings.url(page.address)
        links, anchors = set(_REFERENCE.findall(html)) - self.sound, set[str]()
        for link in links.difference([b"#" + each for each in ids]):
            href = link.decode(errors="replace")
            if not href.startswith("#"):
                if target := site_path(unescape(href), url, self.settings):
                    found.targets.append(target)
            elif unquote(unescape(href[1:])) not in (anchors := anchors or anchors_of(ids)):
                found.faults.append(f"links to {href}, but has no such anchor")


def source_to_edit(page: Page | Listing) -> str:
    if isinstance(page, Page):
        return file_of_language(page.files, page.source, page.lang)
    return "templates"


def _is_indexed(page: Page | Listing) -> bool:
    return page.lang not in page.unindexed if isinstance(page, Page) else page.indexable
