import json
import re
import tomllib

import msgspec
import pytest

from pagehook.site.theme import variables
from support import CHECKOUT, article, copy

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


def test_the_manual_lists_every_template_and_variable():
    manual = (CHECKOUT / "docs/templates.md").read_text()
    names = [path.name for path in (CHECKOUT / "templates").glob("*.html")]
    for kind in variables.Shown.__subclasses__():
        names += [field.name.removeprefix("_read_") for field in msgspec.structs.fields(kind)]
    assert [name for name in names if f"`{name}`" not in manual] == []
