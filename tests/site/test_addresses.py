from urllib.parse import unquote

import pytest

from support import article, copy, tree


def published_address(site, item):
    url = site.publish(item)["url"]
    site.build()
    return unquote(url.removeprefix("https://example.com"))


@pytest.mark.parametrize("slug", ["cr\u00e8me", "cre\u0300me", "cr%C3%A8me", "cr%c3%a8me/"])
def test_one_slug_in_any_spelling_has_one_address(site, slug):
    assert site.publish(article(path=f"/answers/{slug}"))["url"].endswith("/answers/cr%C3%A8me")
    site.build()
    assert site.has("/answers/cr\u00e8me")
    assert "/answers/cr%C3%A8me" in site.links("/answers")


@pytest.mark.parametrize(
    "slug", ["字" * 200, "index", "404", "a.html", "c++", "a b", ".git", "_x", "50%", "a:b*?#$"]
)
def test_an_awkward_slug_is_remapped_and_links_to_it_are_mended(site, slug):
    from urllib.parse import quote

    site.publish(article("linker", body=f'<a href="/answers/{quote(slug)}">x</a>'))
    address = published_address(site, article(path=f"/answers/{slug}"))
    assert "Title one" in site.html(address)
    assert [unquote(link) for link in site.links("/answers/linker", "article")] == [address]


def test_long_and_case_differing_ids_get_files_of_their_own(site):
    for number, name in enumerate(["x" * 250, "aB1", "Ab1", "ab1", "../up", "é"]):
        site.publish(article(f"a{number}", id=name))
    site.build()
    assert len({name.lower() for name in tree(site.root / "content/articles")}) == 6
    assert all(site.has(f"/answers/a{number}") for number in range(6))


def test_categories_merge_by_case_and_spacing_only(site):
    for number, name in enumerate(["News", "news ", "C", "C++", "C#", "🎉"]):
        site.publish(article(f"a{number}", category=name))
    site.build()
    assert len(list((site.output / "answers/category").iterdir())) == 5
    assert {"/answers/a0", "/answers/a1"} <= set(site.links("/answers/category/news"))


@pytest.mark.parametrize("path", ["/answers", "/de"])
def test_an_article_at_a_hubs_address_shows_the_hubs_list(site, path):
    site.publish(article(de=True))
    site.publish(article("rival", path=path))
    site.build()
    assert "Title rival" in site.html(path)
    assert any(link.endswith("/answers/one") for link in site.links(path))


def test_the_later_of_two_articles_has_the_address_until_it_goes(site):
    site.publish(article())
    site.publish(article("two", path="/answers/one"))
    [clash] = site.build().problems
    assert clash.file == "content/articles/one.json"
    assert "Title two" in site.html("/answers/one")
    site.unpublish(article("two"))
    assert site.build().problems == []
    assert "Title one" in site.html("/answers/one")


def test_every_former_address_redirects_in_one_hop(site):
    site.publish(article(de=True, path="/answers/a"))
    site.update(article(de=True, path="/answers/b"))
    site.edit(path="/answers/c")
    site.edit(path="/answers/d")
    site.build()
    assert site.redirects() == {
        f"{lang}/answers/{slug}": f"{lang}/answers/d" for lang in ("", "/de") for slug in "abc"
    }
    assert 'content="0; url=https://example.com/de/answers/d"' in site.html("/de/answers/a")
    site.assert_equals_clean_build()


def test_moving_back_makes_no_loop(site):
    for path in ("/answers/a", "/answers/b", "/answers/a"):
        site.update(article(path=path))
        site.build()
    assert site.redirects() == {"/answers/b": "/answers/a"}


def test_a_dropped_or_empty_translation_leads_to_the_original(site):
    site.publish(article(de=True))
    site.update(article(translations={"de": {"title": "Nur ein Titel"}}))
    site.build()
    assert site.redirects() == {"/de/answers/one": "/answers/one"}


def test_an_unpublish_redirects_each_language_to_the_same_language(site):
    site.publish(article(translations={"de": copy(), "fr": copy()}))
    site.publish(article("two", de=True))
    site.unpublish(article(), redirectTo="https://example.com/answers/two")
    site.unpublish(article("unknown"), redirectTo="https://example.org/a b?c=d")
    site.unpublish(article("script"), redirectTo="javascript:alert(1)")
    site.build()
    assert site.redirects() == {
        "/answers/one": "/answers/two",
        "/de/answers/one": "/de/answers/two",
        "/fr/answers/one": "/answers/two",
        "/answers/unknown": "https://example.org/a%20b?c=d",
    }


def test_no_redirect_leads_to_a_page_that_is_gone_or_round_in_a_circle(site):
    site.unpublish(article("a"), redirectTo="/answers/b")
    site.unpublish(article("b"), redirectTo="/answers/a")
    site.unpublish(article("c"), redirectTo="/answers/d")
    site.unpublish(article("d"))
    site.build()
    assert site.redirects() == {}
    assert not (site.output / "answers").exists()


def test_unpublishing_the_only_article_of_a_category_leaves_no_trace(site):
    site.publish(article("other"))
    site.publish(article("unique", de=True, category="Rarity"))
    site.build()
    site.unpublish(article("unique"))
    site.build()
    for name, data in tree(site.output).items():
        assert not any(word in name.encode() + data.lower() for word in (b"unique", b"rarity")), (
            name
        )
