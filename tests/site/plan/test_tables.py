from pagehook.site.plan import tables
from pagehook.site.plan.tables import Table

STORED = {"a": 1, "b": 2, "c": 3}


def table_and_requests():
    requests = []

    def load(keys):
        requests.append(list(keys))
        return [(key, STORED[key]) for key in keys if key in STORED]

    return Table(load, is_whole=False), requests


def test_a_table_that_holds_all_asks_once_and_keeps_what_was_set():
    table, requests = table_and_requests()
    table.set("a", None)
    table.hold_all(list(STORED))
    assert [table.get(key) for key in "abcd"] == [None, 2, 3, None]
    assert requests == [["b", "c"]]


def test_a_table_too_large_to_hold_goes_on_reading_through(monkeypatch):
    monkeypatch.setattr(tables, "_ROWS_IN_MEMORY", 2)
    table, requests = table_and_requests()
    table.hold_all(list(STORED))
    assert (table.get("c"), requests) == (3, [["c"]])


def test_rows_taken_from_among_many_changes_are_read_back(monkeypatch):
    monkeypatch.setattr(tables, "_ROWS_IN_MEMORY", 1)
    table = Table(lambda keys: [(key, "stored") for key in keys])
    for key in "abc":
        table.set(key, "set")
    assert table.take_changes("a") == {"a": "set"}
    assert [table.get(key) for key in "abc"] == ["stored", "set", "set"]
