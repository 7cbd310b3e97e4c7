"""Rendering and writing outputs, in this process or in a worker."""

import errno
import gc
import os
import sqlite3
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Any

import msgspec

from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError, Problem
from pagehook.site.disk.ledger import Ledger
from pagehook.site.disk.output import ForeignFileError, Output, Written
from pagehook.site.disk.records import Retry
from pagehook.site.outputs.kinds import KINDS
from pagehook.site.outputs.redirects import place
from pagehook.site.plan.claims import Claim, Listing, Page
from pagehook.site.plan.plan import Plan
from pagehook.site.reader import SiteReader
from pagehook.site.renderer import Notes, NotYetError, Renderer
from pagehook.site.theme import locales
from pagehook.site.theme.files import Theme
from pagehook.system.database import CacheLostError
from pagehook.system.files import read_ahead

_BYTES_IN_STEP = 4_000_000  # of sources; their pages take several times as much memory
_NO_NOTES = Notes()
_RENDERERS = {kind.claim: kind.render for kind in KINDS}

_Running = tuple[Notes, list[str], Iterator[None]]  # with what it has read, and its other steps


class Job(msgspec.Struct, gc=False):
    """An output to render, and its file as we left it."""

    key: str
    turn: int
    is_owned: bool
    digest: str | None
    stamp: int | None


class Result(msgspec.Struct, gc=False):
    key: str
    is_page: bool = False  # an article's, or a listing
    written: Written | None = None
    retry: Retry | None = None
    reads: str = ""
    notes: Notes | None = None


@dataclass
class Round:
    """One pass over the pending outputs, during which the plan stands still."""

    folders: Folders
    theme: Theme
    defers: bool
    unbuilt: set[str]  # the keys of pages that failed, and have no last good file
    identity: str  # the ledger's
    books: tuple[Ledger, Plan] | None
    _renderer: Renderer | None = field(default=None, init=False)
    _is_large: bool = field(default=False, init=False)
    _parent: int = field(default_factory=os.getpid, init=False)

    def __getstate__(self) -> dict[str, Any]:
        """A worker that is not forked reads the plan from the ledger."""
        return vars(self) | {"books": None, "_is_large": self.books and self.books[1].is_large}

    def __call__(self, jobs: Sequence[Job]) -> list[Result]:
        renderer, output = self._start(), self._output
        plan = renderer.reader.plan
        plan.trim()
        plan.slots.prefetch(job.key for job in jobs)
        if self._is_large:  # its sources are more than the system may have kept since we read them
            pages = (page for job in jobs if isinstance(page := plan.winner(job.key), Page))
            sources = dict.fromkeys(file for page in pages for file in page.files)
            read_ahead(f"{self.folders.content}/{file}" for file in sources)
        results = [Result(job.key) for job in jobs]
        # An earlier turn is written before a later one is begun: a reader may be waiting for it.
        for _, pairs in groupby(zip(jobs, results, strict=True), lambda pair: pair[0].turn):
            outputs = (_render(renderer, output, *pair) for pair in pairs)
            _in_step(renderer, [(Notes(), [], steps) for steps in outputs])
        return results

    @cached_property
    def _output(self) -> Output:
        return Output(self.folders, self.theme.settings)

    def _start(self) -> Renderer:
        if self._renderer is None:
            ledger, plan = self.books or (Ledger(self.folders, KINDS), None)
            if os.getpid() != self._parent:
                gc.freeze()  # or the first collection would walk, and so copy, the whole plan
                gc.set_threshold(50_000)  # rendering makes few cycles
                # One snapshot for its life, or each commit would empty its page cache.
                ledger.database.hold_snapshot()
                if ledger.identity() != self.identity:
                    raise CacheLostError
            reader = SiteReader(plan or ledger.load().plan, self.theme.settings, self.unbuilt)
            if self._is_large:  # memory that it once filled would stay with the process
                reader.plan.slots.hold_few()
            self._renderer = Renderer(self.folders, self.theme, reader, defers=self.defers)
        return self._renderer


def warm_up(folders: Folders, theme: Theme) -> None:
    """Load once what each forked worker would load for itself."""
    from pagehook.site.theme.templates import templates_for

    templates_for(folders.cache, theme).preload()
    locales.language_name(theme.settings.default_language)
    locales.open_graph_locale(theme.settings.default_language)


def _in_step(renderer: Renderer, running: Sequence[_Running]) -> None:
    """Take each step for many outputs before the next, which keeps the CPU's caches warm."""
    reader = renderer.reader
    while running:
        unfinished, renderer.bytes_read = [], 0
        for output in running:
            renderer.notes, reader.reads, steps = output
            if next(steps, False) is None:
                unfinished.append(output)
            if renderer.bytes_read > _BYTES_IN_STEP:  # finish these before reading more
                _in_step(renderer, unfinished)
                unfinished, renderer.bytes_read = [], 0
        running = unfinished


def _render(renderer: Renderer, output: Output, job: Job, result: Result) -> Iterator[None]:
    claim, notes = renderer.reader.plan.winner(job.key), renderer.notes
    if claim is None:
        raise CacheLostError
    if file := claim.file():
        stored = output.stored(file)
        place(renderer, claim, file, stored)
        file = stored
    result.is_page = isinstance(claim, Page | Listing)
    yield
    try:
        content = _RENDERERS[type(claim)](renderer, claim)
        if isinstance(content, Generator):
            content = yield from content
            yield
        if file and content is not None:
            result.written = output.write(file, content, job.digest, job.stamp, owned=job.is_owned)
    except (sqlite3.Error, msgspec.DecodeError):
        raise  # the cache's fault, which the builder mends
    except Exception as error:  # a library that chokes on one article must not stop the others
        result.retry, problem = _explained(error, claim, output, file or "")
        notes.problems += [problem] if problem else []
        if file and notes.unfit is not None and output.read(file) == notes.unfit:
            output.remove(file)
        notes.unfit = None
    yield
    result.reads = " ".join(dict.fromkeys(renderer.reader.reads))
    result.notes = notes if notes != _NO_NOTES else None


def _explained(
    error: Exception, claim: Claim, output: Output, file: str
) -> tuple[Retry, Problem | None]:
    source = claim.origin() and f"content/{claim.origin()}"
    match error:
        case NotYetError():
            return Retry.NEXT_BUILD, None
        case ForeignFileError():
            message = "was not written by Pagehook, so it stays; delete it to get the generated one"
            return Retry.NEXT_LOOK, Problem(output.label(file), message, warning=True)
        case ContentError():
            return Retry.NEXT_EDIT, error.problem(source)
        case OSError():
            # A full disk is one problem, however many files it stops.
            file = "" if error.errno in (errno.ENOSPC, errno.EROFS, errno.EDQUOT) else file
            return Retry.NEXT_BUILD, Problem(output.label(file), f"cannot write: {error.strerror}")
    return Retry.NEXT_EDIT, Problem(source, f"cannot build {claim.address}: {error!r}")
