"""Listing and searching the articles. It follows the catalogue, in memory."""

import re
import threading
import unicodedata
from collections import Counter
from datetime import datetime
from enum import StrEnum
from operator import attrgetter
from typing import NamedTuple

import msgspec

from pagehook.admin.locate import OpenSite
from pagehook.content.model.cards import ArticleCard, Card, HeldCard
from pagehook.content.model.record import article_file, held_file
from pagehook.content.model.schedule import Schedule, build_time

_AT_ONCE = 1000
_MOST_WORDS = 12
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")


class State(StrEnum):
    LIVE = "live"
    HELD = "held"
    REJECTED = "rejected"
    DRAFT = "draft"
    SCHEDULED = "scheduled"
    EXPIRED = "expired"
    UNPUBLISHED = "unpublished"


CORRECTED = "corrected"  # may be asked for like a state


class Found(msgspec.Struct, gc=False):
    id: str
    source: str
    article: str  # the source of the live article, which a held one has yet to become
    titles: dict[str, str]  # by language, the original first; "" is the site's default
    path: str
    type: str  # its path
    sender: str
    changed: str
    order: str
    state: State  # apart from its schedule
    schedule: Schedule | None
    is_corrected: bool
    words: bytes

    def state_at(self, now: datetime, zone: str) -> State:
        if self.state is not State.LIVE or not self.schedule or self.schedule.is_due(now, zone):
            return self.state
        end = self.schedule.end(zone)
        return State.EXPIRED if end and end <= now else State.SCHEDULED


class Query(NamedTuple):
    """An empty field matches all."""

    words: str = ""
    type: str = ""
    lang: str = ""
    sender: str = ""
    state: str = ""


class Choices(NamedTuple):
    types: dict[str, str]  # the name of each path
    languages: list[str]
    senders: list[str]


class ArticleFinder:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._start("")

    def _start(self, catalogue: str) -> None:
        self._catalogue, self._serial = catalogue, 0
        self._by_source: dict[str, Found] = {}
        self._newest_first: list[Found] = []
        self._counts: Counter[tuple[str, str]] = Counter()
        self._type_names: dict[str, str] = {}

    def follow(self, site: OpenSite) -> None:
        catalogue = site.store.catalogue
        with self._lock:
            catalogue.database.follow()
            if catalogue.identity() != self._catalogue:
                self._start(catalogue.identity())
            changed = set()
            while cards := catalogue.changed_cards(self._serial, _AT_ONCE):
                for _, source, card in cards:
                    self._note(source, card)
                    changed.add(source)
                self._serial = cards[-1][0]
            if changed:
                new = filter(None, map(self._by_source.get, sorted(changed)))
                rows = [*new, *(row for row in self._newest_first if row.source not in changed)]
                self._newest_first = sorted(rows, key=attrgetter("order"), reverse=True)

    def _note(self, source: str, card: Card | None) -> None:
        if old := self._by_source.pop(source, None):
            self._counts.subtract(_facets(old))
        article = card.article if isinstance(card, HeldCard) else card
        # A takedown of what never came has nothing to show.
        if isinstance(article, ArticleCard) and article.editions[0].title:
            row = self._by_source[source] = _row(source, article)
            if isinstance(card, HeldCard):
                row.article = article_file(article.id)
                row.state = State.REJECTED if card.is_rejected else State.HELD
            self._counts.update(_facets(row))
            if article.type.name:
                self._type_names[row.type] = article.type.name

    def choices(self, site: OpenSite) -> Choices:
        with self._lock:
            used = sorted(facet for facet, count in self._counts.items() if count)
        settings, default = site.settings, site.settings.default_language

        def name_of(path: str) -> str:
            given = self._type_names.get(path) or path.rpartition("/")[2].capitalize()
            configured = settings.type_with_path(path)
            return settings.worded(configured.name, default, given) if configured else given

        return Choices(
            types={path: name_of(path) for kind, path in used if kind == "type" and path},
            languages=sorted({tag or default for kind, tag in used if kind == "lang"}),
            senders=[name for kind, name in used if kind == "sender"],
        )

    def waiting(self) -> int:
        return self._counts["state", State.HELD]

    def has_update(self, row: Found) -> bool:
        held = self._by_source.get(held_file(row.id))
        return held is not None and held is not row and held.state is State.HELD

    def find(self, site: OpenSite, query: Query) -> list[Found]:
        """Last changed first. A held update is listed apart only when its state is asked for."""
        self.follow(site)
        rows, settings = self._newest_first, site.settings
        if query.state == CORRECTED:
            rows = [row for row in rows if row.is_corrected]
        elif query.state:
            now, zone = build_time(), settings.timezone
            rows = [row for row in rows if row.state_at(now, zone) == query.state]
        else:
            known = self._by_source
            rows = [row for row in rows if row.source is row.article or row.article not in known]
        if query.type:
            rows = [row for row in rows if row.type == query.type]
        if query.sender:
            rows = [row for row in rows if row.sender == query.sender]
        if lang := query.lang:
            is_default = lang == settings.default_language
            rows = [row for row in rows if lang in row.titles or (is_default and "" in row.titles)]
        typed = re.sub(r"https?://[^/\s]*|[\"“”]", " ", query.words)
        for word in sorted(_folded(typed).split()[:_MOST_WORDS], key=len, reverse=True):
            rows = [row for row in rows if word in row.words]
        return rows


def _row(source: str, card: ArticleCard) -> Found:
    editions, books = card.editions, card.delivery
    words = [card.id, card.category]
    for edition in editions:
        location, traits = edition.location, edition.traits
        folder = f"/{location.lang}" if location.translated else ""
        words += [edition.title, edition.summary, f"{folder}{location.path}/"]
        words += traits.tags + traits.authors if traits else ()
    moments = [card.modified, books.occurred_at if books else "", *(e.corrected for e in editions)]
    return Found(
        id=card.id,
        source=source,
        article=source,
        titles={edition.location.lang: edition.title for edition in editions},
        path=card.path,
        type=card.type.path,
        sender=card.sender,
        changed=max(moments),
        order=max(moments) or ("~" if card.draft else ""),  # a draft without a date is in the works
        state=State.UNPUBLISHED if card.unpublished else State.DRAFT if card.draft else State.LIVE,
        schedule=editions[0].schedule,
        is_corrected=bool(books and card.edited),
        words=_folded(" ".join(words)),
    )


def _facets(row: Found) -> list[tuple[str, str]]:
    languages = (("lang", tag) for tag in row.titles)
    return [("type", row.type), ("sender", row.sender), ("state", row.state), *languages]


def _folded(text: str) -> bytes:
    """Without letter case or accents."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return text.casefold().encode(errors="replace")
