"""Adding and removing the values of typed paths."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

import msgspec

from pagehook.content.changes.door import (
    Decision,
    Outcome,
    RejectedError,
    Stamp,
    Verdict,
    rejecting_invalid,
)
from pagehook.content.model.article import Location
from pagehook.content.model.bookkeeping import FORMAT, Bookkeeping
from pagehook.content.model.cards import ArticleCard
from pagehook.content.model.record import BOOKKEEPING, Record
from pagehook.content.model.values import TypedPath
from pagehook.content.model.visibility import why_unreachable
from pagehook.content.store import Store, Stored
from pagehook.project.addresses import address_of
from pagehook.project.documents import Document, convert, without_nulls
from pagehook.project.settings import Settings


@dataclass(frozen=True)
class AddValue:
    document: Document
    stamp: Stamp

    def decide(self, store: Store, settings: Settings) -> Decision:
        typed, stored, books = _look_up(self.document, store)
        location = Location(typed.path)
        why = why_unreachable(location, location, settings)
        url = "" if why else settings.url(settings.spelt(typed.address))
        if verdict := self.stamp.repeat_or_late(books):
            return Decision(Outcome(verdict, url))
        _require_allowed(typed, settings)
        books.advance(*self.stamp)
        books.unpublished = False
        document = {key: item for key, item in self.document.items() if key != BOOKKEEPING}
        outcome = Outcome(Verdict.STORED, url, unreachable=why)
        return Decision(outcome, lambda: _write(store, typed.file, stored, document, books))


@dataclass(frozen=True)
class RemoveValue:
    """Even a value that we never had gets a tombstone, against a late addition."""

    document: Document
    stamp: Stamp

    def decide(self, store: Store, settings: Settings) -> Decision:
        typed, stored, books = _look_up(self.document, store)
        if verdict := self.stamp.repeat_or_late(books):
            return Decision(Outcome(verdict, urls=books.urls if verdict is Verdict.REPEAT else []))
        _require_unused(typed, store)
        if stored and not books.unpublished:
            urls = [settings.url(settings.spelt(typed.address))]
            outcome = Outcome(
                Verdict.REMOVED, urls=urls if settings.is_reachable(typed.address) else []
            )
        else:
            outcome = Outcome(Verdict.ABSENT, reason=f"The site has no value at {typed.path}.")
        books.advance(*self.stamp)
        books.unpublished, books.urls = True, outcome.urls
        document = stored.record.document if stored else {"path": typed.path}
        return Decision(outcome, lambda: _write(store, typed.file, stored, document, books))


@dataclass(frozen=True)
class CheckValue:
    """Only asks whether the settings allow a value."""

    document: Document

    def decide(self, store: Store, settings: Settings) -> Decision:
        with rejecting_invalid():
            _require_allowed(convert(self.document, TypedPath), settings)
        return Decision(Outcome(Verdict.STORED))


def _look_up(document: Document, store: Store) -> tuple[TypedPath, Stored | None, Bookkeeping]:
    with rejecting_invalid():
        typed = convert(without_nulls(document), TypedPath)
    if not typed.path:
        raise RejectedError(Verdict.INVALID, "the home page cannot be a value")
    stored = store.read(typed.file)
    books = stored and stored.record.bookkeeping
    return typed, stored, msgspec.structs.replace(books) if books else Bookkeeping(FORMAT)


def _write(
    store: Store, file: str, stored: Stored | None, document: Document, books: Bookkeeping
) -> None:
    if stored and stored.record.edited:
        store.keep_in_history(stored)
    record = Record(document, books)
    books.version = record.version
    with rejecting_invalid():
        store.write(file, record.encode(), stored)


def _require_unused(typed: TypedPath, store: Store) -> None:
    below = f"{typed.address.lower()}/"
    for _, _, card in store.catalogue.starting(f"at:{below}"):
        if not isinstance(card, ArticleCard) or not card.live:
            continue
        if address_of(card.path).lower().startswith(below):
            raise RejectedError(Verdict.IN_USE, f"{card.path} is still live under {typed.path}.")


def _require_allowed(typed: TypedPath, settings: Settings) -> None:
    """An article at the address is no obstacle: it shows the value's list."""
    if not (configured := settings.type_at(typed.address)):
        return
    kind, segments = configured[1], typed.path.split("/")[1:]
    parts = {typed.part: segments[-1]}
    if kind.pattern:
        expected = kind.pattern.strip("/").split("/")
        pairs = list(zip(expected, segments, strict=False))
        parts = {slot[1:-1]: segment for slot, segment in pairs if slot.startswith("{")}
        fixed_match = all(slot == segment for slot, segment in pairs if not slot.startswith("{"))
        if not fixed_match or not parts or len(segments) > len(expected):
            raise RejectedError(Verdict.INVALID, f"{typed.path} does not fit {kind.pattern}.")
    for part, value in parts.items():
        if _is_listed(value, kind.deny.get(part, [])):
            raise RejectedError(Verdict.NOT_ALLOWED, f"This site does not list the {part} {value}.")
        if part in kind.allow and not _is_listed(value, kind.allow[part]):
            allowed = ", ".join(kind.allow[part])
            raise RejectedError(Verdict.NOT_ALLOWED, f"The {part} must be one of: {allowed}.")


def _is_listed(value: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(value.lower(), "-".join(item.lower().split())) for item in patterns)
