"""The output folder: files are replaced whole, and only when their bytes change."""

import os
from collections.abc import Iterator
from pathlib import Path

import msgspec

from pagehook.hosts import host_of
from pagehook.hosts.rules import HOST_CONFIG
from pagehook.project.folders import Folders
from pagehook.project.settings import Settings
from pagehook.site.disk.records import NO_FILE
from pagehook.system.digests import digest
from pagehook.system.durable import read_if_present
from pagehook.system.files import remove_file, replace_file, walk


class ForeignFileError(Exception):
    """Someone else's file is where ours would go."""


class Written(msgspec.Struct, gc=False):
    digest: str
    stamp: int
    changed: bool
    rescued: str = ""  # where we kept what someone had put in our file's place


def output_stamp(stat: os.stat_result) -> int:
    return hash((stat.st_size, stat.st_mtime_ns))


class Output:
    def __init__(self, folders: Folders, settings: Settings) -> None:
        self._folders = folders
        self._name = settings.output
        self.stored = host_of(settings).stored
        self.folder = folders.destination(settings.output, "output")
        self._root = str(self.folder)

    def path(self, file: str) -> str:
        if file.startswith(HOST_CONFIG):
            return f"{self._folders.host_config}/{file.removeprefix(HOST_CONFIG)}"
        return f"{self._root}/{file}"

    def label(self, file: str) -> str:
        return file[1:] if file.startswith(HOST_CONFIG) else f"{self._name}/{file}"

    def files(self) -> Iterator[tuple[str, os.stat_result]]:
        yield from walk(self._root, ".git".__eq__)
        yield from walk(str(self._folders.host_config), prefix=HOST_CONFIG)

    def stamp(self, file: str) -> int:
        """0 if it is missing."""
        try:
            return output_stamp(os.stat(self.path(file)))
        except OSError:
            return 0

    def read(self, file: str) -> bytes:
        return read_if_present(Path(self.path(file))) or b""

    def write(
        self,
        file: str,
        data: bytes,
        last_digest: str | None = None,
        last_stamp: int | None = None,
        *,
        owned: bool = True,
    ) -> Written:
        path = self.path(file)
        new_digest = digest(data)
        if last_digest == NO_FILE:
            return Written(new_digest, output_stamp(replace_file(path, data)), True)
        try:
            if last_digest and last_stamp and output_stamp(os.stat(path)) == last_stamp:
                # It is as we left it, so there is no need to read it.
                if new_digest == last_digest:
                    return Written(new_digest, last_stamp, False)
                stat = replace_file(path, data, overwrites=True)
                return Written(new_digest, output_stamp(stat), True)
            with open(path, "rb", buffering=0) as existing:
                old = existing.readall()
                if old == data:
                    return Written(new_digest, output_stamp(os.fstat(existing.fileno())), False)
        except FileNotFoundError:
            old = b""
        if not owned:
            raise ForeignFileError
        rescued = self._rescue(file, old, last_digest)
        return Written(
            new_digest, output_stamp(replace_file(path, data, overwrites=bool(old))), True, rescued
        )

    def _rescue(self, file: str, data: bytes, last_digest: str | None) -> str:
        """Keep what someone has put in our file's place. A crash leaves only zeros there."""
        if not last_digest or not data.strip(b"\0") or digest(data) == last_digest:
            return ""
        kept = self._folders.private / "replaced" / digest(data, 12) / Path(file).name
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(data)
        return str(kept.relative_to(self._folders.root))

    def remove(self, file: str, last_digest: str | None = None) -> bool:
        if last_digest:
            self._rescue(file, self.read(file), last_digest)
        stop = self._folders.root if file.startswith(HOST_CONFIG) else self.folder
        return remove_file(Path(self.path(file)), up_to=stop)
