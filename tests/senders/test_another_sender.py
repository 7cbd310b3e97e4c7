"""A sender is one function and a line in the table; the receiver gives it everything else."""

import json

import pytest
from starlette.testclient import TestClient

from pagehook.content.changes.articles import Publish
from pagehook.content.changes.door import Stamp
from pagehook.senders import receiver
from pagehook.senders.events import Answer, Event, RefusalError, Sender, accepted
from pagehook.server.app import create_app
from pagehook.server.service import Service
from pagehook.system.clock import now
from support import tree


def event_of(post):
    if post.headers.get("authorization") != f"Bearer {post.secret('NOTES_SECRET')}":
        raise RefusalError(401, "bad_token", "The token is wrong.")
    note = post.document()
    article = {"id": note["key"], "path": f"/notes/{note['key']}", "copy": {"h1": note["name"]}}

    def respond(door):
        outcome = accepted(door.apply(Publish(article, Stamp(now()))), invalid="bad_note")
        return Answer(200, {"url": outcome.url}, outcome.verdict)

    return Event("note.saved", "write", respond, article=note["key"])


@pytest.fixture
def post(site, monkeypatch):
    sender = Sender(
        "/hooks/notes", lambda headers: "authorization" in headers, lambda post: None, event_of
    )
    monkeypatch.setitem(receiver.SENDERS, "notes", sender)
    monkeypatch.setenv("NOTES_SECRET", "sesame")

    def post(name, token="sesame"):
        body = json.dumps({"key": "one", "name": name}).encode()
        return site.receiver.deliver({"authorization": f"Bearer {token}"}, body, "notes")

    return post


def test_its_article_is_stored_built_and_journaled(site, post):
    answer = post("Hello")
    assert (answer.body, answer.changed) == ({"url": "https://example.com/notes/one"}, True)
    site.build()
    assert "<h1>Hello</h1>" in site.html("/notes/one")
    assert site.receiver.journal.last("note.saved").outcome == "stored"


def test_its_refusals_are_answered_and_kept(site, post):
    assert [post("Hello", token="guess").status, post("").status] == [401, 422]
    assert len(tree(site.root / "private/refused")) == 1
    site.write("content/articles/one.json", "{")
    assert post("Hello").status == 503


def test_a_busy_store_is_journaled_under_its_name(site, post, monkeypatch):
    monkeypatch.setattr("pagehook.server.app._QUEUE_SECONDS", -1)
    note, headers = {"key": "one", "name": "Hello"}, {"authorization": "Bearer sesame"}
    with TestClient(create_app(Service(site.folders, build=False))) as client:
        assert client.post("/hooks/notes", json=note, headers=headers).status_code == 503
    assert site.receiver.journal.last("notes").detail == "The store is busy."


def test_it_has_an_address_of_its_own(site, post):
    note, headers = {"key": "one", "name": "Hello"}, {"authorization": "Bearer sesame"}
    with TestClient(create_app(Service(site.folders, build=False))) as client:
        assert client.post("/hooks/autopseo", json=note, headers=headers).status_code == 401
        answer = client.post("/hooks/notes", json=note, headers=headers)
    assert answer.json() == {"url": "https://example.com/notes/one"}
