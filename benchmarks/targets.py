"""The project's speed goals. Each function prints its rows of the table."""

import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from statistics import median

from benchmarks import corpus, hugo, live, senders
from benchmarks.bench import BUILD, NEW, PAGES, Bench, duration
from benchmarks.desk import Editor
from benchmarks.goals import goal, times_hugo, within
from benchmarks.processes import PAGEHOOK, Client, peak_memory, serving, timed
from pagehook.content.model.record import article_file
from pagehook.project.documents import Document

_DELIVERIES = 15


def beside_hugo(bench: Bench) -> None:
    site, theirs = bench.site(PAGES), bench.hugo_site(PAGES)
    command = [hugo.binary()]
    bench.cold, bench.hugo_cold = bench.alternating(
        lambda _: bench.cold_build(site), lambda _: timed(command, bench.make_cold(theirs))
    )
    times_hugo("Cold build, 15,000 pages", bench.cold, bench.hugo_cold, 2)
    memory, hugo_memory = peak_memory(BUILD, bench.make_cold(site)), peak_memory(command, theirs)
    share = memory / hugo_memory
    figures = (f"{memory:.0f} MiB", f"Hugo {hugo_memory:.0f} MiB", f"{share:.2f} of it")
    goal("Its peak memory", *figures, "0.25", share <= 0.25)

    def one_more(run: int) -> float:
        corpus.store(site, bench.corpus.newest(NEW + run))
        return timed(BUILD, site)

    def one_more_for_hugo(run: int) -> float:
        hugo.store(theirs, bench.corpus.newest(NEW + run))
        return timed(command, theirs)

    ours, other = bench.alternating(one_more, one_more_for_hugo)
    times_hugo("One new article, from a new process", ours, min(other, bench.hugo_cold), 25)

    def template_edit(run: int) -> float:
        (site / "templates").mkdir(exist_ok=True)
        (site / "templates/footer.html").write_text(f"<footer>Edit {run}</footer>")
        return timed(BUILD, site)

    within("A template edit", bench.alternating(template_edit)[0], "cold", bench.cold, 1)

    articles = [bench.corpus.newest(2 * NEW + number) for number in range(_DELIVERIES)]
    with serving(site) as (client, _):
        ours = median(live.new_article(client, site, article).seconds for article in articles)
    with hugo.watching(theirs):
        other = median(hugo.new_article(theirs, article) for article in articles[: bench.runs])
    times_hugo("Signed POST until page and hub are served", ours, other, 100)


def burst(bench: Bench) -> None:
    site = bench.site(0)
    with serving(site) as (client, _):
        result = live.burst(client.port, site, bench.corpus, range(5000))
    if bench.hugo_cold:
        within("5,000 articles from 16 senders", result.seconds, "Hugo cold", bench.hugo_cold, 1.5)
    answers = f"{duration(result.slowest_answer)}, {result.refused} refused"
    met = result.slowest_answer <= 1 and not result.refused
    goal(
        "Its slowest answer",
        answers,
        f"all live in {duration(result.seconds)}",
        "",
        "1 s, none",
        met,
    )


def new_type(bench: Bench) -> None:
    site, articles = bench.site(PAGES), map(bench.corpus.newest, count(6 * NEW))

    def first_of(name: str) -> Document:
        article, kind = next(articles), {"key": name, "name": name.title(), "path": f"/{name}"}
        return article | {"type": kind, "path": f"/{name}/{article['slug']}"}

    with serving(site) as (client, _):
        runs = range(_DELIVERIES)
        other = median(live.new_article(client, site, next(articles)).seconds for _ in runs)
        names = ("notes", "reviews", "tools")  # the header lists six types
        first = median(live.new_article(client, site, first_of(name)).seconds for name in names)
    within("The first article of a new type", first, "any other", other, 1.5)


def flatness(bench: Bench) -> None:
    def new_articles(site: Path, client: Client) -> list[live.Change]:
        articles = (bench.corpus.newest(NEW + number) for number in range(_DELIVERIES))
        return [live.new_article(client, site, article) for article in articles]

    site = bench.site(1500)
    with serving(site) as (client, _):
        small = median(change.seconds for change in new_articles(site, client))
    site = bench.site(100_000)
    by_age = sorted(map(bench.corpus.article, range(8000)), key=lambda item: item["datePublished"])
    changes: dict[str, Callable[..., live.Change]] = {
        "Unpublishing the oldest article": live.unpublish,
        "A title edit": live.title_edit,
        "A move": live.move,
    }
    saves = {"A new static file": live.new_static_file, "A new redirect": live.new_redirect}
    corpus.start_site(site, "[redirects]")
    with serving(site, "--desk-port", "0") as (client, _):
        editor = Editor(site)
        editor.request("/articles")  # which waits until the desk has read the catalogue
        added = new_articles(site, client)
        large, files = median(change.seconds for change in added), max(c.files for c in added)
        within("The same at 100,000 pages", large, "1,500 pages", small, 1.5)
        goal("Most files that one of those wrote", str(files), "", "", "80", files <= 80)
        for work, change in changes.items():
            seconds = median(change(client, site, by_age.pop(0)).seconds for _ in range(7))
            within(f"{work}, 100,000 pages", seconds, "a new article", large, 3)
        _at_the_desk(bench, client, editor, by_age, large)
        for work, save in saves.items():
            seconds = median(save(client, site, f"saved-{number}") for number in range(7))
            within(f"{work}, 100,000 pages", seconds, "a new article", large, 3)


def _at_the_desk(
    bench: Bench, client: Client, editor: Editor, articles: list[Document], delivery: float
) -> None:
    def quick(work: str, seconds: float) -> None:
        goal(f"Desk: {work}, 100,000 pages", duration(seconds), "", "", "200 ms", seconds <= 0.2)

    file = article_file(articles[-1]["id"])
    for work, path in {
        "the list": "/articles",
        "a search": "/articles?q=" + "+".join(articles[-1]["copy"]["title"].split()[:2]),
        "the inbox": "/",
        "an article's story": f"/article?file={file}",
        "a preview": f"/preview?file={file}",
    }.items():
        quick(work, median(editor.seconds(path) for _ in range(7)))
    saves = [editor.retitle(client, articles.pop()) for _ in range(7)]
    quick("a save", median(answered for answered, _ in saves))
    served = median(served for _, served in saves)
    within("Desk: a save until it is served", served, "a new article", delivery, 1)

    def answers(first: int) -> float:
        seconds = []
        for article in map(bench.corpus.newest, range(first, first + _DELIVERIES)):
            started = time.perf_counter()
            client.send("article.published", article=article)
            seconds.append(time.perf_counter() - started)
            client.wait_until_idle()
        return median(seconds)

    alone = answers(3 * NEW)
    with editor.searching():
        beside = answers(4 * NEW)
    within("A delivery's answer while the desk is busy", beside, "idle", alone, 1.5)


def other_senders(bench: Bench) -> None:
    site = bench.site(PAGES)
    senders.connect(site)
    numbers = count(5 * NEW - 5 * NEW % len(corpus.TYPES), len(corpus.TYPES))  # all in /answers
    alone: Document = {"translations": {}}
    articles = (bench.corpus.newest(number) | alone for number in numbers)
    with serving(site) as (client, _):
        runs = range(_DELIVERIES)
        first = median(live.new_article(client, site, next(articles)).seconds for _ in runs)
        for name in senders.PAYLOADS:
            seconds = median(senders.until_served(client, site, name, next(articles)) for _ in runs)
            within(f"POST until served, as {name}", seconds, "AutoPSEO", first, 1.5)

    site, sync = bench.site(0), (PAGEHOOK, "sync", "ghost")
    with senders.content_api(list(map(bench.corpus.article, range(5000)))) as origin:
        senders.connect(site, origin)
        with (site / ".env").open("a") as file:
            file.write("PAGEHOOK_GHOST_CONTENT_KEY=key\n")
        imported = timed(sync, site)
        before = _stamps(site)
        seconds = timed(sync, site)
    written = len(_stamps(site).items() ^ before.items())
    figures = (duration(seconds), f"the first {duration(imported)}", f"{written} files written")
    goal("A sync of 5,000 unchanged posts", *figures, "none", not written)


def _stamps(site: Path) -> dict[Path, int]:
    files = (file for name in ("content", "private") for file in (site / name).rglob("*"))
    return {file: file.stat().st_mtime_ns for file in files if file.is_file()}


def large(bench: Bench) -> None:
    site = bench.site(10 * PAGES)
    seconds = median(bench.cold_build(site) for _ in range(min(bench.runs, 3)))
    if bench.cold:
        within("Cold build, 150,000 pages", seconds, "15,000 pages", bench.cold, 10.5)
    memory = peak_memory(BUILD, bench.make_cold(site))
    goal(
        "Its peak memory",
        f"{memory:.0f} MiB",
        f"in {duration(seconds)}",
        "",
        "500 MiB",
        memory < 500,
    )


GROUPS = (beside_hugo, burst, new_type, flatness, other_senders, large)
