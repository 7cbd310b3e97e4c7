"""Beside an existing site, what lies outside the proxied paths is stored, but never called live."""

import json

import pytest

from support import article, tree

ANSWERS = 'proxied_paths = ["/answers"]\nadopt = true\nnotify = "true"\n'
BOTH = ANSWERS.replace('"/answers"', '"/answers", "/guides"')
GUIDES = {"key": "guides", "name": "Guides", "path": "/guides"}
FIX = "Add /guides to proxied_paths"


def guide(**fields):
    return article("far", de=True, path="/guides/far", type=GUIDES, tags=["Tea"]) | fields


@pytest.fixture(autouse=True)
def beside(site):
    site.configure(ANSWERS)


def test_a_delivery_is_kept_and_its_sender_gets_no_address(site):
    assert site.accepted("test", test={"event": "article.published", "article": guide()})["ok"]
    assert tree(site.root / "private/notices") == {}
    answer = site.publish(guide())
    assert (answer["urls"], "url" in answer) == ([], False)
    assert site.stored("far")["path"] == "/guides/far"
    site.update(guide(), rev=2, basedOn=answer["version"])
    [notice] = map(json.loads, tree(site.root / "private/notices").values())
    assert (notice["kind"], FIX in notice["text"]) == ("unreachable", True)
    [item] = site.reread("/guides/far")
    assert (item["version"], "url" in item) == (answer["version"], False)
    assert site.unpublish(guide())["urls"] == []
    value = {"path": "/guides/tea", "type": GUIDES, "value": {"name": "Tea"}}
    assert site.accepted("path.add", path=value) == {"ok": True}
    assert site.accepted("path.remove", path=value)["urls"] == []


def test_a_move_out_of_reach_reports_the_address_that_went(site):
    site.publish(article())
    site.build()
    answer = site.update(article(), path="/guides/one", rev=2)
    assert answer["urls"] == ["https://example.com/answers/one"]
    site.build()
    assert not any(b"/guides" in data for data in tree(site.output).values())
    site.assert_equals_clean_build()


def test_the_platform_is_offered_nothing_out_of_reach(site):
    site.publish(guide())
    site.page("answers/near.md", "# Near\nText.")
    site.page("guides/own.md", "# Own\nText.")
    items = site.accepted("site.export", export={"what": "articles"})["items"]
    assert [item["path"] for item in items] == ["/answers/near"]
    assert site.reread("/guides/own") == []
    offer = {"externalId": "pages/guides/own.md", "articleId": "a"}
    assert site.accepted("articles.adopted", articles=[offer])["adopted"] == []
    profile = site.accepted("site.export", export={"what": "profile"})["profile"]
    assert ([kind["key"] for kind in profile["types"]], profile["languages"]) == (
        ["answers"],
        ["en"],
    )


@pytest.mark.parametrize("style", ["plain", "slash", "html"])
def test_nothing_names_it_until_the_setting_covers_it(site, style):
    more = f'url_style = "{style}"\nhost = "nginx"\nsearch = true\n[deploy]\ntarget = "../live"'
    site.configure(ANSWERS + more)
    site.publish(guide())
    site.publish(article(body='<p><a href="/guides/far">Over there</a></p>', tags=["Tea"]))
    site.page("answers/own.md", "# Own\nText.")
    site.page("answers/own.de.md", "---\npath: /guides/eigen\n---\n# Title eigen\nText.")
    site.run("deploy")
    live = site.root.with_name("live")
    for name, data in (tree(live) | tree(site.root / "host_config")).items():
        assert not any(w in name.encode() + data for w in (b"/guides", b"Title far", b"eigen")), (
            name
        )
    site.assert_equals_clean_build()

    site.configure(BOTH + more)
    site.run("deploy")
    files = tree(live)
    assert sum(name.startswith(("guides/far", "guides/de/far")) for name in files) == 2
    assert b"/guides/eigen" in files["answers/sitemap-0.xml"]
    assert site.run("status", "far").stdout.startswith("State:   live")

    site.configure(ANSWERS + more)
    site.run("deploy")
    assert not any(name.startswith("guides") for name in tree(live))


def test_the_owner_is_told_which_pages_and_the_fix(site):
    site.publish(guide())
    site.page("index.md", "# Home\nText.")
    site.page("guides/draft.md", "---\ndraft: true\n---\n# Draft")
    told = [(p.file, p.warning, FIX in p.message) for p in site.build().problems]
    assert told == [
        ("content/articles/far.json", True, True),
        ("content/pages/index.md", True, False),
    ]
    assert FIX in site.run("build").stderr
    assert FIX in site.run("check", expect=1).stdout
    assert FIX in site.run("status").stdout
    story = json.loads(site.run("status", "/guides/far", "--json").stdout)
    states = [story["state"], *(page["state"] for page in story["pages"])]
    assert [state[:9] for state in states] == ["not live:"] * 3
    site.configure(BOTH)
    assert [problem.file for problem in site.build().problems] == ["content/pages/index.md"]
