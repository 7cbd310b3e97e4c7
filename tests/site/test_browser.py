"""The sample site in headless Chromium, and before the W3C checker."""

import colorsys
import json
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from support import (
    CHECKOUT,
    Server,
    Site,
    article,
    copy,
    eventually,
    image,
    node_package,
    program,
    violations,
)

pytestmark = pytest.mark.xdist_group("browser")
expect.set_options(timeout=20_000)

EVERY_KIND = [
    "/",
    "/answers",
    "/answers/301-or-302",
    "/answers/trailing-slash",
    "/guides/move-a-site",
    "/guides/cache-a-static-site",
    "/ar",
    "/ar/answers/301-or-302",
    "/zh/answers/301-or-302",
    "/servers/nginx",
    "/answers/category/redirects",
    "/notes/archive/2020",
    "/notes",
    "/tags",
    "/tags/http",
    "/authors/editors",
    "/about",
    "/search?q=redirect",
    "/no-such-page",
]


@pytest.fixture
def tab(browser):
    page = browser.new_page()
    yield page
    page.close()


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("sample") / "site")
    shutil.copytree(CHECKOUT / "content", site.root / "content", dirs_exist_ok=True)
    shutil.copy(CHECKOUT / "pagehook.toml", site.root)
    for number in range(30):  # enough for an archive
        site.write(
            f"content/pages/notes/{number}.md", f"---\ndate: 2020-01-01\n---\n# {number}\n{number}"
        )
    site.build()
    server = Server(site.root)
    yield site, server
    server.stop()


def test_a_reader_gets_from_home_to_an_article_and_its_translation(sample, tab):
    url, requests = sample[1].url, []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(url)
    tab.get_by_role("banner").get_by_role("link", name="Answers").click()
    tab.get_by_role("link", name="Should I use a 301").click()
    tab.get_by_role("link", name="When not to redirect").click()
    expect(tab.locator("#when-not-to-redirect-at-all")).to_be_in_viewport()
    assert tab.locator("img.cover").evaluate(
        "image => image.decode().then(() => image.naturalWidth)"
    )
    tab.locator("summary").click()
    tab.get_by_role("link", name="Deutsch").click()
    expect(tab.locator("h1")).to_contain_text("Welche Weiterleitung")
    tab.get_by_role("link", name="Canonical-Link", exact=True).click()
    expect(tab).to_have_url(f"{url}/de/answers/canonical-link")
    assert all(request.startswith(url) and not request.endswith(".js") for request in requests)


@pytest.mark.parametrize(
    ("lang", "query"),
    [("", "bookmarks"), ("/de", "Voreinstellungen"), ("/zh", "状态码"), ("/ar", "الاستضافة")],
)
def test_search_finds_articles_in_the_readers_language(sample, tab, lang, query):
    tab.goto(f"{sample[1].url}{lang}/search")
    tab.get_by_role("searchbox").fill(query)
    tab.locator("#ph-search-results a").first.click()
    path = "/answers/301-or-302" if lang else "/guides/move-a-site"
    expect(tab).to_have_url(f"{sample[1].url}{lang}{path}")


def test_search_follows_deliveries_under_a_sub_path_and_shows_text_as_text(site, serve, tab):
    site.configure('search = true\nproxied_paths = ["/answers"]', "https://example.com/news")
    server = serve(site)
    title = "Zebra <img src=x> & n<k"
    server.publish(article(path="/answers/crème", copy=copy(title, "<p>&lt;b&gt;zebra</p>")))
    server.shows("/news/answers/ph-search/shards.json", '"pages":1')
    server.settle()
    tab.goto(f"{server.url}/news/answers/search?q=zebra")
    expect(tab.locator("#ph-search-results a")).to_have_text(title)
    expect(tab.locator("#ph-search-results p")).to_contain_text("<b>zebra")
    tab.locator("#ph-search-results a").click()
    expect(tab.locator("h1")).to_have_text(title)
    server.unpublish(article())
    eventually(lambda: not (site.output / "answers/ph-search").exists())


@pytest.mark.parametrize(("style", "ending"), [("plain", ""), ("slash", "/"), ("html", ".html")])
def test_a_search_result_links_to_the_pages_own_address(site, serve, tab, style, ending):
    site.configure(f'search = true\nurl_style = "{style}"')
    site.publish(article(title="Zebra"))
    kept = ["/2019/dated.html", "/folder/"]
    for number, path in enumerate(kept):
        site.page(f"{number}.md", f"---\npath: {path}\n---\n# Zebra\nText")
    site.build()
    tab.goto(f"{serve(site).url}/search{ending}?q=zebra")
    links = tab.locator("#ph-search-results a")
    expect(links).to_have_count(3)
    found = {link.get_attribute("href") for link in links.all()}
    assert found == {*kept, f"/answers/one{ending}"}


@pytest.mark.parametrize(("width", "scheme"), [(320, "dark"), (1280, "light")])
def test_axe_finds_no_violation_and_nothing_overflows(sample, tab, width, scheme):
    tab.set_viewport_size({"width": width, "height": 800})
    tab.emulate_media(color_scheme=scheme)
    for path in EVERY_KIND:
        tab.goto(sample[1].url + path)
        if "q=" in path:
            tab.locator("#ph-search-results a").first.wait_for()
        assert violations(tab) == [], path
        assert tab.evaluate("document.documentElement.scrollWidth") <= width, path


LONG = "Donaudampfschifffahrtselektrizitätenhauptbetriebswerkbauunterbeamtengesellschaft"
WIDE = f"""---
title: {LONG}
date: 2026-01-01
category: {LONG}
tags: [{LONG}]
author: {LONG}
answer: {LONG}
takeaways: [{LONG}]
sources: [https://example.org/{LONG}]
---
## {LONG}
{LONG} `{LONG}`

<math display="block">{"<mi>x</mi><mo>+</mo>" * 30}</math>

## Table
|{" Heading |" * 6}
|{"---|" * 6}
|{" A few words in one cell |" * 6}

## Code
    {LONG}
"""


def test_long_words_wide_tables_and_the_language_menu_fit_a_phone(site, serve, tab):
    call = f'call_to_action = {{ text = "{LONG}", label = "{LONG}", url = "/" }}'
    site.write("pagehook.toml", f'base_url = "https://{"long" * 12}.example.com"\n[theme]\n{call}')
    site.page("answers/wide.md", WIDE)
    formula = f"<ul><li><math>{'<mi>x</mi><mo>+</mo>' * 30}</math></li></ul>"
    site.publish(article(translations={"ar": copy(), "pt-BR": copy(LONG, formula)}))
    site.build()
    url = serve(site).url
    for width in (320, 800):
        tab.set_viewport_size({"width": width, "height": 640})
        for path in ("/", "/ar", "/pt-BR/answers/one", "/answers", "/tags", "/x", "/answers/wide"):
            tab.goto(url + path)
            if tab.locator(".languages").count():
                tab.locator(".languages summary").click()
                menu = tab.locator(".languages ul").bounding_box()
                assert 0 <= menu["x"] <= width - menu["width"], path
            assert tab.evaluate("document.documentElement.scrollWidth") <= width, path
    tab.set_viewport_size({"width": 320, "height": 640})
    assert violations(tab) == []
    assert tab.locator("td").nth(1).bounding_box()["width"] > 120
    tab.locator(".table-scroll").press("ArrowRight")
    tab.wait_for_function("document.querySelector('.table-scroll').scrollLeft > 0")


# A style's colour as it is painted, in sRGB.
PAINTED = """(element, property) => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d");
    canvas.fillStyle = getComputedStyle(element)[property];
    canvas.fillRect(0, 0, 1, 1);
    return [...canvas.getImageData(0, 0, 1, 1).data.slice(0, 3)];
}"""


def contrast(*colours):
    def luminance(colour):
        linear = (c / 3294.6 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in colour)
        return sum(c * share for c, share in zip(linear, (0.2126, 0.7152, 0.0722), strict=True))

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_any_accent_keeps_its_colour_and_stays_readable(sample, tab, scheme):
    def painted(selector, style):
        return tab.locator(selector).first.evaluate(PAINTED, style)

    tab.emulate_media(color_scheme=scheme)
    tab.goto(f"{sample[1].url}/guides/move-a-site")
    paper = painted("body", "backgroundColor")
    vivid = ["ff6600", "ffa500", "ffff00", "00ff00", "ff0000", "0000ff", "ff00ff", "767676"]
    for accent in [*vivid, "000000", "111111", "000040", "fafafa", "ffffff"]:
        tab.add_style_tag(content=f":root {{ --brand: #{accent}; }}")
        surface, link = painted(".call", "backgroundColor"), painted(".prose p a", "color")
        plate = painted(".takeaways", "backgroundColor")
        assert contrast(surface, painted(".call p", "color")) >= 4.5, accent
        assert min(contrast(link, paper), contrast(link, plate)) >= 4.5, accent
        if accent in vivid:
            assert surface == pytest.approx(list(bytes.fromhex(accent)), abs=1)
        else:
            assert contrast(surface, paper) > 1.3, accent
        if accent == "ff6600":
            assert painted(".prose p a", "textDecorationColor") == surface
            assert 15 < 360 * colorsys.rgb_to_hsv(*link)[0] < 30


def test_the_masthead_shows_the_logo_and_wordmark_of_the_colour_scheme(site, serve, tab):
    names = ("logo", "logo_dark", "wordmark", "wordmark_dark")
    for name in names:
        site.write(f"templates/static/{name}.png", image(600, 40, kind="PNG"))
    site.configure("[theme]\n" + "\n".join(f'{name} = "{name}.png"' for name in names))
    site.build()
    url = serve(site).url
    tab.set_viewport_size({"width": 320, "height": 640})
    for scheme, ending in (("light", ".png"), ("dark", "_dark.png")):
        tab.emulate_media(color_scheme=scheme)
        tab.goto(url)
        shown = tab.locator(".brand img").evaluate_all("all => all.map(i => i.currentSrc)")
        assert shown == [f"{url}/logo{ending}", f"{url}/wordmark{ending}"]
        expect(tab.locator(".brand")).to_have_accessible_name("Example")
        assert tab.evaluate("document.documentElement.scrollWidth") <= 320
        assert violations(tab) == []


def test_the_html_is_valid(sample):
    jar = node_package("vnu-jar") / "build/dist/vnu.jar"
    command = [program("java"), "-jar", jar, "--skip-non-html", "--errors-only", sample[0].output]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_sample_site_passes_its_own_check(sample):
    assert json.loads(sample[0].run("check", "--json").stdout) == {"problems": []}


def test_reload_refreshes_the_browser_and_shows_a_templates_error(site, serve, tab):
    site.publish(article())
    server = serve(site, "--reload")
    server.shows("/answers/one")
    tab.goto(f"{server.url}/answers/one")
    site.write("templates/footer.html", "<footer>Fresh</footer>")
    expect(tab.locator("footer")).to_have_text("Fresh")
    site.write("templates/footer.html", "<footer>\n{{ site.titel }}</footer>")
    expect(tab.get_by_role("alert")).to_contain_text("templates/footer.html:2")
    server.stop()
    plain = serve(site)
    plain.shows("/healthz", "failing")
    assert not any(word in plain.get("/answers/one").text for word in ("titel", "_pagehook"))
    assert "titel" not in plain.get("/healthz").text
