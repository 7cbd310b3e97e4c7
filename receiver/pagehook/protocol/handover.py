"""site.handover: who writes each content type."""

from typing import Literal

import msgspec

from pagehook.content.documents import convert, decode_document, encode_document, without_nulls
from pagehook.content.durable import read_if_present
from pagehook.content.folders import Folders
from pagehook.content.problems import ContentError
from pagehook.content.record import FORMAT, check_format
from pagehook.content.settings import Settings
from pagehook.content.store import Store, UnreadableError
from pagehook.protocol.events import Decision, Event, refusing

_FILE = "handover.json"
Writer = Literal["autopseo", "site"]


class _Request(msgspec.Struct):
    writer: Writer
    types: list[str] = []


class Assignment(msgspec.Struct, rename="camel"):
    writer: Writer
    occurred_at: str = ""


class _Handover(msgspec.Struct):
    types: dict[str, Assignment]
    format: int = FORMAT


def assignments(folders: Folders) -> dict[str, Assignment]:
    data = read_if_present(folders.content / _FILE)
    try:
        document = decode_document(data) if data is not None else {"types": {}}
        check_format(document)
        return convert(document, _Handover).types
    except ContentError as error:
        raise UnreadableError(str(error.problem(f"content/{_FILE}"))) from None


def hand_over(event: Event, store: Store, settings: Settings) -> Decision:
    with refusing(422, "invalid_request"):
        request = convert(without_nulls(event.part("handover")), _Request)
    types = assignments(store.folders)
    for key in request.types:
        if key not in types or types[key].occurred_at <= event.occurred_at:
            types[key] = Assignment(request.writer, event.occurred_at)
    return Decision(
        {"ok": True, "writer": request.writer},
        f"{request.writer} writes {', '.join(request.types)}",
        lambda: store.write(_FILE, encode_document(_Handover(types))),
    )
