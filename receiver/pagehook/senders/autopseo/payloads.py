"""Reading the body of a command."""

from typing import TypeVar

from pagehook.content.changes.door import Stamp
from pagehook.content.model.dates import parse_moment
from pagehook.project.documents import Document, convert, without_nulls
from pagehook.project.problems import ContentError
from pagehook.senders.events import RefusalError
from pagehook.system.clock import instant, now

T = TypeVar("T")


def stamp_of(body: Document, rev: object = 0) -> Stamp:
    moment, digits = parse_moment(str(body.get("occurredAt"))), str(rev)
    return Stamp(
        occurred_at=instant(moment) if moment else now(),
        rev=int(digits) if digits.isdecimal() and len(digits) < 16 else 0,
        delivery=delivery_of(body),
    )


def delivery_of(body: Document) -> str:
    return str(body.get("id") or "")[:200]


def part_of(body: Document, key: str, *, invalid: str = "invalid_request") -> Document:
    if not isinstance(part := body.get(key), dict):
        raise RefusalError(422, invalid, f'the body has no "{key}" object')
    return part


def request_of(fields: Document, kind: type[T]) -> T:
    try:
        return convert(without_nulls(fields), kind)
    except ContentError as error:
        # Not 400, which would tell the platform that we lack the command altogether.
        raise RefusalError(422, "invalid_request", str(error)) from None
