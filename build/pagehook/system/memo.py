"""Results of slow steps, kept in the cache folder."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pagehook.system.code import code_stamp
from pagehook.system.digests import digest
from pagehook.system.files import is_present, read_bytes, replace_file, write_new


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
            data = self._seal(result) + b"\n" + result
            if is_present(self._path):
                replace_file(self._path, data)
            else:  # half of it has no seal, and so is as good as none
                write_new(self._path, data)
            return True
        return False

    def get(self, compute: Callable[[], bytes]) -> bytes:
        if (result := self.recall()) is None:
            self.write(result := compute())
        return result
