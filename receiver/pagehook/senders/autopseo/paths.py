"""path.add, path.remove and path.check."""

import msgspec

from pagehook.content.changes.door import Door, Verdict
from pagehook.content.changes.values import AddValue, CheckValue, RemoveValue
from pagehook.project.documents import Document
from pagehook.senders.autopseo.payloads import part_of, request_of, stamp_of
from pagehook.senders.events import Answer, RefusalError, accepted, stored_answer

_INVALID = "invalid_value"


class _PathQuestion(msgspec.Struct):
    path: str
    new: Document = {}


class _CheckRequest(msgspec.Struct):
    paths: list[_PathQuestion]


def add(body: Document, door: Door) -> Answer:
    change = AddValue(part_of(body, "path", invalid=_INVALID), stamp_of(body))
    return stored_answer(accepted(door.apply(change), invalid=_INVALID), {})


def remove(body: Document, door: Door) -> Answer:
    change = RemoveValue(part_of(body, "path", invalid=_INVALID), stamp_of(body))
    outcome = accepted(door.apply(change), invalid=_INVALID)
    if outcome.verdict is Verdict.ABSENT:  # not raised, because a tombstone was stored
        return RefusalError(404, "not_found", outcome.reason).answer._replace(detail="")
    return Answer(200, {"ok": True, "urls": outcome.urls}, outcome.verdict)


def check(body: Document, door: Door) -> Answer:
    results: list[Document] = []
    for question in request_of(body, _CheckRequest).paths:
        change = CheckValue({"path": question.path, "part": question.new.get("part", "")})
        try:
            accepted(door.apply(change), invalid=_INVALID)
            results.append({"path": question.path, "ok": True})
        except RefusalError as refusal:
            results.append({"path": question.path, "ok": False} | refusal.answer.body)
    return Answer(200, {"ok": True, "results": results}, f"{len(results)} checked")
