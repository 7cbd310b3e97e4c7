"""A model of the platform plays against the real app, over a network that loses and repeats."""

import itertools
import json
import os
import re
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from starlette.testclient import TestClient

from pagehook.admin import review
from pagehook.admin.locate import open_site
from pagehook.server.app import create_app
from pagehook.server.service import Service
from support import Platform, Site, article, copy, event, signed, tree

NAMES = st.sampled_from(["one", "two", "adopted"])


@dataclass
class Managed:
    """What the platform knows of an article, and what the test knows is true of it."""

    name: str
    copy: dict
    path: str
    rev: int = 0
    version: str | None = None
    outbox: dict | None = None  # a newer delivery supersedes this one
    is_live: bool = False  # by the newest event that the site accepted
    newest_accepted: str = ""
    edit: str = ""  # a person's words, for as long as they must be in the article's file
    edit_version: str | None = None  # what a re-read called that edit
    delivered: dict | None = None
    sent: list = field(default_factory=list)
    buffer: tuple | None = None  # what an editor has open: file, text and newest event by then


class PlatformAndSite(RuleBasedStateMachine, Platform):
    site_settings = "adopt = true"

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.site = Site(self.folder / "site", self.site_settings)
        self.words = (f"word{number}x" for number in itertools.count())
        self.typed = [next(self.words)]
        self.site.write("content/pages/answers/adopted.md", f"# Adopted\n{self.typed[0]}")
        self.restart()
        [item] = self.accepted("site.export", export={"what": "articles"})["items"]
        self.accepted("articles.adopted", articles=[item | {"articleId": "adopted"}])
        self.articles = {name: Managed(name, copy(), f"/answers/{name}") for name in ("one", "two")}
        self.articles["adopted"] = Managed(
            "adopted",
            item["copy"],
            item["path"],
            version=item["version"],
            is_live=True,
            edit=self.typed[0],
            edit_version=item["version"],
        )

    def post(self, body):
        headers, data = signed(body)
        response = self.client.post("/hooks/autopseo", content=data, headers=headers)
        return response.status_code, response.json()

    def file_of(self, name):
        delivered = self.site.root / f"content/articles/{name}.json"
        return (
            delivered if delivered.exists() else self.site.root / f"content/pages/answers/{name}.md"
        )

    def queue(self, managed, command):
        managed.rev += 1
        item = article(managed.name, path=managed.path, copy=managed.copy, rev=managed.rev)
        if command == "article.updated":
            item["basedOn"] = managed.version
        managed.outbox = event(command, article=item)

    @rule(name=NAMES, reread=st.booleans(), move=st.booleans())
    def platform_writes(self, name, reread, move):
        managed = self.articles[name]
        if reread:
            self.platform_rereads(name)
        managed.copy = managed.copy | {"directAnswer": next(self.words)}
        if move:
            managed.path = f"/answers/{name}-{managed.rev}"
        self.queue(
            managed, "article.updated" if managed.rev or managed.version else "article.published"
        )

    @rule(name=NAMES)
    def platform_rereads(self, name):
        managed = self.articles[name]
        paths = [managed.path, *(body["article"]["path"] for body in reversed(managed.sent))]
        for path in [*paths, f"/answers/{name}"]:
            for item in self.reread(path):
                if item["version"] != managed.version:
                    managed.copy, managed.version = item["copy"], item["version"]
                managed.edit_version = item["version"]
                return
        assert not managed.is_live, "a live article must be found"

    @rule(name=NAMES, command=st.sampled_from(["unpublished", "updated", "published"]))
    def platform_unpublishes_republishes_or_stops_hosting(self, name, command):
        self.queue(self.articles[name], f"article.{command}")

    @rule(name=NAMES, fate=st.sampled_from(["answered", "answered", "answer lost", "delayed"]))
    def deliver(self, name, fate):
        managed = self.articles[name]
        if body := managed.outbox:
            managed.sent.append(body)
            answer = None if fate == "delayed" else self.arrive(managed, body)
            if fate == "answered":
                managed.outbox = None
                managed.version = answer.get("version") or managed.version

    @rule(name=NAMES, which=st.integers(0, 20))
    def an_old_delivery_arrives(self, name, which):
        managed = self.articles[name]
        if managed.sent:
            self.arrive(managed, managed.sent[which % len(managed.sent)])

    def arrive(self, managed, body):
        status, answer = self.post(body)
        item, is_new = body["article"], body["occurredAt"] > managed.newest_accepted
        goes_live = body["event"] != "article.unpublished"
        text = (item["path"], item["copy"])
        saw_edit = managed.edit_version and item.get("basedOn") == managed.edit_version
        would_overwrite = managed.edit and not saw_edit and text != managed.delivered
        conflict = is_new and goes_live and managed.is_live and would_overwrite
        assert status == (409 if conflict else 200), answer
        if status == 200 and is_new:
            managed.newest_accepted, managed.is_live = body["occurredAt"], goes_live
            if goes_live and (saw_edit or text != managed.delivered):
                managed.edit, managed.edit_version, managed.delivered = "", None, text
        return answer

    @rule(name=NAMES)
    def a_person_edits(self, name):
        managed, file = self.articles[name], self.file_of(name)
        if not managed.is_live:
            return
        managed.edit, managed.edit_version = next(self.words), None
        self.typed.append(managed.edit)
        if file.suffix == ".md":
            file.write_text(f"{file.read_text()} {managed.edit}")
        else:
            stored = json.loads(file.read_text())
            stored["copy"]["sections"][0]["bodyHtml"] += f"<p>{managed.edit}</p>"
            file.write_text(json.dumps(stored, indent=4))

    @rule(name=NAMES)
    def a_person_opens_an_editor(self, name):
        managed, file = self.articles[name], self.file_of(name)
        if file.exists():
            managed.buffer = (file, file.read_text(), managed.newest_accepted)

    @rule(name=NAMES, types=st.booleans(), noticed_by=st.sampled_from(["build", "event"]))
    def an_old_buffer_is_saved(self, name, types, noticed_by):
        managed = self.articles[name]
        if not managed.buffer or managed.buffer[2] == managed.newest_accepted:
            return
        file, text, _ = managed.buffer
        if file.suffix == ".json" and managed.edit:
            return  # their editor would overwrite their own later edit, which we never stored
        if types:
            self.typed.append(word := next(self.words))
            is_page = file.suffix == ".md"
            text = f"{text} {word}" if is_page else text.replace("</p>", f" {word}</p>", 1)
            if word not in text:  # a takedown of what never arrived has no text
                self.typed.pop()
        before = self.site.stored(name)
        file.write_text(text)
        if noticed_by == "event" and file.suffix == ".json":
            newest = (b for b in managed.sent if b["occurredAt"] == managed.newest_accepted)
            assert self.post(next(newest))[0] == 200
        else:
            self.only_live_articles_have_pages()
        after = self.site.stored(name)
        for key in ("occurredAt", "unpublished", "version"):
            assert after["_pagehook"].get(key) == before["_pagehook"].get(key)
        assert self.file_of(name).suffix == ".json" and (
            file.suffix == ".json" or not file.exists()
        )
        if after.get("copy") != before.get("copy"):
            assert after["copy"].get("directAnswer") == before["copy"].get("directAnswer")
            managed.edit = re.findall(r"word\d+x", str(after["copy"]["sections"]))[0]
            managed.edit_version = None

    @rule(name=NAMES)
    def a_takedown_meets_an_unreadable_file(self, name):
        managed, file = self.articles[name], self.file_of(name)
        if not file.exists() or managed.edit:
            return
        self.typed.append(word := next(self.words))
        file.write_bytes(b"\xff" * (file.suffix == ".md") + f"<<<<<<< {word}\n".encode())
        self.queue(managed, "article.unpublished")
        self.deliver(name, "answered")

    @rule()
    def restart(self):
        self.client = TestClient(create_app(Service(self.site.folders, build=False)))

    @precondition(lambda self: (self.site.root / ".pagehook").exists())
    @rule()
    def delete_the_cache(self):
        shutil.rmtree(self.site.root / ".pagehook")

    @rule()
    def only_live_articles_have_pages(self):
        self.site.build()
        pages = b"".join(tree(self.site.output).values())
        for managed in self.articles.values():
            path = managed.delivered[0] if managed.delivered else f"/answers/{managed.name}"
            shown = f'<meta property="og:url" content="https://example.com{path}">'.encode()
            assert (shown in pages) == managed.is_live

    @invariant()
    def no_edit_is_lost(self):
        stored = b"".join(tree(self.site.root / "content").values()).decode(errors="ignore")
        assert all(word in stored for word in self.typed)
        for name, managed in self.articles.items():
            assert not managed.edit or managed.edit in self.file_of(name).read_text()

    def teardown(self):
        """Left alone, both sides come to hold the same text."""
        try:
            for name, managed in self.articles.items():
                self.deliver(name, "answered")
                edit = managed.edit if managed.is_live else ""
                self.platform_writes(name, reread=True, move=False)
                self.deliver(name, "answered")
                assert self.site.stored(name)["copy"] == managed.copy
                assert edit in json.dumps(managed.copy)
            self.only_live_articles_have_pages()
        finally:
            shutil.rmtree(self.folder)


class PlatformAndReviewer(PlatformAndSite):
    """The platform only ever rewrites the direct answer, so it keeps each edit that it has read."""

    site_settings = "adopt = true\nreview = true"
    a_person_opens_an_editor = an_old_buffer_is_saved = a_takedown_meets_an_unreadable_file = None

    def __init__(self):
        super().__init__()
        self.approved = dict.fromkeys(self.articles)  # the direct answer that is live
        self.corrections = {name: [] for name in self.articles}  # which must stay live
        self.corrections["adopted"].append(self.typed[0])
        self.unread = {"adopted": 0}  # when a person last wrote
        self.informed = {}  # by delivery: when the platform had last read, if just before writing
        self.clock = itertools.count(2)

    @rule(name=NAMES, reread=st.booleans(), move=st.booleans())
    def platform_writes(self, name, reread, move):
        super().platform_writes(name, reread, move)
        if reread:
            self.informed[self.articles[name].outbox["id"]] = next(self.clock)

    @rule(name=NAMES)
    def a_person_edits(self, name):
        super().a_person_edits(name)
        managed = self.articles[name]
        if managed.is_live:
            self.corrections[name].append(managed.edit)
            self.unread[name], managed.edit = next(self.clock), ""

    def arrive(self, managed, body):
        status, answer = self.post(body)
        name, is_new = managed.name, body["occurredAt"] > managed.newest_accepted
        knows_all = name not in self.unread or self.informed.get(body["id"], -1) > self.unread[name]
        assert status == 200 or (status == 409 and is_new and not knows_all), answer
        if status == 200 and is_new:
            managed.newest_accepted, managed.edit = body["occurredAt"], ""
            if body["event"] == "article.unpublished":
                managed.is_live, self.approved[name], self.corrections[name] = False, None, []
                assert self.held(name) is None
            elif self.held(name):
                assert answer["urls"] == []
        return answer

    def held(self, name):
        self.desk = open_site(self.site.folders)
        return review.open_held(self.desk, name)

    @rule(name=NAMES, decision=st.sampled_from(["approve", "approve", "correct", "reject"]))
    def a_person_decides(self, name, decision):
        if not (shown := self.held(name)):
            return
        if decision == "reject" or shown.overwrites:
            assert not review.reject(self.desk, shown).reason
            return
        corrected = None
        if decision == "correct":
            self.typed.append(word := next(self.words))
            corrected = json.loads(json.dumps(shown.proposed.document))
            corrected["copy"]["sections"][0]["bodyHtml"] += f"<p>{word}</p>"
            self.corrections[name].append(word)
            self.unread[name] = next(self.clock)
        assert not review.approve(self.desk, shown, corrected=corrected).reason
        self.articles[name].is_live = True
        self.approved[name] = shown.proposed.article.copy.direct_answer

    @rule()
    def only_live_articles_have_pages(self):
        self.site.build()
        pages = b"".join(tree(self.site.output).values()).decode(errors="ignore")
        public = set(re.findall(r"word\d+x", pages))
        assert public - set(self.typed) == set(filter(None, self.approved.values()))
        assert public >= {word for words in self.corrections.values() for word in words}

    def teardown(self):
        """Left alone but for approvals, both sides come to hold the same text."""
        try:
            for name, managed in self.articles.items():
                self.deliver(name, "answered")
                self.platform_writes(name, reread=True, move=False)
                self.deliver(name, "answered")
                self.a_person_decides(name, "approve")
                assert self.site.stored(name)["copy"] == managed.copy
            self.only_live_articles_have_pages()
        finally:
            shutil.rmtree(self.folder)


TestPlatformAndReviewer = PlatformAndReviewer.TestCase
TestPlatformAndReviewer.settings = settings(
    max_examples=int(os.environ.get("PAGEHOOK_HISTORIES", 30)), stateful_step_count=50
)
TestPlatformAndSite = PlatformAndSite.TestCase
TestPlatformAndSite.settings = settings(max_examples=40, stateful_step_count=50)
