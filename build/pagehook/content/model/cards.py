"""The small summary of each source, from which the site is planned and deliveries are checked."""

from collections.abc import Callable
from datetime import datetime

import msgspec

from pagehook.content.model.article import Camel, ContentType, Cover, Location, distinct, type_root
from pagehook.content.model.bookkeeping import FORMAT, Bookkeeping, decode_versioned
from pagehook.content.model.dates import iso_moment, local_moment
from pagehook.content.model.page_names import page_path
from pagehook.content.model.record import Record, article_file, held_file
from pagehook.content.model.remote_files import remote_files_in
from pagehook.content.model.schedule import Schedule
from pagehook.content.model.summaries import TEASER_CHARACTERS, heading_of, summary_of
from pagehook.content.model.switches import language_at, parts_of
from pagehook.content.model.traits import Traits, passed_on
from pagehook.content.model.validation import oddities, validate
from pagehook.content.model.values import TypedPath, Value
from pagehook.project.addresses import address_of
from pagehook.project.documents import convert
from pagehook.project.problems import ContentError
from pagehook.project.senders import AUTOPSEO, SITE
from pagehook.system.digests import safe_name

_BULKY = dict.fromkeys(("urls", "addresses", "deliveries", "hosted_urls"), ())  # of bookkeeping


class Packed(msgspec.Struct, array_like=True, tag_field="card", gc=False):
    def names(self) -> list[str]:
        """What the catalogue finds this card by."""
        return []


class Edition(msgspec.Struct, array_like=True, gc=False):
    location: Location
    title: str
    summary: str
    minutes: int = 0  # to read it
    draft: bool = False  # a translation that is not for publishing
    schedule: Schedule | None = None
    traits: Traits | None = None
    modified: str = ""  # only of a translation that gives a date of its own
    corrected: str = ""  # when a person last changed its text here


class ArticleCard(Packed):
    id: str
    files: list[str]
    digest: str
    path: str
    type: ContentType
    category: str
    published: str
    modified: str
    editions: list[Edition]
    former: list[Location]
    cover: Cover | None
    link_names: list[str]  # what else a link may call it: its hosted copy, its file
    draft: bool
    managed: bool
    edited: bool
    delivery: Bookkeeping | None
    oddities: list[str]
    remote_files: dict[str, str] | None = None  # the URL of each, by its path

    @property
    def sender(self) -> str:
        return (self.delivery.sender or AUTOPSEO) if self.delivery else SITE

    @property
    def unpublished(self) -> bool:
        return self.delivery is not None and self.delivery.unpublished

    @property
    def live(self) -> bool:
        return not self.draft and not self.unpublished

    @property
    def external_id(self) -> str:
        return (self.delivery and self.delivery.external_id) or self.id

    @property
    def exportable(self) -> bool:
        is_anothers = self.delivery and self.delivery.sender
        return self.live and self.managed and bool(self.type.path) and not is_anothers

    def locations(self) -> list[Location]:
        return [edition.location for edition in self.editions if not edition.draft]

    def public_editions(self, now: datetime, zone: str) -> list[Edition]:
        """Those that readers may see. A translation is never public without its original."""
        due = [
            edition
            for edition in self.editions
            if not edition.draft and (not edition.schedule or edition.schedule.is_due(now, zone))
        ]
        return due if self.live and due and due[0] is self.editions[0] else []

    def names(self) -> list[str]:
        paths = {location.path for location in self.former}
        paths.update(edition.location.path for edition in self.editions)
        names = [f"at:{address_of(path).lower()}" for path in paths]
        names.append(f"{'export' if self.exportable else 'kept'}:{self.external_id}")
        if self.live and self.cover and self.cover.sha256:
            names.append(f"cover:{self.cover.media}")
        if self.live and self.remote_files:
            names += [f"cover:{path}" for path in self.remote_files]
        if self.delivery and self.delivery.sender and not self.unpublished:
            names.append(f"from:{self.sender}")
        if self.delivery and not self.unpublished and (self.edited or self.delivery.displaced_edit):
            names.append("edited")
        if self.live and self.delivery is None and self.type.path:
            names.append(f"own:{self.type.path}")
        starts = (edition.schedule.start("") for edition in self.editions if edition.schedule)
        if last := max(filter(None, starts), default=None):
            names.append(f"starts:{last.date()}")
        if self.oddities:
            names.append("odd")
        return names


class HeldCard(Packed):
    """No build plans it."""

    article: ArticleCard
    is_rejected: bool

    def names(self) -> list[str]:
        article = self.article
        paths = {article.path, article.delivery.path if article.delivery else article.path}
        names = [f"held-at:{address_of(path).lower()}" for path in paths]
        names += [name for name in article.names() if name.startswith("from:")]
        if not self.is_rejected:
            names += ["held", *(name for name in article.names() if name.startswith("cover:"))]
        return names


class ValueCard(Packed):
    address: str
    type: ContentType
    value: Value
    removed: bool
    occurred_at: str  # so that a deploy learns of an event that changes nothing else


class MediaCard(Packed):
    name: str
    digest: str
    width: int = 0  # 0 for anything but a readable raster image
    height: int = 0
    why_no_page: str = ""  # only if it looks like one

    def names(self) -> list[str]:
        return [f"media:{self.name}"]


class DraftFileCard(Packed):
    media: MediaCard | None  # in a folder of drafts, so for a preview alone; None if unreadable


class AdoptionCard(Packed):
    article_id: str
    external_id: str
    path: str

    def names(self) -> list[str]:
        return [f"adopted:{self.external_id}", f"at:{address_of(self.path).lower()}"]


Card = ArticleCard | HeldCard | ValueCard | MediaCard | DraftFileCard | AdoptionCard
encode = msgspec.msgpack.Encoder().encode
decode_card: Callable[[bytes], Card] = msgspec.msgpack.Decoder(Card).decode


class Adoption(Camel, omit_defaults=False):
    """content/adoptions/: the platform's id for a page that the site wrote."""

    article_id: str
    external_id: str
    path: str
    format: int = FORMAT


class Correction(Camel):
    at: str
    digest: str  # of the corrected text
    version: str = ""  # of the delivery that it corrects


class Moves(Camel, omit_defaults=False):
    """content/.moves/: the addresses that an article left when someone edited its file, and when
    each of its languages was corrected; "" is the original.
    """

    id: str
    addresses: list[Location] = []
    corrections: dict[str, Correction] = {}
    format: int = FORMAT


def adoption_file(article_id: str) -> str:
    return f"adoptions/{safe_name(article_id)}.json"


def read_adoption(data: bytes) -> Adoption:
    return decode_versioned(data, Adoption)


def value_card(record: Record) -> ValueCard:
    typed = convert(record.fields, TypedPath)
    kind = ContentType(typed.type.key, typed.type.name, type_root(typed.path, typed.type.path))
    occurred_at = record.bookkeeping.occurred_at if record.bookkeeping else ""
    return ValueCard(typed.address, kind, typed.details(), record.unpublished, occurred_at)


def held_card(source: str, record: Record, digest: str) -> HeldCard:
    books = record.bookkeeping
    if books is None or (review := books.review) is None or source != held_file(record.id):
        raise ContentError("this is no delivery that Pagehook holds under this name; remove it")
    record = Record(record.document, msgspec.structs.replace(books, review=None))
    file = article_file(record.id)
    card = article_card(file, record, files=[source], digest=digest, moves=None, edited=False)
    return HeldCard(card, is_rejected=bool(review.rejected_by))


def article_card(
    source: str,
    record: Record,
    *,
    files: list[str],
    digest: str,
    moves: Moves | None,
    edited: bool,
) -> ArticleCard:
    validate(record)
    article, books = record.article, record.bookkeeping
    if books and source != article_file(record.id):
        # A stray copy would stay live after its original was unpublished.
        raise ContentError(
            f"the delivered article {record.id!r} belongs in content/{article_file(record.id)}; "
            'for an article of your own, give this file another "id" and remove "_pagehook"'
        )
    if books and books.review:
        raise ContentError("this is a held delivery; move it back to content/held/, and approve it")
    editions = record.editions()
    locations = [location for location, copy in editions if not copy.draft]
    earlier = [*(books.addresses if books else []), *(moves.addresses if moves else ())]
    earlier += article.alias_locations()
    read_date = iso_moment if books else local_moment  # only the site writes in its own zone
    is_dated = books and (article.type or not books.sender)  # a sender's plain page is not
    arrived = books.first_occurred_at if books and is_dated else ""
    published = read_date(record.published) or iso_moment(arrived)
    # A translation with a slug of its own is also found under the original's.
    earlier += [
        Location(article.path, location.lang, translated=True)
        for location in locations
        if location.path != article.path and not location.whole
    ]
    origin = books.external_id if books else source
    link_names = [article.url, *(books.hosted_urls if books else [])]
    link_names.append(page_path(origin) if origin.startswith("pages/") else "")
    notes = oddities(record)
    summaries = [
        Edition(
            location,
            heading_of(copy, article.copy)[:TEASER_CHARACTERS],
            summary_of(copy),
            minutes=record.minutes.get(location.lang if location.translated else "", 0),
            draft=copy.draft,
            schedule=record.marks_of(location.lang if location.translated else "").schedule,
        )
        for location, copy in editions
    ]
    if (traits := record.traits(notes)) or edited:
        _add_details(summaries, record, traits, moves.corrections if moves and edited else {})
    return ArticleCard(
        id=record.id,
        files=files,
        digest=digest,
        path=article.path,
        type=record.content_type,
        category=" ".join(article.category.split())[:TEASER_CHARACTERS],
        published=published,
        modified=read_date(article.date_modified) or published,
        editions=summaries,
        former=distinct([location for location in earlier if location not in locations]),
        cover=record.cover,
        link_names=[name for name in dict.fromkeys(link_names) if name],
        draft=article.draft,
        managed=article.managed,
        edited=edited,
        delivery=books and msgspec.structs.replace(books, **_BULKY),
        oddities=notes,
        remote_files=remote_files_in(article.remote_files) if books and books.sender else None,
    )


def _add_details(
    editions: list[Edition],
    record: Record,
    traits: dict[str, Traits],
    corrections: dict[str, Correction],
) -> None:
    """What most delivered articles lack."""
    version = record.bookkeeping.version if record.bookkeeping else ""
    parts = {language_at(place): part for place, part in parts_of(record.document)}
    inherited = passed_on(traits[""]) if "" in traits else None
    for edition in editions:
        lang = edition.location.lang if edition.location.translated else ""
        edition.traits = traits.get(lang, inherited)
        if lang and record.source:
            edition.modified = local_moment(str(parts[lang].get("dateModified") or ""))
        if lang in corrections and corrections[lang].version == version:
            edition.corrected = iso_moment(corrections[lang].at)
