"""site.export: articles, topics and the profile."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from bisect import bisect_right
from itertools import islice

import msgspec

from pagehook.content.changes.door import Door
from pagehook.content.held import as_offered
from pagehook.content.model.cards import AdoptionCard, ArticleCard, HeldCard
from pagehook.content.model.dates import parse_moment
from pagehook.content.model.record import Record, held_file
from pagehook.content.model.schedule import build_time
from pagehook.content.model.visibility import is_offered, url_of
from pagehook.content.store import Store, UnreadableError
from pagehook.content.topics import read_topics
from pagehook.project.addresses import address_of, clean_path
from pagehook.project.documents import Document
from pagehook.project.limits import FILE_BYTES, MIB
from pagehook.project.problems import ContentError
from pagehook.project.senders import AUTOPSEO, SITE
from pagehook.project.settings import Settings
from pagehook.senders.autopseo.export_item import export_item
from pagehook.senders.autopseo.payloads import part_of, request_of
from pagehook.senders.autopseo.profile import profile
from pagehook.senders.events import Answer, RefusalError
from pagehook.system.ranges import LAST

KINDS = ("articles", "topics", "profile")
_MOST_ITEMS = 1000
_PAGE_BYTES = 22 * MIB - FILE_BYTES  # one more article of any size still fits in 24 MB


class _ExportRequest(msgspec.Struct):
    what: str
    cursor: str = ""
    limit: int = 0
    since: str = ""
    paths: list[str] = []

    def page_size(self, default: int) -> int:
        return min(self.limit, _MOST_ITEMS) if self.limit > 0 else default

    def position(self) -> str:
        try:
            return urlsafe_b64decode(self.cursor).decode()
        except ValueError:
            reason = "the cursor is not one that this site gave out"
            raise RefusalError(422, "invalid_request", reason) from None


def export(body: Document, door: Door) -> Answer:
    store, settings = door.store, door.settings
    request = request_of(part_of(body, "export"), _ExportRequest)
    position = request.position()
    if request.what == "profile":
        return Answer(200, {"profile": profile(store, settings)}, "profile")
    if request.what == "topics":
        return Answer(200, _topics(request, position, store), "topics")
    if request.what != "articles":
        raise RefusalError(400, "unsupported", f"This site exports {', '.join(KINDS)}.")
    if request.paths:
        found = [_reread(path, store, settings) for path in request.paths[:_MOST_ITEMS]]
        unique = {record.id: record for record in found if record}
        items = [export_item(record, store, settings) for record in unique.values()]
        return Answer(200, _page(items, None), "re-read")
    if not settings.adopt:
        raise RefusalError(400, "unsupported", "Set adopt = true in pagehook.toml to export.")
    return Answer(200, _articles(request, position, store, settings), "articles")


def _page(items: list[Document], last: str | None) -> Document:
    """The cursor is the last key given, so it stays right while content changes."""
    return {"items": items, "next": last and urlsafe_b64encode(last.encode()).decode()}


def _articles(request: _ExportRequest, position: str, store: Store, settings: Settings) -> Document:
    items: list[Document] = []
    size, now = 0, build_time()
    for name, source, _ in store.catalogue.starting("export:", (position, LAST)):
        if len(items) == request.page_size(10) or size > _PAGE_BYTES:
            return _page(items, position)
        try:
            stored = store.read(source)
        except UnreadableError:
            continue  # the build reports it, and the other articles should still go
        if stored is None or name == position:
            continue
        record = stored.record
        is_live = record.is_public(now, settings.timezone) and url_of(record, settings)
        if is_live and record.article.managed:
            items.append(export_item(record, store, settings))
            size += len(msgspec.json.encode(items[-1]))
            position = name
    return _page(items, None)


def _reread(text: str, store: Store, settings: Settings) -> Record | None:
    """The article that the platform has at a path; failing that, one that is or was there."""
    try:
        path = clean_path(text)
    except ContentError:
        return None
    address = address_of(path)
    delivered, current, former = set[str](), set[str](), set[str]()
    for source, card in store.ever_at(path):
        if isinstance(card, AdoptionCard):
            delivered.update(source for source, _ in store.with_external_id(card.external_id))
        elif isinstance(card, ArticleCard) and not card.unpublished and _may_know(card):
            is_on_offer = settings.adopt and is_offered(card, settings, build_time())
            if card.delivery and address_of(card.delivery.path) == address:
                delivered.add(source)
            elif card.delivery or store.owner_of(card.id) or is_on_offer:
                (current if address_of(card.path) == address else former).add(source)
    held = {
        card.article.id
        for _, card in store.catalogue.named(f"held-at:{address.lower()}")
        if isinstance(card, HeldCard) and card.article.delivery and _may_know(card.article)
        if address_of(card.article.delivery.path) == address
    }
    ids = {_id_of(source, store): source for source in delivered}
    # The wrong article's text would become the platform's next revision, so never guess.
    if held:
        return as_offered(store, held.pop()) if len(held | ids.keys()) == 1 else None
    sources = delivered or current or former
    if len(sources) != 1:
        return None
    source = sources.pop()
    if store.catalogue.files_of(held_file(article_id := _id_of(source, store))):
        return as_offered(store, article_id)
    stored = store.read(source)
    return stored.record if stored else None


def _may_know(card: ArticleCard) -> bool:
    return card.sender in (AUTOPSEO, SITE)


def _id_of(source: str, store: Store) -> str:
    card = store.catalogue.card(source)
    return store.id_for_sender(card) if isinstance(card, ArticleCard) else source


def _topics(request: _ExportRequest, position: str, store: Store) -> Document:
    topics, problems = read_topics(store.folders)
    if problems and not topics:
        raise UnreadableError(str(problems[0]))
    since = parse_moment(request.since)
    rest = islice(topics, bisect_right(topics, position, key=lambda topic: topic.key), None)
    size = request.page_size(50)
    page = list(islice((t for t in rest if since is None or t.changed >= since), size + 1))
    last = page[size - 1].key if len(page) > size else None
    return _page([topic.fields for topic in page[:size]], last)
