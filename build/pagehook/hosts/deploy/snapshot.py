"""What is to be deployed: the built site, and what content/ says of each source."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import msgspec

from pagehook.hosts.deploy.manifest import FileState, SourceState
from pagehook.hosts.traces import Trace
from pagehook.project.folders import Folders
from pagehook.project.settings import Settings


class BeyondScopeError(Exception):
    """It takes the whole site and the whole record to decide on this deploy."""


class Bookmark(msgspec.Struct, frozen=True):
    """Where the site stood at a deploy that left the target equal to it."""

    basis: str  # the settings and the catalogue
    change: str  # the ledger's last
    serial: int  # the catalogue's
    now: float
    due: dict[str, float]  # by source: when a page of it is next to come or go
    unsent: list[str] = []  # the exceptions: foreign files, and those that a build was at
    order: int = 0  # the highest of any source


class Scope(NamedTuple):
    """All that may have changed since a bookmark."""

    since: Bookmark
    files: set[str]
    marks: set[str]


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
    scope: Scope | None  # if set, the files, redirects and contents below are only those in it
    bookmark: Bookmark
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
