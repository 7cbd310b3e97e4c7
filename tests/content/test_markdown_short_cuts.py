"""Whatever the text, the short cuts give what the parser's own rules would."""

import random
import time
from functools import cache

import pytest
from markdown_it import MarkdownIt

from pagehook.content.formats import markdown_parser
from pagehook.content.formats.markdown import read_markdown
from pagehook.content.formats.markdown_parser import Markdown
from pagehook.content.formats.markdown_rules import shapes
from pagehook.content.formats.markdown_rules.shapes import html_by_shapes

WORDS = ["a", "word", "é", "1", "10", "snake_case", "x.", "(y)", '"q"', "it's", "a-b", "5 > 4"]
MARKS = [
    *"*_`[]()<>!^~{}&#@:;|\\\"'.,=+-/ \t\n\xa0\x0b\x0c\x1c\x85\u2028\u3000中，。한Ⓐ²€",
    *("**", "__", "***", "``", "~~", "  \n", " \n", "\n ", "\\*", "\\\n", "\\ ", "![", "^[", "]("),
    *("&amp;", "&lt;", "&nbsp;", "&nope;", "&#35;", "&commat;", "&ast;", "<b>", "</a>", "<a x>"),
    *("www.a.org", "https://a.org/b_c", "://", "a@b.org", "[^1]", "[r]", "[ ] ", "{#i}", "{: .c}"),
]
PIECES = [
    *MARKS,
    *WORDS,
    *("[a](/b)", "](/u)", "](/é)", '](/u "t")', "*a*", "`a`", "_a_", "**a**", "`<a>`", "/", "{0}"),
    *("gap0w", "gap1u", "&#103;ap0w"),
]
URL_PARTS = [
    *("/", "//", "a", "B.md", "https://", "http://", "a.org", "a..b", "-", "é", "%20", "%2", "#"),
    *("?", "&amp;", "&", "=", ":", ":80", "@", "*", "_", "`", '"', "'", ";", "javascript:", "."),
    *("(", ")", ' "t"', "\\", "[", "]", "~", "+", ",", "!", "\xa0", "x" * 70),
]
STARTS = [
    *("- ", "* ", "+ ", "1. ", "2. ", "10. ", "1) ", "-", "-\t", "-  ", "  - ", " ", "  ", "   "),
    *("    ", "\t", "> ", "# ", "## ", ": ", "| ", "[r]: ", "[^1]: ", "- [x] "),
]
LINES = ["", "", "", " ", "\t", "---", "===", "```", "~~~", "-|-", "* * *", "<div>", "-", "1."]
LINES += ["> =", "  - ", "a|b", "{#i}", "[r]: /u"]


def url(rng):
    return "".join(rng.choices(URL_PARTS, k=rng.randrange(6)))


def spans(rng, noise, depth=0):
    parts = []
    for _ in range(rng.randint(1, 3)):
        if rng.random() < noise:
            parts.append(rng.choice(MARKS))
        elif depth > 2 or rng.random() < 0.6:
            parts.append(rng.choice(WORDS))
        else:
            inner, mark = spans(rng, noise, depth + 1), rng.choice(["*", "**", "_", "`", "", ""])
            parts.append(f"{mark}{inner}{mark}" if mark else f"[{inner}]({url(rng)})")
    return rng.choice([" ", " ", ""]).join(parts)


def page(rng):
    noise, usual = rng.choice([0, 0.05, 0.3]), rng.choice(["", "", "- ", "1. ", "* "])
    lines = [
        rng.choice(LINES)
        if rng.random() < 0.25
        else (rng.choice([*STARTS, ""]) if rng.random() < 0.25 else usual) + spans(rng, noise)
        for _ in range(rng.randint(1, 5))
    ]
    return "\n".join(lines) + rng.choice(["", "\n", "\n\n"])


def paragraph(rng):
    return "".join(rng.choices(rng.sample(PIECES, 8), k=rng.randint(1, 8)))


unhurried = cache(markdown_parser._parser)


def with_every_rule(syntax, is_short):
    """Asked at every line and mark, as the library does."""
    names = ("www", "tildes", "footnotes", "tasks", "tables", "underlines", "indents")
    return unhurried(syntax._replace(**dict.fromkeys(names, True)))


@pytest.mark.parametrize(("make", "count"), [(page, 2000), (paragraph, 8000)])
def test_short_cuts_change_nothing(make, count, monkeypatch):
    rng = random.Random(0)
    texts = [make(rng) for _ in range(count)]
    assert sum(html_by_shapes(text) is not None for text in texts) > count / 10
    quick = [Markdown(text).to_html(text) for text in texts]
    monkeypatch.setattr(markdown_parser, "_quick_parser", with_every_rule)
    for text, html in zip(texts, quick, strict=True):
        assert html == Markdown(text).to_html(text), text


def test_the_parser_is_asked_once_about_texts_that_differ_in_their_words():
    assert html_by_shapes("Use `a` or **b**, as [c](/d) says.")
    asked = shapes._template.cache_info().misses
    assert html_by_shapes("Try `x > y` with **two z**, as [e f](https://g.org/h) did.") == (
        "Try <code>x &gt; y</code> with <strong>two z</strong>, "
        'as <a href="https://g.org/h">e f</a> did.'
    )
    assert shapes._template.cache_info().misses == asked


def test_urls_are_encoded_as_the_library_would():
    rng, library, ours = random.Random(0), MarkdownIt(), markdown_parser._Parser()
    for link in (url(rng) for _ in range(5000)):
        assert ours.normalizeLink(link) == library.normalizeLink(link)


@pytest.mark.parametrize(
    "text", ["T\n-", "> T\n> --  \n", "{{< a >}}\nT\n---{{< /a >}}", "- T\n\t-\n", "T\r-\r"]
)
def test_an_underline_makes_a_heading_wherever_it_is(text):
    (section,) = read_markdown(text, "pages/a.md", 1).sections
    assert section.heading == "T" or "<h2>T</h2>" in section.body_html


@pytest.mark.parametrize("unit", [":", ": ", "!", " ", "a_", "a_:", "](", "](a", "&#"])
def test_finding_the_shapes_of_a_long_run_takes_no_time(unit):
    start = time.process_time()
    html_by_shapes("`a` " + unit * 40_000 + "*")
    assert time.process_time() - start < 1
