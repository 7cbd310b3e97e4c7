"""Held deliveries, and a person's decision on them."""

import json
import shutil
import subprocess

import pytest

from pagehook.admin import review
from pagehook.admin.locate import open_site
from support import article, copy, cover, event, eventually, image, tree

SECRET = article("secret", title="Secretive", de=True, category="Secretcat", tags=["Secrettag"])


@pytest.fixture
def site(site):
    site.configure("review = true")
    return site


def said(done):
    return done.stdout + done.stderr


def waiting(site):
    return [held.id for held in review.waiting_for_review(open_site(site.folders))]


def approve(site, name="one", **options):
    desk = open_site(site.folders)
    outcome = review.approve(desk, review.open_held(desk, name), **options)
    site.build()
    return outcome


def traces(site):
    site.build()
    files = tree(site.output).items()
    return [name for name, data in files if b"secret" in (name.encode() + data).lower()]


def live(site, **fields):
    site.publish(article(**fields))
    assert not approve(site).reason


def test_a_new_article_is_stored_and_nowhere_until_it_is_approved(site):
    picture = image()
    site.write(f"content/media/{cover(picture)['sha256']}.jpg", picture)
    site.publish(article("open"))
    approve(site, "open")
    answer = site.publish(SECRET | {"cover": cover(picture)})
    assert (answer["ok"], answer["urls"]) == (True, [])
    assert "Secretive" in (site.root / "content/held/secret.json").read_text()
    assert traces(site) == [] and not list(site.output.rglob("*.webp"))
    assert "held for review" in site.run("status", "/answers/secret").stdout
    assert "/answers/secret  Secretive" in site.run("status").stdout
    assert (
        "https://example.com/answers/secret"
        in site.run("review", "approve", "/answers/secret").stdout
    )
    site.build()
    assert "Secretive" in site.html("/answers/secret") and site.has("/de/answers/secret")
    assert waiting(site) == [] and not (site.root / "content/held/secret.json").exists()
    site.assert_equals_clean_build()


def test_the_approved_version_stays_live_and_a_newer_delivery_replaces_the_held_one(site):
    live(site)
    site.update(article(title="Secret one"), path="/answers/secret")
    site.update(
        article(title="Secret two", body='<p><a href="https://shop.example/?a&amp;b">x</a></p>')
    )
    assert traces(site) == [] and "Title one" in site.html("/answers/one")
    shown = site.run("review").stdout
    assert "/answers/one  (update)  Secret two" in shown and "Secret one" not in shown
    assert '-    "title": "Title one"' in shown and '+    "title": "Secret two"' in shown
    assert "New outside link: https://shop.example/?a&b" in shown
    approve(site)
    assert "Secret two" in site.html("/answers/one") and site.redirects() == {}


@pytest.mark.parametrize("names", [["answers"], ["/answers/"], ["Answers"], ["faq"]])
def test_a_list_of_types_holds_only_those(site, names):
    site.configure(f'review = {json.dumps(names)}\n[types.faq]\npath = "/answers"')
    assert site.publish(article("guide", path="/guides/a", type=None))["urls"]
    live(site)
    assert site.update(article(title="Moved"), path="/guides/b", type=None)["urls"] == []
    assert site.update(article("guide", path="/answers/g", title="Moved"))["urls"] == []
    assert waiting(site) == ["one", "guide"]


@pytest.mark.parametrize("damage", [None, b"<<<<<<< broken"])
@pytest.mark.parametrize("was_live", [False, True])
def test_a_takedown_never_waits_and_drops_what_was_held(site, was_live, damage):
    if was_live:
        live(site)
    held = event("article.updated", article=article(title="Secretive", path="/answers/secret"))
    site.post(held)
    if damage:
        site.write("content/held/one.json", damage)
    site.unpublish(article(path="/answers/one" if damage else "/answers/secret"), redirectTo="/")
    assert site.post(held)[0] == 200
    assert traces(site) == [] and waiting(site) == [] and "Title" not in site.html("")


def test_a_delivery_that_hides_the_article_does_not_wait_and_its_return_does(site):
    live(site)
    site.update(article(title="Secretive"), status="draft")
    assert traces(site) == [] and not site.has("/answers/one") and waiting(site) == []
    site.update(article(title="Secretive"))
    assert traces(site) == [] and waiting(site) == ["one"]


def test_a_republished_text_is_held_again_and_the_live_text_is_not(site):
    live(site)
    site.update(article(title="Second"))
    assert site.publish(article(rev=3))["urls"] and waiting(site) == []
    site.unpublish(article())
    assert site.update(article())["urls"] == [] and waiting(site) == ["one"]


def test_repeats_and_late_ones_change_nothing_before_or_after_a_decision(site):
    late = event("article.published", article=article(title="Late"))
    sent = event("article.published", article=article())
    first = site.post(sent)
    for decision in ("reject", "approve"):
        before = tree(site.root / "content")
        assert site.post(sent) == first
        assert site.post(late)[1]["version"] == first[1]["version"]
        assert tree(site.root / "content") == before
        site.run("review", decision, "one")
        assert waiting(site) == []
    assert site.post(sent)[0] == site.post(late)[0] == 200
    assert waiting(site) == [] and site.stored()["copy"]["title"] == "Title one"


def test_a_rejected_text_stays_rejected_and_the_sender_goes_on_from_the_live_one(site):
    live(site)
    answer = site.update(article(title="Bad"), path="/answers/new")
    assert site.reread("/answers/new")[0]["version"] == answer["version"]
    site.run("review", "reject", "/answers/one")
    site.update(article(title="Bad"), path="/answers/new", rev=3)
    assert waiting(site) == [] and "rejected by" in site.run("review", "one").stdout
    assert site.reread("/answers/new")[0]["copy"]["title"] == "Title one"
    site.update(article(title="Better"), basedOn=answer["version"])
    assert waiting(site) == ["one"]


def test_a_decision_is_on_the_version_that_was_shown(site):
    site.publish(article())
    site.publish(article("two"))
    site.run("review", "approve", "--all", expect=2)
    site.run("review")
    site.update(article(title="Secretive"))
    site.publish(SECRET)
    assert "has changed since it was shown" in said(site.run("review", "approve", "one", expect=1))
    assert "arrived since you last" in said(site.run("review", "approve", "--all", expect=1))
    assert traces(site) == [] and site.has("/answers/two")
    assert "nothing is held" in said(site.run("review", "approve", "/answers/two", expect=1))
    site.run("review")
    site.run("review", "approve", "one", "/de/answers/secret")
    assert waiting(site) == []


def test_a_correction_made_meanwhile_is_merged_and_still_guarded(site):
    live(site)
    answer = site.update(article(title="Second"))
    site.edit(text="My words")
    assert (
        site.send("article.updated", article=article(title="Third", basedOn=answer["version"]))[0]
        == 409
    )
    [item] = site.reread("/answers/one")
    assert item["copy"]["title"] == "Second" and "My words" in str(item["copy"])
    approve(site)
    assert "Second" in site.html("/answers/one") and "My words" in site.html("/answers/one")
    assert (
        site.send("article.updated", article=article(title="Third", basedOn=answer["version"]))[0]
        == 409
    )
    site.update(article(title="Third"), basedOn=item["version"])


def test_a_correction_of_the_same_field_is_overwritten_only_on_purpose(site):
    live(site)
    site.update(article(body="<p>Theirs</p>"))
    site.edit(text="My words")
    assert "would replace a correction" in site.run("review").stdout
    assert "--overwrite" in said(site.run("review", "approve", "one", expect=1))
    site.run("review", "approve", "one", "--overwrite")
    assert "Theirs" in str(site.stored()) and "My words" in site.history()


def test_an_edit_that_the_sender_has_read_is_no_conflict_for_later_updates(site):
    live(site)
    site.edit(text="My words")
    [item] = site.reread("/answers/one")
    answer = site.update(article(title="Second"), basedOn=item["version"])
    site.run("review", "reject", "one")
    site.update(article(title="Third"), basedOn=answer["version"])
    assert "My words" in str(site.stored())


def test_a_held_text_can_be_corrected(site):
    answer = site.publish(article())
    site.run("edit", "/answers/one", env={"EDITOR": "sed -i s/Some/Corrected/"})
    assert (
        site.send("article.updated", article=article(title="New", basedOn=answer["version"]))[0]
        == 409
    )
    approve(site)
    assert "Corrected text" in site.html("/answers/one")
    assert "+" in site.run("edit", "one", "--diff").stdout


def test_the_owners_draft_switch_outlasts_an_approval(site):
    live(site)
    site.edit(draft=True)
    site.update(article(title="Secretive"))
    approve(site)
    assert traces(site) == [] and site.stored()["copy"]["title"] == "Secretive"


def test_an_adopted_page_stays_until_its_update_is_approved(site):
    site.configure("review = true\nadopt = true")
    site.page("answers/own.md", "# Own\nMy words")
    [item] = site.reread("/answers/own")
    site.accepted("articles.adopted", articles=[item | {"articleId": "one"}])
    answer = site.update(article(path="/answers/own", title="Secretive"), basedOn=item["version"])
    assert traces(site) == [] and "My words" in site.html("/answers/own")
    [again] = site.reread("/answers/own")
    assert (again["externalId"], again["version"]) == (item["externalId"], answer["version"])
    site.run("review", "approve", "/answers/own")
    assert traces(site) and "My words" in site.history()
    assert not (site.root / "content/pages/answers/own.md").exists()
    *_, original = json.loads(site.run("history", "one", "--json").stdout)["versions"]
    site.run("history", "one", original["version"], "--restore")
    assert traces(site) == [] and "My words" in site.html("/answers/own")


def test_an_address_that_a_page_has_taken_meanwhile_stops_the_approval(site):
    site.publish(article())
    site.page("answers/one.md", "# Mine")
    assert "is a page that the site wrote" in said(site.run("review", "approve", "one", expect=1))
    assert waiting(site) == ["one"]


def test_an_old_copy_of_a_held_file_undoes_nothing(site):
    site.publish(article(title="Secretive"))
    old = (site.root / "content/held/one.json").read_bytes()
    site.update(article(title="Second"))
    site.write("content/held/one.json", old)
    assert "Second" in site.run("review").stdout
    approve(site)
    site.write("content/held/one.json", old)
    assert waiting(site) == [] and traces(site) == []
    assert "content/held/one.json: is not used" in site.run("status").stdout
    site.run("review", "approve", "one", expect=1)


def test_a_held_delivery_outlasts_git_stash_and_a_lost_cache(site):
    git = ["git", "-C", site.root, "-c", "user.name=t", "-c", "user.email=t@example.com"]
    site.write(".gitignore", "private/\n.pagehook/\nsite_output/\n")
    site.page("about.md", "# About")
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *arguments], check=True)
    site.publish(article())
    subprocess.run([*git, "stash", "-qu"], check=True)
    shutil.rmtree(site.root / ".pagehook")
    assert waiting(site) == ["one"]


def test_a_test_delivery_holds_nothing(site):
    assert site.accepted("test", test={"event": "article.published", "article": article()})["ok"]
    assert waiting(site) == []


def test_under_serve_notify_hears_of_both_and_an_approval_goes_live(site, serve):
    site.configure('review = true\nnotify_published = true\nnotify = "cat >> told"')
    server, told = serve(site), site.write("told", "")
    server.publish(article(copy=copy("<b>Held</b>")))
    eventually(told.read_text)
    assert server.get("/answers/one").status_code == 404
    site.run("review", "approve", "one")
    server.shows("/answers/one", "&lt;b&gt;Held")
    eventually(lambda: told.read_text().count("\n") == 2)
    held, published = map(json.loads, told.read_text().splitlines())
    assert (held["kind"], held["title"], held["path"]) == ("held", "<b>Held</b>", "/answers/one")
    assert (published["kind"], published["url"]) == ("published", "https://example.com/answers/one")
    eventually(lambda: not list((site.root / "private/notices").iterdir()))


def test_a_look_at_a_rejected_article_binds_its_approval_too(site):
    site.publish(article())
    assert json.loads(site.run("review", "reject", "one", "--json").stdout)["decided"]
    site.run("review", "one")
    site.run("review")
    site.update(article(title="Secretive"))
    site.run("review", "approve", "one", expect=1)
    assert traces(site) == []


def test_a_reviewer_hears_that_another_article_has_the_address(site):
    live(site)
    site.publish(article("two", path="/answers/one"))
    assert "content/articles/one.json has this address too" in site.run("review").stdout


def test_corrections_of_both_texts_wait_for_a_person(site):
    live(site)
    site.update(article(title="Second"))
    site.run("edit", "content/held/one.json", env={"EDITOR": "sed -i s/Some/Held/"})
    site.edit(text="Live words")
    update = article(title="Third", basedOn=site.reread("/answers/one")[0]["version"])
    assert site.send("article.updated", article=update)[0] == 409
    site.run("review", "reject", "one")
    site.update(update)
    assert "Held text" in site.history()


def test_a_held_file_among_the_articles_is_not_published(site):
    site.publish(SECRET)
    site.write(
        "content/articles/secret.json", (site.root / "content/held/secret.json").read_bytes()
    )
    assert "held delivery" in site.build(errors=1).errors[0].message
    assert not site.has("/answers/secret")


def test_a_deploy_sends_nothing_held_and_takes_an_approval_of_an_older_delivery(site):
    site.configure('review = true\n[deploy]\ntarget = "../live"')
    target = site.root.with_name("live")
    site.publish(SECRET)
    live(site)
    site.run("deploy")
    assert not [name for name, data in tree(target).items() if b"Secretive" in data]
    approve(site, "secret")
    site.run("deploy")
    assert "Secretive" in (target / "answers/secret.html").read_text()
