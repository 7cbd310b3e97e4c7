"""Files that mark other pages: Hugo's index pages with a `cascade`, and Eleventy's data files."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate, product

from pagehook.content.model.markers import UNMARKED, Marks
from pagehook.content.model.page_names import split_page_name
from pagehook.project import limits
from pagehook.project.folders import Folders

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
    for file in files:
        if page := split_page_name(file):
            for name in _names_above(file, page[0]):
                if os.path.lexists(f"{folders.content}/{name}"):
                    yield name, page[1]


def _names_above(file: str, source: str) -> Iterator[str]:
    stem = source.rpartition(".")[0]
    language = file.rpartition(".")[0].removeprefix(stem)  # as it is spelt, such as ".pt-br"
    for folder in accumulate(source.split("/")[:-1], "{}/{}".format):
        for index, extension in product(("_index", "index"), ("md", "markdown", "html")):
            yield f"{folder}/{index}{language}.{extension}"
        if not language:
            own = f"{folder}/{folder.rpartition('/')[2]}"
            yield from (own + ending for ending in (".json", *_DATA))
    if not language:
        yield from (stem + ending for ending in _DATA)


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
    with suppress(OSError), open(path, "rb") as opened:
        size = min(os.path.getsize(path), limits.FILE_BYTES)
        data = opened.read(size).replace(b"\0", b"")  # without its zeros, UTF-16 reads as ASCII
        if (is_data := file.endswith((".json", *_DATA))) or b"cascade" in data.lower():
            return _marks_in(data, is_data=is_data)
    return UNMARKED


@lru_cache(maxsize=16)
def _marks_in(data: bytes, *, is_data: bool) -> Marks:
    from pagehook.content.formats import loose_front_matter, loose_json  # slow to import

    text = data.decode("utf-8-sig", errors="ignore")
    marks = loose_json.data_file_marks(text) if is_data else loose_front_matter.cascade_marks(text)
    # A marker that cannot be read hides the pages below, but is no fault of theirs.
    return Marks(draft=marks.hidden, starts=marks.starts, ends=marks.ends)
