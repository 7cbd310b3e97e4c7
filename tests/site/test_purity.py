"""After any history of changes, the output equals a clean build."""

import contextlib
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagehook.site import hub_plan, lists
from support import Site, article, copy, cover, image, tree

IDS = st.sampled_from("abcdefg")
PATHS = st.sampled_from(
    [f"/answers/{slug}" for slug in ("a", "b", "c", "d", "A", "é", "index", "x/y", "x")]
    + ["/answers", "/de", "/de/answers/a", "/guides/a", "/top", "/answers/archive/2026"]
)
PICTURE = image(40, 20)
ARTICLES = st.builds(
    lambda name, path, title, link, langs, category, day, lang, pictured: article(
        name,
        path=path,
        title=title,
        body=f'<p><a href="{link}">link</a> <img alt="" src="/answers/p.jpg"></p>' * pictured
        or f'<p><a href="{link}">link</a></p>',
        translations={tag: copy(f"{title} {tag}", f'<a href="{link}">l</a>') for tag in langs},
        category=category,
        datePublished=day,
        lang=lang,
        url=f"https://hosted.example/{name}",
        cover=cover(PICTURE) if pictured else None,
    ),
    IDS,
    PATHS,
    st.sampled_from(["One", "Two"]),
    PATHS | st.just("https://hosted.example/a"),
    st.sets(st.sampled_from(["de", "ar"])),
    st.sampled_from([None, "News", "news ", "C++"]),
    st.sampled_from(["2026-01-01", "2026-01-02", "2026-02-01", "2025-01-01"]),
    st.sampled_from(["en", "en", "de"]),
    st.booleans(),
)
FILES = st.sampled_from(
    [
        ("content/pages/answers/m.md", "# M\n[a](/answers/a) ![p](p.jpg)"),
        ("content/pages/answers/m.md", "---\nslug: b\naliases: [/answers/c]\n---\n# M2\nText"),
        ("content/pages/about.md", "# About\n[m](answers/m.md)"),
        ("content/pages/index.md", "# Welcome\nText"),
        ("content/pages/answers/p.jpg", PICTURE),
        (f"content/media/{cover(PICTURE)['sha256']}.jpg", PICTURE),
        ("templates/footer.html", "<footer>Mine</footer>"),
        ("templates/hub.html", '{% extends "default/hub.html" %}{% block footer %}F{% endblock %}'),
        ("templates/strings/de.toml", 'home = "Anfang"'),
        ("templates/static/style.css", "body { color: red }"),
        ("templates/static/robots.txt", "User-agent: *"),
    ]
)
SETTINGS = st.sampled_from(
    ["", 'default_language = "de"', 'proxied_paths = ["/answers"]', '[redirects]\n"/x" = "/top"']
)
STEPS = st.one_of(
    *[st.tuples(st.just("publish"), ARTICLES)] * 4,
    st.tuples(st.just("unpublish"), IDS, st.none() | PATHS),
    st.tuples(st.just("edit"), IDS, st.fixed_dictionaries({"path": PATHS})),
    st.tuples(st.just("edit"), IDS, st.fixed_dictionaries({"draft": st.booleans()})),
    st.tuples(st.just("edit"), IDS, st.just({"translations": {}})),
    st.tuples(st.just("value"), st.sampled_from(["path.add", "path.remove"]), PATHS),
    st.tuples(st.just("write"), FILES),
    st.tuples(st.just("delete"), FILES.map(lambda file: file[0])),
    st.tuples(st.just("delete"), IDS.map("content/articles/{}.json".format)),
    st.tuples(st.just("delete"), st.sampled_from([".pagehook", "site_output", "site_output/de"])),
    st.tuples(st.just("configure"), SETTINGS),
)


def play(site, action, *arguments):
    """Return whether a running builder would have to look around to notice this."""
    match action, *arguments:
        case "publish", item:
            site.send("article.updated", article=item)
        case "unpublish", name, target:
            site.unpublish(article(name), redirectTo=target)
        case "value", command, path:
            site.send(command, path={"path": path, "value": {"name": "V", "description": "D"}})
        case "edit", name, fields:
            with contextlib.suppress(FileNotFoundError):
                site.edit(name, **fields)
        case "write", (name, content):
            site.write(name, content)
        case "delete", name:
            shutil.rmtree(site.root / name, ignore_errors=True)
            (site.root / name).unlink(missing_ok=True)
        case "configure", text:
            site.configure(text)
    return action in ("write", "delete", "configure")


@pytest.fixture
def tiny_lists(monkeypatch):
    """So that a handful of articles fills hubs, and splits archives and sitemaps."""
    monkeypatch.setattr(lists, "HUB_PAGES", 2)
    monkeypatch.setattr(lists, "HUB_CHILDREN", 1)
    monkeypatch.setattr(hub_plan, "_ARCHIVE_PAGES", 2)
    monkeypatch.setattr(hub_plan, "_SITEMAP_URLS", 4)


@settings(max_examples=40)
@given(st.lists(st.lists(STEPS, min_size=1, max_size=4), min_size=5, max_size=12))
def test_any_history_ends_in_the_output_of_a_clean_build(
    tiny_lists, tmp_path_factory, caplog, batches
):
    site = Site(tmp_path_factory.mktemp("history") / "site")
    for number, batch in enumerate(batches, 1):
        look = any([play(site, *step) for step in batch])  # noqa: C419 (every step must run)
        site.build(scan=look, look=look)
        if number % 4 == 0 or number == len(batches):
            site.assert_equals_clean_build()
    assert "anew" not in caplog.text  # starting afresh would hide a fault in the incremental path


def test_output_is_the_same_for_any_workers_zone_locale_and_hash_seed(site, tmp_path):
    for number in range(300):
        body = f'<table><tr><td>x</table><img src="a.png"><a href="/answers/a{number + 1}">next</a>'
        item = article(f"a{number}", de=True, body=body, category=f"C{number % 3}")
        site.write(f"content/articles/a{number}.json", item | {"datePublished": "2026-03-01T23:30"})
    site.page("answers/字.md", "# 字\nText")
    outputs = []
    for workers, zone, locale in [(1, "Pacific/Kiritimati", "C"), (3, "America/Adak", "de_DE")]:
        shutil.rmtree(site.output, ignore_errors=True)
        env = {"TZ": zone, "LC_ALL": locale, "PYTHONUTF8": "0", "PYTHONHASHSEED": str(workers)}
        site.run("build", "--clean", "--workers", workers, env=env)
        outputs.append(tree(site.output))
    assert outputs[0] == outputs[1]
    assert "March 1, 2026" in site.html("/answers/a0")
