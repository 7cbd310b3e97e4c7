"""The target's own copy of the record, with hashes in place of names.

Each deploy reads and writes its *head*. Once that is long, its entries move to a *base*, and the
head lists only what differs from that. Bases take turns in two files, so the one that the head
names is never written to.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple, Protocol

import msgspec
from msgspec.structs import asdict, replace

from pagehook.hosts.deploy.manifest import (
    MANIFEST_FILE,
    VERSION,
    EntryChanges,
    Manifest,
    hashed_name,
)
from pagehook.system.digests import digest

_ENTRIES = 2000  # in a head
BASE_FILES = (f"{MANIFEST_FILE}-a", f"{MANIFEST_FILE}-b")


class RecordStore(Protocol):
    def fetch(self, file: str) -> bytes | None: ...

    def size_of(self, file: str) -> int | None: ...

    def put_record(self, file: str, data: bytes) -> None: ...


class _Base(msgspec.Struct, frozen=True):
    slot: bool  # which of the two files it is in
    digest: str
    size: int


class _RecordHead(Manifest):
    base: _Base | None = None
    gone_files: set[str] = set()  # of the base's
    gone_sources: set[str] = set()

    def difference(self) -> EntryChanges:
        return EntryChanges(self.files, self.sources, self.gone_files, self.gone_sources)


class Revision(NamedTuple):
    """The record as it is about to be written."""

    head: _RecordHead
    data: bytes
    base_data: bytes | None  # only if the base is new

    @property
    def digest(self) -> str:
        return digest(self.data)


class TargetRecord:
    def __init__(self, store: RecordStore) -> None:
        self._store = store
        self._data = store.fetch(MANIFEST_FILE) or b""
        self._head = _RecordHead.decode(self._data) or _RecordHead(version=0)
        self.hashed = cache(hashed_name)

    def is_as_left(self, head_digest: str) -> bool:
        base = self._head.base
        return digest(self._data) == head_digest and (
            base is None or self._store.size_of(BASE_FILES[base.slot]) == base.size
        )

    def read(self) -> Manifest | None:
        """None if any of it is missing or damaged; the next revision then starts from nothing."""
        head, whole = self._head, Manifest() if self._head.version > 1 else None
        if whole and head.base:
            data = self._store.fetch(BASE_FILES[head.base.slot]) or b""
            whole = Manifest.decode(data) if digest(data) == head.base.digest else None
        if whole is None:
            self._head = _RecordHead()
            return None
        heading = Manifest(**{name: getattr(head, name) for name in Manifest.__struct_fields__})
        return head.difference().onto(replace(heading, files=whole.files, sources=whole.sources))

    def forget(self, hashes: set[str]) -> None:
        """From the next revision on."""
        self._head = self._after(EntryChanges({}, {}, hashes, set()), self._head)

    def revised(
        self,
        manifest: Manifest,
        difference: EntryChanges,
        whole: Callable[[], Manifest],
        *,
        is_urgent: bool,
    ) -> Revision:
        """While files are waiting to be sent, a new base waits a little longer."""
        heading = replace(manifest, files={}, sources={}, version=VERSION).renamed(self.hashed)
        if self._head.difference().size + difference.size <= _ENTRIES * (2 if is_urgent else 1):
            head = self._after(difference.renamed(self.hashed), heading)
            return Revision(head, head.encode(), None)
        entries = whole().renamed(self.hashed)
        data, last = Manifest(entries.files, sources=entries.sources).encode(), self._head.base
        base = _Base(last is not None and not last.slot, digest(data), len(data))
        head = _RecordHead(**asdict(heading), base=base)
        return Revision(head, head.encode(), data)

    def _after(self, difference: EntryChanges, heading: Manifest) -> _RecordHead:
        base, total = self._head.base, self._head.difference().then(difference)
        entries = total._asdict() if base else {"files": total.files, "sources": total.sources}
        return _RecordHead(**asdict(heading) | entries | {"base": base})

    def write(self, revision: Revision) -> None:
        if revision.base_data and (base := revision.head.base):
            self._store.put_record(BASE_FILES[base.slot], revision.base_data)
        self._store.put_record(MANIFEST_FILE, revision.data)
        self._head, self._data = revision.head, revision.data
