"""What of a page gets into the search index, whatever its template."""

import gzip
import json

import pytest

from support import article, copy, parse, text_of

SECTIONS = "{% for s in article.sections %}<h2>{{ s.heading }}</h2>{{ s.html }}{% endfor %}"
FURNITURE = """<div>Menuword <a href="/">Linkword</a></div><footer>Footerword</footer>"""
TEASERS = """{% for t in latest(5) if t.title != article.heading %}
<div><a href="{{ t.href }}">{{ t.title }}</a><p>{{ t.summary|truncate(40) }}</p></div>
{% endfor %}"""
REST = """<p>In short: {{ article.direct_answer }}</p>
{% for point in article.takeaways %}<b>{{ point }}</b>{% endfor %}
{% for entry in article.faq %}<dt>Q: {{ entry.question }}<dd>{{ entry.answer }}{% endfor %}"""
OWN = ["Zebra", "Answerword", "Pointword", "First", "Bodyword", "Questionword", "Replyword"]
LAYOUTS = {
    "bare": f"{FURNITURE}{REST}{SECTIONS}{TEASERS}",
    "main": f"<main><h1>{{{{ article.heading }}}}</h1>{REST}{TEASERS}{SECTIONS}{FURNITURE}</main>",
    "marked": f"{FURNITURE}<div data-pagefind-body>{REST}{SECTIONS}{TEASERS}</div>",
    "filtered": FURNITURE + REST + SECTIONS.replace("s.html", "s.html|striptags"),
    "extended": '{% extends "default/article.html" %}'
    f"{{% block body %}}{{{{ super() }}}}{TEASERS}{{% endblock %}}",
}


def indexed(site):
    files = (file.read_bytes() for file in site.output.glob("ph-search/*/fragment/*"))
    pages = (json.loads(gzip.decompress(data).removeprefix(b"pagefind_dcd")) for data in files)
    return {page["url"].removesuffix(".html"): page for page in pages}


def words(page):
    return {word.strip(".,?:") for word in page["content"].split()}


@pytest.fixture
def site(site):
    site.configure("search = true")
    fields = {
        "directAnswer": "Answerword & more",
        "keyTakeaways": ["Pointword"],
        "faq": [{"q": "Questionword?", "a": "Replyword"}],
    }
    site.publish(article(copy=copy("Zebra", "<p>A <em>Bodyword</em> here</p>", **fields)))
    site.publish(article("two", title="Otherword", body=f"<p>{'Teaserword is long. ' * 5}</p>"))
    return site


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_article_is_indexed_by_its_own_words_alone(site, layout):
    site.write("templates/answers/article.html", LAYOUTS[layout])
    site.page("about.md", "# About\nBundled")
    site.build()
    pages = indexed(site)
    page = pages["/answers/one"]
    assert words(page) >= set(OWN)
    strangers = ("Menuword", "Linkword", "Footerword", "Otherword", "Teaserword")
    assert [word for word in strangers if word in json.dumps(page)] == []
    assert (page["meta"]["title"], page["meta"]["answer"]) == ("Zebra", "Answerword & more")
    assert pages["/about"]["content"] == "About. Bundled."


@pytest.mark.parametrize(
    "wrapped",
    [
        "",
        "<div hidden><div>{}</div></div>",
        '<div style="color: red; display: none">{}</div>',
        "<div data-pagefind-ignore><p>x</p><div>{}</div></div>",
        "<template>{}</template>",
        "<!-- {} -->",
    ],
)
def test_what_a_template_leaves_out_or_hides_is_not_indexed(site, wrapped):
    site.write("templates/article.html", "<p>Subscribe</p>" + wrapped.format(REST + SECTIONS))
    site.build()
    page = indexed(site)["/answers/one"]
    assert [word for word in OWN if word in json.dumps(page)] == ["Zebra"]


def test_shortcodes_and_shown_params_are_indexed_but_no_hidden_or_paywalled_text(site):
    site.write("templates/wide.html", f"<p>Serves: {{{{ article.params.serves }}}}</p>{SECTIONS}")
    site.write("templates/shortcodes/tip.html", "<b>Tipword</b> {{ inner }}<i hidden>Hushword</i>")
    site.page(
        "soup.md",
        "---\nlayout: wide\nserves: Fourteen\nmemo: Memoword\n---\n# Soup\n"
        "{{< tip >}}Innerword{{< /tip >}}\n\n<p hidden>Hiddenword</p>\n\n"
        "<!--members-only-->\n\nPaidword\n\n## Later\nPaidword",
    )
    site.build()
    assert words(indexed(site)["/soup"]) == {"Soup", "Fourteen", "Tipword", "Innerword"}


def test_an_owners_pagefind_attributes_apply(site):
    site.write(
        "templates/article.html",
        """<html lang="xx"><p data-pagefind-meta="author" data-pagefind-filter="by">Writer</p>
        <div data-pagefind-body><p data-pagefind-weight="9">Offered</p>
        <img alt="Altword" data-pagefind-index-attrs="alt"><p data-pagefind-ignore>Ignored</p>
        </div></html>""",
    )
    site.build()
    page = indexed(site)["/answers/one"]
    assert words(page) == {"Zebra", "Offered", "Altword"}
    assert (page["meta"]["author"], page["filters"]) == ("Writer", {"by": ["Writer"]})
    [entry] = site.output.glob("ph-search/*/pagefind-entry.json")
    assert [*json.loads(entry.read_text())["languages"]] == ["en"]


def test_a_title_stays_text_and_cells_stay_apart(site):
    title = '--> <!--search ["x"]--> &amp; "<b>'
    body = "<table><tr><th>Left</th><th>Right</th></tr></table>"
    site.publish(article("odd", title=title, body=body))
    site.build()
    page = indexed(site)["/answers/odd"]
    assert page["meta"]["title"] == title
    assert words(page) >= {"Left", "Right"}
    assert text_of(parse(site.html("/answers/odd")).find(".//h1")) == title


def test_the_index_follows_a_date_that_the_template_does_not_show(site):
    site.write("templates/article.html", SECTIONS)
    site.build()
    site.edit(datePublished="2020-02-02")
    site.build()
    assert indexed(site)["/answers/one"]["meta"]["date"] == "2020-02-02"
    site.assert_equals_clean_build()


def test_a_site_without_search_has_no_note_in_its_pages(site):
    site.configure()
    site.build()
    assert "<!--" not in site.html("/answers/one")
