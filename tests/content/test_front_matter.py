import pytest

from support import image, parse, text_of

SYNTAXES = {
    "yaml": "---\ntitle: 1.10\ndate: 2019-04-25T10:00:00+02:00\ntags: [a, 2]\ndraft: {}\n---\n",
    "toml": "+++\ntitle = 1.10\ndate = 2019-04-25T10:00:00+02:00\ndraft = {}\n"
    '[taxonomies]\ntags = ["a", 2]\n+++\n',
    "json": '{{\n"title": 1.10, "date": "2019-04-25T10:00:00+02:00",\n'
    '"tags": ["a", 2], "draft": {}, "x": null\n}}\n',
    "fenced": '---json\n{{"title": "1.10", "date": "2019-04-25T10:00:00+02:00", '
    '"tags": "a, 2", "draft": {}}}\n---\n',
    "semicolons": ';;;\n"title": "1.10", "date": "2019-04-25T10:00:00+02:00", '
    '"tags": ["a", "2"], "draft": {}\n;;;\n',
}


@pytest.mark.parametrize("syntax", SYNTAXES)
@pytest.mark.parametrize("extension", ["md", "html"])
def test_every_syntax_gives_the_same_page(site, syntax, extension):
    site.page("a.md", SYNTAXES["yaml"].format("false") + "<p>Text</p>")
    site.build()
    expected = site.html("/a")
    (site.root / "content/pages/a.md").unlink()
    saved = "\ufeff" + (SYNTAXES[syntax] + "<p>Text</p>").replace("\n", "\r\n")
    site.page(f"a.{extension}", saved.format("false"))
    assert site.build().problems == []
    assert site.html("/a") == expected
    site.page(f"a.{extension}", saved.format("true"))
    site.build()
    assert not site.has("/a")


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ('+++\ntitle = "A"\ndraft = "maybe"\n+++\n', 3, "true or false"),
        ('+++\ntitle = "A"\n\nlastmod = "soon"\n+++\n', 4, "not a date"),
        ('+++\ntitle = "A"\n', 1, "line of +++"),
        ('{\n"title": "A"\n"x": 1\n}\n', 3, "not valid JSON"),
        ("---js\n{title: 'A'}\n---\n", 1, "no JavaScript"),
        ('{"a":' + "[" * 100_000, 1, "too deep"),
        ("+++\na = " + "[" * 100_000 + "\n+++\n", 0, "too deep"),
        ("---\ntitle:\xa0A\nlang: en\n---\n", 2, "no-break space"),
        ("---\ntitle: A\ndraft:true\nlang: en\n---\n", 3, "a space after the key"),
        ("---\ntitle: A\ntags：a\n---\n", 3, "a plain colon"),
        ("---\ntitle: A\xa0B\nh1: A: B\n---\n", 3, "in quotes"),
    ],
    ids=range(11),
)
def test_a_mistake_is_named_with_its_line(site, text, line, words):
    site.page("a.md", text)
    [error] = site.build(errors=1).errors
    assert (error.line, words in error.message) == (line, True), error


@pytest.mark.parametrize(
    "keys",
    [
        "pubDate: Jul 08 2022\nupdatedDate: 2023-01-02\nheroImage: ./c.jpg\nexcerpt: Words\n"
        "permalink: /new\nredirect_from: /old\ncategories: [Tea, Other]",
        "date: 2022-07-08\nlast_modified_at: 2023-01-02\nimage: {path: c.jpg}\nsummary: Words\n"
        "url: new\naliases: [/old]\ncategory: Tea",
        "publishDate: 2022-07-08\nlastmod: 2023-01-02\ncover: {image: c.jpg, hidden: true}\n"
        "description: Words\nsummary: No\npath: /new\nurl: /no\nalias: /old\n"
        "params: {category: Tea}",
    ],
    ids=["astro", "jekyll", "hugo"],
)
def test_the_keys_of_other_generators_are_understood(site, keys):
    site.write("content/pages/c.jpg", image())
    site.page("a.md", f"---\ntitle: A\n{keys}\n---\nText")
    assert site.build().problems == []
    html = parse(site.html("/new"))
    assert [time.get("datetime")[:10] for time in html.iter("time")] == ["2022-07-08", "2023-01-02"]
    assert html.find(".//meta[@name='description']").get("content") == "Words"
    assert html.find(".//img[@class='cover']") is not None
    assert text_of(html.find(".//a[@class='kicker']")) == "Tea"
    assert site.redirects()["/old"] == "/new"


def test_a_borrowed_key_that_means_something_else_costs_no_page(site):
    keys = "url: https://example.org/x\nimage: false\nexcerpt: {a: b}\nimages: []\nauthor: {id: 1}"
    site.page("a.md", f"---\ntitle: A\n{keys}\n---\nText")
    site.page("b.md", "---\ntitle: B\npermalink: /{{ title | slug }}/\ndate: git Created\n---\n")
    warnings = site.build().problems
    assert (site.has("/a"), site.has("/b")) == (True, True)
    assert [(w.file, w.message[:14]) for w in warnings] == [
        ("content/pages/b.md", "datePublished "),
        ("content/pages/b.md", "line 3: permal"),
    ]


def test_a_name_gives_the_date_and_the_slug(site):
    site.page("blog/2019-04-25-recipe.md", "# Recipe\n[Soup](2020-1-2-soup/index.md)")
    site.page("blog/2020-1-2-soup/index.md", "---\ntitle: Soup\ndate: 2021-03-04\n---\n")
    site.page("blog/2019-13-45-none.md", "# No date")
    site.build()
    assert 'datetime="2019-04-25' in site.html("/blog/recipe")
    assert 'datetime="2021-03-04' in site.html("/blog/soup")
    assert "/blog/soup" in site.links("/blog/recipe", "article")
    assert site.redirects()["/blog/2019-04-25-recipe"] == "/blog/recipe"
    assert site.has("/blog/2019-13-45-none")


def test_of_two_dated_names_with_one_slug_the_later_keeps_its_date(site):
    site.page("blog/2020-01-01-news.md", "# Later")
    site.build()
    site.page("blog/2019-01-01-news/index.md", "# Earlier")
    assert site.build().problems == []
    assert "<h1>Earlier" in site.html("/blog/news")
    assert "<h1>Later" in site.html("/blog/2020-01-01-news")
    site.assert_equals_clean_build()


def test_a_file_that_looks_like_a_page_is_never_ignored_in_silence(site):
    front = "---\ntitle: A\n---\n"
    strays = {"a.mdx": front, "b.rst": "B\n=", "c.html": "<p>C</p>", "d.md.txt": "# D", "e": front}
    quiet = {"notes.txt": "Words", "_drafts/f.mdx": front, "_drafts/g.html": "<p>Secret</p>"}
    for name, text in (strays | quiet).items():
        site.page(name, text)
    named = {warning.file.removeprefix("content/pages/") for warning in site.build().problems}
    assert named == strays.keys()
    site.page("page.md", "# Page\n[Demo](c.html) [Draft](_drafts/g.html)")
    assert len(site.build().problems) == len(strays) - 1
    assert site.read("c.html") == "<p>C</p>"
    assert not list(site.output.rglob("g*"))
    site.assert_equals_clean_build()


def test_an_html_page_has_translations_and_is_never_copied_as_it_is(site):
    site.page("a.html", "---\ntitle: A\n---\n<p>*Text*</p><script>x()</script>")
    site.page("a.de.html", "---\ntitle: A\n---\n<p>Worte</p>")
    site.page("b.html", "<!-- mine -->\n---\ndraft: true\n---\n<p>Secret</p>")
    site.page("c.md", "# C\n[A](a.html) [B](b.html)")
    site.build(errors=1)
    assert "<p>*Text*</p>" in site.html("/a")
    assert "x()" not in site.html("/a")
    assert "Worte" in site.html("/de/a")
    assert "/a" in site.links("/c", "article")
    assert not site.has("/b")


def test_tags_are_parted_by_any_script_s_comma(site):
    site.page("a.md", "---\ntitle: A\ntags: a，b、c، d, e\n---\n")
    site.build()
    assert all(site.has(f"/tags/{name}") for name in "abcde")
