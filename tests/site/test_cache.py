"""What the cache is good for, and that nothing which happens to it hangs or kills."""

import contextlib
import gc
import json
import os
import shutil
import threading
import tracemalloc

import pytest

from pagehook.site import render
from pagehook.site.builder import Builder
from pagehook.site.prepare import prepare
from support import CHECKOUT, article, copy, eventually, image, tree

LONG = "<center>word</center>" * 1000
SLOW = {
    "articles/one.json": article(
        title="Same", body=f"{LONG}English", translations={"de": copy("Same", f"{LONG}Deutsch")}
    ),
    "pages/whole.jpg": image(),
    "pages/cut.jpg": image()[:2000],
}


def write_slow_things(site):
    for source, content in SLOW.items():
        site.write(f"content/{source}", content)
    for name in ("whole", "cut"):
        site.write(f"content/pages/{name}.md", f"---\ntitle: {name}\ncover: {name}.jpg\n---\nText")


def forget_results(site):
    for file in (site.root / ".pagehook/memo").iterdir():
        if file.stat().st_size > 200:
            file.unlink()


def block_cache(site):
    shutil.rmtree(site.root / ".pagehook/memo")
    site.write(".pagehook/memo", "in the way")


@pytest.mark.parametrize(
    ("before", "after"), [(None, None), (None, forget_results), (block_cache, None)]
)
def test_what_was_prepared_is_not_deferred_again(site, before, after):
    write_slow_things(site)
    builder = Builder(site.folders, workers=1, live=True)
    for _ in range(2):  # a build that comes meanwhile does not wait for them either
        assert builder.build().deferred == SLOW.keys()
    if before:
        before(site)
    for source in SLOW:
        prepare(site.folders, source)
    if after:
        after(site)
    report = builder.build(scan=False, look=False)
    assert report.deferred == set()
    assert [error.file for error in report.errors] == ["content/pages/cut.jpg"]
    assert "Deutsch" in site.html("/de/answers/one")
    assert builder.build(scan=False, look=False).rendered == 0
    site.assert_equals_clean_build()


def test_under_serve_slow_things_go_live_and_the_builder_comes_to_rest(site, serve):
    write_slow_things(site)
    server = serve(site)
    server.shows("/answers/one", "English")
    server.shows("/de/answers/one", "Deutsch")
    eventually(lambda: "content/pages/cut.jpg: this is not a whole" in server.log)
    eventually(lambda: "/covers/" not in server.get("/cut").text)
    assert server.log.count("this is not a whole") == 1


def test_a_live_builder_does_not_grow_with_its_builds(site):
    builder = Builder(site.folders, workers=1, live=True)

    def memory_after(revisions):
        for rev in revisions:
            site.update(article(body=f'<a href="/x">{rev}</a>'), rev=rev)
            builder.build(scan=False, look=False)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    memory_after(range(1, 4))
    tracemalloc.start()
    try:
        before = memory_after(range(4, 7))
        assert memory_after(range(7, 27)) - before < 20 * 10_000
    finally:
        tracemalloc.stop()


def test_long_articles_are_not_all_in_memory_at_once(site, monkeypatch):
    monkeypatch.setattr(render, "_BYTES_IN_STEP", 100_000)
    site.build()  # for its imports
    for number in range(40):
        site.publish(article(f"a{number}", body=f"<p>{'word ' * 40_000}{number}</p>"))
    tracemalloc.start()
    try:
        site.build()
        assert tracemalloc.get_traced_memory()[1] < 40 * 200_000
    finally:
        tracemalloc.stop()
    assert all(f"word {number}</p>" in site.html(f"/answers/a{number}") for number in range(40))


@pytest.mark.parametrize("suffix", ["-shm", "-wal", "", "*"])
def test_truncating_the_databases_does_not_kill_serve(site, serve, suffix):
    server = serve(site)
    server.publish(article())
    server.shows("/answers/one")

    def truncate():
        for path in (site.root / ".pagehook").glob(f"*.sqlite{suffix}"):
            with contextlib.suppress(FileNotFoundError):
                os.truncate(path, 0)

    server.settle()
    for number in range(3):
        meanwhile = threading.Timer(number * 0.004, truncate)
        meanwhile.start()
        item = article(f"a{number}")
        eventually(lambda item=item: server.send("article.published", article=item)[0] == 200)
        meanwhile.join()
        server.get("/answers/one")
    # The builder may still be making the cache anew, and a sender tries again after a 503.
    eventually(lambda: server.send("article.published", article=article("last"))[0] == 200)
    server.shows("/answers/last")
    server.settle()
    site.assert_equals_clean_build()


def test_the_cache_follows_the_code_and_its_libraries_but_not_their_files(site, tmp_path):
    site.write("content/articles/one.json", article())

    def install(name):
        folder = tmp_path / name
        for portion in ("build", "receiver"):
            shutil.copytree(
                CHECKOUT / portion, folder, dirs_exist_ok=True, copy_function=shutil.copy
            )
        shutil.copytree(CHECKOUT / "templates", folder / "pagehook/templates")
        return folder

    def renders(folder):
        done = site.run("build", "--json", env={"PYTHONPATH": str(folder)})
        return json.loads(done.stdout)["rendered"]

    everything = renders(install("first"))
    again = install("again")
    assert renders(again) == 0
    metadata = again / "nh3-99.0.dist-info/METADATA"
    metadata.parent.mkdir()
    metadata.write_text("Metadata-Version: 2.1\nName: nh3\nVersion: 99.0\n")
    assert renders(again) == everything
    with (again / "pagehook/site/html/sanitise.py").open("a") as file:
        file.write("# changed\n")
    assert renders(again) == everything > 0


def fake_pagefind(site, monkeypatch, script):
    path = site.write("pagefind", f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    monkeypatch.setenv("PAGEFIND_BINARY_PATH", str(path))


def test_a_failed_search_index_is_an_error_and_the_pages_are_built(site, monkeypatch):
    site.configure("search = true")
    site.publish(article())
    with monkeypatch.context() as patch:
        fake_pagefind(site, patch, "echo out of words >&2; exit 3")
        done = site.run("build", expect=1)
    assert "search index" in done.stderr
    assert "out of words" in done.stderr
    assert site.has("/answers/one")
    site.build()
    assert "ph-search/pagefind.js" in tree(site.output)


def test_a_page_that_vanishes_does_not_fail_the_search_index(site, monkeypatch):
    from pagefind.service import get_executable

    site.configure("search = true")
    site.publish(article())
    script = f'rm "{site.output}/answers/one.html"; exec "{get_executable()}" "$@"'
    fake_pagefind(site, monkeypatch, script)
    site.build()
    assert any(site.output.glob("ph-search/*/fragment/*"))
