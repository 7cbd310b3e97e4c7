"""A progress bar that appears only on long work, and only in a terminal."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm

    from pagehook.content.catalogue import Progress

_AFTER_SECONDS = 0.5


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    started = time.monotonic()
    bars: dict[tuple[str, int], tqdm[NoReturn]] = {}

    def close() -> None:
        while bars:
            bars.popitem()[1].close()

    def show(phase: str, done: int, total: int) -> None:
        if time.monotonic() - started < _AFTER_SECONDS or not sys.stderr.isatty():
            return
        if (phase, total) not in bars:
            from tqdm import tqdm

            tqdm.monitor_interval = 0  # no thread, because the builder forks
            close()
            bars[phase, total] = tqdm(desc=phase, total=total, initial=done, unit="", leave=False)
        bars[phase, total].update(done - bars[phase, total].n)

    try:
        yield show
    finally:
        close()
