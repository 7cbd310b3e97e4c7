from itertools import islice

import pytest

from pagehook.site import bursts, pending
from pagehook.site.builder import Builder
from pagehook.site.disk.ledger import Ledger
from support import article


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

    burst = bursts.Burst(serial, 1000, lambda: is_urgent)
    while burst.goes_on(serial()):
        pass
    assert clock.now == pytest.approx(waited, rel=0.06)


@pytest.mark.parametrize("change", ["nothing", "takedown", "expiry", "template", "settings"])
def test_only_additions_wait_for_the_end_of_a_burst(site, monkeypatch, change):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1800000000")  # 2027-01-15
    site.publish(article("old"))
    site.page("offer.md", "---\ntitle: Offer\nexpiryDate: 2027-02-01\n---\nText.")
    builder = Builder(site.folders, workers=1, live=True)
    builder.build()
    changes = {
        "nothing": lambda: None,
        "takedown": lambda: site.unpublish(article("old")),
        "expiry": lambda: monkeypatch.setenv("SOURCE_DATE_EPOCH", "1900000000"),
        "template": lambda: site.write("templates/footer.html", "<footer>New</footer>"),
        "settings": lambda: site.configure('description = "New"'),
    }
    names = (f"new-{number}" for number in range(30))

    class Deliveries(Clock):
        def sleep(self, seconds):
            self.now += 0.5
            if self.now == 2:
                changes[change]()
            if name := next(names, None):
                site.publish(article(name))

    monkeypatch.setattr(bursts, "time", clock := Deliveries())
    monkeypatch.setattr(bursts, "_SLOWEST", 1)
    for name in islice(names, 3):
        site.publish(article(name))
    builder.build(scan=False, look=False)
    assert clock.now == (14 if change == "nothing" else 3)


def test_a_small_site_that_gains_very_many_pages_equals_a_clean_build(site, monkeypatch):
    monkeypatch.setattr(pending, "_MANY_TIMES", 1)
    site.configure('[redirects]\n"/old" = "/answers/new-7"')
    site.publish(article("first", body='<p><a href="/answers/new-3/">Later</a></p>'))
    site.build()
    for number in range(40):
        site.publish(article(f"new-{number}"))
    asked, readers = [], Ledger.readers
    monkeypatch.setattr(Ledger, "readers", lambda ledger: asked.append(1) or readers(ledger))
    site.build()
    assert asked
    assert "/answers/new-3" in site.links("/answers/first")
    site.assert_equals_clean_build()
