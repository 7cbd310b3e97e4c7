"""A place to deploy to, and the record of what is there."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TypeVar

from msgspec.structs import replace

from pagehook.hosts import is_public
from pagehook.hosts.deploy.manifest import (
    FIRST_MANIFEST_FILE,
    MANIFEST_FILE,
    VERSION,
    FileState,
    Manifest,
    hashed_name,
)
from pagehook.hosts.deploy.recovery import Recovery
from pagehook.hosts.deploy.snapshot import Snapshot
from pagehook.system.digests import digest
from pagehook.system.durable import read_if_present, write_durably
from pagehook.system.files import stamp_of
from pagehook.system.workers import batched

T = TypeVar("T")
Outcomes = Iterator[tuple[str, str | None]]  # a file, and its digest there now; None once deleted


@dataclass(frozen=True)
class Changes:
    uploads: list[str]
    deletions: list[str]
    foreign: list[str]  # someone else's, and so left alone

    def summary(self) -> str:
        return f"{len(self.uploads):,} sent, {len(self.deletions):,} deleted"


class Target(ABC):
    threads = 1  # a local disk gains nothing from more
    mirrors = False  # it may take the whole output, so it cannot be told to change just a part
    manifest: Manifest  # set by `load`

    def __init__(self, snapshot: Snapshot, place: bytes) -> None:
        self.folders = snapshot.folders
        self.settings = snapshot.settings
        self.snapshot = snapshot
        self.scrubbed: dict[str, bytes] = {}  # to send, for files that are not from the output
        self._own_file = self.folders.private / f"deployed-{digest(place, 8)}.gz"
        self.own = Manifest.decode(read_if_present(self._own_file))  # as this copy left the record
        # A stale copy must not come to believe that it has seen what it lacks.
        self.seen = self.own.sources if self.own else {}
        self._saved: Manifest | None = None  # what every copy of the record is known to say

    @cached_property
    def wanted(self) -> dict[str, FileState]:
        return self.snapshot.files

    @cached_property
    def place(self) -> list[str]:
        """Any one of these stands for this site folder: no copy has its inodes or change times."""
        folders = self.folders
        stamps = [stamp_of(f.stat()) for f in (folders.settings, folders.env) if f.exists()]
        if folders.delivered.exists() or folders.local_url.exists():  # clones may share inodes
            stamps.append(folders.private.stat().st_ino)
        return [digest(str(stamp).encode(), 16) for stamp in stamps]

    def is_copied(self) -> bool:
        """Whether the last deploy on record was made from another folder."""
        last = self.manifest.deployer.place.split()
        return bool(last) and set(last).isdisjoint(self.place)

    @abstractmethod
    def load(self) -> None: ...

    @abstractmethod
    def fetch(self, file: str) -> bytes | None: ...

    @abstractmethod
    def apply(self, changes: Changes, kept: Collection[str]) -> Outcomes:
        """Saves the record before it touches a file."""

    def save(self) -> None:
        if self.manifest != self._saved:
            self._write_record()
            self._saved = self.manifest.copy()

    def _write_record(self) -> None:
        own = replace(self.manifest, sources=self.seen)
        write_durably(self._own_file, own.encode(compression=0))  # it never travels

    def foreign(self, new: Collection[str]) -> set[str]:
        """Those of these files, none of which we put there, that someone else did."""
        return set()

    def lost(self) -> set[str]:
        """Files that have gone from the target behind our back, where that is cheap to see."""
        return set()

    def objection(self, kept: Collection[str]) -> str:
        """Why deploying now would lose one of the pages that should be kept."""
        return ""

    def is_hidden(self, file: str) -> bool:
        """Whether this deployed file is a page that content/ says is not public."""
        state = self.manifest.files[file]
        return state.is_article and (file, state.mark) in self.snapshot.contents.hidden_pages

    def each(self, files: list[str], action: Callable[[str], T]) -> Iterator[tuple[str, T]]:
        with ThreadPoolExecutor(self.threads) as pool:
            for batch in batched(files, 20 * self.threads):
                yield from zip(batch, pool.map(action, batch), strict=True)


class FileByFile(Target):
    """It has a copy of the record too, with hashes in place of names."""

    @abstractmethod
    def put(self, file: str, data: bytes) -> None: ...

    @abstractmethod
    def delete(self, file: str) -> None: ...

    @abstractmethod
    def listing(self) -> list[str]:
        """Every file that may be there."""

    @abstractmethod
    def put_manifest(self, data: bytes) -> None: ...

    def load(self) -> None:
        self._hashed = cache(hashed_name)
        own = self.own or Manifest()
        found = Manifest.decode(self.fetch(MANIFEST_FILE))
        if found is None or found.version < VERSION:
            self.manifest = self._recovered(own)
        elif found == own.renamed(self._hashed) and not found.has_predecessor:
            self.manifest, self._saved = own.copy(), own
        else:
            self.manifest = self._named(found, own)

    def _named(self, found: Manifest, own: Manifest) -> Manifest:
        hidden = (file for file, _ in self.snapshot.contents.hidden_pages)
        names = {self._hashed(f): f for f in (*self.wanted, *hidden, *own.files, *own.unpurged)}
        if not found.files.keys() <= names.keys():
            names |= {self._hashed(file): file for file in self.listing()}
        return found.renamed(names.get)

    def _recovered(self, own: Manifest) -> Manifest:
        """The first version could lose track of files too, so its record is only a start."""
        data = self.fetch(FIRST_MANIFEST_FILE)
        first = Manifest.decode(data) or Manifest()
        listing = [file for file in self.listing() if file not in first.files]
        recovery = Recovery(self.snapshot, listing, own.files)
        return Manifest(
            recovery.ours(self.each(recovery.candidates(), self.fetch)) | first.files,
            unpurged=first.unpurged + own.unpurged,
            sources=dict(own.sources),
            has_predecessor=data is not None,
        )

    def _write_record(self) -> None:
        super()._write_record()
        self.put_manifest(self.manifest.renamed(self._hashed).encode())
        if self.manifest.has_predecessor:
            self.delete(FIRST_MANIFEST_FILE)
            self.manifest.has_predecessor = False
            self._write_record()

    def read(self, file: str) -> bytes:
        """The bytes to send, which are newer than the snapshot if a build has run."""
        if file in self.scrubbed:
            return self.scrubbed[file]
        with open(self.snapshot.path(file), "rb") as opened:
            return opened.read()

    def apply(self, changes: Changes, kept: Collection[str]) -> Outcomes:
        """Nothing is referred to before it is there, or after it has gone."""
        self.save()
        phases = {f: 2 if f in self.snapshot.redirects else _phase(f) for f in changes.uploads}
        for phase in range(3):
            yield from self.each([f for f in changes.uploads if phases[f] == phase], self._upload)
        yield from self.each([f for f in changes.deletions if _phase(f) == 1], self.delete)
        yield from self.each([f for f in changes.deletions if _phase(f) != 1], self.delete)

    def _upload(self, file: str) -> str:
        try:
            data = self.read(file)
        except FileNotFoundError:
            return ""  # a build has just removed it; the next deploy sees to that
        self.put(file, data)
        return digest(data)


def _phase(file: str) -> int:
    """Assets, then pages, then the indexes and rules that point to them."""
    if file.endswith(".html"):
        return 1
    return 2 if file.endswith((".xml", ".txt", "-entry.json")) or not is_public(file) else 0
