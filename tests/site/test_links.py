import pytest

from support import article, image, parse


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


OWN_FILES = ["/feed.xml", "/sitemap.xml", "/llms.txt", "/search?q=a#b", "/a%20b.pdf", "/demo/"]
NEIGHBOURS = ["/pricing", "/other.png", "https://example.com/feed.xml", "//example.org/feed.xml"]


def test_under_a_sub_path_links_to_our_files_get_the_prefix_once(site):
    theme = (
        '[theme]\nfooter_links = [{label = "A", url = "/a b.pdf"}, {label = "B", url = "/b.pdf"}]\n'
        """head = '<link rel="help" href="/demo/"><link rel="next" href="/pricing">'"""
    )
    site.configure(f"search = true\n{theme}", "https://example.com/news")
    for name in ("a b.pdf", "demo/index.html", "a.svg"):
        site.write(f"templates/static/{name}", "file")
    prefixed = [f"/news{link}" for link in OWN_FILES]
    links = " ".join(f"[a]({link})" for link in (*OWN_FILES, *prefixed, *NEIGHBOURS))
    media = '<video poster="/a.svg"></video><img src="/a.svg" srcset="/a.svg 2x, /b.svg 3x" alt="">'
    # A type that is named as the sub-path has a feed too, at /news/news/feed.xml.
    site.page("news/x.md", f"---\ntitle: X\ndate: 2026-01-01\n---\n{links}\n\n{media}")
    site.build()
    page = parse(site.html("/news/x"))
    text = page.find(".//*[@class='prose']")
    assert [a.get("href") for a in text.iter("a")] == [*prefixed, *prefixed, *NEIGHBOURS]
    assert text.find(".//video").get("poster") == text.find(".//img").get("src") == "/news/a.svg"
    assert text.find(".//img").get("srcset") == "/news/a.svg 2x, /b.svg 3x"
    assert {"/news/a%20b.pdf", "/b.pdf"} <= set(site.links("/news/x", "footer"))
    assert {"/news/demo/", "/pricing"} <= {link.get("href") for link in page.iter("link")}
    feed = site.read("feed.xml")
    assert feed.count("https://example.com/news/llms.txt") == 2
    assert "https://example.com/news/a.svg 2x, https://example.com/b.svg 3x" in feed


def test_the_prefix_comes_and_goes_with_the_file(site):
    site.configure(base_url="https://example.com/news")
    site.page("answers/x.md", "---\ndate: 2026-01-01\n---\n# X\n[a](/guides/feed.xml) [b](/b.pdf)")
    for prefix in ("", "/news", ""):
        files = [
            site.write("templates/static/b.pdf", "file"),
            site.write("content/pages/guides/y.md", "# Y\nText"),
        ]
        for file in () if prefix else files:
            file.unlink()
        site.build()
        assert body_links(site, "/answers/x")[-2:] == [
            f"{prefix}/guides/feed.xml",
            f"{prefix}/b.pdf",
        ]
        assert f"https://example.com{prefix}/b.pdf" in site.read("feed.xml")
        site.assert_equals_clean_build()


def test_beside_an_existing_site_a_pages_files_are_where_readers_reach_them(site):
    site.configure('proxied_paths = ["/answers"]', "https://example.com/news")
    site.page("images/a.jpg", image())
    site.page(
        "answers/x.md",
        "---\ndate: 2026-01-01\n---\n# X\n![](/images/a.jpg) [a](/404.html) [b](/answers/feed.xml)",
    )
    site.build()
    assert body_links(site, "/answers/x")[-2:] == ["/404.html", "/news/answers/feed.xml"]
    assert 'src="/news/answers/ph-files/images/a.jpg"' in site.html("/answers/x")
    assert 'srcset="/news/answers/ph-assets/images/' in site.html("/answers/x")
    assert "/news/answers/ph-files/images/a.jpg" in site.read("answers/feed.xml")
    assert (site.output / "answers/ph-files/images/a.jpg").exists()
    assert not (site.output / "images").exists()


def test_a_link_to_another_host_is_mended_once_an_article_has_a_name_there(site):
    site.publish(article("one", body='<p><a href="https://hosted.example/b">b</a></p>'))
    site.build()
    assert "https://hosted.example/b" in site.links("/answers/one")
    site.publish(article("two", url="https://hosted.example/b"))
    site.build()
    assert "https://hosted.example/b" not in site.links("/answers/one")
    site.assert_equals_clean_build()
