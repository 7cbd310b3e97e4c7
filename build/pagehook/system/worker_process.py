"""A warm process for heavy work, so that it can neither slow nor crash its parent."""

import multiprocessing
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import ParamSpec, TypeVar

from pagehook.system.workers import die_with_parent

P = ParamSpec("P")
R = TypeVar("R")

_NICENESS = 10  # answering comes first


class WorkerError(Exception):
    pass


class OverdueError(WorkerError):
    pass


def _serve(connection: Connection) -> None:
    die_with_parent()
    os.nice(_NICENESS)
    with suppress(EOFError, ConnectionError):  # the parent has gone
        while True:
            function, arguments, keywords = connection.recv()
            try:
                outcome = (function(*arguments, **keywords), "")
            except Exception as error:
                outcome = (None, str(error) or repr(error))
            connection.send(outcome)


class WorkerProcess:
    """Starts on first use, and again after it has been killed."""

    def __init__(self, limit: Callable[[], float]) -> None:
        """`limit` gives the seconds that a call may take, and is asked again while one runs."""
        self._limit = limit
        self._running: tuple[BaseProcess, Connection] | None = None
        self._lock = threading.Lock()
        self._stopped = False

    def call(self, function: Callable[P, R], *arguments: P.args, **keywords: P.kwargs) -> R:
        connection = self._connection()
        try:
            connection.send((function, arguments, keywords))
            started = time.monotonic()
            while not connection.poll(0.5):
                if (seconds := time.monotonic() - started) > self._limit():
                    self._kill()
                    raise OverdueError(f"it was stopped, unfinished, after {seconds:.0f} s")
            result: R
            result, error = connection.recv()
        except (EOFError, OSError):
            self._kill()
            raise WorkerError("its process was killed; a new one will take over") from None
        if error:
            raise WorkerError(error)
        return result

    def _connection(self) -> Connection:
        with self._lock:
            if self._stopped:
                raise WorkerError("shutting down")
            if self._running is None or not self._running[0].is_alive():
                context = multiprocessing.get_context("spawn")  # we have threads, so no fork
                ours, theirs = context.Pipe()
                process = context.Process(target=_serve, args=(theirs,))
                process.start()
                theirs.close()
                self._running = (process, ours)
            return self._running[1]

    def stop(self) -> None:
        """Builds and deploys resume after a kill, so there is nothing to wait for."""
        with self._lock:
            self._stopped = True
            self._kill()

    def rest(self) -> None:
        """End the process. The next call starts another."""
        with self._lock:
            self._kill()

    def _kill(self) -> None:
        if self._running:
            self._running[0].kill()
            self._running[0].join()
