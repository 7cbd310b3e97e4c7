"""The many pages that a new article wakes follow behind it, as does a check of the output."""

import pytest

from pagehook.site import build, pending
from pagehook.site.disk.output import Output
from support import article, eventually

GUIDE = article("g", path="/guides/g", type={"key": "guides", "name": "Guides", "path": "/guides"})


def showing(site, text):
    return sum(text in page.read_text() for page in site.output.glob("answers/a*.html"))


@pytest.fixture
def built(site, monkeypatch):
    monkeypatch.setattr(pending, "_FEW", 10)
    for number in range(20):
        site.publish(article(f"a{number}"))
    site.build()
    return site


def test_a_new_type_is_live_before_the_headers_that_list_it(built):
    built.publish(GUIDE)
    assert built.build(catch_up=0).is_lagging
    assert built.has("/guides/g")
    assert "/guides/g" in built.links("/guides")
    assert "/guides/g" in built.read("feed.xml")
    assert showing(built, 'href="/guides"') == 0

    built.restart()
    assert built.build(catch_up=8).is_lagging
    assert 0 < showing(built, 'href="/guides"') <= 8
    assert not built.build().is_lagging
    built.assert_equals_clean_build()


def test_no_page_lags_behind_a_takedown(built):
    built.write("templates/footer.html", "{% for t in latest(3) %}{{ t.title }}{% endfor %}")
    built.publish(newest := article("new", title="Regretted", datePublished="2026-11-01"))
    built.build()
    assert showing(built, "Regretted") == 20
    built.publish(GUIDE)
    assert built.build(catch_up=0).is_lagging
    built.unpublish(newest)
    assert not built.build(catch_up=0).is_lagging
    assert showing(built, "Regretted") == 0
    built.assert_equals_clean_build()


def finish_the_check(site):
    shares = 1
    while site.build(scan=False, look=False, catch_up=400).is_lagging:
        shares += 1
    return shares


def test_a_delivery_does_not_wait_for_the_check_of_a_large_output(built, monkeypatch):
    monkeypatch.setattr(build, "_CHECKED", 5)
    monkeypatch.setattr(Output, "files", lambda self: pytest.fail("it walked the whole output"))
    assert built.build(scan=False, look=True, catch_up=0).is_lagging
    built.publish(article("new"))
    assert built.build(scan=False, look=False, catch_up=0).is_lagging
    assert built.has("/answers/new")
    assert finish_the_check(built) > 4


@pytest.mark.parametrize("file", ["answers/a0.html", "answers/a19.html", "robots.txt"])
@pytest.mark.parametrize("text", [None, "Edited"])
def test_a_check_in_shares_mends_the_output(built, monkeypatch, file, text):
    monkeypatch.setattr(build, "_CHECKED", 5)
    built.write(f"site_output/{file}", text) if text else (built.output / file).unlink()
    built.build(scan=False, look=True, catch_up=0)
    built.restart()
    finish_the_check(built)
    built.assert_equals_clean_build()


def test_serve_catches_up_by_itself(site, serve):
    for number in range(500):
        site.write(f"content/articles/a{number}.json", article(f"a{number}"))
    server = serve(site)
    server.shows("/answers/a499")
    server.settle()
    server.publish(GUIDE)
    server.shows("/guides/g")
    server.settle()
    eventually(lambda: showing(site, 'href="/guides"') == 500)
    rendered = [line for line in server.log.splitlines() if "Rendered" in line]
    assert len(rendered) >= 4  # at the start, the new article, and two shares
    site.assert_equals_clean_build()
