import pytest

from support import article


def linker(href, **fields):
    return article("linker", body=f'<p>See <a href="{href}">this <em>page</em></a>.</p>', **fields)


def body_links(site, address="/answers/linker"):
    return site.links(address, "article")


@pytest.mark.parametrize(
    "href",
    [
        "/answers/one",
        "/answers/one/",
        "one",
        "https://example.com/answers/one",
        "http://EXAMPLE.com/answers/one",
        "https://hosted.example/site/one",
    ],
)
def test_a_link_follows_a_move_and_keeps_to_its_language(site, href):
    site.publish(article(de=True, url="https://hosted.example/site/one"))
    site.publish(linker(f"{href}?a=1&amp;b=2#first", de=True))
    site.build()
    site.update(article(de=True, path="/guides/moved", url="https://example.com/guides/moved"))
    site.build()
    assert body_links(site) == ["/guides/moved?a=1&b=2#first"]
    assert body_links(site, "/de/answers/linker") == ["/de/guides/moved?a=1&b=2#first"]


def test_a_link_to_an_unpublished_article_is_plain_text_until_it_returns(site):
    site.publish(linker("/answers/one", de=True))
    site.unpublish(article())
    site.build()
    assert "<p>See this <em>page</em>.</p>" in site.html("/answers/linker")
    site.update(article())
    site.build()
    assert body_links(site, "/de/answers/linker") == ["/answers/one"]


@pytest.mark.parametrize(
    "href",
    ["/pricing/", "https://example.com/pricing", "https://example.org/answers/one", "#first"],
)
def test_links_to_addresses_we_never_owned_are_left_alone(site, href):
    site.publish(article())
    site.publish(linker(href))
    site.build()
    assert body_links(site) == [href]


@pytest.mark.parametrize("base_url", ["https://example.com/news", "https://example.com/news/"])
@pytest.mark.parametrize(
    "href", ["/answers/one", "/news/answers/one", "https://example.com/news/answers/one"]
)
def test_a_sub_path_appears_once_everywhere(site, base_url, href):
    site.configure(base_url=base_url)
    assert site.publish(article())["url"] == "https://example.com/news/answers/one"
    site.publish(linker(href))
    site.build()
    assert body_links(site) == ["/news/answers/one"]
    assert all(link.startswith(("/news", "#")) for link in site.links("/answers/one", "body"))
    for path in site.output.rglob("*.*ml"):
        text = path.read_text()
        assert "/news/news" not in text
        assert text.count("https://example.com") == text.count("https://example.com/news")


def test_beside_an_existing_site_everything_is_beneath_the_proxied_paths(site):
    site.configure('proxied_paths = ["/answers/*", "/guides"]\nindexnow_key = "12345678"')
    urls = site.publish(article(de=True, category="News"))["urls"]
    site.publish(article("two", de=True, path="/guides/two"))
    site.build()
    assert urls == ["https://example.com/answers/one", "https://example.com/answers/de/one"]
    assert site.has("/guides/de/two")
    outside = {path.name for path in site.output.iterdir()} - {"answers", "guides"}
    assert outside == {"answers.html", "guides.html", "404.html", "_redirects", ".pagehook-files"}
    assert "https://example.com/answers/sitemap-0.xml" in site.read("answers/sitemap.xml")
    assert (site.output / "answers/12345678.txt").exists()
    for address in ("/answers/de/one", "/answers/de", "/guides"):
        links = set(site.links(address, "body")) - {"/", "#ph-main"}
        assert all(link.startswith(("/answers", "/guides")) and site.has(link) for link in links)
