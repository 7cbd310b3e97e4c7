"""content/.history/: text that something rightly replaced."""

import shutil
from contextlib import suppress
from pathlib import Path

from pagehook.project import limits
from pagehook.project.folders import Folders
from pagehook.system.clock import now
from pagehook.system.digests import digest
from pagehook.system.durable import sync_path, temporary_in, write_durably


def name_in_history(file: str, data: bytes) -> str:
    name = Path(file)
    return f".history/{name.with_suffix('')}/{digest(data, 12)}{name.suffix}"


def copy_to_history(folders: Folders, file: str, data: bytes) -> str:
    kept = name_in_history(file, data)
    write_durably(folders.content / kept, data)
    return kept


def move_to_history(folders: Folders, file: str, path: Path | None = None) -> str:
    """Move whatever is there, so that neither a save just now nor an unreadable file is lost."""
    path = path or folders.content / file
    moved = temporary_in((folders.content / name_in_history(file, b"")).parent)
    data = _bytes_of(path) if path.is_symlink() else None  # a moved link may lead nowhere
    shutil.move(path, moved)
    sync_path(path.parent)
    if data is not None:
        moved.unlink()
        return copy_to_history(folders, file, data)
    # One that is empty may be in the middle of a save, so it too gets a name of its own.
    kept = name_in_history(file, _bytes_of(moved) or now().encode())
    moved.replace(folders.content / kept)
    sync_path(moved.parent)
    return kept


def _bytes_of(path: Path) -> bytes | None:
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= limits.FILE_BYTES:
            return path.read_bytes()
    return None
