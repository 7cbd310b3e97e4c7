"""An article file: the article as delivered, and our bookkeeping under one key."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from pagehook.content.article import Article, Camel, Cover, Spot
from pagehook.content.digests import digest, safe_name
from pagehook.content.documents import Document, convert, encode_document, without_nulls
from pagehook.content.problems import ContentError

FORMAT = 1
BOOKKEEPING = "_pagehook"
OWNER_KEYS = ("draft", "managed")  # the owner's switches, which outlive deliveries
_NOT_CONTENT = frozenset(
    ("id", "rev", "basedOn", "url", "contentHash", "writer", "langs", "dateModified")
).union(OWNER_KEYS, [BOOKKEEPING])


class Ordered(Camel):
    """The bookkeeping of anything that the platform sends events about."""

    format: int
    occurred_at: str = ""
    rev: int = 0
    deliveries: list[str] = []  # those accepted at exactly this time and revision

    def has_seen(self, occurred_at: str, rev: int, delivery: str) -> bool:
        return (occurred_at, rev) == (self.occurred_at, self.rev) and delivery in self.deliveries

    def is_after(self, occurred_at: str, rev: int) -> bool:
        return (self.occurred_at, self.rev) > (occurred_at, rev)

    def advance(self, occurred_at: str, rev: int, delivery: str) -> None:
        tied = self.deliveries if (occurred_at, rev) == (self.occurred_at, self.rev) else []
        self.occurred_at, self.rev = occurred_at, rev
        self.deliveries = [*tied, delivery] if delivery else tied


class Bookkeeping(Ordered):
    version: str = ""  # of the text last delivered; the file's own differs after an edit
    path: str = ""  # as last delivered
    first_occurred_at: str = ""
    urls: list[str] = []  # as last answered, so that a repeat gets the same answer
    addresses: list[Spot] = []  # every one the article has had
    hosted_urls: list[str] = []  # every `url` it came with; other articles may link to those
    unpublished: bool = False
    redirect_to: str = ""
    external_id: str = ""  # of the site's page that this article was adopted from
    site_cover: Cover | None = None  # that page's cover, shown until the platform sends one
    displaced_edit: str = ""  # the history file of an edit that the platform never saw


def check_format(bookkeeping: Any) -> None:
    found = bookkeeping.get("format") if isinstance(bookkeeping, dict) else None
    if isinstance(found, int) and found > FORMAT:
        raise ContentError(
            f"the file has format {found}, but this Pagehook reads up to {FORMAT}; upgrade Pagehook"
        )


def article_file(article_id: str) -> str:
    return f"articles/{safe_name(article_id)}.json"


@dataclass(frozen=True)
class Record:
    document: Document  # as written, unknown keys and nulls included, without our bookkeeping
    bookkeeping: Bookkeeping | None = None  # None for an article that the site wrote

    @classmethod
    def of(cls, document: Document) -> "Record":
        document = dict(document)
        bookkeeping = document.pop(BOOKKEEPING, None)
        check_format(bookkeeping)
        if bookkeeping is None:
            return cls(document)
        return cls(document, convert(without_nulls(bookkeeping), Bookkeeping))

    @cached_property
    def fields(self) -> Document:
        fields: Document = without_nulls(self.document)
        return fields

    @cached_property
    def article(self) -> Article:
        try:
            return msgspec.convert(self.document, Article)  # most have no nulls to take out
        except msgspec.ValidationError:
            return convert(self.fields, Article)

    @property
    def content(self) -> Document:
        """The fields without the details of their delivery."""
        return {key: value for key, value in self.fields.items() if key not in _NOT_CONTENT}

    @cached_property
    def version(self) -> str:
        """A digest of the content, blind to formatting and key order."""
        return digest(msgspec.json.encode(self.content, order="sorted"))

    @property
    def id(self) -> str:
        return str(self.article.id)

    @property
    def edited(self) -> bool:
        return self.bookkeeping is None or self.bookkeeping.version != self.version

    @property
    def unpublished(self) -> bool:
        return self.bookkeeping is not None and self.bookkeeping.unpublished

    @property
    def live(self) -> bool:
        return not self.unpublished and not self.article.draft

    @property
    def cover(self) -> Cover | None:
        try:
            return convert(without_nulls(self.article.cover), Cover)
        except ContentError:
            return self.bookkeeping.site_cover if self.bookkeeping else None

    def owner_keys(self) -> Document:
        return {key: self.document[key] for key in OWNER_KEYS if key in self.document}

    def encode(self) -> bytes:
        bookkeeping = {BOOKKEEPING: self.bookkeeping} if self.bookkeeping else {}
        return encode_document(self.document | bookkeeping)
