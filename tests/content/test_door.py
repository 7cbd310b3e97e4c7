"""The store's rules hold for any sender: nothing here is signed, or in any sender's words."""

import pytest

from pagehook.content.changes.articles import Publish, Withdraw
from pagehook.content.changes.door import Door, Outcome, Stamp, Verdict
from pagehook.content.changes.values import AddValue, RemoveValue
from pagehook.content.store import Store, UnreadableError
from pagehook.project.settings import load_settings
from support import tree

URL = "https://example.com/notes/one"


@pytest.fixture
def door(site):
    store = Store(site.folders)
    store.catalogue.scan()
    return Door(store, load_settings(site.folders))


def at(second, rev=0, delivery=""):
    return Stamp(f"2027-01-01T00:00:{second:02}.000000Z", rev, delivery or f"{second}.{rev}")


def note(text="First.", **fields):
    copy = {"title": "A note", "sections": [{"bodyHtml": f"<p>{text}</p>"}]}
    return {"id": "one", "path": "/notes/one", "copy": copy} | fields


def test_a_published_article_becomes_a_page(site, door):
    outcome = door.apply(Publish(note(), at(1)))
    assert outcome == Outcome(Verdict.STORED, URL, [URL], site.stored()["_pagehook"]["version"])
    site.build()
    assert "First." in site.html("/notes/one")


def test_a_repeat_hears_the_same_and_writes_nothing(site, door):
    change = Publish(note(), at(1))
    first, before = door.apply(change), tree(site.root / "content")
    assert door.apply(change) == Outcome(Verdict.REPEAT, URL, first.urls, first.version)
    assert tree(site.root / "content") == before


@pytest.mark.parametrize(
    ("stamp", "verdict"),
    [
        (at(4, rev=9), Verdict.LATE),
        (at(5, rev=1), Verdict.LATE),
        (at(5, rev=2), Verdict.REPEAT),
        (at(5, rev=2, delivery="another"), Verdict.STORED),
        (at(5, rev=3), Verdict.STORED),
        (at(6), Verdict.STORED),
    ],
)
@pytest.mark.parametrize("kind", [Publish, AddValue])
def test_changes_are_ordered_by_time_and_then_by_revision(site, door, kind, stamp, verdict):
    door.apply(kind(note(), at(5, rev=2)))
    assert door.apply(kind(note("Second."), stamp)).verdict is verdict
    [data] = (d for name, d in tree(site.root / "content").items() if ".history" not in name)
    assert (b"Second." in data) == (verdict is Verdict.STORED)


def test_an_edit_gives_way_only_to_a_change_that_is_based_on_it(site, door):
    delivered = door.apply(Publish(note(), at(1))).version
    site.edit(text="Corrected.")
    assert door.apply(Publish(note(), at(2))).verdict is Verdict.EDIT_KEPT
    assert door.apply(Publish(note("Second."), at(3), delivered)).verdict is Verdict.CONFLICT
    assert "Corrected." in str(site.stored())
    edited = door.store.find("one").record.version
    assert door.apply(Publish(note("Second."), at(3), edited)).verdict is Verdict.STORED
    assert "Second." in str(site.stored()) and "Corrected." in site.history()


def test_a_page_of_the_sites_own_keeps_its_address(site, door):
    site.page("notes/one.md", "# Mine\nText")
    outcome = door.apply(Publish(note(), at(1)))
    assert outcome.verdict is Verdict.ADDRESS_TAKEN
    assert "content/pages/notes/one.md" in outcome.reason


def test_a_withdrawal_needs_only_an_id_and_outranks_what_came_before(site, door):
    door.apply(Publish(note(), at(1)))
    outcome = door.apply(Withdraw("one", at(3), redirect_to="/elsewhere"))
    assert (outcome.verdict, outcome.urls) == (Verdict.WITHDRAWN, [URL])
    assert door.apply(Publish(note("Second."), at(2))).verdict is Verdict.LATE
    site.build()
    assert site.redirects() == {"/notes/one": "/elsewhere"}
    assert door.apply(Publish(note("Third."), at(4))).verdict is Verdict.STORED


def test_a_removal_that_overtakes_its_addition_still_wins(door):
    assert door.apply(Withdraw("one", at(2))).verdict is Verdict.WITHDRAWN
    assert door.apply(Publish(note(), at(1))).verdict is Verdict.LATE
    assert door.apply(RemoveValue({"path": "/tools/saw"}, at(2))).verdict is Verdict.ABSENT
    assert door.apply(AddValue({"path": "/tools/saw"}, at(1))).verdict is Verdict.LATE


def test_only_a_fault_of_the_change_itself_is_a_rejection(site, door):
    assert door.apply(Publish(note(path="/../x"), at(1))).verdict is Verdict.INVALID
    site.write("content/articles/one.json", "{")
    with pytest.raises(UnreadableError):
        door.apply(Publish(note(), at(1)))


@pytest.mark.parametrize(
    "change",
    [
        Publish(note(id="two", path="/notes/two"), at(2)),
        Publish(note(), at(2)),
        Publish(note("Second."), at(2)),
        Withdraw("one", at(2)),
        AddValue({"path": "/tools/saw"}, at(2)),
    ],
)
def test_a_rehearsal_gets_the_real_outcome_and_writes_nothing(site, door, change):
    door.apply(Publish(note(), at(1)))
    site.edit(text="Corrected.")
    before = tree(site.root / "content"), tree(site.root / "private")
    rehearsed = Door(door.store, door.settings, rehearsal=True).apply(change)
    assert (tree(site.root / "content"), tree(site.root / "private")) == before
    assert door.apply(change) == rehearsed
