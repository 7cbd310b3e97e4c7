"""A step that each page takes by itself, shared among the cores."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from pagehook.system.workers import available_workers, batched, spread

T = TypeVar("T")
R = TypeVar("R")

_BATCH = 100


def shared(step: Callable[[T], R], items: Sequence[T]) -> Iterator[tuple[T, R]]:
    """In order. A step may run in another process, so only its result counts."""
    batches = batched(items, _BATCH)
    workers = max(1, min(available_workers(), len(batches) - 1))
    for batch, results in zip(batches, spread(partial(_each, step), batches, workers), strict=True):
        yield from zip(batch, results, strict=True)


def _each(step: Callable[[T], R], batch: Sequence[T]) -> list[R]:
    return [*map(step, batch)]
