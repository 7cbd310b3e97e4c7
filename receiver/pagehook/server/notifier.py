"""Handing notices to the owner's `notify` command, each until it has been taken once."""

import logging
import threading
from datetime import UTC, datetime, timedelta

from pagehook.project.current_settings import CurrentSettings
from pagehook.project.folders import Folders
from pagehook.project.journal import Journal
from pagehook.project.settings import Command
from pagehook.senders.table import BUILT_IN
from pagehook.server.health import Health
from pagehook.system.backoff import Backoff
from pagehook.system.commands import run_command
from pagehook.system.tasks import Task, reason_of

log = logging.getLogger("pagehook")

_COMMAND_SECONDS = 60
_TURN_SECONDS = 3  # after which the next notice goes ahead beside a slow one
_AT_ONCE = 8
_POLL_SECONDS = 5  # other processes post notices too
_SILENCE_CHECK_SECONDS = 3600


class Notifier(Task):
    """A notice that fails or hangs holds up no other: new ones go first, and retries take turns."""

    title = "Notifying"

    def __init__(self, folders: Folders, settings: CurrentSettings, health: Health) -> None:
        super().__init__()
        self._folders = folders
        self._settings = settings
        self._notices = health.notices
        self._part = health.part("notify", self._notices.are_wanted)
        health.on_notice = self.nudge
        self._lock = threading.Lock()
        self._command: Command = ""
        self._running: set[str] = set()
        self._failed: dict[str, str] = {}  # the reasons, in the order of their next tries
        self._retries = Backoff()  # shared, so that a broken command is not run for every notice
        self._has_worked = False

    def run(self) -> float:
        command = self._settings.get().notify
        with self._lock:
            waiting = dict.fromkeys(self._notices.waiting() if command else [])
            if command != self._command:
                self._command = command
                self._retries.reset()
            self._failed = {name: why for name, why in self._failed.items() if name in waiting}
            if reason := next(iter(self._failed.values()), ""):
                self._part.failed(reason, subject=None)
            elif not waiting or self._has_worked:
                self._part.works()
            pause = self._retries.seconds_left()
            due = [name for name in waiting if name not in self._failed]
            due += [] if pause else self._failed
            name = next((name for name in due if name not in self._running), None)
            if name is None or len(self._running) >= _AT_ONCE:
                return min(pause or _POLL_SECONDS, _POLL_SECONDS)
            self._running.add(name)
        thread = threading.Thread(target=self._tell, args=(name, command), daemon=True)
        thread.start()
        thread.join(_TURN_SECONDS)
        return 0

    def retry_now(self) -> None:
        self._retries.reset()
        super().retry_now()

    def _tell(self, name: str, command: Command) -> None:
        reason = ""
        try:
            notice = self._notices.read(name)
            run_command(command, self._folders.root, stdin=notice, seconds=_COMMAND_SECONDS)
        except Exception as error:
            reason = f"{reason_of(error)} (for private/notices/{name}.json)"
            log.error("The notify command failed: %s", reason)
        with self._lock:
            self._running.remove(name)
            self._failed.pop(name, None)
            if reason:
                self._failed[name] = reason
                self._retries.fail()
            else:
                self._notices.mark_told(name)
                self._retries.reset()
                self._has_worked = True
        self.nudge()


class SilenceCheck(Task):
    title = "Checking for silence"

    def __init__(self, journal: Journal, settings: CurrentSettings, health: Health) -> None:
        super().__init__()
        self._journal = journal
        self._settings = settings
        self._health = health

    def run(self) -> float:
        days = self._settings.get().silence_days
        last = self._journal.last_contact() if days and self._health.notices.are_wanted() else None
        if last and datetime.fromisoformat(last.time) < datetime.now(UTC) - timedelta(days):
            for sender in BUILT_IN.values():
                if text := sender.when_silent.format(day=last.time[:10]):
                    self._health.tell("silence", last.time, text)
        return _SILENCE_CHECK_SECONDS
