import json
import re
from xml.etree import ElementTree

import feedparser
import pytest

from pagehook.site.outputs import archives, sitemaps
from support import article, copy, parse, text_of

NASTY = 'When n<k & "Q&A" </script><!-- ]]> {{ 7*7 }} &amp;'


def sitemap(site):
    entries = {}
    for shard in ElementTree.fromstring(site.read("sitemap.xml")):
        for url in ElementTree.fromstring(site.read(shard[0].text.rpartition("/")[2])):
            entries[url[0].text.removeprefix("https://example.com")] = url.findtext("{*}lastmod")
    return entries


def head(site, address, selector):
    return [element.attrib for element in parse(site.html(address)).iterfind(f"head/{selector}")]


def test_hreflang_is_reciprocal_and_only_for_real_translations(site):
    site.publish(article(translations={"pt_br": copy(), "zh-hant": copy(), "fr": {"title": "T"}}))
    site.publish(article("alone"))
    site.build()
    expected = {
        lang: f"https://example.com{prefix}/answers/one"
        for lang, prefix in {
            "en": "",
            "pt-BR": "/pt-BR",
            "zh-Hant": "/zh-Hant",
            "x-default": "",
        }.items()
    }
    for url in expected.values():
        address = url.removeprefix("https://example.com")
        assert {
            a["hreflang"]: a["href"] for a in head(site, address, "link[@hreflang]")
        } == expected
        assert head(site, address, "link[@rel='canonical']")[0]["href"] == url
    assert head(site, "/answers/alone", "link[@hreflang]") == []


@pytest.mark.parametrize(
    "codes",
    [
        {"es-419": "es", "fil": "tl", "zh-Hans-US": "zh-Hans-US", "de-CH-valencia": "de-CH"},
        {"es": "es", "es-419": None, "fil": None, "tl": "tl", "haw": None, "xx": None},
        {"es-419": "es", "es-ES": "es-ES", "en-001": None, "yue-Hant": "zh-Hant", "deu": "de"},
        {"iw": "he", "fr-EU": "fr", "en-UK": "en-GB", "no": "no", "pt-076": "pt-BR"},
    ],
)
def test_hreflang_has_only_codes_that_search_engines_take(site, codes):
    for name in "abc":
        site.publish(article(name, translations=dict.fromkeys(codes, copy())))
    site.build()
    folders = {"en": ""} | {tag: f"/{tag}" for tag in codes}
    codes = codes | {"en": "en"}
    for path in ("/answers/a", "/answers"):
        urls = {tag: f"https://example.com{folder}{path}" for tag, folder in folders.items()}
        named = [(code, urls[tag]) for tag, code in codes.items() if code]
        for tag, folder in folders.items():
            links = head(site, folder + path, "link[@hreflang]")
            expected = [*named, ("x-default", urls["en"])] if codes[tag] else []
            assert sorted((link["hreflang"], link["href"]) for link in links) == sorted(expected)
            page = parse(site.html(folder + path))
            assert page.get("lang") == tag
            assert {a.get("lang") for a in page.iterfind(".//details//a")} == folders.keys()


@pytest.mark.parametrize(
    ("settings", "prefix", "folder"),
    [("", "/news", "/news"), ('proxied_paths = ["/answers"]', "", "/answers"), ("", "", "")],
)
def test_the_owner_is_given_the_line_for_their_own_robots_txt(site, settings, prefix, folder):
    site.configure(settings, f"https://example.com{prefix}")
    site.write(".env", "")  # so that it looks for no receiver
    line = f"Sitemap: https://example.com{folder}/sitemap.xml"
    assert (line in site.run("doctor", expect=1).stdout) == bool(folder)
    assert (line in site.run("check").stderr) == bool(folder)
    assert site.build().problems == []


def test_text_stays_text_in_pages_structured_data_and_feeds(site):
    fields = {"directAnswer": NASTY, "metaDescription": NASTY, "keyTakeaways": [NASTY]}
    fields |= {"faq": [{"q": NASTY, "a": NASTY}]}
    fields |= {"sources": [{"title": NASTY, "url": "javascript:alert(1)"}]}
    body = (
        '<p><code>a &amp;&amp; b &lt; c</code> <a href="/pricing">x</a> <img src="p.png">\x08</p>'
    )
    kind = {"key": "answers", "name": NASTY, "path": "/answers"}
    site.publish(article(copy=copy(NASTY, body, **fields), category=NASTY, type=kind))
    site.build()
    page = parse(site.html("/answers/one"))
    for selector in ("title", "h1", "h3", "p[@class='answer']", "a[@class='kicker']"):
        assert text_of(page.find(f".//{selector}")) == NASTY
    assert "javascript" not in site.html("/answers/one")
    [script] = page.iter("script")
    story, crumbs, faq = json.loads(script.text)["@graph"]
    assert (story["@type"], story["headline"]) == ("Article", NASTY)
    assert [item["name"] for item in crumbs["itemListElement"]] == ["Home", NASTY, NASTY]
    assert faq["mainEntity"][0]["acceptedAnswer"]["text"] == NASTY
    for file in ("feed.xml", "answers/feed.xml"):
        feed = feedparser.parse(site.read(file), resolve_relative_uris=False)
        assert (feed.bozo, feed.version) == (False, "atom10")
        [entry] = feed.entries
        assert (entry.title, entry.summary) == (NASTY, NASTY)
        html = entry.content[0].value
        assert "a && b < c" in text_of(parse(html))
        assert '"https://example.com/pricing"' in html
        assert '"https://example.com/answers/p.png"' in html
    assert r"[When n\<k" in site.read("llms.txt")


def test_a_feed_entry_keeps_its_id_when_the_article_moves(site):
    ids = set()
    for path in ("/answers/a", "/answers/b"):
        site.update(article(de=True, path=path))
        site.build()
        ids.add(feedparser.parse(site.read("de/feed.xml")).entries[0].id)
    assert len(ids) == 1


@pytest.mark.parametrize("file", ["pages/answers/own.md", "articles/own.json"])
def test_an_own_pages_feed_id_is_this_sites_alone_and_survives_adoption(site, file):
    def ids():
        site.build()
        return {
            entry.link[-3:]: entry.id for entry in feedparser.parse(site.read("feed.xml")).entries
        }

    page = "---\ndate: 2020-01-01\n---\n# Own\nText"
    own = page if file.endswith(".md") else article("own", datePublished="2020-01-01")
    site.write(f"content/{file}", own)
    site.receiver.store.catalogue.refresh([file])
    site.publish(article())
    elsewhere = ids()
    site.configure("adopt = true", "https://example.com/news")
    here = ids()
    assert (here["one"], here["own"] != elsewhere["own"]) == (elsewhere["one"], True)
    items = site.accepted("site.export", export={"what": "articles", "limit": 10})["items"]
    [offer] = (item for item in items if item["slug"] == "own")
    site.accepted("articles.adopted", articles=[offer | {"articleId": "theirs"}])
    site.update(article("own", id="theirs", basedOn=offer["version"]))
    assert ids() == here


def test_the_sitemap_has_true_dates_and_no_thin_listing(site):
    for number in range(3):
        site.publish(article(f"a{number}", dateModified="2026-11-01", category=f"C{number}"))
    site.page("about.md", "# About\nText")
    site.build()
    articles = {f"/answers/a{number}": "2026-11-01" for number in range(3)}
    assert sitemap(site) == articles | dict.fromkeys(["/", "/answers", "/about"])
    assert "noindex" in site.html("/answers/category/c0")
    assert "noindex" not in site.html("/answers")
    assert "Sitemap: https://example.com/sitemap.xml" in site.read("robots.txt")


def test_every_article_is_in_one_sitemap_shard_and_five_clicks_from_home(site, monkeypatch):
    monkeypatch.setattr(sitemaps, "_URLS", 50)
    monkeypatch.setattr(archives, "_PAGES", 5)  # as deep as archives ever get
    expected = set()
    for number in range(240):
        path = ("/answers/a{}", "/answers/deep/er/a{}", "/loose{}")[number % 3].format(number)
        day = "2026-01-01" if number < 150 else f"20{number % 20:02}-03-04" if number % 7 else None
        item = article(f"a{number}", de=True, path=path, datePublished=day)
        site.write(f"content/articles/a{number}.json", item)
        expected |= {path, f"/de{path}"}
    site.build()
    assert len(list(site.output.glob("sitemap-*.xml"))) > 8
    assert expected <= sitemap(site).keys()
    seen, frontier = {"/"}, {"/"}
    for _ in range(5):
        listings = (site.html(address) for address in frontier - expected)
        frontier = {a for html in listings for a in re.findall('<a href="(/[^".]*)"', html)} - seen
        seen |= frontier
    assert expected <= seen
