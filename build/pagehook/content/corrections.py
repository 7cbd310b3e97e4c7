"""Saving a person's edit of an article while deliveries may be arriving."""

from contextlib import suppress
from datetime import UTC, datetime

from pagehook.content.correction_dates import note_corrections
from pagehook.content.delivered import delivered_text
from pagehook.content.model.merging import OverlapError, merge
from pagehook.content.model.record import BOOKKEEPING, Record
from pagehook.content.model.validation import validate
from pagehook.content.page_settings import zone_of
from pagehook.content.sources import parse_record
from pagehook.content.store import Store, Stored
from pagehook.content.versions import Maker, keep_replaced, note_version
from pagehook.project.documents import Document, decode_document, encode_document
from pagehook.project.problems import ContentError


def editable(stored: Stored, file: str) -> bytes:
    """A delivered article is shown without our bookkeeping, which is not for editing."""
    record = stored.record
    return encode_document(record.document) if record.bookkeeping else stored.texts[file]


def check_edit(store: Store, opened: Stored, file: str, data: bytes) -> Record:
    record = parse_record(store.folders, opened.source, opened.texts | {file: data})
    if opened.record.bookkeeping:
        document = decode_document(data)
        document.pop(BOOKKEEPING, None)
        record = Record(document, opened.record.bookkeeping)
        if record.id != opened.record.id:
            raise ContentError(f'the "id" must stay {opened.record.id!r}')
    validate(record)
    return record


def save_edit(
    store: Store, opened: Stored, file: str, data: bytes, maker: Maker, most: int
) -> bool:
    """Save it, and return whether it had to be merged with a change made meanwhile.

    History keeps what it replaces, and of delivered texts the `most` recent.
    """
    edited = check_edit(store, opened, file, data)
    with store.locked():
        current = store.read(opened.source)
        if current and not current.record.bookkeeping:
            if current.texts.get(file) == opened.texts[file]:
                _replace(store, current, file, data, maker, most)
                _date_correction(store, opened, edited)
                return False
        elif current:
            with suppress(OverlapError, ContentError):
                document = merge(opened.record.document, edited.document, current.record.document)
                merged = Record(document, current.record.bookkeeping)
                validate(merged)
                _replace(store, current, file, merged.encode(), maker, most)
                return current.record.version != opened.record.version
        kept = store.keep_in_history(Stored(file, {file: data}, edited))
    raise OverlapError(f"content/{kept}")


def _replace(
    store: Store, current: Stored, file: str, data: bytes, maker: Maker, most: int
) -> None:
    keep_replaced(store.folders, {file: current.texts[file]} if current.texts else {}, most)
    note_version(store.folders, file, data, maker)
    store.write(file, data, current)


def _date_correction(store: Store, opened: Stored, edited: Record) -> None:
    """What is changed before anyone can read it is no correction."""
    before, now = opened.record, datetime.now(UTC)
    if before.is_public(now, zone_of(store.folders)):
        with suppress(OSError, ContentError):  # the edit itself is saved
            note_corrections(store.folders, opened.source, edited, before.document, now)
        store.catalogue.refresh([opened.source])


def revert(store: Store, source: str, maker: Maker) -> str:
    """Return to the delivered text. The result says where the edit went; "" if there was none."""
    with store.locked():
        stored = store.read(source)
        if stored is None or not stored.record.edited:
            return ""
        delivered = delivered_document(store, stored.record)
        document = stored.record.with_switches(delivered, delivered)
        kept = store.keep_in_history(stored)
        data = Record(document, stored.record.bookkeeping).encode()
        note_version(store.folders, source, data, maker)
        store.write(source, data, stored)
    return f"content/{kept}"


def delivered_document(store: Store, record: Record) -> Document:
    if record.bookkeeping is None:
        raise ContentError("the site wrote this page, so there is no delivered text")
    document = delivered_text(store.folders, record)
    if document is None:
        raise ContentError(
            "the delivered text is not in private/delivered/ on this machine; "
            "look in your backups of content/"
        )
    return document
