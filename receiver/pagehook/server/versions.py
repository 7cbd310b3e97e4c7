"""Keeping the versions that people make in an editor of their own.

By the time that we hear of such a save, the text before it is gone. So private/seen/ has a copy of
each live article that a person wrote or corrected.
"""

import time
from contextlib import suppress
from pathlib import Path

import msgspec

from pagehook.content.model.cards import ArticleCard, Card
from pagehook.content.sources import Texts, digest_texts, is_article, read_texts
from pagehook.content.store import Store
from pagehook.content.versions import Maker, keep_replaced, key_of, note_version
from pagehook.project.current_settings import CurrentSettings
from pagehook.project.problems import ContentError
from pagehook.system.digests import safe_name
from pagehook.system.durable import read_if_present
from pagehook.system.files import replace_file
from pagehook.system.tasks import Task

_AT_ONCE = 100
_PAUSE_SECONDS = 0.05  # the page and the next delivery come first


class VersionKeeper(Task):
    title = "Keeping versions"

    def __init__(self, store: Store, settings: CurrentSettings) -> None:
        super().__init__()
        self._store = store
        self._folders = store.folders
        self._settings = settings
        self._place_file = store.folders.seen / ".place"
        self._place = ("", 0)  # a catalogue, and how far we have followed it
        with suppress(OSError, ValueError):
            identity, serial = self._place_file.read_text().split()
            self._place = (identity, int(serial))

    def run(self) -> float | None:
        time.sleep(_PAUSE_SECONDS)
        return self._store.catalogue.database.mending(self._catch_up)

    def _catch_up(self) -> float | None:
        catalogue = self._store.catalogue
        if not catalogue.is_filled():
            return 1
        identity, broken = catalogue.identity(), catalogue.broken()
        serial = self._place[1] if self._place[0] == identity else 0
        changes = catalogue.changed_cards(serial, _AT_ONCE)
        for _, source, card in changes:
            if is_article(source) and source not in broken:
                with suppress(FileNotFoundError, ContentError):  # it has changed again
                    self._follow(source, card)
        if changes:
            self._place = (identity, changes[-1][0])
            replace_file(str(self._place_file), f"{identity} {changes[-1][0]}".encode())
        return 0 if len(changes) == _AT_ONCE else None

    def _follow(self, source: str, card: Card | None) -> None:
        copy, texts = self._folders.seen / safe_name(source), Texts()
        if isinstance(card, ArticleCard) and card.edited and card.live:
            texts = read_texts(self._folders, card.files)
            if digest_texts(texts) != card.digest:
                return
        before = _seen(copy)
        if texts == before:
            return
        if (stored := self._store.acknowledged.data(source)) and texts and not before:
            before = {source: stored}
        for file, data in before.items():
            if file not in texts or key_of(file, data) != key_of(file, texts[file]):
                keep_replaced(self._folders, {file: data}, self._settings.get().history)
                if file in texts:
                    note_version(self._folders, file, texts[file], Maker("", "edited in the file"))
        if texts:
            replace_file(str(copy), msgspec.msgpack.encode(texts))
        else:
            copy.unlink(missing_ok=True)


def _seen(copy: Path) -> Texts:
    try:
        return msgspec.msgpack.decode(read_if_present(copy) or b"", type=Texts)
    except msgspec.DecodeError:
        return {}
