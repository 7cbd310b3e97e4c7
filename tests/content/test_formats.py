"""tests/fixtures/format-1 is what the first release stored. The folders beside it have the keys and
kinds of file that were added since. Never regenerate or edit them.
"""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from support import CHECKOUT, Site, article, tree


@pytest.fixture
def site(site):
    shutil.copytree(CHECKOUT / "tests/fixtures/format-1", site.root, dirs_exist_ok=True)
    return site


def test_format_1_builds_whole_and_unchanged(site):
    before = tree(site.root / "content")
    assert site.build().problems == []
    assert all(text in site.html("/answers/moved") for text in ("Größe 大小", 'class="cover"'))
    assert site.links("/answers/edited", "article/div") == ["/answers/moved"]
    assert "Makes things." in site.html("/companies/acme")
    assert not site.has("/answers/hidden")
    assert site.redirects() == {
        "/answers/old": "/answers/moved",
        "/de/answers/old": "/de/answers/moved",
        "/answers/gone": "/answers/moved",
        "/answers/by-hand": "/answers/edited",
    }
    assert tree(site.root / "content") == before


def test_format_1_keeps_its_versions_edits_and_order(site):
    """The platform holds these versions, so a change in how they are made would be a conflict."""
    assert site.reread("/answers/old")[0]["version"] == "e101113d9eab666d0c06d3cf93bb25c0"
    [written] = site.reread("/answers/written")
    assert (written["owner"], written["version"]) == (
        "adopted-id",
        "e60fdc5bcc1ce1642748c213bd88306f",
    )
    assert site.accepted("ping")["autopseo"]["writer"] == "autopseo"

    def update(item, year):
        return site.send("article.updated", article=item, occurredAt=f"{year}-01-01T00:00:00Z")

    assert update(article("gone"), 2020)[1]["urls"] == []
    assert update(article("x", id="Edited/Id"), 2030)[0] == 409
    assert update(article("moved"), 2030)[0] == 200


@pytest.mark.parametrize(
    ("file", "command", "payload"),
    [
        ("articles/moved.json", "article.updated", {"article": article("moved")}),
        ("articles/moved.json", "article.unpublished", {"article": article("moved")}),
        ("adoptions/*", "article.updated", {"article": article("adopted-id")}),
        ("paths/*", "path.add", {"path": {"path": "/companies/acme"}}),
        ("handover.json", "site.handover", {"handover": {"types": ["a"], "writer": "site"}}),
    ],
)
def test_a_newer_format_is_refused_and_not_overwritten(site, file, command, payload):
    [path] = (site.root / "content").glob(file)
    path.write_text(path.read_text().replace('"format": 1', '"format": 2'))
    before = tree(site.root / "content")
    status, answer = site.send(command, occurredAt="2030-01-01T00:00:00Z", **payload)
    assert (status, "upgrade Pagehook" in answer["details"][0]) == (503, True)
    assert tree(site.root / "content") == before


def test_format_1_can_be_reviewed_and_shows_its_history(site):
    site.configure("review = true")
    update = article("moved", title="Newer")
    assert site.send("article.updated", article=update, occurredAt="2030-01-01T00:00:00Z")[0] == 200
    site.run("review", "approve", "moved")
    assert len(json.loads(site.run("history", "moved", "--json").stdout)["versions"]) == 2
    assert json.loads(site.run("history", "gone", "--json").stdout)["versions"]


def test_held_deliveries_versions_and_archives_open_whole(tmp_path):
    site = Site(tmp_path / "later")
    shutil.copytree(CHECKOUT / "tests/fixtures/format-1-review", site.root, dirs_exist_ok=True)
    before = tree(site.root / "content")
    assert site.build().problems == [] and tree(site.root / "content") == before
    assert "Corrected text" in site.html("/answers/one") and site.has("/answers/archive/2026")
    [held] = json.loads(site.run("review", "--json").stdout)["held"]
    assert (held["title"], held["overwrites"]) == ("Third", False)
    assert "rejected by editor" in site.run("review", "rejected").stdout
    versions = json.loads(site.run("history", "one", "--json").stdout)["versions"]
    assert [version["what"] for version in versions] == ["edited", "approved", "approved"]


def test_the_articles_of_other_senders_open_whole(tmp_path):
    site = Site(tmp_path / "later")
    shutil.copytree(CHECKOUT / "tests/fixtures/format-1-senders", site.root, dirs_exist_ok=True)
    before = tree(site.root / "content")
    assert site.build().problems == [] and tree(site.root / "content") == before
    assert 'src="/media/' in site.html("/hello") and "Hallo" in site.html("/de/hello")
    assert "/hello" in site.links("/posts")
    assert "writer (json), 1 article" in site.run("status").stdout
    site.write(".env", "PAGEHOOK_WRITER_SECRET=sesame")
    item = {"id": 1, "lang": "de", "title": "Alt", "html": "<p>Alt</p>"}
    late = json.dumps({"type": "article.updated", "timestamp": "2026-01-01", "data": item})
    answer = site.receiver.deliver({"authorization": "Bearer sesame"}, late.encode(), "writer")
    assert answer.outcome == "late"


@pytest.mark.parametrize("first_command", ["build", "status"])
def test_pages_that_the_first_release_put_elsewhere_redirect_from_there(tmp_path, first_command):
    site, fixture = Site(tmp_path / "upgraded"), CHECKOUT / "tests/fixtures/first-catalogue"
    shutil.copytree(fixture / "content", site.root / "content", dirs_exist_ok=True)
    site.folders.cache.mkdir()
    with closing(sqlite3.connect(site.folders.catalogue)) as catalogue:
        catalogue.executescript((fixture / "catalogue.sql").read_text())
    site.run(first_command)
    site.build()
    assert site.redirects() == {
        "/blog/url": "/elsewhere/",
        "/old/page-html-f2df9ef3": "/old/page.html",
        "/old/Two-Words-Too-ad2c28e3": "/old/Two%20Words%2C%20Too/",
        "/de/blog/tea": "/getraenke/tee",
        "/fr/blog/tea": "/fr/blog/the",
        "/blog/2019-04-25-dated": "/blog/dated",
    }
    assert not any(b"/secret" in data or b"/hid" in data for data in tree(site.output).values())
    site.assert_equals_clean_build()
