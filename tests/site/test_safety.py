"""One bad thing hurts only itself, and we touch only what we wrote."""

import re
import shutil

import pytest

from pagehook.project.problems import SetupError
from support import article, tree


@pytest.fixture
def built(site):
    site.publish(article(de=True))
    site.publish(article("two"))
    site.build()
    return site


@pytest.mark.parametrize("cache_lost", [False, True])
def test_a_broken_file_keeps_its_page_while_others_build_and_go(built, cache_lost):
    teaser = '<li class="card">\n.*<a href="/answers/two">.*</li>'
    page = re.sub(teaser, "", built.html("/answers/one"))
    built.unpublish(article("two"))
    built.publish(article("three"))
    good = (built.root / "content/articles/one.json").read_bytes()
    built.write("content/articles/one.json", '{\n  "id": "one",\n  "path": ,\n}')
    if cache_lost:
        shutil.rmtree(built.root / ".pagehook")
    assert "content/articles/one.json:3: " in built.run("build", expect=1).stderr
    assert built.html("/answers/one") == page
    assert built.has("/answers/three")
    assert not built.has("/answers/two")
    built.write("content/articles/one.json", good)
    built.build()
    built.assert_equals_clean_build()


@pytest.mark.parametrize("mistake", ["{{ article.titel }}", "{% if %}", '{% include "no.html" %}'])
def test_a_broken_template_keeps_its_pages_and_their_styles(built, mistake):
    before = tree(built.output)
    built.write("templates/article.html", f"<p>\n{mistake}")
    built.write("templates/static/style.css", "p { color: red }")
    built.unpublish(article("two"))
    [error] = built.build(errors=1).errors
    assert (error.file, error.line) == ("templates/article.html", 2)
    after = tree(built.output)
    assert after["de/answers/one.html"] == before["de/answers/one.html"]
    assert b"Title one" in after["answers/one.html"]
    assert {name for name in before if name.endswith(".css")} <= after.keys()
    assert "answers/two.html" not in after
    built.build(errors=1)
    (built.root / "templates/article.html").unlink()
    built.build()
    built.assert_equals_clean_build()


def test_a_move_waits_while_its_new_page_cannot_be_built(built):
    built.write("templates/article.html", "{{ nothing }}")
    built.update(article("two", path="/answers/moved"))
    built.build(errors=1)
    assert "Title two" in built.html("/answers/two")
    assert built.redirects() == {}
    (built.root / "templates/article.html").unlink()
    built.build()
    assert built.redirects() == {"/answers/two": "/answers/moved"}


def test_foreign_files_stay_even_after_the_cache_is_lost(site):
    foreign = {
        "CNAME": b"example.com",
        "index.html": b"Mine",
        "answers/x.html": b"x",
        ".git/a": b"",
    }
    for name, data in foreign.items():
        site.write(f"site_output/{name}", data)
    site.publish(article())
    [warning] = site.build().problems
    assert warning.file == "site_output/index.html"
    site.unpublish(article())
    shutil.rmtree(site.root / ".pagehook")
    site.build()
    assert not site.has("/answers/one")
    assert foreign.items() <= tree(site.output).items()
    (site.output / "index.html").unlink()
    assert site.build().problems == []
    assert "Example" in site.html("")


def test_an_edit_in_the_output_is_repaired_but_not_lost(built):
    built.write("site_output/index.html", "Hours of work")
    [warning] = built.build().problems
    assert (built.root / warning.file).read_text() == "Hours of work"
    built.write("site_output/answers/two.html", "More work")
    built.unpublish(article("two"))
    built.build()
    assert b"More work" in tree(built.root / "private/replaced").values()
    built.assert_equals_clean_build()


def damage_cache(site):
    for path in (site.root / ".pagehook").rglob("*"):
        if path.is_file():
            path.write_bytes(b"garbage" * 1000)


def damage_cache_inside(site):
    for path in (site.root / ".pagehook").glob("*.sqlite"):
        data = path.read_bytes()
        path.write_bytes(data[:8192] + b"\xff" * (len(data) - 8192))


@pytest.mark.parametrize(
    "damage",
    [
        lambda site: shutil.rmtree(site.root / ".pagehook"),
        lambda site: shutil.rmtree(site.output),
        lambda site: shutil.rmtree(site.output / ".pagehook-files"),
        lambda site: (site.output / "answers/one.html").unlink(),
        lambda site: site.write("site_output/answers/one.html", ""),
        lambda site: site.write("site_output/answers/.pagehook-tmp-1", "half"),
        damage_cache,
        damage_cache_inside,
    ],
)
def test_the_next_build_repairs_any_damage(site, damage):
    site.write("content/articles/one.json", article())
    site.run("build")
    expected = tree(site.output)
    damage(site)
    site.run("build")
    assert tree(site.output) == expected


def test_a_lost_search_index_is_made_again(built):
    built.configure("search = true")
    built.build()
    shutil.rmtree(built.root / ".pagehook/search")
    shutil.rmtree(built.output)
    built.build()
    assert (built.output / "ph-search/pagefind.js").exists()
    built.assert_equals_clean_build()


def test_the_build_after_one_cut_short_tells_the_deploy_of_a_new_edition(built, monkeypatch):
    before = built.build().changed_at
    built.edit(text="Corrected.")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("pagehook.site.build.sweep", lambda *_: 1 / 0)
        built.build()
    report = built.build()
    assert (report.written, report.changed_at > before) == (0, True)


@pytest.mark.parametrize("output", [".", "..", "content", "content/out", "link", "templates"])
def test_an_output_folder_that_overlaps_the_sources_is_refused(site, output):
    (site.root / "link").symlink_to("content")
    site.configure(f'output = "{output}"')
    before = tree(site.root)
    with pytest.raises(SetupError, match="overlaps"):
        site.build()
    assert tree(site.root) == before


def test_a_missing_content_folder_is_an_error_not_an_empty_site(built):
    (built.root / "content").rename(built.root / "unmounted")
    assert "is missing" in built.run("build", expect=2).stderr
    assert built.send("article.published", article=article("three"))[0] == 503
    assert built.has("/answers/one")


def test_a_linked_folder_is_read_and_a_loop_of_links_is_not(site, tmp_path):
    site.write("../linked/page.md", "# Linked\nText")
    (site.root / "content/pages").symlink_to(tmp_path / "linked")
    (tmp_path / "linked/loop").symlink_to(site.root / "content")
    assert site.build().rendered == 2
    assert site.has("/page")


def test_a_library_that_chokes_on_one_article_stops_no_other(site, monkeypatch):
    monkeypatch.setattr("pagehook.site.html.body.repaired_bodies", lambda *_: 1 / 0)
    site.publish(article(body="<center>Rich</center>"))
    site.publish(article("two"))
    assert {error.file for error in site.build(errors=1).errors} == {"content/articles/one.json"}
    assert site.has("/answers/two")
    assert "Title two" in site.read("feed.xml")


def test_editors_litter_is_ignored(built):
    for name in ("articles/._one.json", "articles/one.json~", "pages/post.md~", "pages/#p.md#"):
        built.write(f"content/{name}", b"\xff\x00")
    (built.root / "content/pages/.#post.md").symlink_to("nobody@nowhere")
    report = built.build()
    assert (report.rendered, report.problems) == (0, [])


def test_a_stray_copy_of_a_delivered_file_is_reported_and_not_published(built):
    built.write("content/articles/two copy.json", built.stored("two"))
    built.unpublish(article("two"))
    assert built.build(errors=1).errors[0].file == "content/articles/two copy.json"
    assert not built.has("/answers/two")


def test_an_unreadable_entry_in_templates_is_named_and_stops_nothing(built):
    (built.root / "templates").mkdir()
    (built.root / "templates/footer.html").symlink_to("footer.html")
    built.publish(article("three"))
    assert [error.file for error in built.build(errors=1).errors] == ["templates/footer.html"]
    assert built.has("/answers/three")


def test_a_paywall_mark_hides_every_later_section(site):
    site.page("blog/2020-01-01-a.md", "# A\nOpen\n\n<!--members-only-->\n\nZq\n\n## Zq\nZq")
    site.build()
    assert "Open" in site.html("/blog/a")
    assert [name for name, data in tree(site.output).items() if b"Zq" in data] == []
