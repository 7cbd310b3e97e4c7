"""Publishing, withdrawing and adopting an article."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from pagehook.content.changes.door import (
    Decision,
    Outcome,
    RejectedError,
    Stamp,
    Verdict,
    rejecting_invalid,
)
from pagehook.content.changes.salvage import salvage
from pagehook.content.changes.step import Step, require_free_address, valid_id
from pagehook.content.delivered import delivered_text, with_switches_of
from pagehook.content.held import Held, find_held, propose
from pagehook.content.model.article import Location
from pagehook.content.model.bookkeeping import Review
from pagehook.content.model.cards import Adoption, adoption_file
from pagehook.content.model.merging import merge
from pagehook.content.model.record import BOOKKEEPING, OWNER_KEYS, Record
from pagehook.content.model.validation import validate
from pagehook.content.store import Store, Stored, UnreadableError
from pagehook.project.addresses import clean_path, is_linkable
from pagehook.project.documents import Document, encode_document
from pagehook.project.languages import language_tag
from pagehook.project.limits import LANGUAGES
from pagehook.project.problems import ContentError
from pagehook.project.settings import Settings

_DETAILS = ("rev", "url")  # what is new in a delivery of a text that we have
_OUR_KEYS = (BOOKKEEPING, *OWNER_KEYS)


@dataclass(frozen=True)
class Publish:
    """Create or replace, unless that would overwrite an edit that the sender has not seen.

    AutoPSEO is then refused, and reads the edit. No other sender can, so its update is held.
    """

    document: Document
    stamp: Stamp
    based_on: str = ""  # the version that the sender last read
    overwrites: bool = False  # a person has chosen it over any edit
    sender: str = ""
    times: dict[str, str] = field(default_factory=dict)  # for `Bookkeeping.languages`

    def decide(self, store: Store, settings: Settings) -> Decision:
        article_id = valid_id(self.document.get("id"))
        incoming = Record({k: v for k, v in self.document.items() if k not in _OUR_KEYS})
        with rejecting_invalid():
            validate(incoming)
        stored = store.find(article_id)
        step = Step(store, settings, article_id, stored, find_held(store, article_id, stored))
        step.require_sender(self.sender)
        if decision := step.unless_newer(self.stamp):
            return decision
        books, delivered_before = step.books, step.books.version
        books.advance(*self.stamp)
        books.languages = books.languages | self.times
        books.unpublished, books.redirect_to, books.displaced_edit = False, "", ""
        books.version, books.path = incoming.version, incoming.article.path
        books.first_occurred_at = books.first_occurred_at or self.stamp.occurred_at
        live = stored.record if stored else None
        is_reviewed = _is_reviewed(settings, incoming, live) and incoming.live
        return self._held_again(step, incoming, is_reviewed) or self._new(
            step, incoming, delivered_before, is_reviewed
        )

    def _details(self) -> Document:
        return {key: self.document[key] for key in _DETAILS if key in self.document}

    def _held_again(self, step: Step, incoming: Record, is_reviewed: bool) -> Decision | None:
        """The text that is held stays so, with its corrections or its rejection."""
        held, live = step.held, step.stored.record if step.stored else None
        waits = is_reviewed or (self.sender and live and live.edited)
        if not (held and waits and incoming.version == held.books.version):
            return None
        if held.record.edited and held.record.version == self.based_on:
            return None
        review = held.review
        if live and live.version == self.based_on:
            review = Review(live.document, live.version, review.rejected_by)
        return step.hold(held.record.document | self._details(), incoming, review)

    def _seen(self, step: Step, incoming: Record) -> set[str]:
        """The versions that it may replace."""
        seen = {incoming.version, self.based_on}
        if self.overwrites and step.stored:
            return seen | {step.stored.record.version}
        if step.held and not (self.overwrites or self.sender):
            return seen | _seen_through(step.held, step.stored, seen)
        return seen

    def _new(self, step: Step, incoming: Record, before: str, is_reviewed: bool) -> Decision:
        store, stored, books = step.store, step.stored, step.books
        live, seen = stored.record if stored else None, self._seen(step, incoming)
        document, verdict = incoming.document, Verdict.STORED
        review, must_wait = Review(live.document, live.version) if live else Review(), False
        if stored and stored.record.edited and stored.record.version not in seen:
            if incoming.version == before:
                document, verdict = stored.record.document | self._details(), Verdict.EDIT_KEPT
            elif stored.record.unpublished:
                books.displaced_edit = stored.place_in_history
            elif self.sender:  # an approval merges the edit in, or else asks to overwrite it
                delivered = delivered_text(store.folders, stored.record)
                review, must_wait = Review(delivered or {}, before), True
            else:
                raise RejectedError(Verdict.CONFLICT, "The page was changed on the site.")
        if verdict is Verdict.STORED:
            require_free_address(store, incoming.article.path, stored, self.sender)
            held = step.held
            if self.sender and held and held.is_waiting and held.record.edited:
                delivered = delivered_text(store.folders, held.record) or {}
                document = merge(delivered, held.record.document, document, insist=True)
                must_wait = True
        if must_wait and not incoming.live:  # what hides a text never waits
            document, must_wait = incoming.document, False
        if must_wait or (is_reviewed and _shows_more(step, Record(document, books))):
            return step.hold(document, incoming, review)
        if live and verdict is Verdict.STORED:
            document = with_switches_of(store.folders, live, document)
        return step.to(document, verdict, incoming)


def _is_reviewed(settings: Settings, incoming: Record, live: Record | None) -> bool:
    """A type goes by any of its keys or its path. No article escapes by moving to another."""
    if isinstance(settings.review, bool):
        return settings.review
    names = set()
    for kind in (record.content_type for record in (incoming, live) if record):
        keys = (key for key, configured in settings.types.items() if configured.path == kind.path)
        names |= {name.strip("/").lower() for name in (kind.key, kind.path, *keys)}
    return any(name.strip(" /").lower() in names for name in settings.review)


def _shows_more(step: Step, record: Record) -> bool:
    """Whether readers would get a word that they do not have already."""
    if step.stored is None or step.stored.record.version != record.version:
        return True
    before = {location.lang for location in step.leaving}
    return any(location.lang not in before for location in step.public_locations(record))


def _seen_through(held: Held, stored: Stored | None, seen: set[str]) -> set[str]:
    """The edits that the sender knows from the held text, or from reading that again."""
    proposal = propose(held, stored)
    if not proposal.overwrites and proposal.record.version in seen:
        return {stored.record.version} if stored else set()
    if held.record.edited and held.is_waiting:
        raise RejectedError(Verdict.CONFLICT, "The text under review was changed on the site.")
    return {held.review.base_version}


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
    sender: str = ""
    times: dict[str, str] = field(default_factory=dict)  # for `Bookkeeping.languages`

    def decide(self, store: Store, settings: Settings) -> Decision:
        article_id, announced = valid_id(self.id), self._locations()
        try:
            stored = store.find(article_id)
        except UnreadableError:
            stored = salvage(store, article_id, announced[0].path if announced else "")
        held = None
        with suppress(UnreadableError):  # it goes to history
            held = find_held(store, article_id, stored)
        step = Step(store, settings, article_id, stored, held)
        step.require_sender(self.sender)
        books, current = step.books, stored.record if stored else None
        if decision := step.unless_newer(self.stamp):
            return decision

        books.advance(*self.stamp)
        books.languages = books.languages | self.times
        if held:
            announced = []  # a rule for the held address would give it away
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
