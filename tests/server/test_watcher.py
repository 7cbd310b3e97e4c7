"""When the watcher checks every file, given its events and a clock."""

from types import SimpleNamespace

import pytest

from pagehook.server import watcher


def scan_times(site, monkeypatch, events):
    """`events` gives the names that change in content/ in each second."""
    clock, scans = SimpleNamespace(now=1000), []
    time = SimpleNamespace(monotonic=lambda: clock.now, thread_time=lambda: 0)
    monkeypatch.setattr(watcher, "time", time)

    def watch(*folders, **options):
        for names in events:
            yield {(None, f"{site.folders.content.resolve()}/{name}") for name in names}
            clock.now += 1

    monkeypatch.setattr(watcher.watchfiles, "watch", watch)
    watching = watcher.Watcher(site.folders, lambda look: look and scans.append(clock.now - 1000))
    watching._watch_folders()
    return scans


BURST = [f"articles/{number}.json" for number in range(60)]


@pytest.mark.parametrize(
    ("events", "times"),
    [
        ([BURST[:1]] * 10, [0, 4, 8]),
        ([[], BURST, BURST, *[[]] * 15], [0, 12, 16]),
        ([BURST] * 125, [0, 120]),
        ([[], BURST, [*BURST, "pages/moved-away"], BURST], [0, 2]),
    ],
    ids=["steady", "after a burst", "endless burst", "a folder in a burst"],
)
def test_a_burst_puts_off_only_the_routine_check(site, monkeypatch, events, times):
    assert scan_times(site, monkeypatch, events) == times
