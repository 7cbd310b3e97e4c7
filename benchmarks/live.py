"""From a signed POST, or a saved file, until readers are served the change."""

import json
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus import Corpus
from benchmarks.processes import Client, signed, wait_for
from pagehook.project.documents import Document
from pagehook.project.routes import DELIVERY_PATH


class Change(NamedTuple):
    seconds: float
    files: int


def _measure(
    client: Client, root: Path, event: str, article: Document, served: Callable[[], bool]
) -> Change:
    log = root / "serve.log"
    logged = log.stat().st_size
    request = signed(event, article=article)
    started = time.perf_counter()
    status, answer = client.request(DELIVERY_PATH, *request)
    if status != 200:
        raise RuntimeError(answer)
    wait_for(served)
    seconds = time.perf_counter() - started
    client.wait_until_idle()
    time.sleep(0.15)
    lines = [json.loads(line) for line in log.read_bytes()[logged:].splitlines()]
    return Change(seconds, sum(line.get("written", 0) + line.get("removed", 0) for line in lines))


def new_article(client: Client, root: Path, article: Document) -> Change:
    path, hub = article["path"], article["type"]["path"]

    def served() -> bool:
        return client.request(path)[0] == 200 and path.encode() in client.request(hub)[1]

    return _measure(client, root, "article.published", article, served)


def title_edit(client: Client, root: Path, article: Document) -> Change:
    edited = article | {"copy": article["copy"] | {"h1": "Retitled", "title": "Retitled"}}

    def served() -> bool:
        return b"Retitled" in client.request(article["path"])[1]

    return _measure(client, root, "article.updated", edited, served)


def move(client: Client, root: Path, article: Document) -> Change:
    old, new = article["path"], f"{article['path']}-moved"

    def served() -> bool:
        return client.request(old)[0] == 301 and client.request(new)[0] == 200

    return _measure(client, root, "article.updated", article | {"path": new}, served)


def unpublish(client: Client, root: Path, article: Document) -> Change:
    def served() -> bool:
        return client.request(article["path"])[0] == 410

    bare = {key: article[key] for key in ("id", "path", "lang", "langs")}
    return _measure(client, root, "article.unpublished", bare, served)


def _saved(client: Client, file: Path, text: str, path: str, status: int) -> float:
    file.parent.mkdir(parents=True, exist_ok=True)
    started = time.perf_counter()
    with file.open("a") as stream:
        stream.write(text)
    wait_for(lambda: client.request(path)[0] == status)
    seconds = time.perf_counter() - started
    client.wait_until_idle()
    return seconds


def new_static_file(client: Client, root: Path, name: str) -> float:
    return _saved(client, root / f"templates/static/{name}.txt", name, f"/{name}.txt", 200)


def new_redirect(client: Client, root: Path, name: str) -> float:
    """The settings must end in their `[redirects]`."""
    return _saved(client, root / "pagehook.toml", f'"/{name}" = "/"\n', f"/{name}", 301)


class BurstResult(NamedTuple):
    seconds: float
    slowest_answer: float
    refused: int


def burst(port: int, root: Path, corpus: Corpus, numbers: range, senders: int = 16) -> BurstResult:
    articles = [corpus.article(number) for number in numbers]
    requests = [signed("article.published", article=article) for article in articles]

    def send(share: int) -> list[tuple[int, float]]:
        client, answers = Client(port), []
        for request in requests[share::senders]:
            sent = time.perf_counter()
            answers.append((client.request(DELIVERY_PATH, *request)[0], time.perf_counter() - sent))
        return answers

    os.sync()
    started = time.perf_counter()
    with ThreadPoolExecutor(senders) as pool:
        answers = [answer for share in pool.map(send, range(senders)) for answer in share]
    Client(port).wait_until_idle(0.05)  # asking more often would take a core from the build
    seconds = time.perf_counter() - started
    missing = [
        article
        for article in articles
        for lang in ("", *article["translations"])
        if not (root / f"site_output/{lang}{article['path']}.html").exists()
    ]
    refused = sum(status != 200 for status, _ in answers)
    if missing and not refused:
        raise RuntimeError(f"{len(missing)} accepted pages are not live")
    return BurstResult(seconds, max(wait for _, wait in answers), refused)
