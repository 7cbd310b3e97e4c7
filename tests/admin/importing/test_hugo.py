"""Small Hugo sites, imported and built. The addresses are those that Hugo 0.168 gives."""

import re

import pytest

from pagehook.admin.importing.run import import_site
from pagehook.project.settings import load_settings
from support import Site, image, parse, text_of, tree
from web_servers import ask, web_server

PNG = image(40, 40, kind="PNG")
GERMAN = "[languages.en]\nweight = 1\n[languages.de]\nweight = 2\n"


def page(front="", body="Some text.", title="A title"):
    return f"---\ntitle: {title}\n{front}\n---\n{body}\n"


def move_in(site, files, config=""):
    """The notes, by file and line."""
    old = site.root.with_name("old")
    if config is not None:
        files = {"hugo.toml": f'baseURL = "https://example.com/"\n{config}\n'} | files
    for name, content in files.items():
        site.write(f"../old/{name}", content)
    notes = import_site(site.folders, old, lambda *progress: None).notes
    site.build()
    return {(note.file, note.line): note.message for note in notes}


def shown(site, address):
    file = address[1:] + "index.html" * address.endswith("/")
    return parse(site.read(file)).find(".//main")


def prose(site, body, files=None, config=""):
    move_in(site, {"content/docs/a.md": page(body=body)} | (files or {}), config)
    return shown(site, "/docs/a/").find(".//div[@class='prose']")


def each(element, tag, attribute=None):
    return [e.get(attribute) if attribute else text_of(e) for e in element.iter(tag)]


DATED = "date: 2019-12-31T23:30:00-08:00"
ADDRESSES = [
    ("posts/My Post.md", "", "", "/posts/my-post/"),
    ("posts/My Post.md", "", "disablePathToLower = true", "/posts/My-Post/"),
    ("posts/crème.md", "", "removePathAccents = true", "/posts/creme/"),
    ("posts/a,b (c).md", "", "", "/posts/ab-c/"),
    ("posts/a/index.md", "slug: Other Slug", "", "/posts/other-slug/"),
    ("posts/2020-01-01-a.md", "", "", "/posts/2020-01-01-a/"),
    ("posts/2020-01-01-a.md", "", '[frontmatter]\ndate = [":filename"]', "/posts/a/"),
    ("posts/setup.de.md", "", "", "/posts/setup.de/"),
    ("drafts/a.md", "", "", "/drafts/a/"),
    ("posts/a.md", "url: /elsewhere", "", "/elsewhere/"),
    ("posts/a.md", "url: /archives/12.html", "", "/archives/12.html"),
    ("posts/a.md", "", "uglyURLs = true", "/posts/a.html"),
    ("posts/a.md", "", "[uglyURLs]\nposts = true", "/posts/a.html"),
    ("posts/a.md", DATED, '[permalinks]\nposts = "/:year/:month/:title"', "/2019/12/either-or/"),
    ("posts/a.md", DATED, '[permalinks.page]\nposts = "/:06/:Jan/:filename/"', "/19/dec/a/"),
    (
        "posts/a.md",
        "date: Mon, 02 Jan 2017 15:04:05 +0000\nslug: b",
        '[permalinks]\nposts = "/:section/:year/:slug/"',
        "/posts/2017/b/",
    ),
    ("posts/a.md", "id: 3\nlanguage: Go\nanswer: {a: b}", "", "/posts/a/"),
]


@pytest.mark.parametrize(("file", "front", "config", "address"), ADDRESSES)
def test_a_page_keeps_its_address(site, file, front, config, address):
    move_in(site, {f"content/{file}": page(front, title="Either/or")}, config)
    assert each(shown(site, address), "h1") == ["Either/or"]


def test_an_address_that_hosts_cannot_serve_redirects_and_is_named(site):
    notes = move_in(site, {"content/docs/404.md": page()})
    assert "the old one redirects" in notes["content/docs/404.md", 0]
    assert each(shown(site, load_settings(site.folders).redirects["/docs/404/"]), "h1")


def test_a_permalink_rule_also_places_new_posts(site):
    config = '[permalinks]\nposts = "/:year/:month/:slug/"'
    move_in(site, {"content/posts/a.md": page("date: 2019-04-25\nslug: a")}, config)
    site.write("content/pages/posts/b.md", page("date: 2024-02-03"))
    site.build()
    assert {"/2019/04/a/", "/2024/02/b/"} <= {*each(shown(site, "/posts/"), "a", "href")}


def test_old_pages_answer_and_old_lists_lead_somewhere_on_nginx(tmp_path):
    site = Site(tmp_path / "site", 'host = "nginx"')
    front = "date: 2020-01-02\ntags: [Green Tea]\ncategories: [Drinks]\nseries: [Basics]"
    files = {f"content/posts/{name}.md": page(front) for name in "abc"}
    files["content/posts/d.md"] = page("date: 2020-01-02\naliases: [/old/d.html, was-d]")
    files["layouts/list.html"] = "{{ range .Paginator.Pages }}{{ end }}"
    taxonomies = 'tag = "tags"\ncategory = "categories"\nseries = "series"'
    move_in(site, files, f"[pagination]\npagerSize = 2\n[taxonomies]\n{taxonomies}")
    moved = {
        "/index.xml": "/feed.xml",
        "/posts/index.xml": "/posts/feed.xml",
        "/tags/green-tea/index.xml": "/tags/green-tea/feed.xml",
        "/page/2/": "/",
        "/posts/page/2/": "/posts/",
        "/tags/green-tea/page/2/": "/tags/green-tea/",
        "/categories/drinks/": "/posts/category/drinks/",
        "/series/": "/tags/",
        "/series/basics/": "/tags/basics/",
        "/old/d.html": "/posts/d/",
        "/posts/was-d/": "/posts/d/",
    }
    with web_server("nginx", site) as port:
        assert {old: ask(port, old)[:2] for old in moved} == {o: (301, n) for o, n in moved.items()}
        assert {ask(port, new)[0] for new in ("/posts/a/", *moved.values())} == {200}


@pytest.mark.parametrize(
    ("config", "english", "german"),
    [
        (GERMAN, "content/posts/a.md", "content/posts/a.de.md"),
        (GERMAN, "content/posts/a/index.en.md", "content/posts/a/index.de.md"),
        (
            '[languages.en]\ncontentDir = "content/en"\n[languages.de]\ncontentDir = "content/de"',
            "content/en/posts/a.md",
            "content/de/posts/a.md",
        ),
    ],
)
def test_translations_are_found_by_suffix_or_by_folder(site, config, english, german):
    move_in(site, {english: page(), german: page("slug: tee", title="Tee")}, config)
    assert each(shown(site, "/de/posts/tee/"), "h1") == ["Tee"]
    alternate = parse(site.read("posts/a/index.html")).find(".//link[@hreflang='de']")
    assert alternate.get("href") == "https://example.com/de/posts/tee/"


def test_the_default_language_keeps_its_folder_and_a_lone_translation_its_page(site):
    config = "defaultContentLanguageInSubdir = true\n[languages.en]\n[languages.pt-br]"
    move_in(site, {"content/a.md": page(), "content/b.pt-br.md": page(title="Chá")}, config)
    assert each(shown(site, "/en/a/"), "h1") == ["A title"]
    assert each(shown(site, "/pt-br/b/"), "h1") == ["Chá"]
    assert not (site.output / "en/b").exists()


def test_the_title_and_menus_come_from_a_settings_folder(tmp_path):
    site = Site(tmp_path / "site")
    site.write("pagehook.toml", 'base_url = "https://example.com"\n')
    files = {
        "config/_default/hugo.yaml": "title: Tea & more",
        "config/_default/menus.toml": '[[main]]\nname = "Blog"\npageRef = "/posts"\nweight = 2',
        "content/about.md": page("menu: {main: {weight: 1.0}}", title="About"),
        "content/posts/a.md": page(),
    }
    move_in(site, files, None)
    header = parse(site.read("about/index.html")).find(".//header")
    links = zip(each(header, "a"), each(header, "a", "href"), strict=True)
    assert list(links)[1:] == [("Tea & more", "/"), ("About", "/about/"), ("Blog", "/posts/")]


def test_files_keep_their_addresses_and_links_find_them(site):
    body = "![](a.png) ![](../../../img/b.png) ![](c.png) [next](../other/)"
    files = {
        "content/posts/Tea/index.md": page("slug: green", body),
        "content/posts/Tea/a.png": PNG,
        "content/posts/Tea/unnamed.pdf": "%PDF",
        "content/posts/Tea/featured.png": image(kind="PNG"),
        "content/posts/other.md": page(),
        "static/img/b.png": PNG,
        "assets/c.png": PNG,
        "assets/unused.png": PNG,
        "themes/plain/static/font.woff2": "font",
    }
    move_in(site, files, 'theme = "plain"')
    main, output = shown(site, "/posts/green/"), tree(site.output)
    images = each(main, "img", "src")
    assert len(images) == 4  # with the cover
    assert all(src[1:] in output for src in images)
    assert "/posts/other/" in each(main.find(".//div[@class='prose']"), "a", "href")
    assert {"posts/green/a.png", "posts/green/unnamed.pdf", "font.woff2"} <= output.keys()
    assert "unused.png" not in output


@pytest.mark.parametrize("slug", ["a", "green"])
def test_the_files_of_a_bundle_leave_with_its_page(site, slug):
    files = {"content/posts/a/index.md": page(f"slug: {slug}", "![](a.png)")}
    move_in(site, files | {"content/posts/a/a.png": PNG, "content/posts/a/my plan.pdf": "%PDF"})
    assert {f"posts/{slug}/a.png", f"posts/{slug}/my plan.pdf"} <= tree(site.output).keys()
    site.write("content/pages/posts/a/index.md", page("draft: true"))
    site.build()
    assert [name for name in tree(site.output) if name.endswith((".png", ".pdf"))] == []


def test_a_cover_on_another_site_is_named(site):
    notes = move_in(site, {"content/posts/a.md": page("image: https://example.org/a.jpg")})
    assert "cover is on another site" in notes["content/posts/a.md", 0]


@pytest.mark.parametrize(
    ("front", "section", "config"),
    [
        ("draft: true", "", ""),
        ("draft: yes", "", "buildDrafts = true"),
        ("date: 03 Feb 2098", "", ""),
        ("expiryDate: 2001-01-01", "", ""),
        ("password: tea", "", ""),
        ("", "cascade: {draft: true}", ""),
        ("", "", '[[cascade]]\ndraft = true\n[cascade.target]\npath = "/posts/**"'),
    ],
)
def test_nothing_of_a_draft_is_public(site, front, section, config):
    hidden = f"{front}\ntags: [secret]\naliases: [/secret]\nmenu: main"
    files = {
        "content/posts/_index.md": page(section),
        "content/posts/x/index.md": page(hidden, "Secret ![](secret.png) ![](/secret2.png)"),
        "content/posts/x/secret.png": PNG,
        "content/posts/x/secret.pdf": "%PDF",
        "assets/secret2.png": PNG,
        "content/archives.md": page("layout: archives", ""),
        "content/about.md": page(body='Ours. {{< include "posts/x" >}}'),
        "layouts/shortcodes/include.html": "{{ (site.GetPage (.Get 0)).Content }}",
    }
    move_in(site, files, config)
    assert (site.root / "content/pages/posts/x/secret.png").exists()
    for name, data in tree(site.output).items():
        assert b"secret" not in (name.encode() + data).lower(), name
        assert b"posts/x" not in name.encode() + data, name


def test_a_draft_translation_and_the_parts_of_a_bundle_stay_private(site):
    files = {
        "content/a/index.md": page(),
        "content/a/index.de.md": page("draft: true", "Secret"),
        "content/a/notes.md": page(body="Secret"),
        "content/b.md": page("draft: true", "Secret"),
        "content/b.de.md": page(title="Tee"),
    }
    move_in(site, files, GERMAN)
    assert each(shown(site, "/de/b/"), "h1") == ["Tee"]
    assert b"Secret" not in b"".join(tree(site.output).values())


def test_a_draft_that_hugo_published_is_named(site):
    notes = move_in(site, {"content/a.md": page("draft: true")}, "buildDrafts = true")
    assert "still a draft" in notes["content/a.md", 0]


def test_built_in_shortcodes_become_markdown_or_ours(site):
    body = """[b]({{< ref "b.md#part" >}}) [c]({{% relref "/posts/b" %}}) {{< param "drink" >}}

1. Step
   {{< highlight go "linenos=table" >}}
   a := `b` < c
   {{< /highlight >}}

{{< figure src="/a.png" caption="A cup" >}}

{{< youtube abcdefghijk >}} {{< vimeo 123 >}} {{< x user="tea" id="20" >}}

{{< details summary="More" >}}
Inner **bold**
{{< /details >}}

`{{</* ref "x" */>}}` :tada: `:tada:`"""
    files = {"content/posts/b.md": page("categories: [b]"), "static/a.png": PNG}
    text = prose(site, body, files, 'enableEmoji = true\n[params]\ndrink = "Sencha"')
    assert each(text, "a", "href") == ["/posts/b/#part", "/posts/b/", "https://x.com/tea/status/20"]
    assert each(text.find(".//li"), "code") == ["a := `b` < c"]
    assert each(text, "figcaption") == ["A cup"]
    covers = each(text, "iframe", "srcdoc")
    assert [re.search(r'href="[^"]*/(\w+)\?', c)[1] for c in covers] == ["abcdefghijk", "123"]
    assert not (site.root / "templates/shortcodes/vimeo.html").exists()
    assert each(text.find(".//details"), "strong") == ["bold"]
    assert "Sencha" in text_of(text)
    assert text_of(text).endswith('{{< ref "x" >}} 🎉 :tada:')


def test_a_plain_go_template_is_translated_and_escapes_its_arguments(site):
    template = (
        '<aside>{{ with .Get "by" }}<b>{{ . }}</b>{{ end }}{{ .Inner | markdownify }}</aside>'
    )
    body = '{{% quote by="<i>Q & A" %}}So *good*{{% /quote %}}'
    aside = prose(site, body, {"layouts/_shortcodes/quote.html": template}).find(".//aside")
    assert (each(aside, "b"), each(aside, "em")) == (["<i>Q & A"], ["good"])


def test_any_other_shortcode_gets_a_starter_and_a_note(site):
    body = """{{< notice warning >}}
Too *hot*
{{< /notice >}}

{{< pic "img/a.png" >}}

{{< figure img="/img/a.png" caption="Ours lacks img" >}}

{{< sponsors >}}"""
    notes = move_in(site, {"content/a.md": page(body=body), "assets/img/a.png": PNG})
    main = shown(site, "/a/")
    assert "Warning Too hot Ours lacks img" in text_of(main)
    assert each(main, "img", "src") == ["/img/a.png"] * 2
    assert (site.output / "img/a.png").exists()
    assert "starter" in notes["content/a.md", 5]
    assert "shows nothing" in notes["content/a.md", 13]


def test_shortcodes_that_stand_for_files_or_html_are_replaced_by_them(site):
    body = """{{< read "snippet.md" >}} {{< include "parts" >}}

{{< photo "dusk" >}}

{{< rawhtml >}}
<div>

    <b>raw</b>
</div>
{{< /rawhtml >}}"""
    files = {
        "layouts/shortcodes/read.html": "{{ readFile (.Get 0) | markdownify }}",
        "layouts/shortcodes/include.html": "{{ (site.GetPage (.Get 0)).Content }}",
        "layouts/shortcodes/photo.html": '<img src="{{ (.Page.Resources.GetMatch (.Get 0)) }}">',
        "snippet.md": '*Read* {{< read "snippet.md" >}}',
        "content/parts/index.md": page("headless: true", "*Included*"),
        "content/a/index.md": page("resources: [{name: dusk, src: 1.png}]", body),
        "content/a/1.png": PNG,
        "content/a/2.png": PNG,
    }
    move_in(site, files)
    main = shown(site, "/a/")
    assert (each(main, "em"), each(main, "b")) == (["Read", "Included"], ["raw"])
    assert each(main, "img", "src") == ["/a/1.png"]
    assert not (site.output / "parts").exists()


def test_hard_wraps_and_formulas_read_as_they_did(site):
    config = r"""[markup.goldmark]
renderer.hardWraps = true
extensions.passthrough.enable = true
extensions.passthrough.delimiters = { block = [['$$', '$$']], inline = [['\(', '\)']] }"""
    text = prose(site, "one\ntwo \\(a*b*c\\) `\\(x\\)`\n\n$$\na \\\\ b\n=\nc\n$$", config=config)
    assert each(text, "p") == ["one two \\(a*b*c\\) \\(x\\)", "$$ a \\\\ b = c $$"]
    assert len(each(text, "br")) == 1


def test_pages_that_the_theme_filled_get_their_list_or_link(site):
    files = {
        "content/archives.md": page("layout: archives", ""),
        "content/posts/a.md": page("date: 2020-01-01"),
        "content/posts/b.md": page("date: 2021-01-01\nexternalLink: https://example.org/b", ""),
        "content/search.md": page("layout: search", ""),
    }
    notes = move_in(site, files)
    assert each(shown(site, "/archives/"), "a", "href")[-2:] == ["/posts/b/", "/posts/a/"]
    assert "https://example.org/b" in each(shown(site, "/posts/b/"), "a", "href")
    assert "is empty" in notes["content/search.md", 0]


def test_the_old_hosts_redirects_are_kept_or_named(site):
    rules = "/tea /posts/a/\n/blog/* /posts/:splat 301\n/api/* https://example.org/:splat 200\n"
    notes = move_in(site, {"content/posts/a.md": page(), "static/_redirects": rules})
    assert site.redirects().items() >= {("/tea", "/posts/a/"), ("/blog/a", "/posts/a/")}
    assert list(notes) == [("static/_redirects", 3)]


@pytest.mark.parametrize(
    "rules",
    [
        '[[redirects]] # the old blog\nfrom = "/tea"\nto = "/posts/a/"',
        '[[ redirects ]]\nfrom = "/tea"\nto = "/posts/a/"',
        'redirects = [{ from = "/tea", to = "/posts/a/" }]',
    ],
)
def test_netlifys_redirects_are_kept_however_their_table_is_written(site, rules):
    assert not move_in(site, {"content/posts/a.md": page(), "netlify.toml": rules})
    assert site.redirects()["/tea"] == "/posts/a/"


def test_a_broken_file_beside_the_pages_is_named_with_what_is_lost(site):
    files = {
        "netlify.toml": "[[redirects]]\nfrom = /tea",
        "static/_redirects": "/café /posts/a/".encode("cp1252"),
        "data/authors.yaml": "desk:\n\tname: The desk",
        "layouts/shortcodes/note.html": "Café".encode("cp1252"),
    }
    notes = move_in(site, files | {"content/posts/a.md": page()})
    assert {file for file, _ in notes} == {*files}
    assert notes["data/authors.yaml", 2].startswith("Its authors were not imported, since it is")


@pytest.mark.parametrize(("heading", "sections"), [("Intro", ["Intro"]), ("A Title", [])])
def test_an_opening_heading_does_not_replace_the_title(site, heading, sections):
    assert each(prose(site, f"\n# {heading}\n\nText"), "h2") == sections
    assert each(shown(site, "/docs/a/"), "h1")[0].lower() == "a title"


def test_a_shortcode_that_makes_up_a_path_does_not_include_a_namesake(site):
    template = '{{ (site.GetPage (printf "/glossary/%s" (.Get 0))).Content }}'
    files = {"layouts/shortcodes/term.html": template, "content/docs/tea.md": page()}
    assert text_of(prose(site, '{{< term "tea" >}}', files)) == "tea"
