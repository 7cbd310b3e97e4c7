"""This copy's record of a target, with the files' names: a SQLite file in private/.

It is no cache, since a command has no other record, so every release must be able to read it.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

import msgspec
from msgspec.structs import astuple, replace

from pagehook.hosts.deploy.manifest import (
    VERSION,
    DeployError,
    EntryChanges,
    FileState,
    Manifest,
    SourceState,
    refuse_newer,
)
from pagehook.hosts.deploy.snapshot import Bookmark, Scope
from pagehook.hosts.s3 import bucket_of, key_prefix
from pagehook.project.folders import Folders
from pagehook.project.settings import Settings
from pagehook.system.database import as_json
from pagehook.system.digests import digest
from pagehook.system.durable import read_if_present

_SCHEMA = (
    "CREATE TABLE files(folder, name, digest, mark, is_article, PRIMARY KEY(folder, name))"
    " WITHOUT ROWID",
    "CREATE TABLE sources(mark PRIMARY KEY, state) WITHOUT ROWID",
    "CREATE TABLE heading(manifest, head, bookmark)",
    "INSERT INTO heading VALUES (NULL, '', NULL)",
    f"PRAGMA user_version = {VERSION}",
)
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)  # or no table
_IN_SCOPE = "(SELECT value FROM json_each(?))"

_encode = msgspec.json.Encoder().encode
_decode_source = msgspec.json.Decoder(SourceState).decode


class _DamagedError(DeployError):
    pass


def _place(settings: Settings) -> bytes:
    deploy = settings.deploy
    if deploy.command:  # another command may send to another place, so it starts with everything
        return _encode(deploy.command)
    if bucket := bucket_of(settings):
        return f"{deploy.endpoint_url} {bucket} {key_prefix(settings)}".encode()
    return deploy.target.encode()


def _split(file: str) -> tuple[str, str]:
    start = file.rfind("/") + 1
    return file[:start], file[start:]


class OwnRecord:
    def __init__(self, folders: Folders, settings: Settings) -> None:
        self._path = folders.private / f"deployed-{digest(_place(settings), 8)}.sqlite"
        self._predecessor = self._path.with_suffix(".gz")  # of versions 1 and 2
        self._stored: Manifest | None = None  # as far as it was read
        self.head = ""  # the digest of the target's record, if that was to say the same as this

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """A damaged file is removed, and so counts as lost from then on."""
        try:
            with closing(sqlite3.connect(self._path)) as database, database:
                database.execute("PRAGMA synchronous = EXTRA")  # or a power cut may undo a commit
                refuse_newer(database.execute("PRAGMA user_version").fetchone()[0])
                yield database
        except (sqlite3.DatabaseError, msgspec.DecodeError, UnicodeDecodeError) as error:
            name = f"private/{self._path.name}"
            if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF not in _DAMAGE:
                raise DeployError(f"{name}: {error}") from None
            self._remove()
            raise _DamagedError(f"{name} was damaged; the next deploy makes it anew") from None

    def _remove(self) -> None:
        self._stored = None
        for suffix in ("-journal", ""):
            self._path.with_name(self._path.name + suffix).unlink(missing_ok=True)

    @property
    def is_lost(self) -> bool:
        return self._stored is None

    def _is_there(self) -> bool:
        return self._path.exists() and not self._predecessor.exists()

    def bookmark(self) -> Bookmark | None:
        if self._is_there():
            with suppress(_DamagedError), self._opened() as database:
                for (data,) in database.execute("SELECT bookmark FROM heading"):
                    return msgspec.json.decode(data, type=Bookmark) if data else None
        return None

    def names_by_folder(self) -> Iterator[tuple[str, list[str]]]:
        """A folder's name ends in a slash, unless it is the top one."""
        if self._is_there():
            with suppress(_DamagedError), self._opened() as database:
                sql = "SELECT folder, group_concat(name, '/') FROM files GROUP BY folder"
                yield from ((folder, names.split("/")) for folder, names in database.execute(sql))

    def read(self, scope: Scope | None) -> Manifest | None:
        """None if it is missing or damaged."""
        self._stored, self.head = None, ""
        if not self._is_there():
            return Manifest.decode(read_if_present(self._predecessor))
        with suppress(_DamagedError), self._opened() as database:
            for data, head in database.execute("SELECT manifest, head FROM heading"):
                manifest = _with_entries(msgspec.json.decode(data, type=Manifest), database, scope)
                if manifest.stays_inside():
                    self._stored, self.head = manifest.copy(), head
                    return manifest
        return None

    def completed(self, part: Manifest) -> Manifest:
        """This part of the record, together with all that was not read."""
        with self._opened() as database:
            return part.since(self._stored or Manifest()).onto(_with_entries(part, database, None))

    def write(self, manifest: Manifest, head: str, bookmark: Bookmark | None) -> None:
        """Store what differs from what was read: all of it or none."""
        if self._stored is None:
            self._remove()
        heading = _encode(replace(manifest, files={}, sources={}, version=VERSION))
        with self._opened() as database:
            database.execute("BEGIN")
            for statement in _SCHEMA if self._stored is None else ():
                database.execute(statement)
            _store(database, manifest.since(self._stored or Manifest()))
            database.execute(
                "UPDATE heading SET manifest = ?, head = ?, bookmark = ?",
                (heading, head, bookmark and _encode(bookmark)),
            )
        self._stored, self.head = manifest.copy(), head
        self._predecessor.unlink(missing_ok=True)


def _with_entries(heading: Manifest, database: sqlite3.Connection, scope: Scope | None) -> Manifest:
    run, files, sources = database.execute, "SELECT * FROM files", "SELECT * FROM sources"
    if scope:
        one = f"{files} WHERE folder = ? AND name = ?"
        file_rows = [row for file in scope.files for row in run(one, _split(file))]
        source_rows = run(f"{sources} WHERE mark IN {_IN_SCOPE}", [as_json(scope.marks)])
    else:
        file_rows, source_rows = run(files).fetchall(), run(sources)
    return replace(
        heading,
        files={
            folder + name: FileState(digest, mark, bool(is_article))
            for folder, name, digest, mark, is_article in file_rows
        },
        sources={mark: _decode_source(state) for mark, state in source_rows},
    )


def _store(database: sqlite3.Connection, difference: EntryChanges) -> None:
    run, files, sources = database.executemany, difference.files, difference.sources
    run(
        "REPLACE INTO files VALUES (?, ?, ?, ?, ?)",
        (_split(file) + astuple(files[file]) for file in sorted(files)),
    )
    run("DELETE FROM files WHERE folder = ? AND name = ?", map(_split, difference.gone_files))
    run("REPLACE INTO sources VALUES (?, ?)", ((m, _encode(sources[m])) for m in sorted(sources)))
    database.execute(
        f"DELETE FROM sources WHERE mark IN {_IN_SCOPE}", [as_json(difference.gone_sources)]
    )
