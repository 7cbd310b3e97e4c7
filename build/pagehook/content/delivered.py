"""private/delivered/: each article's last two delivered texts and its held one, to compare
edits with.
"""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from pagehook.content.model.record import Record
from pagehook.project.documents import Document, decode_document
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError
from pagehook.system.digests import safe_name
from pagehook.system.durable import read_if_present
from pagehook.system.files import replace_file


def _files(folders: Folders, record: Record) -> list[Path]:
    name = safe_name(record.id)
    return [folders.delivered / f"{name}.{end}" for end in ("json", "earlier", "held")]


def keep_delivered(
    folders: Folders, record: Record, *, is_held: bool = False, copy: str = ""
) -> None:
    """Nothing is synced, because reading checks the text. A `copy` of the record can be shared."""
    last, earlier, held = _files(folders, record)
    if copy:
        with suppress(OSError):  # there is a text already, or this disk has no links
            os.link(copy, last)
            return
    data = msgspec.json.encode(record.document)
    with suppress(OSError):  # the delivery itself is stored
        if is_held:
            replace_file(str(held), data)
        elif (kept := read_if_present(last)) != data:
            if kept:
                last.replace(earlier)
            replace_file(str(last), data)


def delivered_text(folders: Folders, record: Record) -> Document | None:
    """The delivery that this record came from, if we still have it."""
    if record.bookkeeping is None:
        return None
    for file in _files(folders, record):
        with suppress(OSError, ContentError):
            document = Record.of(decode_document(file.read_bytes())).document
            if not Record(document, record.bookkeeping).edited:
                return document
    return None if record.edited else record.document


def with_switches_of(folders: Folders, record: Record, document: Document) -> Document:
    """The document, with the switches that the owner has set in the record."""
    delivered = delivered_text(folders, record) if record.switches else None
    return record.with_switches(document, delivered)
