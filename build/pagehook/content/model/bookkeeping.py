"""What we note beside a sender's text, and the format of the files that we store."""

from typing import Any

from pagehook.content.model.article import Camel, Cover, Location
from pagehook.project.documents import Document, T, convert, decode_document
from pagehook.project.problems import ContentError

FORMAT = 1


class Ordered(Camel):
    """The bookkeeping of anything that the platform sends events about."""

    format: int
    occurred_at: str = ""
    rev: int = 0
    deliveries: list[str] = []  # those accepted at exactly this time and revision

    def is_after(self, occurred_at: str, rev: int) -> bool:
        return (self.occurred_at, self.rev) > (occurred_at, rev)

    def is_older(self, other: "Ordered") -> bool:
        if (self.occurred_at, self.rev) == (other.occurred_at, other.rev):
            return set(self.deliveries) < set(other.deliveries)
        return other.is_after(self.occurred_at, self.rev)

    def advance(self, occurred_at: str, rev: int, delivery: str) -> None:
        tied = self.deliveries if (occurred_at, rev) == (self.occurred_at, self.rev) else []
        self.occurred_at, self.rev = occurred_at, rev
        self.deliveries = [*tied, delivery] if delivery else tied


class Review(Camel):
    """Of a delivery in content/held/."""

    base: Document = {}  # the article as it was when this arrived, to tell a later edit by
    base_version: str = ""
    rejected_by: str = ""  # it stays even then, so that a repeat or a late one is still known


class Bookkeeping(Ordered):
    version: str = ""  # of the text last delivered; the file's own differs after an edit
    path: str = ""  # as last delivered
    first_occurred_at: str = ""
    urls: list[str] = []  # as last answered, so that a repeat gets the same answer
    addresses: list[Location] = []  # every one the article has had
    hosted_urls: list[str] = []  # every `url` it came with; other articles may link to those
    unpublished: bool = False
    redirect_to: str = ""
    external_id: str = ""  # of the site's page that this article was adopted from
    site_cover: Cover | None = None  # that page's cover, shown until the platform sends one
    site_traits: Document = {}  # and likewise its tags, authors and what it tells search engines
    site_params: Document = {}  # and its layout, and whatever else it gave to templates
    displaced_edit: str = ""  # the history file of an edit that the platform never saw
    review: Review | None = None
    sender: str = ""  # its name in the settings; "" is AutoPSEO
    languages: dict[str, str] = {}  # when each was last sent, if they come one by one

    def follow(self, held: "Bookkeeping") -> None:
        """Take the place of a held delivery in its sender's order."""
        self.occurred_at, self.rev, self.deliveries = held.occurred_at, held.rev, held.deliveries
        self.sender, self.languages = held.sender, held.languages
        self.first_occurred_at = self.first_occurred_at or held.first_occurred_at


def check_format(bookkeeping: Any) -> None:
    found = bookkeeping.get("format") if isinstance(bookkeeping, dict) else None
    if isinstance(found, int) and found > FORMAT:
        raise ContentError(
            f"the file has format {found}, but this Pagehook reads up to {FORMAT}; upgrade Pagehook"
        )


def decode_versioned(data: bytes, kind: type[T]) -> T:
    """A file of ours that names its format."""
    document = decode_document(data)
    check_format(document)
    return convert(document, kind)
