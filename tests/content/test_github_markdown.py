import re

import pytest

from pagehook.content.formats.markdown import read_markdown
from pagehook.content.model.anchors import anchor_of
from support import article, copy, parse, text_of


def html_of(text):
    [section] = read_markdown(text, "pages/x.md", 1).sections
    return section.body_html.removeprefix("<p>").removesuffix("</p>")


def built(site, text):
    site.page("x.md", f"---\ntitle: T\n---\n{text}")
    site.build()
    return parse(site.html("/x")).find(".//div[@class='prose']")


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("See https://a.org/a_b and www.a.org.", ["https://a.org/a_b", "http://www.a.org"]),
        ("https://a.org/__init__.py?a=*b*&c=1!", ["https://a.org/__init__.py?a=*b*&c=1"]),
        ('(https://a.org/A_(b)), "HTTP://localhost:80"', ["https://a.org/A_(b)", "HTTP://localhost:80"]),
        ("**https://a.org** _www.b.org_ [https://c.org]", ["https://a.org", "http://www.b.org", "https://c.org"]),
        ("见https://a.org/b，或https://c.org上", ["https://a.org/b", "https://c.org"]),
        ("https://münchen.de/ü", ["https://xn--mnchen-3ya.de/%C3%BC"]),
        ("To a_b+c@a.org. mailto:d@a.org", ["mailto:a_b+c@a.org", "mailto:d@a.org"]),
        ("foo.py README.md a.org awww.b.c www. https:// a@b npm@1.2 @a@b.org", []),
        ("`https://a.org` ![www.a.org](b.png)", []),
        ('[https://a.org a@b.org](/c) <a href="/d">www.a.org a@b.org</a>', ["/c", "/d"]),
    ],
)  # fmt: skip
def test_autolinks(text, links):
    assert [a.get("href") for a in parse(html_of(text)).iter("a")] == links


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**注意：**请先备份", "<strong>注意：</strong>请先备份"),
        ("これは*「大事」*です", "これは<em>「大事」</em>です"),
        ("中**“引用”**文~~（旧）~~的", "中<strong>“引用”</strong>文<s>（旧）</s>的"),
        ("**스크립트(script)**는", "<strong>스크립트(script)</strong>는"),
        ("甲 * 乙 * 丙 a**:b:**c", "甲 * 乙 * 丙 a**:b:**c"),
        ("第一行，\n**第二**\n行\nEnglish\n中", "第一行，<strong>第二</strong>行\nEnglish\n中"),
        ("한국어\n문장", "한국어\n문장"),
        ("周一~周五，周六~周日", "周一~周五，周六~周日"),
        ("~old~ ~~older~~ 3~5 or 7~9", "<s>old</s> <s>older</s> 3~5 or 7~9"),
        (
            "> [!TIP]\n> a",
            '<blockquote class="markdown-alert markdown-alert-tip">\n'
            '<p class="markdown-alert-title"><strong>Tip</strong></p>\n<p>a</p>\n</blockquote>',
        ),
        ("Term\n: Meaning", "<dl>\n<dt>Term</dt>\n<dd>Meaning</dd>\n</dl>"),
        ('[a](/b){:target="_blank"} *c*{: .d}', '<a href="/b">a</a> <em>c</em>'),
        ("![a](/b.png){: width='20' .c}", '<img src="/b.png" alt="a" width="20">'),
        ("* TOC\n{:toc}\n\n{: .lead}\na\n{.b .c}", "a"),
        ("> a\n{: #b}", '<blockquote id="b">\n<p>a</p>\n</blockquote>'),
        ("Use {:.2f}, {:#x} or {a: 1}\n{b}", "Use {:.2f}, {:#x} or {a: 1}\n{b}"),
    ],
)
def test_what_writers_expect(text, html):
    assert html_of(text) == html


def test_a_tag_that_is_only_a_word_is_shown(site):
    lines = [
        "Set the <title> first. Then save.",
        "A List<T>, Set<Object> or Map<K, V> of <name> from <path to file>.",
        "Between <script> and </script>, or in a <textarea rows=2>.",
        "The <select>, <table>, <a> and <svg> tags.",
        "<token>",
    ]
    markup = "<div>Vec<u8> <kbd>a</kbd><br></div>\n\n<script>\nrun()\n</script>"
    prose = built(site, "\n\n".join([*lines, markup]))
    assert text_of(prose) == " ".join([*lines, "Vec<u8> a"])


@pytest.mark.parametrize(
    ("heading", "anchor"),
    [
        ("What's new in v1.2?", "whats-new-in-v12"),
        ("Q & A -- snake_case", "q--a----snake_case"),
        ("🎉 Über Größen", "-über-größen"),
        ("为什么？ हिन्दी x²", "为什么-हिन्दी-x"),
        ("?", "section"),
    ],
)
def test_the_id_of_a_heading(heading, anchor):
    assert anchor_of(heading) == anchor


def test_every_heading_of_a_page_has_its_own_id(site):
    text = (
        "Text\n## A\n### A\n<h4>A</h4>\n\n> ## A\n## Cost\n## Prices {#cost}\n### B {: #c .d}\n"
        "## C\n## pH levels\n## pH contents\n# Sets {a, b}\n"
    )
    ids = [h.get("id") for h in built(site, text).iter() if re.fullmatch(r"h\d", h.tag)]
    assert " ".join(ids) == "a a-1 a-2 a-3 cost-1 cost c c-1 ph-levels ph-contents-1 sets-a-b"
    assert site.links("/x", "article/nav")[:4] == ["#a", "#cost-1", "#cost", "#c-1"]


def test_delivered_headings_follow_the_same_rule(site):
    body = '<h3 title="<h2 >">It\'s <em>new</em></h3><h4 id="own">x</h4>'
    sections = [
        {"heading": "It's new", "bodyHtml": body},
        {"heading": "Rewritten", "headingHtml": "<em>Old</em>", "bodyHtml": ""},
        {"heading": "B", "headingHtml": '<i onclick="x()">B</i>', "anchor": '"><', "bodyHtml": ""},
    ]
    site.publish(article(copy=copy(sections=sections)))
    site.build()
    html = site.html("/answers/one")
    headings = [h for h in parse(html).find(".//div[@class='prose']").iter() if h.tag[0] == "h"]
    assert [h.get("id") for h in headings] == ["its-new", "its-new-1", "own", "rewritten", '"><']
    assert headings[1].get("title") == "<h2 >"
    assert ("Old" in html, "onclick" in html) == (False, False)


def test_a_heading_keeps_its_markup_and_its_place(site):
    prose = built(
        site,
        "## Use [rsync](https://a.org) *with* `-n`\n\n<details>\n\n## Inside\n\nText</details>\n\n"
        "## Note[^a]\n\n<div>\n\n## After an open tag\n\n[^a]: B",
    )
    heading = prose.find("h2")
    assert [heading.get("id"), *(e.tag for e in heading)] == [
        "use-rsync-with--n",
        "a",
        "em",
        "code",
    ]
    assert prose.find(".//details/h2").get("id") == "inside"
    contents = parse(site.html("/x")).iterfind(".//article/nav//a")
    assert [a.text for a in contents] == ["Use rsync with -n", "Note", "After an open tag"]


def test_the_title_counts_among_the_ids(site):
    site.page("x.md", "# Tool\n[Up](#tool)\n## Tool\n")
    site.build()
    assert re.findall(r'id="(tool[^"]*)"', site.html("/x")) == ["tool", "tool-1"]


def test_the_first_of_several_top_headings_is_no_title_if_the_page_has_one():
    body = read_markdown("# A\n# B", "pages/x.md", 1, has_title=True)
    assert (body.h1, [section.heading for section in body.sections]) == ("", ["A", "B"])
    assert read_markdown("# A\n## B", "pages/x.md", 1, has_title=True).h1 == "A"


def test_check_finds_a_link_to_an_id_of_the_earlier_rule(site):
    site.page("a.md", "# A\n[Old](#what-s-new) [New](#whats-new)\n## What's new")
    site.page("b.md", "# B\n[Before](a.md#what-s-new) [Now](a.md#whats-new)")
    output = site.run("check", expect=1).stdout
    assert "links to #what-s-new" in output
    assert "links to /a#what-s-new" in output
    assert "#whats-new" not in output


def test_a_logo_in_place_of_a_title_is_shown_once(site):
    assert len(built(site, "# ![Logo](https://a.org/l.png)\nText").findall(".//img")) == 1
