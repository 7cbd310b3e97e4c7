"""What other software emits, through both the repair and nh3."""

import json
import re
import time
from html import escape

import pytest

from pagehook.content.html.cards import RULES, SIGN_UP_FORMS
from pagehook.content.html.formulas import WRAPPERS
from pagehook.content.html.opening import opening_of
from pagehook.content.html.repair import Repair
from pagehook.content.html.signs import needs_rewriting
from pagehook.content.model.html_limits import check_html
from pagehook.project.problems import ContentError
from pagehook.site.html.removals import removed_from
from pagehook.site.html.repair import repaired
from pagehook.site.html.sanitise import Sanitiser

A = '<img src="/a.jpg" alt="">'
BLANK = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
HALF = "<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>"


def shown(html):
    """Without what the sanitiser always adds, and without the newlines beside tags."""
    cleaned = Sanitiser().clean(repaired(html).html)
    cleaned = re.sub(r' (?:loading="lazy"|tabindex="0"|controls="")', "", cleaned)
    return re.sub(r"(?<=>)\n+|\n+(?=<)", "", cleaned).strip()


def word_item(level, marker, text, series="l0"):
    return (
        f"<p class=MsoListParagraph style='mso-list:{series} level{level} lfo1'>"
        f"<![if !supportLists]><span><span style='mso-list:Ignore'>{marker}<span>&nbsp; </span>"
        f"</span></span><![endif]>{text}<o:p></o:p></p>\n\n"
    )


CLASSIC = [
    ("One\n\nTwo\nlines", "<p>One</p><p>Two<br>lines</p>"),
    ("One\r\n\r\nTwo\r\nlines\r\n", "<p>One</p><p>Two<br>lines</p>"),
    ("<b>Eggs</b>\n<i>Milk</i>", "<p><b>Eggs</b><br><i>Milk</i></p>"),
    ("One<br />\nline\n \nTwo", "<p>One<br>line</p><p>Two</p>"),
    ("<h2>T</h2>\nOne\nline", "<h2>T</h2><p>One<br>line</p>"),
    ("<em>One\n\nTwo</em> end", "<p><em>One</em></p><p><em>Two</em> end</p>"),
    ("<blockquote>One\n\nTwo</blockquote>", "<blockquote><p>One</p><p>Two</p></blockquote>"),
    ("A\n\n<ul>\n<li>b\nc</li>\n</ul>", "<p>A</p><ul><li>b<br>c</li></ul>"),
    ("A\n\n<pre>b\n\nc\nd</pre>\nE", "<p>A</p><pre>b\n\nc\nd</pre><p>E</p>"),
    ("A\n\n<!--more-->\n\nB\n\n<!--nextpage-->\n\n&nbsp;\n\nC", "<p>A</p><p>B</p><p>C</p>"),
    ("<p>Own\nline</p>\n<p>Own</p>\nA\n\nB", "<p>Own\nline</p><p>Own</p><p>A</p><p>B</p>"),
    (
        "A\n\nhttps://v.example/1",
        '<p>A</p><p><a href="https://v.example/1">https://v.example/1</a></p>',
    ),
    ("https://v.example/1", '<a href="https://v.example/1">https://v.example/1</a>'),
    ("[embed]https://v.example/1[/embed]", '<a href="https://v.example/1">https://v.example/1</a>'),
    (
        f'[caption id="c" align="alignleft"]<a href="/a">{A}</a> A <i>bell</i>[/caption]Text\n\nB',
        f'<figure id="c" class="alignleft"><a href="/a">{A}</a><figcaption>A <i>bell</i>'
        "</figcaption></figure><p>Text</p><p>B</p>",
    ),
    (
        f'[caption caption="Old [1]"]{A}[/caption]',
        f"<figure>{A}<figcaption>Old [1]</figcaption></figure>",
    ),
    (
        f"<p>[caption width=&#8221;3&#8243;]{A} B[/caption]</p>",
        f"<figure>{A}<figcaption>B</figcaption></figure>",
    ),
    ('[audio mp3="/a.mp3"][/audio]', '<audio><source src="/a.mp3"></audio>'),
    (
        '[video src="/a.mp4" poster="/a.jpg"]',
        '<video poster="/a.jpg"><source src="/a.mp4"></video>',
    ),
    (
        '[sourcecode language="c"]\n#include <a.h>\n\nx[code] &amp; y\n[/sourcecode]',
        '<pre><code class="language-c">#include &lt;a.h&gt;\n\nx[code] &amp;amp; y</code></pre>',
    ),
    ("[code]\na &lt; b\n[/code]", "<pre><code>a &lt; b</code></pre>"),
    ('A\n\n[gallery ids="1,2"]\n\nB', "<p>A</p><p>B</p>"),
    ('<p>Hi <img class="wp-smiley" src="/s.png" alt="🙂"></p>', "<p>Hi 🙂</p>"),
    ('<pre class="brush: php">a</pre>', '<pre class="language-php">a</pre>'),
    (
        f'<div class="wp-caption alignright">{A}<p class="wp-caption-text">B</p></div>',
        f'<figure class="alignright">{A}<figcaption>B</figcaption></figure>',
    ),
]
BLOCKS = [
    (
        '<div class="wp-block-cover" style="background-image:url(/a.jpg)"><p>B</p></div>',
        f'<div class="box">{A}<p>B</p></div>',
    ),
    (f'<div style="background-image:url(/a.jpg)">{A}</div>', f"<div>{A}</div>"),
    ('<p class="has-text-align-center">A</p>', '<p style="text-align:center">A</p>'),
    (
        f'<figure class="wp-block-gallery columns-2">{A}</figure>',
        f'<figure class="columns-2 gallery">{A}</figure>',
    ),
    (
        '<div class="wp-block-columns"><div class="wp-block-column">A</div></div>',
        '<div class="columns"><div>A</div></div>',
    ),
    (
        '<a href="/f">File</a><a href="/f" class="wp-block-file__button" download>Get</a>',
        '<a href="/f">File</a> <a href="/f" class="link-button">Get</a>',
    ),
    ('<p>A</p><div style="height:9px" class="wp-block-spacer"></div>', "<p>A</p>"),
    (
        f'<div class="has-media-on-the-right"><figure>{A}</figure><p>B</p></div>',
        f"<div><p>B</p><figure>{A}</figure></div>",
    ),
    ('<pre class="wp-block-verse">A\n B</pre>', '<pre class="verse">A\n B</pre>'),
    (
        '<div class="wp-block-embed__wrapper">\nhttps://v.example/?a&amp;b\n</div>',
        '<div><a href="https://v.example/?a&amp;b">https://v.example/?a&amp;b</a></div>',
    ),
    ('<ol style="list-style-type:lower-roman"><li>A</li></ol>', '<ol type="i"><li>A</li></ol>'),
]
CARDS = [
    (
        '<div class="kg-toggle-card"><div class="kg-toggle-heading"><h4>Q</h4><button '
        'class="kg-toggle-card-icon"><svg></svg></button></div><div><p>A</p></div></div>',
        "<details><summary><h4>Q</h4></summary><div><p>A</p></div></details>",
    ),
    (
        '<audio src="/a.mp3"></audio><div class="kg-audio-player"><span>0:00</span>'
        '<input type="range"><button>1×</button></div>',
        '<audio src="/a.mp3"></audio>',
    ),
    (
        '<figure class="kg-video-card" data-kg-thumbnail="/a.jpg" data-kg-custom-thumbnail="">'
        '<video src="/a.mp4" poster="https://img.spacergif.org/s.png"></video>'
        '<div class="kg-video-player-container">0:00</div></figure>',
        '<figure><video src="/a.mp4" poster="/a.jpg"></video></figure>',
    ),
    (
        '<div class="kg-callout-card"><div class="kg-callout-emoji">💡</div>'
        '<div class="kg-callout-text">Tip</div></div>',
        '<div class="box">💡 Tip</div>',
    ),
    (
        '<div class="kg-bookmark-metadata"><img class="kg-bookmark-icon" src="/i.png">'
        "<span>Site</span><span>Ada</span></div>",
        "<div>Site · Ada</div>",
    ),
    (
        '<span class="kg-product-card-rating-active kg-product-card-rating-star"><svg></svg></span>'
        '<span class="kg-product-card-rating-star"><svg></svg></span>',
        "★☆",
    ),
    (
        '<div class="image-gallery-embed" data-attrs="'
        + escape(json.dumps({"gallery": {"images": [{"src": "/a.jpg"}]}}))
        + '"></div>',
        f'<figure class="gallery">{A}</figure>',
    ),
]
WORD_PROCESSORS = [
    (
        '<b style="font-weight:normal" id="docs-internal-guid-1"><p><span style="font-weight:400">'
        'A </span><span style="font-weight:700;font-style:italic">b</span></p><br><p>x<span '
        'style="font-size:.6em;vertical-align:super">2</span></p></b>',
        "<p>A <strong><em>b</em></strong></p><p>x<sup>2</sup></p>",
    ),
    (
        "<html><head><title>T</title><style>@import url(x);.c1{font-weight:700}.c2{text-decoration:"
        'line-through}.c3{text-decoration:underline}</style></head><body class="doc-content">'
        '<h2><span class="c1">H</span></h2><p><span class="c1 c2">a</span><span class="c3">'
        '<a href="https://www.google.com/url?q=https://e.example/?a%3D1&amp;sa=D">b</a></span>'
        '<span class="c3">c</span></p><p><span></span></p>'
        '<h3 id="h.1"><span></span></h3></body></html>',
        '<h2>H</h2><p><strong><s>a</s></strong><a href="https://e.example/?a=1">b</a><u>c</u></p>',
    ),
    (
        '<ul><li style="font-weight:700"><span style="font-weight:400">A</span></li>'
        "<ul><li>B</li></ul></ul>",
        "<ul><li>A<ul><li>B</li></ul></li></ul>",
    ),
    (
        '<ol class="lst-kix_a-0" start="1"><li>A</li></ol><ul class="lst-kix_a-1"><li>B</li></ul>'
        '<ol class="lst-kix_a-0" start="2"><li>C</li></ol>',
        "<ol><li>A<ul><li>B</li></ul></li><li>C</li></ol>",
    ),
    (
        word_item(1, "3.", "A")
        + word_item(2, "o", "B")
        + word_item(1, "4.", "C")
        + word_item(1, "iv)", "D", "l1"),
        '<ol start="3"><li>A<ul><li>B</li></ul></li><li>C</li></ol>'
        '<ol type="i" start="4"><li>D</li></ol>',
    ),
    (
        '<p class="MsoListParagraph"><!--[if !supportLists]-->·  <!--[endif]-->A</p>',
        "<ul><li>A</li></ul>",
    ),
    (
        "<p class=MsoNormal>Hard\nwrapped<o:p></o:p></p>\n\n"
        "<p class=MsoNormal><o:p>&nbsp;</o:p></p>",
        "<p>Hard\nwrapped</p>",
    ),
    (
        '<!--[if gte vml 1]><v:shape><v:imagedata src="/b.png"/></v:shape><![endif]-->'
        '<![if !vml]><img src="/a.jpg" v:shapes="x"><![endif]>',
        A,
    ),
    (
        '<p>A<a href="#_ftn1" name="_ftnref1"><span class=MsoFootnoteReference><span '
        "class=MsoFootnoteReference>[1]</span></span></a></p>",
        '<p>A<a href="#_ftn1" id="_ftnref1"><sup>[1]</sup></a></p>',
    ),
]
LAZY = [
    *(
        (f'<img src="{BLANK}" {name}="/a.jpg">', A)
        for name in ("data-src", "data-lazy-src", "data-original")
    ),
    ('<img src="/tiny.jpg" data-src="/a.jpg">', A),
    ('<img src="/a.jpg" data-dark-src="/b.jpg">', A),
    (f'<img src="{BLANK}" alt="" data-srcset="/s.jpg 300w, /a.jpg 1000w,/m.jpg 600w">', A),
    ('<img srcset="/w_1,h_2/a.jpg 2x, /b.jpg">', '<img src="/w_1,h_2/a.jpg" alt="">'),
    (f'<img src="{BLANK}" data-src="/a.jpg"><noscript>{A}</noscript>', A),
    (f'<noscript>{A}</noscript><img data-src="/a.jpg">', A),
    (f'<img src="/blank.gif"><noscript>{A}</noscript>', A),
    (f'<img src="/a.jpg?w=20"><img><noscript>{A}</noscript>', A),
    (f'<img src="/b.jpg" alt=""><noscript>{A}</noscript>', f'<img src="/b.jpg" alt=""> {A}'),
    (f'<picture><source type="image/webp" srcset="/a.webp">{A}</picture>', A),
    ('<div data-bg="/a.jpg"></div>', f"<div>{A}</div>"),
    (
        '<iframe src="about:blank" data-src="//www.youtube.com/embed/abcdefghijk" title="V">'
        '</iframe><noscript><iframe src="//www.youtube.com/embed/abcdefghijk"></iframe>'
        "</noscript>",
        '<a href="https://www.youtube.com/watch?v=abcdefghijk" class="video-link">V</a>',
    ),
    ('<p>A<img src="https://t.example/p" width="1" height="1" alt=""></p>', "<p>A</p>"),
]
FORMULAS = [
    (
        f'<span class="katex"><span class="katex-mathml">{HALF}</span>'
        '<span class="katex-html" aria-hidden="true">21</span></span>',
        HALF,
    ),
    (
        f"<mjx-container><svg></svg><mjx-assistive-mml>{HALF}</mjx-assistive-mml></mjx-container>",
        HALF,
    ),
    (f'<span class="mwe-math-element"><span style="display:none">{HALF}</span>{A}</span>', HALF),
    (
        f'<span class="MathJax" data-mathml="{escape(HALF)}">12</span>'
        '<script type="math/tex">x</script>',
        HALF,
    ),
    ('<span class="MathJax">12</span><script type="math/tex">1/2</script>', "<code>1/2</code>"),
    (
        '<math><mi mathvariant="double-struck">R</mi><mi mathvariant="bold">v</mi></math>',
        '<math><mi mathvariant="double-struck">ℝ</mi><mi mathvariant="bold">𝐯</mi></math>',
    ),
    ('<script type="math/tex">a<b</script>', "<code>a&lt;b</code>"),
    (HALF.replace("<m", "<mml:m").replace("</m", "</mml:m"), HALF),
    (
        "<math><semantics><mi>x</mi><annotation>\\x</annotation></semantics></math>",
        "<math><semantics><mi>x</mi></semantics></math>",
    ),
    (
        "<math><mfenced><mi>x</mi><mi>y</mi></mfenced></math>",
        "<math><mrow><mo>(</mo><mi>x</mi><mo>,</mo><mi>y</mi><mo>)</mo></mrow></math>",
    ),
]
BY_HAND = [
    ("<center>A</center>", '<div style="text-align:center">A</div>'),
    ('<h1 align="center">A</h1>', '<h2 style="text-align:center">A</h2>'),
    ('<img align="right" src="/a.jpg">', '<img src="/a.jpg" alt="" class="alignright">'),
    ('<img src="/a.jpg" style="width:50%">', '<img src="/a.jpg" alt="" width="50%">'),
    ('<a name="top"></a>', '<a id="top"></a>'),
    ("<p>At <x-time>noon</x-time>.</p>", "<p>At noon.</p>"),
    ('<p><span style="display:block">A</span>B</p>', "<p>A B</p>"),
    (
        "<p>Set the <title> first. <i>Then</i> save.</p>",
        "<p>Set the &lt;title&gt; first. <i>Then</i> save.</p>",
    ),
    (
        '<a href="/x"><i class="icon"></i><span class="sr-only">Feed</span></a>',
        '<a href="/x"><i></i>Feed</a>',
    ),
]


@pytest.mark.parametrize(
    ("html", "expected"), [*CLASSIC, *BLOCKS, *CARDS, *WORD_PROCESSORS, *LAZY, *FORMULAS, *BY_HAND]
)
def test_the_meaning_is_kept_and_check_raises_no_alarm(html, expected):
    assert shown(html) == expected
    assert removed_from(html, repaired(html)) <= {
        name for name in ("[gallery]", "<iframe>", "<x-time>") if name[:-1] in html
    }


@pytest.mark.parametrize(
    "html",
    [
        HALF,
        "<p>Soft\nbreak <em>and</em>\nmore</p>\n<ul>\n<li>One\nitem</li>\n</ul>",
        "<div>\nRaw\nblock\n</div>\n<p>A</p>",
        "<div>\n  Laid out\n\n  by hand\n</div>",
        "<h2>A</h2>\n<p>B</p>\n<ul>\n<li>\n<h3>C</h3>\nTight\nitem</li>\n</ul>",
        '<a href="/a">\nLone\ntag\n</a>',
        '<pre><code class="language-sh">a\n\nb\n[gallery ids="1"]\n</code></pre>',
        "<p>A [video] of a [caption], [code] and [/code]; <code>[embed]/a[/embed]</code></p>",
        '<p>[[gallery ids="1"]] [contact-form id="1"]</p>',
        '<p><kbd>K</kbd> <abbr title="T">t</abbr> <mark>m</mark></p><dl><dt>A</dt><dd>B</dd></dl>',
        '<video loop=""><track src="/a.vtt" kind="captions" srclang="en" label="English"></video>',
        f'<picture><source media="(min-width: 9px)" srcset="/b.jpg 1x, /c.jpg 2x">{A}</picture>',
    ],
)
def test_sound_html_is_the_same_with_and_without_a_repair(html):
    assert Sanitiser().clean(Repair(html).html) == Sanitiser().clean(html)
    assert shown(html) == re.sub(r"(?<=>)\n+|\n+(?=<)", "", html)


def test_a_scrap_of_rendered_markdown_gets_no_paragraphs():
    assert Repair("One\nline", rendered=True).html == "One\nline"


@pytest.mark.parametrize(
    ("hidden", "reported"),
    [
        ("<p hidden>Secret</p>", "hidden text"),
        ('<DIV STYLE="color:red; DISPLAY : None !important"><p>Secret</p></DIV>', "hidden text"),
        ('<font style="visibility:hidden">Secret</font>', "hidden text"),
        ('<p class="d-none">Secret</p>', "hidden text"),
        ('<style>.x{display:none}</style><p class="x">Secret</p>', "hidden text"),
        ('<span class="katex" hidden><math><mi>Secret</mi></math></span>', "hidden text"),
        ("<dialog>Secret</dialog>", "hidden text"),
        ("<p><span style='mso-hide:all'>Secret</span></p>", "hidden text"),
        ('<p><span class="screen-reader-text">Secret</span></p>', None),
        ("<noscript>Secret needs JavaScript</noscript>", None),
        ('<div class="kg-signup-card"><h2>Secret</h2></div>', "<form>"),
        ("<!--members-only--><p>Secret</p>", "text for members only"),
        (
            '<!--kg-gated-block:begin nonMember:false memberSegment:"" --><p>Secret</p>'
            "<!--kg-gated-block:end-->",
            "text for members only",
        ),
        (
            "<div style='mso-element:comment'><p>Secret</p></div>",
            "a reviewer's comments or deletions",
        ),
        (
            '<div><p><a href="#cmnt_ref1">[a]</a>Secret</p></div>',
            "a reviewer's comments or deletions",
        ),
    ],
)
def test_what_was_hidden_is_in_neither_the_page_nor_its_opening(hidden, reported):
    html = f"<p>Open</p>{hidden}"
    assert shown(html) == "<p>Open</p>"
    assert "Secret" not in opening_of(html)
    assert removed_from(html, repaired(html)) - {"<style>"} == ({reported} if reported else set())


@pytest.mark.parametrize(
    "html",
    [
        '<p hidden="until-found">Shown</p>',
        '<p class="hidden md:block">Shown</p>',
        '<p aria-hidden="true">Shown</p>',
        '<style>@media print{.x{display:none}}</style><p class="x">Shown</p>',
        '<style media="print">.x{display:none}</style><p class="x">Shown</p>',
        '<style>.x{display:none}.y{display:block}</style><p class="y x">Shown</p>',
        '<style>.tab{display:none}.tab.on{display:block}</style><p class="tab">Shown</p>',
    ],
)
def test_what_a_reader_could_get_to_see_stays(html):
    assert shown(html) == "<p>Shown</p>"


@pytest.mark.parametrize(
    ("html", "lost"),
    [
        ('<center><a href="javascript:x" onclick="y">A</a></center>', {"<a href>", "<a onclick>"}),
        ('<p style="color:red;margin:0">A</p>', {"<p style>"}),
        ("<center><a HREF = javascript:x>A</a></center>", {"<a href>"}),
        (
            '<p title="<p>a > b" onclick="y">1 < 2 <b onblur="z">"</b>',
            {"<p onclick>", "<b onblur>"},
        ),
        ('<!-- <p> <b onclick="y"> --><p>1 < 2 <a href="javascript:x">A</a></p>', {"<a href>"}),
        ('<img src="file:///C:/a.png">', {"<img>"}),
        ('<svg><path id="p" d=""/></svg><script>x</script>', {"<svg>", "<script>"}),
        ("<form><input><button>Go</button></form>", {"<form>", "<input>", "<button>"}),
        ('<p id="ph-faq">A</p><p id="a">B</p><p id="a">C</p>', {"<p id>"}),
        ('<!-- wp:latest-posts {"a":1} /-->', {"a wp:latest-posts block"}),
        ('<a href="/a" target="_blank" data-x="1" aria-label="A">A</a>', set()),
    ],
)
def test_check_names_what_a_reader_would_miss(html, lost):
    assert removed_from(html, repaired(html)) == lost


@pytest.mark.parametrize(
    "html",
    [
        '<h3 id="a">A</h3>\n<p>Soft\nbreak [1]</p>\n'
        '<pre><code class="language-c">a\n\nb</code></pre>',
        f'<table>\n<tr>\n<td style="text-align:right">{A}</td>\n</tr>\n</table>\n',
        '<!-- wp:heading -->\n<h2 class="wp-block-heading">A</h2>\n<!-- /wp:heading -->'
        "\n\n<p>B</p>",
    ],
)
def test_plain_html_costs_no_repair(html):
    assert not needs_rewriting(html)


def test_every_class_with_a_rule_gets_a_repair():
    names = [*RULES, *SIGN_UP_FORMS, *WRAPPERS]
    assert [name for name in names if not needs_rewriting(f'<div class="{name}"></div>')] == []


@pytest.mark.parametrize(
    "piece",
    [
        "[caption ",
        "[code]",
        '[video a="',
        "[embed]x",
        "\n",
        "a\n",
        "<![if !supportLists]>",
        "<pre",
        "<!-- wp:a {",
    ],
)
def test_time_grows_no_faster_than_the_text(piece):
    html = f"<center>A</center>\n\nB{piece * (150_000 // len(piece))}[/embed]"
    started = time.process_time()
    shown(html)
    assert time.process_time() - started < 3


def test_emphasis_around_many_paragraphs_does_not_multiply_the_text():
    html = f'A\n\n<i title="{"t" * 5000}">{"<b>" * 100}' + "word\n\n" * 500
    assert len(Repair(html).html) < 5 * len(html)


def test_a_formula_is_not_taken_for_deep_html():
    check_html([f"<math>{'<mspace/>' * 300}</math>"])


def test_html_that_only_a_parser_finds_deep_is_refused():
    with pytest.raises(ContentError, match="nested more than"):
        Repair("".join(f"<p><font size={size}>A" for size in range(400)))
