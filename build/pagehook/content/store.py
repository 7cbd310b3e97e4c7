"""Changing content/: under one lock, durably, and never at the cost of someone's words."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from filelock import FileLock

from pagehook.content.acknowledged import RECORDS, Acknowledged
from pagehook.content.catalogue import Catalogue
from pagehook.content.delivered import keep_delivered
from pagehook.content.history import copy_to_history, move_to_history, name_in_history
from pagehook.content.model.cards import (
    Adoption,
    AdoptionCard,
    ArticleCard,
    Card,
    adoption_file,
    read_adoption,
)
from pagehook.content.model.record import Record, article_file
from pagehook.content.model.validation import validate
from pagehook.content.readings import NewArticle
from pagehook.content.restoration import log_all, settle, settle_original, tell, way_back
from pagehook.content.sources import MOVES, Texts, parse_record, read_texts, split_page_name
from pagehook.project import limits
from pagehook.project.addresses import address_of
from pagehook.project.documents import decode_document
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError, Problem
from pagehook.system.durable import (
    create_durably,
    read_if_present,
    remove_durably,
    write_durably,
    write_over,
)
from pagehook.system.files import obstacle, why_unreadable

_LOCK_SECONDS = 4  # with the wait for the catalogue, still inside the 10 that a sender waits
_POLL_SECONDS = 0.002
_TURN_SECONDS = 0.03


class UnreadableError(Exception):
    """A stored file cannot be understood, so it must not be replaced either."""


def check_size(file: str, data: bytes) -> None:
    if len(data) > limits.FILE_BYTES and file.endswith(".json"):
        raise ContentError(f"stored, it would be over {limits.FILE_BYTES // limits.MIB} MiB")


@contextmanager
def reading(source: str) -> Iterator[None]:
    try:
        yield
    except ContentError as error:
        raise UnreadableError(str(error.problem(f"content/{source}"))) from None
    except OSError as error:
        raise UnreadableError(f"content/{source}: {why_unreadable(error)}") from None


@dataclass(frozen=True)
class Stored:
    source: str
    texts: Texts  # none if the record is only what we remember of it
    record: Record
    damaged: tuple[str, ...] = ()  # files that cannot be read, and must make way

    @property
    def place_in_history(self) -> str:
        """Where `keep_in_history` puts the main file; "" if there is none."""
        return name_in_history(self.source, self.texts[self.source]) if self.texts else ""


class Store:
    def __init__(self, folders: Folders) -> None:
        self.folders = folders
        self.catalogue = Catalogue(folders)
        self.acknowledged = Acknowledged(folders)
        self._threads = threading.RLock()
        self._processes = FileLock(folders.store_lock, thread_local=False)
        self._holds = 0  # by the one thread that has the lock; they may end in any order
        self._gave_way = 0.0

    @contextmanager
    def locked(self) -> Iterator[None]:
        if not self._threads.acquire(timeout=_LOCK_SECONDS):
            raise TimeoutError("the store is busy")
        self._holds += 1
        try:
            if self._holds == 1:  # the file lock could count too, but takes long over it
                self._processes.acquire(timeout=_LOCK_SECONDS / 2, poll_interval=_POLL_SECONDS)
                self.folders.require_content()
            yield
        finally:
            self._holds -= 1
            try:
                if not self._holds:
                    self._processes.release()
            finally:
                self._threads.release()

    def give_way(self, first: Callable[[], None] = lambda: None) -> None:
        """Between many writes in a row, so that a delivery that waits gets the lock."""
        if time.monotonic() > self._gave_way + _TURN_SECONDS:
            first()
            time.sleep(1.5 * _POLL_SECONDS)
            self._gave_way = time.monotonic()

    def files_of(self, source: str) -> list[str]:
        known = self.catalogue.files_of(source) if source.startswith("pages/") else []
        files = sorted(file for file in {source, *known} if not file.startswith(MOVES))
        return [file for file in files if os.path.lexists(self.folders.content / file)]

    def read(self, source: str) -> Stored | None:
        """Always from disk: the catalogue may be a moment behind an editor."""
        self._restore_if_undone(source)
        if stored := self._read(source):
            return stored
        # A takedown outranks late events even when its file is deleted.
        takedown = self.acknowledged.takedown(source)
        return Stored(source, {}, takedown) if takedown else None

    def _read(self, source: str) -> Stored | None:
        files = self.files_of(source)
        for file in files or [source]:
            if found := obstacle(self.folders.content, file):
                name, reason = found
                raise UnreadableError(f"content/{name}: {reason}")
        if source not in files:
            return None
        with reading(source):
            texts = read_texts(self.folders, files)
            if source.startswith("paths/"):
                return Stored(source, texts, Record.of(decode_document(texts[source])))
            record = parse_record(self.folders, source, texts)
            validate(record)
        return Stored(source, texts, record)

    def find(self, article_id: str) -> Stored | None:
        """The article that a sender means by this id."""
        if stored := self.read(article_file(article_id)):
            return stored
        adoption = self.adoption(article_id)
        return self.written_here(adoption.external_id if adoption else article_id)

    def written_here(self, external_id: str) -> Stored | None:
        source = self.source_of_own(external_id)
        return self.read(source) if source else None

    def source_of_own(self, external_id: str) -> str:
        for source, card in self.with_external_id(external_id):
            if card.delivery is None:
                return source
        # A broken page has no card if the cache was lost, but its name or its text tells its id.
        named = rf"""(?m)^\W*id\W+{re.escape(external_id)}["',\s]*$""".encode()
        for source in self.catalogue.unknown():
            with suppress(OSError):
                is_page = split_page_name(source)
                text = read_if_present(self.folders.content / source) if is_page else None
                is_named = text and re.search(named, text)
                if is_named or source in (external_id, article_file(external_id)):
                    return source
        return ""

    def with_external_id(self, external_id: str) -> list[tuple[str, ArticleCard]]:
        return [
            (source, card)
            for prefix in ("export", "kept")
            for source, card in self.catalogue.named(f"{prefix}:{external_id}")
            if isinstance(card, ArticleCard)
        ]

    def ever_at(self, path: str) -> list[tuple[str, Card]]:
        """The articles and adoptions that are or were at a path."""
        log_all(self.restore_acknowledged())  # an older file has no card to be found by
        return self.catalogue.named(f"at:{address_of(path).lower()}")

    def live_at(self, path: str) -> list[tuple[str, ArticleCard]]:
        place = address_of(path).lower()
        return [
            (source, card)
            for source, card in self.catalogue.named(f"at:{place}")
            if isinstance(card, ArticleCard) and card.live
            if address_of(card.path).lower() == place
        ]

    def adoption(self, article_id: str) -> Adoption | None:
        file = adoption_file(article_id)
        self._restore_if_undone(file)
        with reading(file):
            data = read_if_present(self.folders.content / file)
            return None if data is None else read_adoption(data)

    def owner_of(self, external_id: str) -> str:
        """The sender's id for a page that the site wrote; "" unless it was adopted."""
        for _, card in self.catalogue.named(f"adopted:{external_id}"):
            if isinstance(card, AdoptionCard):
                return card.article_id
        return ""

    def id_for_sender(self, card: ArticleCard) -> str:
        return self.owner_of(card.id) or card.id

    def write(self, file: str, data: bytes, previous: Stored | None = None) -> None:
        check_size(file, data)
        path = self.folders.content / file
        if previous or file.startswith(RECORDS):
            expected = previous.texts.get(file) if previous else None
            write_over(path, data, expected=expected, rescue=partial(self._rescue, file))
        else:
            write_durably(path, data)
        self.acknowledged.keep(file, data)
        self.catalogue.refresh([file])

    def create(self, articles: Mapping[str, NewArticle]) -> None:
        """Write files that do not exist yet."""
        create_durably({self.folders.content / file: new.data for file, new in articles.items()})
        for file, new in articles.items():
            copy = self.acknowledged.keep(file, new.data)
            keep_delivered(self.folders, new.record, copy=copy)
        self.catalogue.add(articles)

    def _rescue(self, file: str, path: Path) -> None:
        self._tell_of_save(file, move_to_history(self.folders, file, path))

    def _tell_of_save(self, file: str, kept: str) -> None:
        message = f"was saved just as a delivery arrived. That save is in content/{kept}"
        log_all([tell(self.folders, file, message)])

    def remove(self, file: str) -> None:
        self.acknowledged.forget(file)
        remove_durably(self.folders.content / file)
        self.catalogue.refresh([file])

    def keep_in_history(self, stored: Stored) -> str:
        """Copy the files as they are, and return where the main one went."""
        for file, data in stored.texts.items():
            copy_to_history(self.folders, file, data)
        return stored.place_in_history

    def retire(self, original: Stored, heir: str) -> None:
        """Move a page to history, now that a delivered file has taken its place."""
        source = original.source
        # A translation that comes back alone goes by the name of its source.
        names = [original.record.id, *([source] if len(original.texts) > 1 else [])]
        self.acknowledged.keep_heir(heir, *names)
        self.keep_in_history(original)
        for file in sorted(original.texts, key=lambda file: file == source):
            with suppress(FileNotFoundError):
                kept = move_to_history(self.folders, file)
                if kept != name_in_history(file, original.texts[file]):
                    self._tell_of_save(file, kept)
        self.catalogue.refresh(original.texts)

    def complete_adoption(self, article_id: str) -> None:
        """The mapping goes last, so that after a crash the sender's retry finishes the job."""
        heir = article_file(article_id)
        with suppress(UnreadableError):  # the build reports it, and the event is stored
            adoption = self.adoption(article_id)
            if adoption and (self.folders.content / heir).exists():
                original = self.written_here(adoption.external_id)
                if original and original.source != heir:
                    self.retire(original, heir)
                self.remove(adoption_file(article_id))

    def restore_acknowledged(self) -> list[Problem]:
        """Put back what an older file has replaced, and return a warning for each."""
        warnings = []
        for source in self.catalogue.undone():
            try:
                warnings += self._restore(source)
            except TimeoutError:
                break
            except (OSError, ContentError, UnreadableError):
                continue  # the catalogue's error stands, and the next call tries again
        return warnings

    def _restore_if_undone(self, file: str) -> None:
        if self.acknowledged.is_undone(file):
            log_all(self._restore(file))

    def _restore(self, source: str) -> list[Problem]:
        folders, acknowledged = self.folders, self.acknowledged
        with self.locked():
            if data := acknowledged.stashed(source):
                self.write(source, data)
                message = f"`git stash` took this delivery away, so it is back. {way_back(source)}"
                return [tell(folders, source, message, acknowledged.record(source))]
            if rollback := acknowledged.rolled_back(source):
                older = Stored(source, {source: rollback.data}, rollback.older)
                last, kept = self.catalogue.card_as_read(source), self.keep_in_history(older)
                record, message = settle(folders, source, rollback, last, kept)
                self.write(source, record.encode(), older)
                return [tell(folders, source, message, record)]
            self.catalogue.refresh([source])
            files = self.files_of(source) if source in self.catalogue.undone() else []
            return self._retire_again(source, read_texts(folders, files)) if files else []

    def _retire_again(self, source: str, texts: Texts) -> list[Problem]:
        """The site's own page has come back, after a delivery took its place."""
        original = Stored(source, texts, parse_record(self.folders, source, texts))
        heir = self.acknowledged.heir_of(source, original.record.id)
        if not (copy := self.acknowledged.record(heir)):
            return []
        current = self.read(heir) or Stored(heir, {}, copy)
        record, message = settle_original(self.folders, texts, original.record, current.record)
        self.write(heir, record.encode(), current)
        self.retire(original, heir)
        self.complete_adoption(record.id)
        return [tell(self.folders, source, message, record)]
