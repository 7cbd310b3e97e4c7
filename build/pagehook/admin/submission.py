"""Saving what the desk's editor sends. It brings the text that it began from, however long ago."""

from typing import Literal, NamedTuple

import msgspec

from pagehook.admin import edit, pages, publishing, review
from pagehook.admin.comparison import Compared, compare_files
from pagehook.admin.edit import OpenArticle, Saved
from pagehook.admin.form import FormChanges, changed_document
from pagehook.admin.locate import OpenSite
from pagehook.content.corrections import check_edit
from pagehook.content.history import copy_to_history
from pagehook.content.model.merging import OverlapError
from pagehook.content.model.record import Record, article_file
from pagehook.content.sources import read_texts
from pagehook.content.store import UnreadableError
from pagehook.project.documents import decode_document, encode_document
from pagehook.project.problems import ContentError
from pagehook.system.digests import digest


class Submission(msgspec.Struct):
    file: str
    start: bytes  # what the form was made from
    base: bytes  # the same, or the editor's text as they last saved it
    changes: FormChanges
    action: Literal["save", "publish", "approve"] = "save"
    token: str = ""  # of the held text that they were shown
    over: str = ""  # of the rival text that they have chosen to replace

    def text(self) -> bytes:
        if self.file.endswith(".json"):
            before = decode_document(self.start)
            after = changed_document(before, self.changes)
            return self.start if after == before else encode_document(after)
        typed = self.changes.fields.get("text")
        return self.start if typed is None else edit.saved_like(self.start, typed)


class Submitted(NamedTuple):
    saved: Saved
    base: bytes
    file: str
    token: str = ""  # "" once the held text has anything that the editor has not seen
    is_approved: bool = False


class ClashError(Exception):
    """Nothing was saved over the rival text. The editor's is in history."""

    def __init__(self, message: str, theirs: list[Compared], over: str) -> None:
        super().__init__(message)
        self.theirs = theirs
        self.over = over


def submit(site: OpenSite, given: Submission) -> Submitted:
    text = given.text()
    if not given.file.startswith("held/"):
        return _save(site, given, given.file, text)
    article_id = Record(decode_document(text)).id
    shown = review.open_held(site, article_id)
    if shown is None:
        return _save(site, given, article_file(article_id), text)
    if given.action == "approve" and shown.token == given.token:
        corrected = decode_document(text)
        if (path := Record(corrected).article.path) != shown.proposed.article.path:
            edit.require_free(site, path, article_file(article_id))
        if reason := review.approve(site, shown, overwrite=True, corrected=corrected).reason:
            raise ContentError(reason)
        return Submitted(Saved.WRITTEN, text, article_file(article_id), is_approved=True)
    done = _save(site, given, given.file, text)
    shown = review.open_held(site, article_id)
    is_seen = shown and shown.proposed.version == Record(decode_document(text)).version
    return done._replace(token=shown.token) if shown and is_seen and not shown.overwrites else done


def _save(site: OpenSite, given: Submission, file: str, text: bytes) -> Submitted:
    try:
        current = edit.open_file(site, file)
    except UnreadableError:
        return _mend(site, given, text)
    if current is None:
        kept = _keep(site, given.file, text)
        raise ContentError(f"content/{file} is no longer there. Your text is kept in {kept}")
    opened, rival = edit.as_opened(site, current, given.base), digest(current.text)
    if given.action == "publish":
        text = publishing.switched(site, current, text, draft=False)
    edited = check_edit(site.store, opened.stored, file, text)
    own_source = article_file(edited.id) if file.startswith("held/") else current.stored.source
    if given.action == "publish" or edited.article.path != opened.stored.record.article.path:
        edit.require_free(site, edited.article.path, own_source)
    if given.over == rival:
        return Submitted(edit.save_over(site, opened, current, text), text, file)
    if file != given.file:
        _keep(site, given.file, text)
        message = "It no longer waits for review, so your corrections would go to the live text."
        raise _clash(message, opened, current)
    what = "published" if given.action == "publish" else "edited"
    try:
        return Submitted(edit.save(site, opened, text, what), text, file)
    except OverlapError:
        message = "The same text was changed while you were editing it."
        raise _clash(message, opened, edit.open_file(site, file) or current) from None


def _clash(message: str, opened: OpenArticle, current: OpenArticle) -> ClashError:
    theirs = compare_files(current.file, opened.text, current.text)
    return ClashError(message, theirs, digest(current.text))


def _mend(site: OpenSite, given: Submission, text: bytes) -> Submitted:
    """A page whose file is broken, or that of one of its translations."""
    if given.file.endswith(".json"):
        kept = _keep(site, given.file, text)
        raise ContentError(f"content/{given.file} is broken. Your text is kept in {kept}")
    there = read_texts(site.store.folders, [given.file])[given.file]
    over = there if given.over == digest(there) else given.base
    try:
        pages.write_file(site, given.file, text, "mended", over=over)
    except OverlapError:
        theirs = compare_files(given.file, given.base, there)
        message = "The file was changed while you were editing it."
        raise ClashError(message, theirs, digest(there)) from None
    return Submitted(Saved.WRITTEN, text, given.file)


def _keep(site: OpenSite, file: str, text: bytes) -> str:
    return f"content/{copy_to_history(site.store.folders, file, text)}"
