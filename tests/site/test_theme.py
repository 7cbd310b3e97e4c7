import json
import re
import tomllib

import msgspec
import pytest

from pagehook.site.theme import variables
from support import CHECKOUT, article, copy, image, parse, text_of

STRINGS = CHECKOUT / "templates/strings"


@pytest.mark.parametrize("file", sorted(STRINGS.iterdir()), ids=lambda file: file.name)
def test_each_language_has_every_string_and_placeholder(file):
    def placeholders(path):
        strings = tomllib.loads(path.read_text())
        return {key: set(re.findall(r"\{\w+\}", text)) for key, text in strings.items()}

    assert placeholders(file) == placeholders(STRINGS / "en.toml")


@pytest.mark.parametrize(
    ("tag", "lang", "direction", "home", "date"),
    [
        ("pt_BR", "pt-BR", "ltr", "Início", "12 de outubro de 2026"),
        ("zh-tw", "zh-TW", "ltr", "首頁", "2026年10月12日"),
        ("fil", "fil", "ltr", "Home", "Oktubre 12, 2026"),
        ("ar", "ar", "rtl", "الرئيسية", "أكتوبر"),
        ("he", "he", "rtl", "Home", "2026"),
        ("qqq", "qqq", "ltr", "Home", "2026-10-12"),
    ],
)
def test_any_language_gets_a_valid_tag_strings_and_dates(site, tag, lang, direction, home, date):
    site.publish(article(translations={tag: copy()}))
    site.build()
    html = site.html(f"/{lang}/answers/one")
    assert f'<html lang="{lang}" dir="{direction}">' in html
    assert f">{home}</a>" in html
    assert date in html


def test_the_settings_restyle_the_site_without_a_template(site):
    site.write("templates/static/logo.svg", "<svg/>")
    site.configure("""
        [theme]
        logo = "logo.svg"
        share_image = "logo.svg"
        accent = "#ff0000"
        navigation = [{ label = { en = "Read", de = "Lesen" }, url = "/answers/one" }]
        footer = "© A & B"
        author = "The editors"
        call_to_action = { label = "Buy", url = "https://shop.example/" }
        head = '<meta name="verify" content="x">'
        [types.answers]
        name = { de = "Antworten" }
        [categories]
        news = { de = "Neues" }
    """)
    site.publish(article(de=True, category="News"))
    site.build()
    for expected in (
        '<img src="/logo.svg"',
        '"og:image" content="https://example.com/logo.svg"',
        "--brand: #ff0000",
        '<a href="/de/answers/one">Lesen</a>',
        "© A &amp; B",
        "The editors",
        'href="https://shop.example/">Buy',
        '<meta name="verify" content="x">',
        ">Antworten<",
        ">Neues<",
    ):
        assert expected in site.html("/de/answers/one")
    assert ">Answers<" in site.html("/answers/one")


def test_static_files_pass_through_and_styles_are_fingerprinted(site):
    site.configure(base_url="https://example.com/news")
    site.write("templates/static/fonts/a.woff2", b"\x00font")
    site.write("templates/static/.well-known/security.txt", "Contact")
    names = []
    for colour in ("red", "tan"):
        css = f'a {{ color: {colour}; src: url("fonts/a.woff2"), url(data:,x), url(/b.png) }}'
        site.write("templates/static/style.css", css)
        site.build()
        [file] = (site.output / "ph-assets").iterdir()
        assert f'href="/news/ph-assets/{file.name}"' in site.html("")
        assert 'url("/news/fonts/a.woff2"), url(data:,x), url(/b.png)' in file.read_text()
        names.append(file.name)
    assert names[0] != names[1]
    assert (site.output / "fonts/a.woff2").read_bytes() == b"\x00font"
    assert site.read(".well-known/security.txt") == "Contact"


def test_theme_lists_its_files_and_copies_one_out_once(site):
    site.run("theme", "style.css")
    assert "exists already" in site.run("theme", "static/style.css", expect=2).stderr
    assert "Did you mean 'article.html'" in site.run("theme", "artcle.html", expect=2).stderr
    origins = json.loads(site.run("theme", "--json").stdout)
    assert (origins["static/style.css"], origins["base.html"]) == ("overridden", "bundled")


def test_anchors_are_stable_and_distinct(site):
    sections = [
        {"heading": text, "bodyHtml": "<p>x</p>"} for text in ("Why?", "Why", "为什么", "🎉")
    ]
    site.publish(article(copy=copy(sections=sections)))
    site.build()
    assert site.links("/answers/one", "article") == ["#why", "#why-1", "#为什么", "#section"]


def write_articles(site, count, types):
    for number in range(count):
        front = f"title: T{number}\ndate: 2026-01-{30 - number:02}"
        site.page(f"{types[number % len(types)]}/{number}.md", f"---\n{front}\n---\nText")


@pytest.mark.parametrize(
    ("count", "types"), [(1, "a"), (3, "abc"), (5, "a"), (30, "a"), (30, "abc"), (30, "abcdefghij")]
)
def test_home_shows_each_of_the_newest_once_and_leads_on_to_the_rest(site, count, types):
    last = count - 1
    site.configure(f'[theme]\nfeatured = ["/{types[last % len(types)]}/{last}", "/a/0"]')
    write_articles(site, count, types)
    site.build()
    main = parse(site.html("")).find(".//main")
    titles = [text_of(link) for link in main.iter("a") if re.fullmatch(r"T\d+", text_of(link))]
    assert titles[0] == f"T{last}"
    assert len(titles) == len(set(titles))
    assert set(titles) >= {f"T{number}" for number in range(min(count, 24))}
    assert (main.find(".//a[@rel='next']") is not None) == (count > 24)
    if types == "abc" and count > 24:
        shelves = [text_of(heading) for heading in main.iterfind("section/header/h2")]
        assert shelves == ["Featured", "A", "B", "C", "More articles"]


def test_a_card_has_a_linked_cover_a_byline_and_tags(site):
    site.page("notes/a.png", image(800, 400, kind="PNG"))
    front = "title: A\ndate: 2026-01-02\ncover: a.png\nauthor: The editors\ntags: [Tea]"
    site.page("notes/a.md", f"---\n{front}\n---\nText")
    site.build()
    card = parse(site.html("/notes")).find(".//article")
    assert card.find("a[img]").get("href") == "/notes/a"
    byline = [text_of(part) for part in card.find(".//p[@class='byline']")]
    assert byline == ["The editors", "January 2, 2026", "1 min read"]
    assert site.links("/notes", "article")[-2:] == ["/authors/the-editors", "/tags/tea"]


def test_an_own_listing_replaces_the_lists_of_home_and_hubs(site):
    site.write("templates/listing.html", "<p>{{ listing.articles | length }} of mine</p>")
    write_articles(site, 2, "a")
    site.build()
    for address in ("", "/a"):
        assert "2 of mine" in site.html(address)
        assert "/a/0" not in site.links(address)


def test_the_manual_lists_every_template_and_variable():
    manual = (CHECKOUT / "docs/templates.md").read_text()
    names = [path.name for path in (CHECKOUT / "templates").glob("*.html")]
    for kind in variables.Shown.__subclasses__():
        names += [field.name.removeprefix("_read_") for field in msgspec.structs.fields(kind)]
    assert [name for name in names if f"`{name}`" not in manual] == []
