"""A place to deploy to, and the record of what is there."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from msgspec.structs import replace

from pagehook.hosts import is_public
from pagehook.hosts.deploy.manifest import FIRST_MANIFEST_FILE, FileState, Manifest
from pagehook.hosts.deploy.own_record import OwnRecord
from pagehook.hosts.deploy.snapshot import BeyondScopeError, Bookmark, Snapshot
from pagehook.hosts.deploy.target_record import TargetRecord
from pagehook.hosts.rules import SEARCH, is_in
from pagehook.system.digests import digest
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

    def __init__(self, snapshot: Snapshot) -> None:
        self.folders = snapshot.folders
        self.settings = snapshot.settings
        self.snapshot = snapshot
        self.scrubbed: dict[str, bytes] = {}  # to send, for files that are not from the output
        self._own_record = OwnRecord(self.folders, self.settings)
        self.own = self._own_record.read(snapshot.scope)  # as this copy left the record
        if snapshot.scope and not self.own:
            raise BeyondScopeError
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

    def save(self, bookmark: Bookmark | None = None) -> None:
        """Until a deploy ends with a bookmark, the next one will look at everything."""
        if self._own_record.is_lost and self.snapshot.scope:
            return  # a part of the record must not pass for all of it
        if self.manifest != self._saved:
            self._write_record(bookmark)
            self._saved = self.manifest.copy()
        elif bookmark:
            self._write_own(self._own_record.head, bookmark)

    def _write_record(self, bookmark: Bookmark | None) -> None:
        self._write_own("", bookmark)

    def _write_own(self, head: str, bookmark: Bookmark | None) -> None:
        is_the_same = self.seen == self.manifest.sources
        own = replace(self.manifest, sources=self.seen)
        self._own_record.write(own, head if is_the_same else "", bookmark)

    def _whole_manifest(self) -> Manifest:
        return self._own_record.completed(self.manifest) if self.snapshot.scope else self.manifest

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
    def size_of(self, file: str) -> int | None: ...

    @abstractmethod
    def put_record(self, file: str, data: bytes) -> None: ...

    def load(self) -> None:
        self._record = TargetRecord(self)
        own = self.own or Manifest()
        if self._record.is_as_left(self._own_record.head) and not own.has_predecessor:
            self.manifest, self._saved = own.copy(), own
            self._there = own  # what the target's record says
        elif self.snapshot.scope:
            raise BeyondScopeError
        elif found := self._record.read():
            self.manifest = self._named(found, own)
            self._there = self.manifest.copy()
        else:
            self.manifest, self._there = self._recovered(own), Manifest()

    def _named(self, found: Manifest, own: Manifest) -> Manifest:
        hashed, hidden = self._record.hashed, (f for f, _ in self.snapshot.contents.hidden_pages)
        names = {hashed(f): f for f in (*self.wanted, *hidden, *own.files, *own.unpurged)}
        if not found.files.keys() <= names.keys():
            names |= {hashed(file): file for file in self.listing()}
            self._record.forget(found.files.keys() - names.keys())
        return found.renamed(names.get)

    def _recovered(self, own: Manifest) -> Manifest:
        """The first version could lose track of files too, so its record is only a start."""
        from pagehook.hosts.deploy.recovery import Recovery  # seldom needed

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

    def _write_record(self, bookmark: Bookmark | None) -> None:
        manifest, record = self.manifest, self._record
        difference = manifest.since(self._there)
        revision = record.revised(
            manifest, difference, self._whole_manifest, is_urgent=not bookmark
        )
        self._write_own(revision.digest, bookmark)
        record.write(revision)
        self._there = manifest.copy()
        if manifest.has_predecessor:
            self.delete(FIRST_MANIFEST_FILE)
            manifest.has_predecessor = False
            self._write_record(bookmark)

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
        for phase in range(4):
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
    if is_in(SEARCH, file) and file.endswith("/shards.json"):  # it points to the shards' indexes
        return 3
    return 2 if file.endswith((".xml", ".txt", "-entry.json")) or not is_public(file) else 0
