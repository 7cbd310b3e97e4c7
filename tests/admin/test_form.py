"""The editor's form, the comparison of two texts, and the list of articles."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagehook.admin.blocks import KEPT, blocks_of, edited_html
from pagehook.admin.comparison import compare
from pagehook.admin.finder import ArticleFinder, Query
from pagehook.admin.form import CopyChange, EntryChange, FormChanges, changed_document
from pagehook.admin.locate import open_site
from pagehook.content.model.record import Record
from pagehook.project.problems import ContentError
from support import article, copy

PIECES = [
    *("<p>a &amp; b</p>", "<P class=x>open", "<ul><li>a<li>b</ul>", "<h3>c</h3>", "<hr/>"),
    *("<table><tr><td>1</table>", "<!-- note -->", "<script>if (a<b) '</p>'</script>"),
    *("loose <em>text</em>", "\n", "\n\n", " ", "</div>", "<div>", "<img src=a>", "<"),
    *("<pre>a\n\nb</pre>", "[caption]x[/caption]", "<math><mi>x</mi></math>", "<!-- /wp:list -->"),
]


def as_served(html):
    return "".join(
        block.shown if block.is_editable else f'<div {KEPT}="{number}">{block.shown}</div>'
        for number, block in enumerate(blocks_of(html))
    )


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join).filter(str.strip))
def test_a_section_that_comes_back_as_it_was_shown_keeps_every_byte(html):
    assert "".join(block.stored for block in blocks_of(html)) == html
    assert edited_html(html, as_served(html)) == html


@pytest.mark.parametrize(
    ("stored", "typed", "result"),
    [
        ("", "bare words", "<p>bare words</p>"),
        ("", "<div>a&nbsp;</div><p><br></p>", "<p>a</p>"),
        ("", '<p><span style="color: red"><i>a</i></span></p>', "<p><em>a</em></p>"),
        ("", '<p onclick="x()"><a href="javascript:x()">a</a></p>', "<p><a>a</a></p>"),
        ("", "<p><ol><li>a</li></ol></p>", "<ol><li>a</li></ol>"),
        ("<p>5&nbsp;€</p>", "<p>6&nbsp;€</p>", "<p>6&nbsp;€</p>"),
        ("One\n\nTwo", "<p>Two</p><p>One</p>", "Two\n\nOne\n\n"),
        ("One\n\nTwo\n\nThree", "<p>One</p><p>2</p><p>Three</p>", "One\n\n<p>2</p>\n\nThree"),
    ],
)
def test_what_was_typed_is_stored_as_plain_html(stored, typed, result):
    assert edited_html(stored, typed) == result


def test_the_comments_of_wordpress_do_not_show():
    html = "<!-- wp:list -->\n<ul><!-- wp:list-item --><li>a</li></ul>\n<!-- /wp:list -->\n"
    assert blocks_of(html * 2) == [(html, "<ul><li>a</li></ul>", True)] * 2


def changed(document, **change):
    return changed_document(document, FormChanges(copies={"": CopyChange(**change)}))


def test_a_members_only_mark_cannot_be_edited_away():
    document = article(body="<p>Free.</p><!--members-only--><p>Paid.</p>")
    entry = EntryChange(0, {"bodyHtml": "<p>Free.</p><p>Paid.</p>"})
    with pytest.raises(ContentError, match="members-only"):
        changed(document, lists={"sections": [entry]})


def test_a_tag_that_stays_keeps_what_came_with_it():
    document = article(Tags=[{"name": "Tea", "id": 7}, "Old"])
    result = changed(document, fields={"tags": "New，Tea, "})
    assert result["tags"] == ["New", {"name": "Tea", "id": 7}] and "Tags" not in result


def differences(before, after):
    [compared] = compare(Record(before), Record(after))
    pieces = (piece for passage in compared.passages for piece in passage.pieces if piece.change)
    return compared.state, [f"{'+' if c == 'added' else '-'}{text}" for c, text in pieces]


@pytest.mark.parametrize(
    ("before", "after", "state", "pieces"),
    [
        ("<p>a b c d</p>", "<p>a x y d</p>", "changed", ["-b c", "+x y"]),
        ("<p>请先备份文件</p>", "<p>请先删除文件</p>", "changed", ["-备份", "+删除"]),
        (
            '<p><a href="/a">to it</a></p>',
            '<p><a href="/b">to it</a></p>',
            "changed",
            ["-⟨/a⟩", "+⟨/b⟩"],
        ),
        ("<p>a b</p>", "<p>a <em>b</em></p>", "restyled", []),
        ("<p>a</p><p>b</p>", "<p>a</p><p>new one</p><p>b</p>", "changed", ["+new one"]),
        ("<p>a &lt; b</p>", "<p>a &gt; b</p>", "changed", ["-<", "+>"]),
        ("<p>a</p>", "<p>a</p>", "same", []),
    ],
)
def test_a_comparison_shows_the_words_that_change(before, after, state, pieces):
    assert differences(article(body=before), article(body=after)) == (state, pieces)


def test_a_comparison_hides_no_field_and_no_language():
    after = article(canonical="https://elsewhere.example/")
    assert differences(article(), after) == ("changed", ["+https://elsewhere.example/"])
    compared = compare(Record(article(de=True)), Record(article(translations={"fr": copy()})))
    assert [each[:2] for each in compared] == [("en", "same"), ("fr", "new"), ("de", "removed")]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        (Query(), {"live", "gone", "held", "draft", "later"}),
        (Query(words="TITEL live"), {"live"}),
        (Query(words="https://example.com/de/answers/live/"), {"live"}),
        (Query(words="绿茶"), {"live"}),
        (Query(lang="de"), {"live"}),
        (Query(lang="en", sender="site"), {"draft", "later"}),
        (Query(type="/answers", state="unpublished"), {"gone"}),
        (Query(state="held"), {"held", "live"}),
        (Query(state="scheduled"), {"later"}),
        (Query(state="live"), {"live"}),
    ],
)
def test_the_list_of_articles_is_searched_and_filtered(site, query, found):
    finder = ArticleFinder()
    site.publish(article("live", de=True, tags=["中国绿茶"]))
    site.publish(article("gone"))
    finder.follow(open_site(site.folders))
    site.unpublish(article("gone"))
    site.configure("review = true")
    site.publish(article("held"))
    site.update(article("live", title="Update"))
    site.page("draft.md", "---\ndraft: true\n---\n# Draft")
    site.page("later.md", "---\ndate: 2099-01-01\n---\n# Later")
    rows = finder.find(open_site(site.folders), query)
    assert sorted(row.path.rpartition("/")[2] for row in rows) == sorted(found)
