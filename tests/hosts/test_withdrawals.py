"""What is withdrawn leaves every kind of target, whatever else is wrong."""

import gzip
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from pagehook.hosts.deploy.folder import FolderTarget
from pagehook.hosts.deploy.manifest import VERSION, DeployError
from pagehook.project.settings import load_settings
from pagehook.site.publish import publish
from pagehook.system.files import TEMPORARY
from support import CHECKOUT, PAGEHOOK, Site, article, cover, image, program, tree

FOLDER = '[deploy]\ntarget = "../live"\n'
LISTS = "cp $PAGEHOOK_CHANGED changed; cp $PAGEHOOK_REMOVED removed"
MIRROR = f'[deploy]\ncommand = "{LISTS}; rm -rf ../live; cp -r site_output ../live"\n'
RECORD = ".pagehook-deploy"
PHOTO = image(40, 20, "red")
SECRET = article("secret", title="Hush hush", de=True, category="Whispers", cover=cover(PHOTO))
OWN = "---\ntitle: Own words\n{}\n---\nText ![](plan.png)\n"
BARE = "<title>{{ page.title }}</title><h1>{{ page.title }}</h1>{% block content %}{% endblock %}"
both = pytest.mark.parametrize("settings", [FOLDER, MIRROR], ids=["folder", "command"])


def deploy(site, **options):
    site.builder.build_with_search()
    return publish(site.folders, load_settings(site.folders), **options)


def refused(site):
    with pytest.raises(DeployError) as error:
        deploy(site)
    return str(error.value)


def live(site):
    return {name: data for name, data in tree(site.root / "../live").items() if name[0] != "."}


def assert_follows(site, foreign=None):
    built = {name: data for name, data in tree(site.output).items() if name[0] != "."}
    assert live(site) == built | (foreign or {})


def assert_gone(site, *words):
    words = words or ("Hush hush", "Titel secret", cover(PHOTO)["sha256"][:20])
    assert [name for name, data in live(site).items() for w in words if w in f"{name}{data}"] == []


def fill(site, settings=FOLDER, count=8):
    site.configure(settings)
    site.write(f"content/media/{cover(PHOTO)['sha256']}.jpg", PHOTO)
    site.write("content/pages/plan.png", image(8, 8, kind="PNG"))
    site.page("own.md", OWN.format(""))
    for number in range(count):
        site.publish(article(f"a{number}"))
    site.publish(SECRET)
    deploy(site)
    assert any("covers/" in name for name in live(site))


def forget(site, *folders):
    for folder in folders or (".pagehook", "site_output", "private"):
        shutil.rmtree(site.root / folder)
    site.restart()


def copy_of(site, name, *, private=False):
    skipped = (".pagehook", "site_output", *(() if private else ("private",)))
    root = site.root.with_name(name)
    shutil.copytree(site.root, root, ignore=shutil.ignore_patterns(*skipped))
    return Site(root, (root / "pagehook.toml").read_text().split("\n", 2)[2])


def git(site, *arguments):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    subprocess.run([program("git"), *identity, *arguments], cwd=site.root, check=True)


def commit_and_clone(site, name):
    site.write(".gitignore", ".env\n.pagehook\nprivate\nsite_output\n")
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", name]):
        git(site, *arguments)
    git(site, "clone", "-q", ".", f"../{name}")
    clone = Site(
        site.root.with_name(name), (site.root / "pagehook.toml").read_text().split("\n", 2)[2]
    )
    (clone.root / ".env").unlink()
    return clone


def lose(site, count):
    for number in range(count):
        (site.root / f"content/articles/a{number}.json").unlink()


@both
def test_removals_that_were_asked_for_need_no_force(site, settings):
    for number in range(12):
        site.page(f"p{number}.md", f"---\ntitle: Page {number}\n---\nText")
    fill(site, settings)
    for number in range(8):
        site.unpublish(article(f"a{number}"))
    (site.root / "content/pages/_drafts").mkdir()
    (site.root / "content/_drafts").mkdir()
    for number in range(12):
        folder = "pages/_drafts" if number % 2 else "_drafts"
        page = site.root / f"content/pages/p{number}.md"
        page.rename(site.root / f"content/{folder}/{page.name}")
    assert {"answers/a0.html", "p0.html", "p1.html"} <= set(deploy(site).deletions)
    assert_follows(site)


@both
def test_a_takedown_passes_the_guard_that_holds_the_rest_back(site, settings):
    fill(site, settings)
    assert b"Hush hush" in live(site)["answers/a7.html"]
    lose(site, 8)
    site.unpublish(SECRET)
    assert "8 of the site's 10 articles" in refused(site)
    assert_gone(site)
    assert {f"answers/a{number}.html" for number in range(8)} <= live(site).keys()
    assert not site.has("/answers/a0")
    assert "nothing was deployed" in refused(site)
    deploy(site, force=True)
    assert_follows(site)


@pytest.mark.parametrize("broken", ["templates/base.html", "content/articles/a7.json"])
@pytest.mark.parametrize("redirect", [{}, {"redirectTo": "/answers/a0"}])
@both
def test_pages_that_only_the_target_has_are_scrubbed(site, settings, broken, redirect):
    fill(site, settings)
    site.unpublish(SECRET, **redirect)
    site.page("own.md", OWN.format("draft: true"))
    forget(site, ".pagehook", "site_output", *(["private"] if settings == FOLDER else []))
    path = site.root / broken
    good = path.read_bytes() if path.exists() else None
    site.write(broken, "{{ nothing }}")
    deploy(site)
    assert_gone(site)
    assert_gone(site, "Own words", "plan.png")
    assert b"Title a7" in live(site)["answers/a7.html"]
    assert deploy(site).uploads == []
    path.write_bytes(good) if good else path.unlink()
    deploy(site)
    assert_follows(site)


@pytest.mark.parametrize(
    ("damage", "memory"),
    [(b"", "private copy"), (None, "none"), (b"junk", "none"), (None, "none, own theme")],
)
def test_a_lost_record_strands_nothing_and_takes_nothing(site, damage, memory):
    if "theme" in memory:
        site.write("templates/base.html", BARE)
    fill(site, count=2)
    [style] = (name for name in live(site) if name.endswith(".css"))
    foreign = {
        "mine.html": f'<link rel="stylesheet" href="/{style}"><a href="/own">Mine</a>'.encode(),
        "answers/copy.html": re.sub(b"(?s)<section.*</section>", b"", live(site)["404.html"]),
        "photo.png": b"Mine",
    }
    for name, data in foreign.items():
        site.write(f"../live/{name}", data)
    record = site.root / "../live" / RECORD
    record.unlink() if damage is None else record.write_bytes(damage)
    site.unpublish(SECRET)
    site.page("own.md", OWN.format("draft: true"))
    if "none" in memory:
        forget(site)
    assert deploy(site).foreign == []
    assert_gone(site)
    assert_follows(site, foreign)


def test_a_first_deploy_leaves_the_page_that_a_draft_is_to_replace(site):
    site.configure(FOLDER)
    site.write("templates/base.html", BARE)
    site.page("own.md", OWN.format("draft: true"))
    site.write("../live/own.html", "<h1>Own words</h1>")
    deploy(site)
    assert "own.html" in live(site)


def test_the_record_names_nothing_and_still_serves_a_fresh_clone(site):
    fill(site, f'{FOLDER}purge = "test ! -e down && cat >> purged"', count=2)
    site.unpublish(SECRET)
    site.write("down", "")
    with pytest.raises(OSError, match="exited with 1"):
        deploy(site)
    text = gzip.decompress((site.root / "../live" / RECORD).read_bytes())
    assert not any(word in text for word in (b"secret", b"answers", b".html", b"own"))
    forget(site)
    lose(site, 1)
    for name in ("down", "purged"):
        (site.root / name).unlink()
    assert deploy(site).deletions == ["answers/a0.html"]
    assert "https://example.com/answers/secret\n" in (site.root / "purged").read_text()


def as_left_by(version, site, settings, *, private=True):
    fixture = CHECKOUT / f"tests/fixtures/deploy-record-{version}"
    shutil.copytree(fixture / "content", site.root / "content", dirs_exist_ok=True)
    shutil.copytree(fixture / "live", site.root / "../live")
    for record in fixture.glob("deployed-*") if private else ():
        site.write(f"private/{record.name}", record.read_bytes())
    site.configure(settings)


@pytest.mark.parametrize("version", range(1, VERSION + 1))
@pytest.mark.parametrize("settings", [FOLDER, f'[deploy]\ncommand = "{LISTS}"'])
def test_each_version_of_the_record_carries_on(site, settings, version):
    as_left_by(version, site, settings)
    (site.root / "content/articles/two.json").unlink()
    if version != 2:  # that site had the bundled one
        site.write("templates/static/style.css", "p {}")
    changes = deploy(site)
    pages = [file for file in changes.deletions if not file.startswith("ph-assets/")]
    assert (pages, changes.foreign) == (["answers/two.html"], [])
    assert {"style.css", "robots.txt"}.isdisjoint(changes.uploads)
    assert len([*site.root.glob("private/deployed-*.gz")]) <= 1  # the other target's
    site.unpublish(article())
    assert "answers/one.html" in deploy(site).deletions
    if settings == FOLDER:
        assert not (site.root / f"../live/{RECORD}.gz").exists()
        assert_follows(site)


@pytest.mark.parametrize("version", range(2, VERSION + 1))
def test_each_version_of_the_record_still_tells_a_stale_copy(site, version):
    as_left_by(version, site, FOLDER, private=False)
    (site.root / "content/articles/gone.json").unlink()
    assert "lacks a takedown" in refused(site)


@pytest.mark.parametrize("damage", [os.remove, lambda file: file.write_bytes(b"Other")])
def test_our_files_are_known_again_when_the_base_of_the_record_is_lost(site, monkeypatch, damage):
    monkeypatch.setattr("pagehook.hosts.deploy.target_record._ENTRIES", 10)
    fill(site)
    site.write("../live/theirs.html", "Theirs")
    for base in site.root.glob(f"../live/{RECORD}-?"):
        damage(base)
    site.unpublish(SECRET)
    deploy(site)
    assert_follows(site, {"theirs.html": b"Theirs"})
    forget(site)
    assert deploy(site).uploads == []


def test_a_newer_record_is_left_alone(site):
    site.configure(FOLDER)
    site.write(f"../live/{RECORD}", gzip.compress(b'{"version": 4, "files": 1}'))
    assert "newer Pagehook" in refused(site)


def delete_own_page(site):
    (site.root / "content/pages/own.md").unlink()


LATER = {
    "the article at /answers/new": lambda site: site.publish(article("new")),
    "the takedown of /answers/secret": lambda site: site.unpublish(SECRET),
    "a later version of /answers/a0": lambda site: site.update(article("a0", title="Newer")),
    "a later version of /answers/a1": lambda site: site.edit("a1", text="Corrected"),
    "the article at /note": lambda site: site.page("note.md", "---\ntitle: Note\n---\nText"),
    "the takedown of /own": lambda site: site.page("own.md", OWN.format("draft: true")),
    "the deletion of /own": delete_own_page,
}


@pytest.mark.parametrize("private", [True, False])
@pytest.mark.parametrize("lack", LATER)
def test_a_stale_copy_is_refused_and_told_what_it_lacks(site, lack, private):
    fill(site, count=2)
    laptop = copy_of(site, "laptop", private=private)
    LATER[lack](site)
    deploy(site)
    assert lack in refused(laptop)
    assert_follows(site)
    deploy(laptop, force=True)
    assert_follows(laptop)
    deploy(site)
    assert_follows(site)


def test_a_stale_copy_still_takes_down_what_it_withdrew(site):
    fill(site, count=2)
    laptop = copy_of(site, "laptop")
    site.publish(article("new"))
    deploy(site)
    laptop.edit("secret", draft=True)
    for _ in range(2):
        assert "/answers/new" in refused(laptop)
        assert_gone(site)
        assert b"Title new" in live(site)["answers.html"]


def test_deleting_or_undoing_by_hand_is_not_being_stale(site):
    fill(site, count=2)
    (site.root / "content/articles/secret.json").unlink()
    forget(site)
    assert "answers/secret.html" in deploy(site).deletions
    for marker in ("draft: true", ""):
        site.page("own.md", OWN.format(marker))
        deploy(site)
    clone = copy_of(site, "clone")
    site.page("draft.md", "---\ntitle: Draft\ndraft: true\n---\nText")
    deploy(site)
    lose(clone, 1)
    assert deploy(clone).deletions == ["answers/a0.html"]


ORDINARY = {
    "deleting": lambda site: (site.root / "content/pages/note.md").unlink(),
    "renaming": lambda site: os.renames(
        site.root / "content/pages/note.md", site.root / "content/pages/notes/memo.md"
    ),
    "undoing": lambda site: site.page("note.md", OWN.format("")),
}


def edit_a_note(site):
    site.configure(FOLDER)
    site.publish(article())
    for marker in ("", "description: Later"):
        site.page("note.md", OWN.format(marker))
        deploy(site)


@pytest.mark.parametrize("work", ORDINARY)
@pytest.mark.parametrize("lost", [[".pagehook"], ["private"], [".pagehook", "private"]])
def test_the_receiver_is_not_stale_with_new_settings_and_no_memory(site, work, lost):
    edit_a_note(site)
    site.configure(f'description = "New"\n{FOLDER}')
    ORDINARY[work](site)
    forget(site, *lost)
    deploy(site)
    assert_follows(site)


@pytest.mark.parametrize("work", ORDINARY)
def test_ci_takes_over_from_another_copy_with_a_deploy_that_changes_nothing(site, work):
    edit_a_note(site)
    assert deploy(commit_and_clone(site, "first")).uploads == []
    ORDINARY[work](site)
    clone = commit_and_clone(site, "second")
    deploy(clone)
    assert_follows(clone)


@pytest.mark.parametrize("host", ["portable", "cloudflare", "netlify"])
def test_a_takedown_that_leaves_a_redirect_passes_the_guard_under_any_name(site, host):
    fill(site, f'host = "{host}"\n{MIRROR}')
    renamed = article("renamed", path="/functions/Renamed", title="Keep it quiet")
    site.publish(renamed)
    deploy(site)
    lose(site, 8)
    site.unpublish(renamed, redirectTo="/own")
    assert "what was withdrawn is gone" in refused(site)
    assert_gone(site, "Keep it quiet")


def test_a_deploy_that_was_cut_off_leaves_no_temporary_file(site, monkeypatch):
    fill(site, count=1)
    site.publish(article("new"))

    def cut_off(target, file, data):
        site.write(f"../live/answers/{TEMPORARY}1", "Half")
        raise OSError("cut off")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="cut off"):
        patch.setattr(FolderTarget, "put", cut_off)
        deploy(site)
    deploy(site)
    assert_follows(site)


def test_clones_of_later_commits_deploy_and_one_of_an_earlier_commit_does_not(site):
    site.configure(FOLDER)
    site.publish(article())
    for number, marker in enumerate(["", "draft: true", "", "draft: true"]):
        site.page("own.md", OWN.format(marker))
        clone = commit_and_clone(site, f"ci{number}")
        deploy(clone)
        assert ("own.html" in live(site)) == (not marker)
    rerun = Site(site.root.with_name("ci2"), FOLDER)
    forget(rerun)
    assert "the takedown of /own" in refused(rerun)


@pytest.mark.parametrize("first", ["published", "not yet written"])
def test_a_page_drafted_while_the_command_runs_goes_with_the_next_deploy(site, first):
    steps = f"""
import os, shutil, subprocess
def build(marker):
    open("content/pages/own.md", "w").write({OWN!r}.format(marker))
    subprocess.run({[*PAGEHOOK, "build"]!r}, check=True)
shutil.copy(os.environ["PAGEHOOK_REMOVED"], "removed")
is_racing = os.path.exists("race")
if is_racing:
    os.remove("race")
    build("")
shutil.rmtree("../live", ignore_errors=True)
shutil.copytree("site_output", "../live")
if is_racing:
    build("draft: true")
"""
    site.write("mirror.py", steps)
    site.configure(f'[deploy]\ncommand = "{shlex.quote(sys.executable)} mirror.py"')
    site.page("own.md" if first == "published" else "other.md", OWN.format(""))
    deploy(site)
    site.publish(article())
    site.write("race", "")
    deploy(site)
    assert "own.html" in live(site)
    deploy(site)
    assert "own.html\n" in (site.root / "removed").read_text()
    assert_follows(site)
    os.remove(site.root / "removed")
    deploy(site)
    assert not (site.root / "removed").exists()


def test_a_fresh_clone_tells_a_command_all_that_must_go(site):
    fill(site, MIRROR)
    before = live(site)
    commit_and_clone(site, "first")
    site.unpublish(SECRET)
    site.page("own.md", OWN.format("draft: true"))
    site.update(article("a7", path="/guides/a7"))
    site.unpublish(article("a7", path="/guides/a7"))
    lose(site, 1)
    clone = commit_and_clone(site, "second")
    deploy(clone)
    removed = set((clone.root / "removed").read_text().split())
    assert before.keys() - live(site).keys() <= removed
    assert {"own.html", "plan.png", "de/answers/secret.html", "answers/a0.html"} <= removed
    assert removed.isdisjoint(live(site))


def test_a_fresh_clone_lists_the_hubs_of_a_configured_type_and_none_above_it(site):
    settings = f'{MIRROR}[types.guides]\npath = "/help/guides"\n'
    site.configure(settings)
    site.publish(article())
    guide = article("guide", path="/help/guides/a", type=None, category="Rare")
    site.publish(guide)
    deploy(site)
    before = live(site)
    site.unpublish(guide)
    forget(site)
    deploy(site)
    assert set((site.root / "removed").read_text().split()) == before.keys() - live(site).keys()


def test_a_fresh_clone_that_lost_its_articles_runs_no_command(site):
    fill(site, MIRROR)
    deploy(commit_and_clone(site, "whole"))
    lose(site, 8)
    assert "8 of the site's 10 articles" in refused(commit_and_clone(site, "most"))
    empty = copy_of(site, "empty")
    for name in ("articles", "pages", "../.git"):
        shutil.rmtree(empty.root / "content" / name)
    (empty.root / ".env").unlink()
    assert "content" in refused(empty)
    assert "answers/a0.html" in live(site)
    new = Site(site.root.with_name("new"), MIRROR)
    assert "index.html" in deploy(new).uploads


FAULTS = {
    "template": lambda site: site.write("templates/base.html", "{{ nothing }}"),
    "article": lambda site: site.write("content/articles/a7.json", "{"),
}


@pytest.mark.parametrize("commits_ago", [0, 2])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fresh_clone_takes_down_and_keeps_last_good_pages(site, fault, commits_ago):
    fill(site, MIRROR)
    commit_and_clone(site, "whole")
    FAULTS[fault](site)
    for number in range(commits_ago):
        site.page(f"later{number}.md", "# Later")
        commit_and_clone(site, f"broken{number}")
    site.unpublish(SECRET)
    commit_and_clone(site, "deep")
    git(site, "clone", "-q", "--depth=1", site.root.as_uri(), "../shallow")
    deploy(Site(site.root.with_name("shallow"), MIRROR))
    assert_gone(site)
    assert b"Title a7" in live(site)["answers/a7.html"]
    assert b"Title a6" in live(site)["answers.html"]


def test_a_takedown_from_a_fresh_clone_passes_the_loss_guard(site):
    fill(site, MIRROR)
    commit_and_clone(site, "whole")
    lose(site, 8)
    site.unpublish(SECRET)
    assert "8 of the site's 10 articles" in refused(commit_and_clone(site, "most"))
    assert_gone(site)
    assert {f"answers/a{number}.html" for number in range(8)} <= live(site).keys()


def test_a_file_that_never_had_a_page_holds_no_fresh_clone_back(site):
    fill(site, MIRROR)
    commit_and_clone(site, "whole")
    site.page("new.md", "---\ntitle: [New\n---\n")
    site.unpublish(SECRET)
    assert "lacks pages" in refused(copy_of_without_git(site))
    deploy(commit_and_clone(site, "second"))
    assert_gone(site)


def copy_of_without_git(site):
    copy = copy_of(site, "copy")
    shutil.rmtree(copy.root / ".git")
    return copy


def test_a_copy_of_the_receiver_runs_no_command(site):
    fill(site, MIRROR, count=2)
    laptop = copy_of(site, "laptop", private=True)
    site.unpublish(SECRET)
    site.configure(f'description = "New"\n{MIRROR}')
    site.write(".env", (site.root / ".env").read_text())
    deploy(site)
    assert "a copy of the folder that receives" in refused(laptop)
    assert_follows(site)
    deploy(laptop, force=True)
    deploy(laptop)
    assert_follows(laptop)


def test_a_clone_that_is_behind_its_upstream_runs_no_command(site):
    fill(site, MIRROR, count=2)
    laptop = commit_and_clone(site, "laptop")
    site.unpublish(SECRET)
    deploy(commit_and_clone(site, "ci"))
    assert "content/articles/secret.json" in refused(laptop)
    assert_gone(site)
    git(laptop, "pull", "-q")
    deploy(laptop)
    assert_follows(laptop)


def test_a_takedown_does_not_wait_for_the_search_index(site):
    fill(site, f"search = true\n{FOLDER}", count=1)
    index = {name for name in live(site) if name.startswith("ph-search/")}
    forget(site)
    settings = load_settings(site.folders)
    site.builder.build()  # which makes no index
    publish(site.folders, settings)
    assert index and index <= live(site).keys()
    site.unpublish(SECRET)
    site.builder.build()
    publish(site.folders, settings)
    assert index.isdisjoint(live(site))
    assert_gone(site)
