"""An old page and its translations as files of ours, tried with the code that will build them."""

import posixpath
import re
from copy import copy
from datetime import datetime
from html import escape
from typing import NamedTuple
from urllib.parse import quote, unquote

from pagehook.admin.importing.fields import HeaderChanges, old_key
from pagehook.admin.importing.links import OldLinks
from pagehook.admin.importing.names import PageFiles
from pagehook.admin.importing.new_site import NewSite
from pagehook.admin.importing.old_site import OldPage, OldSite, link_to
from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.admin.importing.values import texts_of
from pagehook.content.formats.front_matter import split_front_matter
from pagehook.content.formats.page import read_page
from pagehook.content.formats.page_fields import FrontMatter
from pagehook.content.model.cards import article_card
from pagehook.content.model.page_names import date_and_slug, split_page_name
from pagehook.content.model.permalinks import Naming, Permalink, permalink_among
from pagehook.content.model.record import Record
from pagehook.content.sources import is_article, is_ignored, source_of
from pagehook.project import limits
from pagehook.project.addresses import bare, clean_path, is_web_url
from pagehook.project.problems import ContentError, Problem
from pagehook.site.plan.articles import Placement, place_article

_RASTER = re.compile(r"(?i)\.(?:jpe?g|png|webp|gif|avif)$")
_REMOTE_COVER = (
    "Its cover is on another site; save the image beside the page, and name it in `cover`"
)
_MOVED = "Some hosts cannot serve its address, so it has a new one, and the old one redirects"


class NewPage(NamedTuple):
    texts: dict[str, str]  # by file in content/
    copies: dict[str, str]  # the old site's files, likewise
    placement: Placement


class Attempt(NamedTuple):
    page: NewPage | None
    notes: set[Problem]
    used_spares: dict[str, str]  # files that its links publish, by address
    attached: set[str]  # addresses of files that need no static copy


class PageMaker:
    def __init__(self, old: OldSite, site: NewSite, source: SourceFolder, now: datetime) -> None:
        self._old = old
        self._source = copy(source)  # to keep the notes of each page apart
        self._now = now
        self._settings = settings = site.settings
        self._shift = site.shift
        self._links = OldLinks(old, unquote(settings.prefix) + site.shift)
        self._addresses: dict[str, list[str]] = {}  # of each file that the old site published
        for address, file in old.files.items():
            self._addresses.setdefault(file, []).append(address)
        self._attached: set[str] = set()
        kinds = settings.types.items()
        self._rules = [
            Permalink(key, kind.path, kind.permalink) for key, kind in kinds if kind.permalink
        ]

    def attempt(self, files: PageFiles) -> Attempt:
        """It changes nothing of either site, so another process can run it."""
        self._source.notes, self._links.used_spares, self._attached = set(), {}, set()
        made = None
        try:
            made = self._make(files)
        except ContentError as error:
            for page in files.pages.values():
                self._source.fail(page.file, ContentError(str(error)))
        return Attempt(made, self._source.notes, self._links.used_spares, self._attached)

    def _make(self, files: PageFiles) -> NewPage:
        pages = files.pages
        beside: dict[str, str] = {}
        for page in pages.values():
            beside = page.resources | beside
        beside = {
            name: file for name, file in beside.items() if not split_page_name(f"pages/{name}")
        }
        bodies = {file: self._links.mended(page, beside) for file, page in pages.items()}
        changes = {file: self._changes(file, page, files) for file, page in pages.items()}
        covers = self._set_cover(files, changes[files.source], beside)
        attached = self._attach(files, changes[files.source], beside)
        placement = self._place(files, changes)
        texts = {}
        for file, page in pages.items():
            texts[file] = changes[file].header() + bodies[file]
            if len(texts[file].encode()) > limits.MARKDOWN_BYTES:
                raise ContentError(f"it is over {limits.MARKDOWN_BYTES:,} bytes", file=page.file)
        # What no text names is only at its old address, unless it would then be nowhere.
        words = "".join(texts.values())
        copies = {
            f"{files.folder}/{name}": file
            for name, file in beside.items()
            if name in words or quote(name) in words or not all(p.is_public for p in pages.values())
        }
        for page in pages.values():
            edition = placement.editions.get(page.lang)
            now_at = edition.location.address(self._settings) if edition else None
            if now_at is not None and bare(now_at) != bare(self._shift + page.address):
                self._source.note(_MOVED, page.file)
        return NewPage(texts, copies | covers | attached, placement)

    def _attach(
        self, files: PageFiles, changes: HeaderChanges, beside: dict[str, str]
    ) -> dict[str, str]:
        """A page publishes its files at their old addresses, so that they leave when it does."""
        page, attached = files.pages[files.source], {}
        for file in beside.values() if page.is_public else ():
            for address in self._addresses.get(file, ()):
                name = f"pages{self._shift}{address}"
                if source_of(name) == name and not (
                    is_article(name) or any(map(is_ignored, name.split("/")))
                ):
                    attached[name] = file
                    self._attached.add(address)
        linked = {f"{files.folder}/{name}" for name in self._links.linked_files(page)}
        if links := [
            link_to(name.removeprefix("pages")) for name in attached if name not in linked
        ]:
            changes.set("attachments", links)
        return attached

    def list_of(self, page: OldPage) -> str:
        """For a page that had a list below it, where we have none."""
        links = [
            f'<li><a href="{link_to(self._links.prefix + address)}">{escape(title)}</a></li>'
            for title, address in page.members
        ]
        return "\n".join(["\n\n<ul>", *links, "</ul>\n"])

    def _changes(self, file: str, page: OldPage, files: PageFiles) -> HeaderChanges:
        changes = HeaderChanges(page, self._source, self._now)
        changes.set_words(self._settings.worded(self._settings.title, page.lang))
        changes.set_publication(file)
        changes.set_terms()
        needs_lang = file == files.source and page.lang != self._settings.default_language
        if needs_lang or changes.keys_of("lang"):
            changes.set("lang", page.lang)
        if page.canonical:
            changes.set("canonical", self._shift + page.canonical)
        aliases = [self._shift + alias for alias in page.aliases if _is_path(alias)]
        written = [
            a for key in changes.keys_of("aliases") for a in texts_of(page.header.values[key])
        ]
        if [alias.rstrip("/") for alias in written] != [alias.rstrip("/") for alias in aliases]:
            changes.set("aliases", aliases)
        return changes

    def _set_cover(
        self, files: PageFiles, changes: HeaderChanges, beside: dict[str, str]
    ) -> dict[str, str]:
        """A cover is a file in content/pages/, and is shown above the text."""
        page = files.pages[files.source]
        tables = [key for key in page.header.values if key.lower() in ("params", "extra")]
        if page.cover and not self._read(page, changes).cover:
            changes.set("cover", page.cover if self._is_cover(page, page.cover) else "")
        if not changes.keys_of("cover") and not tables and not page.cover:
            return {}
        link = self._read(page, changes).cover
        file = self._links.file_of(page, link) if self._is_cover(page, link) else ""
        if not file:
            if is_web_url(link) and posixpath.basename(link) not in page.body:
                self._source.note(_REMOTE_COVER, page.file)
            changes.set_aside(changes.keys_of("cover"))
            if link and self._read(page, changes).cover:
                changes.set_aside(tables)
            return {}
        if link in beside:
            return {f"{files.folder}/{link}": file}
        address = self._shift + self._links.address_of(file)
        if address != link:
            changes.set_aside(changes.keys_of("cover"))
            changes.added["cover"] = address
        return {f"pages{address}": file}

    def _is_cover(self, page: OldPage, link: str) -> bool:
        return bool(_RASTER.search(link)) and posixpath.basename(link) not in page.body

    def _read(self, page: OldPage, changes: HeaderChanges) -> FrontMatter:
        """What we make of the front matter. A key that we cannot read is the old theme's."""
        while True:
            try:
                head, _ = split_front_matter(changes.header())
            except ContentError as error:
                key = str(error).partition(":")[0]
                if key not in page.header.values or key in changes.renamed:
                    raise
                changes.renamed[key] = old_key(key)
            else:
                return head.fields

    def _place(self, files: PageFiles, changes: dict[str, HeaderChanges]) -> Placement:
        """Give a page a `path` only if it would be somewhere else without."""
        waiting = dict(files.pages)
        if date_and_slug(files.source)[0] and not permalink_among(self._rules, files.source):
            # Whether such a name loses its date depends on the names around it.
            self._set_path(waiting.pop(files.source), changes[files.source])
        for file, page in list(waiting.items()):
            if any("/:" in f"/{page.header.values[key]}" for key in changes[file].keys_of("path")):
                self._set_path(waiting.pop(file), changes[file])  # ours has no placeholders
        settled = len(waiting)
        try:
            placement = self._placement(files, changes)
        except ContentError:
            for file, page in files.pages.items():
                self._read(page, changes[file])
                self._set_path(page, changes[file])
            return self._placement(files, changes)
        for file, page in list(waiting.items()):
            editions = placement.card.editions
            lang = "" if file == files.source else page.lang
            at = next(
                e.location for e in editions if e.location.lang * e.location.translated == lang
            )
            if (at.address(self._settings) or "/") != self._shift + page.address:
                self._set_path(waiting.pop(file), changes[file])
                if file == files.source and waiting:  # its translations follow it
                    placement = self._placement(files, changes)
        return placement if len(waiting) == settled else self._placement(files, changes)

    def _set_path(self, page: OldPage, changes: HeaderChanges) -> None:
        path = (self._shift + page.address).replace("%", "%25")
        keys = changes.keys_of("path")
        if [page.header.values[key] for key in keys] != [path]:
            changes.set("path", "")
            changes.renamed |= {key: "" for key in keys if "//" not in str(page.header.values[key])}
            changes.added["path"] = path

    def _placement(self, files: PageFiles, changes: dict[str, HeaderChanges]) -> Placement:
        texts = {}
        for file, page in files.pages.items():
            header = changes[file].header()
            texts[file] = (
                header + ("Text" if page.title or page.markup == "html" else "# Title\nText")
            ).encode()
        source = files.source
        document, _ = read_page(source, texts, Naming(permalink_among(self._rules, source)))
        card = article_card(
            source, Record(document, source=source), files=[], digest="", moves=None, edited=False
        )
        return place_article(source, card, self._settings, self._now)


def _is_path(text: str) -> bool:
    try:
        return bool(clean_path(text))
    except ContentError:
        return False
