"""What was acknowledged is never undone by accident, and a takedown waits for no file."""

import itertools
import json
import os
import shutil
import subprocess
import threading
import time

import pytest

from support import article, copy, event, eventually, program, tree

FILE = "content/articles/one.json"
PAGE = "content/pages/answers/one.md"
NEW = article(title="Newer title", rev=2)
CONFLICT = "<<<<<<< HEAD\n{}\n=======\nTheir words\n>>>>>>> other\n"


def git(site, *arguments):
    identity = ["-c", "user.name=T", "-c", "user.email=t@example.com"]
    subprocess.run([program("git"), *identity, *arguments], cwd=site.root, check=True)


def commit(site):
    site.write(".gitignore", ".pagehook\nprivate\nsite_output\nhost_config\n.env\n")
    git(site, "init", "-q")
    git(site, "add", "-A")
    git(site, "commit", "-qm", "Content")


def text(site, file=FILE):
    return (site.root / file).read_text()


def history(site):
    return b"".join(tree(site.root / "content/.history").values())


def lose_cache(site):
    shutil.rmtree(site.root / ".pagehook")
    site.restart()


def is_gone(site):
    return not any(b"Title one" in data for data in tree(site.output).values())


def adopt(site, page="# Title one\nMy words."):
    site.configure("adopt = true")
    site.write(PAGE, page)
    [item] = site.accepted("site.export", export={"what": "articles"})["items"]
    site.accepted("articles.adopted", articles=[item | {"articleId": "one"}])
    site.build()
    return item["version"]


@pytest.mark.parametrize("cache_lost", [False, True])
def test_an_old_buffer_does_not_bring_back_a_withdrawn_article(site, cache_lost):
    site.configure('notify = "true"')
    site.publish(article())
    site.build()
    buffer = text(site)
    site.unpublish(article(), redirectTo="/elsewhere")
    site.write(FILE, buffer.replace("Some text", "My words"))
    if cache_lost:
        lose_cache(site)
    [warning] = [problem for problem in site.build().problems if problem.file == FILE]
    assert "newer takedown" in warning.message
    assert is_gone(site)
    assert site.redirects() == {"/answers/one": "/elsewhere"}
    assert "My words" in site.history()
    assert "newer takedown" in site.run("status", "one").stdout
    [notice] = tree(site.root / "private/notices").values()
    assert (json.loads(notice)["kind"], json.loads(notice)["article"]) == ("restore", "one")
    site.assert_equals_clean_build()


def test_an_old_buffer_is_merged_with_the_newer_delivery(site):
    site.publish(article())
    buffer = text(site)
    site.update(NEW)
    site.write(FILE, buffer.replace("Some text", "My words"))
    [item] = site.reread("/answers/one")
    assert (item["copy"]["title"], "My words" in str(item)) == ("Newer title", True)
    assert site.stored()["copy"] == copy("Newer title", "<p>My words.</p>")
    assert site.send("article.updated", article=article(title="Third", rev=3))[0] == 409
    assert "My words" in site.history()


@pytest.mark.parametrize("deliveries", [1, 3])
def test_an_old_buffer_that_cannot_be_merged_goes_to_history(site, deliveries):
    site.publish(article())
    buffer = text(site)
    for number in range(deliveries):
        site.update(article(body=f"<p>Delivery {deliveries - number}.</p>"))
    site.write(FILE, buffer.replace("Some text", "My words"))
    [edit] = json.loads(site.run("status", "--json").stdout)["edits"]
    assert ".history/articles/one/" in edit["way_out"]
    site.build()
    assert "Delivery 1." in site.html("/answers/one")
    assert "My words" in site.history()


@pytest.mark.parametrize("mended", [False, True])
def test_an_old_takedown_does_not_hide_a_republished_article(site, mended):
    site.publish(article())
    site.unpublish(article())
    buffer = text(site)
    site.update(NEW)
    if mended:  # an editor's save may be seen half done
        site.write(FILE, buffer[:-10])
        site.build(errors=1)
    site.write(FILE, buffer)
    site.build()
    assert "Newer title" in site.html("/answers/one")


def test_an_older_file_from_the_same_instant_is_noticed(site):
    first = event("article.published", article=article())
    site.post(first)
    buffer = text(site)
    site.post(first | {"id": "another", "event": "article.unpublished"})
    site.write(FILE, buffer)
    site.build()
    assert is_gone(site)


@pytest.mark.parametrize("side", ["old buffer", "delivered", "by hand"])
def test_a_draft_switch_on_either_side_stays(site, side):
    site.publish(article())
    buffer = site.stored() | ({"draft": True} if side == "old buffer" else {})
    if side == "delivered":
        site.edit(draft=True)
    site.update(NEW)
    if side == "by hand":
        site.edit(draft=True)
    site.write(FILE, buffer)
    site.build()
    assert not site.has("/answers/one")
    assert site.stored()["copy"]["title"] == "Newer title"


@pytest.mark.parametrize("cache_lost", [False, True])
@pytest.mark.parametrize("how", ["untracked", "staged"])
def test_git_stash_undoes_nothing(site, how, cache_lost):
    value = {"path": "/companies/acme", "value": {"name": "Acme"}}
    site.accepted("path.add", path=value)
    site.publish(article())
    site.publish(article("two"))
    commit(site)
    site.unpublish(article())
    site.update(article("two", title="Newer title"))
    site.publish(article("three"))
    site.unpublish(article("four"), redirectTo="/answers/two")
    site.accepted("path.remove", path=value)
    site.build()
    before = tree(site.output)
    if how == "staged":
        git(site, "add", "-A")
    git(site, "stash", "-q", *(["-u"] if how == "untracked" else []))
    if cache_lost:
        lose_cache(site)
    assert len(site.build().problems) == 5
    assert tree(site.output) == before
    (site.root / "content/articles/three.json").unlink()
    assert site.build().problems == []
    assert not site.has("/answers/three")


def test_a_stash_below_a_later_one_undoes_nothing(site):
    site.write(PAGE, "# Mine")
    commit(site)
    site.publish(article("three"))
    git(site, "stash", "-qu")
    site.write(PAGE, "# Mine, edited")
    git(site, "stash", "-q")
    assert len(site.build().problems) == 1
    assert site.has("/answers/three")
    (site.root / "content/articles/three.json").unlink()
    site.write(PAGE, "# Mine, edited again")
    git(site, "stash", "-q")
    site.build()
    assert not site.has("/answers/three")


@pytest.mark.parametrize("was_committed", [True, False])
def test_a_stashed_handover_stands(site, was_committed):
    site.write(PAGE, "# Mine")
    if was_committed:
        site.accepted("site.handover", handover={"types": ["answers"], "writer": "site"})
    commit(site)
    site.accepted("site.handover", handover={"types": ["answers"], "writer": "autopseo"})
    git(site, "stash", "-qu")
    assert site.accepted("ping")["autopseo"]["writer"] == "autopseo"
    assert "autopseo" in (site.root / "content/handover.json").read_text()
    assert "lacked the handover of answers" in site.run("status").stdout


def test_serve_repairs_a_stash_by_itself(site, serve):
    site.publish(article())
    commit(site)
    server = serve(site, "--no-build")
    server.unpublish(article())
    git(site, "stash", "-q")
    eventually(lambda: "newer takedown" in server.log)
    assert site.stored()["_pagehook"]["unpublished"]


def test_what_an_earlier_release_received_is_guarded_once_serve_has_started(site, serve):
    site.publish(article())
    buffer = text(site)
    site.unpublish(article())
    shutil.rmtree(site.root / "private/acknowledged")
    server = serve(site, "--no-build")
    eventually(lambda: any(tree(site.root / "private/acknowledged").values()))
    site.write(FILE, buffer)
    eventually(lambda: "newer takedown" in server.log)
    assert site.stored()["_pagehook"]["unpublished"]


def test_a_deleted_takedown_still_outranks_late_events(site):
    value = {"path": "/companies/acme"}
    late = [event("article.published", article=article()), event("path.add", path=value)]
    site.unpublish(article())
    site.send("path.remove", path=value)
    for file in [*site.root.glob("content/*/*.json")]:
        file.unlink()
    assert [site.post(body)[0] for body in late] == [200, 200]
    site.build()
    assert not site.has("/answers/one") and not site.has("/companies/acme")
    site.update(NEW)
    site.build()
    assert site.has("/answers/one")


@pytest.mark.parametrize("withdrawn", [False, True])
@pytest.mark.parametrize("how", ["stash", "stash -u", "buffer"])
def test_the_original_of_an_adopted_page_does_not_come_back(site, how, withdrawn):
    version = adopt(site)
    commit(site)
    if withdrawn:
        site.unpublish(article())
    else:
        site.update(NEW, basedOn=version)
    site.build()
    before = tree(site.output)
    if how == "buffer":
        site.write(PAGE, "# Title one\nMore words.")
    else:
        git(site, *how.split(), "-q")
    assert PAGE in [problem.file for problem in site.build().problems]
    assert tree(site.output) == before and not (site.root / PAGE).exists()
    assert ("More words" if how == "buffer" else "My words") in site.history()
    site.assert_equals_clean_build()
    site.write(PAGE, "---\nid: new\nslug: new\n---\n# A new page\nText")
    assert site.build().problems == []
    assert site.has("/answers/new")


def test_a_stashed_adoption_still_lets_the_takedown_find_its_page(site):
    site.write(PAGE, "# Title one\nMy words.")
    commit(site)
    adopt(site)
    git(site, "stash", "-qu")
    site.unpublish(article())
    site.build()
    assert is_gone(site)


@pytest.mark.parametrize("name", ["one.json", "one copy.json"])
@pytest.mark.parametrize("early", [False, True])
def test_a_copy_without_bookkeeping_does_not_outlive_the_takedown(site, name, early):
    site.publish(article())
    if early:
        site.write(f"content/articles/{name}", article())
        site.builder.build()
    site.unpublish(article())
    if not early:
        site.write(f"content/articles/{name}", article())
    site.build()
    assert is_gone(site)


def test_a_stray_copy_does_not_bring_back_a_removed_value(site):
    value = {"path": "/companies/acme", "value": {"name": "Acme", "description": "Makes things."}}
    site.accepted("path.add", path=value)
    [buffer] = tree(site.root / "content/paths").values()
    site.accepted("path.remove", path=value)
    site.write("content/paths/copy.json", buffer)
    assert site.build(errors=1).errors[0].file == "content/paths/copy.json"
    assert not site.has("/companies/acme")


@pytest.mark.parametrize(
    "proof", ["private/acknowledged", "private/acknowledged/articles/one.json"]
)
def test_a_deliberate_restore_from_backup(site, proof):
    site.publish(article())
    commit(site)
    site.unpublish(article())
    site.build()
    subprocess.run(["rm", "-r", site.root / proof], check=True)
    git(site, "checkout", "-q", "--", "content")
    assert site.build().problems == []
    assert site.has("/answers/one")
    site.update(NEW, basedOn="from-before-the-restore")


def test_a_damaged_copy_is_ignored_and_a_repeat_mends_it(site):
    site.publish(article())
    buffer, body = text(site), event("article.unpublished", article=article())
    site.post(body)
    site.write("private/acknowledged/articles/one.json", b"\0" * 100)
    assert site.build().problems == []
    site.post(body)
    site.write(FILE, buffer)
    site.build()
    assert is_gone(site)


@pytest.mark.parametrize("style", ["rename", "in place"])
def test_a_save_that_races_a_delivery_is_never_lost(site, style):
    file, statuses = site.root / FILE, set()
    site.publish(article())

    def save(data, delay):
        time.sleep(delay)
        if style == "rename":
            site.write("content/articles/.swap", data).replace(file)
        else:
            file.write_text(data)

    started = time.perf_counter()
    site.update(article(title="Timed"))
    seconds = time.perf_counter() - started
    for number in range(100):
        site.update(article(title="Reset"), basedOn=site.reread("/answers/one")[0]["version"])
        data = text(site).replace("Some text", f"Word {number}")
        saver = threading.Thread(target=save, args=(data, seconds * number / 70))
        saver.start()
        status, _ = site.send("article.updated", article=article(title=f"Title {number}."))
        saver.join()
        statuses.add(status)
        [item] = site.reread("/answers/one")
        assert f"Word {number}." in str(item) or f"Word {number}." in site.history()
        assert status != 200 or item["copy"]["title"] == f"Title {number}."
    assert statuses <= {200, 409, 503}


@pytest.mark.skipif(not hasattr(os, "O_TMPFILE"), reason="only Linux can swap two files")
@pytest.mark.parametrize("saves", [1, 2])
def test_a_save_through_a_file_opened_before_the_rename_is_kept(site, monkeypatch, saves):
    site.publish(article())
    data, fsync = text(site).replace("Some text", "First save"), os.fsync

    def save_once_renamed(descriptor):
        if not editor.closed and "Newer title" in text(site):
            with editor:
                editor.write(data)
            if saves == 2:
                site.write(FILE, data.replace("First", "Second"))
        fsync(descriptor)

    with (site.root / FILE).open("r+") as editor:
        monkeypatch.setattr(os, "fsync", save_once_renamed)
        assert site.send("article.updated", article=NEW)[0] == 503
    assert ("First save" if saves == 1 else "Second save") in text(site)
    assert ("First save" in site.history()) == (saves == 2)


@pytest.mark.parametrize("moment", range(5))
def test_a_save_of_an_adopted_page_during_its_first_update_is_kept(site, monkeypatch, moment):
    version, fsync, syncs = adopt(site), os.fsync, itertools.count()

    def save_once_stored(descriptor):
        if (site.root / FILE).exists() and next(syncs) == moment:
            site.write(PAGE, "# Title one\nRacing.")
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", save_once_stored)
    site.update(NEW, basedOn=version)
    site.build()
    assert "Racing." in site.history() and "My words." in site.history()
    assert is_gone(site)


DAMAGE = {
    "conflict": lambda path: path.write_text(CONFLICT.format(path.read_text())),
    "no title": lambda path: path.write_text('{"path": "/a", "note": "Their words"}'),
    "not text": lambda path: path.write_bytes(b"\xffTheir words"),
    "link loop": lambda path: (path.unlink(), path.symlink_to(path.name)),
    "pipe": lambda path: (path.unlink(), os.mkfifo(path)),
}


@pytest.mark.parametrize(
    ("damage", "lost"),
    [(damage, "") for damage in DAMAGE]
    + [("conflict", lost) for lost in ("private", ".pagehook", "private .pagehook")],
)
def test_a_takedown_takes_effect_whatever_state_the_file_is_in(site, damage, lost):
    site.publish(article(path="/answers/old", de=True))
    site.update(article(de=True))
    late = event("article.updated", article=NEW)
    site.build()
    DAMAGE[damage](site.root / FILE)
    for folder in lost.split():
        shutil.rmtree(site.root / folder)
    site.restart()
    assert "https://example.com/answers/one" in site.unpublish(article(), redirectTo="/x")["urls"]
    assert site.post(late)[0] == 200
    site.build()
    assert is_gone(site)
    known = {"/answers/one"} if " " in lost else {"/answers/one", "/answers/old", "/de/answers/one"}
    assert known <= site.redirects().keys()
    assert damage in ("link loop", "pipe") or b"Their words" in history(site)
    site.update(article())
    site.build()
    assert "Some text." in site.html("/answers/one")


@pytest.mark.parametrize("lost", ["", "private", ".pagehook"])
def test_a_late_takedown_leaves_an_unreadable_file_alone(site, lost):
    late = event("article.unpublished", article=article())
    site.publish(article())
    site.build()
    DAMAGE["conflict"](site.root / FILE)
    if lost:
        shutil.rmtree(site.root / lost)
    site.restart()
    before = tree(site.root / "content")
    assert site.post(late)[0] == 200
    assert tree(site.root / "content") == before
    site.build(errors=1)
    assert site.has("/answers/one")


@pytest.mark.parametrize("lost", ["", "private .pagehook"])
@pytest.mark.parametrize("file", [PAGE, "content/adoptions/one.json"])
@pytest.mark.parametrize("own_id", ["", "---\nid: mine\n---\n"])
def test_a_takedown_of_an_adopted_page_whose_files_are_unreadable(site, file, lost, own_id):
    adopt(site, f"{own_id}# Title one\nMy words.")
    site.write(file, (site.root / file).read_bytes() + b"\xffTheir words")
    for folder in lost.split():
        shutil.rmtree(site.root / folder)
    site.restart()
    assert site.send("article.updated", article=NEW)[0] == 503
    site.unpublish(article())
    site.build()
    assert is_gone(site)
    assert b"My words." in history(site) and b"Their words" in history(site)


def test_a_takedown_takes_effect_while_the_note_of_its_moves_is_broken(site):
    site.publish(article())
    site.build()
    site.write("content/.moves/articles/one.json.json", CONFLICT)
    site.unpublish(article())
    site.build(errors=1)
    assert is_gone(site)
