"""One table of requests, against `pagehook serve` and each real server."""

import os
import re
import sys
import tempfile
from pathlib import Path
from urllib.parse import quote

import pytest

from support import Site, article, eventually
from web_servers import ask, in_own_network, web_server

LONG = "字" * 83  # the longest that a file name holds
ODD = '/old "q" $uri {x} \\ %1 (a+b);#?.php'
SKIPPED = ("/functions/sum", "/answers/node_modules/a/b", "/functions/node_modules/node_modules/c")


def build(root, host, prefix):
    redirects = {ODD: "/answers/one", "/out": "https://example.org/a$1%20b?c=d#e"}
    redirects |= {"/star*": "/answers/one", "/p.html": "/answers/one"}
    redirects |= {"/old/post/": "/answers/one"}
    table = "\n".join(f"'{source}' = '{target}'" for source, target in redirects.items())
    site = Site(root, f'host = "{host}"\n[redirects]\n{table}', f"https://example.com{prefix}")
    site.publish(article(de=True))
    site.publish(article("reindex"))
    for number, path in enumerate(SKIPPED):
        site.publish(article(f"skipped{number}", path=path))
    for number, path in enumerate(("/日/a/b", "/answers/日/a")):
        site.publish(article(f"deep{number}", path=path))
    site.page("guides/own.md", "---\naliases: [/2020/own/, '/:name']\n---\n# Own\nText")
    for file in ("demo/index.html", "proof.html", "a.js", "a.webp", "a.csv", ".well-known/a.txt"):
        site.write(f"templates/static/{file}", f"This is {file}")
    site.publish(article("child", path="/answers/one/child"))
    urls = {"remapped": site.publish(article("remapped", path=f"/answers/{'长' * 200}"))["url"]}
    for name, old, new in [
        ("guide", "/guide", "/guide-two"),
        ("cjk", "/answers/旧", "/answers/日本"),
        ("long", f"/guides/{LONG}", f"/answers/{LONG}"),
        ("case", "/answers/Case", "/answers/case"),
        ("inner", "/answers/old/sub", "/answers/sub"),
        ("outer", "/answers/old", "/answers/new"),
    ]:
        for path in (old, f"{old}-between", new):
            site.update(article(name, path=path))
    site.publish(article("gone"))
    site.unpublish(article("gone"))
    site.build()
    return site, urls["remapped"].removeprefix(f"https://example.com{prefix}")


def check_table(host, prefix):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)  # Apache reads as another user
        site, remapped = build(Path(folder) / "site", host, prefix)
        with web_server(host, site, prefix) as port:
            requests(site, host, prefix, port, remapped)


def requests(site, host, prefix, port, remapped):
    def get(path, prefix=prefix):
        return ask(port, prefix + path)

    eventually(lambda: get("")[0] == 200)
    for path, text in {
        "": "<h1>Example",
        "/de": 'lang="de"',
        "/answers": "<h1>Answers",
        "/answers/one": "<h1>Title one",  # a page that is also a folder
        "/answers/one/child": "<h1>Title child",
        "/de/answers/one": "<h1>Titel one",
        "/guide-two": "<h1>Title guide",
        "/answers/case": "<h1>Title case",
        quote("/answers/日本"): "<h1>Title cjk",
        quote(f"/answers/{LONG}"): "<h1>Title long",
        remapped: "<h1>Title remapped",
        **{path: f"<h1>Title skipped{number}" for number, path in enumerate(SKIPPED)},
        "/functions": "Title skipped0",
        "/functions/node_modules": "<h1>Node modules",
        "/": "<h1>Example",
        "/proof.html": "This is proof.html",  # a search engine asks for its file by name
        "/demo/": "This is demo/index.html",
        "/demo/index.html": "This is demo/index.html",
    }.items():
        status, _, body, headers = get(path)
        assert (status, text in body) == (200, True), (path, status)
        assert headers["Content-Type"].startswith("text/html"), path
        assert headers["X-Content-Type-Options"] == "nosniff", path
        assert "must-revalidate" in headers["Cache-Control"], path

    moves = {
        "/guide": "/guide-two",
        "/guide?a=1&b=%20": "/guide-two?a=1&b=%20",
        "/guide/": "/guide-two",
        "/guide/?a=1": "/guide-two?a=1",
        "/old/post": "/answers/one",
        "/old/post/": "/answers/one",
        "/2020/own": "/guides/own",
        "/2020/own/": "/guides/own",
        "/answers/old/": "/answers/new",
        "/answers/Case/": "/answers/case",
        quote(ODD, safe="/()") + "/": "/answers/one",
        **{f"{path}/?a": f"{path}?a" for path in (*SKIPPED, "/functions")},
        "/demo": "/demo/",
        "/demo?a=%0d": "/demo/?a=%0d",
        "/guide-between": "/guide-two",
        "/answers/old": "/answers/new",
        "/answers/old/sub": "/answers/sub",
        "/answers/Case": "/answers/case",
        "/p.html": "/answers/one",
        "/%3Aname": "/guides/own",
        quote(ODD, safe="/()"): "/answers/one",
        quote("/answers/旧"): quote("/answers/日本"),
    }
    too_long = {quote(f"/guides/{LONG}"): quote(f"/answers/{LONG}")}
    if host == "cloudflare":
        for path, target in too_long.items():  # past its line length, so a stub page
            assert f'content="0; url=https://example.com{prefix}{target}"' in get(path)[2]
    else:
        moves |= too_long | {"/star*": "/answers/one"}
        moves |= {f"{path}/": target for path, target in too_long.items()}
    for path, target in moves.items():
        assert get(path)[:2] == (301, prefix + target), (path, get(path)[:2])
    assert get("/out")[1].replace("%24", "$") == "https://example.org/a$1%20b?c=d#e"

    escaped = map(quote, ("/answers/日本", "/日", "/日/a/b", "/answers/日/a"))
    for page in ("/de", "/answers", "/answers/one", "/answers/one/child", *escaped):
        for query in ("", "?a=%0d%0a&b=/"):
            expected = (301, prefix + page + query)
            assert get(f"{page}/{query}")[:2] == expected

    for path in (
        *("//example.org/", "///example.org/", "/%2Fexample.org/", "/%5Cexample.org/"),
        *("//answers/", "//demo", "/%2Fanswers/", "/%2Fdemo", "//example.org/%2e%2e/answers/"),
        *("/\\example.org/%2e%2e/answers/", "/a%0d%0aX-Injected:1/", "/answers%2F"),
        *("/a%0d%0aX-Injected:1/%2e%2e/answers/", "//example.org/%41/", "/\\example.org/%41/"),
    ):
        for mount in {prefix, ""}:
            _, location, _, headers = get(path, mount)
            assert re.fullmatch(r"(/(?![/\\])[!-~]*)?", location), (path, location)
            assert location != mount + path
            assert "X-Injected" not in headers

    withdrawn = 404 if host == "cloudflare" else 410
    unknown = ["/nothing", "/guide/x", "/guidex", "/GUIDE", "/starry", "/ph-assets/none.css"]
    unknown += ["/nothing/", "/answers/re", "/ph-assets/", "/answers/one/child/x/", "/demo/x/"]
    if host != "cloudflare":
        unknown += ["/.pagehook-files/", "/.private/a.txt", "/a.js/"]
        site.write("site_output/.private/a.txt", "Private")
    gone = dict.fromkeys(("/answers/gone", "/answers/gone/"), withdrawn)
    for path, expected in (gone | dict.fromkeys(unknown, 404)).items():
        status, location, body, headers = get(path)
        if host == "cloudflare" and path.endswith("/"):  # a rule cannot see the files
            status, _, body, headers = get(location, "")
        assert (status, "Page not found" in body) == (expected, True), (path, status)
        if host != "cloudflare":  # its header rules cannot depend on the status
            assert "immutable" not in headers.get("Cache-Control", ""), path

    if host == "nginx":  # the owner's own locations still apply
        assert get("/hooks/autopseo", "")[0] == 204

    [style] = (site.output / "ph-assets").glob("*.css")
    status, _, _, headers = get(f"/ph-assets/{style.name}")
    assert (status, headers["Cache-Control"]) == (200, "public, max-age=31536000, immutable")
    for path, kind in {
        f"/ph-assets/{style.name}": "text/css",
        "/sitemap.xml": "/xml",
        "/favicon.svg": "image/svg+xml",
        "/.well-known/a.txt": "text/plain",
        "/a.js": "/javascript",
        "/a.webp": "image/webp",
        "/a.csv": "text/csv",  # which only the server's own list has
    }.items():
        status, _, _, headers = get(path)
        assert (status, headers.get_content_type().endswith(kind)) == (200, True), path
        assert headers["Content-Type"].count("charset") < 2


@pytest.mark.parametrize("prefix", ["", "/news"])
@pytest.mark.parametrize("host", ["portable", "nginx", "caddy", "apache"])
def test_the_table(host, prefix):
    check_table(host, prefix)


@pytest.mark.parametrize("prefix", ["", "/news"])
def test_the_table_on_cloudflare(prefix):
    in_own_network(__file__, "cloudflare", prefix)


if __name__ == "__main__":
    check_table(*sys.argv[1:])
