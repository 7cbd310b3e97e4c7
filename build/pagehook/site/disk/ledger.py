"""The SQLite file that keeps the plan, each output's state, and what each output read."""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial, reduce
from typing import Any

import msgspec

from pagehook.project.folders import Folders
from pagehook.site.disk.records import BuildState, OutputState, OutputTrouble, Records
from pagehook.site.plan.claims import NAMES, Claim, Twin
from pagehook.site.plan.kinds import Kind
from pagehook.site.plan.ordered import Member, Spine
from pagehook.site.plan.plan import Plan, Slot, Summary
from pagehook.site.plan.tables import Table
from pagehook.system.database import Database, as_json
from pagehook.system.workers import batched

_PLAN_TABLES = ("slots", "owners", "spines", "chunks", "buckets")
_SCHEMA = (
    "".join(f"CREATE TABLE {name}(key TEXT PRIMARY KEY, row BLOB);" for name in _PLAN_TABLES)
    + """
CREATE TABLE outputs(key TEXT UNIQUE, id INTEGER PRIMARY KEY, file, mark, digest, stamp, reads);
-- An inverted index from each topic to the outputs that read it.
CREATE VIRTUAL TABLE reads
    USING fts5(topics, content='', detail=none, columnsize=0, tokenize=ascii);
-- The outputs that read something which has changed, and are not yet rendered again.
CREATE TABLE lagging(id INTEGER PRIMARY KEY);
-- For deploys: the outputs that were saved together, and the files that they had until then.
CREATE TABLE changes(serial INTEGER PRIMARY KEY, token, keys, files);
INSERT INTO meta VALUES ('identity', hex(randomblob(8)))
"""
)
_WANTED = "WHERE key IN (SELECT value FROM json_each(?))"
_STAMPS = "SELECT file, stamp FROM outputs WHERE file != ''"
_READERS = "SELECT rowid FROM reads WHERE reads MATCH ?"
# With a token, since a ledger that is put back to an earlier state uses its serial numbers again.
_CHANGE = "serial || ' ' || token"
_CHANGES_KEPT = 1000

_Decode = Callable[[bytes], Any]
_encode = msgspec.msgpack.Encoder().encode


@cache
def _decoder(row_type: Any) -> _Decode:
    return msgspec.msgpack.Decoder(row_type).decode


def _any_of(topics: Iterable[str]) -> Iterator[str]:
    return map(" OR ".join, batched(list(topics), 100))


class Ledger:
    def __init__(self, folders: Folders, kinds: Iterable[Kind]) -> None:
        self.database = Database(folders.build_cache / "ledger.sqlite", _SCHEMA)
        claim = reduce(operator.or_, [*NAMES, *(kind.claim for kind in kinds)])
        self._slot: Any = Slot[claim]  # type: ignore[valid-type]
        self._notes_changes = False

    def identity(self) -> str:
        """Differs for each new file."""
        return str(self.database.recall("identity"))

    def load(self) -> Records:
        """Tables load their rows as they are asked for, and never ask if nothing is stored."""
        state = self._recall("state", BuildState)
        is_new = self.database.recall("summary") is None
        self._notes_changes = bool(self.last_change())

        def table(name: str, row_type: Any) -> Table[Any]:
            return Table(partial(self._rows, name, _decoder(row_type)), is_whole=is_new)

        plan = Plan(
            summary=self._recall("summary", Summary),
            slots=table("slots", self._slot),
            owners=table("owners", list[str]),
            spines=table("spines", Spine),
            chunks=table("chunks", list[Member]),
            buckets=table("buckets", dict[str, bool]),
        )
        outputs = Table(self._outputs, is_whole=not state.last_id)
        return Records(plan, outputs, self._recall("troubles", dict[str, OutputTrouble]), state)

    def _recall(self, name: str, record_type: Any) -> Any:
        data = self.database.recall(name)
        return _decoder(record_type)(data) if data else record_type()

    def _rows(self, name: str, decode: _Decode, keys: Sequence[str]) -> list[tuple[str, Any]]:
        where, wanted = ("WHERE key = ?", keys[0]) if len(keys) == 1 else (_WANTED, as_json(keys))
        rows = self.database.run(f"SELECT key, row FROM {name} {where}", wanted)
        return [(key, decode(row)) for key, row in rows]

    def _outputs(self, keys: Sequence[str]) -> list[tuple[str, OutputState]]:
        rows = self.database.run(f"SELECT * FROM outputs {_WANTED}", as_json(keys))
        return [(key, OutputState(*columns)) for key, *columns in rows]

    def save_plan(self, plan: Plan) -> None:
        self.database.begin()
        for name in _PLAN_TABLES:
            table: Table[Any] = getattr(plan, name)
            changes = table.take_changes().items()
            self._write(name, "?, ?", [(k, _encode(row)) for k, row in changes if row], changes)
        plan.trim()

    def save_outputs(self, outputs: Table[OutputState], keys: Iterable[str] | None) -> None:
        self.database.begin()
        changes = outputs.take_changes(keys).items()
        rows = [(key, *msgspec.structs.astuple(output)) for key, output in changes if output]
        if self._notes_changes and changes:
            self._note_change(key for key, _ in changes)
        self._write("outputs", "?, ?, ?, ?, ?, ?, ?", rows, changes)
        outputs.trim()

    def note_changes(self) -> None:
        """From now on, and until the plan is forgotten."""
        if not self._notes_changes:
            self.database.begin()
            self._note_change(())
            self._notes_changes = True

    def _note_change(self, keys: Iterable[str]) -> None:
        serial = self.database.run(
            "INSERT INTO changes SELECT NULL, hex(randomblob(8)), ?1, json_group_array(file)"
            " FROM outputs WHERE key IN (SELECT value FROM json_each(?1)) AND file != ''",
            as_json(keys),
        ).lastrowid
        self.database.run("DELETE FROM changes WHERE serial <= ? - ?", serial, _CHANGES_KEPT)

    def last_change(self) -> str:
        """Empty while none are noted."""
        sql = f"SELECT {_CHANGE} FROM changes ORDER BY serial DESC LIMIT 1"
        return str(self.database.value(sql) or "")

    def changes_after(self, change: str) -> tuple[set[str], set[str]] | None:
        """The outputs' keys, and the files that they had; None if that change is not known."""
        sql = f"SELECT {_CHANGE}, keys, files FROM changes WHERE serial >= ? ORDER BY serial"
        rows = self.database.run(sql, change.partition(" ")[0]).fetchall()
        if not rows or rows[0][0] != change:
            return None
        keys = {key for _, some, _ in rows[1:] for key in msgspec.json.decode(some)}
        return keys, {file for _, _, some in rows[1:] for file in msgspec.json.decode(some)}

    def _write(
        self, name: str, slots: str, rows: Sequence[Any], changes: Iterable[tuple[str, object]]
    ) -> None:
        if rows:
            self.database.run_many(f"REPLACE INTO {name} VALUES ({slots})", rows)
        if deleted := [key for key, row in changes if row is None]:
            self.database.run(f"DELETE FROM {name} {_WANTED}", as_json(deleted))

    def commit(self, records: Records) -> None:
        """Until a build ends, files that are only reserved are in the ownership record alone."""
        self.save_plan(records.plan)
        if records.state.is_whole:
            self.save_outputs(records.outputs, None)
        self.database.remember("summary", _encode(records.plan.summary))
        self.database.remember("troubles", _encode(records.troubles))
        self.database.remember("state", _encode(records.state))
        self.database.commit()

    def close(self) -> None:
        """Before a fork, which no connection may cross."""
        self.database.commit()
        self.database.close()

    def forget_plan(self, state: BuildState) -> Records:
        """Keep only which files are ours. Those that are not claimed again will be swept."""
        run = self.database.run
        self.database.begin()
        for name in (*_PLAN_TABLES, "lagging", "changes"):
            run(f"DELETE FROM {name}")
        run("INSERT INTO reads(reads) VALUES ('delete-all')")
        run("UPDATE outputs SET reads = ''")
        run("DELETE FROM meta WHERE name IN ('summary', 'troubles')")
        records = self.load()
        records.state = state
        state.built, state.unclaimed = 0, set(self.database.column("SELECT key FROM outputs"))
        return records

    def index_reads(self, changes: Sequence[tuple[int, str, str]]) -> None:
        """For each output's id: the topics that it read before, and those that it reads now."""
        self.database.begin()
        self.database.run_many(
            "INSERT INTO reads(reads, rowid, topics) VALUES ('delete', ?, ?)",
            sorted((number, old) for number, old, _ in changes if old),
        )
        self.database.run_many(
            "INSERT INTO reads(rowid, topics) VALUES (?, ?)",
            sorted((number, new) for number, _, new in changes if new),
        )

    def readers(self) -> list[str]:
        return self.database.column("SELECT key FROM outputs WHERE reads != ''")

    def readers_of(self, topics: Iterable[str], most: int) -> set[str] | None:
        """None if there are more."""
        sql = f"SELECT key FROM outputs WHERE id IN ({_READERS} LIMIT {most + 1})"
        keys: set[str] = set()
        for query in _any_of(topics):
            keys.update(self.database.column(sql, query))
            if len(keys) > most:
                return None
        return keys

    def note_lagging(self, topics: Iterable[str]) -> None:
        """Their readers, which are not even loaded."""
        self.database.begin()
        for query in _any_of(topics):
            self.database.run(f"INSERT OR IGNORE INTO lagging {_READERS}", query)

    def take_lagging(self, most: int | None) -> list[str]:
        first = f"SELECT id FROM lagging ORDER BY id LIMIT {-1 if most is None else most}"
        keys = self.database.column(f"SELECT key FROM outputs WHERE id IN ({first})")
        self.database.begin()
        self.database.run(f"DELETE FROM lagging WHERE id IN ({first})")
        return keys

    def drop_lagging(self, ids: Iterable[int]) -> None:
        self.database.begin()
        sql = "DELETE FROM lagging WHERE id IN (SELECT value FROM json_each(?))"
        self.database.run(sql, as_json(ids))

    def is_lagging(self) -> bool:
        return bool(self.database.value("SELECT 1 FROM lagging LIMIT 1"))

    def keys(self) -> list[str]:
        return self.database.column("SELECT key FROM slots")

    def file_claims(self, keys: Iterable[str] | None = None) -> Iterator[tuple[str, Claim]]:
        decode = _decoder(self._slot)
        rows = self._select("SELECT key, row FROM slots", "key BETWEEN '/' AND '0'", keys)
        claims = ((key, decode(row).claim) for key, row in rows)
        return ((key, claim) for key, claim in claims if not isinstance(claim, Twin))

    def winner(self, key: str) -> Claim | None:
        rows = self._rows("slots", _decoder(self._slot), [key])
        return next((slot.claim for _, slot in rows), None)

    def has_file(self, key: str) -> bool:
        return any(output.file for _, output in self._outputs([key]))

    def _select(self, sql: str, condition: str, keys: Iterable[str] | None) -> Iterable[Any]:
        if keys is None:
            return self.database.run(f"{sql} WHERE {condition}")
        return self.database.run(f"{sql} {_WANTED} AND +{condition}", as_json(keys))

    def files(self, keys: Iterable[str] | None = None) -> dict[str, OutputState]:
        """By key, and without what they read."""
        rows = self._select(
            "SELECT key, id, file, mark, digest, stamp FROM outputs", "file != ''", keys
        )
        return {key: OutputState(*columns) for key, *columns in rows}

    def stamps(self) -> Iterable[tuple[str, int | None]]:
        return self.database.run(_STAMPS)

    def stamps_between(self, after: int, last: int) -> list[tuple[str, int | None]]:
        """Of the outputs with these ids."""
        return self.database.run(f"{_STAMPS} AND id > ? AND id <= ?", after, last).fetchall()
