"""site.handover: who writes each content type."""

from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Literal

import msgspec

from pagehook.content.catalogue import Catalogue
from pagehook.content.changes.door import Door
from pagehook.content.model.bookkeeping import FORMAT, Ordered, decode_versioned
from pagehook.content.model.cards import ArticleCard
from pagehook.content.restoration import log_all, tell, way_back
from pagehook.content.store import UnreadableError, reading
from pagehook.project.documents import Document, encode_document
from pagehook.project.folders import Folders
from pagehook.project.problems import SetupError
from pagehook.project.settings import Settings
from pagehook.senders.autopseo.export_item import type_key
from pagehook.senders.autopseo.payloads import part_of, request_of, stamp_of
from pagehook.senders.events import Answer
from pagehook.system.durable import read_if_present, write_durably
from pagehook.system.ranges import LAST

_FILE = "handover.json"
Writer = Literal["autopseo", "site"]


class _HandoverRequest(msgspec.Struct):
    writer: Writer
    types: list[str] = []


class Assignment(msgspec.Struct, rename="camel"):
    writer: Writer
    occurred_at: str = ""


class _Handover(msgspec.Struct):
    types: dict[str, Assignment]
    format: int = FORMAT


def assignments(folders: Folders) -> dict[str, Assignment]:
    """An older file, as an editor or `git stash` may leave, is brought up to date."""
    types, acknowledged = _read(folders.content), {}
    with suppress(UnreadableError):
        acknowledged = _read(folders.acknowledged)
    if undone := {
        key: assignment
        for key, assignment in acknowledged.items()
        if key not in types or types[key].occurred_at < assignment.occurred_at
    }:
        types |= undone
        with suppress(OSError, SetupError):
            folders.require_content()
            write_durably(folders.content / _FILE, encode_document(_Handover(types)))
            message = f"lacked the handover of {', '.join(undone)}, which stands. {way_back(_FILE)}"
            log_all([tell(folders, _FILE, message)])
    return types


def _read(folder: Path) -> dict[str, Assignment]:
    with reading(_FILE):
        data = read_if_present(folder / _FILE)
        return {} if data is None else decode_versioned(data, _Handover).types


def writers(folders: Folders, settings: Settings) -> dict[str, Writer]:
    """The types that the site writes or has handed over. What cannot be read is left out."""
    found: dict[str, Writer] = {}
    with suppress(Exception):
        found |= dict.fromkeys(_own_types(folders, settings), "site")
    with suppress(OSError, UnreadableError):
        found |= {key: assignment.writer for key, assignment in assignments(folders).items()}
    return found


def _own_types(folders: Folders, settings: Settings) -> Iterator[str]:
    """One look-up for each type. Reading the catalogue waits for no writer."""
    catalogue, name = Catalogue(folders), ""
    if not catalogue.database.path.exists():
        return
    with closing(catalogue.database):
        while own := next(catalogue.starting("own:", after=(name, LAST)), None):
            name, _, card = own
            if isinstance(card, ArticleCard):
                yield type_key(card.type, settings)


def hand_over(body: Document, door: Door) -> Answer:
    request = request_of(part_of(body, "handover"), _HandoverRequest)
    stamp, store = stamp_of(body), door.store
    with door.locked():
        types = assignments(store.folders)
        for key in request.types:
            books = Ordered(FORMAT, types[key].occurred_at if key in types else "")
            if not stamp.repeat_or_late(books):
                types[key] = Assignment(request.writer, stamp.occurred_at)
        if not door.rehearsal:
            data = encode_document(_Handover(types))
            store.write(_FILE, data)
            write_durably(store.folders.acknowledged / _FILE, data)
    outcome = f"{request.writer} writes {', '.join(request.types)}"
    return Answer(200, {"ok": True, "writer": request.writer}, outcome)
