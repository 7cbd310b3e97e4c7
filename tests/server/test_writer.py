"""Deliveries that wait together are stored together, and nobody can tell."""

import errno
import os

import pytest
from filelock import FileLock, Timeout
from hypothesis import given, settings
from hypothesis import strategies as st

from pagehook.content.changes.group import WriteGroup
from pagehook.server.writer import Writer
from support import Site, article, event, signed, tree


def at_once(site, events, on_answer=lambda event: None):
    """All queue up behind the store's lock."""
    site.receiver.start_scan().join()
    writer, answers = Writer(site.receiver, lambda event, *_: on_answer(event)), []
    with site.receiver.store.locked():
        for headers, body in map(signed, events):
            answers.append(writer.submit(site.receiver.open(headers, body, "delivery"), body))
    return [answer.result(20) for answer in answers]


def published(*names):
    return [event("article.published", article=article(name)) for name in names]


def test_each_file_and_their_folder_are_synced_before_the_first_answer(site, monkeypatch):
    log, fsync, folder = [], os.fsync, site.root / "content/articles"
    folder.mkdir()

    def logged(descriptor):
        fsync(descriptor)
        log.append(os.fstat(descriptor).st_ino)

    monkeypatch.setattr(os, "fsync", logged)
    answers = at_once(site, published(*"abcde"), lambda event: log.append("answer"))
    assert [answer.status for answer in answers] == [200] * 5
    files = [(folder / f"{name}.json").stat().st_ino for name in "abcde"]
    assert log[-11:] == [*files, folder.stat().st_ino, *["answer"] * 5]


def test_one_that_cannot_be_stored_is_the_only_one_refused(site, monkeypatch):
    write = os.write

    def failing(descriptor, data):
        if b"Title c" in bytes(data):
            raise OSError(errno.EIO, "Input/output error")
        return write(descriptor, data)

    monkeypatch.setattr(os, "write", failing)
    answers = at_once(site, published(*"abcd"))
    assert [answer.status for answer in answers] == [200, 200, 503, 200]
    assert answers[2].detail == "Input/output error"
    assert list(tree(site.root / "content/articles")) == ["a.json", "b.json", "d.json"]


CHANGES = st.tuples(
    st.sampled_from(["published", "published", "updated", "unpublished"]),
    st.sampled_from("abcA"),
    st.sampled_from(["/answers/x", "/answers/y", "/answers/z", "no path"]),
)


@settings(max_examples=25)
@given(st.lists(CHANGES, min_size=2, max_size=7), st.data())
def test_a_group_ends_as_the_same_deliveries_do_one_by_one(tmp_path_factory, changes, data):
    events = [event(f"article.{verb}", article=article(name, path=p)) for verb, name, p in changes]
    events = data.draw(st.permutations(events + events[:1]))  # late ones, and a repeat
    grouped, single = (Site(tmp_path_factory.mktemp("site")) for _ in range(2))
    answers = [(answer.status, answer.body) for answer in at_once(grouped, events)]
    alone = [single.receiver.deliver(*signed(each)) for each in events]
    assert answers == [(answer.status, answer.body) for answer in alone]
    assert tree(grouped.root / "content/articles") == tree(single.root / "content/articles")


def test_no_other_process_writes_between_a_decision_and_its_storing(site):
    receiver, group = site.receiver, WriteGroup(site.receiver.store)
    for headers, body in map(signed, published("a", "b")):
        assert receiver.respond(receiver.open(headers, body, "delivery"), group).status == 200
        with pytest.raises(Timeout):
            FileLock(site.folders.store_lock).acquire(blocking=False)
    group.store()
    with FileLock(site.folders.store_lock).acquire(blocking=False):
        assert list(tree(site.root / "content/articles")) == ["a.json", "b.json"]
