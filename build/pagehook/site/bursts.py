"""Letting a burst of deliveries end before rendering: each build redoes the same neighbours."""

import time
from collections.abc import Callable

_FEWEST = 3  # changes. A lone delivery is built at once
_SLOWEST = 100  # changes a second. The builder keeps up with fewer
_QUIET_SECONDS = 0.05
_LARGE, _QUIET_IF_LARGE = 50, 3  # changes, and how many times as long such a burst may stall
_SECONDS, _SECONDS_IF_URGENT = 20, 1


class Burst:
    def __init__(self, serial: Callable[[], int], built: int) -> None:
        self._serial = serial
        self._built = built
        self._started = time.monotonic()

    def goes_on(self, planned: int, *, is_urgent: bool) -> bool:
        """Wait for a change after the `planned` one, unless it is time to render."""
        seconds, changes = time.monotonic() - self._started, planned - self._built
        longest = _SECONDS_IF_URGENT if is_urgent else _SECONDS
        if seconds > longest or changes < max(_FEWEST, _SLOWEST * (seconds - _SECONDS_IF_URGENT)):
            return False
        for _ in range(_QUIET_IF_LARGE if changes >= _LARGE else 1):
            time.sleep(_QUIET_SECONDS)
            if self._serial() > planned:
                return True
        return False
