import re

import pytest

from support import article, parse

PAGE = "---\ntitle: {}\n{}\n---\nText {}"
DATED = '[types.blog]\npermalink = "/{year}/{month}/{day}/{slug}"\n'


def page(title="Post", keys="", text=""):
    return PAGE.format(title, keys, text)


def listed(site):
    return set(re.findall("<loc>https://example.com(.*?)</loc>", site.read("sitemap-0.xml")))


def hrefs(site, file):
    return {link.get("href") for link in parse(site.read(file)).iter() if link.get("href")}


@pytest.mark.parametrize(
    ("style", "ending", "file"),
    [("plain", "", ".html"), ("slash", "/", "/index.html"), ("html", ".html", ".html")],
)
def test_the_style_holds_wherever_an_address_is_written(site, style, ending, file):
    site.configure(f'url_style = "{style}"')
    spellings = ("/answers/two", "/answers/two/", "/answers/two.html", "/answers/two/index.html")
    body = "".join(f'<a href="{link}#first">Word</a>' for link in spellings)
    answer = site.publish(article(de=True, body=body, category="Care", tags=["Tea"]))
    site.publish(article("two"))
    site.build()
    own, german = f"/answers/one{ending}", f"/de/answers/one{ending}"
    assert answer["url"] == f"https://example.com{own}" == site.reread("/answers/one")[0]["url"]
    assert answer["urls"] == [f"https://example.com{own}", f"https://example.com{german}"]
    assert listed(site) == {"/", f"/de{ending}", own, german, f"/answers/two{ending}"}
    pages = {href for href in hrefs(site, f"answers/one{file}") if not re.search(r"\.[xcs]", href)}
    assert {href.removeprefix("https://example.com") for href in pages if href[0] != "#"} == {
        "/",
        own,
        german,
        *(f"/{hub}{ending}" for hub in ("answers", "answers/category/care", "tags/tea")),
        f"/answers/two{ending}",
        f"/answers/two{ending}#first",
    }
    assert f'href="https://example.com{own}"' in site.read("answers/feed.xml")
    assert f"(https://example.com{own})" in site.read("llms.txt")
    assert site.run("status", f"https://example.com{own}").stdout.count("live") >= 2
    site.assert_equals_clean_build()


@pytest.mark.parametrize("style", ["plain", "slash", "html"])
def test_an_ending_that_a_person_wrote_is_kept(site, style):
    site.configure(f'url_style = "{style}"')
    paths = {"a": "/blog/a/", "b": "/blog/b.html", "c": "/blog/c/index.html"}
    for name, path in paths.items():
        site.page(f"blog/{name}.md", page(name, f"path: {path}"))
    site.page("blog/a.de.md", page())
    site.page("links.md", page(text="[a](blog/a.md) [b](/blog/b/) [c](/blog/c)"))
    site.publish(article(path="/answers/sent/"))
    site.build()
    ending = {"plain": "", "slash": "/", "html": ".html"}[style]
    kept = {"/blog/a/", "/de/blog/a/", "/blog/b.html", "/blog/c/"}
    assert kept | {f"/answers/sent{ending}"} <= listed(site)
    links = hrefs(site, "links/index.html" if style == "slash" else "links.html")
    assert kept - {"/de/blog/a/"} <= links
    site.assert_equals_clean_build()


def test_a_page_with_an_ending_of_its_own_takes_a_hubs_place_and_gives_it_back(site):
    site.page("blog/a.md", page("First"))
    site.build()
    site.page("blog/_index.md", page("Journal", "path: /blog/"))
    site.build()
    assert not site.has("/blog")
    assert "/blog/a" in hrefs(site, "blog/index.html")
    site.page("blog/b.md", page("Second"))
    site.build()
    assert "/blog/b" in hrefs(site, "blog/index.html")
    site.assert_equals_clean_build()
    (site.root / "content/pages/blog/_index.md").unlink()
    site.build()
    assert site.has("/blog")
    site.assert_equals_clean_build()


def test_a_permalink_places_pages_that_stay_of_their_type(site):
    site.configure("adopt = true\n" + DATED)
    site.page("blog/2019-04-25-recipe.md", page("Recipe", text="[Soup](soup/index.md)"))
    site.page("blog/soup/index.md", page("Soup", "date: 2020-01-02 23:30 -0800\nslug: broth"))
    site.page("blog/odd.md", page("Odd", "pubDate: 2018-01-01\nurl: /odd-one"))
    site.page("blog/undated.md", page("Undated"))
    site.page("blog/_index.md", page("Journal"))
    [warning] = site.build().problems
    assert (warning.file, "no date" in warning.message) == ("content/pages/blog/undated.md", True)
    posts = ["/2020/01/02/broth", "/2019/04/25/recipe", "/odd-one", "/blog/undated"]
    assert [link for link in site.links("/blog") if link in posts] == posts
    assert "/2020/01/02/broth" in site.links("/2019/04/25/recipe", "article")
    assert site.links("/", "header")[1:] == ["/", "/blog"]
    assert not any(map(site.has, ("/2019", "/2019/04")))
    item = site.reread("/2019/04/25/recipe")[0]
    assert (item["type"], item["path"]) == ("blog", "/2019/04/25/recipe")
    site.assert_equals_clean_build()


def test_old_addresses_redirect_after_each_change_of_a_permalink(site):
    site.page("blog/tea.md", page(keys="date: 2019-04-25\ncategory: Hot drinks"))
    site.build()
    for pattern in ("/{year}/{slug}", "/{category}/{slug}.html", "/{slug}/"):
        site.configure(f'[types.blog]\npermalink = "{pattern}"')
        site.build()
    old = ("/blog/tea", "/2019/tea", "/hot-drinks/tea", "/hot-drinks/tea.html")
    assert site.redirects() == dict.fromkeys(old, "/tea/")
    site.assert_equals_clean_build()


def test_broken_settings_move_no_page(site):
    site.configure(DATED)
    site.page("blog/2019-04-25-tea.md", page())
    site.build()
    site.configure("[oops")
    site.page("blog/2019-04-25-tea.md", page("Changed"))
    site.configure(DATED)
    site.build()
    assert (site.redirects(), "Changed" in site.html("/2019/04/25/tea")) == ({}, True)


def test_an_adopted_page_keeps_its_address_type_and_tags(site):
    site.configure("adopt = true\n" + DATED.replace("{slug}", "{slug}.html"))
    site.page("blog/2019-04-25-tea.md", page(keys="tags: [Green]"))
    [item] = site.reread("/2019/04/25/tea")
    offer = {"externalId": item["externalId"], "articleId": "new", "path": item["path"]}
    site.accepted("articles.adopted", articles=[offer])
    sent = article("new", path=item["path"], type={"key": "blog", "path": "/blog"})
    assert site.update(sent, basedOn=item["version"])["url"] == item["url"]
    site.build()
    assert "/2019/04/25/tea.html" in set(site.links("/blog")) & set(site.links("/tags/green"))
    assert not site.has("/2019")


@pytest.mark.parametrize("pattern", ["/:year/:title", "/{year}", "/{name}/{slug}", "/../{slug}"])
def test_a_permalink_that_cannot_work_is_refused(site, pattern):
    site.configure(f'[types.blog]\npermalink = "{pattern}"')
    assert "pagehook.toml" in site.run("build", expect=2).stderr


def test_a_year_is_no_type_and_neither_is_a_language(site):
    site.page("blog/a.md", page(keys="url: /2019/04/a"))
    site.page("blog/nur.md", page(keys="lang: de\npath: /de/blog/nur"))
    site.build()
    assert "/2019/04/a" in site.links("/blog")
    assert "/de/blog/nur" in site.links("/de/blog")
    assert not any(map(site.has, ("/2019", "/de/de", "/de/de/blog")))


def test_a_translation_may_have_a_slug_or_a_whole_path_of_its_own(site):
    site.configure('language_folders = { pt_br = "pt-br" }')
    site.page("blog/tea.md", page())
    site.page("blog/tea.de.md", page(keys="slug: tee"))
    site.page("blog/tea.fr.md", page(keys="url: /le-the/"))
    site.page("blog/tea.pt-BR.md", page())
    site.build()
    versions = {"/blog/tea", "/de/blog/tee", "/le-the/", "/pt-br/blog/tea"}
    assert versions <= listed(site) & set(site.links("/blog/tea", "header"))
    assert site.redirects() == {"/de/blog/tea": "/de/blog/tee"}
    assert "/le-the/" in site.links("/fr/blog")
    assert "blog/tea.md" in site.run("status", "/le-the/").stdout
    site.assert_equals_clean_build()


def test_old_addresses_redirect_after_a_change_of_the_proxied_paths_or_language_folders(site):
    site.configure('proxied_paths = ["/answers"]')
    site.publish(article(de=True, tags=["Tea"]))
    site.build()
    site.configure('language_folders = { de = "deutsch" }')
    site.build()
    moved = {
        "/answers/de/one": "/deutsch/answers/one",
        "/answers/de": "/deutsch/answers",
        "/answers/de/feed.xml": "/deutsch/answers/feed.xml",
        "/answers/tags/tea": "/tags/tea",
        "/answers/sitemap.xml": "/sitemap.xml",
    }
    assert moved.items() <= site.redirects().items()
    site.assert_equals_clean_build()


def test_the_default_language_may_have_a_folder_too(site):
    site.configure('url_style = "slash"\nlanguage_folders = { en = "english" }')
    site.page("blog/_index.md", page("Journal", "path: /english/blog/"))
    site.page("blog/_index.de.md", "---\ntitle: Tagebuch\npath: /de/blog/\n---\n")
    site.page("blog/a.md", page(keys="path: /english/blog/a/\ndate: 2020-01-01"))
    assert site.build().problems == []
    assert "/english/blog/a/" in hrefs(site, "english/blog/index.html")
    assert "/english/blog/a/" in hrefs(site, "english/index.html")
    assert "Tagebuch" in site.read("de/blog/index.html")
    assert "url=https://example.com/english/" in site.read("index.html")
    site.assert_equals_clean_build()


def test_lists_redirect_once_the_default_language_gets_a_folder(site):
    site.publish(article())
    site.build()
    site.configure('language_folders = { en = "english" }')
    site.build()
    moved = {"/answers": "/english/answers", "/answers/feed.xml": "/english/answers/feed.xml"}
    assert moved.items() <= site.redirects().items()
    assert not any(source.startswith("/english") for source in site.redirects())
    assert site.has("/english")
    site.assert_equals_clean_build()


def test_a_path_with_an_ending_keeps_the_punctuation_that_other_generators_leave(site):
    site.page("blog/a.md", page("Kept", "path: /machine learning/what,why.html\naliases: [/old]"))
    site.page("blog/b.md", "# Links\n[1](a.md) [2](</machine learning/what,why.html>) [3](/old)")
    assert site.build().problems == []
    own = "/machine%20learning/what%2Cwhy.html"
    assert "Kept" in site.read("machine learning/what,why.html")
    assert site.links("/blog/b", "article") == [own] * 3
    assert site.redirects()["/old"] == own
    site.run("check")
