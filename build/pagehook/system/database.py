"""A disposable SQLite file that may be deleted or damaged while we use it."""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from pagehook.system.code import code_stamp
from pagehook.system.locks import locked
from pagehook.system.mappings import guarded_opening, remove_database

T = TypeVar("T")

_BUSY_SECONDS = 5
_CACHE_KIB, _THREAD_CACHE_KIB = 16_000, 1000  # a server has many threads, and each has a cache


class CacheLostError(Exception):
    """The cache was deleted in the middle of a build."""


def is_damage(error: sqlite3.DatabaseError) -> bool:
    passing = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_READONLY)
    return getattr(error, "sqlite_errorcode", 0) & 0xFF not in passing


def as_json(values: Iterable[object]) -> str:
    """Many values as one parameter, for `IN (SELECT value FROM json_each(?))`."""
    return msgspec.json.encode(list(values)).decode()


def _version_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _tuning() -> str:
    is_main = threading.current_thread() is threading.main_thread()
    size = _CACHE_KIB if is_main else _THREAD_CACHE_KIB
    return f"PRAGMA synchronous = NORMAL; PRAGMA cache_size = -{size}"


class Database:
    def __init__(
        self,
        path: Path,
        schema: str,
        salvage: Callable[[sqlite3.Connection], None] = lambda connection: None,
    ) -> None:
        """`salvage` sees the file of another release before that is replaced."""
        self.path = path
        self._salvage = salvage
        self._schema = f"CREATE TABLE meta(name TEXT PRIMARY KEY, value); {schema}"
        self._thread = threading.local()

    @property
    def connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._thread, "connection", None)
        if connection is None:
            with guarded_opening(self.path):
                connection = self._thread.connection = self._connect()
            self._thread.inode = self._inode()
        return connection

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(exist_ok=True)
        version = int(code_stamp(), 16)
        # Neither switching to WAL nor replacing another release's file waits for a rival.
        with locked(self.path.parent):
            while True:
                with ExitStack() as unless_usable:
                    connection = sqlite3.connect(
                        self.path, timeout=_BUSY_SECONDS, isolation_level=None
                    )
                    unless_usable.callback(connection.close)
                    # An empty file with a -shm was truncated, and its users still hold their locks.
                    if _version_of(connection) == 0 and not os.path.exists(f"{self.path}-shm"):
                        connection.executescript(
                            "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; BEGIN IMMEDIATE;"
                            f"{self._schema}; PRAGMA user_version = {version}; COMMIT"
                        )
                    if _version_of(connection) == version:
                        connection.executescript(_tuning())
                        unless_usable.pop_all()
                        return connection
                    with suppress(sqlite3.Error):
                        self._salvage(connection)
                self.discard()

    def _inode(self) -> int | None:
        try:
            return os.stat(self.path).st_ino
        except FileNotFoundError:
            return None

    def follow(self) -> None:
        """Let go of a file that was deleted or replaced since this thread opened it."""
        inode = self._inode()
        if inode is None or inode != getattr(self._thread, "inode", None):
            self.close()

    def close(self) -> None:
        if connection := self._thread.__dict__.pop("connection", None):
            connection.close()

    def discard(self) -> None:
        self.close()
        remove_database(self.path)

    def mending(self, work: Callable[[], T]) -> T:
        """Do the work; if that finds the file damaged, do it again with a new one."""
        try:
            return work()
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            self.discard()
            return work()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.connection as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield

    def begin(self) -> None:
        """Start to write, unless that is under way."""
        if not self.connection.in_transaction:
            self.connection.execute("BEGIN IMMEDIATE")

    def hold_snapshot(self) -> None:
        """See the file as it is now, until this thread closes it."""
        self.connection.execute("BEGIN")

    def commit(self) -> None:
        self.connection.commit()

    def run(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        return self.connection.execute(sql, parameters)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self.connection.executemany(sql, rows)

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.connection.execute(sql, parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        row = self.connection.execute(sql, parameters).fetchone()
        return row and row[0]

    def recall(self, name: str) -> Any:
        return self.value("SELECT value FROM meta WHERE name = ?", name)

    def remember(self, name: str, value: object) -> None:
        self.run("REPLACE INTO meta VALUES (?, ?)", name, value)
