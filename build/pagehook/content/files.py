"""Finding files, and telling cheaply whether they changed."""

import os
from collections.abc import Callable, Iterator


def is_litter(name: str) -> bool:
    """What editors, sync tools and operating systems leave beside real files."""
    return (
        name.startswith((".", "#", "~"))
        or name.endswith(("~", ".tmp", ".swp", ".bak", ".orig", "___"))
        or name in ("Thumbs.db", "desktop.ini")
    )


def walk(
    folder: str, skip: Callable[[str], bool] = is_litter, prefix: str = ""
) -> Iterator[tuple[str, os.stat_result]]:
    """Every file below a folder, by its name relative to it. Links to folders are not entered."""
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
                elif entry.is_dir(follow_symlinks=False):
                    yield from walk(f"{folder}/{name}", skip, f"{prefix}{name}/")
    finally:
        os.close(descriptor)


def stamp_of(stat: os.stat_result) -> int:
    # The change time catches tools that preserve the modification time.
    return hash((stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino))
