"""Files that mark other pages: Hugo's index pages with a `cascade`, and Eleventy's data files."""

import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate, product

from pagehook.content.model.markers import UNMARKED, Marks
from pagehook.content.model.page_names import split_page_name
from pagehook.project import limits
from pagehook.project.folders import Folders
from pagehook.system.files import is_present, is_settled, stamp_of

_DATA = tuple(f".11tydata.{extension}" for extension in ("json", "js", "cjs", "mjs"))


def reach_of(source: str) -> str:
    """How the names begin of the pages that a source could mark; "" if it can mark none."""
    if not source.startswith("pages/"):
        return ""
    folder, _, name = source.rpartition("/")
    own = folder.rpartition("/")[2]
    stem = name.rpartition(".11tydata.")[0] if name.endswith(_DATA) else ""
    if name == f"{own}.json" or stem == own or re.fullmatch(r"_?index\.(md|markdown|html)", name):
        return f"{folder}/"
    return stem and f"{folder}/{stem}."


def files_above(folders: Folders, files: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Those that could mark a page, each with the language that it speaks for; "" is all."""
    content, stamps = str(folders.content), dict[str, int]()
    for file in files:
        if page := split_page_name(file):
            stem = page[0].rpartition(".")[0]
            language = file.rpartition(".")[0].removeprefix(stem)  # as it is spelt, like ".pt-br"
            for folder in accumulate(stem.split("/")[:-1], "{}/{}".format):
                if folder not in stamps:
                    stamps[folder] = _stamp(f"{content}/{folder}")
                for name in _marking_all(content, folder, language, stamps[folder]):
                    yield name, page[1]
            if not language and _may_hold_data(f"{content}/{folder}", stamps[folder]):
                yield from ((name, page[1]) for name in _present(content, stem, _DATA))


def _stamp(path: str) -> int:
    """A new and negative one each time, for what is fresh or missing."""
    now = -time.time_ns()
    try:
        stat = os.stat(path)
    except OSError:
        return now
    return abs(stamp_of(stat)) if is_settled(stat) else now


@lru_cache(maxsize=256)
def _marking_all(content: str, folder: str, language: str, stamp: int) -> list[str]:
    """Those that mark every page in the folder. Each of its pages asks several times."""
    pages = product(("_index", "index"), ("md", "markdown", "html"))
    names = [f"{index}{language}.{extension}" for index, extension in pages]
    if not language:
        names += [folder.rpartition("/")[2] + ending for ending in (".json", *_DATA)]
    return _present(content, f"{folder}/", names)


@lru_cache(maxsize=256)
def _may_hold_data(folder: str, stamp: int) -> bool:
    """One listing spares each page four look-ups, unless each would need a listing of its own."""
    with suppress(OSError):
        return stamp < 0 or ".11tydata." in "/".join(os.listdir(folder)).lower()
    return True


def _present(content: str, start: str, endings: Iterable[str]) -> list[str]:
    return [start + ending for ending in endings if is_present(f"{content}/{start}{ending}")]


def inherited_marks(folders: Folders, files: Iterable[str]) -> dict[str, Marks]:
    """What the files above a page say about it, by language."""
    found: dict[str, Marks] = {}
    for name, lang in files_above(folders, files):
        if (marks := marks_passed_on(folders, name)) != UNMARKED:
            found[lang] = found.get(lang, UNMARKED) | marks
    return found


def marks_passed_on(folders: Folders, file: str) -> Marks:
    path = f"{folders.content}/{file}"
    if not os.path.isfile(path):  # opening a pipe would wait for ever
        return UNMARKED
    with suppress(OSError):
        return _marks_of_file(path, _stamp(path))
    return UNMARKED


@lru_cache(maxsize=256)
def _marks_of_file(path: str, stamp: int) -> Marks:
    with open(path, "rb") as opened:
        size = min(os.path.getsize(path), limits.FILE_BYTES)
        data = opened.read(size).replace(b"\0", b"")  # without its zeros, UTF-16 reads as ASCII
    if (is_data := path.endswith((".json", *_DATA))) or b"cascade" in data.lower():
        return _marks_in(data, is_data=is_data)
    return UNMARKED


@lru_cache(maxsize=16)
def _marks_in(data: bytes, *, is_data: bool) -> Marks:
    from pagehook.content.formats import loose_front_matter, loose_json  # slow to import

    text = data.decode("utf-8-sig", errors="ignore")
    marks = loose_json.data_file_marks(text) if is_data else loose_front_matter.cascade_marks(text)
    # A marker that cannot be read hides the pages below, but is no fault of theirs.
    return Marks(draft=marks.hidden, starts=marks.starts, ends=marks.ends)
