"""Correcting an article: open it, then save, compare or revert it. Deliveries go on meanwhile."""

from codecs import BOM_UTF8
from enum import Enum, auto
from typing import NamedTuple

from pagehook.admin.differences import changed_lines
from pagehook.admin.locate import OpenSite, locate
from pagehook.content import corrections
from pagehook.content.model.merging import merge
from pagehook.content.model.record import Record
from pagehook.content.sources import is_article, source_of, split_page_name
from pagehook.content.store import Stored
from pagehook.content.versions import Maker
from pagehook.project.documents import Document, decode_document, encode_document, with_newlines
from pagehook.project.problems import ContentError
from pagehook.system.files import is_litter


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


def require_article(site: OpenSite, file: str) -> str:
    """Of a name that a stranger may have made up. The result is its source."""
    source = source_of(file) or ""
    is_text = is_article(source) or source.startswith("held/")
    if not is_text or "\0" in file or any(is_litter(name) or not name for name in file.split("/")):
        raise ContentError(f"{file!r} is no article")
    for each in {file, *site.store.files_of(source)}:
        site.require_inside(each)
    return source


def open_file(site: OpenSite, file: str) -> OpenArticle | None:
    """By its name in content/, and only if it is truly there."""
    source = require_article(site, file)
    stored = site.store.read(source)
    if stored is None or file not in stored.texts:
        return None
    return OpenArticle(stored, file, corrections.editable(stored, file))


def as_opened(site: OpenSite, current: OpenArticle, text: bytes) -> OpenArticle:
    """The article as it was when it had this text, for a face that keeps nothing between steps."""
    stored, file = current.stored, current.file
    record = corrections.check_edit(site.store, stored, file, text)
    return OpenArticle(Stored(stored.source, stored.texts | {file: text}, record), file, text)


def saved_like(before: bytes, text: str) -> bytes:
    """With the line ends and the byte order mark that the file had."""
    text = with_newlines(text).replace("\n", "\r\n" if b"\r\n" in before else "\n")
    return text.encode("utf-8-sig" if before.startswith(BOM_UTF8) else "utf-8", "replace")


def require_free(site: OpenSite, path: str, source: str) -> None:
    for other, card in site.store.live_at(path):
        if other != source:
            raise ContentError(f"{path or '/'} is the address of “{card.editions[0].title}”")


def save_over(site: OpenSite, opened: OpenArticle, current: OpenArticle, text: bytes) -> Saved:
    """After an OverlapError: where both changed, this text wins. History keeps the other."""
    if opened.file.endswith(".json"):
        sides = (decode_document(each) for each in (opened.text, text, current.text))
        text = encode_document(merge(*sides, insist=True))
    return save(site, current, text)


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
