"""The versions of an article's files: the one that it has, and those in content/.history/.

A text goes to history when it is replaced. A delivered one tells its own origin; for a person's,
a log beside them has a line from when it was made.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import msgspec

from pagehook.content.history import copy_to_history, name_in_history
from pagehook.content.model.bookkeeping import FORMAT
from pagehook.content.model.record import Record
from pagehook.content.sources import Texts
from pagehook.project.documents import decode_document
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError
from pagehook.system.clock import instant, now
from pagehook.system.digests import digest
from pagehook.system.durable import read_if_present, write_durably

APPROVED = "approved"
_DELIVERED = "delivered-"  # begins the names of the only texts that are ever pruned
_LOG = "log.jsonl"
_KEY_CHARACTERS = 12


class Maker(NamedTuple):
    by: str  # "" if that is not known
    what: str


class _LogLine(msgspec.Struct):
    at: str
    by: str
    what: str
    version: str
    format: int = FORMAT


class Version(NamedTuple):
    key: str  # of its words; a text that came back is listed twice under one key
    file: str
    at: str
    maker: Maker
    data: bytes
    is_current: bool = False


def _record(file: str, data: bytes) -> Record | None:
    with suppress(ContentError):
        return Record.of(decode_document(data)) if file.endswith(".json") else None
    return None


def _delivered_at(record: Record | None) -> str:
    """Empty unless it has its sender's words alone."""
    with suppress(ContentError):
        if record and record.bookkeeping and not record.edited:
            return record.bookkeeping.occurred_at
    return ""


def key_of(file: str, data: bytes) -> str:
    with suppress(ContentError):
        if (record := _record(file, data)) and record.bookkeeping:
            return record.version[:_KEY_CHARACTERS]
    return digest(data, _KEY_CHARACTERS)


def _folder(folders: Folders, file: str) -> Path:
    return (folders.content / name_in_history(file, b"")).parent


def keep_replaced(folders: Folders, texts: Texts, most: int) -> None:
    """Of delivered texts only the `most` recent stay. A person's all do."""
    for file, data in texts.items():
        record, folder = _record(file, data), _folder(folders, file)
        if not (at := _delivered_at(record)):
            copy_to_history(folders, file, data)
        elif record and "copy" in record.document:  # a takedown of what never came has no text
            if most:
                stamp, key = re.sub("[^0-9]", "", at), record.version[:_KEY_CHARACTERS]
                write_durably(folder / f"{_DELIVERED}{stamp}-{key}.json", data)
            for old in sorted(folder.glob(f"{_DELIVERED}*.json"), reverse=True)[most:]:
                if _delivered_at(_record(file, read_if_present(old) or b"")):
                    old.unlink(missing_ok=True)


def _lines(folder: Path) -> Iterator[_LogLine]:
    for line in (read_if_present(folder / _LOG) or b"").splitlines():
        with suppress(msgspec.DecodeError, UnicodeDecodeError):  # such as a conflict marker
            yield msgspec.json.decode(line, type=_LogLine)


def note_version(folders: Folders, file: str, data: bytes, maker: Maker) -> None:
    """A nameless maker yields to whoever has just said that they made this text."""
    folder, key = _folder(folders, file), key_of(file, data)
    if maker.by or [line.version for line in _lines(folder)][-1:] != [key]:
        before = (read_if_present(folder / _LOG) or b"").splitlines()
        line = msgspec.json.encode(_LogLine(now(), maker.by, maker.what, key))
        write_durably(folder / _LOG, b"\n".join([*before, line, b""]))


def versions_of(folders: Folders, file: str) -> list[Version]:
    """Newest first."""
    folder, path = _folder(folders, file), folders.content / file
    kept = sorted(each for each in folder.glob(f"*{path.suffix}") if each.is_file())
    found: dict[tuple[str, str], Version] = {}  # by key, and when it was delivered if it was
    for each in (*kept, path):
        if (data := read_if_present(each)) is not None:
            key, at = key_of(file, data), _delivered_at(_record(file, data))
            maker = Maker("", "delivered" if at else "written")
            found.setdefault((key, at), Version(key, file, at or _saved(each), maker, data))
    texts, listed = {key: version.data for (key, _), version in found.items()}, []
    for line in _lines(folder):
        if line.version in texts:
            maker = Maker(line.by, line.what)
            listed.append(Version(line.version, file, line.at, maker, texts[line.version]))
            times = (at for key, at in found if key == line.version and line.what == APPROVED)
            found.pop((line.version, max(times, default="")), None)  # the line tells it better
    versions = sorted([*listed, *found.values()], key=lambda version: version.at, reverse=True)
    current = key_of(file, data) if data is not None else ""
    if first := next((version for version in versions if version.key == current), None):
        versions.remove(first)
        versions.insert(0, first._replace(is_current=True))
    return versions


def _saved(path: Path) -> str:
    return instant(datetime.fromtimestamp(os.stat(path).st_mtime, UTC))
