"""A site in a temporary folder, and the platform's side of the protocol."""

import hashlib
import hmac
import io
import itertools
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path

import html5lib
import httpx2
import pytest
from PIL import Image

from pagehook.project.folders import Folders
from pagehook.senders.receiver import Receiver
from pagehook.site.builder import Builder

CHECKOUT = Path(__file__).parents[1]
SECRET = "whsec_" + "5e" * 24
ALERT_SECRET = "a1" * 32
PAGEHOOK = [sys.executable, "-m", "pagehook.cli"]
_events = itertools.count(1)


def copy(title="A title", body="<p>Some text.</p>", **fields):
    sections = [{"heading": "First", "bodyHtml": body}]
    return {"title": title, "h1": title, "sections": sections} | fields


def article(name="one", *, title=None, body="<p>Some text.</p>", de=False, **fields):
    translations = {"de": copy(f"Titel {name}", body)} if de else {}
    return {
        "id": name,
        "slug": name,
        "path": f"/answers/{name}",
        "type": {"key": "answers", "name": "Answers", "path": "/answers"},
        "lang": "en",
        "rev": 1,
        "datePublished": "2026-10-12",
        "copy": copy(title or f"Title {name}", body),
        "translations": translations,
    } | fields


def event(command, **payload):
    """Each event is later than the one before."""
    number = next(_events)
    moment = datetime(2026, 10, 12, tzinfo=UTC) + timedelta(seconds=number)
    head = {"id": f"delivery-{number}", "event": command, "occurredAt": moment.isoformat()}
    return head | {"site": {"propertyId": "prop", "domain": "example.com"}} | payload


def signed(body, secret=SECRET, timestamp=None):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    timestamp = str(int(time.time()) if timestamp is None else timestamp)
    digest = hmac.new(secret.encode(), f"{timestamp}.".encode() + data, "sha256").hexdigest()
    return {"x-autopseo-timestamp": timestamp, "x-autopseo-signature": f"sha256={digest}"}, data


def image(width=800, height=400, colour="teal", kind="JPEG"):
    data = io.BytesIO()
    Image.new("RGB", (width, height), colour).save(data, kind)
    return data.getvalue()


def cover(data, url="http://127.0.0.1:1/cover.jpg"):
    return {"url": url, "sha256": hashlib.sha256(data).hexdigest(), "contentType": "image/jpeg"}


def tree(folder):
    files = (path for path in sorted(Path(folder).rglob("*")) if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def parse(html):
    return html5lib.parse(html, namespaceHTMLElements=False)


def text_of(element):
    return " ".join("".join(element.itertext()).split())


def eventually(check, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def require(found, what):
    """A laptop may lack a server or a browser; CI may not."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
    return found


def program(name):
    return require(shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin"), name)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        path = os.environ.get("CHROMIUM") or program("chromium")
        yield playwright.chromium.launch(executable_path=path)


def node_package(name):
    folder = CHECKOUT / "tests" / "node_modules" / name
    require(folder.exists() and shutil.which("node"), f"{name} (run `npm install` in tests/)")
    return folder


def violations(tab):
    """What axe-core finds. It cannot enter a frame that runs no script."""
    tab.evaluate((node_package("axe-core") / "axe.min.js").read_text())
    found = tab.evaluate("axe.run({iframes: false})")["violations"]
    return [(violation["id"], violation["nodes"][0]["html"]) for violation in found]


class Platform:
    """The events, over whatever `post` a subclass has."""

    def send(self, command, **payload):
        return self.post(event(command, **payload))

    def publish(self, item):
        return self.accepted("article.published", article=item)

    def update(self, item, **fields):
        return self.accepted("article.updated", article=item | fields)

    def unpublish(self, item, **fields):
        kept = {key: item[key] for key in item if key not in ("copy", "translations", "cover")}
        return self.accepted("article.unpublished", article=kept | fields)

    def reread(self, path):
        request = {"what": "articles", "paths": [path], "limit": 1}
        return self.accepted("site.export", export=request)["items"]

    def accepted(self, command, **payload):
        status, answer = self.send(command, **payload)
        assert status == 200, answer
        return answer


class Site(Platform):
    def __init__(self, root, settings="", base_url="https://example.com"):
        self.root = root
        self.output = root / "site_output"
        self.folders = Folders(root)
        (root / "content").mkdir(parents=True, exist_ok=True)
        self.configure(settings, base_url)
        self.write(".env", f"AUTOPSEO_SECRET={SECRET}\nAUTOPSEO_WEBHOOK_SECRET={ALERT_SECRET}\n")

    def configure(self, settings="", base_url="https://example.com"):
        self.write("pagehook.toml", f'base_url = "{base_url}"\ntitle = "Example"\n{settings}\n')

    @cached_property
    def receiver(self):
        return Receiver(self.folders)

    @cached_property
    def builder(self):
        return Builder(self.folders, workers=1)

    def restart(self):
        self.__dict__.pop("receiver", None)
        self.__dict__.pop("builder", None)

    def post(self, body):
        answer = self.receiver.deliver(*signed(body))
        return answer.status, json.loads(json.dumps(answer.body))

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = json.dumps(content) if isinstance(content, dict) else content
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def page(self, name, text):
        """Write a file in content/pages/, and let the receiver know as its watcher would."""
        self.write(f"content/pages/{name}", text)
        self.receiver.store.catalogue.refresh([f"pages/{name}"])

    def stored(self, name="one"):
        return json.loads((self.root / f"content/articles/{name}.json").read_bytes())

    def edit(self, name="one", *, text=None, **fields):
        document = self.stored(name) | fields
        if text:
            document["copy"]["sections"][0]["bodyHtml"] = f"<p>{text}</p>"
        self.write(f"content/articles/{name}.json", document)
        self.receiver.store.catalogue.refresh([f"articles/{name}.json"])

    def history(self):
        return b"".join(tree(self.root / "content/.history").values()).decode()

    def build(self, *, errors=0, **options):
        report = self.builder.build(**options) if options else self.builder.build_with_search()
        assert len(report.errors) == errors, report.errors
        return report

    def has(self, address):
        return (self.output / f"{address[1:] or 'index'}.html").exists()

    def html(self, address):
        return self.read(f"{address[1:] or 'index'}.html")

    def read(self, file):
        return (self.output / file).read_text()

    def links(self, address, within="main"):
        return [a.get("href") for a in parse(self.html(address)).iterfind(f".//{within}//a")]

    def redirects(self):
        rules = (line.split() for line in self.read("_redirects").splitlines()[1:])
        return {source: target for source, target, _ in rules}

    def clean_copy(self, root, workers=1):
        """The same sources, built from nothing."""
        shutil.rmtree(root, ignore_errors=True)
        skipped = shutil.ignore_patterns(".pagehook", "site_output", "private", "host_config")
        shutil.copytree(self.root, root, ignore=skipped)
        Builder(Folders(root), workers=workers).build_with_search()
        return root

    def assert_equals_clean_build(self, workers=1):
        clean = self.clean_copy(self.root.with_name(f"{self.root.name}-clean"), workers)
        for folder in ("site_output", "host_config"):
            ours, theirs = tree(self.root / folder), tree(clean / folder)
            assert ours.keys() == theirs.keys()
            for name in ours:
                assert ours[name] == theirs[name], name

    def run(self, *arguments, expect=0, env=None, **options):
        done = subprocess.run(
            [*PAGEHOOK, *map(str, arguments)],
            cwd=self.root,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            timeout=120,
            **options,
        )
        assert done.returncode == expect, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done


class Server(Platform):
    """A real `pagehook serve`."""

    def __init__(self, root, *arguments, command=PAGEHOOK, secret=SECRET, port=0, **options):
        self.port, self.secret = port or free_port(), secret
        self.url = f"http://127.0.0.1:{self.port}"
        self._log = root.with_name(f"serve-{self.port}.log")
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*command, "serve", "--port", str(self.port), *arguments],
                cwd=root,
                stdout=log,
                stderr=log,
                **options,
            )
        self.client = httpx2.Client(base_url=self.url, timeout=30, trust_env=False, verify=False)
        eventually(self._is_up, 60)

    def _is_up(self):
        assert self.process.poll() is None, self.log
        try:
            return self.get("/healthz").status_code == 200
        except httpx2.TransportError:
            return False

    @property
    def log(self):
        return self._log.read_text()

    def get(self, path):
        return self.client.get(path)

    def post(self, body):
        headers, data = signed(body, self.secret)
        response = self.client.post("/hooks/autopseo", content=data, headers=headers)
        return response.status_code, response.json()

    def shows(self, path, text="", status=200):
        """Wait until a path is served like this."""

        def served():
            response = self.get(path)
            return response.status_code == status and text in response.text and [response]

        return eventually(served)[0]

    def settle(self):
        eventually(lambda: not self.get("/healthz").json()["build"]["behind_seconds"], 60)
        eventually(lambda: self.get("/healthz").json()["build"]["state"] != "busy", 60)

    def stop(self):
        self.client.close()
        self.process.terminate()
        self.process.wait(30)
