"""Whether genuine deliveries can get in. No stranger can make it report a fault that is none."""

import logging
import os
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pagehook.project.expectations import expects_autopseo, needed_secrets
from pagehook.project.secrets import DELIVERY_SECRET, lacking_secret, read_secret
from pagehook.senders.events import Answer, Event, Sender
from pagehook.senders.receiver import Receiver
from pagehook.server.health import Health
from pagehook.system.durable import write_durably
from pagehook.system.tasks import Task, reason_of

log = logging.getLogger("pagehook")

MISMATCH_SECONDS = 120  # in which the owner may be pasting a new secret
_RETRIED_SECONDS = 24 * 3600  # by then a sender has given up
_CHECK_SECONDS = 2
_MOST_KEPT = 8


class _Blocked(NamedTuple):
    """A signed request that got 503."""

    event: Event
    size: int
    error: Exception
    at: float


class _Mismatch(NamedTuple):
    reason: str
    since: float


class Reception(Task):
    title = "Checking the receiver"

    def __init__(self, receiver: Receiver, health: Health, *, needs_secret: bool) -> None:
        super().__init__()
        self._receiver = receiver
        self._folders = receiver.folders
        self._needs_secret = needs_secret
        self._was_asked_for_secret = False
        self._part = health.part("receiver")
        self._lock = threading.Lock()
        self._blocked: dict[str, _Blocked] = {}
        self._mismatch: _Mismatch | None = None
        self._setup_fault: tuple[str, str] | None = None
        self._reported: tuple[str, str] | None = None
        self._site_id_file = self._folders.property_id
        self._site_id = b""
        with suppress(OSError):
            self._site_id = self._site_id_file.read_bytes()

    def start(self) -> None:
        self.run()  # before the first look at /healthz
        super().start()

    def opened(self, sender: Sender, opened: Event | Answer, body: bytes) -> None:
        """Only the sender knows its id for our site, so its refusal is told from a stranger's."""
        is_unheard = isinstance(opened, Answer) and opened.outcome == "no_secret" and body
        if is_unheard and sender.secret == DELIVERY_SECRET:  # it is being connected, it seems
            self._was_asked_for_secret = not self._receiver.settings.get().senders
        if not (self._site_id and sender.when_refused):
            return
        if isinstance(opened, Event) or opened.status == 200:
            if self._mismatch and self._site_id in body:
                self._mismatch = None
        elif opened.status == 401 and not self._mismatch and self._site_id in body:
            reason = sender.when_refused.format(reason=opened.detail)
            self._mismatch = _Mismatch(reason, time.monotonic())

    def handled(self, event: Event, size: int, answer: Answer) -> None:
        if not event.is_journaled:  # a mere test
            return
        subject = event.article or event.command
        if answer.obstacle or subject in self._blocked:
            with self._lock:
                self._blocked.pop(subject, None)
                if answer.obstacle:
                    error = answer.obstacle.with_traceback(None)
                    self._blocked[subject] = _Blocked(event, size, error, time.monotonic())
                    self._blocked = dict(list(self._blocked.items())[-_MOST_KEPT:])
            self._report()
        if event.site_id and event.site_id.encode() != self._site_id:
            self._site_id = event.site_id.encode()
            with suppress(OSError):
                write_durably(self._site_id_file, self._site_id)

    def run(self) -> float:
        started = time.thread_time()
        self._setup_fault = self._find_setup_fault()
        for subject, blocked in self._blocked.copy().items():
            age = time.monotonic() - blocked.at
            if age < _CHECK_SECONDS or (age < _RETRIED_SECONDS and not self._would_pass(blocked)):
                break
            with self._lock:
                if self._blocked.get(subject) is blocked:
                    del self._blocked[subject]
        self._report()
        return max(_CHECK_SECONDS / 2, 20 * (time.thread_time() - started))

    def _find_setup_fault(self) -> tuple[str, str] | None:
        try:
            self._folders.require_content()
        except Exception as error:
            return "store", reason_of(error)
        try:
            names = needed_secrets(self._folders, self._receiver.settings.get())
            if self._was_asked_for_secret or expects_autopseo(self._folders):
                names.append(DELIVERY_SECRET)
            for name in names if self._needs_secret else ():
                if not read_secret(self._folders, name):
                    return "secret", lacking_secret(name)
        except Exception as error:
            return "secret", reason_of(error)
        return None

    def _would_pass(self, blocked: _Blocked) -> bool:
        """The sender's next try may be hours away, so recovery cannot wait for it."""
        folders, event = self._folders, blocked.event
        written = [event.folder] if event.folder else []
        if event.writes:
            written = [folders.content / "articles", folders.cache]
        if isinstance(file := getattr(blocked.error, "filename", None), str):
            written.append(Path(file).parent)
        try:
            if not event.folder:  # only the store has rehearsals
                self._receiver.try_again(event)
            for folder in written:
                _try_writing(folder, blocked.size)
        except Exception:
            return False
        return True

    def _report(self) -> None:
        with self._lock:
            trouble = self._trouble()
            if trouble is None:
                self._part.works()
            else:
                subject, reason = trouble
                if trouble != self._reported:
                    log.error("The receiver is failing: %s", reason)
                self._part.failed(reason, subject=subject)
            self._reported = trouble

    def _trouble(self) -> tuple[str, str] | None:
        if self._setup_fault:
            return self._setup_fault
        if blocked := next(iter(self._blocked.values()), None):
            reason = getattr(blocked.error, "strerror", None) or reason_of(blocked.error)
            return "store", f"signed requests get 503: {reason}"
        mismatch = self._mismatch
        if mismatch and time.monotonic() - mismatch.since >= MISMATCH_SECONDS:
            return "signature", mismatch.reason
        return None


def _try_writing(folder: Path, size: int) -> None:
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    with tempfile.TemporaryFile(dir=nearest, prefix=".", suffix=".tmp") as file:
        file.write(bytes(size))
        file.flush()
        os.fsync(file.fileno())
