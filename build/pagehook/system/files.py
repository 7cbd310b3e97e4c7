"""Finding, replacing and removing files."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from errno import EACCES
from itertools import accumulate, takewhile
from pathlib import Path
from stat import S_ISDIR, S_ISREG

TEMPORARY = ".pagehook-tmp-"
DANGLING = "cannot be read: it is a link to something that does not exist"
NOT_A_FILE = "cannot be read: it is a pipe, socket or device, not a file"
_CLOCK_TICK_NS = 2_000_000_000
_READ_AHEAD_BYTES = 128 * 1024  # of each file; past that the system reads ahead by itself
_READ = os.O_RDONLY | os.O_NONBLOCK  # a pipe would wait for a writer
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
    on_unreadable: Callable[[str, str], None] = lambda name, reason: None,
) -> Iterator[tuple[str, os.stat_result]]:
    """Every file below a folder, by its name relative to it. No entry stops the walk."""
    try:
        with ExitStack() as opened:
            # With a descriptor, each stat looks up one name rather than the whole path.
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            opened.callback(os.close, descriptor)
            for entry in opened.enter_context(os.scandir(descriptor)):
                if skip(entry.name):
                    continue
                name = prefix + entry.name
                try:
                    if entry.is_file():
                        yield name, entry.stat()
                    elif not entry.is_dir():
                        exists = os.path.exists(f"{folder}/{entry.name}")
                        on_unreadable(name, NOT_A_FILE if exists else DANGLING)
                    elif not entry.is_symlink() or (
                        follow_links and not _leads_back(f"{folder}/{entry.name}")
                    ):
                        yield from walk(
                            f"{folder}/{entry.name}",
                            skip,
                            f"{name}/",
                            follow_links=follow_links,
                            on_unreadable=on_unreadable,
                        )
                except FileNotFoundError:
                    continue
                except OSError as error:
                    on_unreadable(name, why_unreadable(error))
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        on_unreadable(prefix.removesuffix("/"), why_unreadable(error))


def why_unreadable(error: OSError) -> str:
    return f"cannot be read: {error.strerror}"


def obstacle(root: Path, file: str) -> tuple[str, str] | None:
    """The entry that keeps a file from being read, and why. A deleted file has none."""
    for name in accumulate(file.split("/"), "{}/{}".format):
        path = f"{root}/{name}"
        try:
            mode = os.stat(path).st_mode
        except (FileNotFoundError, NotADirectoryError):
            return (name, DANGLING) if os.path.islink(path) else None
        except OSError as error:
            return name, why_unreadable(error)
        if not (S_ISDIR(mode) or S_ISREG(mode)):
            return name, NOT_A_FILE
        if not os.access(path, os.X_OK if S_ISDIR(mode) else os.R_OK):
            return name, why_unreadable(OSError(EACCES, os.strerror(EACCES)))
    return None


def _leads_back(link: str) -> bool:
    target = Path(link).resolve()
    return any(parent.resolve().is_relative_to(target) for parent in Path(link).parents)


def is_present(path: str) -> bool:
    """Also a link to nothing. For what is missing, this is twice as quick as `lexists`."""
    return os.access(path, os.F_OK, follow_symlinks=False)


def is_temporary(file: str) -> bool:
    return file.rpartition("/")[2].startswith(TEMPORARY)


def stamp_of(stat: os.stat_result) -> int:
    # The change time catches tools that preserve the modification time.
    return hash((stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino))


def is_settled(stat: os.stat_result) -> bool:
    """A fresher file or folder could change again without its stamp changing."""
    return stat.st_ctime_ns < time.time_ns() - _CLOCK_TICK_NS


def read_bytes(path: Path | str, check_size: Callable[[int], None] = lambda size: None) -> bytes:
    """With half the system calls of a file object, each of which lets another thread run."""
    descriptor = os.open(path, _READ)
    try:
        check_size(size := os.fstat(descriptor).st_size)
        data = os.read(descriptor, size + 1)
        while len(data) != size and (rest := os.read(descriptor, _READ_AHEAD_BYTES)):
            data += rest
        return data
    finally:
        os.close(descriptor)


def read_ahead(paths: Iterable[str]) -> None:
    """Have the disk fetch these files together, rather than each while we wait for it."""
    for path in paths if hasattr(os, "posix_fadvise") else ():
        with suppress(OSError):  # whoever reads it will say what is wrong
            descriptor = os.open(path, _READ)
            try:
                os.posix_fadvise(descriptor, 0, _READ_AHEAD_BYTES, os.POSIX_FADV_WILLNEED)
            finally:
                os.close(descriptor)


def replace_file(
    path: str, data: bytes, *, overwrites: bool = False, durable: bool = False
) -> os.stat_result:
    """Readers see the old file or the new one. Only a `durable` one outlasts a power cut."""
    folder = path[: path.rindex("/")]
    temporary = temporary_name(folder)
    try:
        stat = write_new(temporary, data, reserve=overwrites, durable=durable)
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise
    if durable:
        sync_path(folder)
    return stat


def temporary_name(folder: Path | str) -> str:
    return f"{folder}/{TEMPORARY}{os.getpid()}-{threading.get_ident()}"


def write_new(
    path: str, data: bytes, *, reserve: bool = False, durable: bool = False, waits: bool = True
) -> os.stat_result:
    """The first half of an atomic write: a file that nobody looks at yet.

    Unless it `waits`, a durable one is only on its way to the disk, and the caller syncs it.
    """
    try:
        descriptor = os.open(path, _CREATE, 0o666)
    except FileNotFoundError:
        make_folder(os.path.dirname(path), durable=durable)
        descriptor = os.open(path, _CREATE, 0o666)
    try:
        if reserve and data and hasattr(os, "posix_fallocate"):
            # Otherwise ext4 starts writing the file to disk inside a rename over another.
            with suppress(OSError):
                os.posix_fallocate(descriptor, 0, len(data))
        written = 0
        while written < len(data):
            written += os.write(descriptor, data[written:])
        if durable and waits:
            os.fsync(descriptor)
        elif durable and hasattr(os, "posix_fadvise"):
            os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)  # this starts the write
        return os.fstat(descriptor)
    finally:
        os.close(descriptor)


def make_folder(folder: str, *, durable: bool) -> None:
    parent = os.path.dirname(folder)
    if not os.path.exists(parent):
        make_folder(parent, durable=durable)
    with suppress(FileExistsError):
        os.mkdir(folder)
    if durable:
        sync_path(parent)


def sync_path(path: Path | str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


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
