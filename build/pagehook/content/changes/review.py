"""A person's decision on a held delivery."""

from dataclasses import dataclass

import msgspec

from pagehook.content.changes.door import (
    Decision,
    Outcome,
    RejectedError,
    Verdict,
    rejecting_invalid,
)
from pagehook.content.changes.step import Step, require_free_address
from pagehook.content.delivered import delivered_text, with_switches_of
from pagehook.content.held import Held, Proposal, find_held, propose
from pagehook.content.model.record import Record
from pagehook.content.model.validation import validate
from pagehook.content.store import Store, Stored
from pagehook.content.versions import APPROVED, Maker, note_version
from pagehook.project.documents import Document
from pagehook.project.settings import Settings


def _as_shown(store: Store, article_id: str, token: str) -> tuple[Stored | None, Held, Proposal]:
    stored = store.find(article_id)
    if not (held := find_held(store, article_id, stored)):
        raise RejectedError(Verdict.ABSENT, "it is no longer held")
    if (proposal := propose(held, stored)).token != token:
        raise RejectedError(Verdict.CONFLICT, "it has changed since it was shown; look at it again")
    return stored, held, proposal


@dataclass(frozen=True)
class Approve:
    """Publish exactly what the person saw. A rejected delivery may be approved after all."""

    id: str
    token: str
    by: str
    overwrite: bool = False
    corrected: Document | None = None  # then its sender must read it before the next update

    def decide(self, store: Store, settings: Settings) -> Decision:
        stored, held, proposal = _as_shown(store, self.id, self.token)
        if proposal.overwrites and not self.overwrite:
            reason = "it would replace a correction of the live text, made since it arrived"
            raise RejectedError(Verdict.NOT_ALLOWED, reason)
        step = Step(store, settings, self.id, stored, held)
        books, document = step.books, proposal.record.document
        books.version, books.path = held.books.version, held.books.path
        books.unpublished, books.redirect_to, books.displaced_edit = False, "", ""
        if self.corrected is not None:
            document = self.corrected | {"id": document["id"]}
        with rejecting_invalid():
            validate(record := Record(document, books))
        require_free_address(store, record.article.path, stored, books.sender)
        if stored:
            live = stored.record
            if live.unpublished and live.edited and live.version != record.version:
                books.displaced_edit = stored.place_in_history
            document = with_switches_of(store.folders, live, document)
        delivered = delivered_text(store.folders, held.record)
        outcome, write = step.to(document, Verdict.STORED, Record(delivered) if delivered else None)

        def sign_and_write() -> None:
            maker = Maker(self.by, "approved, with corrections" if record.edited else APPROVED)
            note_version(store.folders, step.file, Record(document, books).encode(), maker)
            write()

        return Decision(outcome, sign_and_write)


@dataclass(frozen=True)
class Reject:
    id: str
    token: str
    by: str

    def decide(self, store: Store, settings: Settings) -> Decision:
        _, held, _ = _as_shown(store, self.id, self.token)
        review = msgspec.structs.replace(held.review, rejected_by=self.by or "someone")
        record = Record(held.record.document, msgspec.structs.replace(held.books, review=review))
        return Decision(
            Outcome(Verdict.REJECTED),
            lambda: store.write(held.stored.source, record.encode(), held.stored),
        )
