"""Files that hide the pages below them."""

import time
from datetime import UTC, datetime

import pytest

from pagehook.content import cascades
from support import tree

HIDDEN = "---\ntitle: Posts\ncascade:\n  draft: true\n---\n"
HIDING = [
    ("_index.md", HIDDEN, 1),
    ("index.md", "---\ntitle: Posts\ncascade:\n- build: {render: never}\n---\n", 1),
    ("_index.md", "---\ntitle: Posts\ncascade: {publishDate: 2099-01-01}\n---\n", 0),
    ("_index.md", "---\ntitle: Posts\ncascade: {expiryDate: 2001-01-01}\n---\n", 0),
    ("_index.md", "+++\ntitle = 'Posts'\n[cascade]\ndraft = true\n+++\n", 1),
    ("_index.md", "---\ntitle: [Posts\ncascade:\n  draft: true\n---\n", 1),
    ("posts.json", '{"permalink": false}', 0),
    ("posts.json", '{"draft": true, "tags": ', 0),
    ("posts.11tydata.json", '{"eleventyComputed": {"permalink": false}}', 0),
    ("2026/a.11tydata.json", '{"draft": true, "draft": false}', 0),
    ("posts.11tydata.js", "export default {\n  tags: ['a'],\n  draft: true,\n};", 0),
    ("2026/a.11tydata.cjs", "module.exports = {eleventyComputed: {permalink: false}}", 0),
]
SHOWING = [
    ("_index.md", "---\ntitle: Posts\ndraft: true\n---\nOn the cascade"),
    ("_index.md", "---\ntitle: Posts\ncascade: {banner: a.jpg, date: 2001-01-01}\n---\n"),
    ("posts.json", '{"layout": "post", "date": "Last Modified", "permalink": "/{{ x }}/"}'),
    ("posts.json", '[{"draft": true}]'),
    ("posts.11tydata.js", 'export default {layout: "post", date: "Last Modified"};'),
    ("other.json", '{"draft": true}'),
    ("2026/b.11tydata.json", '{"draft": true}'),
]


@pytest.fixture
def posts(site):
    site.write("content/pages/posts/2026/a.md", "# Secret")
    site.write("content/pages/posts/2026/a.de.md", "# Secret Geheim\nText")
    site.write("content/pages/posts-2/b.md", "# Open")
    site.build()
    return site


def leaks(site, word=b"Secret"):
    return [name for name, data in tree(site.output).items() if word in data]


@pytest.mark.parametrize(("name", "text", "errors"), HIDING)
def test_pages_below_are_hidden_for_as_long_as_the_file_says_so(posts, name, text, errors):
    file = posts.write(f"content/pages/posts/{name}", text)
    posts.build(errors=errors)
    assert (leaks(posts), posts.has("/posts-2/b")) == ([], True)
    posts.assert_equals_clean_build()
    file.unlink()
    posts.build()
    assert posts.has("/de/posts/2026/a")


@pytest.mark.parametrize(("name", "text"), SHOWING)
def test_other_files_above_hide_nothing(posts, name, text):
    posts.page(f"posts/{name}", text)
    posts.build()
    assert posts.has("/posts/2026/a")


def test_a_watcher_that_names_only_the_file_above_reaches_the_pages(posts):
    def is_public():
        card = posts.receiver.store.catalogue.card("pages/posts/2026/a.md")
        return bool(card.public_editions(datetime.now(UTC), ""))

    posts.page("posts/_index.md", HIDDEN)
    assert not is_public()
    posts.page("posts/_index.md", "# Posts")
    assert is_public()


def test_a_translated_index_hides_its_own_language(posts):
    posts.page("posts/_index.md", "# Posts")
    posts.page("posts/_index.de.md", HIDDEN)
    posts.build(errors=1)
    assert (leaks(posts, b"Geheim"), posts.has("/posts/2026/a")) == ([], True)


def test_the_last_good_page_of_a_broken_file_is_hidden_too(posts):
    posts.page("posts/2026/a.md", "---\ntitle: [Secret\n---\n")
    posts.page("posts/posts.json", '{"draft": true}')
    posts.build(errors=1)
    assert leaks(posts) == []


def test_a_file_above_that_cannot_be_reached_publishes_nothing(posts):
    file = posts.write("content/pages/posts/_index.md", HIDDEN)
    posts.build(errors=1)
    file.unlink()
    file.symlink_to("unmounted")
    assert posts.build(errors=1).errors[0].file == "content/pages/posts/_index.md"
    assert leaks(posts) == []


def test_what_is_remembered_of_an_old_folder_lasts_only_until_it_changes(posts, monkeypatch):
    monkeypatch.setattr("pagehook.system.files._CLOCK_TICK_NS", 20_000_000)
    index = posts.folders.content / "pages/posts/_index.md"
    for text in (None, HIDDEN, "# Posts", HIDDEN):
        if text:
            index.write_text(text)  # in place, which leaves the folder's time as it was
        time.sleep(0.03)
        marks = cascades.inherited_marks(posts.folders, ["pages/posts/2026/a.md"])
        assert bool(marks) is (text == HIDDEN)


def test_a_data_file_is_found_in_a_folder_that_is_no_longer_fresh(posts, monkeypatch):
    monkeypatch.setattr("pagehook.system.files._CLOCK_TICK_NS", 20_000_000)
    files = ["pages/posts/2026/a.md"]
    time.sleep(0.05)
    assert cascades.inherited_marks(posts.folders, files) == {}
    posts.write("content/pages/posts/2026/a.11tydata.json", '{"draft": true}')
    assert cascades.inherited_marks(posts.folders, files)[""].hidden
    time.sleep(0.05)
    assert cascades.inherited_marks(posts.folders, files)[""].hidden
