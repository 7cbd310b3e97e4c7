"""Spreading a large job over processes."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")
R = TypeVar("R")

CAN_FORK = sys.platform == "linux"  # only Linux's libraries allow it
_MOST_WORKERS = 8  # past this the coordinator is the limit, and each worker only costs memory
_ATTEMPTS = 3
_AHEAD = 2  # batches that a worker has in hand, so that it never waits for the next


def available_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(cores or 1, _MOST_WORKERS)


def batched(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def die_with_parent() -> None:
    """Run in a child: a parent killed outright must leave no orphan holding its locks."""
    import multiprocessing

    def check(*_: object) -> None:
        parent = multiprocessing.parent_process()
        if parent and parent.pid != os.getppid():
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A timer, because with a second thread every malloc takes a lock.
    signal.signal(signal.SIGALRM, check)
    signal.setitimer(signal.ITIMER_REAL, 0.2, 0.2)


def spread(
    work: Callable[[T], R],
    batches: Sequence[T],
    workers: int,
    *,
    inherits: bool = True,
    prepare: Callable[[], None] = lambda: None,
    before_fork: Callable[[], None] = lambda: None,
    after_kill: Callable[[], None] = lambda: None,
) -> Iterator[R]:
    """Yield `work(batch)` in order. If a worker is killed, new ones take up what is left.

    A worker that `inherits` our memory starts at once, but may come to copy all of it. The
    others start while we `prepare`, which comes before any work, and again after a kill.
    """
    if workers == 1:
        prepare()
        yield from map(work, batches)
        return
    done = 0
    for _ in range(_ATTEMPTS):
        try:
            with ExitStack() as stack:
                if inherits and CAN_FORK:
                    prepare()
                    before_fork()
                    connections = _start(stack, workers, "fork", _serve, work, batches[done:])
                else:
                    connections = _spawn(stack, workers, work, batches[done:], prepare)
                for result in _results(connections, len(batches) - done):
                    yield result
                    done += 1
            return
        except (EOFError, ConnectionError):
            after_kill()
    raise OSError("worker processes keep being killed; is memory short?")


def _start(
    stack: ExitStack, workers: int, method: str, serve: Callable[..., None], *arguments: object
) -> list["Connection"]:
    """A pool would start threads, and in a process that ever had one every malloc takes a lock."""
    import multiprocessing

    context: Any = multiprocessing.get_context(method)
    connections = []
    for _ in range(workers):
        ours, theirs = context.Pipe()
        process = context.Process(target=_run, args=(serve, theirs, *arguments))
        process.start()
        theirs.close()
        for end in (process.join, process.kill, ours.close):
            stack.callback(end)
        connections.append(ours)
    return connections


def _spawn(
    stack: ExitStack,
    workers: int,
    work: Callable[[T], R],
    batches: Sequence[T],
    prepare: Callable[[], None],
) -> list["Connection"]:
    """Large arguments would make each worker wait until the one before it has started."""
    import pickle

    connections = _start(stack, workers, "spawn", _serve_spawned)
    # Each worker gets every batch, so they stay pickled until it needs one.
    pickles = [pickle.dumps(batch) for batch in batches]
    for connection in connections:
        connection.send(work)
    prepare()
    for connection in connections:
        for data in (*pickles, b""):
            connection.send_bytes(data)
    return connections


def _results(connections: list["Connection"], count: int) -> Iterator[Any]:
    from multiprocessing.connection import wait

    numbers, results = iter(range(count)), dict[int, Any]()
    for connection, number in zip(connections * _AHEAD, numbers, strict=False):
        connection.send(number)
    for wanted in range(count):
        while wanted not in results:
            ready: list[Any] = wait(connections)
            for connection in ready:
                number, results[number], error = connection.recv()
                if error:
                    raise error
                if (following := next(numbers, None)) is not None:
                    connection.send(following)
        yield results.pop(wanted)


class _PickledBatches:
    def __init__(self, pickles: list[bytes]) -> None:
        self._pickles = pickles

    def __getitem__(self, number: int) -> Any:
        import pickle

        return pickle.loads(self._pickles[number])


def _run(serve: Callable[..., None], *arguments: object) -> None:
    die_with_parent()
    os.nice(5)  # every result waits for the parent, so it must not wait for a core
    with suppress(EOFError, ConnectionError):  # the parent has gone
        serve(*arguments)


def _serve_spawned(connection: "Connection") -> None:
    work = connection.recv()
    _serve(connection, work, _PickledBatches(list(iter(connection.recv_bytes, b""))))


def _serve(
    connection: "Connection", work: Callable[[T], R], batches: Sequence[T] | _PickledBatches
) -> None:
    while True:
        number = connection.recv()
        try:
            outcome: tuple[R | None, Exception | None] = (work(batches[number]), None)
        except Exception as error:
            outcome = (None, error)
        connection.send((number, *outcome))
