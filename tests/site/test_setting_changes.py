"""A change of settings strands no page, and a mistake in them stops none."""

import shutil

import pytest

from support import article, tree


@pytest.mark.parametrize("cache_lost", [False, True])
def test_after_a_new_default_language_every_old_address_works(site, cache_lost):
    site.publish(article(de=True))
    site.publish(article("english", path="/guides/english", type=None))
    site.page("about.md", "# About\nText")
    site.page("about.de.md", "# Über uns\nText")
    site.build()
    before = [name for name in tree(site.output) if name.endswith((".html", "feed.xml"))]
    before.remove("de/404.html")
    if cache_lost:
        shutil.rmtree(site.root / ".pagehook")
    site.configure('default_language = "de"')
    assert "default_language was en" in site.run("build").stderr
    redirects = site.redirects()
    assert all((site.output / name).exists() or f"/{name}" in redirects for name in before)
    assert (redirects["/de"], redirects["/guides"]) == ("/", "/en/guides")
    assert redirects["/de/answers/feed.xml"] == "/answers/feed.xml"
    assert "Über uns" in site.html("/de/about")
    assert site.build().problems == []
    site.assert_equals_clean_build()


def test_a_new_output_folder_leaves_none_of_our_files_in_the_old_one(site):
    site.publish(article())
    site.write("site_output/CNAME", "example.com")
    site.build()
    site.configure('output = "public"')
    assert "output was site_output" in site.run("build").stderr
    assert list(tree(site.output)) == ["CNAME"]
    assert (site.root / "public/answers/one.html").exists()


def test_a_copy_of_a_site_leaves_the_originals_output_alone(site, tmp_path):
    site.configure(f'output = "{tmp_path}/live"')
    site.build()
    staging = shutil.copytree(site.root, tmp_path / "staging")
    (staging / "pagehook.toml").write_text('base_url = "https://example.com"')
    site.run("build", "--site", staging)
    assert (tmp_path / "live/index.html").exists()


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ('navigation = [{ label = "Shop", url = "shop.example.org" }]', "shop.example.org"),
        ('footer_links = [{ label = "Shop", url = "javascript:shop()" }]', "javascript:shop()"),
        ('call_to_action = { label = "Shop", url = "shop" }', "'shop'"),
        ('author = "Ada"\nauthor_url = "shop"', "'shop'"),
        ('logo = "shop.png"', "templates/static/shop.png is missing"),
        ('share_image = "shop.png"', "templates/static/shop.png is missing"),
    ],
)
def test_a_mistake_in_the_theme_costs_only_its_own_link_or_image(site, setting, cause):
    site.configure(f"[theme]\n{setting}")
    site.publish(article())
    [error] = site.build(errors=1).errors
    assert (error.file, cause in error.message) == ("pagehook.toml", True)
    assert "shop" not in site.html("/answers/one").lower()
