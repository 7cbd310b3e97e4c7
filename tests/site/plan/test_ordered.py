from hypothesis import given, settings
from hypothesis import strategies as st

from pagehook.site.plan import ordered, tables
from pagehook.site.plan.ordered import OrderedLists
from pagehook.site.plan.tables import Table

PLACES = st.text("abc", min_size=1, max_size=3)


@settings(max_examples=150)
@given(st.lists(st.dictionaries(PLACES, st.booleans()), max_size=6), PLACES, st.integers(2, 9))
def test_a_list_in_chunks_answers_as_a_sorted_list_would(monkeypatch, updates, place, size):
    monkeypatch.setattr(ordered, "_CHUNK", size)
    chunks, model = Table(), set()
    lists = OrderedLists(Table(), chunks)
    for changes in updates:
        lists.update("list", {(at, at.upper()): is_in for at, is_in in changes.items()})
        model = {at for at in model | changes.keys() if changes.get(at, True)}
    members = [(at, at.upper()) for at in sorted(model)]
    before, after = [m for m in members if m[0] < place], [m for m in members if m[0] > place]
    assert lists.span("list", 0, lists.count("list")) == members
    assert lists.count("list", place) == sum(at.startswith(place) for at in model)
    assert lists.around("list", place, 2) == before[-2:] + after[:2]
    for n, (at, _) in enumerate(members):
        assert lists.around("list", at, 2) == members[:n][-2:] + members[n + 1 : n + 3]
    assert sum(len(chunk) for chunk in chunks.take_changes().values() if chunk) == len(model)


def test_a_table_asks_for_a_missing_row_once_and_never_forgets_an_unsaved_one(monkeypatch):
    monkeypatch.setattr(tables, "_ROWS_IN_MEMORY", 0)
    asked = []
    table = Table(lambda keys: asked.extend(keys) or [("stored", 1)], is_whole=False)
    assert [table.get(key) for key in ("stored", "absent", "absent")] == [1, None, None]
    assert asked == ["stored", "absent"]
    table.set("new", 2)
    table.trim()
    assert (table.get("new"), table.take_changes(), table.take_changes()) == (2, {"new": 2}, {})
