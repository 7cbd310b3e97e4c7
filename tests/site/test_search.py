"""The search page in headless Chromium."""

import gzip
import re

import pytest
from playwright.sync_api import expect
from search_shards import shards, shrink_shards

from support import Server, Site, article, copy, tree
from web_servers import web_server

pytestmark = pytest.mark.xdist_group("search")
expect.set_options(timeout=20_000)

# A name, and for each language a title, a direct answer and a text.
ARTICLES = {
    "renew": {
        "en": ("Renewing a certificate", "Run the client twice a day.", "A timer is running it."),
        "de": ("Zertifikate verlängern", "Starte den Client täglich.", "Ein Timer läuft groß."),
        "zh": ("如何续期证书", "每天运行两次客户端。", "定时任务会自动完成。"),
    },
    "redirect": {
        "en": ("301 or 302?", "Use a permanent redirect.", "Search engines move the ranking."),
        "de": ("Weiterleitungen", "Nimm eine dauerhafte.", "Suchmaschinen übertragen das Ranking."),
        "zh": ("重定向状态码", "永久搬家请用 301。", "搜索引擎和浏览器都会记住新地址。"),
    },
    "robots": {
        "en": ("What robots.txt does", "It turns crawlers away.", "It isn’t a lock—any café can."),
        "de": ("Die Datei robots.txt", "Sie hält Crawler fern.", "Sie ist kein Schloss im Café."),
        "zh": ("爬虫协议", "它只是一个请求。", "数据库里的内容不受 robots.txt 保护。"),
    },
    "limits": {
        "en": ("Rate limits", "Fifty a week.", "Each category of domain has its own."),
        "de": ("Anfragebegrenzung", "Fünfzig pro Woche.", "Die Kette der Anfragen zählt."),
        "zh": ("速率限制", "每周五十张。", "每个域名单独计算。"),
    },
    "scaling": {
        "en": ("Scaling our rate limits for a billion users", "", "Rate limits grew. " * 5),
        "de": ("Eine Milliarde Nutzer", "", "Die Anfragebegrenzung wuchs. " * 5),
        "zh": ("十亿用户", "", "速率限制提高了。" * 5),
    },
    "glossary": {
        "en": ("Glossary", "", "Certificate, crawlers, permanent, limits, rate, R, zebra. " * 20),
        "de": ("Glossar", "", "Zertifikat, Crawler, dauerhaft, Weiterleitung, Zebra. " * 20),
        "zh": ("术语表", "", "证书，客户端，重定向，永久，爬虫，斑马。" * 20),
    },
}
ALL, SOME, NONE = "all", "some", "none"
QUERIES = {
    "en": [
        ("certificate", "renew", ALL),  # a title beats a text that is full of the word
        ("crawlers", "robots", ALL),  # and so does a direct answer
        ("rate limits", "limits", ALL),
        ("rate-limit", "limits", ALL),
        ("ratelimits", "limits", ALL),
        ("RENEWED Certificates", "renew", ALL),
        ("certif", "renew", ALL),
        ("certificat", "renew", ALL),
        ("runni", "renew", ALL),
        ("How do I renew my certificate?", "renew", ALL),
        ("How can I automatically renew an expired certificate?", "renew", SOME),
        ("Should I use a 301 or 302 when I rename my blog?", "redirect", SOME),
        ("301/302", "redirect", ALL),
        ("what’s robots.txt?!", "robots", ALL),
        ("cafe", "robots", ALL),
        ("lock", "robots", ALL),
        ("any", "robots", ALL),
        ("“limits rate”", "glossary", ALL),
        ('"permanent ranking"', "redirect", SOME),
        ("R", "glossary", ALL),
        ("zebra axolotl", "glossary", SOME),
        ("axolotl", None, NONE),
        ("zebrafish", None, NONE),
        ("zebrax", None, NONE),
        ("runway", None, NONE),
        ("cats", None, NONE),
        ("What is an axolotl?", None, NONE),
        ("2026", None, NONE),  # the date is shown, but is no word of the article
        ('?! "', None, NONE),
    ],
    "de": [
        ("Zertifikat", "renew", ALL),
        ("Wie kann ich mein Zertifikat verlängern?", "renew", ALL),
        ("Wie erneuere oder verlängere ich ein abgelaufenes Zertifikat?", "renew", SOME),
        ("Zertifikatsverlängerung", "renew", ALL),
        ("Begrenzung", "limits", ALL),
        ("Anfragenkette", "limits", ALL),
        ("Weiterl", "redirect", ALL),
        ("„dauerhaften“ Weiterleitung", "redirect", ALL),
        ("funfzig", "limits", ALL),
        ("FÜNFZIG", "limits", ALL),
        ("fuenfzig", "limits", ALL),
        ("gross", "renew", ALL),
        ("Zebrastreifen", None, NONE),
        ("Dienstag", None, NONE),
    ],
    "zh": [
        ("证书", "renew", ALL),
        ("证书怎么续期？", "renew", ALL),
        ("我的证书过期了应该怎么续期", "renew", SOME),
        ("状态码", "redirect", ALL),
        ("浏览器", "redirect", ALL),
        ("数据库", "robots", ALL),
        ("域名", "limits", ALL),  # a word to the index, and two to the browser
        ("域外", None, NONE),
        ("永久", "redirect", ALL),
        ("３０１重定向", "redirect", ALL),
        ("「速率限制」", "limits", ALL),
        ("长颈鹿", None, NONE),
        ("它们", None, NONE),
    ],
}


@pytest.fixture
def tab(browser):
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    # Pagefind leaves this one uncaught, besides telling us.
    assert [error for error in errors if error.message != "Failed to load Pagefind metadata"] == []


def fill(site):
    site.configure("search = true")
    for name, editions in ARTICLES.items():
        copies = {
            lang: copy(title, f"<p>{text}</p>", directAnswer=answer)
            for lang, (title, answer, text) in editions.items()
        }
        site.publish(article(name, copy=copies.pop("en"), translations=copies))
    for number in range(12):
        site.page(f"notes/{number}.md", f"# Note {number}\nA memorandum.")
    site.page("korean.md", "---\nlang: ko\n---\n# 인증서 갱신\n매일 실행")
    site.page("unspaced.md", "# 用中文写的标题\n正文")
    site.build()
    return site


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    server = Server(fill(Site(tmp_path_factory.mktemp("search") / "site")).root)
    yield server.url
    server.stop()


def results(tab):
    return tab.locator("#ph-search-results a")


def ask(tab, query):
    """The first result's name, and how many of the words the page says were found."""
    status, form = tab.locator("#ph-search-status"), tab.locator("#ph-search")
    status.evaluate("status => status.textContent = ''")
    tab.get_by_role("searchbox").fill(query)
    tab.keyboard.press("Enter")
    expect(status).not_to_be_empty()
    messages = {"results": ALL, "some": SOME, "none": NONE, "unavailable": "unavailable"}
    kinds = {form.get_attribute(f"data-{key}"): kind for key, kind in messages.items()}
    first = results(tab).evaluate_all("links => links[0]?.href.split('/').pop()")
    return first, kinds[re.sub(r"\d+", "{number}", status.text_content())]


def wrong_answers(tab, url, lang):
    tab.goto(f"{url}/{lang}/search".replace("/en/", "/"))
    found = [(query, *ask(tab, query)) for query, _, _ in QUERIES[lang]]
    return [pair for pair in zip(found, QUERIES[lang], strict=True) if pair[0] != pair[1]]


@pytest.mark.parametrize("lang", QUERIES)
def test_each_query_has_its_right_first_result(url, tab, lang):
    assert wrong_answers(tab, url, lang) == []


def test_shards_give_the_same_first_results(site, serve, tab, monkeypatch):
    shrink_shards(monkeypatch, large=4, steps=(2,))
    fill(site)
    url = serve(site).url
    assert [wrong for lang in QUERIES for wrong in wrong_answers(tab, url, lang)] == []
    assert all(len(shards(site, lang)) > 1 for lang in QUERIES)


def test_a_word_counts_the_same_in_a_shard_where_it_is_common(site, serve, tab, monkeypatch):
    shrink_shards(monkeypatch, large=8, steps=())
    site.configure("search = true")
    for number in range(16):
        times = {0: 1, 15: 4}.get(number, 2 if number > 5 else 0)
        text = "zebra " * times + "grass " * (20 - times)
        site.page(f"n{number}.md", f"---\ndate: 2026-01-{number + 1:02}\n---\n# Note\n{text}")
    site.build()
    tab.goto(f"{serve(site).url}/search")
    assert ask(tab, "zebra") == ("n15", ALL)
    assert len(shards(site)) > 1


def test_the_other_shards_answer_while_one_rests(site, tab, monkeypatch):
    shrink_shards(monkeypatch, large=4, steps=())
    site.configure('search = true\nhost = "nginx"')
    words = ["okapi", "giraffe", *["grass"] * 5, "zebra"]
    for number, word in enumerate(words):
        site.publish(article(f"n{number}", body=f"<p>{word}</p>"))
    site.build()
    with web_server("nginx", site) as port:
        tab.goto(f"http://127.0.0.1:{port}/search")
        assert ask(tab, "okapi") == ("n0", ALL)
        site.unpublish(article("n0"))
        site.builder.build()  # which makes no index
        assert ask(tab, "okapi") == (None, "unavailable")
        assert ask(tab, "zebra") == ("n7", ALL)
        assert ask(tab, "giraffe") == (None, "unavailable")
        site.build()
        expect(results(tab)).to_have_text("Title n1")


def test_a_themes_own_script_gets_all_shards_through_pagefinds_api(site, serve, tab, monkeypatch):
    shrink_shards(monkeypatch, large=4, steps=())
    site.configure("search = true")
    for number in range(8):
        site.publish(article(f"n{number}", body="<p>Zebra</p>", de=True))
    site.build()
    tab.goto(f"{serve(site).url}/de")
    titles = tab.evaluate("""async () => {
        const pagefind = await import("/ph-search/pagefind.js");
        const { results } = await pagefind.debouncedSearch("zebra", {}, 10);
        return Promise.all(results.map(async (result) => (await result.data()).meta.title));
    }""")
    assert sorted(titles) == [f"Titel n{number}" for number in range(8)]
    assert len(shards(site, "de")) > 1


def test_languages_that_pagefind_cannot_split_or_stem(url, tab):
    tab.goto(f"{url}/ko/search")
    assert ask(tab, "인증서를 어떻게 갱신") == ("korean", ALL)
    tab.goto(f"{url}/search")
    assert ask(tab, "标题") == ("unspaced", ALL)


def test_a_result_shows_its_type_date_passage_and_missing_words(url, tab):
    tab.goto(f"{url}/search?q=timers+client+axolotl")
    expect(tab.locator(".search-details > *")).to_have_text(["Answers", "October 12, 2026"])
    excerpt = tab.locator(".search-excerpt")
    expect(excerpt).to_have_text("Run the client twice a day. First. A timer is running it.")
    expect(excerpt.locator("mark")).to_have_text(["client", "timer"])
    expect(tab.locator(".search-without")).to_have_text("Without: axolotl")
    tab.goto(f"{url}/zh/search?q=浏览器")
    expect(tab.locator("mark")).to_have_text(["浏览器"])


def test_the_keyboard_reaches_every_result_and_the_way_back_keeps_the_query(url, tab):
    tab.goto(f"{url}/search")
    tab.get_by_role("searchbox").press_sequentially("memorandum")
    expect(results(tab)).to_have_count(10)
    for _ in range(11):
        tab.keyboard.press("ArrowDown")
    tab.keyboard.press("Enter")
    expect(results(tab)).to_have_count(12)
    expect(results(tab).nth(10)).to_be_focused()
    expect(tab.locator("#ph-search-more")).to_be_hidden()
    tab.keyboard.press("Escape")
    expect(tab.get_by_role("searchbox")).to_be_focused()
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("Enter")
    expect(tab.locator("h1")).to_contain_text("Note")
    tab.go_back()
    expect(tab.get_by_role("searchbox")).to_have_value("memorandum")
    expect(results(tab).first).to_be_visible()


@pytest.mark.parametrize("host", ["portable", "nginx"])
def test_an_open_page_follows_rebuilds_and_takedowns(site, tab, host):
    site.configure(f'search = true\nhost = "{host}"')
    for number in range(11):
        site.publish(article(f"n{number}", body="<p>Zebra</p>"))
    secret = article("secret", body="<p>Secretive okapi</p>")
    site.publish(secret)
    site.build()
    with web_server(host, site) as port:
        tab.goto(f"http://127.0.0.1:{port}/search")
        assert ask(tab, "okapi") == ("secret", ALL)
        assert ask(tab, "zebra")[1] == ALL
        for number in range(11):
            site.update(article(f"n{number}", body="<p>Zebra, giraffe</p>"), rev=2)
        site.build()
        tab.locator("#ph-search-more").click()
        expect(tab.locator(".search-excerpt", has_text="giraffe")).to_have_count(11)
        site.unpublish(secret)
        site.build()
        assert ask(tab, "okapi") == (None, NONE)
    files = tree(site.output / "ph-search").items()
    assert not any(b"okapi" in gzip.decompress(data) for name, data in files if ".pf_" in name)


@pytest.mark.parametrize(
    "missing",
    ["shards.json", "pagefind.js", "engine.js", "*/pagefind-entry.json", "*/fragment", "*/index"],
)
def test_an_open_page_recovers_once_a_missing_file_is_back(site, tab, missing):
    site.configure('search = true\nhost = "nginx"')
    site.publish(article(title="Zebra"))
    site.build()
    [file], away = site.output.glob(f"ph-search/{missing}"), site.root / "away"
    with web_server("nginx", site) as port:
        file.rename(away)
        tab.clock.install()
        tab.goto(f"http://127.0.0.1:{port}/search")
        assert ask(tab, "zebra")[0] is None
        away.rename(file)
        tab.clock.fast_forward(10_000)
        if missing == "*/index":  # Pagefind tells of no fault, so it takes the next query
            ask(tab, "zebra")
        expect(results(tab)).to_have_text("Zebra")


def test_a_theme_from_nothing_can_be_searched_in_each_language(site, serve, tab):
    site.configure("search = true")
    site.write("templates/base.html", "<p>Menuword</p>{% block content %}{% endblock %}")
    site.publish(article(de=True))
    site.publish(article("two"))
    site.build()
    tab.goto(f"{serve(site).url}/de/search")
    assert ask(tab, "Titel") == ("one", ALL)
    assert ask(tab, "Menuword") == (None, NONE)
