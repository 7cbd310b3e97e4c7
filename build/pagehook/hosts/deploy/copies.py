"""What a command was last given, so that a page can stay on the site after it leaves the output.

The copies are hard links, which take no room: a build replaces a file, and never writes into it.
"""

import filecmp
import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pagehook.project.folders import Folders
from pagehook.system.durable import read_if_present, write_durably
from pagehook.system.files import remove_file, replace_file
from pagehook.system.locks import locked


class Copies:
    def __init__(self, folders: Folders, output: Path) -> None:
        self._folders = folders
        self._output = output
        self._folder = folders.private / "deployed"
        self._lent = folders.private / "deployed-lent"

    def is_begun(self) -> bool:
        return self._folder.exists()

    def read(self, file: str) -> bytes | None:
        return read_if_present(self._folder / file)

    def has(self, file: str) -> bool:
        return (self._folder / file).is_file() or (self._output / file).is_file()

    def add(self, folder: Path, file: str) -> None:
        _link(folder / file, self._folder / file)

    def update(self, new: Iterable[str], gone: Iterable[str], scrubbed: dict[str, bytes]) -> None:
        for file in gone:
            remove_file(self._folder / file, up_to=self._folder)
        for file in new:
            with suppress(FileNotFoundError):  # a build has just removed it
                self.add(self._output, file)
        for file, data in scrubbed.items():
            replace_file(f"{self._folder}/{file}", data)

    @contextmanager
    def lending(self, files: Collection[str]) -> Iterator[None]:
        """Put these in the output for a while, where a command that mirrors it will keep them."""
        if all((self._output / file).exists() for file in files):
            yield
            return
        with locked(self._folders.build_lock):
            absent = [f for f in files if self.has(f) and not (self._output / f).exists()]
            write_durably(self._lent, "\0".join(absent).encode())
            try:
                for file in absent:
                    _link(self._folder / file, self._output / file)
                yield
            finally:
                self.take_back(built=())

    def take_back(self, built: Collection[str]) -> None:
        """Also after a crash, when a build may since have made some of them its own."""
        for file in filter(None, (read_if_present(self._lent) or b"").decode().split("\0")):
            with suppress(FileNotFoundError):
                if file not in built and filecmp.cmp(self._folder / file, self._output / file):
                    remove_file(self._output / file, up_to=self._output)
        self._lent.unlink(missing_ok=True)


def _link(source: Path, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.unlink(missing_ok=True)
    try:
        os.link(source, copy)
    except OSError:  # another disk, or one without links
        shutil.copy2(source, copy)
