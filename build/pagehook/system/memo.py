"""Results of slow steps, kept in the cache folder."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pagehook.system.code import code_stamp
from pagehook.system.digests import digest
from pagehook.system.files import read_bytes, replace_file


class Memo:
    """One result per subject, so the folder grows with the site and not with its history."""

    def __init__(self, cache: Path, subject: str, inputs: str) -> None:
        self._path = f"{cache}/memo/{digest(subject.encode())}"
        self._inputs = f"{code_stamp()}{inputs}".encode()

    def _seal(self, result: bytes) -> bytes:
        return digest(self._inputs + result).encode()

    def recall(self) -> bytes | None:
        with suppress(OSError):
            seal, _, result = read_bytes(self._path).partition(b"\n")
            if seal == self._seal(result):
                return result
        return None

    def write(self, result: bytes) -> bool:
        with suppress(OSError):  # it is only a cache
            replace_file(self._path, self._seal(result) + b"\n" + result)
            return True
        return False

    def get(self, compute: Callable[[], bytes]) -> bytes:
        if (result := self.recall()) is None:
            self.write(result := compute())
        return result
