"""How much each kind of change renders."""

import os

import pytest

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
