"""content/held/: the delivery of an article that waits for a person, or that one has rejected."""

import os
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from pagehook.content.history import move_to_history
from pagehook.content.model.bookkeeping import Bookkeeping, Review
from pagehook.content.model.merging import OverlapError, merge
from pagehook.content.model.record import Record, held_file
from pagehook.content.model.switches import without_switches
from pagehook.content.model.validation import validate
from pagehook.content.store import Store, Stored, UnreadableError
from pagehook.project.documents import digest_document
from pagehook.project.problems import ContentError

_TOKEN_CHARACTERS = 12


@dataclass(frozen=True)
class Held:
    stored: Stored
    books: Bookkeeping
    review: Review

    @property
    def record(self) -> Record:
        return self.stored.record

    @property
    def is_waiting(self) -> bool:
        return not self.review.rejected_by


class Proposal(NamedTuple):
    """What an approval would publish."""

    record: Record
    overwrites: bool  # a correction of the live text, which the held one changes too
    token: str  # differs whenever either of those does


def _read(store: Store, article_id: str) -> Held | None:
    file = held_file(article_id)
    is_known = os.path.lexists(store.folders.content / file) or store.acknowledged.data(file)
    if not (stored := store.read(file) if is_known else None):
        return None
    books = stored.record.bookkeeping
    if books is None or books.review is None:
        raise UnreadableError(f"content/{file}: it has lost its _pagehook; restore or remove it")
    return Held(stored, books, books.review)


def find_held(store: Store, article_id: str, stored: Stored | None) -> Held | None:
    """One that a crash or an old copy has left behind its article counts for nothing."""
    held, books = _read(store, article_id), stored.record.bookkeeping if stored else None
    return held if held and (books is None or books.is_older(held.books)) else None


def drop_held(store: Store, article_id: str, *, unless_in: Record | None = None) -> None:
    """A person's words go to history, unless they are in the record that has taken its place."""
    file = held_file(article_id)
    try:
        held = _read(store, article_id)
    except UnreadableError:
        move_to_history(store.folders, file)
    else:
        if held is None:
            return
        if held.record.edited and not (unless_in and unless_in.version == held.record.version):
            store.keep_in_history(held.stored)
    store.remove(file)


def propose(held: Held, stored: Stored | None) -> Proposal:
    """The held text, with any correction that the live one has had since it arrived."""
    document, overwrites = held.record.document, False
    live = stored.record if stored else None
    if live and live.edited and live.version != held.review.base_version:
        overwrites = True
        with suppress(OverlapError, ContentError):
            sides = (without_switches(held.review.base), without_switches(live.document))
            merged = merge(*sides, document)
            validate(Record(merged, held.books))
            document, overwrites = merged, False
    record = Record(document, msgspec.structs.replace(held.books, review=None))
    shown = {"text": record.version, "overwrites": live.version if live and overwrites else ""}
    return Proposal(record, overwrites, digest_document(shown)[:_TOKEN_CHARACTERS])


def as_offered(store: Store, article_id: str) -> Record | None:
    """What a sender that reads the article again should go on from.

    That is its own last text while that may still go live, or it would take its update for undone.
    """
    stored = store.find(article_id)
    held = find_held(store, article_id, stored)
    live = stored.record if stored and not stored.record.unpublished else None
    if held is None:
        return live
    proposal = propose(held, stored)
    if live and (proposal.overwrites or not held.is_waiting):
        return live
    if stored and (books := proposal.record.bookkeeping):
        own = stored.record.bookkeeping
        books.external_id = own.external_id if own else stored.record.id
    return proposal.record
