"""An article file: the article as delivered, and our bookkeeping under one key."""

from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property

import msgspec

from pagehook.content.model.article import Article, ContentType, Copy, Cover, Location
from pagehook.content.model.bookkeeping import Bookkeeping, check_format
from pagehook.content.model.markers import UNMARKED, Marks, marks_of_name, read_markers
from pagehook.content.model.reading_time import reading_times
from pagehook.content.model.schedule import build_time
from pagehook.content.model.switches import (
    Switches,
    language_at,
    parts_of,
    switched,
    switches_of,
    without_switches,
)
from pagehook.content.model.traits import (
    NO_TRAITS,
    SPELLINGS,
    Traits,
    passed_on,
    read_traits,
    trait_fields,
)
from pagehook.project.addresses import clean_path, parent_of, split_ending
from pagehook.project.documents import (
    Document,
    convert,
    digest_document,
    encode_document,
    without_nulls,
)
from pagehook.project.languages import language_tag
from pagehook.project.problems import ContentError
from pagehook.system.digests import safe_name

BOOKKEEPING = "_pagehook"
OWNER_KEYS = ("draft", "managed")  # the owner's switches, which outlive deliveries
_NOT_CONTENT = frozenset(
    ("id", "rev", "basedOn", "url", "contentHash", "writer", "langs", "dateModified")
).union(OWNER_KEYS, [BOOKKEEPING])
PARAMS = "params"
_KNOWN_IN_COPY = frozenset((*Copy.__struct_encode_fields__, *SPELLINGS, PARAMS))
_KNOWN = _NOT_CONTENT.union(Article.__struct_encode_fields__, SPELLINGS, [PARAMS, "slug"])


def article_file(article_id: str) -> str:
    return f"articles/{safe_name(article_id)}.json"


def held_file(article_id: str) -> str:
    return f"held/{safe_name(article_id)}.json"


@dataclass(frozen=True)
class Record:
    document: Document  # as written, unknown keys and nulls included, without our bookkeeping
    bookkeeping: Bookkeeping | None = None  # None for an article that the site wrote
    source: str = ""  # the file of such an article, whose name may be a marker too
    oddities: tuple[str, ...] = ()  # of its Markdown
    inherited: dict[str, Marks] = field(default_factory=dict)  # from the files above a page

    @classmethod
    def of(cls, document: Document, source: str = "") -> "Record":
        document = dict(document)
        bookkeeping = document.pop(BOOKKEEPING, None)
        check_format(bookkeeping)
        if bookkeeping is None:
            return cls(document, source=source)
        return cls(document, convert(without_nulls(bookkeeping), Bookkeeping))

    @cached_property
    def fields(self) -> Document:
        fields: Document = without_nulls(self.document)
        return fields

    @cached_property
    def switches(self) -> Switches:
        return switches_of(self.document)

    @cached_property
    def marks(self) -> dict[str, Marks]:
        """Those of each translation by its language, and those of the whole article as ""."""
        if not self.source and not self.switches:
            return {}
        found = dict(self.inherited)
        for place, part in parts_of(self.document):
            marks = read_markers(part.items(), delivered=not self.source)
            found[language_at(place)] = found.get(language_at(place), UNMARKED) | marks
        found[""] |= marks_of_name(self.source)
        return found

    def marks_of(self, lang: str = "") -> Marks:
        return self.marks.get(lang, UNMARKED)

    def is_public(self, now: datetime, zone: str, lang: str = "") -> bool:
        """Of the article, or of its translation into `lang`."""
        editions = (self.marks_of(), self.marks_of(lang))
        return not self.unpublished and all(marks.allow(now, zone) for marks in editions)

    @cached_property
    def article(self) -> Article:
        document = without_switches(self.document) if self.switches else self.document
        if self._written_path:
            document = document | {"path": split_ending(self._written_path)[0]}
        try:
            article = msgspec.convert(document, Article)  # most have no nulls to take out
        except msgspec.ValidationError:
            article = convert(without_nulls(document), Article)
        if self.marks:
            article.draft = self.marks_of().hidden
            for tag, copy in article.translations.items():
                copy.draft = self.marks_of(language_at(("translations", tag))).hidden
        return article

    @property
    def _written_path(self) -> str:
        """The path as it stands, if a person chose it; a sender's ending means nothing."""
        path, books = self.document.get("path"), self.bookkeeping
        if not isinstance(path, str) or (books and path == books.path):
            return ""
        if books and books.path:
            return path if clean_path(path) != books.path else ""
        return path if self.source or (books and books.external_id) else ""

    def editions(self) -> list[tuple[Location, Copy]]:
        """Where the original and each translation are, drafts included."""
        # A sender's empty translation is a placeholder, but a file of one's own means a page.
        editions = self.article.editions_with_drafts(even_empty=self.source.startswith("pages/"))
        books = self.bookkeeping
        if written := self._written_path:
            translations = self.fields.get("translations", {}) if self.source else {}
            own = {language_tag(tag): part for tag, part in sorted(translations.items())}
            for location, _ in editions:
                location.ending = split_ending(written)[1]
                if location.translated:
                    _place_translation(location, own.get(location.lang, {}))
        elif books and books.external_id:  # an adopted page keeps its spelling
            endings = {old.path: old.ending for old in books.addresses if not old.alias}
            for location, _ in editions:
                location.ending = endings.get(location.path, "")
        return editions

    def locations(self) -> list[Location]:
        return [location for location, copy in self.editions() if not copy.draft]

    def traits(self, oddities: list[str]) -> dict[str, Traits]:
        """Of the original as "", and of each translation that has any of its own."""
        given = [(place, trait_fields(part)) for place, part in parts_of(self.document)]
        if self.bookkeeping and self.bookkeeping.site_traits:
            given.insert(0, ((), self.bookkeeping.site_traits))
        found: dict[str, Traits] = {}
        for place, fields in given:
            if fields:
                above = found.get("", NO_TRAITS)
                lang = language_at(place)
                found[lang] = read_traits(fields, passed_on(above) if lang else above, oddities)
        return found

    @cached_property
    def minutes(self) -> dict[str, int]:
        """The reading time of the original as "", and of each translation."""
        return reading_times(self.document)

    def params(self, lang: str = "") -> Document:
        """What an edition gives to templates. A translation has its original's too."""
        params = dict(self.bookkeeping.site_params) if self.bookkeeping else {}
        for place, part in parts_of(self.document):
            if language_at(place) in ("", lang):
                known = _KNOWN_IN_COPY if place else _KNOWN
                own = part if not self.source.startswith("pages/") else {}
                params |= {key: value for key, value in own.items() if key not in known}
                params |= part[PARAMS] if isinstance(part.get(PARAMS), dict) else {}
        return params

    @property
    def content_type(self) -> ContentType:
        books = self.bookkeeping
        is_anywhere = bool(books and (books.external_id or books.sender))
        return self.article.content_type(is_page=is_anywhere or self.source.startswith("pages/"))

    @property
    def published(self) -> str:
        """The date to show, as it was typed."""
        if self.article.date_published or not self.source:
            return self.article.date_published
        return next(iter(read_markers(self.document.items()).starts), "")

    def public_fields(self, langs: Container[str]) -> Document:
        """The document for templates, given the languages in which the article has a page."""
        private = {
            lang
            for lang, marks in self.marks.items()
            if lang and (marks.hidden or (marks.schedule and lang not in langs))
        }
        return _without_languages(self.document, private) if private else self.document

    @property
    def content(self) -> Document:
        return content_of(self.fields)

    @cached_property
    def version(self) -> str:
        """A digest of the content, blind to formatting, key order and switches."""
        content = self.content
        if self.source.startswith("pages/"):
            drafts = {lang for lang, marks in self.marks.items() if lang and marks.hidden}
            content = _without_params(_without_languages(without_switches(content), drafts))
            return digest_document({key: value for key, value in content.items() if value})
        if self.source or not self.switches:
            return digest_document(content)
        if self.bookkeeping and self.bookkeeping.version in map(
            digest_document, _as_delivered(content)
        ):
            return self.bookkeeping.version
        return digest_document(without_switches(content))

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
        if self.article.cover is not None:
            with suppress(ContentError):
                return convert(without_nulls(self.article.cover), Cover)
        return self.bookkeeping.site_cover if self.bookkeeping else None

    def with_switches(self, document: Document, delivered: Document | None) -> Document:
        """Carry the owner's switches over. Those in the last `delivered` text are the sender's."""
        # Our own text, offered as the delivered one, tells nothing about who set a switch.
        theirs = switches_of(delivered) if delivered and delivered is not self.document else {}
        ours = {
            place: {k: v for k, v in keys.items() if theirs.get(place, {}).get(k) != v}
            for place, keys in self.switches.items()
        }
        # A delivery ends the say of a page's own date and file name, so they become switches.
        marks = self.marks_of()
        if self.source and not marks.allow(build_time() - timedelta(days=2), ""):  # in any zone
            ours[()] = ours.get((), {}) | marks.as_keys()
        managed = {"managed": self.document["managed"]} if "managed" in self.document else {}
        return switched(document | managed, ours)

    def encode(self) -> bytes:
        bookkeeping = {BOOKKEEPING: self.bookkeeping} if self.bookkeeping else {}
        return encode_document(self.document | bookkeeping)


def _place_translation(location: Location, own: Document) -> None:
    """Its own `path` is its whole address, and its own `slug` replaces the last segment."""
    path, slug = own.get("path"), own.get("slug")
    if isinstance(path, str) and path.strip():
        written, ending = split_ending(path)
        if clean_path(written) != location.path:
            location.path, location.ending, location.whole = clean_path(written), ending, True
    elif isinstance(slug, str) and slug.strip("/ ") and location.path:
        location.path = clean_path(f"{parent_of(location.path)}/{slug.strip('/ ')}")


def content_of(document: Document) -> Document:
    """Without the details of its delivery."""
    return {k: item for k, item in document.items() if k not in _NOT_CONTENT and item is not None}


def _without_languages(document: Document, langs: Container[str]) -> Document:
    translations = document.get("translations", {}).items()
    kept = {tag: c for tag, c in translations if language_at(("translations", tag)) not in langs}
    return document | {"translations": kept}


def _without_params(document: Document) -> Document:
    """A sender never sees a page's, so they are no part of its version."""
    translations = {tag: _without_params(c) for tag, c in document.get("translations", {}).items()}
    own = {key: value for key, value in document.items() if key != PARAMS}
    return own | {"translations": translations} if translations else own


def _as_delivered(content: Document) -> Iterator[Document]:
    """What a text with switches may have been when it got its version."""
    yield content  # the first release counted a sender's markers as content
    bare = without_switches(content)
    if isinstance(translations := bare.get("translations"), dict):
        # A translation that holds nothing but a switch was not delivered.
        sent = {tag: c for tag, c in translations.items() if c or c == content["translations"][tag]}
        yield bare | {"translations": sent}
        if not sent:
            yield {key: value for key, value in bare.items() if key != "translations"}
