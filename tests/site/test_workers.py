"""However workers start, no work comes before what the build prepares for it."""

import multiprocessing
import os
import signal
import time
from pathlib import Path

import pytest

from pagehook.system.workers import spread


@pytest.mark.parametrize(("workers", "inherits"), [(1, True), (2, True), (2, False)])
def test_work_waits_until_it_is_prepared(tmp_path, workers, inherits):
    files = [tmp_path / str(number) for number in range(7)]

    def prepare():
        time.sleep(0.3)
        for file in files:
            file.write_text(file.name)

    results = spread(Path.read_text, files, workers, inherits=inherits, prepare=prepare)
    assert list(results) == list("0123456")


def test_a_worker_killed_while_it_starts_is_replaced():
    others, kills = set(multiprocessing.active_children()), []

    def prepare():
        if not kills:
            worker = next(p for p in multiprocessing.active_children() if p not in others)
            os.kill(worker.pid, signal.SIGKILL)

    results = spread(
        abs, [-1, -2, -3], 2, inherits=False, prepare=prepare, after_kill=lambda: kills.append(1)
    )
    assert (list(results), kills) == ([1, 2, 3], [1])
