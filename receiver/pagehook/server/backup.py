"""Running the owner's `backup` command soon after anything in content/ has changed."""

import logging
import time

from pagehook.project.current_settings import CurrentSettings
from pagehook.project.folders import Folders
from pagehook.project.journal import Entry, Journal
from pagehook.project.settings import Command
from pagehook.server.health import Health, ReportedTask
from pagehook.system.backoff import doubled
from pagehook.system.commands import run_command
from pagehook.system.files import is_litter, is_temporary, walk

log = logging.getLogger("pagehook")

COMMAND_SECONDS = 600  # and twice as long after each failure in a row, up to an hour
_LONGEST_SECONDS = 3600
_QUIET_SECONDS = 1
_GATHER_SECONDS = 30  # the longest wait for a burst to end
_CHECK_SECONDS = 60  # for changes that nobody told us of
_REPOSITORIES = (".git", ".hg", ".jj", ".svn", ".bzr")  # a backup changes these itself


def _is_skipped(name: str) -> bool:
    # Hidden names count, since the history is among them.
    return name in _REPOSITORIES or is_temporary(name) or is_litter(name.lstrip("."))


class BackupTask(ReportedTask):
    title = "The backup"

    def __init__(self, folders: Folders, settings: CurrentSettings, health: Health) -> None:
        super().__init__(health.part("backup", lambda: bool(settings.get().backup)))
        self._folders = folders
        self._settings = settings
        self._command: Command = ""
        self._saved: int | None = None  # the stamp of what the command last got
        self._nudged_at = 0.0

    def changed(self, look: bool) -> None:
        if self._command:
            self._nudged_at = time.monotonic()
            self.nudge()
        if look and self._settings.get().backup != self._command:
            self.retry_now()

    def _stamp(self) -> int:
        self._folders.require_content()
        files = walk(str(self._folders.content), _is_skipped, follow_links=True)
        # Not the change time, which a backup by hard links alters.
        return sum(hash((name, s.st_size, s.st_mtime_ns, s.st_ino)) for name, s in files)

    def run(self) -> float | None:
        command = self._settings.get().backup
        if command != self._command:
            self._command, self._saved = command, None
        if command and self._stamp() != self._saved:
            self._let_burst_gather()
            stamp, self._saved = self._stamp(), None
            seconds = min(doubled(COMMAND_SECONDS, self.backoff.failures), _LONGEST_SECONDS)
            run_command(command, self._folders.root, seconds=seconds)
            self._saved = stamp
            Journal(self._folders).add(Entry("backup", "done"))
            log.info("Backed up", extra={"fields": {"event": "backup"}})
        self.part.works()
        return _CHECK_SECONDS if command else None

    def _let_burst_gather(self) -> None:
        deadline = time.monotonic() + _GATHER_SECONDS
        while (pause := min(self._nudged_at + _QUIET_SECONDS, deadline) - time.monotonic()) > 0:
            time.sleep(pause)
