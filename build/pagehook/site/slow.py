"""Filling the cache for a source that would hold up a live build."""

from contextlib import suppress

from pagehook.content.cards import MediaCard
from pagehook.content.folders import Folders
from pagehook.content.problems import ContentError
from pagehook.content.store import Store, UnreadableError
from pagehook.site.body import rewritten_bodies
from pagehook.site.covers import prepare_sizes


def prepare(folders: Folders, source: str) -> None:
    # A source that has broken or gone since is the next build's to report.
    with suppress(ContentError, UnreadableError, FileNotFoundError):
        store = Store(folders)
        card = store.catalogue.card(source)
        if isinstance(card, MediaCard):
            prepare_sizes(folders.cache, (folders.content / source).read_bytes())
        elif stored := store.read(source):
            for _, copy in stored.record.article.editions():
                rewritten_bodies(folders.cache, source, copy, hurry=False)
