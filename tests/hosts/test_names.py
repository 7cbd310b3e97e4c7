"""Hosts that do not serve a file under the name that it has."""

import re
from urllib.parse import unquote

import pytest

from support import article, copy, image, tree

ORIGIN = "https://example.com"


def test_nothing_is_in_a_folder_that_wrangler_leaves_out(site):
    site.configure('host = "cloudflare"\n[types.functions]\nname = { de = "Funktionen" }')
    assert site.publish(article(de=True, path="/functions/sum"))["url"] == f"{ORIGIN}/functions/sum"
    site.write("content/pages/guides/node_modules/a.png", image(kind="PNG"))
    site.page("guides/node_modules/size.md", "# Size\nText ![A](a.png)")
    site.write("templates/static/node_modules/lib/a.js", "1")
    site.build()
    assert not [
        file for file in tree(site.output) if re.search("^functions/|(^|/)node_modules/", file)
    ]
    assert site.has("/de/functions/sum") and site.has("/functions")
    assert "/functions/sum" in site.links("/functions")
    assert site.redirects()["/:p0_/node_modules/*"] == "/:p0_/_ph-node_modules/:splat"
    assert "_ph-" not in site.read("sitemap-0.xml") + site.html("/_ph-functions/sum")
    site.run("check", expect=0)


def test_netlify_is_named_only_in_lower_case(site, serve):
    site.configure('host = "netlify"\n[redirects]\n"/Old" = "/answers/My-Post"')
    item = article(path="/answers/My-Post", translations={"pt-BR": copy(), "zh-Hant": copy()})
    site.publish(item | {"path": "/answers/my-post"})
    urls = site.update(item)["urls"]
    urls += site.publish(article("greek", path="/answers/ΟΔΟΣ", body="<p>Other</p>"))["urls"]
    site.build()
    assert f"{ORIGIN}/pt-br/answers/my-post" in urls
    assert site.reread("/answers/my-post")[0]["url"] == f"{ORIGIN}/answers/my-post"
    page = site.html("/pt-br/answers/my-post")
    assert f'hreflang="pt-BR" href="{ORIGIN}/pt-br/' in page and '<html lang="pt-BR"' in page
    olds = [old + ending for old in ("/Old", "/old") for ending in ("", ".html", "/index.html")]
    assert site.redirects() == dict.fromkeys(olds, "/answers/my-post") | {
        f"/{lang}/*": f"/{lang}/404.html" for lang in ("pt-br", "zh-hant")
    }
    text = " ".join([*urls, page, site.read("sitemap-0.xml"), site.read("pt-br/feed.xml")])
    server = serve(site)
    for path in set(re.findall(rf'(?:{ORIGIN}|href=")(/[^\s"<#]*)', text)):
        assert unquote(path) == unquote(path).lower()
        assert server.get(path).status_code == 200, path
    assert server.get("/pt-BR?a").headers["location"] == "/pt-br?a"


@pytest.mark.parametrize("host", ["cloudflare", "netlify"])
def test_a_renamed_page_follows_the_host_and_goes_without_a_trace(site, host):
    secret = article("secret", path="/functions/Secret", title="Short")
    site.publish(secret)
    site.publish(article("other", path="/functions/Other"))
    for name in (host, "github", host):
        site.configure(f'host = "{name}"')
        site.build()
        site.assert_equals_clean_build()
    site.write("templates/article.html", "{% if %}")
    site.unpublish(secret)
    assert site.builder.build().errors
    pages = {file: data for file, data in tree(site.output).items() if file.endswith(".html")}
    assert any(file.lower().endswith("/other.html") for file in pages)
    assert not [file for file, data in pages.items() if b"secret" in (file.encode() + data).lower()]
