"""Withdrawn means gone, whatever else is broken or lost."""

import gzip
import re
import shutil

import pytest

from support import article, copy, cover, image, parse, text_of, tree

PICTURE, OTHER_PICTURE = image(60, 30), image(60, 30, "red")
SECRET = article(
    "secret",
    title="Secretive title",
    de=True,
    category="Secretcategory",
    cover=cover(PICTURE),
    copy=copy("Secretive title", "<p>Secretive words.</p>"),
    translations={"de": copy("Secretive Titel", "<p>Secretive Worte.</p>")},
)
DIV_THEME = {
    "templates/base.html": "<html><body>{% block content %}{% endblock %}</body></html>",
    "templates/listing.html": "{% for t in listing.articles %}<div><b><a href='{{ t.href }}'>"
    "{{ t.title }}</a></b><span>{{ t.summary }}</span></div><i>{{ t.title }}</i>{% endfor %}",
}


def store_cover(site, data):
    site.write(f"content/media/{cover(data)['sha256']}.jpg", data)


@pytest.fixture
def built(site):
    body = '<p>See <a href="/answers/secret">that page</a> too.</p>'
    site.publish(article(de=True, body=body, cover=cover(OTHER_PICTURE)))
    site.publish(SECRET)
    site.publish(article("two"))
    for data in (PICTURE, OTHER_PICTURE):
        store_cover(site, data)
    site.build()
    assert len(traces(site)) > 10
    return site


def traces(site, word="secret"):
    """The files that give it away. A host's rule for a withdrawn address does not count."""
    words = (word.encode(), cover(PICTURE)["sha256"][:20].encode())
    return [
        name
        for name, data in tree(site.output).items()
        if any(word in (name.encode() + data).lower() for word in words)
    ]


def lose(site, *folders):
    for folder in folders:
        shutil.rmtree(site.root / folder)
    site.restart()


WAYS = {
    "unpublish": lambda site: site.unpublish(SECRET),
    "draft": lambda site: site.edit("secret", draft=True),
    "delete": lambda site: (site.root / "content/articles/secret.json").unlink(),
    "broken draft": lambda site: site.write("content/articles/secret.json", '{"draft": true,'),
}
BREAKS = {
    "template": ("templates/base.html", "{{ nothing }}"),
    "strings": ("templates/strings/en.toml", "home = "),
    "file": ("content/articles/one.json", None),
}


@pytest.mark.parametrize("cache_lost", [False, True])
@pytest.mark.parametrize("broken", BREAKS)
@pytest.mark.parametrize("way", WAYS)
def test_last_good_pages_stay_but_lose_every_trace(built, way, broken, cache_lost):
    name, text = BREAKS[broken]
    built.write(name, text or (built.root / name).read_text()[:-5])
    assert built.builder.build().errors
    WAYS[way](built)
    if cache_lost:
        lose(built, ".pagehook")
    assert built.builder.build().errors
    # A link to an address that no file can tell is just a broken link, which a build leaves alone.
    assert traces(built, "secret" if way in ("unpublish", "draft") else "secretive") == []
    assert "See that page too." in text_of(parse(built.html("/answers/one")))
    assert "/answers/two" in built.links("/answers")
    assert list(built.output.glob(f"ph-assets/covers/{cover(OTHER_PICTURE)['sha256'][:20]}*"))


def test_scrubbed_pages_are_whole_again_once_the_template_is_mended(built):
    built.write("templates/base.html", "{{ nothing }}")
    built.unpublish(SECRET, redirectTo="/answers/two")
    built.build(errors=1)
    assert traces(built, "secretive") == []
    (built.root / "templates/base.html").unlink()
    assert built.build().problems == []
    built.assert_equals_clean_build()


def test_teasers_go_from_an_own_theme_too(built):
    for name, text in DIV_THEME.items():
        built.write(name, text)
    built.build()
    built.write("templates/base.html", "{{ nothing }}")
    built.unpublish(SECRET)
    built.build(errors=1)
    assert traces(built) == []
    assert "Title two" in built.html("/answers")


@pytest.mark.parametrize("cache_lost", [False, True])
def test_a_drafted_translation_goes_while_the_template_is_broken(site, cache_lost):
    site.page("answers/a.md", "# Public\nText")
    site.page("answers/a.de.md", "# Secretive\n![](secret.jpg)")
    site.page("answers/secret.jpg", image())
    site.build()
    site.write("templates/article.html", "{{ nothing }}")
    site.page("answers/a.de.md", "---\ndraft: true\n---\n# Secretive\n![](secret.jpg)")
    if cache_lost:
        lose(site, ".pagehook")
    site.build(errors=1)
    assert traces(site) == []
    assert "Public" in site.html("/answers/a")


@pytest.mark.parametrize("own_theme", [False, True])
@pytest.mark.parametrize("cache_lost", [False, True])
def test_a_lost_record_strands_nothing_and_takes_nothing_foreign(built, cache_lost, own_theme):
    for name, text in DIV_THEME.items() if own_theme else ():
        built.write(name, text)
    built.page("answers/secret-page.md", "# Secretive page\n[Plan](secret.pdf)")
    built.page("answers/secret.pdf", "%PDF")
    built.build()
    foreign = {
        "copy.html": re.sub("(?s)<section.*</section>", "", built.read("404.html")).encode(),
        "answers/mine.html": b'<link rel="canonical" href="https://example.com/answers/mine">'
        b'<link href="/ph-assets/style.css"><p>Mine',
        "answers/mine.pdf": b"%PDF",
    }
    for name, data in foreign.items():
        built.write(f"site_output/{name}", data)
    lose(built, "site_output/.pagehook-files", *([".pagehook"] if cache_lost else []))
    built.unpublish(SECRET)
    built.page("answers/secret-page.md", "---\ndraft: true\n---\n# Secretive page")
    built.build()
    assert traces(built, "secretive") == []
    assert not (built.output / "answers/secret.pdf").exists()
    assert foreign.items() <= tree(built.output).items()
    if not (own_theme and cache_lost):
        for name in foreign:
            (built.output / name).unlink()
        built.assert_equals_clean_build()


@pytest.mark.parametrize("host", ["nginx", "caddy", "s3"])
def test_host_config_follows_after_the_cache_and_output_are_deleted(built, host):
    built.configure(f'host = "{host}"')
    built.build()
    lose(built, ".pagehook", "site_output")
    built.unpublish(SECRET)
    built.configure(f'host = "{host}"', "https://example.com/news")
    assert built.build().problems == []
    built.assert_equals_clean_build()


@pytest.mark.parametrize("cache_lost", [False, True])
def test_search_forgets_a_withdrawn_article_before_any_new_index(built, cache_lost):
    def indexed():
        files = tree(built.output / "ph-search").items()
        return b"".join(gzip.decompress(data) for name, data in files if ".pf_" in name).lower()

    built.publish(article("odd", path="/answers/é 字", title="Oddly named"))
    built.configure("search = true")
    built.build()
    assert b"secretive" in indexed()
    built.unpublish(SECRET)
    if cache_lost:
        lose(built, ".pagehook")
    built.builder.build()  # the pages alone, as `serve` builds them first
    assert b"secret" not in indexed()
    assert cache_lost or b"oddly named" in indexed()
    built.build()
    assert any(built.output.glob("ph-search/*/pagefind-entry.json"))
    built.assert_equals_clean_build()


def test_a_lost_record_strands_no_list_that_only_deeper_pages_link_to(site):
    site.publish(article())
    secret = article("secret", authors=["Secretive Writer"], tags=["Secretive"])
    site.publish(secret)
    site.build()
    lose(site, "site_output/.pagehook-files", ".pagehook")
    site.unpublish(secret)
    site.build()
    assert traces(site, "secretive") == []
    site.assert_equals_clean_build()
