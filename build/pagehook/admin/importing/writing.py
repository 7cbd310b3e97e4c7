"""Putting the new files in place. Each appears whole or not at all, and none replaces another."""

import filecmp
import os
import shutil
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pagehook.admin.importing.carried import CARRIED, Carried
from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.content.catalogue import Progress
from pagehook.content.formats.metadata.strip import stripped
from pagehook.project import limits
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError
from pagehook.system.files import temporary_name


class NewFile(NamedTuple):
    origin: str  # in the old site
    text: str | None = None  # None for a copy


def write_files(
    folders: Folders,
    source: SourceFolder,
    files: dict[str, NewFile],
    carried: Carried,
    progress: Progress,
) -> Counter[str]:
    """How many were "written", were there "unchanged", were "kept" otherwise, or stay "removed"."""
    outcomes = Counter[str]()
    unfinished = set(carried.unfinished)
    for done, (name, file) in enumerate(files.items(), 1):
        progress("Writing", done, len(files))
        path = folders.root / name
        try:
            if os.path.lexists(path):
                outcome = "unchanged" if _is_same(path, source, file) else "kept"
                if outcome == "kept" and name not in carried.files:
                    source.note(
                        "Not imported: this site has another file of that name", file.origin
                    )
            elif name in unfinished:
                _write(path, source, file)
                outcome = "written"
            else:
                outcome = "removed"
                message = (
                    "It was imported before, and removed since; to get it back, delete its line"
                )
                source.note(f"{message} in content/{CARRIED}", file.origin)
            outcomes[outcome] += 1
        except ContentError as error:
            source.note(f"Not imported: {error}", file.origin)
            carried.files.pop(name, None)
    return outcomes


def _is_same(path: Path, source: SourceFolder, file: NewFile) -> bool:
    with suppress(OSError):
        if file.text is None:
            return filecmp.cmp(source.root / file.origin, path, shallow=False)
        return path.is_file() and path.read_bytes() == file.text.encode()
    return False


def _write(path: Path, source: SourceFolder, file: NewFile) -> None:
    origin = source.root / file.origin
    if file.text is None and source.size(file.origin) <= limits.IMAGE_BYTES:
        stripped(source.read(file.origin))  # an image that cannot be cleaned would fail every build
    temporary = Path(temporary_name(path.parent))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if file.text is None:
            shutil.copyfile(origin, temporary)
        else:
            temporary.write_bytes(file.text.encode())
        if not os.path.lexists(path):
            temporary.rename(path)
    except (FileExistsError, NotADirectoryError) as error:
        raise ContentError(f"a file is in the place of its folder, {error.filename}") from None
    finally:
        with suppress(OSError):
            temporary.unlink()
