"""After any history of changes, nothing private is out, and the output equals a clean build."""

import contextlib
import os
import shutil
import sys
from calendar import timegm

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagehook.content.catalogue import Catalogue
from pagehook.hosts.deploy.manifest import DeployError
from pagehook.project.settings import load_settings
from pagehook.site import build, pending
from pagehook.site.builder import Builder
from pagehook.site.outputs import archives, sitemaps
from pagehook.site.plan import lists, ordered, tables
from pagehook.site.prepare import prepare
from pagehook.site.publish import publish
from support import Site, article, copy, cover, image, tree

IDS = st.sampled_from("abcde")
PATHS = st.sampled_from(
    [f"/answers/{slug}" for slug in ("a", "b", "c", "d", "A", "é", "index", "x/y", "x")]
    + ["/answers", "/de", "/de/answers/a", "/guides/a", "/top", "/answers/archive/2026"]
)
PICTURE = image(40, 20)
COVERS = {name: image(41 + number, 20) for number, name in enumerate("abcde")}
# Each text of an article holds its word, such as zqazq, so that any trace of it can be found.
ARTICLES = st.builds(
    lambda name, path, title, link, langs, category, day, lang, pictured, tags: article(
        name,
        path=path,
        title=f"{title} zq{name}zq",
        body=f'<p>zq{name}zq <a href="{link}">link</a></p>'
        + ('<img alt="" src="/answers/p.jpg">' if pictured else ""),
        translations={tag: copy(f"{tag} zq{name}zq", f'<a href="{link}">l</a>') for tag in langs},
        category=category,
        datePublished=day,
        lang=lang,
        url=f"https://hosted.example/{name}",
        cover=cover(COVERS[name]) if pictured else None,
        tags=[tag.format(name) for tag in tags],
        author=tags[0].format(name) if tags else None,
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
    st.sampled_from([(), (), ("Tea",), ("zq{}zq", "tea")]),
)
YEARS = (2029, 2031, 2033)
# Front matter, and the years in which it lets a page be seen.
FRONTS = {
    "date: 2026-01-03": YEARS,
    "slug: b\naliases: [/answers/c]": YEARS,
    "path: /answers/\ntags: [Tea]": YEARS,
    "path: /answers/a.html\nnoindex: true": YEARS,
    "path: /tags/tea/\ncanonical: /answers/a": YEARS,
    "path: /elsewhere/\ndraft: true": (),
    "draft: true": (),
    "Published: false": (),
    "draft: maybe": (),
    "draft: true\ntitle: [": (),
    "title: [": YEARS,
    "date: 2030-01-01": (2031, 2033),
    "date: 2030-01-01\nexpiryDate: 2032-01-01": (2031,),
}
PAGES = {"answers/m.md": "zqmzq", "answers/m.de.md": "zqndezq", "index.md": "zqhomezq"}
FILES = st.sampled_from(
    [
        ("content/pages/about.md", "# About\n[m](answers/m.md)"),
        ("content/pages/answers/p.jpg", PICTURE),
        ("templates/footer.html", "<footer>Mine</footer>"),
        ("templates/hub.html", '{% extends "default/hub.html" %}{% block footer %}F{% endblock %}'),
        ("templates/strings/de.toml", 'home = "Anfang"'),
        ("templates/static/style.css", "body { color: red }"),
        ("templates/static/robots.txt", "User-agent: *"),
        ("templates/static/answers/a.html", "Mine"),
        ("templates/static/answers/p.jpg", COVERS["a"]),
    ]
)
TEMPLATES = st.sampled_from(["base.html", "article.html", "listing.html", "strings/en.toml"])
SETTINGS = st.sampled_from(
    [
        *("", 'default_language = "de"', 'proxied_paths = ["/answers"]'),
        *('url_style = "slash"', 'url_style = "html"', 'language_folders = { de = "x" }'),
        *('[redirects]\n"/x" = "/top"', '[types.answers]\npermalink = "/{year}/{slug}/"'),
        *('[redirects]\n"/answers/a" = "/answers/b"', '[redirects]\n"/top/" = "/answers/a"'),
    ]
)
STEPS = st.one_of(
    *[st.tuples(st.just("publish"), ARTICLES)] * 4,
    *[st.tuples(st.just("page"), st.sampled_from([*PAGES]), st.sampled_from([*FRONTS]))] * 3,
    st.tuples(st.just("unpublish"), IDS, st.none() | PATHS),
    st.tuples(st.just("edit"), IDS, st.fixed_dictionaries({"path": PATHS})),
    st.tuples(st.just("edit"), IDS, st.fixed_dictionaries({"draft": st.booleans()})),
    st.tuples(st.just("edit"), IDS, st.just({"translations": {}})),
    st.tuples(st.just("value"), st.sampled_from(["path.add", "path.remove"]), PATHS),
    st.tuples(st.just("write"), FILES),
    st.tuples(st.just("delete"), FILES.map(lambda file: file[0])),
    st.tuples(st.just("delete"), IDS.map("content/articles/{}.json".format)),
    st.tuples(st.just("delete"), st.sampled_from([*PAGES]).map("content/pages/{}".format)),
    st.tuples(st.just("delete"), st.sampled_from([".pagehook", "site_output", "site_output/de"])),
    st.tuples(st.just("delete"), st.just("site_output/.pagehook-files")),
    st.tuples(st.just("configure"), SETTINGS),
    st.tuples(st.just("year"), st.sampled_from(YEARS)),
    st.tuples(st.just("break file"), IDS),
    st.tuples(st.just("break template"), TEMPLATES),
    st.tuples(st.just("mend")),
)
DEPLOY = '\n[deploy]\ntarget = "../live"'


class History:
    """Plays steps on a site, and knows by itself what nobody may see after them."""

    def __init__(self, root, monkeypatch):
        self.site, self.monkeypatch = Site(root, DEPLOY), monkeypatch
        self.fronts, self.hidden, self.broken_templates = {}, set(), set()
        for data in COVERS.values():
            self.site.write(f"content/media/{cover(data)['sha256']}.jpg", data)
        for page, word in PAGES.items():
            self.site.write(f"content/pages/{word}.jpg", PICTURE + page.encode())
        self.play("year", YEARS[0])

    def play(self, action, *arguments):
        """Return whether a running builder would have to look around to notice this."""
        site = self.site
        match action, *arguments:
            case "publish", item:
                if site.send("article.updated", article=item)[0] == 200:
                    self._read_back(item["id"])
            case "unpublish", name, target:
                site.unpublish(article(name), redirectTo=target)
                self.hidden.add(name)
            case "value", command, path:
                site.send(command, path={"path": path, "value": {"name": "V", "description": "D"}})
            case "edit", name, fields:
                with contextlib.suppress(FileNotFoundError, ValueError):
                    site.edit(name, **fields)
                    self._read_back(name)
            case "page", name, front:
                word, self.fronts[name] = PAGES[name], front
                text = f"---\n{front}\n---\n# On {word}\n[a](/answers/a) {word} ![](/{word}.jpg)"
                site.page(name, text)
            case "write", (name, content):
                site.write(name, content)
            case "delete", name:
                shutil.rmtree(site.root / name, ignore_errors=True)
                (site.root / name).unlink(missing_ok=True)
                self.fronts.pop(name.removeprefix("content/pages/"), None)
            case "configure", text:
                site.configure(text + DEPLOY)
            case "year", year:
                self.year = year
                self.monkeypatch.setenv("SOURCE_DATE_EPOCH", str(timegm((year, 6, 1, 0, 0, 0))))
            case "break file", name:
                if (file := site.root / f"content/articles/{name}.json").exists():
                    file.write_text(file.read_text() + "\n=======")
            case "break template", name:
                self.broken_templates.add(site.write(f"templates/{name}", "{{ nothing }}"))
            case ("mend",):
                self._mend()
        return action in ("write", "delete", "configure", "break file", "break template", "mend")

    def _read_back(self, name):
        stored = self.site.stored(name)
        is_hidden = stored.get("draft") or stored["_pagehook"].get("unpublished")
        (self.hidden.add if is_hidden else self.hidden.discard)(name)

    def _mend(self):
        while self.broken_templates:
            self.broken_templates.pop().unlink()
        for file in self.site.root.glob("content/articles/*.json"):
            file.write_text(file.read_text().replace("\n=======", ""))
        if "answers/m.de.md" in self.fronts and "answers/m.md" not in self.fronts:
            self.play("page", "answers/m.md", "draft: true")
        for name, front in self.fronts.items():
            if "title: [" in front or "maybe" in front:
                self.play("page", name, "date: 2026-01-03")

    def assert_nothing_private_is_in(self, folder):
        pages = {name for name, front in self.fronts.items() if self.year not in FRONTS[front]}
        pages |= {"answers/m.de.md"} if "answers/m.md" in pages else set()
        words = [PAGES[name] for name in pages] + [f"zq{name}zq" for name in self.hidden]
        words += [cover(COVERS[name])["sha256"][:20] for name in self.hidden]
        for name, data in tree(folder).items():
            assert [word for word in words if word in name or word.encode() in data] == [], name


@pytest.fixture
def tiny_lists(monkeypatch):
    """So that a handful of articles fills hubs, and splits archives and sitemaps."""
    monkeypatch.setattr(lists, "HUB_PAGES", 2)
    monkeypatch.setattr(lists, "HUB_CHILDREN", 1)
    monkeypatch.setattr(archives, "_PAGES", 2)
    monkeypatch.setattr(sitemaps, "_URLS", 4)
    monkeypatch.setattr(ordered, "_CHUNK", 2)
    monkeypatch.setattr(tables, "_ROWS_IN_MEMORY", 10)
    monkeypatch.setattr(pending, "_FEW", 3)
    monkeypatch.setattr(build, "_CHECKED", 20)


def build_as_serve_does(builder, folders, look, catch_up):
    """Yield after each build: the pages first, then what was too slow to wait for."""
    is_watched = look and catch_up is not None
    if is_watched:
        Catalogue(folders).scan()
    report = builder.build(scan=look and not is_watched, look=look, catch_up=catch_up)
    yield report
    for source in report.deferred:
        prepare(folders, source)
    if report.deferred:
        yield (report := builder.build(scan=False, look=False, catch_up=catch_up))
        assert catch_up is not None or not report.deferred


@pytest.mark.parametrize("live", [False, True])
@settings(max_examples=int(os.environ.get("PAGEHOOK_HISTORIES", 15)), phases=["generate"])
@given(st.lists(st.lists(STEPS, min_size=1, max_size=3), min_size=10, max_size=20))
def test_any_history_shows_nothing_private_and_ends_in_the_output_of_a_clean_build(
    tiny_lists, tmp_path_factory, monkeypatch, caplog, live, batches
):
    history = History(tmp_path_factory.mktemp("history") / "site", monkeypatch)
    site = history.site
    builder, target = Builder(site.folders, workers=1, live=live), site.root.with_name("live")
    for number, batch in enumerate([*batches, [("mend",)]], 1):
        look = any([history.play(*step) for step in batch])  # noqa: C419 (every step must run)
        catch_up = number % 2 if live and number % 4 and number <= len(batches) else None
        for report in build_as_serve_does(builder, site.folders, look, catch_up):  # noqa: B007
            history.assert_nothing_private_is_in(site.output)
            with contextlib.suppress(DeployError):  # deleting many files by hand needs --force
                publish(site.folders, load_settings(site.folders))
            history.assert_nothing_private_is_in(target)
        if number % 4 == 0 and not report.errors:
            site.assert_equals_clean_build()
    assert report.errors == []
    site.assert_equals_clean_build()
    publish(site.folders, load_settings(site.folders), force=True)
    ours, theirs = (
        {n: d for n, d in tree(f).items() if n[0] != "."} for f in (site.output, target)
    )
    assert ours == theirs
    assert "anew" not in caplog.text  # starting afresh would hide a fault in the incremental path


@pytest.mark.parametrize(
    "patches",
    [
        {"site.plan.tables._ROWS_IN_MEMORY": 10},
        {"site.plan.tables._ROWS_IN_MEMORY": 500},  # which it outgrows on the way
        {"site.build.CAN_FORK": False, "system.workers.CAN_FORK": False},
    ],
)
def test_workers_read_back_a_plan_that_they_cannot_inherit(site, monkeypatch, patches):
    for number in range(350):
        body = f'<a href="/answers/a{number + 1}">next</a>'
        site.write(f"content/articles/a{number}.json", article(f"a{number}", de=True, body=body))
    with monkeypatch.context() as patch:
        for name, value in patches.items():
            patch.setattr(f"pagehook.{name}", value)
        # Forked workers would inherit this, as they would a copy of all our memory.
        patch.setattr("pagehook.site.outputs.articles.sections_of", None)
        assert Builder(site.folders, workers=2).build().problems == []
    site.assert_equals_clean_build()


def test_a_first_build_that_ends_before_its_plan_is_saved_is_repaired(site, monkeypatch):
    for name in ("kept", "gone", "changed"):
        site.page(f"answers/{name}.md", f"# {name}")
    with monkeypatch.context() as patch:
        patch.setattr("pagehook.site.disk.ledger.Ledger.commit", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            site.build()
    assert site.has("/answers/gone")
    site.page("answers/gone.md", "---\ndraft: true\n---\n# gone")
    site.page("answers/changed.md", "# Other")
    assert site.build().problems == []
    assert not site.has("/answers/gone")
    site.assert_equals_clean_build()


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
