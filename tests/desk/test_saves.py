"""What a save does when the world has moved on, and the other changes that the desk makes."""

import json

import pytest
from desks import Desk, made_up

from support import Server, Site, article, copy, eventually, tree

pytestmark = pytest.mark.xdist_group("desk saves")


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("desk") / "site", 'review = ["guides"]')
    desk = Desk(site, lambda site, *arguments: Server(site.root, *arguments))
    yield desk
    desk.server.stop()
    assert "Traceback" not in desk.server.log, desk.server.log


def titled(title):
    return {"copies": {"": {"fields": {"titles": title}}}}


def guide(name, **fields):
    return article(
        name, path=f"/guides/{name}", type={"key": "guides", "path": "/guides"}, **fields
    )


def page(desk, name, text):
    desk.site.page(name, text)
    return desk.site.root / "content/pages" / name


def test_a_delivery_meanwhile_is_merged_and_the_save_is_logged_with_its_name(desk):
    editor = desk.editor()
    desk.server.publish(article("merged"))
    opened = editor.open("articles/merged.json")
    desk.server.update(article("merged", body="<p>Delivered since.</p>"))
    answer = editor.save(opened, titled("Mine")).json()
    assert "meanwhile" in answer["message"]
    assert editor.save(opened, titled("Mine again"), base=answer["base"]).status_code == 200
    assert "Delivered since." in desk.server.shows("/answers/merged", "Mine again").text
    assert "edit /answers/merged edited by Day desk" in desk.server.log


def test_of_two_editors_the_second_chooses_and_both_texts_are_kept(desk):
    first, second = desk.editor(), desk.editor("Night desk")
    desk.server.publish(article("both"))
    opened = second.open("articles/both.json")
    changes = {"fields": {"category": "Kept"}} | titled("First words")
    first.save(first.open("articles/both.json"), changes)
    clash = second.save(opened, titled("Second words"))
    assert clash.status_code == 409 and "First words" in clash.json()["theirs"]
    assert desk.site.stored("both")["copy"]["title"] == "First words"
    assert "Second words" in desk.site.history()
    assert second.save(opened, titled("Second words"), over="stale").status_code == 409
    assert second.save(opened, titled("Second words"), over=clash.json()["over"]).status_code == 200
    stored = desk.site.stored("both")
    assert (stored["copy"]["h1"], stored["category"]) == ("Second words", "Kept")
    assert "First words" in desk.site.history()


def test_correcting_never_approves_a_text_that_the_editor_has_not_seen(desk):
    editor = desk.editor()
    desk.server.publish(guide("unseen"))
    opened = editor.open("held/unseen.json")
    desk.server.update(guide("unseen", body="<p>Never seen.</p>"))
    answer = editor.save(opened, titled("Corrected"), action="approve").json()
    assert answer["to"] == "/review?id=unseen" and answer["token"] == ""
    assert not (desk.site.root / "content/articles/unseen.json").exists()
    shown = editor.get("/review", id="unseen").text
    assert "Never seen." in shown and "Corrected" in shown
    stale = f"{opened['token']}:unseen"
    assert "has changed" in editor.does("/review", held=stale, decision="approve")


def test_corrections_of_what_another_has_approved_go_live_only_when_confirmed(desk):
    editor = desk.editor()
    desk.server.publish(guide("late"))
    opened = editor.open("held/late.json")
    desk.editor("Night desk").does("/review", held=f"{opened['token']}:late", decision="approve")
    clash = editor.save(opened, titled("Late words"))
    assert clash.status_code == 409 and "Late words" in desk.site.history()
    editor.save(opened, titled("Late words"), over=clash.json()["over"])
    desk.server.shows("/guides/late", "Late words")


def test_a_new_address_redirects_and_a_taken_one_is_refused(desk):
    editor = desk.editor()
    desk.server.publish(article("mover", de=True))
    desk.server.publish(article("taken"))
    opened = editor.open("articles/mover.json")
    refused = editor.save(opened, {"fields": {"path": "/answers/taken"}})
    assert refused.status_code == 422 and "Title taken" in refused.text
    editor.save(opened, {"fields": {"path": "answers/moved here"}})
    moved = desk.server.shows("/de/answers/mover", status=301)
    assert moved.headers["location"] == "/de/answers/moved-here"


def test_a_takedown_outlasts_deliveries_and_its_address_can_lead_elsewhere(desk):
    editor, server = desk.editor(), desk.server
    for name in ("down", "heir"):
        server.publish(article(name))
    server.shows("/answers/down")
    fields = {"file": "articles/heir.json", "address": "https://example.com/answers/down"}
    assert "has a page" in editor.does("/article/redirect", **fields)
    editor.does("/article/take-down", file="articles/down.json")
    server.update(article("down", title="Updated"))
    server.shows("/answers/down", status=410)
    assert "now leads" in editor.does("/article/redirect", **fields)
    assert server.shows("/answers/down", status=301).headers["location"] == "/answers/heir"
    server.update(article("heir", title="No conflict"))
    editor.does("/article/put-back", file="articles/down.json")
    server.shows("/answers/down", "Updated")
    server.unpublish(article("down"))
    assert "its sender" in editor.does("/article/put-back", file="articles/down.json").lower()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("yaml", "\ufeff---\r\ntitle: Page # kept\r\n---\r\nText\r\n"),
        ("toml", '+++\ntitle = "Page"\n[params]\na = 1\n+++\nText\n'),
        ("json", '{\n"title": "Page"\n}\nText\n'),
        ("bare", "# Page\n\nText\n"),
    ],
)
def test_a_page_is_taken_down_and_put_back_as_it_was(desk, name, text):
    editor, file = desk.editor(), page(desk, f"{name}.md", text)
    desk.server.shows(f"/{name}")
    assert "Taken down" in editor.does("/article/take-down", file=f"pages/{name}.md")
    desk.server.shows(f"/{name}", status=404)
    editor.does("/article/put-back", file=f"pages/{name}.md")
    desk.server.shows(f"/{name}")
    assert file.read_bytes() == text.encode()


def test_a_page_keeps_its_line_ends_and_a_mistake_is_named(desk):
    editor, file = desk.editor(), page(desk, "crlf.md", "# Page\r\n\r\nText\r\n")
    opened = editor.open("pages/crlf.md")
    assert "never ends" in editor.save(opened, {"fields": {"text": "---\ntitle: x"}}).text
    editor.save(opened, {"fields": {"text": "# Page\n\nOther\n"}})
    assert file.read_bytes() == b"# Page\r\n\r\nOther\r\n"


def test_the_words_for_a_page_that_was_deleted_are_kept(desk):
    answer = desk.editor().save(made_up("pages/gone.md"), {"fields": {"text": "# Orphan words"}})
    assert answer.status_code == 422 and "Orphan words" in desk.site.history()


def test_broken_files_are_mended_from_the_inbox(desk):
    editor, site = desk.editor(), desk.site
    desk.server.publish(article("broken"))
    site.write("content/articles/broken.json", '{"half a word')
    site.write("content/pages/broken.md", "---\ntitle: Unclosed\n")
    for file in ("articles/broken.json", "pages/broken.md"):
        eventually(lambda file=file: f"/edit?file={file}" in editor.get("/").text)
    editor.save(editor.open("pages/broken.md"), {"fields": {"text": "# Mended"}})
    assert "is back" in editor.does("/article/mend", file="articles/broken.json")
    desk.server.shows("/broken", "Mended")
    assert site.stored("broken")["id"] == "broken" and "half a word" in site.history()


def test_a_preview_of_what_is_not_public_leaves_no_trace(desk):
    editor, site = desk.editor(), desk.site
    translations = {"de": copy("Geheimer Titel")}
    desk.server.publish(guide("quiet", title="Held words", translations=translations))
    page(desk, "later.md", "---\ndate: 2099-01-01\n---\n# Scheduled words\n")
    page(desk, "_drafts/soon.md", "# Draft words\n\n![A dot](dot.svg)")
    page(desk, "_drafts/dot.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')
    assert "Geheimer Titel" in editor.get("/preview", file="held/quiet.json", lang="de").text
    assert "Scheduled words" in editor.get("/preview", file="pages/later.md").text
    assert "Draft words" in editor.get("/preview", file="pages/_drafts/soon.md").text
    assert editor.get("/_drafts/dot.svg").status_code == 200
    desk.server.settle()
    output = repr(tree(site.output))
    assert not any(w in output for w in ("Held words", "Geheimer", "Scheduled words", "dot.svg"))


def test_a_refused_delivery_is_tried_again_once_its_cause_is_gone(desk):
    editor = desk.editor()
    page(desk, "answers/mine.md", "# Mine")
    assert desk.server.send("article.published", article=article("mine"))[0] == 409
    [kept] = (desk.site.root / "private/refused").iterdir()
    assert json.loads(kept.read_bytes())["article"]["id"] == "mine"
    assert "refused again" in editor.does("/replay", kept=f"private/refused/{kept.name}")
    editor.does("/article/take-down", file="pages/answers/mine.md")
    assert "is in" in editor.does("/replay", kept=f"private/refused/{kept.name}")
    desk.server.shows("/answers/mine", "Title mine")
    assert "Conflicts" not in editor.get("/").text
