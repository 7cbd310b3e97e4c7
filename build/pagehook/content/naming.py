"""What decides a page's path from outside its files: a permalink, or a namesake beside it."""

import os
import time
from functools import lru_cache
from zlib import crc32

import msgspec

from pagehook.content.model.page_names import date_and_slug, split_page_name
from pagehook.content.model.permalinks import Naming, Permalink, permalink_among
from pagehook.project.folders import Folders

_CLOCK_TICK_NS = 50_000_000  # a folder this fresh could change again without its time changing


def naming_of(folders: Folders, source: str, rules: list[Permalink]) -> Naming:
    rule = permalink_among(rules, source) if rules else None
    return Naming(rule, keeps_date=not rule and _has_older_namesake(folders, source))


def stamp_of_naming(folders: Folders, file: str, rules: list[Permalink]) -> int:
    """Part of a page's stamp, so that it is read again when its path changes."""
    page = split_page_name(file)
    naming = naming_of(folders, page[0], rules) if page else ()
    return crc32(msgspec.json.encode(naming)) if any(naming) else 0


def _has_older_namesake(folders: Folders, source: str) -> bool:
    """As 2019-02-02-news.md has in 2019-01-05-news.md. One without a date counts as the oldest."""
    date, slug = date_and_slug(source)
    if not date:
        return False
    folder, _, name = source.rpartition("/")
    if name.startswith(("index.", "_index.")):
        folder = folder.rpartition("/")[0]
    path = f"{folders.content}/{folder}"
    try:
        changed = os.stat(path).st_ctime_ns
        is_fresh = changed > time.time_ns() - _CLOCK_TICK_NS
        oldest = _oldest_dates(path, time.time_ns() if is_fresh else changed)
    except OSError:
        return False
    return oldest.get(slug.lower(), date) < date


@lru_cache(maxsize=64)
def _oldest_dates(folder: str, changed: int) -> dict[str, str]:
    oldest: dict[str, str] = {}
    with os.scandir(folder) as entries:
        for entry in entries:
            is_folder = entry.is_dir()
            if page := split_page_name(f"pages/{entry.name}{'/index.md' if is_folder else ''}"):
                date, slug = date_and_slug(page[0])
                if date or not is_folder:  # a folder without one may hold only the page's images
                    oldest[slug.lower()] = min(date, oldest.get(slug.lower(), date))
    return oldest
