"""An article's JSON file. Most are just as they were delivered, which allows two short cuts."""

from contextlib import suppress
from functools import cached_property
from typing import Any

import msgspec

from pagehook.content.model.article import Article, Copy
from pagehook.content.model.bookkeeping import FORMAT, Bookkeeping
from pagehook.content.model.reading_time import reading_times
from pagehook.content.model.record import BOOKKEEPING, Record, content_of
from pagehook.content.model.switches import may_have_switches, parts_of, settle_repeats
from pagehook.project.documents import Document, decode_document, digest_document, without_nulls

# JSON in which the objects in lists, which hold nearly all of the text, are left undecoded.
_Scalar = str | int | float | bool | None
_Flat = _Scalar | list[_Scalar | dict[str, msgspec.Raw]]
_Outline = dict[str, _Flat | dict[str, _Flat | dict[str, _Flat]]]


class _UnmarkedCopy(Copy, forbid_unknown_fields=True):
    draft: bool = msgspec.field(default=False, name="")  # which makes the key an unknown one


class _UnmarkedArticle(Article, forbid_unknown_fields=True, kw_only=True):
    """A delivered article with no key that could be a marker."""

    copy: _UnmarkedCopy
    translations: dict[str, _UnmarkedCopy] = {}  # type: ignore[assignment]
    draft: bool = msgspec.field(default=False, name="")
    bookkeeping: Bookkeeping = msgspec.field(name=BOOKKEEPING)
    id: str | int
    slug: Any = None
    langs: Any = None
    rev: Any = None
    based_on: Any = None
    content_hash: Any = None
    writer: Any = None
    tags: Any = None
    author: Any = None
    authors: Any = None


class _UnmarkedRecord(Record):
    """Has its article at once, and decodes its document only when asked."""

    def __init__(self, data: bytes) -> None:
        article = msgspec.json.decode(data, type=_UnmarkedArticle)
        vars(self).update(data=data, article=article, bookkeeping=article.bookkeeping, marks={})

    def params(self, lang: str = "") -> Document:
        return dict(self.bookkeeping.site_params) if self.bookkeeping else {}

    @cached_property
    def document(self) -> Document:
        return Record.of(decode_document(vars(self)["data"])).document


_decode_outline = msgspec.json.Decoder(_Outline).decode
_UNUSUAL = (ValueError, RecursionError)  # the long way finds the words for it


def decode_record(source: str, data: bytes) -> Record:
    document = decode_document(data)
    if document.get("id") in (None, ""):
        document["id"] = source.removeprefix("articles/")[: -len(".json")]
    settle_repeats(document, data)
    record = Record.of(document, source)
    if record.source:
        without_nulls(document)  # refuses deep nesting, as comparing a delivery's version does
    return record


def decode_record_again(source: str, data: bytes) -> Record:
    """The same record, sooner, for bytes of which a card was made."""
    if _is_delivered(data):
        with suppress(*_UNUSUAL):
            return _UnmarkedRecord(data)
    return decode_record(source, data)


def decode_outline(data: bytes) -> Record | None:
    """As much of an unedited delivery as its card needs; None for any other file.

    A text that still has its version passed every check when it arrived, so its sections,
    questions and sources need not even be decoded.
    """
    if not _is_delivered(data):
        return None
    try:
        document: Document = _decode_outline(data)
        stored = msgspec.json.encode(document.pop(BOOKKEEPING, None))
        books = msgspec.json.decode(stored, type=Bookkeeping)
    except _UNUSUAL:
        return None
    if books.format > FORMAT or not document.get("id") or may_have_switches(document):
        return None
    if digest_document(content_of(document)) != books.version:
        return None
    record = Record(document, books)
    vars(record)["minutes"] = reading_times(document)
    for place, part in parts_of(document):
        if place:
            _trim(part)
    return record


def _is_delivered(data: bytes) -> bool:
    return data.rfind(b'"_pagehook"') >= 0  # it is written last


def _trim(copy: Document) -> None:
    """Drop the undecoded text, unless the card must take its summary or sign of a body from it."""
    unread = {key: copy.pop(key) for key in ("sections", "faq", "sources") if key in copy}
    if not (str(copy.get("metaDescription", "")).strip() and copy.get("directAnswer")):
        copy |= msgspec.json.decode(msgspec.json.encode(unread))
