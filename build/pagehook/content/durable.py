"""Writes that survive a crash or a power cut."""

import os
import threading
from pathlib import Path


class ChangedMeanwhileError(OSError):
    """Someone saved the file between our reading and our writing it."""


def read_if_present(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def write_durably(path: Path, data: bytes, *, replacing: bytes | None = None) -> None:
    """Write the whole file or none of it. With `replacing`, only over exactly those bytes."""
    _make_folder(path.parent)
    temporary = path.with_name(f".{os.getpid()}-{threading.get_ident()}.tmp")
    try:
        with temporary.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        # Editors take no lock, so look again at the last moment.
        if replacing is not None and path.read_bytes() != replacing:
            raise ChangedMeanwhileError(f"{path.name} was saved by someone else just now")
        temporary.replace(path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise
    sync_folder(path.parent)


def remove_durably(path: Path) -> None:
    path.unlink(missing_ok=True)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        sync_folder(folder.parent)
