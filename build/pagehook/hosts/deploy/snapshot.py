"""What is to be deployed: the built site, and what content/ says of each source."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from pagehook.hosts.deploy.manifest import FileState, SourceState
from pagehook.hosts.traces import Trace
from pagehook.project.folders import Folders
from pagehook.project.settings import Settings


class Source(NamedTuple):
    name: str
    path: str
    state: SourceState  # its digest is "" if it is broken, and was never read
    traces: list[Trace]  # of its editions that are not public


class Contents(NamedTuple):
    sources: dict[str, Source]  # by mark
    deleted: set[str]  # the marks of sources that this copy of the site once had
    attachments: set[str]  # the files beside pages, as they would be named in the output
    hidden_pages: dict[tuple[str, str], str]  # their titles, by file and mark
    hidden_covers: dict[str, str]  # the mark of a cover's article, if that is not public
    aliases: Callable[[str], list[str]]  # by a source's name; only a changed one's are needed
    drafts: Callable[[], set[str]]  # the aliases of the files in drafts folders
    # What earlier deploys may have sent and content/ no longer wants, by changes since a time.
    leftovers: Callable[[int], dict[str, FileState]]


class Snapshot(NamedTuple):
    folders: Folders
    settings: Settings
    changed_at: str  # when a build last changed the output
    taken_at: int  # in ns
    files: dict[str, FileState]
    unwritten: dict[str, FileState]  # planned, but failed or yet to be rendered
    redirects: dict[str, str]  # for a bucket: by the file that has, or would have, the stub page
    cached_at: Callable[[str], list[str]]  # the addresses to purge when a file changes
    contents: Contents
    path: Callable[[str], str]
    is_spared: Callable[[str, str], bool]  # by file and mark: keep it, though it is not built now
    absent: set[str]  # the marks of broken sources that have no last good page in this output
    earlier: Callable[[], Iterator["Snapshot"]]  # of earlier commits, newest first
    awaits_search: bool
    files_if_changed: Callable[[], dict[str, FileState] | None]  # None if no build has touched it
