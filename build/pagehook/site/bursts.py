"""Letting a burst of deliveries end before rendering: each build redoes the same neighbours."""

import time
from collections.abc import Callable

_FEWEST = 3  # changes. A lone delivery is built at once
_SLOWEST = 100  # changes a second. The builder keeps up with fewer
_QUIET_SECONDS = 0.05
_LARGE, _QUIET_IF_LARGE = 50, 3  # changes, and how many times as long such a burst may stall
_SECONDS = 20
_ASK_SECONDS = 1  # how often we ask whether anything but additions is waiting


class Burst:
    def __init__(
        self, serial: Callable[[], int], built: int, is_urgent: Callable[[], bool]
    ) -> None:
        self._serial = serial
        self._built = built
        self._is_urgent = is_urgent
        self._started = time.monotonic()
        self._asked = 0.0  # seconds after the start

    def goes_on(self, planned: int) -> bool:
        """Wait for a change after the `planned` one, unless it is time to render."""
        seconds, changes = time.monotonic() - self._started, planned - self._built
        if seconds > _SECONDS or changes < max(_FEWEST, _SLOWEST * (seconds - _ASK_SECONDS)):
            return False
        if seconds > self._asked + _ASK_SECONDS:
            self._asked = seconds
            if self._is_urgent():
                return False
        for _ in range(_QUIET_IF_LARGE if changes >= _LARGE else 1):
            time.sleep(_QUIET_SECONDS)
            if self._serial() > planned:
                return True
        return False
