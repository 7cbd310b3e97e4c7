import json
import os
from xml.etree import ElementTree

from pagehook.admin import edit
from pagehook.admin.locate import open_site
from support import article, copy, image, parse, text_of

AUTHORS = """
[authors.desk]
name = "The Desk"
bio = { en = "We <test>.", de = "Wir testen." }
picture = "desk.jpg"
links = ["https://example.org/desk", { label = "Mail", url = "mailto:desk@example.org" }]
"""


def graph(site, address):
    return json.loads(parse(site.html(address)).find(".//script").text)["@graph"][0]


def entries(site, file):
    return ElementTree.fromstring(site.read(file)).findall("{*}entry")


def test_tags_have_hubs_and_feeds_across_types_and_languages(site):
    site.publish(article(de=True, tags=["Tea", "tea ", {"name": "C++"}, None, "<b>&"]))
    site.page("blog/a.md", "---\ntitle: A\ndate: 2020-01-01\ntags: tea, C\n---\nText")
    site.page("blog/a.de.md", "---\ntitle: A\ntags: [Tee]\n---\nText")
    site.build()
    assert {"/answers/one", "/blog/a"} <= {*site.links("/tags/tea")}
    assert "/de/answers/one" in site.links("/de/tags/tea")
    assert "/de/blog/a" in set(site.links("/de/tags/tee")) - set(site.links("/de/tags/tea"))
    chips = parse(site.html("/tags")).findall(".//ul[@class='chips']//a")
    assert [text_of(chip) for chip in chips] == ["<b>&", "C", "C++", "tea"]
    assert text_of(parse(site.html("/de/tags")).find(".//h1")) == "Schlagwörter"
    assert site.links("/", "header")[1:4] == ["/", "/answers", "/blog"]
    assert "/tags" not in site.links("/", "header")
    assert graph(site, "/answers/one")["keywords"] == ["Tea", "C++", "<b>&"]
    terms = [[c.get("term") for c in e.findall("{*}category")] for e in entries(site, "feed.xml")]
    assert terms == [["Tea", "C++", "<b>&"], ["tea", "C"]]
    assert len(entries(site, "tags/tea/feed.xml")) == 2
    site.assert_equals_clean_build()


def test_a_change_of_tags_stays_local_and_an_empty_hub_goes(site):
    for number in range(30):
        site.publish(article(f"n{number}", tags=["All", f"Only {number}"]))
    site.build()
    site.update(article("n3"), tags=["All", "Only 4"])
    # Itself, four neighbours, home, its type, the list of tags, two tags and two archives.
    assert site.build().rendered <= 12
    assert not site.has("/tags/only-3")
    assert not (site.output / "tags/only-3").exists()
    site.assert_equals_clean_build()
    site.unpublish(article("n5"))
    site.build()
    assert "Only 5" not in site.html("/tags")
    site.assert_equals_clean_build()


def test_authors_have_bylines_hubs_and_what_the_settings_say(site):
    site.configure(AUTHORS)
    site.write("templates/static/desk.jpg", image())
    site.publish(article(de=True, authors=["the desk", {"name": "Kim"}]))
    site.page("about.md", "---\ntitle: About\nauthor: desk\n---\nText")
    site.page("blog/a.md", "---\ntitle: A\ndate: 2020-01-01\nauthor: Doe, Jo\n---\nText")
    site.build()
    byline = parse(site.html("/answers/one")).findall(".//a[@rel='author']")
    assert [(a.text, a.get("href")) for a in byline] == [
        ("The Desk", "/authors/desk"),
        ("Kim", "/authors/kim"),
    ]
    desk = {
        "@type": "Person",
        "name": "The Desk",
        "url": "https://example.com/authors/desk",
        "description": "We <test>.",
        "image": "https://example.com/desk.jpg",
        "sameAs": ["https://example.org/desk"],
    }
    assert graph(site, "/answers/one")["author"][0] == desk == graph(site, "/about")["author"]
    assert graph(site, "/authors/desk")["mainEntity"] == desk
    assert graph(site, "/blog/a")["author"]["name"] == "Doe, Jo"
    assert {"/about", "/answers/one", "mailto:desk@example.org"} <= {*site.links("/authors/desk")}
    assert "Wir testen." in site.html("/de/authors/desk")
    assert "/authors/desk<" in site.read("sitemap-0.xml")
    [entry] = entries(site, "authors/kim/feed.xml")
    assert [name.text for name in entry.findall("{*}author/{*}name")] == ["The Desk", "Kim"]


def test_a_page_of_ones_own_introduces_a_tag_or_an_author(site):
    site.publish(article(author="Kim"))
    site.page("authors/kim.md", "# About Kim\nText")
    assert site.build().problems == []
    assert "/answers/one" in site.links("/authors/kim")
    site.assert_equals_clean_build()


def test_noindex_and_canonical_keep_a_page_out_of_the_sitemap_and_hreflang(site):
    def head(address):
        html = parse(site.html(address))
        robots = html.find(".//meta[@name='robots']")
        alternates = [link.get("hreflang") for link in html.iterfind(".//link[@hreflang]")]
        return robots is not None, html.find(".//link[@rel='canonical']").get("href"), alternates

    site.publish(article(de=True, noindex=True))
    site.page("a.md", "---\ntitle: A\ncanonical_url: https://example.org/a?b=1&c\n---\nText")
    site.page("a.de.md", "---\ntitle: A\n---\nText")
    site.page("a.fr.md", "---\ntitle: A\n---\nText")
    site.page("b.md", "---\ntitle: B\ncanonical: /c/\n---\nText")
    site.page("c.md", "---\ntitle: C\ncanonicalURL: https://example.com/c/\n---\nText")
    site.page("d.md", "---\ntitle: D\nrobots: noindex, nofollow\ncanonical: javascript:x\n---\n")
    [warning] = site.build().problems
    assert "canonical is ignored" in warning.message
    assert head("/de/answers/one") == (True, "https://example.com/de/answers/one", [])
    assert head("/a") == (False, "https://example.org/a?b=1&c", [])
    assert head("/de/a") == (False, "https://example.com/de/a", ["de", "fr", "x-default"])
    assert head("/b") == head("/c") == (False, "https://example.com/c", [])
    assert head("/d") == (True, "https://example.com/d", [])
    urls = ElementTree.fromstring(site.read("sitemap-0.xml")).findall("{*}url/{*}loc")
    pages = {url.text.removeprefix("https://example.com") for url in urls} - {"/", "/de", "/fr"}
    assert pages == {"/de/a", "/fr/a", "/c"}
    assert "answers/one" not in site.read("llms.txt")
    site.assert_equals_clean_build()


def outdated(site, expect):
    found = json.loads(site.run("check", "--json", expect=expect).stdout)["problems"]
    return [p["message"].split()[0] for p in found if "older than its original" in p["message"]]


def correct(site, change, at):
    document = site.stored()
    change(document)
    os.utime(site.write("content/articles/one.json", document), (at, at))
    site.build()


def test_a_correction_moves_the_date_of_its_language_alone(site):
    site.configure('[types.answers]\nname = { de = "Antworten" }')
    sent = article(datePublished="2020-01-01", translations={"de": copy("Titel", "<p>Worte</p>")})
    site.publish(sent)
    correct(site, lambda d: d.update(draft=False), 1_600_000_000)
    assert graph(site, "/answers/one")["dateModified"].startswith("2020-01-01")
    correct(site, lambda d: d["copy"].update(title="Better"), 1_700_000_000)
    assert graph(site, "/answers/one")["dateModified"] == "2023-11-14T22:13:20+00:00"
    assert "<lastmod>2023-11-14T22:13:20+00:00" in site.read("sitemap-0.xml")
    assert graph(site, "/de/answers/one")["dateModified"].startswith("2020-01-01")
    assert outdated(site, 1) == ["/de/answers/one"]
    site.assert_equals_clean_build()
    correct(site, lambda d: d["translations"]["de"].update(title="Besser"), 1_750_000_000)
    assert graph(site, "/answers/one")["dateModified"].startswith("2023-11-14")
    assert graph(site, "/de/answers/one")["dateModified"].startswith("2025-06-15")
    assert outdated(site, 0) == []
    site.update(sent, basedOn=site.reread("/answers/one")[0]["version"], dateModified="2026-01-01")
    site.build()
    assert graph(site, "/de/answers/one")["dateModified"].startswith("2026-01-01")


def test_a_page_is_dated_by_its_front_matter_or_by_pagehook_edit(site):
    site.page("a.md", "---\ntitle: A\ndate: 2020-01-01\nupdated: 2021-01-01\n---\nText")
    site.page("a.de.md", "---\ntitle: A\nupdated: 2020-06-01\n---\nWorte")
    site.page("a.fr.md", "---\ntitle: A\ndate: 2021-02-01\n---\nMots")
    assert outdated(site, 1) == ["/de/a"]
    assert graph(site, "/de/a")["dateModified"].startswith("2020-06-01")
    opened = edit.open_article(open_site(site.folders), "/de/a")
    edit.save(open_site(site.folders), opened, opened.text + b" mehr")
    assert outdated(site, 0) == []
    assert graph(site, "/de/a")["dateModified"] > "2026"
    assert graph(site, "/a")["dateModified"].startswith("2021-01-01")
    site.assert_equals_clean_build()
