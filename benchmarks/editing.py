"""The commands of those who edit a site or move one in, each small and large."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import corpus
from benchmarks.bench import Bench, duration, row
from benchmarks.corpus import Corpus
from benchmarks.processes import PAGEHOOK, serving, timed
from pagehook.project.documents import Document

_MARKS = {"</?strong>": "**", "</?em>": "*", "</?code>": "`", "<li>": "- ", "</li>": "\n"}
_MARKS |= {'<a href="(.*?)">(.*?)</a>': r"[\2](\1)", "</p>|</ul>": "\n\n", "<p>|<ul>": ""}


class _Generator(NamedTuple):
    files: dict[str, str]
    posts: str
    ending: str  # of each post, in its template language


_GENERATORS = {
    "Hugo": _Generator(
        {"hugo.toml": 'baseURL = "https://example.com/"'},
        "content/posts",
        '{{< figure src="/a.png" >}}\n\n{{< highlight go >}}\nx := 1\n{{< /highlight >}}\n',
    ),
    "Jekyll": _Generator(
        {
            "_config.yml": "url: https://example.com",
            "_includes/note.html": "<p>{{ include.a }}</p>",
        },
        "_posts",
        '{% include note.html a="A" %}\n\n{% highlight go %}\nx := 1\n{% endhighlight %}\n',
    ),
}


def markdown_of(copy: Document) -> str:
    body = "".join(f"## {s['heading']}\n\n{s['bodyHtml']}" for s in copy["sections"])
    for pattern, mark in _MARKS.items():
        body = re.sub(pattern, mark, body)
    return body


def _old_site(generator: _Generator, pages: int, root: Path) -> None:
    files = dict(generator.files)
    for article in map(Corpus(("en",)).article, range(pages)):
        copy, day = article["copy"], article["datePublished"]
        head = f"---\ntitle: {copy['title']}\ndate: {day}\ntags: [{article['category']}]\n---\n"
        name = f"{generator.posts}/{day}-{article['slug']}.md"
        files[name] = head + markdown_of(copy) + generator.ending
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")


def _time_imports(bench: Bench, pages: int) -> dict[str, float]:
    times = {}
    for name, generator in _GENERATORS.items():
        command = (
            PAGEHOOK,
            "import",
            str(bench.fresh("old", partial(_old_site, generator, pages))),
        )
        site = bench.site(0)
        times[f"`import` from {name}"] = timed(command, site)
        times[f"`import` from {name}, again"] = timed(command, site)
    return times


def _time_review(bench: Bench, articles: int) -> dict[str, float]:
    fill = partial(
        corpus.write_site, corpus=bench.corpus, articles=articles, settings="review = true"
    )
    site, path = bench.fresh("site", fill), corpus.path_of(7)
    with serving(site) as (client, _):
        for article in map(bench.corpus.article, range(articles // 30)):
            article["copy"]["title"] += " anew"
            client.send("article.updated", article=article | {"rev": 2})
    lines = ("status", "review", f"review {path}", f"review approve {path}", "review approve --all")
    times = {
        f"`{line.replace(path, 'PATH')}`": timed([PAGEHOOK, *line.split()], site)
        for line in (*lines, f"history {path}", "desk invite NAME")
    }
    del times["`status`"]  # it only read what had just arrived
    return times


def _table(
    bench: Bench, measure: Callable[[Bench, int], dict[str, float]], unit: str, *sizes: int
) -> None:
    columns = [measure(bench, size) for size in sizes]
    row("Command", *(f"{size:,} {unit}" for size in sizes))
    row(*["---"] * (len(sizes) + 1))
    for name in columns[0]:
        row(name, *(duration(column[name]) for column in columns))


def review(bench: Bench) -> None:
    _table(bench, _time_review, "articles, a thirtieth held", 300, 30_000)


def imports(bench: Bench) -> None:
    _table(bench, _time_imports, "pages", 50, 10_000)


GROUPS = (review, imports)
