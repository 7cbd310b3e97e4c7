"""Publishing, withdrawing and adopting an article."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from pagehook.content.changes.door import (
    Decision,
    Outcome,
    RejectedError,
    Stamp,
    Verdict,
    rejecting_invalid,
)
from pagehook.content.changes.salvage import salvage, set_aside
from pagehook.content.delivered import keep_delivered, with_switches_of
from pagehook.content.model.article import Location, distinct
from pagehook.content.model.cards import Adoption, ArticleCard, adoption_file
from pagehook.content.model.record import (
    BOOKKEEPING,
    FORMAT,
    OWNER_KEYS,
    Bookkeeping,
    Record,
    article_file,
)
from pagehook.content.model.schedule import build_time
from pagehook.content.model.traits import trait_fields
from pagehook.content.model.validation import validate
from pagehook.content.model.visibility import url_of, why_unreachable
from pagehook.content.restoration import log_all
from pagehook.content.store import Store, Stored, UnreadableError
from pagehook.project.addresses import address_of, bare, clean_path, is_linkable
from pagehook.project.documents import Document, encode_document
from pagehook.project.languages import language_tag
from pagehook.project.limits import ID_CHARACTERS, LANGUAGES
from pagehook.project.problems import ContentError
from pagehook.project.settings import Settings

_URLS_BYTES = 50_000  # they go into an answer, which senders want small
_OUR_KEYS = (BOOKKEEPING, *OWNER_KEYS)


@dataclass(frozen=True)
class Publish:
    """Create or replace, unless that would overwrite an edit that the sender has not seen."""

    document: Document
    stamp: Stamp
    based_on: str = ""  # the version that the sender last read

    def decide(self, store: Store, settings: Settings) -> Decision:
        article_id = _valid_id(self.document.get("id"))
        incoming = Record({k: v for k, v in self.document.items() if k not in _OUR_KEYS})
        with rejecting_invalid():
            validate(incoming)
        stored = store.find(article_id)
        step = _Step(store, settings, article_id, stored)
        books, document = step.books, incoming.document
        if stored and (verdict := self.stamp.repeat_or_late(books)):
            return step.stay(stored, verdict)

        books.advance(*self.stamp)
        books.unpublished, books.redirect_to, books.displaced_edit = False, "", ""
        seen = (incoming.version, self.based_on)
        if stored and stored.record.edited and stored.record.version not in seen:
            if incoming.version == books.version:
                details = {key: document[key] for key in ("rev", "url") if key in document}
                return step.to(stored.record.document | details, Verdict.EDIT_KEPT, incoming)
            if not stored.record.unpublished:
                raise RejectedError(Verdict.CONFLICT, "The page was changed on the site.")
            books.displaced_edit = stored.place_in_history
        _require_free_address(store, incoming.article.path, stored)
        books.version, books.path = incoming.version, incoming.article.path
        books.first_occurred_at = books.first_occurred_at or self.stamp.occurred_at
        if stored:
            document = with_switches_of(store.folders, stored.record, document)
        return step.to(document, Verdict.STORED, incoming)


@dataclass(frozen=True)
class Withdraw:
    """Leave a tombstone. It keeps the text, so that an edit can come back with the article."""

    id: str | int
    stamp: Stamp
    redirect_to: str = ""
    # Where the sender had it. One that we never got may have been live there before a move.
    path: str | None = None
    lang: str = ""
    langs: Sequence[str] = ()  # the original's too

    def decide(self, store: Store, settings: Settings) -> Decision:
        article_id, announced = _valid_id(self.id), self._locations()
        try:
            stored = store.find(article_id)
        except UnreadableError:
            stored = salvage(store, article_id, announced[0].path if announced else "")
        step = _Step(store, settings, article_id, stored)
        books, current = step.books, stored.record if stored else None
        if stored and (verdict := self.stamp.repeat_or_late(books)):
            return step.stay(stored, verdict)

        books.advance(*self.stamp)
        if current is None:
            # With no path it claims nothing, but still outranks late changes.
            document: Document = {"id": article_id, "path": self.path if announced else "/"}
            books.version = Record(document).version
        elif current.bookkeeping is None:
            document = current.with_switches(current.document, None)
            books.version = current.version
        else:
            document = current.document
        if stored is None or stored.damaged:
            step.leaving += announced
        books.addresses += announced
        books.redirect_to = self.redirect_to if is_linkable(self.redirect_to) else ""
        books.unpublished = True
        return step.to(document | {"id": article_id}, Verdict.WITHDRAWN)

    def _locations(self) -> list[Location]:
        """Removal is by id, so a takedown never fails over its other fields."""
        try:
            path = clean_path(self.path or "")
        except ContentError:
            return []
        own = language_tag(self.lang) or ""
        tags = [language_tag(tag) for tag in self.langs[:LANGUAGES]]
        others = [tag for tag in tags if tag and tag != (own or tags[0])]
        return [Location(path, own), *(Location(path, tag, translated=True) for tag in others)]


@dataclass(frozen=True)
class Adopt:
    """From now on, a sender's id means a page that the site wrote."""

    adoption: Adoption

    def decide(self, store: Store, settings: Settings) -> Decision:
        article_id = self.adoption.article_id
        # A sender gives a new id when it never heard us confirm the first.
        earlier = store.owner_of(self.adoption.external_id)

        def write() -> None:
            store.write(adoption_file(article_id), encode_document(self.adoption))
            if earlier and earlier != article_id:
                store.remove(adoption_file(earlier))

        return Decision(Outcome(Verdict.STORED), write)


def _valid_id(given: object) -> str:
    if type(given) not in (str, int) or given == "":
        raise RejectedError(Verdict.INVALID, 'the article has no "id"')
    if len(str(given)) > ID_CHARACTERS:
        raise RejectedError(Verdict.INVALID, f"the id is longer than {ID_CHARACTERS} characters")
    return str(given)


def _require_free_address(store: Store, path: str, stored: Stored | None) -> None:
    for source, card in store.live_at(path):
        is_other = stored is None or source != stored.source
        if is_other and card.delivery is None and not store.owner_of(card.id):
            address = address_of(card.path) or "/"
            reason = f"{address} is a page that the site wrote (content/{source})."
            raise RejectedError(Verdict.ADDRESS_TAKEN, reason)


class _Step:
    """From what is stored of an article to its next file. A change fills in the `books`."""

    def __init__(
        self, store: Store, settings: Settings, article_id: str, stored: Stored | None
    ) -> None:
        self.store, self.settings, self.stored = store, settings, stored
        self.id, self.file = article_id, article_file(article_id)
        self.books = Bookkeeping(FORMAT)
        self.leaving: list[Location] = []  # where it is public before the change
        if stored:
            record, card = stored.record, store.catalogue.card(stored.source)
            self.leaving = self._public_locations(record)
            inherited = card.former if isinstance(card, ArticleCard) else []
            books = record.bookkeeping or Bookkeeping(
                FORMAT,
                external_id=record.id,
                site_cover=record.cover,
                site_traits=trait_fields(record.fields),
                site_params=record.params(),
            )
            addresses = [*books.addresses, *inherited, *self.leaving]
            self.books = msgspec.structs.replace(books, addresses=addresses)

    def stay(self, stored: Stored, verdict: Verdict) -> Decision:
        """A repeat hears what the first time heard, and finishes what a crash left undone."""
        urls = self.books.urls if verdict is Verdict.REPEAT else []
        if self.settings.proxied_paths:  # they may have changed since
            reachable = self._urls(self.books.addresses)
            urls = [url for url in urls if url in reachable]

        def finish() -> None:
            if self.file in stored.texts:
                copy = self.store.acknowledged.record(self.file)
                if copy is None or copy.bookkeeping != stored.record.bookkeeping:
                    self.store.acknowledged.keep(self.file, stored.texts[self.file])
                self.store.complete_adoption(self.id)

        return Decision(self._outcome(verdict, stored.record, urls), finish)

    def to(self, document: Document, verdict: Verdict, delivered: Record | None = None) -> Decision:
        books = self.books
        record = Record(document, books)
        locations = [] if record.unpublished else record.locations()
        books.addresses = distinct(books.addresses + locations)
        if delivered and delivered.article.url not in ("", *books.hosted_urls):
            books.hosted_urls = [*books.hosted_urls, delivered.article.url]
        arriving = self._public_locations(record) if url_of(record, self.settings) else []
        books.urls = self._urls(arriving + self.leaving)
        outcome = self._outcome(verdict, record, books.urls)
        return Decision(outcome, lambda: self._write(record, verdict, delivered))

    def _write(self, record: Record, verdict: Verdict, delivered: Record | None) -> None:
        """In this order a crash loses no words, and the sender's next try does the rest."""
        store, stored, file = self.store, self.stored, self.file
        damaged = stored.damaged if stored else ()
        if stored and stored.record.edited and verdict is not Verdict.EDIT_KEPT:
            store.keep_in_history(stored)
        set_aside(store, [name for name in damaged if name == file], record)
        with rejecting_invalid():
            store.write(file, record.encode(), stored)
        if delivered:
            keep_delivered(store.folders, delivered)
        if self.books.external_id:
            store.acknowledged.keep_heir(file, self.books.external_id)
        if stored and stored.source != file and stored.texts:
            store.retire(stored, file)
        if others := [name for name in damaged if name != file]:
            set_aside(store, others, record)
            store.catalogue.refresh(others)
        if self.books.external_id:
            store.complete_adoption(self.id)
        if record.unpublished:
            self._retire_copies()

    def _retire_copies(self) -> None:
        """After a takedown, a copy without bookkeeping would go on as the site's own article."""
        if copies := [s for s, card in self.store.with_external_id(self.id) if not card.delivery]:
            self.store.catalogue.refresh(copies)
            log_all(self.store.restore_acknowledged())

    def _public_locations(self, record: Record) -> list[Location]:
        now, zone = build_time(), self.settings.timezone
        return [
            location
            for location in record.locations()
            if record.is_public(now, zone, location.lang if location.translated else "")
        ]

    def _urls(self, locations: list[Location]) -> list[str]:
        settings = self.settings
        addresses = (location.address(settings) for location in locations)
        urls = [settings.url(a) for a in dict.fromkeys(addresses) if settings.is_reachable(bare(a))]
        return urls[: _URLS_BYTES // max(map(len, urls), default=1)]

    def _outcome(self, verdict: Verdict, record: Record, urls: list[str]) -> Outcome:
        original = record.editions()[0][0]
        why = why_unreachable(original, original, self.settings) if record.live else ""
        url = url_of(record, self.settings)
        return Outcome(verdict, url, urls, self.books.version, unreachable=why)
