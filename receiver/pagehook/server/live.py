"""The live builder: builds on every change and whenever a page is due, in a process of its own."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import datetime

from pagehook.content.model.schedule import build_time
from pagehook.project.folders import Folders
from pagehook.project.problems import Problem
from pagehook.server import jobs
from pagehook.server.catch_up import CatchUp
from pagehook.server.health import Health, ReportedTask
from pagehook.server.indexer import IndexTask
from pagehook.server.preparer import Preparer
from pagehook.site.report import Report

log = logging.getLogger("pagehook")

_POLL_SECONDS, _GIVE_WAY_SECONDS = 0.05, 10
_BUILD_SECONDS = 1800  # the next build resumes one that was stopped
_PAGES_PER_PROCESS = 2000  # only its end gives back the memory that large builds took


class LiveBuilder(ReportedTask):
    title = "The build"
    is_patient = False

    def __init__(
        self,
        folders: Folders,
        health: Health,
        on_built: Callable[[Report], None] | None = None,
        *,
        after: "LiveBuilder | None" = None,
    ) -> None:
        """It gives way to the builder that it runs `after`, for which a browser is waiting."""
        super().__init__(health.part("build"))
        self._folders = folders
        self._on_built = on_built
        self._after = after
        self._label = "Preview: " if folders.is_preview else ""
        self._preparer = Preparer(folders, self.nudge)
        self._indexer = IndexTask(folders, health, self.nudge)
        self._lock = threading.Lock()
        self._has_news = False
        self._rendered = 0  # by the present process
        self._catch_up = CatchUp()
        self._scan = self._look = True
        self._next_due: datetime | None = None
        self._problems: list[Problem] = []
        self.errors: list[Problem] = []
        self.revision = 0  # rises whenever a reader would see something else

    def start(self) -> None:
        super().start()
        self._preparer.start()
        self._indexer.start()

    def stop(self) -> None:
        super().stop()
        self._preparer.stop()
        self._indexer.stop()

    def nudge(self, look: bool = False) -> None:
        """`look` if more than content may have changed."""
        with self._lock:
            self._has_news = True
            self._look |= look
        super().nudge()

    def worker_seconds(self) -> float:
        return _BUILD_SECONDS

    def run(self) -> float | None:
        if self._next_due and build_time() >= self._next_due:
            self._next_due = None
            self.nudge(look=True)
        if self._has_news or self._look or self._catch_up.is_due:
            self._build()
        elif self._needs_new_process():  # after a quiet second
            self.worker.rest()
            self._rendered = 0
            self._build()  # which starts it, so that the next delivery need not
        # Each second, because one long sleep would miss a suspend or a step of the clock.
        return 1 if self._next_due or self._needs_new_process() else None

    def _needs_new_process(self) -> bool:
        """Not while the settings may be broken: only this one knows the last good ones."""
        return self._rendered > _PAGES_PER_PROCESS and all(error.file for error in self.errors)

    def _give_way(self) -> None:
        first, deadline = self._after, time.monotonic() + _GIVE_WAY_SECONDS
        while first and first.behind_seconds and not first.backoff.failures:
            if time.monotonic() > deadline:
                return
            time.sleep(_POLL_SECONDS)

    def _build(self) -> None:
        self._give_way()
        with self._lock:
            share = self._catch_up.share(has_news=self._has_news)
            scan, look, self._has_news, self._look = self._scan, self._look, False, False
        started = time.monotonic()
        report = self.worker.call(jobs.build, self._folders, scan=scan, look=look, catch_up=share)
        self._scan = False
        self._rendered += report.rendered
        self._catch_up.built(report)
        if report.is_lagging:
            super().nudge()
        report.problems += self._preparer.take(report.deferred, as_of=started)
        if scan or report.rendered or report.written or report.removed:
            fields = {"event": "preview" if self._label else "build"} | report.figures()
            log.info("%s%s", self._label, report.summary(), extra={"fields": fields})
        told = {*self._problems, *(self._after._problems if self._after else ())}
        for problem in sorted(set(report.problems) - told):
            log.log(logging.WARNING if problem.warning else logging.ERROR, "%s", problem)
        self._next_due = report.next_due
        self._indexer.built(report)
        if self._on_built:
            self._on_built(report)
        self._show(report.problems, changed=bool(report.written or report.removed))

    def failed(self, reason: str) -> None:
        self._look = True
        self._show([Problem("", reason)], changed=False)

    def _show(self, problems: list[Problem], *, changed: bool) -> None:
        changed |= problems != self._problems
        self._problems = problems
        self.errors = [problem for problem in problems if not problem.warning][:20]
        self.revision += changed
        if errors := "\n".join(map(str, self.errors)):
            self.part.failed(errors, subject=errors)
        else:
            self.part.works()
