"""Each address style on `pagehook serve` and each real server."""

import os
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from vercel_routes import VercelRoutes

from pagehook.hosts import apache
from pagehook.project.addresses import ENDINGS, SPELLINGS, bare, encoded
from support import Site, article, eventually, parse
from web_servers import ask, in_own_network, web_server

PAGES = (
    "/answers",
    "/de",
    "/de/answers/one",
    "/answers/one",
    "/answers/one/child",
    "/answers/日本",
)
PAGES += ("/日/a", "/answers/v1.2", "/functions", "/functions/sum")
KEPT = {"/2019/post": ".html", "/2019/旧": ".html", "/about": "/", "/about/团队": "/"}
KEPT |= {"/machine learning/what,why": ".html", "/c++/it's q&a=@!": "/"}
MISSING = (
    ("/answers/gone", 410, "Page not found"),
    ("/nothing", 404, "Page not found"),
    ("/design", 404, "Page not found"),
    ("/de/answers/gone", 410, "Seite nicht gefunden"),
    ("/de/answers/no/thing", 404, "Seite nicht gefunden"),
)
FILES = ("proof.html", "demo/index.html", "LICENSE", "a.b/c.txt", "字 +a.csv")


def as_asked(path):
    path, mark, query = path.partition("?")
    return encoded(path).replace("%25", "%") + mark + query


def build(root, host, style, prefix, earlier=None):
    def configure(style):
        settings = f'host = "{host}"\nurl_style = "{style}"\n[redirects]\n"/p.html" = "/about"'
        site.configure(settings, f"https://example.com{prefix}")

    site = Site(root)
    configure(earlier or style)
    site.publish(article(de=True))
    for number, path in enumerate(PAGES[4:]):
        if path != "/functions":
            site.publish(article(f"page{number}", path=path))
    for number, (path, ending) in enumerate(KEPT.items()):
        site.page(f"kept{number}.md", f"---\npath: {path}{ending}\n---\n# Kept\nText")
    for file in FILES:
        site.write(f"templates/static/{file}", f"This is {file}")
    for path in ("/answers/旧", "/answers/moved"):
        site.update(article("moved", path=path))
    site.publish(article("gone", de=True))
    site.build()
    site.unpublish(article("gone"))
    configure(style)
    site.build()
    site.write("site_output/google0123456789abcdef.html", "This is google0123456789abcdef.html")
    return site


@contextmanager
def served(host, site, prefix):
    if host == "vercel":
        routes = VercelRoutes(site.output)
        yield lambda path: routes.get(as_asked(path))
        return
    with web_server(host, site, prefix) as port:
        eventually(lambda: ask(port, f"{prefix}/")[0] == 200)
        yield lambda path: ask(port, as_asked(path))


@contextmanager
def site_folder():
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)  # Apache reads as another user
        yield Path(folder) / "site"


def check_style(host, style, prefix):
    earlier = {"plain": "slash", "slash": "html", "html": "plain"}[style] if prefix else None
    with (
        site_folder() as root,
        served(host, build(root, host, style, prefix, earlier), prefix) as get,
    ):
        requests(host, ENDINGS[style], prefix, get)


def check_many(host, style, prefix):
    with site_folder() as root:
        site = build(root, host, style, prefix)
        kept = [f"/2020/a-long-name-{n}{('.html', '/')[n % 2]}" for n in range(600)]
        for number, path in enumerate(kept):
            site.write(f"content/pages/many{number}.md", f"---\npath: {path}\n---\n# Many\nText")
        site.build()
        with served(host, site, prefix) as get:
            for own in (*kept[:2], *kept[-2:], *(page + ENDINGS[style] for page in PAGES)):
                assert get(prefix + own)[0] == 200, own
                for spelling in SPELLINGS:
                    status, location, body, _ = get(prefix + bare(own) + spelling)
                    is_ruled = host in ("nginx", "caddy") or (
                        host == "cloudflare" and own not in kept
                    )
                    if is_ruled and bare(own) + spelling != own:
                        assert (status, location) == (301, encoded(prefix + own))
                    for _ in range(2):
                        if location:
                            status, location, body, _ = get(location)
                    assert f'href="https://example.com{encoded(prefix + own)}"' in body, (
                        own,
                        spelling,
                    )


def requests(host, ending, prefix, get):
    home = f"{prefix}/" if ending or not prefix else prefix

    def assert_leads(path, own):
        for query in ("", "?a=%0d&b=/"):
            assert get(path + query)[:2] == (301, encoded(own) + query), (path, get(path)[:2])

    pages = {prefix + page: prefix + page + ending for page in PAGES} | {prefix: home}
    for stem, own in (pages | {prefix + s: prefix + s + e for s, e in KEPT.items()}).items():
        status, _, body, headers = get(own)
        assert (status, headers.get_content_type()) == (200, "text/html"), (own, status)
        assert headers["X-Content-Type-Options"] == "nosniff", own
        canonical = parse(body).find(".//link[@rel='canonical']").get("href")
        assert canonical == f"https://example.com{encoded(own)}"
        for other in {stem + spelling for spelling in SPELLINGS} - {own} if own != home else ():
            assert_leads(other, own)
    assert_leads(f"{prefix}/index.html", home)
    if prefix and ending:
        assert_leads(prefix, home)
    assert get(f"{prefix}/")[0] == 200

    for file in (*FILES, "google0123456789abcdef.html"):
        assert get(f"{prefix}/{file}")[::2] == (200, f"This is {file}"), file
    assert get(f"{prefix}/demo/")[::2] == (200, "This is demo/index.html")
    assert_leads(f"{prefix}/demo", f"{prefix}/demo/")
    assert_leads(f"{prefix}/proof", f"{prefix}/proof.html")
    assert_leads(f"{prefix}/p.html", f"{prefix}/about/")
    assert get(f"{prefix}/sitemap.xml")[0] == 200

    for spelling in SPELLINGS:
        assert_leads(f"{prefix}/answers/旧{spelling}", f"{prefix}/answers/moved{ending}")
        for path, expected, words in MISSING:
            status, location, body, _ = get(prefix + path + spelling)
            if host in (
                "cloudflare",
                "vercel",
            ):  # they have no 410, and their rules cannot see the files
                expected = 404
                status, _, body, _ = get(location or prefix + path + spelling)
            assert (status, words in body) == (expected, True), (path, spelling, status)
        for path in ("//example.org", "/%2Fexample.org", "//answers", "/answers%2Ehtml"):
            location = get(prefix + path + spelling)[1]
            assert not location.startswith("//")
            assert location != prefix + path + spelling


@pytest.mark.parametrize("prefix", ["", "/news"])
@pytest.mark.parametrize("style", ENDINGS)
@pytest.mark.parametrize("host", ["portable", "nginx", "caddy", "apache", "cloudflare", "vercel"])
def test_a_page_has_one_address_and_the_others_lead_to_it(host, style, prefix):
    """Under the sub-path, the site had another style before."""
    run(check_style, host, style, prefix)


@pytest.mark.parametrize(("style", "prefix"), [("plain", ""), ("slash", "/news")])
@pytest.mark.parametrize("host", ["nginx", "caddy", "apache", "cloudflare", "vercel"])
def test_past_the_rule_limit_each_spelling_still_ends_at_the_page(monkeypatch, host, style, prefix):
    monkeypatch.setattr(apache, "_RULES", 100)
    run(check_many, host, style, prefix)


def run(check, host, *arguments):
    if host == "cloudflare":
        in_own_network(__file__, check.__name__, host, *arguments)
    else:
        check(host, *arguments)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
