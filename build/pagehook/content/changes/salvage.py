"""What is known of an article whose files cannot be read, so that a takedown need not wait."""

import os
from contextlib import suppress

import msgspec

from pagehook.content.history import move_to_history
from pagehook.content.model.article import distinct
from pagehook.content.model.bookkeeping import FORMAT, Bookkeeping, check_format
from pagehook.content.model.cards import AdoptionCard, ArticleCard, adoption_file, read_adoption
from pagehook.content.model.record import BOOKKEEPING, Record, article_file
from pagehook.content.restoration import hidden_like, log_all, tell
from pagehook.content.store import Store, Stored, UnreadableError, reading
from pagehook.project.documents import Document, decode_document
from pagehook.project.problems import ContentError
from pagehook.system.durable import read_if_present


def salvage(store: Store, article_id: str, path: str) -> Stored:
    """Stand in for `Store.find` when that has failed. `path` is the one that the sender names."""
    source, external_id = article_file(article_id), ""
    damaged: list[str] = []
    if not os.path.lexists(store.folders.content / source):
        try:
            adoption = store.adoption(article_id)
            external_id = adoption.external_id if adoption else article_id
        except UnreadableError:
            damaged.append(adoption_file(article_id))
            external_id = _adopted_as(store, article_id, path)
        source = store.source_of_own(external_id) or source
    try:
        found = store.read(source)
    except UnreadableError:
        found = None
        damaged += store.files_of(source)
    for file in damaged:
        _refuse_newer_format(store, file)
    if found:
        return Stored(source, found.texts, found.record, tuple(damaged))
    record = _last_known(store, source, {"id": article_id, "path": path or "/"}, external_id)
    return Stored(source, {}, record, tuple(damaged))


def set_aside(store: Store, files: list[str], about: Record) -> None:
    """Move files that cannot be read to history, out of a takedown's way."""
    for file in files:
        kept = move_to_history(store.folders, file)
        if file.startswith("adoptions/"):
            store.acknowledged.forget(file)
        message = f"could not be read when its takedown arrived. It is now content/{kept}"
        log_all([tell(store.folders, file, message, about)])


def _adopted_as(store: Store, article_id: str, path: str) -> str:
    file = adoption_file(article_id)
    with suppress(ContentError):
        return read_adoption(store.acknowledged.data(file) or b"").external_id
    if isinstance(card := store.catalogue.card(file), AdoptionCard):
        return card.external_id
    return next((page.id for _, page in store.live_at(path) if not page.delivery), article_id)


def _refuse_newer_format(store: Store, file: str) -> None:
    try:
        document = decode_document(read_if_present(store.folders.content / file) or b"")
    except (OSError, ContentError):
        return
    with reading(file):
        check_format(document if file.startswith("adoptions/") else document.get(BOOKKEEPING))


def _last_known(store: Store, source: str, announced: Document, external_id: str) -> Record:
    """From the acknowledged copy, else the last good card, else the sender's word."""
    found = store.catalogue.card(source)
    card = found if isinstance(found, ArticleCard) else None
    copy, known = store.acknowledged.record(source), card and card.delivery
    books = copy and copy.bookkeeping
    if copy and books and not (known and known.is_after(books.occurred_at, books.rev)):
        document = copy.document
    else:
        document = announced | ({"path": card.path or "/"} if card else {})
        if card and card.editions[0].location.lang:
            document["lang"] = card.editions[0].location.lang
        books = known or Bookkeeping(FORMAT, external_id=card.id if card else external_id)
        books = msgspec.structs.replace(books, version=Record(document).version)
    if card is None:
        return Record(document, books)
    public = card.locations() if card.live else []
    books = msgspec.structs.replace(books, addresses=distinct(books.addresses + public))
    return hidden_like(Record(document, books), card)
