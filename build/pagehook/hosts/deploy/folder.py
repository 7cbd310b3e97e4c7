"""A folder, such as a web server's root or a git checkout."""

import os
from collections.abc import Collection
from pathlib import Path

from pagehook.content.durable import read_if_present, write_durably
from pagehook.content.files import remove_file, remove_temporaries, replace_file
from pagehook.hosts.deploy.manifest import MANIFEST_FILE, Entry, Snapshot
from pagehook.hosts.deploy.target import Done, FileByFile
from pagehook.hosts.rules import HOST_CONFIG


class FolderTarget(FileByFile):
    threads = 1  # a local disk gains nothing from more

    def __init__(self, snapshot: Snapshot, folder: Path) -> None:
        super().__init__(snapshot)
        self._folder = folder

    def wanted(self) -> dict[str, Entry]:
        files = self.snapshot.files
        return {file: entry for file, entry in files.items() if not file.startswith(HOST_CONFIG)}

    def read_manifest(self) -> bytes | None:
        return read_if_present(self._folder / MANIFEST_FILE)

    def write_manifest(self, data: bytes) -> None:
        write_durably(self._folder / MANIFEST_FILE, data)

    def _has(self, file: str) -> bool:
        return os.path.lexists(f"{self._folder}/{file}")

    def foreign(self, new: Collection[str]) -> set[str]:
        def is_same(file: str) -> bool:
            path = self._folder / file
            return path.is_file() and path.read_bytes() == self.read(file)[0]

        return {file for file in new if self._has(file) and not is_same(file)}

    def lost(self, deployed: Collection[str]) -> set[str]:
        return {file for file in deployed if not self._has(file)}

    def apply(self, uploads: list[str], deletions: list[str], done: Done) -> None:
        remove_temporaries(self._folder)
        super().apply(uploads, deletions, done)

    def put(self, file: str, data: bytes) -> None:
        replace_file(f"{self._folder}/{file}", data)

    def delete(self, file: str) -> None:
        remove_file(Path(f"{self._folder}/{file}"), up_to=self._folder)
