"""Cards in, wanted outputs out, with no disk."""

from datetime import UTC, datetime

import pytest

from pagehook.content.model.cards import article_card
from pagehook.content.model.record import Record
from pagehook.project.settings import Settings
from pagehook.site.outputs.kinds import KINDS
from pagehook.site.plan import lists
from pagehook.site.plan.claims import Listing, Page, page_key
from pagehook.site.plan.plan import Plan
from pagehook.site.plan.planner import Planner
from support import article


class Planned:
    def __init__(self, year=2027):
        self.plan, settings = Plan(), Settings(base_url="https://example.com")
        self.planner = Planner(self.plan, KINDS, settings, datetime(year, 1, 1, tzinfo=UTC))
        self.planner.plan_site()
        self.rows = {}

    def put(self, **items):
        """Plan these articles, and return the keys of the files that this decides."""
        cards = {name: item and card(name, item) for name, item in items.items()}
        self.plan.decided.clear()
        self.plan.touched.clear()
        self.planner.plan_cards(cards)
        self.planner.settle()
        self.rows |= self.plan.slots.take_changes()
        return {key for key in self.plan.decided if key.startswith("/")}

    def wanted(self):
        return {key: slot for key, slot in self.rows.items() if slot}


def card(name, item):
    record = Record.of(item, name)
    return article_card(name, record, files=[name], digest=str(item), moves=[], edited=True)


def dated(number):
    return article(f"a{number}", datePublished=f"2026-{number % 12 + 1:02}-{number // 12 + 1:02}")


@pytest.fixture
def planned():
    planned = Planned()
    planned.put()
    return planned


def test_an_article_brings_its_pages_hubs_and_feeds_and_takes_them_away_again(planned):
    empty = planned.wanted()
    assert planned.put(one=article(de=True, category="News")) == {
        *(f"{lang}/answers{end}" for lang in ("", "/de") for end in (".html", "/one.html")),
        *(f"{lang}/answers/category/news.html" for lang in ("", "/de")),
        *("/answers/feed.xml", "/de/answers/feed.xml", "/de.html", "/de/feed.xml", "/de/404.html"),
    }
    planned.put(one=None)
    assert planned.wanted() == empty
    assert {trace.addresses[0] for trace in planned.plan.summary.withdrawn} == {
        "/answers/one",
        "/de/answers/one",
    }


def test_an_article_beats_a_hub_which_returns_when_it_goes(planned):
    planned.put(one=article(), intro=article("intro", path="/answers"))
    key = page_key("/answers")
    assert isinstance(planned.plan.winner(key), Page)
    assert [type(loser) for loser in planned.plan.losers(key)] == [Listing]
    planned.put(intro=None)
    assert isinstance(planned.plan.winner(key), Listing)
    assert planned.plan.summary.contested == set()


def test_a_full_year_splits_into_months_whatever_the_order_of_arrival(planned):
    items = {f"a{number}": dated(number) for number in range(201)}
    for name in reversed(items):
        planned.put(**{name: items[name]})
    at_once = Planned()
    at_once.put(**items)
    assert planned.wanted() == at_once.wanted()
    assert "/answers/archive/2026-03.html" in planned.wanted()
    planned.put(a0=None)
    assert len([key for key in planned.wanted() if "archive" in key]) == 1 + 12


def test_a_new_title_touches_its_neighbours_and_a_new_body_does_not(planned):
    def neighbours():
        return [t for t in planned.plan.touched if t.startswith(lists.neighbours_topic("", "")[:5])]

    planned.put(**{f"a{number}": dated(number) for number in range(12)})
    assert planned.put(a5=dated(5) | {"rev": 2}) == {"/answers/a5.html"}
    assert neighbours() == []
    planned.put(a5=dated(5) | {"copy": {"title": "Another"}})
    assert len(neighbours()) == 2 * 2 * lists.NEIGHBOURS  # in its type, and in the site


def test_a_scheduled_page_is_wanted_only_once_it_is_due(planned):
    soon = article(datePublished="2028-06-01")
    assert planned.put(one=soon) == set()
    assert planned.plan.summary.due_sources(datetime(2029, 1, 1, tzinfo=UTC)) == ["one"]
    assert "/answers/one.html" in Planned(2029).put(one=soon)
