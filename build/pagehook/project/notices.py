"""Things the owner should hear of, kept in private/notices/ until `notify` has taken them."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress

import msgspec

from pagehook.project.documents import Document
from pagehook.project.folders import Folders
from pagehook.system.clock import now
from pagehook.system.digests import digest
from pagehook.system.durable import write_durably

_MUTED = "PAGEHOOK_MUTED"
_EVENT = "-once"


def mute_notices() -> None:
    """For a preview: neither this process nor any that it starts will queue a notice."""
    os.environ[_MUTED] = "1"


class Notices:
    """What the disk will not take is kept in memory: a full disk is news too."""

    def __init__(self, folders: Folders, are_wanted: Callable[[], bool] = lambda: True) -> None:
        self._are_wanted = are_wanted
        self._folder = folders.private / "notices"
        self._lock = threading.RLock()
        self._unwritten: dict[str, bytes] = {}
        self._told: dict[str, bool] = {}  # where the marks on disk could not be put right
        self._over: set[str] = set()  # waiting still, though their trouble has passed

    def are_wanted(self) -> bool:
        return _MUTED not in os.environ and self._are_wanted()

    def post(self, kind: str, subject: str, fields: Document, *, is_event: bool = False) -> bool:
        """Queue a notice, unless one of this kind and subject was posted before.

        An event never comes again, so no mark of it is kept once it is told.
        """
        if not self.are_wanted():
            return False
        name = f"{kind}-{digest(subject.encode(), 16)}{_EVENT if is_event else ''}"
        with self._lock:
            self._over.discard(name)
            if name in self._unwritten or self._told.get(name, name in self._marked(name)):
                return False
            data = msgspec.json.encode({"time": now()} | fields | {"kind": kind}) + b"\n"
            try:
                write_durably(self._folder / f"{name}.json", data)
                self._told.pop(name, None)
            except OSError:
                self._unwritten[name] = data
        return True

    def resolve(self, kind: str) -> None:
        """The trouble is over, so its return will be news again."""
        if not self.are_wanted():
            return
        with self._lock:
            self._over.update(name for name in self.waiting() if name.startswith(f"{kind}-"))
            for name in {*self._marked(f"{kind}-*"), *self._told} - self._over:
                if name.startswith(f"{kind}-"):
                    self._forget(name)

    def waiting(self) -> list[str]:
        """Their names, oldest first."""
        times = {}
        with self._lock:
            with suppress(OSError):
                for file in self._folder.glob("*.json"):
                    if file.stem not in self._told:
                        times[file.stem] = file.stat().st_mtime_ns
            return [*sorted(times, key=times.__getitem__), *self._unwritten]

    def read(self, name: str) -> bytes:
        return self._unwritten.get(name) or (self._folder / f"{name}.json").read_bytes()

    def mark_told(self, name: str) -> None:
        with self._lock:
            self._unwritten.pop(name, None)
            try:
                (self._folder / f"{name}.json").replace(self._folder / f"{name}.told")
            except OSError:
                self._told[name] = True
            if name in self._over or name.endswith(_EVENT):
                self._over.discard(name)
                self._forget(name)

    def _marked(self, pattern: str) -> set[str]:
        with suppress(OSError):
            files = (self._folder.glob(pattern + suffix) for suffix in (".json", ".told"))
            return {file.stem for found in files for file in found}
        return set()

    def _forget(self, name: str) -> None:
        try:
            for suffix in (".json", ".told"):
                (self._folder / f"{name}{suffix}").unlink(missing_ok=True)
            self._told.pop(name, None)
        except OSError:
            self._told[name] = False
