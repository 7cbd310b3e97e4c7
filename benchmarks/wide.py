"""Sites and commands that the goals do not cover, each small and large."""

import hashlib
import io
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from PIL import Image

from benchmarks import corpus, live, markdown
from benchmarks.bench import BUILD, NEW, Bench, duration, row
from benchmarks.corpus import Corpus
from benchmarks.processes import PAGEHOOK, memory_of, serving, timed
from pagehook.project.documents import Document

_LANGUAGES = "en de fr es pt it nl pl sv da fi cs tr ru ar zh ja ko hi he"


def _varied(change: Callable[[Path, Document], None], root: Path, articles: int) -> None:
    corpus.start_site(root)
    for article in map(Corpus().article, range(articles)):
        change(root, article)
        corpus.store(root, article)


def _imported(root: Path, article: Document) -> None:
    table = '<table class="t"><tr><td style="width:9px">a<td><font color=red>b</font></table>'
    for copy in (article["copy"], *article["translations"].values()):
        for section in copy["sections"]:
            section["bodyHtml"] = f"<article><h1>Old</h1>{section['bodyHtml']}{table}</article>"


def _photo() -> bytes:
    data = io.BytesIO()
    noise = Image.effect_noise((192, 128), 60).convert("RGB")
    noise.resize((1536, 1024), Image.Resampling.BICUBIC).save(data, "JPEG")
    return data.getvalue()


def _with_cover(root: Path, article: Document) -> None:
    photo = _photo()
    article["cover"] = {"sha256": hashlib.sha256(photo).hexdigest()}
    (root / "content/media").mkdir(exist_ok=True)
    (root / f"content/media/{article['cover']['sha256']}.jpg").write_bytes(photo)


def _with_photo(root: Path, article: Document) -> None:
    (root / "content/pages").mkdir(exist_ok=True)
    (root / f"content/pages/{article['id']}.jpg").write_bytes(_photo())
    article["copy"]["sections"][0]["bodyHtml"] += f'<p><img src="/{article["id"]}.jpg" alt=""></p>'


def _with_code(root: Path, article: Document) -> None:
    code = "".join(f'def f{n}(a):\n    return a + "{article["id"]}"  # {n}\n' for n in range(10))
    for copy in (article["copy"], *article["translations"].values()):
        copy["sections"][0]["bodyHtml"] += f'<pre><code class="language-python">{code}</code></pre>'


def _redirects(root: Path, count: int) -> None:
    table = "".join(f'"/old/{n}-address" = "{corpus.path_of(n % 500)}"\n' for n in range(count))
    corpus.write_site(root, Corpus(), 500, f"[redirects]\n{table}")


def _plain(given: Corpus, settings: str = "") -> Callable[[Path, int], object]:
    return lambda root, articles: corpus.write_site(root, given, articles, settings)


_SHAPES: dict[str, tuple[Callable[[Path, int], object], tuple[int, int]]] = {
    "{:,} articles in 3 languages": (_plain(Corpus(seed=2)), (50, 5000)),
    "{:,} in Markdown": (markdown.write_site, (50, 2000)),
    "{:,} of imported HTML": (partial(_varied, _imported), (50, 2000)),
    "{:,} in 20 languages": (_plain(Corpus(tuple(_LANGUAGES.split()))), (50, 750)),
    "{:,} in 5,000 categories, 1 language": (_plain(Corpus(("en",), 5000)), (500, 20_000)),
    "{:,} on one date, 1 language": (_plain(Corpus(("en",), days=1)), (500, 20_000)),
    "500 with {:,} redirects": (_redirects, (200, 20_000)),
    "{:,} with covers": (partial(_varied, _with_cover), (10, 200)),
    "{:,} with a photo in the text": (partial(_varied, _with_photo), (10, 200)),
    "{:,} with 20 lines of code": (partial(_varied, _with_code), (50, 2000)),
    "{:,} with search": (_plain(Corpus(), "search = true"), (50, 5000)),
}


def shapes(bench: Bench) -> None:
    row("Site", "Cold build", "One more, `build`", "POST to live", "A move, live")
    row(*["---"] * 5)
    for label, (fill, sizes) in _SHAPES.items():
        for size in sizes:
            site = bench.fresh("site", lambda root: fill(root, size))  # noqa: B023 (called at once)
            corpus.store(site, bench.corpus.newest(NEW - 1))  # so that no language is new below
            cold = bench.cold_build(site)
            corpus.store(site, bench.corpus.newest(NEW))
            one_more = timed(BUILD, site)
            articles = [bench.corpus.newest(NEW + number) for number in range(1, 8)]
            with serving(site) as (client, _):
                added = median(live.new_article(client, site, a).seconds for a in articles)
                moved = median(live.move(client, site, a).seconds for a in articles)
            row(label.format(size), *map(duration, (cold, one_more, added, moved)))
        bench.empty_trash()


def commands(bench: Bench) -> None:
    sizes = (300, 30_000)
    columns = [_time_commands(bench, articles) for articles in sizes]
    row("Command", *(f"{articles:,} articles" for articles in sizes))
    row(*["---"] * 3)
    for name in columns[0]:
        row(name, *(duration(column[name]) for column in columns))


def _time_commands(bench: Bench, articles: int) -> dict[str, float]:
    fill = _plain(Corpus(), 'adopt = true\n[deploy]\ntarget = "../deployed"')
    site = bench.fresh("site", lambda root: fill(root, articles))
    bench.discard(bench.work / "deployed")
    bench.cold_build(site)
    path = corpus.path_of(7)

    def run(line: str) -> float:
        return timed([PAGEHOOK, *line.split()], site, check=False)

    times = {"`deploy` to a folder, the first": run("deploy")}
    corpus.store(site, bench.corpus.newest(NEW))
    times["`deploy`, one new article"] = run("deploy")
    times["`init`"] = run(f"init new-{articles} --base-url https://example.com")
    lines = ("--help", "build", "check", "status", f"status {path}", f"edit {path} --diff")
    for line in (*lines, "theme", "alerts"):
        times[f"`{line.replace(path, 'PATH')}`"] = run(line)
    with serving(site) as (client, _):
        times |= {f"`{line}`": run(line) for line in ("send ping", "doctor")}
        exports: dict[str, Document] = {
            "Export: a re-read": {"what": "articles", "paths": [path]},
            "Export: a page of 10": {"what": "articles", "limit": 10},
            "Export: the profile": {"what": "profile"},
        }
        for name, request in exports.items():
            samples = []
            for _ in range(9):
                started = time.perf_counter()
                client.send("site.export", export=request)
                samples.append(time.perf_counter() - started)
            times[name] = median(samples)
    return times


def memory(bench: Bench) -> None:
    row("Deliveries so far", "`serve`, all processes")
    row("---", "---")
    site = bench.site(0)
    with serving(site) as (client, pid):
        for end in range(2000, 60_001, 2000):
            live.burst(client.port, site, bench.corpus, range(end - 2000, end), senders=4)
            if end == 2000 or end % 10_000 == 0:
                time.sleep(3)  # the builder's process is renewed once it is idle
                for number in range(end, end + 20):  # and these warm it up again
                    live.new_article(client, site, bench.corpus.newest(NEW + number))
                row(f"{end:,}", f"{memory_of(pid):.0f} MiB")


GROUPS = (shapes, commands, memory)
