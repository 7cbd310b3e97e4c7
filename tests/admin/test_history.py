"""Every version that was live, with who made it."""

import getpass
import json

from support import article, eventually

USER = getpass.getuser()


def versions(site, name="one"):
    return json.loads(site.run("history", name, "--json").stdout)["versions"]


def makers(site, name="one"):
    return [(version["what"], version["by"]) for version in versions(site, name)]


def edit(site, name, old, new):
    site.run("edit", name, env={"EDITOR": f"sed -i s/{old}/{new}/"})


def test_versions_are_listed_compared_and_restored(site):
    site.publish(article(title="First"))
    site.update(article(title="Second"))
    site.update(article(title="Second"), rev=3)
    edit(site, "one", "Second", "Mine")
    assert makers(site) == [("edited", USER), ("delivered", ""), ("delivered", "")]
    mine, second, first = (version["version"] for version in versions(site))
    shown = site.run("history", "one", first[:6], second).stdout
    assert '-    "title": "First"' in shown and '+    "title": "Second"' in shown
    assert '+    "title": "Mine"' in site.run("history", "/answers/one", first).stdout
    site.run("history", "one", first, "--restore")
    site.build()
    assert "<h1>First</h1>" in site.html("/answers/one")
    assert makers(site)[:2] == [(f"restored {first}", USER), ("edited", USER)]
    assert [version["current"] for version in versions(site)] == [True, False, False, False]
    assert site.send("article.updated", article=article(title="Third"))[0] == 409
    site.run("history", "one", mine, "--restore")
    assert site.stored()["copy"]["title"] == "Mine"
    assert "does not name one version" in site.run("history", "one", "zzzz", expect=1).stderr


def test_only_delivered_texts_are_pruned(site):
    site.configure("history = 2")
    site.publish(article(title="Text0"))
    edit(site, "one", "Some", "Mine")
    site.update(article(title="Text1"), basedOn=site.reread("/answers/one")[0]["version"])
    for number in range(2, 6):
        site.update(article(title=f"Text{number}"))
    assert [what for what, _ in makers(site)].count("delivered") == 3
    kept = site.history()
    assert "Mine" in kept and "Text3" in kept and "Text4" in kept and "Text2" not in kept


def test_an_approval_names_its_person_and_a_rejected_text_is_no_version(site):
    site.configure("review = true")
    for title, decision in (("First", "approve"), ("Bad", "reject"), ("Second", "approve")):
        site.update(article(title=title))
        site.run("review", decision, "one")
    assert makers(site) == [("approved", USER)] * 2 and "Bad" not in site.history()
    assert f"approved by {USER}" in site.run("status", "one").stdout


def test_a_restore_brings_back_nothing_that_is_down(site):
    site.publish(article(title="First"))
    site.update(article(title="Second"))
    site.edit(draft=True)
    site.run("history", "one", versions(site)[-1]["version"], "--restore")
    site.page("about.md", "---\ndraft: false\n---\n# About")
    edit(site, "/about", "false", "true")
    public = versions(site, "/about")[-1]["version"]
    assert "publish it first" in site.run("history", "/about", public, "--restore", expect=1).stderr
    site.build()
    assert site.stored()["copy"]["title"] == "First"
    assert not site.has("/answers/one") and not site.has("/about")


def test_each_translation_of_a_page_has_its_own_history(site):
    site.page("about.md", "# About\nOld")
    site.page("about.de.md", "# Über\nAlt")
    edit(site, "/de/about", "Alt", "Neu")
    assert len(versions(site, "/about")) == 1
    site.run("history", "/de/about", versions(site, "/de/about")[1]["version"], "--restore")
    assert (site.root / "content/pages/about.de.md").read_text() == "# Über\nAlt"


def test_serve_keeps_what_is_replaced_in_any_editor(site, serve):
    page = site.write("content/pages/about.md", "# About\nFirst words")
    site.write("content/pages/_drafts/plan.md", "# Plan\nA secret")
    server = serve(site)
    server.publish(article(body="<p>Delivered words</p>"))
    eventually(lambda: list((site.root / "private/seen").glob("pages*")))
    assert site.history() == ""
    site.write("content/pages/_drafts/plan.md", "# Plan\nAnother")
    for before, words in (("First words", "Second words"), ("Second words", "Third words")):
        page.write_text(f"# About\n{words}")
        eventually(lambda: before in site.history())  # noqa: B023
    site.edit(text="Corrected words")
    eventually(lambda: "Delivered words" in site.history())
    eventually(lambda: makers(site) == [("edited in the file", ""), ("delivered", "")])
    assert [what for what, _ in makers(site, "/about")][:2] == ["edited in the file"] * 2
    page.unlink()
    eventually(lambda: "Third words" in site.history())
    assert "secret" not in site.history()


def test_a_text_that_came_back_is_listed_each_time_and_a_restore_moves_nothing(site):
    for title in "ABAC":
        site.update(article(title=title, path=f"/answers/{title.lower()}"))
    c, a, b, first = (version["version"] for version in versions(site))
    assert a == first and len({a, b, c}) == 3
    site.run("history", "one", b, "--restore")
    assert (site.stored()["copy"]["title"], site.stored()["path"]) == ("B", "/answers/c")
