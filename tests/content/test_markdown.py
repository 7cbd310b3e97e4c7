import time

import pytest

from pagehook.content.model.file_links import with_site_links
from support import article, image, parse, text_of

RICH = """\
---
title: Short title
answer: The answer.
key_takeaways: [First point]
faq:
  - question: Why?
    answer: Because.
sources: [{title: A source, url: "https://example.org/s"}]
keyword: a keyword
maintenance: {kind: refresh, reason: Old figures}
aliases: [/old/post.html]
cover: photo.jpg
cover_alt: A photo
---
# Long heading

Opening words.[^note] See [the other](other.md#part).

## When n<k fails ![icon](icon.png)

| Left | Right |
|:--|--:|
| a | b |

- [x] done

3. three

```python
a && b < c
```

![A photo](<my photo.jpg>) <img src='icon.png' alt="raw">

[^note]: A footnote.
"""


def write_rich(site):
    site.page("answers/rich.md", RICH)
    site.page("answers/rich.de.md", "---\naliases: /alt\n---\n# Überschrift\nDeutscher Text")
    site.page("answers/other.md", "---\nslug: renamed\n---\n# Other\n## Part\nText")
    for name in ("photo.jpg", "my photo.jpg", "icon.png", "unused.jpg"):
        site.page(f"answers/{name}", image(600, 300))


def test_a_page_keeps_the_meaning_of_its_markdown(site):
    write_rich(site)
    site.build()
    html = site.html("/answers/rich")
    for expected in (
        "<title>Short title</title>",
        "<h1>Long heading</h1>",
        '<h2 id="when-nk-fails-">When n&lt;k fails <img src="/answers/icon.png"',
        '<td style="text-align:right">b</td>',
        '<ol start="3">',
        '<code class="language-python">a <span class="o">&amp;&amp;</span> b',
        '<a href="#fn1" id="fnref1">',
        '<li id="fn1"',
        '<a href="/answers/renamed#part">',
        '<img width="600" height="300" srcset="/ph-assets/images/',
        'src="/answers/my%20photo.jpg"',
        'alt="A photo" fetchpriority',
    ):
        assert expected in html
    assert {"checked", "disabled"} <= parse(html).find(".//input").attrib.keys()
    assert "Deutscher Text" in site.html("/de/answers/rich")
    assert site.redirects() == {"/old/post.html": "/answers/rich", "/alt": "/de/answers/rich"}
    assert (site.output / "answers/my photo.jpg").exists()
    assert not (site.output / "answers/unused.jpg").exists()


def test_export_adoption_and_the_first_update_lose_no_word_or_image(site):
    site.configure("adopt = true")
    write_rich(site)
    site.build()

    def shown():
        pages = [
            parse(site.html(f"{lang}/answers/rich")).find(".//article") for lang in ("", "/de")
        ]
        for page in pages:
            for byline in page.iterfind(".//p[@class='byline']"):
                byline.clear()
        images = [img.get("src") for page in pages for img in page.iter("img")]
        assert all((site.output / src[1:].replace("%20", " ")).exists() for src in images)
        return [text_of(page) for page in pages], images, site.links("/answers/rich", "article")

    before = shown(), site.redirects()
    item = site.accepted("site.export", export={"what": "articles"})["items"][1]
    assert (item["type"], item["keyword"]) == ("answers", "a keyword")
    assert item["maintenance"] == {"kind": "refresh", "reason": "Old figures"}
    offer = {key: item[key] for key in ("externalId", "slug", "path")} | {"articleId": "a-1"}
    for _ in range(2):
        assert site.accepted("articles.adopted", articles=[offer])["adopted"] == [
            item["externalId"]
        ]
    assert site.reread("/answers/rich") == [item | {"owner": "a-1"}]

    update = article("rich", id="a-1", copy=item["copy"], translations=item["translations"])
    assert site.send("article.updated", article=update)[0] == 409
    site.update(update, basedOn=item["version"])
    site.build()
    assert (shown(), site.redirects()) == before
    assert not (site.root / "content/pages/answers/rich.md").exists()
    assert RICH in site.history()
    assert "Deutscher Text" in site.history()
    assert site.reread("/answers/rich")[0]["externalId"] == item["externalId"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff---\r\ndraft: true\r\n---\r\n# T\r\n",
        "\n\n--- \nDraft: Yes\n...\n# T",
        "---\rdraft: 'true' # soon\r---\r# T",
    ],
)
def test_a_draft_stays_a_draft_however_it_is_saved(site, text):
    site.page("answers/secret.md", text + "\n![x](plan.jpg)")
    site.page("answers/plan.jpg", image())
    site.build()
    assert not (site.output / "answers").exists()


def test_a_no_break_space_after_the_hashes_still_makes_a_heading(site):
    site.page("x.md", "#\u00a0Title\n##\u00a0Part\nText")
    site.build()
    assert '<h2 id="part">Part</h2>' in site.html("/x")


def test_front_matter_stays_as_typed(site):
    site.page("answers/x.md", "---\nlang: no\ntitle: 1.10\nslug: 007\ndraft: no\n---\nText")
    site.build()
    assert '<html lang="no"' in site.html("/answers/007")
    assert "<h1>1.10</h1>" in site.html("/answers/007")


def test_dates_of_any_precision_have_one_order_and_keep_their_day(site):
    dates = ["2026-03-02T00:30+14:00", "2026-03-01 23:30 -11:00", "2026-3-1 9:00", "2026/03/01", ""]
    for number, date in enumerate(dates):
        site.page(f"answers/a{number}.md", f"---\ndate: {date}\n---\n# T\nText")
    site.build()
    assert site.links("/answers", "h3") == [f"/answers/a{number}" for number in range(5)]
    assert "March 2, 2026" in site.html("/answers/a0")
    assert "March 1, 2026" in site.html("/answers/a1")


def test_a_changed_slug_leaves_a_redirect(site):
    site.page("answers/x.md", "# T\nText")
    site.page("answers/x.md", "---\nslug: y\n---\n# T\nText")
    site.build()
    assert site.redirects() == {"/answers/x": "/answers/y"}


def test_file_names_become_paths(site):
    for name in ("about.md", "answers/node.js.md", "answers/My Post.MD", "answers/b/index.md"):
        site.page(name, "# T\nText")
    site.build()
    assert all(map(site.has, ["/about", "/answers/node.js", "/answers/My-Post", "/answers/b"]))
    assert "/about" in site.links("")


@pytest.mark.parametrize(
    ("name", "text", "where", "cause"),
    [
        ("a.md", "---\ntitle: Q: A\n---\n", "a.md:2", "in quotes"),
        ("a.md", "---\ntitle: T\ndate: 01/02/2026\n---\n", "a.md:3", "starts with the year"),
        ("a.md", "---\ntitle: T\ndarft: true\n---\n", "a.md:3", "did you mean 'draft'"),
        ("a.md", "---\ntitle: T\ndraft: maybe\n---\n", "a.md:3", "true or false"),
        ("a.md", "---\ntitle: T\n", "a.md:1", "never ends"),
        ("a.md", "Only text", "a.md:1", "no title"),
        ("a.md", "# T\ncafé".encode("cp1252"), "a.md:2", "UTF-8"),
        ("a.md", "---\ntitle: " + "[" * 99 + "]" * 99 + "\n---\n", "a.md:1", "levels deep"),
        ("a.de.md", "# T", "a.de.md", "pages/a.md does not exist"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_mistake_is_named_with_its_place(site, name, text, where, cause):
    site.page(name, text)
    [error] = site.build(errors=1).errors
    assert str(error).startswith(f"content/pages/{where}: ")
    assert cause in error.message


def test_a_hash_in_front_matter_is_text_unless_it_is_plainly_a_comment(site):
    front = (
        "title: C# tips #3\ndescription: #1 in café #tags  # a note\nanswer: Use it # or not\n"
        "takeaways:\n  - Rule #2 holds\nfaq:\n  - q: Is #4 out?\n    a: See #5\nslug: y #old\n"
    )
    site.page("answers/x.md", f"---\n{front}---\nText")
    [warning] = site.build().problems
    assert "line 4: answer: '# or not' is left out" in warning.message
    html = site.html("/answers/y")
    for text in (">C# tips #3<", '"#1 in café #tags"', ">Use it<", "Rule #2 holds", "Is #4 out?"):
        assert text in html
    assert "See #5" in html


def test_another_key_never_replaces_a_text(site):
    front = "description: Mine\nsummary: Other\nfaq:\n- {Q: Why, a: Because, author: Ada, n: [x]}"
    site.page("x.md", f"---\n{front}\n---\n# T")
    site.build()
    html = site.html("/x")
    assert ("Because" in html, "Mine" in html) == (True, True)
    assert ("Ada" in html, "Other" in html) == (False, False)


def test_conflict_markers_are_an_error_unless_they_are_shown_as_code(site):
    conflict = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> other\n"
    site.page("shown.md", f"Heading\n=======\n\n```\n{conflict}```\n")
    site.page("a.md", f"---\ntitle: T\n---\nText\n{conflict}".replace("\n", "\r\n"))
    site.page("b.md", f"---\ntitle: T\n{conflict}---\n")
    site.write("content/articles/c.json", f"{{\n{conflict}}}")
    errors = sorted(site.build(errors=3).errors)
    assert [error.line for error in errors] == [2, 5, 3]
    assert all("git conflict marker" in error.message for error in errors)
    assert (site.has("/shown"), site.has("/a")) == (True, False)


@pytest.mark.parametrize(
    "text",
    [
        "[a " * 333_000,
        "[a]: " + "b" * 900_000 + "\n\n" + "[a] " * 9000,
        "---\na: &a " + "b" * 500_000 + "\ntakeaways: [" + "*a," * 9000 + "]\n---\n",
    ],
    ids=["brackets", "references", "aliases"],
)
def test_markdown_that_would_take_minutes_is_refused_in_seconds(site, text):
    site.write("content/pages/slow.md", text)
    site.page("fine.md", "# T")
    start = time.process_time()
    site.build(errors=1)
    assert time.process_time() - start < 10
    assert site.has("/fine")


@pytest.mark.parametrize("name", ["srcset", "SRCSET", "srcset "])
def test_a_relative_image_after_an_absolute_one_in_a_srcset_starts_from_the_file(name):
    html = with_site_links(f'<img {name}="/a.png 1x, b.png 2x">', "pages/notes/one.md")
    assert "/a.png 1x, /notes/b.png 2x" in html
