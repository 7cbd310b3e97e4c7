"""What `pagehook import` promises, whichever generator made the old site."""

import json
import time
import tomllib
from datetime import date

import pytest

from pagehook.admin.importing import writing
from pagehook.admin.importing.run import import_site
from pagehook.project.settings import load_settings
from support import Site, article, image, tree

FILES = {
    "hugo.toml": 'baseURL = "https://old.example/"\nmenu.main = [{ name = "A", url = "/" }]',
    "content/about.md": '---\ntitle: About # as typed\n---\nOld words. {{< note "Hi" >}}\n',
    "content/posts/a/index.md": "+++\ntitle = 'A'\ndate = 2020-01-02\n+++\n![](a.jpg)\n",
    "content/posts/a/a.jpg": image(),
    "static/notes.txt": "old",
}


@pytest.fixture
def old(site):
    for name, content in FILES.items():
        site.write(f"../old/{name}", content)
    return site.root.with_name("old")


def run(site, old):
    return import_site(site.folders, old, lambda *progress: None)


def sources(site):
    return {name: data for name, data in tree(site.root).items() if not name.startswith(".page")}


def test_the_command_says_what_it_did_and_what_needs_a_person(site, old):
    before = tree(old)
    said = site.run("import", old).stdout
    assert "Read a Hugo site: 2 pages in 1 language" in said
    assert "content/about.md:4" in said
    assert tree(old) == before
    assert (site.root / "content/pages/about.md").read_text() == FILES["content/about.md"]
    assert json.loads(site.run("import", old, "--json").stdout)["files"] == {"unchanged": 5}


def test_a_repeat_changes_nothing_and_undoes_nothing(site, old):
    run(site, old)
    site.build()
    site.write("content/pages/about.md", "# Corrected\n")
    (site.root / "templates/static/notes.txt").unlink()
    settings = site.folders.settings.read_text()
    assert '"/index.xml" = "/feed.xml"\n' in settings
    site.write("pagehook.toml", settings.replace('"/index.xml" = "/feed.xml"\n', ""))
    before = sources(site)
    assert run(site, old).files == {"unchanged": 3, "kept": 1, "removed": 1}
    assert sources(site) == before


def test_a_repeat_brings_what_is_new(site, old):
    run(site, old)
    site.write("../old/content/posts/b.md", "---\ntitle: B\n---\nNew")
    assert run(site, old).files == {"unchanged": 5, "written": 1}
    site.build()
    assert "New" in site.read("posts/b/index.html")


def test_a_repeat_finishes_an_interrupted_import(site, old, tmp_path, monkeypatch):
    def interrupt(*paths):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(writing.shutil, "copyfile", interrupt)
        run(site, old)
    run(site, old)
    run(whole := Site(tmp_path / "whole"), old)
    assert sources(site) == sources(whole)


def test_what_the_site_had_stays_as_and_where_it_was(site, old):
    site.configure('# mine\n[theme]\nnavigation = [{ label = "Mine", url = "/about" }]')
    site.publish(article())
    site.write("content/pages/about.md", "# Mine\n")
    site.write("templates/static/notes.txt", "mine")
    site.write("templates/shortcodes/note.html", "mine")
    before, settings = sources(site), site.folders.settings.read_text()
    notes = {note.file for note in run(site, old).notes}
    assert {"content/about.md", "static/notes.txt"} <= notes
    after = sources(site)
    assert [name for name in before if before[name] != after[name]] == ["pagehook.toml"]
    assert {*settings.splitlines()} <= {*site.folders.settings.read_text().splitlines()}
    site.build()
    assert "Mine" in site.html("/about")
    assert site.has("/answers/one")
    assert (site.output / "posts/a/index.html").exists()
    assert "Old words" in (site.root / "content/pages/about-2.md").read_text()


def test_base_url_stays_and_another_sub_path_is_named(site, old):
    site.write("../old/hugo.toml", 'baseURL = "https://old.example/blog/"')
    assert any("began with /blog/" in note.message for note in run(site, old).notes)
    assert load_settings(site.folders).base_url == "https://example.com"


def test_a_blog_below_the_new_site_keeps_its_folder(site, old):
    site.write("../old/hugo.toml", 'baseURL = "https://example.com/blog/"')
    run(site, old)
    site.build()
    assert {"blog/posts/a/index.html", "blog/posts/a/a.jpg", "blog/notes.txt"} <= {
        *tree(site.output)
    }
    assert site.redirects()["/blog/index.xml"] == "/feed.xml"


def test_nothing_outside_the_source_is_read_or_written(site, old):
    outside = site.write("../outside/private.md", "---\ntitle: Private\n---\nPrivate")
    (old / "content/linked.md").symlink_to(outside)
    (old / "static/linked").symlink_to(outside.parent)
    (old / "content/loop").symlink_to(old / "content")
    mount = '[[module.mounts]]\nsource = "../outside"\ntarget = "assets"'
    site.write("../old/hugo.toml", mount)
    site.write("../old/layouts/shortcodes/read.html", "{{ readFile (.Get 0) }}")
    body = '{{< read "../outside/private.md" >}} {{< read "content/linked.md" >}}'
    site.write("../old/content/b.md", f"---\ntitle: B\nurl: /../../outside/b\n---\n{body}")
    notes = {note.file for note in run(site, old).notes}
    assert {"content/linked.md", "static/linked", "content/loop", "../outside"} <= notes
    site.build()
    assert b"Private" not in b"".join(tree(site.root).values())
    assert list(tree(outside.parent)) == ["private.md"]


def test_a_broken_file_is_named_and_the_rest_arrives(site, old):
    site.write("../old/content/bad.md", "---\ntitle: Fine\ntags: [a\n---\nText")
    site.write("../old/content/saved.md", "\ufeff\ufeff---\r\ndraft: true\r\n---\r\nText")
    said = site.run("import", old, expect=1).stdout
    assert "not valid YAML" in said
    assert "content/bad.md:4" in said
    assert "3 pages (1 not public)" in said
    site.build()
    assert "Old words" in site.read("about/index.html")


@pytest.mark.parametrize(
    ("source", "files", "cause"),
    [
        ("../other", {"blog/hugo.toml": ""}, "Did you mean"),
        ("../other", {"hugo.toml": "title = "}, "not valid TOML"),
        ("../other", {"hugo.toml": ""}, "no pages"),
        ("../other", {"config.toml": 'base_url = "https://example.org"'}, "Zola"),
        (".", {}, "part of this site"),
    ],
)
def test_a_wrong_source_is_refused_before_any_write(site, source, files, cause):
    for name, text in files.items():
        site.write(f"{source}/{name}", text)
    before = sources(site)
    assert cause in site.run("import", source, expect=2).stderr
    assert sources(site) == before


@pytest.mark.parametrize("unit", ["{{< a ", '{{< a "', "{{</* ", "{{< a >}}", "](", "`", " "])
def test_unclosed_markup_takes_no_long_time(site, old, unit):
    site.write("../old/content/b.md", "---\ntitle: B\n---\n{{< a" + unit * (100_000 // len(unit)))
    start = time.process_time()
    assert run(site, old).pages == 3
    assert time.process_time() - start < 5


def test_frames_and_scripted_embeds_are_still_shown(site, old):
    body = """<iframe src="//example.org/map"><a href="/">Fallback</a></iframe>

<script src="https://gist.github.com/tea/1a2b.js"></script>

<div><a href="https://example.org/card" data-iframely-url="//x"></a></div>
<script async src="//cdn.iframe.ly/embed.js"></script>

`<script src="https://gist.github.com/tea/3c.js"></script>`

<script>ours()</script>"""
    site.write("../old/content/b.md", f"---\ntitle: B\n---\n{body}")
    assert [note.line for note in run(site, old).notes if note.file == "content/b.md"] == [13]
    site.build()
    html = site.read("b/index.html")
    assert '<iframe src="https://example.org/map"' in html
    assert ">gist.github.com/tea/1a2b</a>" in html
    assert ">https://example.org/card</a>" in html
    assert "tea/3c.js" in html


def test_a_toml_key_that_means_something_else_here_is_renamed(site, old):
    front = "title = 'B' # kept\nid = 7\n[maintenance]\nday = 2020-01-02\n"
    site.write("../old/content/b.md", f"+++\n{front}+++\nText")
    run(site, old)
    text = (site.root / "content/pages/b.md").read_text()
    assert "title = 'B' # kept" in text
    values = tomllib.loads(text.split("+++")[1])
    assert values == {"title": "B", "old_id": 7, "old_maintenance": {"day": date(2020, 1, 2)}}
