"""Background work that runs when nudged and retries by itself."""

import logging
import math
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, NamedTuple, TypeVar

from pagehook.system.backoff import RETRY_SECONDS, Backoff
from pagehook.system.worker_process import WorkerProcess

log = logging.getLogger("pagehook")

V = TypeVar("V")


def reason_of(error: Exception) -> str:
    return str(error) or type(error).__name__


class Task(ABC):
    """One run at a time, in a thread of its own. What is heavy goes through `worker.call`."""

    title: str  # as in "The deploy failed"
    is_patient = False  # whether it sits out its back-off even when nudged

    def __init__(self) -> None:
        self.backoff = Backoff()
        self.worker = WorkerProcess(self.worker_seconds)
        self._nudged = threading.Event()
        self._retry = threading.Event()
        self._is_stopped = False
        self._asked: float | None = None
        self._owed: float | None = None

    @abstractmethod
    def run(self) -> float | None:
        """May return the seconds after which it wants to run again."""

    def failed(self, reason: str) -> None:  # noqa: B027
        """Called when `run` has raised."""

    def worker_seconds(self) -> float:
        return math.inf

    @property
    def behind_seconds(self) -> float:
        """How long the oldest request that is not yet met has waited."""
        since = self._owed or self._asked
        return time.monotonic() - since if since else 0

    def start(self) -> None:
        self.nudge()
        threading.Thread(target=self._loop, name=self.title, daemon=True).start()

    def nudge(self) -> None:
        self._asked = self._asked or time.monotonic()
        self._nudged.set()

    def retry_now(self) -> None:
        """End the back-off, because what made the work fail has changed."""
        self._retry.set()
        self._nudged.set()

    def stop(self) -> None:
        self._is_stopped = True
        self.retry_now()
        self.worker.stop()

    def _loop(self) -> None:
        delay = None
        while True:
            (self._retry if self.backoff.failures and self.is_patient else self._nudged).wait(delay)
            self._nudged.clear()
            self._retry.clear()
            if self._is_stopped:
                return
            self._owed, self._asked = self._owed or self._asked, None
            try:
                delay = self.run()
                self.backoff.reset()
                self._owed = None
            except Exception as error:
                if self._is_stopped:
                    return
                delay, reason = self.backoff.fail(), reason_of(error)
                log.error("%s failed: %s (next try in %d s)", self.title, reason, delay)
                self.failed(reason)


class _Setback(NamedTuple):
    version: object
    reason: str
    backoff: Backoff


class Backlog(Task, Generic[V]):
    """A task of many items. Each backs off by itself, and a new version of it starts afresh."""

    at_once = 1
    retry_seconds = RETRY_SECONDS

    def __init__(self) -> None:
        super().__init__()
        self.under_way: set[str] = set()
        self._pool = ThreadPoolExecutor(self.at_once)
        self._setbacks: dict[str, _Setback] = {}

    @abstractmethod
    def wanted(self) -> Iterable[str]: ...

    @abstractmethod
    def version_of(self, item: str, /) -> V | None:
        """None if there is nothing to do after all."""

    @abstractmethod
    def work_on(self, item: str, version: V, /) -> None: ...

    @abstractmethod
    def ended(self, version: V, reason: str, /, *, is_news: bool) -> None:
        """The reason is "" for a success. A failure just like the last is no news."""

    def retry_now(self) -> None:
        for setback in list(self._setbacks.values()):
            setback.backoff.reset()
        super().retry_now()

    def trouble_of(self, item: str) -> str:
        setback = self._setbacks.get(item)
        return setback.reason if setback else ""

    def run(self) -> float | None:
        busy = self.under_way.copy()  # first, or an item that ends meanwhile would be done twice
        wanted = set(self.wanted()) - busy
        waits = []
        for item in sorted({*wanted, *self._setbacks} - busy):
            version = self.version_of(item) if item in wanted else None
            setback = self._setbacks.get(item)
            if setback and version != setback.version:
                del self._setbacks[item]
            elif setback and (wait := setback.backoff.seconds_left()):
                waits.append(wait)
                continue
            if version is not None:
                self.under_way.add(item)
                self._pool.submit(self._attempt, item, version)
        return min(waits, default=None)

    def _attempt(self, item: str, version: V) -> None:
        before, reason = self._setbacks.get(item), ""
        try:
            self.work_on(item, version)
            self._setbacks.pop(item, None)
        except Exception as error:
            reason = reason_of(error)
            backoff = before.backoff if before else Backoff(self.retry_seconds)
            backoff.fail()
            self._setbacks[item] = _Setback(version, reason, backoff)
        self.under_way.remove(item)
        if reason or not self.under_way:
            self.nudge()  # to retry, or because the item has changed meanwhile
        self.ended(version, reason, is_news=before is None or before.reason != reason)

    def stop(self) -> None:
        super().stop()
        self._pool.shutdown(wait=False, cancel_futures=True)
