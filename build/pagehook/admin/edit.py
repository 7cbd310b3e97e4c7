"""Correcting an article: open it, then save, compare or revert it. Deliveries go on meanwhile."""

from enum import Enum, auto
from typing import NamedTuple

from pagehook.admin.differences import changed_lines
from pagehook.admin.locate import OpenSite, locate
from pagehook.content import corrections
from pagehook.content.model.record import Record
from pagehook.content.sources import split_page_name
from pagehook.content.store import Stored
from pagehook.content.versions import Maker
from pagehook.project.documents import Document


class OpenArticle(NamedTuple):
    stored: Stored  # as it was when it was opened, which a save is merged against
    file: str  # for a translation's address, that translation's own, if it has one
    text: bytes


class Saved(Enum):
    UNCHANGED = auto()
    WRITTEN = auto()
    MERGED = auto()  # with a change that came meanwhile


class Difference(NamedTuple):
    delivered: Document
    here: Document

    def lines(self) -> list[str]:
        return changed_lines(("delivered", self.delivered), ("here", self.here))


def open_article(site: OpenSite, name: str) -> OpenArticle | None:
    """None if no article has this URL, path, file or id; UnreadableError if its file is broken."""
    found = locate(site, name)
    if found is None or not (stored := site.store.read(found.source)):
        return None
    file = next((f for f in stored.texts if split_page_name(f) == found), stored.source)
    return OpenArticle(stored, file, corrections.editable(stored, file))


def save(site: OpenSite, opened: OpenArticle, text: bytes, what: str = "edited") -> Saved:
    """ContentError if it is not valid. OverlapError, which says where it is kept, on a clash."""
    if text == opened.text:
        return Saved.UNCHANGED
    maker, most = Maker(site.person, what), site.settings.history
    was_merged = corrections.save_edit(site.store, opened.stored, opened.file, text, maker, most)
    site.log("edit", what, opened.stored.record)
    return Saved.MERGED if was_merged else Saved.WRITTEN


def difference(site: OpenSite, opened: OpenArticle) -> Difference | None:
    """None if it has no edit; ContentError if there is no delivered text to compare with."""
    record = opened.stored.record
    delivered = Record(corrections.delivered_document(site.store, record))
    return Difference(delivered.content, record.content) if record.edited else None


def revert(site: OpenSite, opened: OpenArticle) -> str:
    """Return to the delivered text. The result says where the edit went; "" if there was none."""
    kept = corrections.revert(site.store, opened.stored.source, Maker(site.person, "reverted"))
    if kept:
        site.log("edit", "reverted", opened.stored.record)
    return kept
