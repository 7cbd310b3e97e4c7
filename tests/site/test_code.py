"""Code is coloured, and stays letter for letter what was typed."""

import subprocess
import sys
from html import escape

import pytest
from pygments.lexers import get_all_lexers

from pagehook.project import limits
from pagehook.site.builder import Builder
from pagehook.site.html import lexing
from pagehook.site.html.code import Highlighter
from pagehook.site.prepare import prepare
from support import article, parse

CODE = "def f(): pass"


def blocks(site, address="/answers/one"):
    return list(parse(site.html(address)).iter("pre"))


def classes(block):
    return [span.get("class") for span in block.iter("span") if span.get("class")]


def highlighted(tmp_path, code, language="python"):
    html = f'<pre><code class="language-{language}">{escape(code, quote=False)}</code></pre>'
    return parse(Highlighter(tmp_path, "", lambda: None).highlight(html)).find(".//pre")


def test_every_usual_way_to_name_a_language(site):
    ways = [
        '<pre><code class="language-Python">{}</code></pre>',
        '<pre class="language-py line-numbers">{}</pre>',
        '<pre class="prettyprint lang-py">{}</pre>',
        '<pre class="wp-block-syntaxhighlighter-code brush: python; title: ;">{}</pre>',
        '<pre class="lang:python decode:true">{}</pre>',
        '<pre lang="python">{}</pre>',
        '<pre><code lang="python">{}</code></pre>',
        '<pre><code class="hljs python">{}</code></pre>',
        '<pre data-language="python"><code>{}</code></pre>',
        '<pre><code data-lang="python">{}</code></pre>',
        '<pre class="EnlighterJSRAW" data-enlighter-language="python">{}</pre>',
        '<pre class="sourceCode python3"><code>{}</code></pre>',
        '<pre class="src src-python">{}</pre>',
        '<div class="language-python"><pre><code>{}</code></pre></div>',
        '<div class="language-python highlighter-rouge"><div><pre>{}</pre></div></div>',
        '<div class="highlight highlight-source-python"><pre>{}</pre></div>',
        '<div class="highlight-python"><div class="highlight"><pre>{}</pre></div></div>',
        '\n[code language="python"]{}[/code]',
    ]
    fences = ["python", "py title=a.py", "python{1,3}", "{.python}", "{ .py }", "py,x", "py:a.py"]
    sections = [{"heading": "", "bodyHtml": way.format(CODE)} for way in ways]
    site.publish(article(copy={"title": "T", "sections": sections}))
    site.page("x.md", "# X\n" + "".join(f"```{info}\n{CODE}\n```\n" for info in fences))
    site.build()
    found = blocks(site) + blocks(site, "/x")
    for way, block in zip(ways + fences, found, strict=True):
        assert classes(block) == ["k", "nf", "k"], way
        assert "".join(block.itertext()).strip() == CODE
        assert block.get("tabindex") == "0"
        assert not any(part.get("style") or part.get("lang") for part in block.iter())


def test_nothing_is_guessed_and_no_text_can_bring_our_classes(site):
    openings = [
        "<pre>",
        '<pre class="language-nope">',
        '<pre lang="cs">',
        '<pre class="highlight">',
    ]
    body = "".join(f'{pre}#!/bin/sh\n<span class="k">if</span></pre>' for pre in openings)
    body += '<div data-lang="cs"><p>Text</p><pre>if (a) return 1;</pre></div>'
    site.publish(article(body=body + '<div class="table-scroll" role="group">a</div>'))
    site.build()
    assert [classes(block) for block in blocks(site)] == [[]] * 5
    assert not any(word in site.html("/answers/one") for word in ('"highlight', "table-scroll"))


def test_every_lexer_gives_back_what_was_typed(tmp_path):
    code = '\ufeff\n\n\t$ a = "<b>&amp;\xa0é" /* 😀 */  \n\f>>> <?x {{ 1 }} </pre>\n\n'
    for _, names, _, _ in list(get_all_lexers(plugins=False))[::7]:
        for name in (*names[:1], "console", "php"):
            assert "".join(highlighted(tmp_path, code, name).itertext()) == code, name


def test_the_authors_markup_and_first_blank_line_stay(site):
    code = '\n\n<mark>x = "a</mark>b" # c<br><a href="/y">if</a> y'
    site.publish(article(body=f'<pre class="language-python">{code}</pre>'))
    site.build()
    (block,) = blocks(site)
    assert "".join(block.itertext()) == '\nx = "ab" # cif y'
    assert (classes(block.find("mark")), classes(block.find("a"))) == (["o", "s2"], ["k"])


@pytest.mark.parametrize("code", ["echo $a;", "<p><?php echo $a; ?></p>"])
def test_php_with_and_without_its_opening(tmp_path, code):
    assert "nv" in classes(highlighted(tmp_path, code, "php"))


@pytest.mark.parametrize(
    ("code", "language"),
    [
        ("if a\n" * limits.CODE_IN_BLOCK, "python"),
        ("if " * limits.CODE_IN_LINE, "python"),
        ("int" + "\n" * 4000 + "?", "c"),
        ("/" + "[a\\/" * 100, "peg"),
        ("-" * 60 + "\n\x01", "jade"),
    ],
    ids=["block", "line", "blanks", "peg", "pug"],
)
def test_what_a_lexer_would_take_long_over_stays_plain(tmp_path, code, language):
    block = highlighted(tmp_path, code, language)
    assert (classes(block), "".join(block.itertext())) == ([], code)


def test_a_page_has_a_limit_too(site, monkeypatch):
    monkeypatch.setattr(limits, "CODE_IN_PAGE", 1200)
    site.page("x.md", "# X\n" + f"## A\n```py\n{CODE}\n```\n" * 3)
    site.build()
    assert [bool(classes(block)) for block in blocks(site, "/x")] == [True, True, False]


def test_much_code_holds_up_no_other_page_and_is_read_once(site, monkeypatch):
    text = "# X\n{}\n```py\n" + f"{CODE}\n" * 300 + "```\n"
    site.page("x.md", text.format("One"))
    site.publish(article(body=f'<pre class="language-py">{CODE}</pre>'))
    builder = Builder(site.folders, workers=1, live=True)
    assert builder.build().deferred == {"pages/x.md"}
    assert classes(blocks(site)[0])
    prepare(site.folders, "pages/x.md")
    with monkeypatch.context() as patch:
        patch.delattr(lexing, "runs_of")
        for word in ("One", "Two"):
            site.page("x.md", text.format(word))
            report = builder.build()
            assert (report.deferred, report.problems) == (set(), [])
    assert len(classes(blocks(site, "/x")[0])) == 900
    site.assert_equals_clean_build()


def test_a_site_without_a_language_to_colour_does_not_load_pygments(site):
    site.publish(article(body="<p><code>a</code></p><pre>b</pre>"))
    command = [sys.executable, "-X", "importtime", "-m", "pagehook.cli", "build"]
    done = subprocess.run(command, cwd=site.root, capture_output=True, text=True, check=True)
    assert "pagehook.site.html.code" in done.stderr
    assert "pygments" not in done.stderr
