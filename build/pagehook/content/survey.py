"""A walk through content/, which tells the sources that have changed without opening any."""

from typing import NamedTuple

from pagehook.content.acknowledged import COPIED
from pagehook.content.naming import stamp_of_naming
from pagehook.content.page_settings import permalinks_of
from pagehook.content.sources import is_draft_file, is_ignored, source_of
from pagehook.project.folders import LOST_AND_FOUND, Folders
from pagehook.project.problems import Problem
from pagehook.system.files import DANGLING, stamp_of, walk

_SOURCE_FOLDERS = (*COPIED, "pages/", "media/")


class Survey(NamedTuple):
    stamps: dict[str, int | None]  # of each source; None if one of its files cannot be reached
    companions: dict[str, list[str]]  # a source's files besides the one that it is named after
    unreadable: list[Problem]


def survey(folders: Folders) -> Survey:
    found = Survey({}, {}, [])
    stamps = found.stamps
    reasons: dict[str, str] = {}
    content = str(folders.content)
    for file, stat in walk(
        content, is_ignored, follow_links=True, on_unreadable=reasons.__setitem__
    ):
        if source := source_of(file):
            stamps[source] = (stamps.get(source) or 0) ^ stamp_of(stat)
            if file != source:
                found.companions.setdefault(source, []).append(file)
    pages = [source for source in stamps if source.startswith("pages/")]
    rules = permalinks_of(folders) if pages else []
    for source in pages:
        stamps[source] = (stamps[source] or 0) ^ stamp_of_naming(folders, source, rules)
    folders.require_content()  # it may have gone during the walk
    for name, reason in sorted(reasons.items()):
        if source := None if is_draft_file(name) else source_of(name):
            stamps[source] = None
            found.companions.setdefault(source, []).append(name)
        is_ours = source or f"{name}/" in _SOURCE_FOLDERS
        if name != LOST_AND_FOUND and (is_ours or reason != DANGLING):
            found.unreadable.append(Problem(f"content/{name}", reason))
    return found
