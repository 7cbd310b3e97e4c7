"""One sender's writes, in their order. New articles that queue up are stored as a group."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from pagehook.content.changes.group import WriteGroup
from pagehook.senders.events import Answer, Event, RefusalError
from pagehook.senders.receiver import Receiver

_QUEUE_SECONDS = 4
_GROUP_BYTES = 1_000_000  # of bodies, which bounds how long the first waits for the last


class _Write(NamedTuple):
    event: Event
    body: bytes
    deadline: float
    answer: Future[Answer]


class Writer:
    def __init__(
        self, receiver: Receiver, on_handled: Callable[[Event, int, Answer], None]
    ) -> None:
        self._receiver = receiver
        self._on_handled = on_handled
        self._queue: deque[_Write] = deque()
        self._thread = ThreadPoolExecutor(1)  # which keeps its catalogue connection warm

    def submit(self, event: Event, body: bytes) -> Future[Answer]:
        write = _Write(event, body, time.monotonic() + _QUEUE_SECONDS, Future())
        write.answer.set_running_or_notify_cancel()
        self._queue.append(write)
        self._thread.submit(self._take_group)
        return write.answer

    def _take_group(self) -> None:
        group, room, queue = WriteGroup(self._receiver.store), _GROUP_BYTES, self._queue
        taken: list[tuple[_Write, Answer]] = []
        while queue and (not taken or (group.is_open and len(queue[0].body) <= room)):
            write = queue.popleft()
            room -= len(write.body)
            taken.append((write, self._respond(write, group)))
        with suppress(Exception):  # then each is tried alone, and meets the cause by itself
            group.store()
        for write, answer in taken:
            self._answer(write, self._respond(write) if group.has_failed else answer)

    def _respond(self, write: _Write, group: WriteGroup | None = None) -> Answer:
        if time.monotonic() <= write.deadline:
            return self._receiver.respond(write.event, group)
        busy = RefusalError(503, "unavailable", "The store is busy.")
        return busy.answer._replace(obstacle=busy)

    def _answer(self, write: _Write, answer: Answer) -> None:
        try:
            answer = self._receiver.tell(write.event, write.body, answer)
            self._on_handled(write.event, len(write.body), answer)
            write.answer.set_result(answer)
        except Exception as error:
            write.answer.set_exception(error)
