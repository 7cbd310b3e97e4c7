import pytest

from pagehook.site import bursts


class Clock:
    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.mark.parametrize(
    ("first", "rate", "until", "is_urgent", "waited"),
    [
        (1, 0, 0, False, 0),  # a lone delivery
        (5, 0, 0, False, 0.05),
        (5, 500, 8, False, 8.15),
        (5, 500, 100, False, 20),
        (5, 500, 100, True, 1),  # an edit or a takedown is among them
        (5, 30, 100, False, 1.5),  # the builder can keep up with these
    ],
)
def test_how_long_pages_wait_for_a_burst(monkeypatch, first, rate, until, is_urgent, waited):
    monkeypatch.setattr(bursts, "time", clock := Clock())

    def serial():
        return 1000 + first + int(rate * min(clock.now, until))

    burst = bursts.Burst(serial, 1000)
    while burst.goes_on(serial(), is_urgent=is_urgent):
        pass
    assert clock.now == pytest.approx(waited, rel=0.06)
