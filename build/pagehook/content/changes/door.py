"""A sender hands over a change, and learns its outcome.

A change first decides, reading only. What it would write is done afterwards, under the same lock,
so a rehearsal gets the real verdict.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, Protocol

from pagehook.content.changes.group import WriteGroup
from pagehook.content.model.bookkeeping import Ordered
from pagehook.content.store import Store
from pagehook.project.problems import ContentError
from pagehook.project.settings import Settings


class Verdict(StrEnum):
    """The values are the journal's words."""

    STORED = "stored"
    HELD = "held"  # stored, but not public until a person approves it
    REJECTED = "rejected"  # by a person
    EDIT_KEPT = "edit kept"  # the text is nothing new, so a person's edit of it stays
    WITHDRAWN = "unpublished"
    REMOVED = "removed"
    ABSENT = "absent"  # there was nothing to remove
    REPEAT = "repeat"
    LATE = "late"
    # The rest are rejections.
    INVALID = "invalid"
    NOT_ALLOWED = "not allowed"  # by the settings
    CONFLICT = "conflict"  # with an edit that the sender has not seen
    ADDRESS_TAKEN = "address taken"
    IN_USE = "in use"


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    url: str = ""  # only if readers can reach it
    urls: list[str] = field(default_factory=list)  # of the public pages that came, changed or went
    version: str = ""  # of the text as delivered, never of an edit
    reason: str = ""  # for a rejection
    unreachable: str = ""  # why what was stored is not live, and the fix


class Stamp(NamedTuple):
    """A change's place in its sender's order."""

    occurred_at: str  # as `clock.instant` writes it
    rev: int = 0  # orders the changes of one instant
    delivery: str = ""  # tells a repeat from another change at the same place

    def repeat_or_late(self, books: Ordered) -> Verdict | None:
        """None if the change is newer than all that these books have accepted."""
        is_tied = (self.occurred_at, self.rev) == (books.occurred_at, books.rev)
        if is_tied and self.delivery in books.deliveries:
            return Verdict.REPEAT
        return Verdict.LATE if books.is_after(self.occurred_at, self.rev) else None


class Decision(NamedTuple):
    outcome: Outcome
    write: Callable[[], None] = lambda: None


class Change(Protocol):
    def decide(self, store: Store, settings: Settings) -> Decision: ...


class RejectedError(Exception):
    """Ends a change early. The door turns it into an outcome."""

    def __init__(self, verdict: Verdict, reason: str) -> None:
        self.outcome = Outcome(verdict, reason=reason)


@contextmanager
def rejecting_invalid() -> Iterator[None]:
    """Only around the change's own text: a fault in a stored file is not the sender's."""
    try:
        yield
    except ContentError as error:
        raise RejectedError(Verdict.INVALID, str(error)) from None


@dataclass(frozen=True)
class Door:
    store: Store
    settings: Settings
    rehearsal: bool = False
    group: WriteGroup | None = None  # whoever gives one stores it before believing any outcome

    def apply(self, change: Change) -> Outcome:
        """On return the outcome is on disk. An exception means that it may work later."""
        group = self.group
        with self._lock():
            try:
                outcome, write = self._decide(change)
                if group and group.takes(write):
                    return outcome
                if group and group.is_open:  # it may bear on what waits there
                    group.store()
                    return self.apply(change)
                if not self.rehearsal:
                    write()
            except RejectedError as rejection:
                return rejection.outcome
        return outcome

    def _decide(self, change: Change) -> Decision:
        try:
            return change.decide(self.store, self.settings)
        except RejectedError as rejection:
            return Decision(rejection.outcome)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold this to read the store and apply several changes as one."""
        with self._lock():
            self._store_group()
            yield

    def _lock(self) -> AbstractContextManager[None]:
        """A rehearsal keeps nobody waiting."""
        return nullcontext() if self.rehearsal else self.store.locked()

    def give_way(self) -> None:
        """Between many changes in a row, so that another that waits gets the lock."""
        self.store.give_way(first=self._store_group)

    def _store_group(self) -> None:
        if self.group:
            self.group.store()
