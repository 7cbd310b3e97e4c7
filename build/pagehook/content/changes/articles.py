"""Publishing, withdrawing and adopting an article."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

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
from pagehook.content.delivered import with_switches_of
from pagehook.content.held import Held, find_held, propose
from pagehook.content.model.article import Location
from pagehook.content.model.bookkeeping import Review
from pagehook.content.model.cards import Adoption, adoption_file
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
    """Create or replace, unless that would overwrite an edit that the sender has not seen."""

    document: Document
    stamp: Stamp
    based_on: str = ""  # the version that the sender last read
    overwrites: bool = False  # a person has chosen it over any edit

    def decide(self, store: Store, settings: Settings) -> Decision:
        article_id = valid_id(self.document.get("id"))
        incoming = Record({k: v for k, v in self.document.items() if k not in _OUR_KEYS})
        with rejecting_invalid():
            validate(incoming)
        stored = store.find(article_id)
        held = find_held(store, article_id, stored)
        step = Step(store, settings, article_id, stored, held)
        books, document = step.books, incoming.document
        if decision := step.unless_newer(self.stamp):
            return decision

        live, delivered_before = stored.record if stored else None, books.version
        books.advance(*self.stamp)
        books.unpublished, books.redirect_to, books.displaced_edit = False, "", ""
        books.version, books.path = incoming.version, incoming.article.path
        books.first_occurred_at = books.first_occurred_at or self.stamp.occurred_at
        details = {key: document[key] for key in _DETAILS if key in document}
        is_reviewed = _is_reviewed(settings, incoming, live) and incoming.live
        seen = {incoming.version, self.based_on}
        if held and is_reviewed and incoming.version == held.books.version:
            review = held.review
            if live and live.version == self.based_on:
                review = Review(live.document, live.version, review.rejected_by)
            if not (held.record.edited and held.record.version == self.based_on):
                return step.hold(held.record.document | details, incoming, review)
        if self.overwrites:
            seen |= {live.version} if live else set()
        elif held:
            seen |= _seen_through(held, stored, seen)

        verdict = Verdict.STORED
        if stored and stored.record.edited and stored.record.version not in seen:
            if incoming.version == delivered_before:
                document, verdict = stored.record.document | details, Verdict.EDIT_KEPT
            elif stored.record.unpublished:
                books.displaced_edit = stored.place_in_history
            else:
                raise RejectedError(Verdict.CONFLICT, "The page was changed on the site.")
        if verdict is Verdict.STORED:
            require_free_address(store, incoming.article.path, stored)
        if is_reviewed and _shows_more(step, Record(document, books)):
            review = Review(live.document, live.version) if live else Review()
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
        books, current = step.books, stored.record if stored else None
        if decision := step.unless_newer(self.stamp):
            return decision

        books.advance(*self.stamp)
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
