"""Filling the cache for a source that would hold up a live build."""

from contextlib import suppress

from pagehook.content.model.cards import MediaCard
from pagehook.content.store import Store
from pagehook.project.folders import Folders
from pagehook.site import images
from pagehook.site.covers import prepare_sizes
from pagehook.site.deferral import Ticket
from pagehook.site.html.body import prepare_bodies


def prepare(folders: Folders, source: str) -> None:
    """Whatever comes of it, the next build does not defer this version of the source again."""
    # What fails here is left for that build to do, and so to report.
    ticket, in_text = Ticket(folders.cache, source), Ticket(folders.cache, source, images.JOB)
    if in_text.is_open():
        with in_text.redeemed(), suppress(Exception):
            images.prepare_copies(folders.cache, (folders.content / source).read_bytes())
        if not ticket.is_open():  # it is no cover as well
            return
    with ticket.redeemed(), suppress(Exception):
        store = Store(folders)
        if isinstance(store.catalogue.card(source), MediaCard):
            prepare_sizes(folders.cache, (folders.content / source).read_bytes())
        elif stored := store.read(source):
            prepare_bodies(folders.cache, source, stored.record.article)
