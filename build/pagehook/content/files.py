"""Finding, replacing and removing files."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

TEMPORARY = ".pagehook-tmp-"
_CREATE = os.O_WRONLY | os.O_CREAT | os.O_TRUNC


def is_litter(name: str) -> bool:
    """What editors, sync tools and operating systems leave beside real files."""
    return (
        name.startswith((".", "#", "~"))
        or name.endswith(("~", ".tmp", ".swp", ".bak", ".orig", "___"))
        or name in ("Thumbs.db", "desktop.ini")
    )


def walk(
    folder: str,
    skip: Callable[[str], bool] = is_litter,
    prefix: str = "",
    *,
    follow_links: bool = False,
) -> Iterator[tuple[str, os.stat_result]]:
    """Every file below a folder, by its name relative to it."""
    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    except (FileNotFoundError, NotADirectoryError):
        return
    try:
        # With a descriptor, each stat looks up one name rather than the whole path.
        with os.scandir(descriptor) as entries:
            for entry in entries:
                name = entry.name
                if skip(name):
                    continue
                if entry.is_file():
                    try:
                        yield prefix + name, entry.stat()
                    except FileNotFoundError:
                        continue
                elif entry.is_dir(follow_symlinks=follow_links):
                    inner = f"{folder}/{name}"
                    if not (entry.is_symlink() and _leads_back(inner)):
                        yield from walk(inner, skip, f"{prefix}{name}/", follow_links=follow_links)
    finally:
        os.close(descriptor)


def _leads_back(link: str) -> bool:
    target = Path(link).resolve()
    return any(parent.resolve().is_relative_to(target) for parent in Path(link).parents)


def is_temporary(file: str) -> bool:
    return file.rpartition("/")[2].startswith(TEMPORARY)


def stamp_of(stat: os.stat_result) -> int:
    # The change time catches tools that preserve the modification time.
    return hash((stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino))


def replace_file(path: str, data: bytes, *, overwrites: bool = False) -> os.stat_result:
    """Readers see the old file or the new one. Nothing is synced: use it for what can be remade."""
    folder = path[: path.rindex("/")]
    temporary = f"{folder}/{TEMPORARY}{os.getpid()}-{threading.get_ident()}"
    try:
        descriptor = os.open(temporary, _CREATE, 0o666)
    except FileNotFoundError:
        os.makedirs(folder, exist_ok=True)
        descriptor = os.open(temporary, _CREATE, 0o666)
    try:
        try:
            if overwrites and data and hasattr(os, "posix_fallocate"):
                # Otherwise ext4 starts writing the file to disk inside the rename.
                with suppress(OSError):
                    os.posix_fallocate(descriptor, 0, len(data))
            written = 0
            while written < len(data):
                written += os.write(descriptor, data[written:])
            stat = os.fstat(descriptor)
        finally:
            os.close(descriptor)
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise
    return stat


def remove_file(path: Path, *, up_to: Path) -> bool:
    """Remove a file, and the folders that this leaves empty."""
    existed = path.is_file()
    if existed:
        path.unlink()
    with suppress(OSError):
        for folder in takewhile(up_to.__ne__, path.parents):
            folder.rmdir()
    return existed


def remove_temporaries(folder: Path) -> None:
    """What a process was writing when it was killed."""
    for file in [file for file, _ in walk(str(folder), ".git".__eq__) if is_temporary(file)]:
        remove_file(folder / file, up_to=folder)
