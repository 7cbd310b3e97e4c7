"""From what is stored of an article to its next file."""

from functools import partial

import msgspec

from pagehook.content.changes.door import (
    Decision,
    Outcome,
    RejectedError,
    Stamp,
    Verdict,
    rejecting_invalid,
)
from pagehook.content.changes.group import FirstWrite
from pagehook.content.changes.news import tell_of
from pagehook.content.changes.salvage import set_aside
from pagehook.content.delivered import keep_delivered
from pagehook.content.held import Held, drop_held
from pagehook.content.model.article import Location, distinct
from pagehook.content.model.bookkeeping import FORMAT, Bookkeeping, Review
from pagehook.content.model.cards import ArticleCard
from pagehook.content.model.record import Record, article_file, held_file
from pagehook.content.model.schedule import build_time
from pagehook.content.model.traits import trait_fields
from pagehook.content.model.visibility import url_of, why_unreachable
from pagehook.content.readings import NewArticle
from pagehook.content.restoration import log_all
from pagehook.content.store import Store, Stored, check_size
from pagehook.content.versions import keep_replaced
from pagehook.project.addresses import address_of, bare
from pagehook.project.documents import Document
from pagehook.project.limits import ID_CHARACTERS
from pagehook.project.senders import AUTOPSEO
from pagehook.project.settings import Settings

_URLS_BYTES = 50_000  # they go into an answer, which senders want small


def valid_id(given: object) -> str:
    if type(given) not in (str, int) or given == "":
        raise RejectedError(Verdict.INVALID, 'the article has no "id"')
    if len(str(given)) > ID_CHARACTERS:
        raise RejectedError(Verdict.INVALID, f"the id is longer than {ID_CHARACTERS} characters")
    return str(given)


def require_free_address(store: Store, path: str, stored: Stored | None, sender: str) -> None:
    """Between one sender's articles, the later delivery gets an address."""
    for source, card in store.live_at(path):
        if stored and source == stored.source:
            continue
        address = address_of(card.path) or "/"
        if card.delivery is None and (sender or not store.owner_of(card.id)):
            reason = f"{address} is a page that the site wrote (content/{source})."
            raise RejectedError(Verdict.ADDRESS_TAKEN, reason)
        if card.delivery and card.delivery.sender != sender:
            reason = f"{address} is an article of the sender {card.sender} (content/{source})."
            raise RejectedError(Verdict.ADDRESS_TAKEN, reason)


class Step:
    """A change fills in the `books`. Whatever it then writes replaces what was held."""

    def __init__(
        self,
        store: Store,
        settings: Settings,
        article_id: str,
        stored: Stored | None,
        held: Held | None,
    ) -> None:
        self.store, self.settings, self.stored, self.held = store, settings, stored, held
        self.id, self.file = article_id, article_file(article_id)
        self.books = Bookkeeping(FORMAT)
        self.leaving: list[Location] = []  # where it is public before the change
        if stored:
            record, card = stored.record, store.catalogue.card(stored.source)
            self.leaving = self.public_locations(record)
            inherited = card.former if isinstance(card, ArticleCard) else []
            books = record.bookkeeping or Bookkeeping(
                FORMAT,
                external_id=record.id,
                site_cover=record.cover,
                site_traits=trait_fields(record.fields),
                site_params=record.params(),
            )
            addresses = [*books.addresses, *inherited, *self.leaving]
            self.books = msgspec.structs.replace(books, addresses=addresses, review=None)
        if held:
            self.books.follow(held.books)

    def require_sender(self, sender: str) -> None:
        """No sender may touch another's article, nor take an id that will be another's."""
        prefix, colon, _ = self.id.partition(":")
        owner = self.books.sender
        if not self.books.occurred_at:
            owner = prefix if colon and prefix in self.settings.senders else sender
        if owner != sender:
            reason = f"The id is one of the sender {owner or AUTOPSEO} (content/{self.file})."
            raise RejectedError(Verdict.ADDRESS_TAKEN, reason)
        self.books.sender = sender

    def unless_newer(self, stamp: Stamp) -> Decision | None:
        """The decision on a repeat or a late change; None for any other."""
        verdict = stamp.repeat_or_late(self.books)
        if verdict and (held := self.held):
            url = url_of(held.record, self.settings)
            return Decision(Outcome(verdict, url, [], held.books.version))
        return self._stay(self.stored, verdict) if verdict and self.stored else None

    def _stay(self, stored: Stored, verdict: Verdict) -> Decision:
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
            drop_held(self.store, self.id)

        return Decision(self._outcome(verdict, stored.record, urls), finish)

    def hold(self, document: Document, delivered: Record, review: Review) -> Decision:
        """Store it beside the article, which stays as it is."""
        store, books, before = self.store, self.books, self.held
        own = Bookkeeping(
            FORMAT,
            occurred_at=books.occurred_at,
            rev=books.rev,
            deliveries=books.deliveries,
            version=books.version,
            path=books.path,
            first_occurred_at=books.first_occurred_at,
            review=review,
            sender=books.sender,
            languages=books.languages,
        )
        live = self.stored and self.stored.record.bookkeeping
        if live and not live.is_older(own):  # at the same instant, and with no id to tell it by
            own.deliveries = [*own.deliveries, own.version]
        record = Record(document, own)

        def write() -> None:
            if before is None:
                drop_held(store, self.id)
            elif before.record.edited and before.record.version != record.version:
                store.keep_in_history(before.stored)
            with rejecting_invalid():
                store.write(held_file(self.id), record.encode(), before.stored if before else None)
            keep_delivered(store.folders, delivered, is_held=True)
            if before is None or before.books.version != own.version:
                tell_of("held", record, store.folders, self.settings)

        outcome = Outcome(Verdict.HELD, url_of(record, self.settings), [], own.version)
        return Decision(outcome, write)

    def to(self, document: Document, verdict: Verdict, delivered: Record | None = None) -> Decision:
        books = self.books
        record = Record(document, books)
        locations = [] if record.unpublished else record.locations()
        books.addresses = distinct(books.addresses + locations)
        if delivered and delivered.article.url not in ("", *books.hosted_urls):
            books.hosted_urls = [*books.hosted_urls, delivered.article.url]
        arriving = self.public_locations(record) if url_of(record, self.settings) else []
        books.urls = self._urls(arriving + self.leaving)
        outcome = self._outcome(verdict, record, books.urls)
        is_as_delivered = delivered and delivered.document is document
        if self.stored or self.held or books.external_id or not is_as_delivered:
            return Decision(outcome, lambda: self._write(record, verdict, delivered))
        with rejecting_invalid():
            check_size(self.file, data := record.encode())
        new, tell = NewArticle(data, record), partial(self._tell, record)
        return Decision(outcome, FirstWrite(self.store, self.file, new, tell))

    def _write(self, record: Record, verdict: Verdict, delivered: Record | None) -> None:
        """In this order a crash loses no words, and the sender's next try does the rest."""
        store, stored, file = self.store, self.stored, self.file
        damaged = stored.damaged if stored else ()
        if stored and stored.record.edited and verdict is not Verdict.EDIT_KEPT:
            store.keep_in_history(stored)
        elif stored and stored.record.version != record.version:
            keep_replaced(store.folders, stored.texts, self.settings.history)
        set_aside(store, [name for name in damaged if name == file], record)
        with rejecting_invalid():
            store.write(file, record.encode(), stored)
        self._finish(record, delivered)

    def _finish(self, record: Record, delivered: Record | None) -> None:
        store, stored, file = self.store, self.stored, self.file
        damaged = stored.damaged if stored else ()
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
        drop_held(store, self.id, unless_in=record)
        self._tell(record)

    def _tell(self, record: Record) -> None:
        stored = self.stored
        is_news = not (self.leaving and stored and stored.record.version == record.version)
        if self.settings.notify_published and is_news and self.public_locations(record):
            tell_of("published", record, self.store.folders, self.settings)

    def _retire_copies(self) -> None:
        """After a takedown, a copy without bookkeeping would go on as the site's own article."""
        if copies := [s for s, card in self.store.with_external_id(self.id) if not card.delivery]:
            self.store.catalogue.refresh(copies)
            log_all(self.store.restore_acknowledged())

    def public_locations(self, record: Record) -> list[Location]:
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
