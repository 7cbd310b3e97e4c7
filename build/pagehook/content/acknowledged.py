"""private/acknowledged/: a copy of each file as we last stored it, to notice an older one by.

Editors and git rewrite content/, so the proof is kept outside it. Nothing here is synced:
a copy that is damaged or missing is ignored.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pagehook.content.model.record import Record, article_file
from pagehook.content.stashes import was_stashed
from pagehook.project.documents import decode_document
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError
from pagehook.system.digests import safe_name
from pagehook.system.durable import read_if_present
from pagehook.system.files import replace_file, walk

RECORDS = ("articles/", "paths/", "held/")
COPIED = (*RECORDS, "adoptions/")


class Rollback(NamedTuple):
    data: bytes  # of the file in content/
    older: Record
    copy: Record


def _record(data: bytes | None) -> Record | None:
    with suppress(ContentError):
        return Record.of(decode_document(data)) if data else None
    return None


def _read(path: Path | str) -> bytes | None:
    try:
        return read_if_present(path)
    except OSError:
        return None


def _is_older(record: Record, copy: Record) -> bool:
    ours, theirs = copy.bookkeeping, record.bookkeeping
    if ours is None:
        return False
    if theirs is None:
        # Without bookkeeping it is the site's own: harmless, unless it is what an event replaced.
        name = record.document.get("id")
        is_same = not name or str(name) == str(copy.document.get("id"))
        return is_same and (ours.unpublished or bool(ours.external_id))
    return theirs.is_older(ours)


class Acknowledged:
    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self._folder = folders.acknowledged

    def keep(self, file: str, data: bytes) -> str:
        """Return the path of the copy, which is never changed in place; "" if there is none."""
        if file.startswith(COPIED):
            with suppress(OSError):  # the content itself is safe
                replace_file(path := f"{self._folder}/{file}", data, overwrites=True)
                return path
        return ""

    def forget(self, file: str) -> None:
        if file.startswith(COPIED):
            (self._folder / file).unlink(missing_ok=True)

    def files(self) -> list[str]:
        return [file for top in COPIED for file, _ in walk(f"{self._folder}/{top}", prefix=top)]

    def data(self, file: str) -> bytes | None:
        return _read(f"{self._folder}/{file}") if file.startswith(COPIED) else None

    def record(self, file: str) -> Record | None:
        copy = _record(self.data(file))
        return copy if copy and copy.bookkeeping else None

    def takedown(self, file: str) -> Record | None:
        copy = self.record(file)
        return copy if copy and copy.unpublished else None

    def is_undone(self, file: str) -> bool:
        has_copy = os.path.exists(f"{self._folder}/{file}")  # a new article has none
        return has_copy and bool(self.rolled_back(file) or self.stashed(file))

    def rolled_back(self, file: str) -> Rollback | None:
        # The copy is read first because it is written last.
        kept = self.data(file)
        if kept and (data := _read(f"{self._folders.content}/{file}")) and data != kept:
            record, copy = _record(data), _record(kept)
            if record and copy and _is_older(record, copy):
                return Rollback(data, record, copy)
        return None

    def stashed(self, file: str) -> bytes | None:
        """The copy, if `git stash` has taken the file away since."""
        content = self._folders.content
        with suppress(OSError):
            if file.startswith(COPIED) and not os.path.lexists(f"{content}/{file}"):
                kept_ns = (self._folder / file).stat().st_mtime_ns
                if was_stashed(content, file, since_ns=kept_ns):
                    data = self.data(file)
                    return data if _record(data) else None
        return None

    def _heir_file(self, name: str) -> Path:
        return self._folder / "originals" / safe_name(name)

    def keep_heir(self, heir: str, *names: str) -> None:
        """Note the file that has replaced a page of the site's, under that page's id and source."""
        for name in set(names):
            with suppress(OSError):
                replace_file(str(self._heir_file(name)), heir.encode())

    def heir_of(self, source: str, own_id: str) -> str:
        """The file of the delivered article that this page of the site's is an old form of."""
        heir = (_read(self._heir_file(own_id)) or b"").decode(errors="replace")
        if not heir and source.startswith("articles/") and self.takedown(article_file(own_id)):
            heir = article_file(own_id)
        return heir if heir != source and self.record(heir) else ""

    def catch_up(self) -> None:
        """Copy what this machine received before it kept copies."""
        received = walk(str(self._folders.delivered), prefix="articles/")
        for file in {file for file, _ in received if file.endswith(".json")} - {*self.files()}:
            data = _read(self._folders.content / file)
            with suppress(OSError):
                if data and (record := _record(data)) and record.bookkeeping:
                    (self._folder / "articles").mkdir(parents=True, exist_ok=True)
                    with (self._folder / file).open("xb") as copy:  # never over a delivery's
                        copy.write(data)
