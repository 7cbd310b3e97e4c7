"""A folder, such as a web server's root or a git checkout."""

import os
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pagehook.hosts.deploy.manifest import FileState
from pagehook.hosts.deploy.own_record import OwnRecord
from pagehook.hosts.deploy.snapshot import Snapshot
from pagehook.hosts.deploy.target import Changes, FileByFile, Outcomes
from pagehook.hosts.rules import HOST_CONFIG
from pagehook.hosts.s3 import bucket_of
from pagehook.project.folders import Folders
from pagehook.project.settings import Settings
from pagehook.system.durable import write_durably
from pagehook.system.files import remove_file, remove_temporaries, replace_file, walk

_LIST_FROM = 5  # files of ours in a folder; for fewer, asking about each is less work


def has_lost_files(folders: Folders, settings: Settings) -> bool:
    """Whether any has gone from the folder behind our back, if the target is one."""
    if settings.deploy.command or not settings.deploy.target or bucket_of(settings) is not None:
        return False
    top = folders.destination(settings.deploy.target, "deploy.target")
    by_folder = OwnRecord(folders, settings).names_by_folder()
    return not all(_has_all(f"{top}/{folder}", names) for folder, names in by_folder)


def _has_all(folder: str, names: list[str]) -> bool:
    if len(names) >= _LIST_FROM:
        with suppress(OSError):
            names = list(set(names).difference(os.listdir(folder)))
    return all(os.access(folder + name, os.F_OK) for name in names)


class FolderTarget(FileByFile):
    def __init__(self, snapshot: Snapshot) -> None:
        name, output = snapshot.settings.deploy.target, Path(snapshot.path(""))
        self._folder = snapshot.folders.destination(name, "deploy.target", output)
        super().__init__(snapshot)

    @cached_property
    def wanted(self) -> dict[str, FileState]:
        return {
            f: state for f, state in self.snapshot.files.items() if not f.startswith(HOST_CONFIG)
        }

    def fetch(self, file: str) -> bytes | None:
        path = self._folder / file
        return path.read_bytes() if path.is_file() else None

    def listing(self) -> list[str]:
        return [file for file, _ in walk(str(self._folder), ".git".__eq__)]

    def size_of(self, file: str) -> int | None:
        path = self._folder / file
        return path.stat().st_size if path.is_file() else None

    def put_record(self, file: str, data: bytes) -> None:
        write_durably(self._folder / file, data)

    def foreign(self, new: Collection[str]) -> set[str]:
        there = (file for file in new if os.path.lexists(f"{self._folder}/{file}"))
        return {file for file in there if self.fetch(file) != self.read(file)}

    def lost(self) -> set[str]:
        folder = str(self._folder)
        return {file for file in self.manifest.files if not os.access(f"{folder}/{file}", os.F_OK)}

    def apply(self, changes: Changes, kept: Collection[str]) -> Outcomes:
        has_ended_well = self._saved and all(state.digest for state in self._saved.files.values())
        if (changes.uploads or changes.deletions) and not has_ended_well:
            remove_temporaries(self._folder)
        return super().apply(changes, kept)

    def put(self, file: str, data: bytes) -> None:
        replace_file(f"{self._folder}/{file}", data)

    def delete(self, file: str) -> None:
        remove_file(self._folder / file, up_to=self._folder)
