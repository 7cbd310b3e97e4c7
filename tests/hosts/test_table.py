"""One table of requests, against `pagehook serve` and each real server."""

import http.client
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import quote

import pytest
from web_servers import web_server

from support import CHECKOUT, Site, article, eventually, node_package, program, require

LONG = "字" * 83  # the longest that a file name holds
ODD = '/old "q" $uri {x} \\ %1 (a+b);#?.php'


def build(root, host, prefix):
    redirects = {ODD: "/answers/one", "/out": "https://example.org/a$1%20b?c=d#e"}
    redirects |= {"/star*": "/answers/one", "/:name": "/answers/one", "/p.html": "/answers/one"}
    table = "\n".join(f"'{source}' = '{target}'" for source, target in redirects.items())
    site = Site(root, f'host = "{host}"\n[redirects]\n{table}', f"https://example.com{prefix}")
    site.publish(article(de=True))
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
    def get(path):
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        connection.request("GET", prefix + path or "/")
        response = connection.getresponse()
        location = response.getheader("Location", "").removeprefix(f"http://127.0.0.1:{port}")
        return response.status, location, response.read().decode(), response.headers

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
    }.items():
        status, _, body, headers = get(path)
        assert (status, text in body) == (200, True), (path, status)
        assert headers["Content-Type"].startswith("text/html"), path
        assert headers["X-Content-Type-Options"] == "nosniff", path
        assert "must-revalidate" in headers["Cache-Control"], path

    moves = {
        "/guide": "/guide-two",
        "/guide?a=1&b=%20": "/guide-two?a=1&b=%20",
        "/guide-between": "/guide-two",
        "/answers/old": "/answers/new",
        "/answers/old/sub": "/answers/sub",
        "/answers/Case": "/answers/case",
        "/p.html": "/answers/one",
        "/%3Aname": "/answers/one",
        quote(ODD, safe="/()"): "/answers/one",
        quote("/answers/旧"): quote("/answers/日本"),
    }
    too_long = {quote(f"/guides/{LONG}"): quote(f"/answers/{LONG}")}
    if host == "cloudflare":
        for path, target in too_long.items():  # past its line length, so a stub page
            assert f'content="0; url=https://example.com{prefix}{target}"' in get(path)[2]
    else:
        moves |= too_long | {"/star*": "/answers/one"}
    for path, target in moves.items():
        assert get(path)[:2] == (301, prefix + target), (path, get(path)[:2])
    assert get("/out")[1].replace("%24", "$") == "https://example.org/a$1%20b?c=d#e"

    withdrawn = 404 if host == "cloudflare" else 410
    unknown = ["/nothing", "/guide/x", "/guidex", "/GUIDE", "/starry", "/ph-assets/none.css"]
    for path, expected in [("/answers/gone", withdrawn), *((path, 404) for path in unknown)]:
        status, _, body, headers = get(path)
        assert (status, "Page not found" in body) == (expected, True), (path, status)
        if host != "cloudflare":  # its header rules cannot depend on the status
            assert "immutable" not in headers.get("Cache-Control", ""), path

    [style] = (site.output / "ph-assets").iterdir()
    status, _, _, headers = get(f"/ph-assets/{style.name}")
    assert (status, headers["Cache-Control"]) == (200, "public, max-age=31536000, immutable")
    assert get("/sitemap.xml")[0] == 200


@pytest.mark.parametrize("prefix", ["", "/news"])
@pytest.mark.parametrize("host", ["portable", "nginx", "caddy", "apache"])
def test_the_table(host, prefix):
    check_table(host, prefix)


@pytest.mark.parametrize("prefix", ["", "/news"])
def test_the_table_on_cloudflare(prefix):
    """In a network with nothing but loopback, because wrangler calls home."""
    node_package("wrangler")
    unshare = [program("unshare"), "-n" if os.geteuid() == 0 else "-rn"]
    require(subprocess.run([*unshare, "true"]).returncode == 0, "a network namespace")
    inside = ["sh", "-c", f'{program("ip")} link set lo up && exec "$@"', "sh", sys.executable]
    environment = os.environ | {"PYTHONPATH": str(CHECKOUT / "tests")}
    command = [*unshare, *inside, __file__, "cloudflare", prefix]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr


if __name__ == "__main__":
    check_table(*sys.argv[1:])
