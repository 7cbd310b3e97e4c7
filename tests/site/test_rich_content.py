"""Videos, alerts, tables and the like, in the page and in a browser."""

import re
import subprocess
from html import escape, unescape

import pytest
from playwright.sync_api import expect

from pagehook.content.html.videos import video_at
from pagehook.site.html.removals import removed_from
from pagehook.site.html.repair import repaired
from support import Server, Site, article, chromium, image, node_package, parse, program, text_of

pytestmark = pytest.mark.xdist_group("browser")

ID = "abc_defg-jk"
TUBE, VIMEO = "https://www.youtube-nocookie.com/embed/", "https://player.vimeo.com/video/"
PLAYERS = {
    f"https://www.youtube.com/embed/{ID}?si=tracker&feature=oembed": f"{TUBE}{ID}?autoplay=1",
    f"//YouTube-nocookie.com/embed/{ID}/?rel=0&amp;start=90": f"{TUBE}{ID}?start=90&autoplay=1",
    f"http://www.youtube.com/v/{ID}&hl=en": f"{TUBE}{ID}?autoplay=1",
    f"https://m.youtube.com/watch?a=b&v={ID}#t=1h2m3s": f"{TUBE}{ID}?start=3723&autoplay=1",
    f"https://youtu.be/{ID}?t=5&end=9": f"{TUBE}{ID}?start=5&end=9&autoplay=1",
    f"https://youtube.com/shorts/{ID}?loop=1": f"{TUBE}{ID}?loop=1&playlist={ID}&autoplay=1",
    "https://www.youtube.com/embed/videoseries?list=PL1": f"{TUBE}videoseries?list=PL1&autoplay=1",
    "//youtube.com/embed/live_stream?channel=U": f"{TUBE}live_stream?channel=U&autoplay=1",
    "//cdn.embedly.com/widgets/media.html?src=https%3A%2F%2Fyoutu.be%2Fa": f"{TUBE}a?autoplay=1",
    f"{VIMEO}12?badge=0&h=0a1b#t=1m2s": f"{VIMEO}12?h=0a1b&dnt=1&autoplay=1#t=62s",
    "https://vimeo.com/12/0a1b?muted=1": f"{VIMEO}12?h=0a1b&muted=1&dnt=1&autoplay=1",
    "https://vimeo.com/channels/staff/12": f"{VIMEO}12?dnt=1&autoplay=1",
}


@pytest.mark.parametrize("url", PLAYERS)
def test_each_address_of_a_video(url):
    video = video_at(url)
    assert video.player == PLAYERS[url]
    assert video_at(video.url) == video


@pytest.mark.parametrize(
    "url",
    [
        f"https://youtube.com.example.org/embed/{ID}",
        f"https://youtube.com@example.org/embed/{ID}",
        f"https://example.org/youtube.com/embed/{ID}",
        'https://youtu.be/a"b',
        "https://www.youtube.com/@channel",
        "https://www.youtube.com/embed/videoseries",
        "https://vimeo.com/about",
    ],
)
def test_what_is_no_video(url):
    assert video_at(url) is None


def players(html):
    frames = parse(html).iter("iframe")
    return [parse(frame.get("srcdoc")).find(".//a").get("href") for frame in frames]


URL = f"https://www.youtube.com/embed/{ID}"
EMBEDS = [
    f'<iframe width="560" src="{URL}" title="&lt;i&gt;{{{{ 1 }}}}" onload="x()"></iframe>',
    f'<p>Before <iframe src="{URL}"></iframe> after</p>',
    f'<iframe src="about:blank" data-src="{URL}"></iframe>'
    f'<noscript><iframe src="{URL}"></iframe></noscript>',
    f'<iframe data-cookieblock-src="{URL}"></iframe>',
    f'<figure class="kg-card kg-embed-card"><iframe src="{URL}"></iframe>'
    "<figcaption>C</figcaption></figure>",
    f'<figure class="wp-block-embed"><div class="wp-block-embed__wrapper">'
    f"\nhttps://youtu.be/{ID}\n</div></figure>",
    f"<p>[embed]https://youtu.be/{ID}[/embed]</p>",
    f'<object><param name="movie" value="{URL}"><embed src="{URL}"></object>',
    f'<lite-youtube videoid="{ID}"></lite-youtube>',
]


@pytest.mark.parametrize("html", EMBEDS, ids=range(len(EMBEDS)))
def test_an_embed_is_a_player_in_the_page_and_a_link_in_the_feed(site, html):
    site.publish(article(body=html))
    site.build()
    page, feed = site.html("/answers/one"), unescape(site.read("feed.xml"))
    assert players(page) == [f"{TUBE}{ID}?autoplay=1"]
    assert not any(
        word in page for word in ("onload", "<i>", "&lt;i&gt;{{ 1 }}&lt;/b", "video-link")
    )
    assert feed.count(f'href="https://www.youtube.com/watch?v={ID}"') == 1
    assert "iframe" not in feed
    assert "<iframe>" not in removed_from(html, repaired(html))


def test_frames_and_shortcodes_share_one_template(site):
    text = (
        f'<iframe src="{URL}"></iframe>\n\n{{{{< youtube id="{ID}" start=5 >}}}}\n\n'
        '{{< vimeo id=12 h=0a start=7 title="T" >}}\n\n{{< vimeo "12/0a" >}}\n\n'
        f'https://youtu.be/{ID}\n\n<a class="video-link" href="https://example.org/">a</a>'
    )
    site.page("answers/x.md", f"---\ntitle: X\ndate: 2026-01-01\n---\n{text}")
    site.build()
    assert players(site.html("/answers/x")) == [
        f"{TUBE}{ID}?autoplay=1",
        f"{TUBE}{ID}?start=5&autoplay=1",
        f"{VIMEO}12?h=0a&dnt=1&autoplay=1#t=7s",
        f"{VIMEO}12?h=0a&dnt=1&autoplay=1",
    ]
    assert '"https://vimeo.com/12/0a#t=7">T</a>' in unescape(site.read("feed.xml"))
    assert "iframe" not in site.read("feed.xml")
    site.write("templates/video-player.html", "<div>[{{ video.provider }} {{ title }}]</div>")
    site.build()
    found = re.findall(r"<div>\[(.*?)\]", site.html("/answers/x"))
    assert found == ["YouTube ", "YouTube ", "Vimeo T", "Vimeo "]


def test_alerts_and_back_links_speak_the_pages_language(site):
    text = "---\ndate: 2026-01-01\nlang: de\n---\n# X\n> [!WARNING]\n> Heiß[^1]\n\n[^1]: Sehr"
    site.page("answers/x.md", text)
    for title in ("Warnung", "<Obacht>"):
        site.write(
            "templates/strings/de.toml", f'alert_warning = "{title}"\nfootnote_back = "Zurück"'
        )
        site.build()
        page = parse(site.html("/answers/x"))
        assert text_of(page.find(".//blockquote[@role='note']/p")) == title
        assert page.find(".//a[@href='#fnref1']").get("aria-label") == "Zurück"
        assert escape(title) in unescape(site.read("de/feed.xml"))
        assert "Warning" not in site.html("/answers/x")


CELL = "Words that would be squeezed"
FORMULA = '<math display="block">' + "<mi>x</mi><mo>+</mo>" * 40 + "<mn>1</mn></math>"
SOURCE = "@cache\ndef f(a: int = 1):  # " + "long " * 40 + '\n\treturn f"<b>{a}\\n" or None\n'
KINDS = ("NOTE", "TIP", "IMPORTANT", "WARNING", "CAUTION")
ALERTS = "".join(f"> [!{kind}]\n> Text\n\n" for kind in KINDS)
EVERYTHING = f"""\
# Everything

A claim.[^1]

```python
{SOURCE}```

```diff
@@ -1 +1 @@
-old
+new
```

{"|Head" * 7}|
{"|-" * 7}|
{f"|{CELL}" * 7}|

{FORMULA}

<iframe src="{URL}?start=5" title="A talk"></iframe>

{{{{< vimeo 12 >}}}}

{{{{< figure src="a.jpg" caption="A caption" >}}}}

<details><summary>More</summary>

Hidden

</details>

{ALERTS}
[^1]: Its source.
"""


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("rich") / "site")
    site.page("a.jpg", image(2000, 1000))
    site.page("x.md", EVERYTHING)
    site.build()
    server = Server(site.root)
    with chromium() as browser:
        yield site, server, browser
    server.stop()


@pytest.fixture
def visit(everything):
    """Opens the page. Any request for another host is noted, and answered here."""
    _, server, browser = everything
    tabs = []

    def open_page(**options):
        tabs.append(tab := browser.new_page(**options))
        outside = []

        def answer(route):
            if route.request.url.startswith(f"{server.url}/"):
                return route.continue_()
            outside.append(route.request)
            return route.fulfill(content_type="text/html", body="Playing")

        tab.context.route("**/*", answer)
        tab.goto(f"{server.url}/x")
        return tab, outside

    yield open_page
    for tab in tabs:
        tab.close()


def test_nothing_is_asked_of_a_provider_before_the_click(everything, visit):
    tab, outside = visit(java_script_enabled=False)
    frames = [frame.content_frame for frame in tab.locator("iframe").all()]
    for frame in frames:
        frame.owner.hover()
    tab.wait_for_load_state("networkidle")
    assert outside == []
    expect(frames[0].get_by_role("link")).to_contain_text("A talk")
    frames[0].owner.click()
    frames[1].get_by_role("link", name="Vimeo").press("Enter")
    for frame in frames:
        expect(frame.locator("body")).to_have_text("Playing")
    urls = [f"{TUBE}{ID}?start=5&autoplay=1", f"{VIMEO}12?dnt=1&autoplay=1"]
    assert [request.url for request in outside] == urls
    # YouTube refuses to play without it.
    assert outside[0].headers["referer"] == f"{everything[1].url}/"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_on_a_phone_wide_things_scroll_by_keyboard_and_axe_is_content(visit, scheme):
    tab, _ = visit(viewport={"width": 320, "height": 700}, color_scheme=scheme)
    assert tab.evaluate("document.documentElement.scrollWidth") <= 320
    for selector in ("pre", ".table-scroll", ".math-scroll"):
        tab.locator(selector).first.press("ArrowRight")
        tab.wait_for_function(f"document.querySelector('{selector}').scrollLeft > 0")
    assert tab.locator("td").first.bounding_box()["width"] > 120
    assert tab.locator("pre").first.inner_text() == SOURCE
    colours = "spans => new Set(spans.map(span => getComputedStyle(span).color)).size"
    assert tab.locator("pre span").evaluate_all(colours) >= 6
    picture = tab.locator("figure img")
    picture.scroll_into_view_if_needed()
    assert picture.evaluate("i => i.decode().then(() => i.currentSrc)").endswith("-480.webp")
    for frame in tab.frames:
        frame.evaluate((node_package("axe-core") / "axe.min.js").read_text())
    found = tab.evaluate("axe.run()")["violations"]
    assert [(v["id"], v["nodes"][0]["html"]) for v in found] == []


def test_the_html_is_valid(everything):
    jar = node_package("vnu-jar") / "build/dist/vnu.jar"
    command = [program("java"), "-jar", jar, "--errors-only", everything[0].output / "x.html"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
