"""The one way in which a part of the service says that it is in trouble, and out of it again.

It reaches /healthz from memory, `status` through the journal, and `notify` as a notice.
"""

import logging
import threading
from collections.abc import Callable
from typing import NamedTuple

from pagehook.project.documents import Document
from pagehook.project.journal import Journal
from pagehook.project.notices import Notices
from pagehook.system.tasks import Task

log = logging.getLogger("pagehook")

_STALLED_SECONDS = 900
_NAMES = ("build", "deploy", "receiver", "search", "backup", "notify", "upgrade", "sync")


class _Condition(NamedTuple):
    reason: str
    subject: str | None  # `notify` hears of each subject once; None is not for `notify`
    state: str = "failing"


_NO_TROUBLE = _Condition("", None)
_STALLED = _Condition(f"it is more than {_STALLED_SECONDS // 60} minutes behind", "", "stalled")


class Part:
    """Off until something takes it on by setting `is_on`."""

    def __init__(self, name: str, health: "Health") -> None:
        self.name = name
        self.is_on: Callable[[], bool] = lambda: False
        self.task: Task | None = None  # whose lag is the part's
        self._health = health
        self._lock = threading.Lock()
        # None until the part first reports: what the last run left stands until then.
        self._trouble: _Condition | None = None
        self._published: _Condition | None = None
        self._journalled: _Condition | None = None

    def failed(self, reason: str, *, subject: str | None) -> None:
        self._trouble = _Condition(reason, subject)
        self.publish()

    def works(self) -> None:
        self._trouble = _NO_TROUBLE
        self.publish()

    def _current(self) -> _Condition | None:
        is_late = self.task is not None and self.task.behind_seconds > _STALLED_SECONDS
        return _STALLED if is_late and self._trouble in (None, _NO_TROUBLE) else self._trouble

    def publish(self) -> None:
        """May be repeated, which catches up with a disk that was full and a `notify` set late."""
        with self._lock:
            trouble = self._current()
            if trouble is None:
                return
            journal, is_new = self._health.journal, trouble != self._journalled
            if journal and is_new and journal.note_trouble(self.name, trouble.reason):
                self._journalled = trouble
            if trouble.subject is not None:
                text = f"The {self.name} is {trouble.state}: {trouble.reason}"
                self._health.tell(self.name, trouble.subject, text)
            if trouble == self._published:
                return
            if trouble is _STALLED:
                log.error("The %s is stalled: %s", self.name, trouble.reason)
            elif trouble is _NO_TROUBLE:
                self._health.notices.resolve(self.name)
                if self._published:
                    log.info("The %s is no longer %s", self.name, self._published.state)
            self._published = trouble

    def state(self) -> Document:
        if not self.is_on():
            return {"state": "off"}
        trouble = self._current()
        behind = self.task.behind_seconds if self.task else 0
        state = trouble.state if trouble and trouble.reason else "busy" if behind else "ok"
        return {"state": state} | ({"behind_seconds": round(behind, 1)} if self.task else {})


class Health(Task):
    title = "Reporting trouble"

    def __init__(self, journal: Journal | None, notices: Notices) -> None:
        """A preview has no journal, because its troubles are not the site's."""
        super().__init__()
        self.notices = notices
        self.on_notice: Callable[[], None] = lambda: None
        self.journal = journal
        self._parts = {name: Part(name, self) for name in _NAMES}

    def part(self, name: str, is_on: Callable[[], bool] = lambda: True) -> Part:
        self._parts[name].is_on = is_on
        return self._parts[name]

    def task_of(self, name: str) -> Task | None:
        return self._parts[name].task if name in self._parts else None

    def states(self) -> Document:
        """States and durations only: this is public."""
        parts = {name: part.state() for name, part in self._parts.items()}
        working = all(part["state"] in ("ok", "busy", "off") for part in parts.values())
        return {"status": "ok" if working else "degraded", **parts}

    def tell(self, kind: str, subject: str, text: str) -> None:
        if self.notices.post(kind, subject, {"text": text}):
            self.on_notice()

    def run(self) -> float:
        for part in self._parts.values():
            part.publish()
        return 1


class ReportedTask(Task):
    """Its failures are the trouble of a part, and its lag is that part's."""

    is_patient = True

    def __init__(self, part: Part) -> None:
        super().__init__()
        self.part = part
        part.task = self

    def failed(self, reason: str) -> None:
        # A single failure is the network's ordinary weather.
        self.part.failed(reason, subject="" if self.backoff.failures > 1 else None)
