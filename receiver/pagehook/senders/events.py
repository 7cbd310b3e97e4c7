"""What a sender's module is given, and what it gives back."""

import hmac
from codecs import BOM_UTF8
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from pagehook.content.changes.door import Door, Outcome, Verdict
from pagehook.project.documents import Document, decode_document, without_nulls
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError
from pagehook.project.secrets import lacking_secret, read_secret

_DETAIL_CHARACTERS = 500  # senders count a long answer as a failure
_REJECTIONS = {
    Verdict.NOT_ALLOWED: (422, "not_allowed"),
    Verdict.CONFLICT: (409, "conflict"),
    Verdict.ADDRESS_TAKEN: (409, "conflict"),
    Verdict.IN_USE: (409, "in_use"),
}


@dataclass(frozen=True)
class Post:
    """A request that is not yet known to be genuine."""

    headers: Mapping[str, str]
    body: bytes
    arrived: float  # in Unix seconds
    folders: Folders

    def secret(self, name: str) -> str:
        if secret := read_secret(self.folders, name):
            return secret
        raise RefusalError(503, "no_secret", lacking_secret(name))

    def document(self) -> Document:
        return _document(self.body)

    def json(self) -> Document | list[object]:
        body = self.body.removeprefix(BOM_UTF8).lstrip()
        if body[:1] != b"[":
            return _document(body)
        items, *more = _document(b'{"": %b}' % body).values()
        if more:
            raise RefusalError(400, "bad_json", "the body goes on after its closing ]")
        return list(items)


def _document(body: bytes) -> Document:
    try:
        document = decode_document(body)
        without_nulls(document)  # refuses nesting that later steps could not follow
    except ContentError as error:
        raise RefusalError(400, "bad_json", str(error)) from None
    return document


class Answer(NamedTuple):
    status: int
    body: Document
    outcome: str = ""  # this and the detail are for the journal
    detail: str = ""
    notice: tuple[str, str, Document] | None = None  # the kind, subject and fields of one
    changed: bool = False  # the site may need building
    has_cover: bool = False  # one may need copying
    noticed: bool = False  # a notice may be waiting
    obstacle: Exception | None = None  # why a genuine request got 503
    items: Sequence["ItemAnswer"] = ()  # for the journal, if it names the articles itself


class ItemAnswer(NamedTuple):
    article: str
    path: str
    answer: Answer


# Only writing takes the lock, so a long export never makes a delivery wait.
Access = Literal["none", "read", "write"]


@dataclass(frozen=True)
class Event:
    """A genuine request: how to answer it, and what the journal says of it."""

    command: str  # in the sender's own words
    access: Access  # to the store. Unless it is "write", the door only rehearses
    respond: Callable[[Door], Answer]
    id: str = ""
    article: str = ""
    path: str = ""
    sender: str = ""  # unless it is AutoPSEO
    site_id: str = ""  # the sender's name for us, which is in all its posts and no stranger's
    folder: Path | None = None  # where it is written, if not to the store
    is_journaled: bool = True
    reword: Callable[[Answer], Answer] = lambda answer: answer  # refusals too

    @property
    def writes(self) -> bool:
        return self.access == "write"


Signer = Callable[[str, bytes], dict[str, str]]  # from a secret and a body to the headers


class Sender(NamedTuple):
    path: str  # where it posts
    looks_signed: Callable[[Mapping[str, str]], bool]  # by the headers; or no body is kept
    verify: Callable[[Post], None]  # both may raise RefusalError
    event_of: Callable[[Post], Event]
    # Whatever is given of these, `serve` watches for.
    secret: str = ""  # the name of one that must be set
    when_refused: str = ""  # for the owner, if its own posts get 401 for this {reason}
    when_silent: str = ""  # for the owner, if it has sent nothing since this {day}
    name: str = ""  # in the settings, if it is there
    # For `send` and `doctor`. A sample publishes or withdraws; a mapping has none.
    sign: Signer = lambda secret, body: {}
    sample: Callable[[bool], Document | None] = lambda publishes: None


class RefusalError(Exception):
    def __init__(self, status: int, code: str, detail: str) -> None:
        detail = detail[:_DETAIL_CHARACTERS]
        super().__init__(detail)
        self.status = status
        self.answer = Answer(status, {"error": code, "details": [detail]}, code, detail)


def is_same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode(errors="replace"))


def forged(reason: str) -> RefusalError:
    return RefusalError(401, "bad_signature", reason)


def stored_answer(outcome: Outcome, fields: Document) -> Answer:
    """It names no address that readers cannot reach. The owner hears of that instead."""
    body = {"ok": True, **({"url": outcome.url} if outcome.url else {}), **fields}
    if not outcome.unreachable:
        return Answer(200, body, outcome.verdict)
    detail = f"not live: {outcome.unreachable}"
    notice = ("unreachable", outcome.unreachable, {"text": f"A delivery is stored, but {detail}"})
    return Answer(200, body, outcome.verdict, detail, notice)


def accepted(outcome: Outcome, *, invalid: str) -> Outcome:
    """Turn a rejection into a refusal. `invalid` is the sender's code for unusable input."""
    if outcome.verdict is Verdict.INVALID:
        raise RefusalError(422, invalid, outcome.reason)
    if outcome.verdict in _REJECTIONS:
        raise RefusalError(*_REJECTIONS[outcome.verdict], outcome.reason)
    return outcome
