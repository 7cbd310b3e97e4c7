"""How much each kind of change renders."""

import os

import pytest

from pagehook.content import catalogue
from support import article


def numbered(number, **fields):
    day = f"2026-{number // 25 + 1:02}-{number % 25 + 1:02}"
    return article(f"a{number}", de=True, category="News", datePublished=day) | fields


def stamps(site):
    return {path: path.stat().st_mtime_ns for path in site.output.rglob("*") if path.is_file()}


@pytest.fixture(params=[40, 160])
def grown(site, request):
    """The counts below must not depend on the size of the site."""
    for number in range(request.param):
        site.publish(numbered(number))
    site.build()
    return site


def test_nothing_changed_renders_and_rewrites_nothing(grown):
    before = stamps(grown)
    assert grown.build().rendered == 0
    assert grown.build(clean=True).written == 0
    assert stamps(grown) == before


def test_a_new_article_renders_itself_its_neighbours_and_its_lists(grown):
    grown.publish(numbered(299))
    # In each language: the page, two neighbours, the home page, two hubs and their archives.
    assert grown.build(scan=False, look=False).rendered == 2 * (1 + 2 + 1 + 2 + 2)


def test_a_body_edit_renders_only_its_own_pages(grown):
    described = numbered(10)
    described["copy"]["metaDescription"] = "As before"
    grown.update(described)
    grown.build()
    grown.edit("a10", text="Corrected.")
    report = grown.build()
    assert (report.rendered, report.written) == (2, 2)  # the second is its sitemap


def test_a_move_renders_the_pages_that_link_to_it_and_a_title_edit_does_not(grown):
    grown.publish(article("linker", path="/guides/linker", body='<a href="/answers/a10">x</a>'))
    grown.build()
    grown.update(numbered(10, copy={"title": "Renamed"}))
    for_title = grown.build().rendered
    grown.update(numbered(10, copy={"title": "Renamed"}, path="/answers/moved"))
    assert grown.build().rendered == 2 * (1 + 4 + 1 + 2 + 2) + 1 > for_title
    assert grown.links("/guides/linker", "article") == ["/answers/moved"]


@pytest.mark.parametrize(
    "setting",
    [
        *("adopt = true", "review = true", "history = 3", "cover_origins = []", "silence_days = 1"),
        *('desk_url = "https://desk.example"', 'backup = "true"', 'notify = "true"'),
        *("notify_published = true", '[senders.a]\nkind = "json"', '[profile]\nnoise = ["a"]'),
    ],
)
def test_a_setting_that_no_page_shows_renders_none(site, setting):
    site.publish(numbered(1))
    site.build()
    site.configure(setting)
    assert site.build().rendered == 0
    site.assert_equals_clean_build()


def test_a_redirect_in_the_settings_renders_the_pages_that_link_to_it(grown):
    grown.publish(article("linker", path="/guides/linker", body='<a href="/old">x</a>'))
    grown.build()
    for target in ("/answers/a1", "/answers/a2", None):
        grown.configure(f'[redirects]\n"/old" = "{target}"' if target else "")
        assert grown.build().rendered == 1
        assert grown.redirects().get("/old") == target
        assert grown.links("/guides/linker", "article") == [target or "/old"]
    grown.assert_equals_clean_build()


@pytest.mark.parametrize("name", ["files/terms.pdf", "widget.js"])
def test_a_static_file_that_no_template_names_renders_no_page(grown, name):
    for text in ("first", "second"):
        file = grown.write(f"templates/static/{name}", text)
        assert grown.build().rendered == 0
        assert grown.read(name) == text
    file.unlink()
    assert grown.build().rendered == 0
    grown.assert_equals_clean_build()


@pytest.mark.parametrize("call", ["asset('a.svg')", "asset('a' ~ '.svg')", "[asset][0]('a.svg')"])
def test_pages_follow_a_static_file_that_a_template_asks_for(site, call):
    site.publish(article())
    site.write("templates/footer.html", f"{{{{ {call} }}}}")
    for _ in range(2):
        file = site.write("templates/static/a.svg", "<svg/>")
        site.build()
        assert "/a.svg" in site.html("/answers/one")
        file.unlink()
        assert "a.svg is missing" in str(site.build(errors=1).errors[0])


def test_pages_follow_a_static_file_that_the_settings_name(site):
    site.publish(article())
    site.configure('[theme]\nlogo = "/static/logo.svg"')
    site.build()
    site.write("templates/static/logo.svg", "<svg/>")
    site.build()
    assert 'src="/logo.svg"' in site.html("/answers/one")


def test_a_same_size_edit_within_one_clock_tick_is_seen(site):
    site.publish(article(body="<p>aaaa</p>"))
    site.build()
    file = site.root / "content/articles/one.json"
    stat = file.stat()
    file.write_text(file.read_text().replace("aaaa", "bbbb"))
    os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    site.build()
    assert "bbbb" in site.html("/answers/one")


def test_a_file_changed_behind_the_catalogue_is_read_again(site):
    site.publish(article())
    site.build()
    site.update(article(title="Second"))
    site.write("content/articles/one.json", site.stored() | {"copy": {"title": "Third"}})
    site.build(scan=False, look=False)
    assert "Third" in site.html("/answers/one")
    assert "Third" in site.html("/answers")


def test_editing_a_macro_or_a_string_rebuilds_its_pages(site):
    site.publish(article(de=True))
    site.write("templates/macros.html", "{% macro sign() %}first{% endmacro %}")
    site.write(
        "templates/article.html",
        '{% extends "default/article.html" %}{% from "macros.html" import sign %}'
        "{% block related %}{{ sign() }}{% endblock %}",
    )
    site.build()
    site.write("templates/macros.html", "{% macro sign() %}second{% endmacro %}")
    assert site.build().written == 2
    assert "second" in site.html("/de/answers/one")
    site.write("templates/strings/de.toml", 'home = "Anfang"')
    site.build()
    assert "Anfang" in site.html("/de/answers/one")


@pytest.mark.parametrize("by_events", [False, True])
def test_no_page_is_missing_from_a_build_while_moved_files_are_read(site, monkeypatch, by_events):
    monkeypatch.setattr(catalogue, "_BATCH", 2)
    monkeypatch.setattr(catalogue, "_PAGE_BATCH", 2)
    names, pages = "abcd", site.root / "content/pages"
    for name in names:
        site.page(f"blog/{name}.md", f"---\npath: /{name}\n---\n# {name}")
    site.build()
    (pages / "blog").rename(pages / "news")
    read_batch, seen = catalogue.read_batch, []

    def build_and_read(folders, batch):
        site.builder.build(scan=False, look=False)
        seen.append(all(site.has(f"/{name}") for name in names))
        return read_batch(folders, batch)

    monkeypatch.setattr(catalogue, "read_batch", build_and_read)
    watched = catalogue.Catalogue(site.folders)
    files = [f"pages/{folder}/{name}.md" for folder in ("blog", "news") for name in names]
    watched.refresh(files) if by_events else watched.scan()
    assert len(seen) >= 4 and all(seen)
