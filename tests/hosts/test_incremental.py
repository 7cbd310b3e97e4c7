"""A deploy looks only at what has changed, and still does just what a look at everything would."""

import os
import random
import shutil
from calendar import timegm
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress

import pytest
from buckets import served_bucket

from pagehook.hosts.deploy import target_record
from pagehook.hosts.deploy.bucket import BucketTarget
from pagehook.hosts.deploy.folder import FolderTarget
from pagehook.hosts.deploy.manifest import DeployError, hashed_name
from pagehook.hosts.deploy.own_record import OwnRecord
from pagehook.hosts.deploy.target_record import TargetRecord
from pagehook.hosts.s3 import keys_of
from pagehook.project.settings import load_settings
from pagehook.site import publish as publishing
from pagehook.site.builder import Builder
from pagehook.site.built import BuiltSite
from pagehook.site.disk import ledger
from pagehook.site.publish import publish, take_snapshot
from support import Site, article, cover, eventually, image, tree

FOLDER = '[deploy]\ntarget = "../live"\n'
# It changes only what it is told to, so whatever a deploy overlooks shows at the target.
COMMAND = """[deploy]
command = '''test ! -e down && mkdir -p ../live && cd $PAGEHOOK_OUTPUT &&
tar -cf - -T $PAGEHOOK_CHANGED | tar -xf - -C ../../live; sent=$?
test ! -e ../down && cd ../../live && xargs -r rm -f <$PAGEHOOK_REMOVED && exit $sent'''
"""
SEEDS = int(os.environ.get("PAGEHOOK_HISTORIES", 2))
NAMES = "abcdefgh"
PATHS = [f"/answers/{slug}" for slug in (*NAMES, "A", "x/y", "é")] + ["/answers", "/top"]
FRONTS = [
    *("", "", "draft: true", "title: [", "slug: b", "path: /answers/", "path: /answers/a.html"),
    *("path: /top/", "path: /top.html", "aliases: [/old/]", "aliases: [/old, /old.php, /top]"),
    *("aliases: [/old.html, /old/index.html]", "date: 2030-01-01", "expiryDate: 2031-01-01"),
]
FILES = {
    "templates/static/top.html": "Mine",
    "templates/static/style.css": "p {}",
    "templates/footer.html": "Footer",
    "templates/article.html": "{{ nothing }}",
}
PHOTO = image(40, 20)


class Killed(BaseException):
    pass


class History:
    def __init__(self, root, seed, settings, monkeypatch):
        self.random, self.monkeypatch, self.settings = random.Random(seed), monkeypatch, settings
        self.site, self.live = Site(root / "site", settings), root / "live"
        self.year, self.looks, self.backup = 2029, Counter(), None
        self.site.write(f"content/media/{cover(PHOTO)['sha256']}.jpg", PHOTO)
        for name in NAMES[:4]:
            self.site.publish(article(name))
        for style in self.random.sample(["plain", "slash", "html"], seed % 3 + 1):
            self.site.configure(f'url_style = "{style}"\n{settings}')
            self.site.builder.build()
        self.pass_time(0)

    def pass_time(self, years=1):
        self.year += years
        self.monkeypatch.setenv("SOURCE_DATE_EPOCH", str(timegm((self.year, 6, 1, 0, 0, 0))))

    def change(self):
        site, pick = self.site, self.random.choice
        name, page = pick(NAMES), pick(["answers/m.md", "answers/m.de.md", "n.md", "o.md"])
        stored = site.root / f"content/articles/{name}.json"
        match self.random.randrange(24):
            case n if n < 7:
                fields = {"path": pick(PATHS), "category": pick([None, "News"])}
                fields |= {"de": pick([True, False]), "cover": pick([None, cover(PHOTO)])}
                body = f'<a href="{pick(PATHS)}">Link</a>'
                site.send("article.updated", article=article(name, body=body, **fields))
            case n if n < 13:
                site.page(page, f"---\n{pick(FRONTS)}\n---\n# On {page}\nText {n}")
            case 13 | 14:
                site.send("article.unpublished", article=article(name, redirectTo=pick(["", "/n"])))
            case 15:
                with suppress(FileNotFoundError, ValueError):
                    site.edit(name, draft=pick([True, False]))
            case 16:
                stored.unlink(missing_ok=True)
            case 17:
                (site.root / "content/pages" / page).unlink(missing_ok=True)
            case 18:
                site.send(pick(["path.add", "path.remove"]), path={"path": "/answers/v"})
            case 19:
                self.pass_time(pick([1, 1, -1]))
            case 20 if stored.exists():
                stored.write_text(stored.read_text() + "\n=======")
            case 21:
                file = pick([*FILES])
                site.write(file, FILES[file])
            case _:
                self.mend()

    def mend(self):
        shutil.rmtree(self.site.root / "templates", ignore_errors=True)
        for file in self.site.root.glob("content/articles/*.json"):
            file.write_text(file.read_text().replace("\n=======", ""))

    def meddle(self):
        site, pick = self.site, self.random.choice
        caches = [site.root / ".pagehook", site.output]
        match self.random.randrange(36):
            case 0:
                shutil.rmtree(pick(caches), ignore_errors=True)
            case 1 | 2:
                self.backup = site.root.with_name("backup")
                shutil.rmtree(self.backup, ignore_errors=True)
                for folder in filter(os.path.exists, caches):
                    shutil.copytree(folder, self.backup / folder.name)
            case 3 | 4 if self.backup:
                for folder in caches:
                    shutil.rmtree(folder, ignore_errors=True)
                shutil.copytree(self.backup, site.root, dirs_exist_ok=True)
            case 5 | 6 if self.settings == FOLDER and tree(self.live):
                (self.live / pick([*tree(self.live)])).unlink()
            case 7 if self.settings != COMMAND:
                for record in site.root.glob("private/deployed-*.sqlite"):
                    record.write_bytes(record.read_bytes()[: pick([0, 50, 5000])])
            case _:
                return
        site.restart()

    def build(self):
        """Now and then a deploy comes in the middle, or the build is cut short."""

        def progress(phase, done, total):
            if phase == "Rendering" and self.random.random() < 0.1:
                if self.random.random() < 0.3:
                    raise Killed
                self.deploy()

        with suppress(Killed):
            Builder(self.site.folders, workers=1, progress=progress).build_with_search()

    def publish(self, *, whole=False, **options):
        def counted(folders, settings, since=None):
            self.look = "part" if since else "whole"
            return take_snapshot(folders, settings, None if whole else since)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(publishing, "take_snapshot", counted)
            try:
                return publish(self.site.folders, load_settings(self.site.folders), **options)
            except DeployError:
                return None

    def own(self):
        return OwnRecord(self.site.folders, load_settings(self.site.folders)).read(None)

    def is_mid_build(self):
        built = BuiltSite(self.site.folders)
        with built.at_one_moment():
            return not built.records.state.is_whole

    def deploy(self):
        expected, before = self.publish(whole=True, dry_run=True), self.own()
        changes = self.publish()
        self.looks[self.look] += 1
        if changes and expected and self.is_mid_build():  # a page may wait until it is rendered
            assert changes.deletions == expected.deletions
            assert set(changes.uploads) <= set(expected.uploads)
            return
        assert changes == expected
        if expected is None or self.look == "whole":
            return
        own = self.own()
        last = max((state.order for state in before.sources.values()), default=0)
        for mark, state in own.sources.items():
            assert state.order > last or state.order == before.sources[mark].order
        records = {path: path.read_bytes() for path in self.site.root.glob("private/*.sqlite")}
        again = self.publish(whole=True)
        assert (again.uploads, again.deletions, self.own()) == ([], [], own)
        for path, data in records.items():  # or this would have mended the bookmark
            path.write_bytes(data)
        if self.settings != COMMAND:
            kind = FolderTarget if self.settings == FOLDER else BucketTarget
            target = kind(take_snapshot(self.site.folders, load_settings(self.site.folders)))
            assert TargetRecord(target).read() == own.renamed(hashed_name)

    def deploy_and_die(self):
        with suppress(Killed, OSError), self.dying(self.random.randrange(12)):
            self.publish()

    @contextmanager
    def dying(self, writes):
        left = iter(range(writes))

        def until_killed(write):
            def call(*arguments):
                if next(left, None) is None:
                    raise Killed
                return write(*arguments)

            return call

        with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
            patch.setattr(OwnRecord, "write", until_killed(OwnRecord.write))
            for kind in (FolderTarget, BucketTarget):
                for name in ("put", "delete", "put_record"):
                    patch.setattr(kind, name, until_killed(getattr(kind, name)))
            if writes > 6:
                stack.callback(self.site.write("down", "").unlink)
            yield

    def play(self, steps):
        for _ in range(steps):
            for _ in range(self.random.randint(1, 3)):
                self.change()
            self.meddle()
            if self.settings == COMMAND:  # `tar` fails on a file that the output lacks
                self.site.builder.build()
            elif self.random.random() < 0.9:
                self.build()
            if (chance := self.random.random()) < 0.1:
                self.deploy_and_die()
            elif chance < 0.9:
                self.deploy()
        self.mend()
        for page in self.site.root.glob("content/pages/**/*.md"):
            page.write_text("# Mended")
        self.site.builder.build()
        self.deploy()
        assert self.looks["part"]
        assert self.publish() or self.publish(force=True)  # the loss guard may have tripped


def visible(folder):
    return {name: data for name, data in tree(folder).items() if name[0] != "."}


@pytest.fixture(autouse=True)
def short_heads(monkeypatch):
    monkeypatch.setattr(target_record, "_ENTRIES", 20)
    monkeypatch.setattr("pagehook.hosts.deploy.bucket._WRITE_SECONDS", 0)


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("settings", [FOLDER, COMMAND], ids=["folder", "command"])
def test_any_history_leaves_the_target_equal_to_the_output(tmp_path, monkeypatch, settings, seed):
    history = History(tmp_path, seed, settings, monkeypatch)
    history.play(30)
    assert visible(history.live) == visible(history.site.output)


@pytest.mark.parametrize("seed", range(1, SEEDS))  # moto is slow, and 0 has only one style
def test_so_does_any_history_in_a_bucket(tmp_path, monkeypatch, seed):
    with served_bucket(tmp_path, monkeypatch) as bucket:
        history = History(tmp_path, seed, bucket.settings, monkeypatch)
        history.play(10)
        target = BucketTarget(
            take_snapshot(history.site.folders, load_settings(history.site.folders))
        )
        wanted = {key: target.read(file) for file in target.wanted for key in keys_of(file, "")}
        there = (key for key in bucket.listing() if key[0] != ".")
        assert {key: bucket.read(key) for key in there} == wanted


def deploy(site):
    site.builder.build()
    return publish(site.folders, load_settings(site.folders))


def test_one_article_reads_and_writes_only_its_part_of_the_records(site, monkeypatch):
    monkeypatch.setattr(target_record, "_ENTRIES", 100)
    site.configure(FOLDER)
    for number in range(300):
        site.write(f"content/articles/a{number}.json", article(f"a{number}"))
    deploy(site)
    bases = {file: file.read_bytes() for file in site.root.glob("../live/.pagehook-deploy-*")}
    site.publish(article("new"))
    read, real = [], OwnRecord.read
    monkeypatch.setattr(OwnRecord, "read", lambda *a: read.append(real(*a)) or read[-1])
    assert "answers/new.html" in deploy(site).uploads
    assert [len(part.files) + len(part.sources) < 60 for part in read] == [True]
    assert bases == {file: file.read_bytes() for file in bases}
    head = (site.root / "../live/.pagehook-deploy").read_bytes()
    assert len(head) < max(map(len, bases.values())) / 5


def test_a_deploy_that_has_missed_more_than_the_ledger_keeps_looks_at_everything(site, monkeypatch):
    monkeypatch.setattr(ledger, "_CHANGES_KEPT", 2)
    site.configure(FOLDER)
    deploy(site)
    for name in NAMES:
        site.publish(article(name))
        site.builder.build()
    deploy(site)
    assert visible(site.root / "../live") == visible(site.output)


def test_a_site_that_deploys_nowhere_notes_no_changes(site):
    for name in "ab":
        site.publish(article(name))
        site.builder.build()
    assert BuiltSite(site.folders).ledger.last_change() == ""


def test_serve_puts_back_a_file_that_has_gone_from_the_folder(site, serve):
    site.configure(FOLDER)
    site.publish(article())
    server = serve(site)
    eventually(lambda: "Deployed" in server.log)
    (site.root / "../live/404.html").unlink()
    server.publish(article("two"))
    eventually((site.root / "../live/404.html").exists, 30)


def test_the_list_of_search_shards_goes_after_all_that_it_names(site, monkeypatch):
    site.configure(f"search = true\n{FOLDER}")
    sent, put = [], FolderTarget.put
    monkeypatch.setattr(FolderTarget, "put", lambda *a: (sent.append(a[1]), put(*a)))
    for item in (article(), article("two", de=True)):
        site.publish(item)
        site.builder.build_with_search()
        deploy(site)
        assert sent[-1] == "ph-search/shards.json"
        assert visible(site.root / "../live") == visible(site.output)
