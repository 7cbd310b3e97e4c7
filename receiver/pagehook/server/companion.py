"""A server in a process of its own, so that nothing it does can delay a delivery."""

import multiprocessing
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection

from pagehook.server.service import Service
from pagehook.system.tasks import Task, reason_of


class RemoteService:
    """The service, as the companion's process calls it."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._lock = threading.Lock()

    def _call(self, method: str, *arguments: object) -> object:
        with self._lock:
            self._connection.send((method, arguments))
            result, error = self._connection.recv()
        if error:
            raise OSError(error)
        return result

    def changed(self) -> None:
        self._call("changed")

    def retry(self, part: str) -> bool:
        return bool(self._call("retry", part))

    def replay(self, kept: str, overwrite: bool) -> str:
        return str(self._call("replay", kept, overwrite))


class Companion(Task):
    title = "The desk"

    def __init__(self, serve: Callable[[Connection], None], service: Service) -> None:
        """`serve` is called in the other process, and again in a new one if that ends."""
        super().__init__()
        self._serve = serve
        self._service = service

    def run(self) -> float:
        ours, theirs = multiprocessing.Pipe()
        threading.Thread(target=self._answer, args=(ours,), daemon=True).start()
        with theirs:
            self.worker.call(self._serve, theirs)
        return 1

    def _answer(self, connection: Connection) -> None:
        with connection, suppress(EOFError, OSError):
            while True:
                method, arguments = connection.recv()
                try:
                    outcome = (getattr(self._service, method)(*arguments), "")
                except Exception as error:
                    outcome = (None, reason_of(error))
                connection.send(outcome)
