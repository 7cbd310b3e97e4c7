"""What a place to deploy to must be able to do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor

from pagehook.content.digests import digest
from pagehook.content.workers import batched
from pagehook.hosts.deploy.manifest import Entry, Snapshot
from pagehook.hosts.rules import is_public

Done = Callable[[str, str | None], None]  # a file, and its digest there now; None once deleted


class Target(ABC):
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot

    def wanted(self) -> dict[str, Entry]:
        return self.snapshot.files

    @abstractmethod
    def read_manifest(self) -> bytes | None: ...

    @abstractmethod
    def write_manifest(self, data: bytes) -> None: ...

    def foreign(self, new: Collection[str]) -> set[str]:
        """Those of these files, none of which we put there, that someone else did."""
        return set()

    def lost(self, deployed: Collection[str]) -> set[str]:
        """Files that have gone from the target behind our back, where that is cheap to see."""
        return set()

    def objection(self, kept: Collection[str], is_first: bool) -> str:
        """Why deploying now would lose one of the pages that should be kept."""
        return ""

    @abstractmethod
    def apply(self, uploads: list[str], deletions: list[str], done: Done) -> None: ...


class FileByFile(Target):
    threads = 16

    @abstractmethod
    def put(self, file: str, data: bytes) -> None: ...

    @abstractmethod
    def delete(self, file: str) -> None: ...

    def read(self, file: str) -> tuple[bytes, str]:
        """The bytes and their digest, which is newer than the snapshot's if a build has run."""
        with open(self.snapshot.path(file), "rb") as opened:
            data = opened.read()
        return data, digest(data)

    def apply(self, uploads: list[str], deletions: list[str], done: Done) -> None:
        """Nothing is referred to before it is there, or after it has gone."""
        with ThreadPoolExecutor(self.threads) as pool:

            def each(files: list[str], action: Callable[[str], str | None]) -> None:
                for batch in batched(files, 20 * self.threads):
                    futures = [(file, pool.submit(action, file)) for file in batch]
                    for file, future in futures:
                        done(file, future.result())

            try:
                for phase in range(3):
                    each([file for file in uploads if _phase(file) == phase], self._upload)
                for pages_first in (True, False):
                    each([f for f in deletions if (_phase(f) == 1) == pages_first], self.delete)
            finally:
                pool.shutdown(cancel_futures=True)

    def _upload(self, file: str) -> str:
        try:
            data, sent = self.read(file)
        except FileNotFoundError:
            return ""  # a build has just removed it; the next deploy sees to that
        self.put(file, data)
        return sent


def _phase(file: str) -> int:
    """Assets, then pages, then the indexes and rules that point to them."""
    if file.endswith(".html"):
        return 1
    return 2 if file.endswith((".xml", ".txt", "-entry.json")) or not is_public(file) else 0
