"""html5lib, which shares no code with nh3, is the judge."""

import re

import html5lib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagehook.content.html.allowed import MATHML, TAGS
from pagehook.content.html.signs import is_simple
from pagehook.project.addresses import address_of, clean_path, encoded, page_file, slug_of
from pagehook.project.problems import ContentError
from pagehook.site.html.repair import repaired
from pagehook.site.html.sanitise import Sanitiser, with_links_mended
from support import text_of

NAMES = st.sampled_from(
    "p a img div h1 table td svg math mtext style script noscript textarea title template iframe "  # noqa: SIM905
    "form input button select option object embed base meta link video source xmp plaintext "
    "picture track foreignObject annotation-xml details body frameset x-y A SCRIPT".split()
)
URLS = st.sampled_from(
    [
        *("javascript:alert(1)", " JaVa\tScript:x", "java&#x0A;script:x", "\x01javascript:x"),
        *("data:text/html,x", " data:text/html,x", "da\nta:text/html,x", "vbscript:x", "/ok", ""),
        *("data:image/svg+xml;base64,AA", "data:image/png;base64,AA", "https://example.org/"),
        *(
            "x onerror=y",
            "</noscript><img src=x onerror=y>",
            "--><script>",
            "<a>",
            "position:fixed",
        ),
    ]
)
ATTRIBUTES = st.builds(
    " {}={q}{}{q}".format,
    st.sampled_from(
        ["href", "src", "onerror", "style", "srcset", "formaction", "title", "poster", "data-src"]
    ),
    URLS,
    q=st.sampled_from(['"', "'", ""]),
)
PIECES = st.one_of(
    st.builds(
        lambda name, parts: f"<{name}{''.join(parts)}>", NAMES, st.lists(ATTRIBUTES, max_size=3)
    ),
    NAMES.map("</{}>".format),
    st.sampled_from(
        ["<", ">", "<!--", "-->", "<![CDATA[", "]]>", '"', "&lt;", "word", "\x00", "/"]
    ),
)


def clean(html):
    return Sanitiser().clean(repaired(html).html)


def fragment(html):
    return html5lib.parseFragment(html, namespaceHTMLElements=False)


def assert_inert(cleaned):
    page = fragment(f"<div>{cleaned}</div><footer></footer>")
    assert [element.tag for element in page] == ["div", "footer"]
    for element in page[0].iter():
        assert element.tag.removeprefix("{http://www.w3.org/1998/Math/MathML}") in TAGS
        for name, value in element.attrib.items():
            assert not name.startswith("on")
            assert name != "formaction"
            assert name != "style" or re.fullmatch("text-align:[a-z]+", value)
            for url in value.split(", ") if name == "srcset" else [value]:
                scheme = re.match(r"([a-z]+):", re.sub(r"[\x00-\x20]", "", url).lower())
                if name in ("href", "src", "poster", "srcset") and scheme and scheme[1] != "https":
                    assert (element.tag, value[:15]) == ("img", "data:image/png;")


@settings(max_examples=600)
@given(st.lists(PIECES, max_size=14).map("".join), st.booleans())
def test_nothing_active_survives_with_or_without_repair(html, with_repair):
    assert_inert(clean(html) if with_repair else Sanitiser().clean(html))


NESTED = st.sampled_from(
    [
        *(f"<{name}>" for name in "math mtext mi mo mglyph malignmark mrow table td a p".split()),  # noqa: SIM905
        *(f"<{name}>" for name in "div li h2 svg style form noscript xmp semantics".split()),  # noqa: SIM905
        *("</math>", "</mtext>", "</table>", "</p>", "</div>", "</form>", "</a>", "<!--"),
        '<annotation-xml encoding="text/html">',
        '<a title="</style></mtext></math><img src=x onerror=y>">',
        '<mi href="javascript:x" xlink:href="javascript:x">',
        "<img src=x onerror=y>",
    ]
)


@settings(max_examples=600)
@given(st.lists(NESTED, max_size=12).map("".join), st.booleans())
def test_a_browser_reads_nothing_active_into_nested_mathml(html, with_repair):
    html = f"<math>{html}"
    cleaned = clean(html) if with_repair else Sanitiser().clean(html)
    assert_inert(cleaned)
    assert_inert(html5lib.serialize(fragment(cleaned), omit_optional_tags=False))


@pytest.mark.parametrize(
    "html",
    [
        "<math><mtext><table><mglyph><style><!--</style><img title='--><img src=x onerror=y>'>",
        "<form><math><mtext></form><form><mglyph><style></math><img src=x onerror=y>",
        "<math><mi><malignmark><svg><mtext><textarea><a title='</textarea><img onerror=y>'>",
        "<math><annotation-xml encoding='text/html'><style><img src=x onerror=y></style>",
        "<math></p><style><a id='</style><img src=x onerror=y>'>",
        "<math><maction actiontype='statusline' xlink:href='javascript:x'>x</maction></math>",
        "<span class=MathJax data-mathml='<math><mtext><img src=x onerror=y>'></span>",
        "<img data-src='javascript:x'><div data-bg='javascript:x.y' id=a></div>",
        "<a href='https://www.google.com/url?q=javascript:x'>x</a>[embed]javascript:x[/embed]",
        '[video src="/a.mp4" poster="javascript:x"]',
        "[caption id='\"onclick=\"y']<img src=x>[/caption]",
        "<picture><source media=all srcset='/a.png 1x, javascript:x 2x'><img src=/a></picture>",
    ],
)
def test_what_a_repair_uncovers_is_sanitised_too(html):
    assert_inert(clean(html))
    assert_inert(Sanitiser().clean(html))


def test_no_allowed_element_changes_how_a_browser_reads_its_content():
    raw = "script style textarea title xmp iframe noscript noembed noframes plaintext svg template"
    assert TAGS.isdisjoint([*raw.split(), "mglyph", "malignmark", "annotation-xml", "maction"])
    assert "mfrac" in MATHML


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>a</p><script>if (a<b) hidden()</script><style>p{}</style><p> b</p>", "a b"),
        ("<p>n&lt;k &amp;&amp; 1 < 2 &copy; AT&T</p><center></center>", "n<k && 1 < 2 © AT&T"),
        ("<font>un</font>broken<!-- hidden --><svg><title>hidden</title></svg>", "unbroken"),
        ("<o:p>Word</o:p> <st1:place>here</st1:place>", "Word here"),
    ],
)
def test_the_reader_sees_the_words_and_only_the_words(html, text):
    assert text_of(fragment(clean(html))) == text


@pytest.mark.parametrize("tag", ["article", "center", "header", "button", "my-card", "address"])
def test_the_words_of_stripped_blocks_stay_apart(tag):
    assert "onetwo" not in clean(f"<{tag}>one</{tag}><{tag}>two</{tag}>")


@pytest.mark.parametrize(
    "kept",
    [
        '<ol start="3" reversed=""><li>x</li></ol>',
        '<p dir="rtl" lang="ar">x</p>',
        '<td colspan="2" style="text-align:right">x</td>',
        '<code class="language-c++">x</code>',
        '<sup id="ref"><a href="#note">1</a></sup>',
        '<a href="mailto:a@example.org" rel="nofollow">x</a>',
        "<ruby>漢<rt>kan</rt></ruby>",
    ],
)
def test_meaning_survives_on_both_paths(kept):
    html = f"<table><tr>{kept}</tr></table>" if kept.startswith("<td") else kept
    assert kept in clean(html)
    assert kept in clean(f"<center>{html}</center>")


def test_a_stray_h1_is_demoted_and_an_embed_becomes_a_link():
    cleaned = clean('<h1>T</h1><iframe src="https://example.org/v" title="A video"></iframe>')
    assert cleaned == '<h2>T</h2><a href="https://example.org/v">A video</a>'


@settings(max_examples=500)
@given(st.text("/\\.%2eE5cF _-aé字\u0301\x00\n:*#?", max_size=20) | st.text(max_size=300))
def test_any_accepted_path_has_a_safe_and_stable_address(text):
    try:
        address = address_of(clean_path(text))
    except ContentError:
        return
    assert address_of(clean_path(encoded(address) or "/")) == address
    assert re.fullmatch(r"(/[A-Za-z0-9%._~-]+)*", encoded(address))
    for name in page_file(address).split("/"):
        assert len(name.encode()) <= 255
        assert name[0] not in "._"


@given(st.text(min_size=1, max_size=300))
def test_any_category_has_a_slug_that_is_an_address(name):
    if name.split():
        assert address_of(clean_path(f"/{slug_of(name)}")) == f"/{slug_of(name)}"


LINKS = URLS | st.lists(
    st.sampled_from([*"/.-#?%&\\:<'é ", "https://", "//", "a", "0x1", "org", "xn--", "&amp;"]),
    max_size=7,
).map("".join)
SIMPLE_PARTS = LINKS.map('<a href="{}">'.format) | st.sampled_from(
    ["<p>", "</p>", "<li>", "<em>", "</a>", "</br>", "</h2>", "</x ", "</", "text", '"', "&lt;"]
)


@settings(max_examples=500)
@given(st.lists(SIMPLE_PARTS, max_size=6).map("".join), st.none() | LINKS)
def test_mending_links_before_nh3_gives_what_mending_them_within_it_does(html, target):
    def mend(attribute, link):
        return target if "a" in link else link

    sanitiser = Sanitiser()
    if is_simple(html) and (mended := with_links_mended(html, mend)) is not None:
        assert sanitiser.clean_mended(mended) == sanitiser.clean(html, mend)


@pytest.mark.parametrize("link", ["/a/b#c", "/%C3%A9/", "https://a-b.example.org/x?y=1"])
def test_usual_links_are_mended_before_nh3(link):
    html = with_links_mended(f'<a href="{link}">"</a>', lambda _, url: f"{url}z")
    assert html == f'<a href="{link}z">"</a>'


@pytest.mark.parametrize("link", ["javascript:x", "data:text/html,x"])
def test_the_cleaner_of_mended_html_is_safe_by_itself(link):
    html = f'<a href="{link}" title="t" onclick="x">a</a><script>b</script>'
    assert Sanitiser().clean_mended(html) == "<a>a</a>b"
