"""A site of Markdown pages, beside Hugo building the same Markdown."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import corpus, hugo
from benchmarks.bench import Bench, duration, row
from benchmarks.corpus import Corpus
from benchmarks.editing import markdown_of
from benchmarks.processes import timed
from pagehook.project.addresses import words_of
from pagehook.project.documents import Document

_ARTICLES = 2000
_MOST_RUNS = 3


def _editions(articles: int) -> Iterator[tuple[Document, str, Document]]:
    for article in map(Corpus().article, range(articles)):
        for lang, copy in {article["lang"]: article["copy"], **article["translations"]}.items():
            yield article, lang, copy


def _write(file: Path, article: Document, copy: Document, **more: str) -> None:
    front = {"title": copy["title"], "answer": copy["directAnswer"]}
    front |= {"date": article["datePublished"], **more}
    head = "".join(f"{key}: {value}\n" for key, value in front.items())
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"---\n{head}---\n{markdown_of(copy)}", "utf-8")


def write_site(root: Path, articles: int) -> None:
    corpus.start_site(root)
    for article, lang, copy in _editions(articles):
        suffix = "" if lang == article["lang"] else f".{lang}"
        file = root / f"content/pages{article['path']}{suffix}.md"
        _write(file, article, copy, category=article["category"])


def _write_hugo_site(root: Path, articles: int) -> None:
    """Its templates take the summary and the contents from the front matter."""
    settings = hugo.write_site(root, Corpus(), 0) / "hugo.toml"
    settings.write_text(settings.read_text("utf-8").replace("text/html", "text/markdown"), "utf-8")
    for article, lang, copy in _editions(articles):
        headings = (section["heading"] for section in copy["sections"])
        _write(
            root / f"content/{lang}{article['path']}.md",
            article,
            copy,
            categories=f"[{article['category']}]",
            description=copy["directAnswer"][:160],
            contents=json.dumps([{"heading": h, "anchor": words_of(h)} for h in headings]),
        )


def markdown(bench: Bench) -> None:
    site = bench.fresh("site", partial(write_site, articles=_ARTICLES))
    theirs = bench.fresh("hugo", partial(_write_hugo_site, articles=_ARTICLES))
    ours, other = Bench(bench.work, min(bench.runs, _MOST_RUNS)).alternating(
        lambda _: bench.cold_build(site), lambda _: timed([hugo.binary()], bench.make_cold(theirs))
    )
    work = f"Cold build of Markdown, {_ARTICLES * len(Corpus().languages):,} pages"
    row(work, duration(ours), f"Hugo {duration(other)}", f"{other / ours:.2f}x", "", "")
