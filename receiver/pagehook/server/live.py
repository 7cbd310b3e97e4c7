"""The live builder: builds on every change, in a process of its own."""

import logging
import threading
import time
from collections.abc import Callable

from pagehook.content.folders import Folders
from pagehook.content.problems import Problem
from pagehook.server import side_jobs
from pagehook.server.chore import Chore
from pagehook.server.side_process import SideProcess
from pagehook.site.results import Report

log = logging.getLogger("pagehook")

_BURST = 3  # changes during one build
_QUIET_SECONDS = 0.05
_GATHER_SECONDS = (1, 10)  # the bounds of the longest wait for a burst to end


class LiveBuilder:
    def __init__(
        self,
        folders: Folders,
        on_built: Callable[[Report], None] = lambda _: None,
        on_failure: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._folders = folders
        self._on_built = on_built
        self._on_failure = on_failure
        self._process = SideProcess(niceness=10)  # answering comes first
        self._background = SideProcess(niceness=10)
        self.chore = Chore("The build", self._build, on_failure=self._failed)
        self._slow_chore = Chore("Preparing long articles", self._prepare, patient=True)
        self._indexer = SideProcess(niceness=10)
        self._search_chore = Chore("The search index", self._index, patient=True)
        self._search_is_stale = False
        self._lock = threading.Lock()
        self._changes = 0
        self._last_seconds = 0.0
        self._scan = self._look = True
        self._slow: set[str] = set()
        self.problems: list[Problem] = []
        self.edition = 0  # rises whenever a reader would see something else

    def start(self) -> None:
        for chore in (self.chore, self._slow_chore, self._search_chore):
            chore.start()

    def stop(self) -> None:
        for chore in (self.chore, self._slow_chore, self._search_chore):
            chore.stop()
        for process in (self._process, self._background, self._indexer):
            process.stop()

    def nudge(self, look: bool = False) -> None:
        with self._lock:
            self._changes += 1
            self._look |= look
        self.chore.nudge()

    def _let_burst_gather(self) -> None:
        """A lone delivery is built at once. Only when they pile up is it worth waiting for more."""
        # Each build redoes the same hubs and neighbours, so few large ones finish sooner.
        shortest, longest = _GATHER_SECONDS
        deadline = time.monotonic() + min(max(shortest, 3 * self._last_seconds), longest)
        seen = _BURST - 1
        while self._changes > seen and time.monotonic() < deadline:
            seen = self._changes
            time.sleep(_QUIET_SECONDS)

    def _build(self) -> None:
        self._let_burst_gather()
        with self._lock:
            scan, look, self._changes, self._look = self._scan, self._look, 0, False
        report = self._process.call(side_jobs.build, self._folders, scan=scan, look=look)
        self._scan, self._last_seconds = False, report.seconds
        if scan or report.rendered or report.written or report.removed:
            fields = {"event": "build"} | report.figures()
            log.info("%s", report.summary(), extra={"fields": fields})
        for problem in sorted(set(report.problems) - set(self.problems)):
            log.log(logging.WARNING if problem.warning else logging.ERROR, "%s", problem)
        self._show(report.problems, changed=bool(report.written or report.removed))
        if report.slow:
            with self._lock:
                self._slow |= report.slow
            self._slow_chore.nudge()
        self._search_is_stale = report.search_is_stale
        if report.search_is_stale:
            self._search_chore.nudge()
        self._on_built(report)

    def _failed(self, reason: str) -> None:
        self._look = True
        self._show([Problem("", reason)], changed=False)
        self._on_failure(reason)

    def _show(self, problems: list[Problem], *, changed: bool) -> None:
        changed |= problems != self.problems
        self.problems = problems
        self.edition += changed

    def _index(self) -> None:
        if self._search_is_stale:
            self._indexer.call(side_jobs.index, self._folders)
            self._search_is_stale = False  # until the build that publishes it says otherwise
            self.nudge()

    def _prepare(self) -> None:
        with self._lock:
            sources, self._slow = self._slow, set()
        if sources:
            self._background.call(side_jobs.prepare, self._folders, sources)
            self.nudge()
