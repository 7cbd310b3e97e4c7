"""A card for each source, kept in step with content/. The receiver and the builder share it."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from functools import partial

import msgspec

from pagehook.content.acknowledged import Acknowledged
from pagehook.content.cascades import marks_passed_on, reach_of
from pagehook.content.correction_dates import with_corrections_noted
from pagehook.content.model.cards import ArticleCard, Card, decode_card, encode
from pagehook.content.model.markers import UNMARKED
from pagehook.content.moves import AddressBook
from pagehook.content.readings import (
    Fault,
    NewArticle,
    Reading,
    decode_fault,
    read_batch,
    stamp_now,
    up_to_date,
)
from pagehook.content.sources import is_article, is_ignored, moves_file, source_of
from pagehook.content.survey import survey
from pagehook.content.withholding import withhold
from pagehook.project.folders import Folders
from pagehook.project.problems import Problem
from pagehook.system.database import Database, as_json
from pagehook.system.files import is_present
from pagehook.system.ranges import LAST
from pagehook.system.workers import batched, spread

_SCHEMA = """
CREATE TABLE sources(
    name TEXT PRIMARY KEY,
    serial INTEGER NOT NULL,  -- rises with every change, so the builder can ask what is new
    files TEXT,               -- NULL once they are deleted
    stamp INTEGER,            -- inverted until a scan can trust it
    card BLOB,                -- the last good one, if there is a problem now
    problem BLOB,
    as_read BLOB,             -- that card, before the problem withheld any of it
    inherits INTEGER          -- whether a file above this page marks it
);
CREATE INDEX by_serial ON sources(serial);
CREATE INDEX stamps ON sources(name, stamp) WHERE files IS NOT NULL;
CREATE INDEX broken ON sources(name) WHERE problem IS NOT NULL;
CREATE TABLE names(name TEXT, source TEXT, PRIMARY KEY(name, source)) WITHOUT ROWID;
INSERT INTO meta VALUES ('identity', hex(randomblob(8)))
"""
_BATCH, _PAGE_BATCH = 200, 25  # a page takes twenty times as long to read as an article

Named = tuple[str, str, Card]
Progress = Callable[[str, int, int], None]  # the phase, how much is done, how much there is


class _SourceRow(msgspec.Struct, gc=False):
    name: str
    serial: int = 0  # until it has a row
    files: str | None = None
    stamp: int = 0
    card: bytes | None = None
    problem: bytes | None = None
    as_read: bytes | None = None
    inherits: bool = False


class Catalogue:
    def __init__(self, folders: Folders) -> None:
        self.folders = folders
        self.database = Database(folders.catalogue, _SCHEMA, self._salvage)
        self._addresses = AddressBook(folders)

    def _salvage(self, old: sqlite3.Connection) -> None:
        from pagehook.content.first_catalogue import public_pages

        columns = [name for _, name, *_ in old.execute("PRAGMA table_info(sources)")]
        if "as_read" not in columns:  # every release that has it keeps an address book
            sql = "SELECT name, card FROM sources WHERE name GLOB 'pages/*' AND card IS NOT NULL"
            AddressBook(self.folders).take_over(public_pages(old.execute(sql)))

    def is_filled(self) -> bool:
        self.database.follow()
        return bool(self.database.recall("filled"))

    def require_content(self) -> None:
        self.folders.require_content(self._had_sources)

    def _had_sources(self) -> bool:
        """Read directly: opening it as our database would discard another release's."""
        address = f"{self.folders.catalogue.as_uri()}?mode=rw"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as file:
            return bool(file.execute("SELECT 1 FROM sources WHERE files IS NOT NULL").fetchone())
        return False

    def scan(self, workers: int = 1) -> None:
        for _ in self.scanning(workers):
            pass

    def scanning(self, workers: int = 1) -> Iterator[tuple[int, int]]:
        """Compare every file's stamp with its card's, and read those that differ.

        Yields how many are done, and of how many, after each batch, while the workers read on.
        """
        self.require_content()
        self.database.follow()
        changed = self._changed_sources()
        pages = sum(source.startswith("pages/") for source, _ in changed)
        size = _PAGE_BATCH if pages > len(changed) / 2 else _BATCH
        batches = batched(changed, size)
        workers = workers if len(changed) > size else 1
        work = partial(read_batch, self.folders)
        for number, readings in enumerate(spread(work, batches, workers)):
            self._record(readings)
            yield number * size + len(readings), len(changed)
        if not self.database.recall("filled"):
            self.database.remember("filled", True)

    def _changed_sources(self) -> list[tuple[str, list[str]]]:
        """Those that are gone come last, or a build meanwhile would drop a page that has moved."""
        found = survey(self.folders)
        stamps, gone = found.stamps, set()
        if found.unreadable != self._unreadable():  # these may be folders, which have no rows
            self.database.remember("unreadable", encode(found.unreadable))
        if not self.database.recall("filled"):
            # A new catalogue too must miss what is stashed away, or below an unreadable folder.
            expected = Acknowledged(self.folders).files() + self._addresses.sources()
            gone = set(expected) - stamps.keys()
        known = self.database.run("SELECT name, stamp FROM sources WHERE files IS NOT NULL")
        for name, stamp in known:
            if name not in stamps:
                gone.add(name)
            elif stamps[name] == stamp:
                del stamps[name]
        changed = [(name, [name, *found.companions.get(name, ())]) for name in sorted(stamps)]
        return changed + [(name, self.files_of(name) or [name]) for name in sorted(gone)]

    def _unreadable(self) -> list[Problem]:
        data = self.database.recall("unreadable")
        return msgspec.msgpack.decode(data, type=list[Problem]) if data else []

    def refresh(self, files: Iterable[str]) -> None:
        """Read the sources of these files again; they may be new, changed or gone."""
        self.require_content()
        self.database.follow()
        changed: dict[str, set[str]] = {}
        for file in files:
            if (source := source_of(file)) and not any(map(is_ignored, file.split("/"))):
                known = [source, moves_file(source), *self.files_of(source)]
                changed.setdefault(source, set(known)).add(file)
        top = self.folders.content
        gone_last = sorted(changed, key=lambda name: (not is_present(f"{top}/{name}"), name))
        for batch in batched([(name, changed[name]) for name in gone_last], _BATCH):
            self._record(read_batch(self.folders, batch))

    def add(self, new: Mapping[str, NewArticle]) -> None:
        """Like `refresh`, for articles that we have just created."""
        self.database.follow()
        batch = [(source, [source, moves_file(source)]) for source in sorted(new)]
        self._record(read_batch(self.folders, batch, new))

    def unseen(self, files: Iterable[str]) -> list[str]:
        """Leave out the files that are as we last read them, such as those we just wrote."""
        self.database.follow()

        def is_seen(file: str) -> bool:
            stamp = stamp_now(self.folders, [file])
            recorded = self.database.value("SELECT stamp FROM sources WHERE name = ?", file)
            return bool(stamp) and recorded in (stamp, ~stamp)

        return [file for file in files if not is_seen(file)]

    def _record(self, readings: list[Reading]) -> None:
        readings = readings + self._read_below(readings)
        rows, old_names, new_names = [], [], []
        with self.database.transaction(), self._addresses.opened():
            serial = self.serial()
            before = self._rows(reading.source for reading in readings)
            for reading in readings:
                source = reading.source
                old = before.get(source) or _SourceRow(source)
                if not (old.serial or reading.files or reading.fault):
                    continue
                if old.serial or source.startswith("pages/"):
                    reading = up_to_date(self.folders, reading, (old.files or source).split("\0"))
                reading = with_corrections_noted(self.folders, reading)
                row, names = _row_after(old, self._addresses.follow(old.card, reading))
                if row.card != old.card:
                    if old.card:
                        old_names += [(name, source) for name in decode_card(old.card).names()]
                    new_names += [(name, source) for name in names]
                if (row.card, row.problem) != (old.card, old.problem):
                    row.serial = serial = serial + 1
                rows.append(msgspec.structs.astuple(row))
            self.database.run_many("REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
            self.database.run_many("DELETE FROM names WHERE name = ? AND source = ?", old_names)
            self.database.run_many("REPLACE INTO names VALUES (?, ?)", new_names)
        if rows:
            self.folders.note_content()

    def _rows(self, sources: Iterable[str]) -> dict[str, _SourceRow]:
        sql = "SELECT * FROM sources WHERE name IN (SELECT value FROM json_each(?))"
        return {row[0]: _SourceRow(*row) for row in self.database.run(sql, as_json(sources))}

    def _read_below(self, readings: list[Reading]) -> list[Reading]:
        """The pages that these sources mark, or may have marked until now."""
        below: dict[str, str] = {}
        for reading in readings:
            if prefix := reach_of(reading.source):
                below |= self.database.run(
                    "SELECT name, files FROM sources WHERE name BETWEEN ? AND ?"
                    " AND files IS NOT NULL AND (? OR inherits OR problem IS NOT NULL)",
                    prefix,
                    prefix + LAST,
                    any(marks_passed_on(self.folders, file) != UNMARKED for file in reading.files),
                )
        pages = sorted(filter(is_article, below.keys() - {each.source for each in readings}))
        return read_batch(self.folders, [(page, below[page].split("\0")) for page in pages])

    def identity(self) -> str:
        """Differs for each new catalogue, whose serial numbers start again."""
        return str(self.database.recall("identity"))

    def serial(self) -> int:
        return int(self.database.value("SELECT max(serial) FROM sources") or 0)

    def changed_cards(self, after: int, limit: int) -> list[tuple[int, str, Card | None]]:
        """The serial number, source and card of the next changes; a deleted source has none."""
        sql = "SELECT serial, name, card FROM sources WHERE serial > ? ORDER BY serial LIMIT ?"
        return [
            (serial, source, decode_card(card) if card else None)
            for serial, source, card in self.database.run(sql, after, limit)
        ]

    def count(self, prefix: str) -> int:
        sql = "SELECT count(*) FROM names WHERE name BETWEEN ? AND ?"
        return int(self.database.value(sql, prefix, prefix + LAST))

    def count_named(self, name: str, folder: str) -> int:
        sql = "SELECT count(*) FROM names WHERE name = ? AND source BETWEEN ? AND ?"
        return int(self.database.value(sql, name, folder, folder + LAST))

    def serial_of(self, source: str) -> int:
        return int(self.database.value("SELECT serial FROM sources WHERE name = ?", source) or 0)

    def files_of(self, source: str) -> list[str]:
        files = self.database.value("SELECT files FROM sources WHERE name = ?", source)
        return files.split("\0") if files else []

    def card(self, source: str) -> Card | None:
        card = self.database.value("SELECT card FROM sources WHERE name = ?", source)
        return decode_card(card) if card else None

    def card_as_read(self, source: str) -> Card | None:
        """Its drafts are the owner's own, and not what a problem has withheld since."""
        sql = "SELECT coalesce(as_read, card) FROM sources WHERE name = ?"
        card = self.database.value(sql, source)
        return decode_card(card) if card else None

    def named(self, name: str) -> list[tuple[str, Card]]:
        return [(source, card) for _, source, card in self._between((name, ""), name)]

    def starting(self, prefix: str, after: tuple[str, str] = ("", "")) -> Iterator[Named]:
        """Name, source and card for the names with this prefix, in order."""
        return self._between(max(after, (prefix, "")), prefix + LAST)

    def _between(self, after: tuple[str, str], last: str) -> Iterator[Named]:
        # Fetching in pages leaves no cursor open, and so no stale snapshot, if the caller stops.
        while True:
            rows = self.database.run(
                "SELECT names.name, source, card FROM names JOIN sources ON sources.name = source"
                " WHERE (names.name, source) > (?, ?) AND names.name <= ?"
                " ORDER BY names.name, source LIMIT 50",
                *after,
                last,
            ).fetchall()
            yield from ((name, source, decode_card(card)) for name, source, card in rows)
            if len(rows) < 50:
                return
            after = rows[-1][:2]

    def lacking(self, prefix: str, counterpart: str) -> list[str]:
        """The sources with a name `prefix + x` for which nothing is named `counterpart + x`."""
        return self.database.column(
            "SELECT source FROM names AS wanted WHERE name BETWEEN ?1 AND ?2 AND NOT EXISTS"
            " (SELECT 1 FROM names WHERE name = ?3 || substr(wanted.name, length(?1) + 1))",
            prefix,
            prefix + LAST,
            counterpart,
        )

    def _faults(self) -> dict[str, Fault]:
        rows = self.database.run("SELECT name, problem FROM sources WHERE problem IS NOT NULL")
        return {name: decode_fault(fault) for name, fault in rows}

    def broken(self) -> dict[str, Problem]:
        return {source: fault.problem for source, fault in self._faults().items()}

    def withheld(self) -> dict[str, frozenset[str]]:
        """The broken sources that may mean to keep languages private; "" stands for them all."""
        faults = self._faults().items()
        return {source: frozenset(fault.withheld) for source, fault in faults if fault.withheld}

    def unknown(self) -> list[str]:
        """The broken sources that have no last good card."""
        sql = "SELECT name FROM sources WHERE problem IS NOT NULL AND card IS NULL"
        names = self.database.column(sql)
        return names and sorted({*names} - {*self.undone()})

    def undone(self) -> list[str]:
        """The sources that are older than what was acknowledged."""
        return [source for source, fault in self._faults().items() if fault.undone]

    def problems(self) -> list[Problem]:
        return list(dict.fromkeys([*self.broken().values(), *self._unreadable()])) + [
            Problem(f"content/{source}", oddity, warning=True)
            for source, card in self.named("odd")
            if isinstance(card, ArticleCard)
            for oddity in card.oddities
        ]


def _row_after(old: _SourceRow, reading: Reading) -> tuple[_SourceRow, list[str]]:
    """The row, and the names of its card."""
    row = _SourceRow(
        name=old.name,
        serial=old.serial,
        files="\0".join(reading.files) or None,
        stamp=reading.stamp if reading.settled else ~reading.stamp,
        card=reading.card,
        problem=reading.fault,
        inherits=bool(reading.inherited),
    )
    if not (reading.fault and old.card):
        return row, reading.names
    last = withhold(decode_card(old.card), decode_fault(reading.fault).withheld)
    row.card, row.as_read = encode(last), old.as_read or old.card
    return row, last.names()
