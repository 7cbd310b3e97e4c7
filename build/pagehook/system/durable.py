"""Writes that survive a crash or a power cut."""

import ctypes
import errno
import os
from collections.abc import Callable, Mapping
from pathlib import Path

from pagehook.system.files import make_folder, read_bytes, replace_file, temporary_name, write_new
from pagehook.system.files import sync_path as sync_path

_AT_FDCWD, _NOREPLACE, _EXCHANGE = -100, 1, 2  # from Linux's headers
_renameat2 = getattr(ctypes.CDLL(None, use_errno=True), "renameat2", None)


class ChangedMeanwhileError(OSError):
    """Someone saved the file between our reading and our writing it."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path.name} was saved by someone else just now")


def read_if_present(path: Path | str) -> bytes | None:
    try:
        return read_bytes(path)
    except FileNotFoundError:
        return None


def write_durably(path: Path, data: bytes) -> None:
    """Write the whole file or none of it."""
    replace_file(str(path), data, durable=True)


def write_over(
    path: Path, data: bytes, *, expected: bytes | None, rescue: Callable[[Path], object]
) -> None:
    """Write durably, but only over the expected bytes; None expects no file.

    Editors take no lock, so the two files change places and we look at what came out.
    If the file is saved twice in that moment, `rescue` is given the save that has no place.
    """
    temporary = Path(temporary_name(path.parent))
    try:
        write_new(str(temporary), data, durable=True)
        is_guarded = _put_in_place(temporary, path, expected)
        # This wait also lets an editor that has the old file open begin to write.
        sync_path(path.parent)
        if is_guarded and expected is not None and read_if_present(temporary) != expected:
            _swap_back(temporary, path, data, rescue)
            raise ChangedMeanwhileError(path)
    finally:
        temporary.unlink(missing_ok=True)


def create_durably(files: Mapping[Path, bytes]) -> None:
    """Each is written whole or not at all, and never over another. The disk gets them at once."""
    temporaries = {path: Path(f"{temporary_name(path.parent)}-{n}") for n, path in enumerate(files)}
    try:
        for path, data in files.items():
            write_new(str(temporaries[path]), data, durable=True, waits=False)
        for temporary in temporaries.values():
            sync_path(temporary)
        for path in files:
            _put_in_place(temporaries[path], path, None)
            del temporaries[path]
    finally:
        for temporary in temporaries.values():
            temporary.unlink(missing_ok=True)
    for folder in {path.parent for path in files}:
        sync_path(folder)


def _put_in_place(temporary: Path, path: Path, expected: bytes | None) -> bool:
    """Whether nothing could have come between the look and the rename."""
    if read_if_present(path) != expected:
        raise ChangedMeanwhileError(path)
    try:
        is_guarded = _rename(temporary, path, _NOREPLACE if expected is None else _EXCHANGE)
    except (FileExistsError, FileNotFoundError):
        raise ChangedMeanwhileError(path) from None
    if not is_guarded:
        temporary.replace(path)
    return is_guarded


def _swap_back(saved: Path, path: Path, ours: bytes, rescue: Callable[[Path], object]) -> None:
    try:
        _rename(saved, path, _EXCHANGE)
        sync_path(path.parent)
        if read_if_present(saved) == ours:
            return
        _rename(saved, path, _EXCHANGE)  # a later save had replaced ours, and belongs there
    except FileNotFoundError:
        pass  # the editor has moved ours away, to save again
    rescue(saved)


def _rename(old: Path, new: Path, flag: int) -> bool:
    """Linux's renameat2. False, with nothing done, where the system or the disk lacks it."""
    if _renameat2 is None:
        return False
    if _renameat2(_AT_FDCWD, os.fsencode(old), _AT_FDCWD, os.fsencode(new), flag) == 0:
        return True
    number = ctypes.get_errno()
    if number in (errno.EINVAL, errno.ENOSYS, errno.EOPNOTSUPP, errno.EPERM):
        return False
    raise OSError(number, os.strerror(number), str(new))


def temporary_in(folder: Path) -> Path:
    make_folder(str(folder), durable=True)
    return Path(temporary_name(folder))


def remove_durably(path: Path) -> None:
    path.unlink(missing_ok=True)
    sync_path(path.parent)
