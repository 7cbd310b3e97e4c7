"""What content/ tells a deploy: the state of each source, and what must not be at the target."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property, partial
from itertools import accumulate
from posixpath import splitext
from urllib.parse import unquote

from pagehook.content.catalogue import Catalogue
from pagehook.content.model.article import Location
from pagehook.content.model.bookkeeping import Ordered
from pagehook.content.model.cards import ArticleCard, Card, MediaCard, ValueCard
from pagehook.content.model.record import Record
from pagehook.content.sources import is_ignored, parse_record, read_texts, split_page_name
from pagehook.hosts import host_of, stored_page, stored_pages
from pagehook.hosts.deploy import checkout
from pagehook.hosts.deploy.manifest import FileState, SourceState
from pagehook.hosts.deploy.snapshot import Contents, Source
from pagehook.hosts.rules import can_stub
from pagehook.hosts.traces import traces_of
from pagehook.project.addresses import ERROR_PAGE, address_of, bare, page_file, parent_of, spelt
from pagehook.project.documents import decode_document
from pagehook.project.problems import ContentError
from pagehook.project.settings import Settings
from pagehook.site.covers import copies
from pagehook.site.images import ImageInUse, copy_address, widths_for
from pagehook.site.plan.addresses import attachment_address, error_folders_of, feed_address
from pagehook.site.plan.articles import place_article
from pagehook.site.plan.claims import Media, mark_of
from pagehook.system.digests import digest
from pagehook.system.files import walk

_DRAFTS = re.compile(r"(?:^|/)[._]?drafts?/", re.IGNORECASE)
_DIGEST = 12


def _is_article(source: str) -> bool:
    is_json = source.startswith("articles/") and source.lower().endswith(".json")
    return is_json or split_page_name(source) == (source, "")


def _event(books: Ordered | None) -> str:
    return f"{books.occurred_at} {books.rev:015}" if books else ""


def _alias(file: str) -> str:
    """What stays the same when a file moves to another folder."""
    *_, folder, name = splitext(f"/{file}")[0].split("/")
    return mark_of(f"/{folder if name.lstrip('_') == 'index' else name}")


def _files_at(location: Location, settings: Settings) -> list[str]:
    """That of the page, or of the stub page that an address from another system has."""
    address = location.address(settings)
    if not location.alias:
        return [page_file(address)]
    return [page_file(settings.spelt(bare(address)))] if can_stub(address) else []


def written_addresses(cards: Iterable[Card | None], settings: Settings) -> set[str]:
    """Former ones that a person gave an ending, and those of another system, which may have."""
    return {
        spelt(location.path, "/") if location.alias else location.address(settings)
        for card in cards
        if isinstance(card, ArticleCard)
        for location in card.former
        if location.ending or (location.alias and location.path == bare(location.path))
    }


class ContentsReader:
    def __init__(
        self,
        catalogue: Catalogue,
        cards: Mapping[str, Card | None],
        settings: Settings,
        former: Sequence[Settings],
        now: datetime,
    ) -> None:
        self._folders = catalogue.folders
        self._settings = settings
        self._former = former
        self._now = now
        self._broken = catalogue.broken()
        self._cards = cards
        self._media = {
            card.name: Media(card.name, source, card.digest, card.width, card.height)
            for source, card in self._cards.items()
            if isinstance(card, MediaCard)
        }
        self._attachments = {
            attachment_address(settings, name)[1:]: media
            for name, media in self._media.items()
            if name.startswith("/")
        }

    def read(self, respelt: Callable[[], Iterable[str]]) -> Contents:
        """`respelt` gives the files that live pages were in under earlier styles."""
        sources, deleted, hidden_covers = {}, set(), {}
        for name, card in self._cards.items():
            mark = mark_of(name)
            if isinstance(card, ArticleCard):
                sources[mark] = self._article(name, card)
                if not sources[mark].state.is_public and (cover := self._cover(card)):
                    hidden_covers[cover.digest[:20]] = mark
            elif isinstance(card, ValueCard):
                sources[mark] = self._value(name, card)
            elif card is None and name in self._broken:
                sources[mark] = Source(name, "", SourceState("", "", is_public=False, hidden=0), [])
            elif card is None:
                deleted.add(mark)
        hidden_pages = {
            (file, mark): trace.texts[0]
            for mark, source in sources.items()
            for trace in source.traces
            for address in trace.addresses
            for file in stored_pages(address, self._settings)
        }
        return Contents(
            sources,
            deleted,
            attachments=set(self._attachments),
            hidden_pages=hidden_pages,
            hidden_covers=hidden_covers,
            aliases=self._aliases,
            drafts=self._drafts,
            leftovers=partial(self._leftovers, respelt),
        )

    def _article(self, name: str, card: ArticleCard) -> Source:
        traces = traces_of(card, self._settings, self._now)
        is_public = len(traces) < len(card.editions)
        state = SourceState(card.digest[:_DIGEST], _event(card.delivery), is_public, len(traces))
        return Source(name, card.path, state, traces)

    def _aliases(self, name: str) -> list[str]:
        card = self._cards[name]
        if not isinstance(card, ArticleCard):
            return [] if card else [_alias(name)]
        if card.delivery is None:
            return [_alias(name), mark_of(card.id)]
        return [mark_of(card.external_id)] if card.delivery.external_id else []

    def _value(self, name: str, card: ValueCard) -> Source:
        version = event = ""
        with suppress(OSError, ContentError):
            data = read_texts(self._folders, [name])[name]
            event = _event(Record.of(decode_document(data)).bookkeeping)
            version = digest(data, _DIGEST)
        state = SourceState(version, event, is_public=not card.removed, hidden=0)
        return Source(name, card.address, state, [])

    def _cover(self, card: ArticleCard) -> Media | None:
        media = self._media.get(card.cover.media) if card.cover else None
        return media if media and media.width else None

    def _drafts(self) -> set[str]:
        """They need not be sources at all: any such folder will do, in content/ or beside it."""
        root = self._folders.root
        beside = [path for path in root.iterdir() if _DRAFTS.match(f"{path.name}/")]
        return {
            _alias(file)
            for folder in (self._folders.content, *beside)
            for file, _ in walk(str(folder), _is_no_draft, f"{folder.name}/")
            if _DRAFTS.search(file)
        }

    def _leftovers(self, respelt: Callable[[], Iterable[str]], since: int) -> dict[str, FileState]:
        files = [
            file
            for name, card in self._cards.items()
            if isinstance(card, ArticleCard) and self._has_changed(card, since)
            for file in self._left_by(name, card)
        ]
        stored = map(host_of(self._settings).stored, (*files, *respelt()))
        found = dict.fromkeys(stored, FileState("", "", is_article=False))
        return found if since else found | dict(self._lost_in_git())

    def _has_changed(self, card: ArticleCard, since: int) -> bool:
        with suppress(OSError):
            paths = (self._folders.content / file for file in card.files)
            return not since or any(path.stat().st_ctime_ns >= since for path in paths)
        return True

    def _left_by(self, name: str, card: ArticleCard) -> Iterator[str]:
        """An article's hidden and former pages, their images, and the lists that they made."""
        placed = place_article(name, card, self._settings, self._now)
        locations = (*(edition.location for edition in placed.hidden), *card.former)
        for settings in (self._settings, *self._former) if locations else ():
            labels = placed.labels(settings)
            for location in locations:
                yield from _files_at(location, settings)
                if location.alias:
                    continue
                lang = location.lang or settings.default_language
                yield from (f"{each}{ERROR_PAGE}"[1:] for each in error_folders_of(settings, lang))
                hubs = {"", *placed.hubs, *labels, *map(parent_of, labels)}
                if location.path != card.path:  # it may have been of any type there
                    folders = address_of(location.path).split("/")[:-1]
                    hubs.update(accumulate(folders, "{}/{}".format))
                for hub in (hub for hub in hubs if settings.is_reachable(hub)):
                    yield page_file(settings.generated(hub, lang))
                    if hub in ("", placed.root, *labels):
                        yield feed_address(settings, lang, hub)[1:]
        if placed.hidden:
            yield from self._images_of(card)

    def _images_of(self, card: ArticleCard) -> Iterator[str]:
        if cover := self._cover(card):
            yield from (copy.file() for copy in copies(cover, self._settings))
        with suppress(OSError, ContentError):
            texts = read_texts(self._folders, card.files if self._attachments else [])
            text = unquote(b"".join(texts.values()).decode(errors="replace"))
            for file, media in self._attachments.items():
                if file.rpartition("/")[2] in text:
                    yield file
                    image = ImageInUse(media.address, media.source, media.digest)
                    for width in widths_for(media.width) if media.width else ():
                        yield copy_address(image, width, self._settings)[1:]

    def _lost_in_git(self) -> Iterator[tuple[str, FileState]]:
        content, settings = self._folders.content, self._settings
        for file, blob in checkout.lost_files(content).items():
            if _is_article(file) and not any(map(is_ignored, file.split("/"))):
                with suppress(ContentError):
                    texts = {file: checkout.text_of(content, blob)}
                    record = parse_record(self._folders, file, texts)
                    is_moved = _alias(file) in self._present
                    state = FileState("", mark_of(file), is_article=not is_moved)
                    for location in record.locations() if record.live else ():
                        for each in self._former:
                            old = stored_page(location.address(each), settings)
                            yield old, FileState("", state.mark, is_article=False)
                        yield stored_page(location.address(settings), settings), state

    @cached_property
    def _present(self) -> set[str]:
        return self._drafts().union(map(_alias, self._cards))


def _is_no_draft(name: str) -> bool:
    return is_ignored(name) and not _DRAFTS.match(f"{name}/")
