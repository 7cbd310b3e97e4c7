import re
import time

import pytest

from pagehook.content.formats.markdown import read_html, read_markdown
from pagehook.content.model.article import Copy
from pagehook.project.problems import ContentError
from pagehook.site.html.shortcodes import unknown_shortcodes
from support import article, image, parse, text_of

TEMPLATES = {
    "note": '<aside class="note">{{ inner }}</aside>',
    "key": "<kbd>{{ inner }}</kbd>\n",
    "args": "<span>{% for k, v in args.items() %}[{{ k }}={{ v }}]{% endfor %}</span>",
    "forms/sign-up": '<form action="/join"><input name="{{ args.get(0, "mail") }}"></form>',
    "version": "1.2",
    "nothing": "",
    "raw": "<pre>{{ inner_text }}</pre>",
    "script": "<script>go()</script>",
}


@pytest.fixture
def shown(site):
    for name, text in TEMPLATES.items():
        site.write(f"templates/shortcodes/{name}.html", text)

    def build(text):
        site.page("answers/x.md", f"---\ntitle: T\ndate: 2026-01-01\n---\n{text}")
        site.build(errors=0)
        body = re.search(r'(?s)<div class="prose">(.*)</div>\s*</article>', site.html("/answers/x"))
        return re.sub(r'</?div>|<div class="table-scroll"[^>]*>|\n| tabindex="0"', "", body[1])

    return build


NOTE = '<aside class="note">{}</aside>'.format
CASES = {
    # Arguments
    '{{< args a "b c" `d "e"` >}}': "<p><span>[0=a][1=b c][2=d &#34;e&#34;]</span></p>",
    '{{<args x="a \\"b\\" >}}" y=1\n\n  z-z = "">}}': (
        "<p><span>[x=a &#34;b&#34; &gt;}}][y=1][z-z=]</span></p>"
    ),
    '{{% args "<b>*a*" /docs/ https://a.org/?b=c %}}': (
        "<p><span>[0=&lt;b&gt;*a*][1=/docs/][2=https://a.org/?b=c]</span></p>"
    ),
    '{{< args "{{ 1 + 1 }}" />}}': "<p><span>[0={{ 1 + 1 }}]</span></p>",
    # Blocks and running text
    "{{< forms/sign-up >}}": '<form action="/join"><input name="mail"></form>',
    "A\n{{< note >}}b{{< /note >}}\nC": f"<p>A</p>{NOTE('b')}<p>C</p>",
    "[{{< note />}}](/b)": f'<a href="/b">{NOTE("")}</a>',
    "{{< note >}}\na\n{{< /note >}}\n---": NOTE("<p>a</p>") + "<hr>",
    "{{< script >}}\n{{< nothing >}}": "<script>go()</script>",
    "Press {{< key >}}#{{< /key >}} in **{{< version >}}**.": (
        "<p>Press <kbd>#</kbd> in <strong>1.2</strong>.</p>"
    ),
    "|a|\n|-|\n|{{< args `b|c` >}}|": (
        "<table><thead><tr><th>a</th></tr></thead>"
        "<tbody><tr><td><span>[0=b|c]</span></td></tr></tbody></table>"
    ),
    "## New in {{< version >}}": '<h2 id="new-in-12">New in 1.2</h2>',
    "# Title {{< version >}}\nText": "1.2<p>Text</p>",
    "[a](https://a.org/{{< version >}}/b)": '<p><a href="https://a.org/1.2/b">a</a></p>',
    # Inner text
    '{{< note >}}\n*a* <b onclick="x()">b</b>\n\n<script>x()</script>\n\n## C\n{{< /note >}}': NOTE(
        '<p><em>a</em> <b>b</b></p><h2 id="c">C</h2>'
    ),
    "{{% note %}}\n    {{< note >}}\n    a\n\n    b\n    {{</ note >}}\n{{% /note %}}": NOTE(
        NOTE("<p>a</p><p>b</p>")
    ),
    "{{< note />}} {{< note >}}[a]{{< /note >}}\n\n[a]: https://a.org": (
        NOTE("") + " " + NOTE('<a href="https://a.org">a</a>')
    ),
    "> {{< note >}}\n> a\n>\n> b\n> {{< /note >}}": (
        f"<blockquote>{NOTE('<p>a</p><p>b</p>')}</blockquote>"
    ),
    "1. a\n   {{< note >}}\n   b\n\n   c\n   {{< /note >}}\n2. d": (
        f"<ol><li>a{NOTE('<p>b</p><p>c</p>')}</li><li>d</li></ol>"
    ),
    "{{< raw >}}a --> *b*{{< /raw >}}": "<pre>a --&gt; *b*</pre>",
    # As typed
    "`{{< note >}}` <code>{{<version>}}</code><!-- {{< note >}} -->": (
        "<p><code>{{&lt; note &gt;}}</code> <code>{{&lt;version&gt;}}</code></p>"
    ),
    "> ```\n> {{< args\n>  a >}}{{</* b */>}}\n> ```\n\n    {{< version >}}": (
        "<blockquote><pre><code>{{&lt; args a &gt;}}{{&lt; b &gt;}}</code></pre></blockquote>"
        "<pre><code>{{&lt; version &gt;}}</code></pre>"
    ),
    "{{< note >}}`{{< /note >}}`{{< /note >}}": NOTE("<code>{{&lt; /note &gt;}}</code>"),
    "{{< note >}}\n~~~\na\n\n{{< /note >}}\n~~~\n{{< /note >}}": NOTE(
        "<pre><code>a{{&lt; /note &gt;}}</code></pre>"
    ),
    "`a`\n\n{{< key >}}`b {{< version >}}\n{{< /key >}}`{{< /key >}}": (
        "<p><code>a</code></p>"
        "<p><kbd><code>b {{&lt; version &gt;}} {{&lt; /key &gt;}}</code></kbd></p>"
    ),
    "{{</* version *a* */>}} {{%/* /b */%}}": "<p>{{&lt; version *a* &gt;}} {{% /b %}}</p>",
    "{{<odd a=*b*>}}*c*{{</odd>}} {{< /note >}}": (
        "<p>{{&lt;odd a=*b*&gt;}}<em>c</em>{{&lt;/odd&gt;}} {{&lt; /note &gt;}}</p>"
    ),
    "{{< odd >}}\na\n{{< /odd >}}": "<p>{{&lt; odd &gt;}}</p><p>a</p><p>{{&lt; /odd &gt;}}</p>",
}


def test_each_way_to_write_a_shortcode(shown):
    assert {text: shown(text) for text in CASES} == CASES


def test_a_footnote_in_the_inner_text_is_one_of_the_page(shown):
    html = shown("{{< note >}}\nA[^a]\n{{< /note >}}\n\nB[^b]\n\n[^b]: Two\n[^a]: One")
    assert text_of(parse(html)).replace("↩︎", "") == "A[1]B[2]One Two "


def test_a_footnote_that_a_shortcode_defines_inside_another_is_explained():
    with pytest.raises(ContentError, match="footnote is defined inside another"):
        read_markdown("A[^a]\n\n[^a]: {{< note >}}\n[^b]: c\n{{< /note >}}", "pages/a.md", 1)


def test_the_built_in_ones(site, shown):
    site.page("answers/my photo.jpg", image(600, 300))
    figure, video = parse(
        shown(
            '{{< figure src="my photo.jpg" caption="A *b*" attr=Ada attrlink="https://a.org" '
            'link=" JavaScript:x()" class=`"><i>` >}}\n{{< youtube id="a\\"b" start=5 >}}'
        )
    ).iter("figure")
    assert figure.get("class") == '"><i>'
    assert [a.get("href") for a in figure.iter("a")] == ["https://a.org"]
    picture = figure.find("img").attrib
    assert picture.pop("srcset").endswith("-600.webp 600w")
    assert picture == {
        "sizes": "(min-width: 600px) 600px, 100vw",
        "src": "/answers/my%20photo.jpg",
        "alt": "A b",
        "width": "600",
        "height": "300",
        "loading": "lazy",
    }
    assert figure.find("figcaption/em").text == "b"
    assert (site.output / "answers/my photo.jpg").exists()
    cover = parse(video.find("iframe").get("srcdoc"))
    player = "https://www.youtube-nocookie.com/embed/a%22b?start=5&autoplay=1"
    assert cover.find(".//a").get("href") == player
    assert not any(element.get("src") for element in cover.iter())
    site.write("templates/shortcodes/youtube.html", "Mine")
    assert shown("{{< youtube a >}}") == "<p>Mine</p>"


def test_files_in_arguments_and_output_are_published(site, shown):
    site.configure(base_url="https://example.com/news")
    site.write(
        "templates/shortcodes/chart.html",
        '<canvas data-file="{{ args[0] }}"></canvas><video poster="p.svg"></video>'
        "<script>draw({{ href(args[1])|tojson }})</script>",
    )
    for name in ("answers/a.csv", "b.geojson", "answers/p.svg", "answers/c.txt", "answers/d.txt"):
        site.page(name, "data")
    html = shown("{{< chart a.csv ../b.geojson c.txt >}} {{< odd d.txt >}}")
    for url in ("answers/a.csv", "b.geojson", "answers/p.svg"):
        assert f'"/news/{url}"' in html
    published = {path.name for path in site.output.rglob("*")}
    assert {"a.csv", "b.geojson", "p.svg", "c.txt"} <= published
    assert "d.txt" not in published


def test_delivered_and_json_text_runs_no_shortcode(site, shown):
    text = "{{< script >}}"
    stored = read_markdown(text, "pages/answers/x.md", 5).sections[0].body_html
    site.publish(article(body=f"<p>{text}</p>{stored}"))
    own = {"title": "J", "sections": [{"bodyHtml": stored, "heading": "", "headingHtml": stored}]}
    site.write("content/articles/own.json", {"path": "/answers/own", "copy": own})
    assert "go()" in shown(text)
    assert "go()" not in site.html("/answers/one") + site.html("/answers/own") + shown(stored)
    assert text in text_of(parse(site.html("/answers/one")))


def test_a_change_of_template_reaches_the_page_and_the_feed(site, shown):
    assert "{{&lt; late &gt;}}" in shown("Text {{< late >}}")
    for text in ("First", "Second"):
        template = site.write("templates/shortcodes/late.html", text)
        site.build()
        assert f"Text {text}" in site.html("/answers/x")
        assert f"Text {text}" in site.read("feed.xml")
    template.write_text("\n{{ args.missing }}")
    [error] = site.build(errors=1).errors
    assert (error.file, error.line) == ("templates/shortcodes/late.html", 2)
    assert "content/pages/answers/x.md:5" in error.message
    assert "Second" in site.html("/answers/x")
    template.unlink()
    site.build()
    assert "{{&lt; late &gt;}}" in site.html("/answers/x")
    site.assert_equals_clean_build()


def test_no_placeholder_shows_anywhere(site, shown):
    shown(
        "{{< raw >}}\nA --> B\n{{< /raw >}}\n\nPress {{< key >}}Q{{< /key >}}.\n## {{< version >}}"
    )
    assert '<meta name="description" content="Press Q.">' in site.html("/answers/x")
    for path in site.output.rglob("*"):
        if path.suffix in (".html", ".xml", ".txt"):
            assert not re.search(r"ph-call|ph[0-9a-f]{12}n|\{\{", path.read_text()), path


def test_unknown_ones_are_listed_with_their_lines():
    text = "`{{< a >}}`\n\n{{< note\n>}}\n\n{{< b >}}\n{{< /note >}}\n## {{< c >}}\n{{< /d >}}"
    body = read_markdown(text, "pages/x.md", 11)
    copy, known = Copy(sections=body.sections), {"shortcodes/note.html"}
    problems = unknown_shortcodes(copy, "content/pages/x.md", known)
    assert [problem.line for problem in problems] == [16, 18, 19]
    assert "templates/shortcodes/b.html" in problems[0].message
    assert unknown_shortcodes(copy, "content/articles/x.json", known) == []


def test_a_page_knows_whether_it_uses_one():
    assert read_markdown("{{< a >}}", "pages/x.md", 1).has_shortcodes
    assert read_html("<p>{{< a >}}</p>", "pages/x.html").has_shortcodes
    assert not read_markdown("`{{< a >}}` {{</* a */>}}", "pages/x.md", 1).has_shortcodes
    assert not read_html("<pre>{{< a >}}</pre>", "pages/x.html").has_shortcodes


@pytest.mark.parametrize(
    "text",
    [
        "{{< a >}}" * 100_000,
        "{{< a >}}" * 30 + "{{< /a >}}" * 30,
        '[a]: {{< a "' + "b" * 900_000 + '" >}}\n\n' + "[a] " * 9000,
    ],
    ids=["many", "deep", "repeated"],
)
def test_too_much_is_refused_in_seconds(site, text):
    site.write("content/pages/slow.md", f"# T\n{text}")
    start = time.process_time()
    [error] = site.build(errors=1).errors
    assert "shortcodes" in error.message
    assert time.process_time() - start < 10
