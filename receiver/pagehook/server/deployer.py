"""Deploying after each build, behind the deliveries and the pages."""

import logging
import math
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from pagehook.project.current_settings import CurrentSettings
from pagehook.project.folders import Folders
from pagehook.project.settings import DeploySettings
from pagehook.server import jobs
from pagehook.server.health import Health, ReportedTask
from pagehook.site.report import Report
from pagehook.system.backoff import doubled
from pagehook.system.commands import GRACE_SECONDS
from pagehook.system.durable import read_if_present
from pagehook.system.worker_process import OverdueError

if TYPE_CHECKING:
    from pagehook.hosts.deploy.run import Changes

log = logging.getLogger("pagehook")

# How long a deploy may keep newer changes waiting: thrice what deploys have taken, within these.
PATIENCE_SECONDS = (60.0, 600.0)
# Looking for files that have gone from a folder takes longer as the site grows, so it waits.
LULL_SECONDS = 5.0


class DeployTask(ReportedTask):
    title = "The deploy"

    def __init__(self, folders: Folders, settings: CurrentSettings, health: Health) -> None:
        super().__init__(health.part("deploy", lambda: settings.get().deploy.is_set))
        self._folders = folders
        self._settings = settings
        self._changed_at = self._started_changed_at = ""
        self._target = self._started_target = DeploySettings()
        self._deployed: bytes | None = None
        self._longest = 0.0
        self._restarts = 0  # in a row
        self._foreign: list[str] = []
        self._sent: tuple[str, DeploySettings] | None = None  # by the last deploy, if it worked

    def built(self, report: Report) -> None:
        """The first build after a start counts as a change, which catches the target up."""
        target = self._settings.get().deploy
        is_retargeted = target != self._target
        if report.changed_at != self._changed_at or is_retargeted:
            self._changed_at, self._target = report.changed_at, target
            self.nudge()
        # A takedown sits out no back-off: it goes through even when the rest is refused.
        if (self._is_deployed_anew() or is_retargeted or report.removed) and self.backoff.failures:
            self.retry_now()

    def _is_deployed_anew(self) -> bool:
        """As after `pagehook deploy --force`."""
        before = self._deployed
        with suppress(OSError):
            self._deployed = read_if_present(self._folders.deployed_at)
        return self._deployed != before

    def worker_seconds(self) -> float:
        """A deploy that hangs must not hold a takedown back; a slow one gets longer each time."""
        if self._target != self._started_target:
            return 0
        if self._changed_at == self._started_changed_at:
            return math.inf  # commands and requests have limits of their own
        shortest, longest = PATIENCE_SECONDS
        return doubled(min(max(shortest, 3 * self._longest), longest), self._restarts)

    def run(self) -> float | None:
        if not self._changed_at:
            return None
        is_lull = self._sent == (self._changed_at, self._target) and not self.backoff.failures
        if is_lull and not self.worker.call(
            jobs.needs_mending, self._folders, self._settings.get()
        ):
            return None
        look, self._sent = is_lull or self._sent is None, None
        if changes := self._send(look=look):
            self._sent = self._started_changed_at, self._started_target
            sent, deleted = len(changes.uploads), len(changes.deletions)
            fields = {"event": "deploy", "sent": sent, "deleted": deleted}
            log.info("Deployed: %s", changes.summary(), extra={"fields": fields})
            if changes.foreign and changes.foreign != self._foreign:
                log.warning(
                    "Not ours, so left alone at the target: %s", ", ".join(changes.foreign[:20])
                )
            self._foreign = changes.foreign
        self.part.works()
        return LULL_SECONDS if changes and not look else None

    def _send(self, *, look: bool) -> "Changes | None":
        self._restarts = 0
        while self.part.is_on():
            self._started_changed_at, self._started_target = self._changed_at, self._target
            started = time.monotonic()
            try:
                changes = self.worker.call(
                    jobs.deploy, self._folders, self._settings.get(), look=look
                )
            except OverdueError as error:
                log.warning("The deploy starts again, with what has changed since: %s", error)
                self._restarts += 1
                time.sleep(GRACE_SECONDS + 0.2)  # until its command has gone
            else:
                self._longest = max(self._longest, time.monotonic() - started)
                return changes
        return None
