"""What search adds to a change of a large site."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks import corpus, live
from benchmarks.bench import BUILD, NEW, PAGES, Bench, duration, row
from benchmarks.goals import goal, within
from benchmarks.processes import Client, serving, timed, wait_for
from pagehook.project.documents import Document
from pagehook.project.folders import Folders
from pagehook.site.builder import Builder

_CHANGES = 9


def search(bench: Bench) -> None:
    site = bench.site(PAGES)
    with serving(site) as (client, _):
        without = _changes(bench, client, site, NEW)
    corpus.start_site(site, "search = true")
    Builder(Folders(site)).build()  # the pages alone, so that the next build only indexes
    whole = timed(BUILD, site)

    def build_after(article: Document) -> float:
        corpus.store(site, article)
        return timed(BUILD, site)

    def beside_whole(seconds: float) -> tuple[str, str, str]:
        return duration(seconds), f"a whole index {duration(whole)}", f"{whole / seconds:.1f}x"

    added = median(build_after(bench.corpus.newest(2 * NEW + run)) for run in range(bench.runs))
    work = "Search: `build` after one new article, 15,000 pages"
    goal(work, *beside_whole(added), "10x", whole / added >= 10)
    old = bench.corpus.article(0)
    edited = build_after(old | {"copy": old["copy"] | {"directAnswer": "Edited."}})
    row("Search: `build` after an edit of one old page", *beside_whole(edited), "", "")

    with serving(site) as (client, _):
        articles = (bench.corpus.newest(3 * NEW + run) for run in range(bench.runs))
        found = median(_until_searchable(client, article) for article in articles)
        goal("Search: POST until searchable", duration(found), "", "", "3 s", found <= 3)
        for work, seconds in _changes(bench, client, site, 4 * NEW).items():
            within(f"Search: {work}, while indexing", seconds, "search off", without[work], 1.5)


def _changes(bench: Bench, client: Client, site: Path, first: int) -> dict[str, float]:
    """They follow each other faster than the index does."""
    articles = [bench.corpus.newest(first + number) for number in range(_CHANGES)]
    changes: dict[str, Callable[[Client, Path, Document], live.Change]] = {
        "POST until served": live.new_article,
        "a move": live.move,
    }
    return {
        work: median(change(client, site, article).seconds for article in articles)
        for work, change in changes.items()
    }


def _until_searchable(client: Client, article: Document) -> float:
    """In all its languages."""

    def indexed() -> int:
        languages = json.loads(client.request("/ph-search/shards.json")[1]).values()
        return sum(shard["pages"] for language in languages for shard in language["shards"])

    wanted, started = indexed() + len(article["langs"]), time.perf_counter()
    client.send("article.published", article=article)
    wait_for(lambda: indexed() >= wanted, 0.02)
    seconds = time.perf_counter() - started
    client.wait_until_idle()
    return seconds
