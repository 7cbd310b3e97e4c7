"""The corpus as other senders post it."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from benchmarks.corpus import SECRET
from benchmarks.processes import Client, wait_for
from pagehook.project.documents import Document
from pagehook.project.folders import Folders
from pagehook.project.settings import load_settings
from pagehook.senders.table import senders_of
from pagehook.system.clock import now


def _html(copy: Document) -> str:
    return "".join(f"<h2>{s['heading']}</h2>{s['bodyHtml']}" for s in copy["sections"])


def as_json(article: Document) -> Document:
    item = {key: article[key] for key in ("id", "path", "category")}
    item |= {"title": article["copy"]["title"], "html": _html(article["copy"])}
    return {"type": "article.published", "timestamp": now(), "data": item | {"date": now()}}


def _post(article: Document, moment: str) -> Document:
    return {
        "id": article["id"],
        "url": f"https://cms.example.com{article['path']}/",
        "title": article["copy"]["title"],
        "html": _html(article["copy"]),
        "status": "published",
        "visibility": "public",
        "published_at": moment,
        "updated_at": moment,
    }


def as_ghost(article: Document) -> Document:
    return {"post": {"current": _post(article, now()), "previous": {}}}


PAYLOADS: dict[str, Callable[[Document], Document]] = {"json": as_json, "ghost": as_ghost}


def connect(root: Path, origin: str = "http://127.0.0.1:1") -> None:
    with (root / "pagehook.toml").open("a") as file:
        for kind in PAYLOADS:
            file.write(f'[senders.{kind}]\nkind = "{kind}"\ntype = "answers"\n')
        file.write(f'origin = "{origin}"\n')
    with (root / ".env").open("a") as file:
        file.write(f"PAGEHOOK_JSON_SECRET={SECRET}\nPAGEHOOK_GHOST_SECRET={SECRET}\n")


def until_served(client: Client, root: Path, name: str, article: Document) -> float:
    """Of an article in /answers, until its page and hub are."""
    sender, path = senders_of(load_settings(Folders(root)))[name], article["path"]
    body = json.dumps(PAYLOADS[name](article)).encode()
    headers, started = sender.sign(SECRET, body), time.perf_counter()
    status, answer = client.request(sender.path, body, headers)
    if status != 200:
        raise RuntimeError(answer)
    wait_for(
        lambda: client.request(path)[0] == 200 and path.encode() in client.request("/answers")[1]
    )
    seconds = time.perf_counter() - started
    client.wait_until_idle()
    time.sleep(0.15)
    return seconds


@contextmanager
def content_api(articles: list[Document]) -> Iterator[str]:
    """The origin of a stand-in for Ghost's listings."""
    posts = [_post(article, article["datePublished"]) for article in articles]

    class Listings(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            url = urlsplit(self.path)
            resource, page = url.path.split("/")[-2], int(parse_qs(url.query)["page"][0])
            listed = posts if resource == "posts" else []
            pagination = {"next": page + 1 if listed[page * 100 :] else None, "total": len(listed)}
            body = {
                resource: listed[page * 100 - 100 : page * 100],
                "meta": {"pagination": pagination},
            }
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, format: str, *arguments: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Listings) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
