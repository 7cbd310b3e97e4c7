"""Small Jekyll sites, imported and built. The addresses are those that Jekyll 4.3 gives."""

import re
import time

import pytest

from pagehook.admin.importing import sharing
from pagehook.admin.importing.jekyll import bounds
from pagehook.admin.importing.run import import_site
from pagehook.project.problems import SetupError
from pagehook.project.settings import load_settings
from support import Site, image, parse, text_of, tree

PNG = image(40, 40, kind="PNG")
POST = "_posts/2019-04-25-tea.md"
TEA = "/2019/04/25/tea.html"


def page(front="", body="Some text.", title="A title"):
    return f"---\ntitle: {title}\n{front}\n---\n{body}\n"


def imported(site, files=None, config=""):
    if files is not None:
        for name, text in (
            {"_config.yml": f"url: https://example.com\n{config}\n"} | files
        ).items():
            site.write(f"../old/{name}", text)
    return import_site(site.folders, site.root.with_name("old"), lambda *progress: None)


def move_in(site, files, config=""):
    """The notes, by file and line."""
    notes = imported(site, files, config).notes
    site.build()
    return {(note.file, note.line): note.message for note in notes}


def shown(site, address):
    file = address[1:] + "index.html" * address.endswith("/")
    return parse(site.read(file if "." in file else f"{file}.html")).find(".//main")


def prose_at(site, address):
    return shown(site, address).find(".//div[@class='prose']")


def prose(site, body, files=None, config="", front=""):
    move_in(site, {POST: page(front, body)} | (files or {}), config)
    return prose_at(site, TEA)


def each(element, tag, attribute=None):
    return [e.get(attribute) if attribute else text_of(e) for e in element.iter(tag)]


def everything(site):
    return b"".join(name.encode() + data for name, data in tree(site.output).items()).lower()


def leads(site, address):
    rules = {source.rstrip("/"): target for source, target in site.redirects().items()}
    return rules[address.rstrip("/")]


DOCS = "collections: {docs: {output: true}}"
SCOPES = """defaults:
- {scope: {path: _posts/long}, values: {permalink: /long/:title/}}
- {scope: {path: "", type: posts}, values: {permalink: /short/:title/}}"""
NEWS = "defaults: [{scope: {type: posts}, values: {categories: [news]}}]"
PACIFIC = "timezone: America/Los_Angeles"
ADDRESSES = [
    (POST, "", "", TEA),
    (POST, "", "permalink: pretty", "/2019/04/25/tea/"),
    (POST, "", "permalink: ordinal", "/2019/115/tea.html"),
    (POST, "", "permalink: weekdate", "/2019/W17/Thu/tea.html"),
    (POST, "", "permalink: none", "/tea.html"),
    (POST, "", "permalink: /:short_year/:i_month/:title", "/19/4/tea"),
    (POST, "slug: Green Tea", "permalink: /:title/", "/Green-Tea/"),
    (POST, "slug: Green Tea", "permalink: /:slug/", "/green-tea/"),
    (POST, "permalink: /own/:year/:title.html", "", "/own/2019/tea.html"),
    (POST, "permalink: own/index.html", "", "/own/"),
    (POST, "categories: Food drink", "", f"/food/drink{TEA}"),
    (POST, "category: Food", "", f"/food{TEA}"),
    (
        POST,
        "categories: [Hot Drinks]",
        "permalink: /:slugified_categories/:title/",
        "/hot-drinks/tea/",
    ),
    (POST, "categories: [food]", NEWS, f"/news/food{TEA}"),
    (f"blog/{POST}", "categories: [food]", "", f"/blog/food{TEA}"),
    ("_posts/old/2019-4-5-茶.markdown", "", "", "/2019/04/05/茶.html"),
    ("_posts/2019-04-25-a.b.html", "", "permalink: pretty", "/2019/04/25/a.b/"),
    (POST, "", SCOPES, "/short/tea/"),
    ("_posts/long/2019-04-25-tea.md", "", SCOPES, "/long/tea/"),
    (POST, "date: 2018-01-02", "", "/2018/01/02/tea.html"),
    (POST, "date: 2019-04-25 23:30:00 -0700", "", "/2019/04/26/tea.html"),
    (POST, "date: 2019-04-25 23:30:00 -0700", PACIFIC, TEA),
    (POST, "date: 2019-04-25 01:00:00", PACIFIC, "/2019/04/24/tea.html"),
    (POST, "date: 2019-04-25 01:00", PACIFIC, TEA),
    ("about.md", "", "", "/about.html"),
    ("about.md", "", "permalink: pretty", "/about/"),
    ("about.md", "", "permalink: /:title", "/about"),
    ("team/index.html", "", "", "/team/"),
    ("_pages/about.md", "permalink: /me/", "include: [_pages]", "/me/"),
    ("_pages/about.md", "permalink: /me/", "include: [_pages/]", "/me/"),
    ("_docs/a/b.md", "", DOCS, "/docs/a/b.html"),
    ("_docs/a/index.md", "", DOCS, "/docs/a/"),
    ("_docs/a/B c.md", "", "collections: {docs: {output: true, permalink: /d/:name/}}", "/d/b-c/"),
    ("all/_docs/b.md", "", f"{DOCS}\ncollections_dir: all", "/docs/b.html"),
    (f"src/{POST}", "", "source: src", TEA),
]


@pytest.mark.parametrize(("file", "front", "config", "address"), ADDRESSES)
def test_a_page_keeps_its_address(site, file, front, config, address):
    assert move_in(site, {file: page(front)}, config) == {}
    assert text_of(prose_at(site, address)).startswith("Some text.")


def test_the_permalink_becomes_a_rule_that_new_posts_follow(site):
    move_in(site, {POST: page()}, "permalink: /:year/:title/")
    assert (site.root / "content/pages/posts/2019-04-25-tea.md").read_text() == page()
    site.page("posts/2020-01-01-new.md", page())
    site.build()
    assert text_of(prose_at(site, "/2020/new/")) == "Some text."


def test_without_a_time_zone_the_authors_own_day_redirects(site):
    move_in(site, {POST: page("date: 2019-04-25 23:30:00 -0700")})
    assert leads(site, TEA) == "/2019/04/26/tea.html"


SECRET = page("tags: [secret]\nredirect_from: /secret-before/", "Secret ![](secret.png)", "Secret")
PRIVATE = [
    ({"_drafts/secret.md": SECRET, "_drafts/secret.png": PNG}, "show_drafts: true"),
    ({"blog/_drafts/2019-01-01-secret.md": SECRET}, ""),
    ({"_posts/2019-01-01-secret.md": SECRET.replace("tags", "published: false\ntags")}, ""),
    ({"secret.md": page("published: false"), "secret.txt": page("published: false")}, ""),
    ({"secret.html": page("published: false", "<html><body>Secret</body></html>")}, ""),
    ({"secret.md": page("published: false\nredirect_to: https://example.org/")}, ""),
    ({"_posts/2099-01-01-secret.md": SECRET}, ""),
    ({"_posts/2019-01-01-secret.md": SECRET.replace("tags", "date: 2099-01-01\ntags")}, ""),
    ({"_docs/secret.md": page("date: 2099-01-01")}, DOCS),
    ({"_posts/secret.md": SECRET}, ""),
    (
        {"wip/secret.md": SECRET, "wip/secret.png": PNG},
        "defaults: [{scope: {path: wip}, values: {published: false}}]",
    ),
    ({"_notes/secret.md": SECRET, "_notes/secret.png": PNG}, "collections: [notes]"),
    ({"_notes/secret.md": SECRET, "_data/secret.yml": "a: b", "_site/secret.html": "a"}, ""),
    ({"notes/secret.md": SECRET, "a.secret": "a"}, "exclude: [notes, '*.secret']"),
    ({"_pages/secret.md": SECRET}, "include: [_pages/]\nexclude: [_pages/secret.md]"),
    ({".env": "secret", ".a/secret": "a", "secret~": "a"}, "include: [.env, .a/secret]"),
    ({"about.md": page(body="{% comment %}Secret{% endcomment %} {{ never closed")}, ""),
]


@pytest.mark.parametrize(("files", "config"), PRIVATE)
def test_what_jekyll_kept_private_stays_so(site, files, config):
    loop = "{% for p in site.documents %}{{ p.url }}{% endfor %}{{ site.tags | size }}"
    loop = loop if "notes" not in config else ""
    plugins = "\njekyll-archives: {enabled: all}\nfeed: {tags: true}"
    move_in(site, {POST: page(), "all.md": page(body=loop)} | files, config + plugins)
    assert shown(site, TEA) is not None
    assert b"secret" not in everything(site)


def test_a_draft_arrives_with_its_image_and_takes_the_date_that_it_is_given(site):
    files = {POST: page(), "_drafts/new.md": page(body="![A](a.png)"), "_drafts/a.png": PNG}
    move_in(site, files)
    text = (site.root / "content/pages/posts/new.md").read_text()
    site.page(
        "posts/new.md", re.sub("date: .*", "date: 2020-02-03", text.replace("draft: true", ""))
    )
    site.build()
    assert len(each(prose_at(site, "/2020/02/03/new.html"), "img")) == 1


def test_a_future_post_comes_out_when_it_is_due(site, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1500000000")
    move_in(site, {POST: page(), "about.md": page()})
    assert not (site.output / TEA[1:]).exists()
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1600000000")
    site.restart()
    site.build()
    assert text_of(prose_at(site, TEA)) == "Some text."


def test_redirects_of_both_kinds_are_kept(site):
    files = {
        POST: page("redirect_from: [/old/tea/, older.html]"),
        "gone.md": page("redirect_to: https://example.org/new\nredirect_from: /long-gone/"),
        "moved.md": page(f"redirect_to: {TEA}"),
        "shop.md": page("layout: redirect\nredirect_target: https://example.org/shop"),
    }
    move_in(site, files)
    assert [leads(site, a) for a in ("/old/tea/", "/older.html", "/moved.html")] == [TEA] * 3
    assert leads(site, "/shop.html") == "https://example.org/shop"
    assert leads(site, "/gone.html") == leads(site, "/long-gone/") == "https://example.org/new"


def test_other_files_keep_their_addresses(site):
    whole = "<!doctype html><html><body><script>go()</script>{{ site.title }}</body></html>"
    files = {
        "a/b.pdf": "PDF",
        "_docs/c.txt": "C",
        "node_modules/lib/d.js": "D",
        "node_modules/lib/e.js": "E",
        ".well-known/f": "F",
        "app.html": page(body=whole),
        "robots.txt": page(body="Sitemap: {{ 'sitemap.xml' | absolute_url }}"),
        "contact.html": page("permalink: /.well-known/security.txt", "Contact: us"),
    }
    move_in(site, {POST: page()} | files, f"{DOCS}\ninclude: [.well-known, node_modules/lib/d.js]")
    names = ("a/b.pdf", "docs/c.txt", "node_modules/lib/d.js", ".well-known/f")
    assert [site.read(name) for name in names] == ["PDF", "C", "D", "F"]
    assert not (site.output / "node_modules/lib/e.js").exists()
    assert site.read("app.html").strip() == whole.replace("{{ site.title }}", "")
    assert site.read("robots.txt") == "Sitemap: https://example.com/sitemap.xml\n"
    assert site.read(".well-known/security.txt") == "Contact: us\n"


@pytest.mark.parametrize(
    "link",
    [
        "{% post_url 2019-04-25-tea %}",
        "{{ site.baseurl }}{% post_url 2019-4-25-tea %}",
        "{% link _posts/2019-04-25-tea.md %}",
        "{{ site.url }}{{ site.baseurl }}" + TEA,
        "{{ site.posts[0].url | relative_url }}",
        "{{ site.posts.first.url | absolute_url }}",
        "{{ site.posts.first.url | prepend: site.baseurl }}",
        POST,
    ],
)
def test_a_link_has_the_baseurl_once_and_follows_the_site_to_a_new_host(tmp_path, link):
    site = Site(tmp_path / "site", base_url="https://example.net/blog")
    move_in(site, {POST: page(), "a.md": page(body=f"[Tea]({link})")}, "baseurl: /blog")
    assert each(prose_at(site, "/a.html"), "a", "href") == [f"/blog{TEA}"]


LIQUID_FILES = {
    "_includes/hi.md": "Hi {{ include.who }}{{ include.mark | default: '!' }}",
    "_includes/few.md": "{{ include.limit }} {% for m in site.data.team limit: include.limit %}"
    "{{ m.name }}{% endfor %}",
    "_posts/part.txt": "Part of {{ page.title }}",
    "_data/team.yml": "- {name: Bo, age: 10}\n- {name: Al, age: 9}",
    "_data/shop/prices.csv": "item,cost\ntea,3",
    "_data/unused.yml": "[broken",
}
LIQUID = [
    ("{{ page.title | upcase }} {{ page.date | date: '%-d %B %Y' }}", "A TITLE 25 April 2019"),
    ("{{ page.date | date_to_string }} {{ 'A b?' | slugify }}", "25 Apr 2019 a-b"),
    ("See {{ page.url | absolute_url }}", f"See https://example.com{TEA}"),
    ("{% raw %}`{{ a }} {% b %}`{% endraw %}", "{{ a }} {% b %}"),
    ('`{{ "{%" }} if a %}` and `{{ "{{" }} b }}`', "{% if a %} and {{ b }}"),
    ("A{% comment %} private {% endcomment %}", "A"),
    (
        '{% include hi.md who="you" %} {% include hi.md who=page.title mark="?" %}',
        "Hi you! Hi A title?",
    ),
    ("{% assign f = 'hi.md' %}{% include {{ f }} who='x' %}", "Hi x!"),
    ("{% include few.md limit=1 %} {{ 'a.limit' }}", "1 Bo a.limit"),
    ("{% assign a = {{ page.title }} %}{% if {{ a }} %}{{ a }}{% endif %}", "A title"),
    ("{% for m in site.data.team | sort: 'age' %}{{ m.name }}{% endfor %}", "BoAl"),
    ("{% include_relative part.txt %}", "Part of A title"),
    ("{{ site.data.team | sort: 'age' | map: 'name' | array_to_sentence_string }}", "Al and Bo"),
    ("{{ site.data.team | where_exp: 'm', 'm.age > 9' | map: 'name' }}", "Bo"),
    ("{% for row in site.data.shop.prices %}{{ row.item }}={{ row.cost }}{% endfor %}", "tea=3"),
]


@pytest.mark.parametrize(("body", "text"), LIQUID)
def test_liquid_becomes_the_text_that_readers_saw(site, body, text):
    assert move_in(site, {POST: page(body=body)} | LIQUID_FILES) == {}
    assert text_of(prose_at(site, TEA)) == text


def test_a_page_may_turn_liquid_off(site):
    assert text_of(prose(site, "`{{ a }}`", front="render_with_liquid: false")) == "{{ a }}"


@pytest.mark.parametrize(("file", "indent"), [(POST, ""), (POST, "  "), (POST[:-2] + "html", "")])
def test_highlight_becomes_a_code_block(site, file, indent):
    lines = ["{% highlight ruby linenos %}", "a < *b*", "", "  ```", "{% endhighlight %}"]
    move_in(site, {file: page(body="\n".join(["- Item", "", *(indent + x for x in lines)]))})
    code = prose_at(site, TEA).find(".//li//code" if indent else ".//pre/code")
    assert (code.get("class"), "".join(code.itertext()).strip()) == (
        "language-ruby",
        "a < *b*\n\n  ```",
    )


def test_an_include_with_a_frame_becomes_one_shortcode(site):
    files = {"_includes/map.html": '<iframe src="https://example.org/{{ include.at }}"></iframe>'}
    text = prose(site, '{% include map.html at="a" %}\n\n{% include map.html at="b" %}', files)
    assert each(text, "iframe", "src") == ["https://example.org/a", "https://example.org/b"]
    assert list(tree(site.root / "templates/shortcodes")) == ["map.html"]


def test_a_plugins_tag_gets_a_starter_and_its_code_is_not_run(site, tmp_path):
    files = {
        POST: page(body="{% aside %}\nInner *text*\n{% endaside %}\n\n{% img /a.png %}"),
        "a.png": PNG,
        "_plugins/aside.rb": f"File.write('{tmp_path}/ran', '')",
    }
    notes = move_in(site, files)
    assert notes.keys() == {(POST, 5), (POST, 9), ("_plugins/aside.rb", 0)}
    assert each(prose_at(site, TEA), "em") == ["text"]
    assert each(prose_at(site, TEA), "img", "src") == ["/a.png"]
    assert not (tmp_path / "ran").exists()


def test_the_includes_and_header_image_of_minimal_mistakes_are_known(site):
    body = '{% include toc %}\n\n{% include figure image_path="/a.png" caption="*Cup*" %}\n\n'
    body += '{% include gallery %}\n\n{% include video id="abcdefghijk" provider="youtube" %}'
    front = "gallery: [{image_path: b.png, url: /a.png}]\nheader: {overlay_image: /c.png}"
    files = {POST: page(front, body), "a.png": PNG, "b.png": PNG, "c.png": image(kind="PNG")}
    assert move_in(site, files) == {}
    text = prose_at(site, TEA)
    assert each(text, "img", "src")[:2] == ["/a.png", "/b.png"]
    assert each(text, "figcaption") == ["Cup"]
    assert "abcdefghijk" in site.read(TEA[1:])
    assert len(each(shown(site, TEA), "img")) == len(each(text, "img")) + 1


def test_chirpys_folder_for_images_is_put_before_each(site):
    body = "![A](a.png){: w='40' }\n![B](https://example.org/b.png)"
    files = {"img/tea/a.png": PNG, "img/tea/top.png": image(kind="PNG")}
    text = prose(site, body, files, front="media_subpath: /img/tea\nimage: {path: top.png}")
    assert each(text, "img", "src") == ["/img/tea/a.png", "https://example.org/b.png"]
    assert len(each(shown(site, TEA), "img")) == 3


KRAMDOWN = [
    ("Note\n{: .notice--info}", "p", ["Note"]),
    ('[A](/a){:target="_blank"} b', "p", ["A b"]),
    ('[A](/a){:\ntarget="_blank" a="b"c"} b', "p", ["A b"]),
    ("- A\n^\n\n    b", "pre", ["b"]),
    ("- A\n  Size\n  : 1", "dd", ["1"]),
    ("***Note:***Text", "em", ["Note:"]),
    ("* TOC\n{:toc}\n\nText", "li", []),
    ("A\n\n{::comment}\nPrivate\n{:/comment}\n\n*[A]: Short for a", "p", ["A"]),
    ('<div markdown="1">\n    A *b*\n</div>', "em", ["b"]),
    ('<aside markdown="1">\n  <img src="/a.png">\n  A *b*\n</aside>', "em", ["b"]),
    ('<details><summary markdown="span">A *b*</summary>\nC\n</details>', "em", ["b"]),
    ("<div>\n  <p>A</p>\n\n    <p>B</p>\n</div>\n*C*", "p", ["A", "B", "C"]),
    ("<em>\n  See [a](/a).\n</em>", "a", ["a"]),
    ('<blockquote>A</blockquote> <script src="/a"></script>\n### Title', "h3", ["Title"]),
    ("<br>\n### Title", "h3", ["Title"]),
    ("| a | b |\n| c | d |", "td", ["a", "b", "c", "d"]),
    ("**Note:**Text, **b** and `**c:**d`", "strong", ["Note:", "b"]),
    ("[a][b][^1]\n\n[^1]: Note\n[b]: /b", "a", ["a", "[1]", "↩︎"]),
    ('[a](/a "The "b" one") [c](/c d.pdf) [e](/e "F")', "a", ["a", "c", "e"]),
    (r"If $$a_*b*\{$$ then" + "\n\n$$\nx \\\\\n*y*\n$$", "em", []),
    (
        "```\n| a |\n\n$$a$$ **a:**b {::comment}c{:/}\n```",
        "code",
        ["| a | $$a$$ **a:**b {::comment}c{:/}"],
    ),
]


@pytest.mark.parametrize(("body", "tag", "texts"), KRAMDOWN)
def test_kramdown_reads_as_it_did(site, body, tag, texts):
    assert each(prose(site, body), tag) == texts


@pytest.mark.parametrize(
    "piece",
    [
        "<div>\n",
        '<div markdown="1">\n',
        "**a.**b *",
        "`a.*b ",
        "$$a ",
        "]({:",
        '](a "',
        "{::comment}",
        "| a |\n",
        "![a](",
        "<img ",
    ],
)
def test_no_text_takes_long_to_convert(site, piece):
    start = time.process_time()
    imported(site, {POST: page("media_subpath: /a", piece * (200_000 // len(piece)))})
    assert time.process_time() - start < 5


def test_formulas_get_the_marks_that_kramdown_gave_them(site):
    text = prose(site, "If $$a\\{*b*$$ then\n\n$$\nx \\\\ y < z\n$$")
    assert text_of(text) == r"If \(a\{*b*\) then \[ x \\ y < z \]"


def test_the_options_of_kramdown_are_honoured(site):
    config = "kramdown: {input: kramdown, hard_wrap: true, parse_block_html: true}"
    text = prose(site, "###Title\n\nA\nb\n\n<div>\n*c*\n</div>\n\nD\n{: #d}", config=config)
    assert (each(text, "h3"), each(text, "br"), each(text, "em")) == (["Title"], [""], ["c"])
    assert each(text, "p", "id")[-1] == "d"


THREE = {f"_posts/2019-04-2{n}-p{n}.md": page("tags: [Green Tea]\ncategory: a") for n in range(3)}
LOOP = "{% for post in paginator.posts %}<p>Old {{ post.title }}</p>{% endfor %}"
LISTS = [
    ("", {}, {"/feed.xml": None}),
    ("feed: {path: atom.xml}", {}, {"/atom.xml": "/feed.xml"}),
    ("", {"rss.xml": page(body="<rss></rss>")}, {"/rss.xml": "/feed.xml"}),
    (
        "",
        {"a.rss": page("layout: rss"), "_layouts/rss.html": "<rss></rss>"},
        {"/a.rss": "/feed.xml"},
    ),
    (
        "",
        {"rss/index.html": page(body="{% include a.xml %}"), "_includes/a.xml": "<?xml?>\n<rss>"},
        {"/rss/": "/feed.xml"},
    ),
    ("feed: {tags: true}", {}, {"/feed/by_tag/Green%20Tea.xml": "/tags/green-tea/feed.xml"}),
    ("paginate: 1", {}, {"/page2": "/posts/", "/page3": "/posts/"}),
    (
        "paginate: 2\npaginate_path: /journal/page:num/",
        {"journal/index.html": page(body=LOOP)},
        {"/journal/page2/": "/journal/"},
    ),
    (
        "pagination: {per_page: 2, permalink: '/p/:num/'}",
        {"blog.html": page("pagination: {enabled: true}", LOOP)},
        {"/blog/p/2/": "/blog/"},
    ),
    (
        "autopages: {enabled: true}\npagination: {per_page: 2}",
        {},
        {"/tag/green-tea/": "/tags/green-tea/", "/tag/green-tea/page2/": "/tags/green-tea/"},
    ),
    (
        "jekyll-archives: {enabled: all}",
        {},
        {"/tag/green-tea/": "/tags/green-tea/", "/category/a/": "/posts/category/a/"}
        | {"/2019/": "/posts/", "/2019/04/21/": "/posts/"},
    ),
]


@pytest.mark.parametrize(("config", "files", "targets"), LISTS)
def test_old_lists_and_feeds_lead_to_ours(site, config, files, targets):
    move_in(site, THREE | files, f"permalink: /:title/\n{config}")
    for address, target in targets.items():
        assert target is None or leads(site, address) == target
        file = (target or address)[1:]
        assert "/p2/" in site.read(file + "index.html" * file.endswith("/"))
    assert b"old a title" not in everything(site)


def test_the_home_page_keeps_its_words_and_gets_our_list(site):
    assert move_in(site, {POST: page(), "index.html": page(body=f"<p>Welcome</p>{LOOP}")}) == {}
    assert "Welcome" in text_of(shown(site, "/"))
    assert TEA in each(shown(site, "/"), "a", "href")
    assert "Old" not in text_of(shown(site, "/"))


def test_a_folder_for_plain_pages_gives_no_title_or_hub(site):
    files = {"pages/index.html": "---\npermalink: /\n---\nHi", "_tabs/about.md": page()}
    move_in(site, files, "title: Leaves\ncollections: {tabs: {output: true, permalink: /:title/}}")
    assert sorted(tree(site.root / "content/pages")) == ["about.md", "index.html"]
    assert each(shown(site, "/"), "h1") == ["Example"]


def test_a_list_that_a_layout_made_follows_the_pages_own_text(site):
    files = {POST: page("category: a"), "by.md": page("layout: categories", "Intro")}
    assert "fixed text" in move_in(site, files, "permalink: /:title.html")["by.md", 0]
    assert text_of(prose_at(site, "/by.html")).startswith("Intro")
    assert "/tea.html" in each(shown(site, "/by.html"), "a", "href")


def test_a_page_whose_text_is_in_its_layout_keeps_it(site):
    layout = "<nav>Menu</nav>{% for p in site.people %}<p>{{ p.title }}</p>{% endfor %}"
    files = {"team.md": page("layout: team", ""), "_layouts/team.html": layout}
    notes = move_in(site, files | {"_people/a.md": page(title="Cook")}, "collections: [people]")
    assert text_of(prose_at(site, "/team.html")) == "Cook"
    assert list(notes) == [("_people", 0)]


def test_the_menu_and_authors_become_settings(site):
    files = {
        POST: page("author: desk"),
        "_data/navigation.yml": "main: [{title: Tea, url: /2019/04/25/tea.html}]",
        "_data/authors.yml": "desk: {name: The desk}\nother: {name: Unseen}",
    }
    move_in(site, files)
    assert TEA in site.links("/", within="nav")
    assert "The desk" in text_of(shown(site, TEA))
    assert list(load_settings(site.folders).authors) == ["desk"]


def languages_of(site, address):
    links = parse(site.read(f"{address[1:]}index.html")).iterfind(".//link[@hreflang]")
    return {link.get("hreflang"): link.get("href").partition(".com")[2] for link in links}


def test_translations_are_found_by_their_folder_or_their_key(site):
    files = {
        f"en/{POST}": page("lang: en"),
        f"zh_cn/{POST}": page("lang: zh_cn"),
        "en/about.md": page("lang: en\nref: us", "{{ site.categories.en | size }}"),
        "de/wir.md": page("lang: de\nref: us"),
    }
    move_in(site, files, "permalink: pretty")
    assert languages_of(site, "/en/2019/04/25/tea/")["zh-CN"] == "/zh_cn/2019/04/25/tea/"
    assert languages_of(site, "/en/about/")["de"] == "/de/wir/"
    assert text_of(prose_at(site, "/en/about/")) == "1"
    assert not (site.output / "en/posts/category").exists()


def test_polyglots_pages_are_in_the_folder_of_each_language(site):
    body = "{{ site.active_lang }} {{ site.data.words.hi }} {{ site.posts | size }}"
    files = {
        POST: page(),
        "_posts/de/2019-04-25-tea.md": page(),
        "a.md": page("permalink: /about/\npage_id: us", body),
        "b.md": page("permalink: /wir/\npage_id: us\nlang: de", body),
        "only.md": page(),
        "_data/en/words.yml": "hi: Hello",
        "_data/de/words.yml": "hi: Hallo",
    }
    config = "plugins: [jekyll-polyglot]\nlanguages: [en, de]\nlang_from_path: true"
    move_in(site, files, f"{config}\npermalink: /:title/\nfeed: {{path: atom.xml}}")
    assert languages_of(site, "/tea/")["de"] == "/de/tea/"
    assert text_of(prose_at(site, "/about/")) == "en Hello 1"
    assert text_of(prose_at(site, "/de/wir/")) == "de Hallo 1"
    assert leads(site, "/de/only/") == "/only/"
    assert leads(site, "/de/about/") == "/de/wir/"
    assert leads(site, "/de/atom.xml") == "/de/feed.xml"


def test_the_texts_in_i18n_become_translations(site):
    body = "{% t words.hi %} {% tf us.md %} [a]({% tl us %})"
    files = {
        f"_i18n/it/{POST}": page(body="Tè"),
        f"_i18n/en/{POST}": page(body="Tea"),
        f"_i18n/ru/{POST}": page(body="Secret"),
        "us.md": page("permalink: /noi/\npermalink_en: /us/\nnamespace: us", body, "words.us"),
        "_i18n/it.yml": "words: {hi: Ciao, us: Noi}",
        "_i18n/en.yml": "words: {us: Us}",
        "_i18n/it/us.md": "da *noi*",
        "_i18n/en/us.md": "from *us*",
    }
    config = "plugins: [jekyll-multiple-languages-plugin]\nlanguages: [it, en]"
    assert move_in(site, files, f"{config}\npermalink: /:title/") == {}
    assert [text_of(prose_at(site, a)) for a in ("/tea/", "/en/tea/")] == ["Tè", "Tea"]
    assert text_of(prose_at(site, "/noi/")) == "Ciao da noi a"
    assert text_of(prose_at(site, "/en/us/")) == "Ciao from us a"
    assert each(shown(site, "/en/us/"), "h1") == ["Us"]
    assert each(prose_at(site, "/en/us/"), "a", "href") == ["/en/us/"]
    assert b"secret" not in everything(site)
    assert list(imported(site).files) == ["unchanged"]


def test_each_fault_is_named_by_file_and_line_and_the_rest_arrives(site):
    files = {
        POST: page(),
        "front.md": "---\ntitle: A\nb: [c\n---\nText",
        "link.md": page(body="A\n{% post_url 2019-01-01-gone %}"),
        "open.md": page(body="A\n\n{{ b"),
        "syntax.md": page(body="A\n{% include bad.html %}"),
        "_includes/bad.html": "\n\n{% for %}{% endfor %}",
        "data.md": page(body="A{{ site.data.bad }}"),
        "_data/bad.yml": "a: 1\nb: c: d",
        "sum.md": page(body="A\n{{ 1 | divided_by: 0 }}"),
    }
    notes = move_in(site, files)
    expected = {
        ("front.md", 4): "not valid YAML",
        ("link.md", 6): "names no page",
        ("open.md", 7): "never closed",
        ("_includes/bad.html", 3): "not understood",
        ("_data/bad.yml", 2): "not valid YAML",
        ("sum.md", 6): "not understood",
    }
    assert notes.keys() == expected.keys()
    assert all(expected[place] in message for place, message in notes.items())
    assert text_of(prose_at(site, TEA)) == "Some text."


def test_settings_that_cannot_be_read_stop_the_import(site):
    with pytest.raises(SetupError, match=r"_config\.yml:2"):
        imported(site, {POST: page()}, "permalink: a: b")
    assert tree(site.root / "content") == {}


DOUBLING = "{% assign a = 'aa' %}{% for i in (1..60) %}{% assign a = a | FILTER %}{% endfor %}"
RUNAWAYS = [
    "{% include self.html %}",
    "{% include 0.html %}",
    "{% for a in (1..999999999999) %}{% endfor %}",
    "{% for a in (1..1000) %}{% for b in (1..1999) %}{% assign c = b %}{% endfor %}{% endfor %}",
    "{{ (1..999999999999) | join }}",
    DOUBLING.replace("FILTER", "append: a"),
    DOUBLING.replace("FILTER", "replace: 'a', a"),
    pytest.param("{{ " * 20_000, id="unclosed"),
    pytest.param("{% raw %}" * 20_000, id="raw"),
]


@pytest.mark.parametrize("body", RUNAWAYS)
def test_liquid_that_runs_away_costs_only_its_page(site, monkeypatch, body):
    monkeypatch.setattr(bounds, "PAGE_SECONDS", 0.2)
    files = {f"_includes/{n}.html": f"{{% include {n + 1}.html %}}" * 9 for n in range(12)}
    files |= {"_includes/12.html": "", "_includes/self.html": "{% include self.html %}" * 2}
    start = time.process_time()
    notes = imported(site, files | {"a.md": page(body=body), POST: page(body="{{ 42 }}")}).notes
    assert time.process_time() - start < 3
    assert [(note.file, "left as typed" in note.message) for note in notes] == [("a.md", True)]
    assert (site.root / "content/pages/posts/2019-04-25-tea.md").read_text() == page(body="42")


def test_nothing_outside_the_old_site_is_read_and_nothing_in_it_changes(site, tmp_path):
    outside = site.write("../outside/secret.md", page(body="Classified"))
    site.write("../outside/a.yml", "Classified")
    old = site.write("../old/_includes/a.html", "A").parents[1]
    for name in ("linked.md", "_includes/linked.md", "_posts/2019-01-01-linked.md"):
        (old / name).parent.mkdir(exist_ok=True)
        (old / name).symlink_to(outside)
    body = "{% include linked.md %}{% include ../../outside/secret.md %}{{ site.data.a }}"
    body += f"{{% include_relative ../../outside/secret.md %}}{{% include {outside} %}}"
    config = "data_dir: ../outside\ninclude: [../outside, ../outside/secret.md, linked.md]"
    imported(site, {POST: page("layout: ../../outside/secret", body)}, config)
    assert not any(b"Classified" in data for data in tree(site.root).values())
    before = tree(old), tree(site.root / "content")
    assert list(imported(site).files) == ["unchanged"]
    assert (tree(old), tree(site.root / "content")) == before


def test_a_file_saved_on_windows_gives_the_same_page(site):
    text = "\ufeff" + page("permalink: /a/", "{% highlight c %}\nb\n{% endhighlight %}")
    move_in(site, {"a.md": text.replace("\n", "\r\n")})
    assert each(prose_at(site, "/a/"), "code") == ["b"]


@pytest.mark.parametrize("can_fork", [True, False])
def test_workers_import_what_one_process_does(site, monkeypatch, can_fork):
    files = {f"_posts/2019-04-0{n}-a.md": page(body=f"$${n}$$ **A:**b") for n in range(1, 4)}
    files[POST] = page("image: https://example.org/a.png")
    files["_posts/2019-04-26-long.md"] = page(body="a" * 1_100_000)
    alone = imported(site, files)
    assert len(alone.notes) >= 2
    other = Site(site.root.with_name("other"))
    monkeypatch.setattr(sharing, "_BATCH", 1)
    monkeypatch.setattr(sharing, "available_workers", lambda: 2)
    monkeypatch.setattr("pagehook.system.workers.CAN_FORK", can_fork)
    assert imported(other) == alone
    for folder in ("content", "templates"):
        assert tree(other.root / folder) == tree(site.root / folder)
