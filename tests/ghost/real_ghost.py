"""A real Ghost drives a real `serve`.

It is no part of the default suite, for its first run installs Ghost, which takes minutes and needs
Node 20 and a C++ compiler:

    .venv/bin/pytest tests/ghost/real_ghost.py

GHOST_FOLDER says where it is installed; the default is in the user's cache.
"""

import json
import os
import subprocess
from pathlib import Path

import httpx2
import pytest

from support import eventually, free_port, image, parse, program, tree

VERSION = "5.130.6"
SECRET = "a-secret-for-ghost"
EMAIL = "owner@example.com"
EVENTS = [
    f"{kind}.{event}"
    for kind in ("post", "page")
    for event in ("published", "published.edited", "edited", "unpublished", "deleted")
]


def installed():
    folder = Path(os.environ.get("GHOST_FOLDER", Path.home() / ".cache/pagehook"))
    home, node = folder / f"ghost-{VERSION}", Path(program("node")).resolve()
    if not list(home.glob("node_modules/sqlite3/build/Release/*.node")):
        home.mkdir(parents=True, exist_ok=True)
        for command, where in (
            (f"npm pack ghost@{VERSION}", home),
            (f"tar xzf ghost-{VERSION}.tgz --strip-components=1", home),
            ("npm pkg delete devDependencies", home),  # one of them is a git URL
            ("npm install --omit=dev --ignore-scripts --legacy-peer-deps --no-audit", home),
            (f"npx node-gyp rebuild --nodedir={node.parents[1]}", home / "node_modules/sqlite3"),
        ):
            subprocess.run(command.split(), cwd=where, check=True)
    return home


class Ghost:
    def __init__(self, folder):
        self.home, self.folder, port = installed(), folder, free_port()
        self.url = f"http://127.0.0.1:{port}"
        for name in ("data", "images", "logs", "settings", "files", "media"):
            (folder / name).mkdir(parents=True)
        (folder / "themes").symlink_to(self.home / "content/themes")
        self.settings = {
            "NODE_ENV": "development",
            "url": self.url,
            "server__host": "127.0.0.1",
            "server__port": str(port),
            "paths__contentPath": str(folder),
            "database__client": "sqlite3",
            "database__connection__filename": str(folder / "data/ghost.db"),
            "privacy__useTinfoil": "true",
            "security__staffDeviceVerification": "false",
            "mail__transport": "stub",
        }
        api = f"{self.url}/ghost/api/admin/"
        headers = {"origin": self.url}
        self.client = httpx2.Client(base_url=api, headers=headers, timeout=60, trust_env=False)

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                ["node", "index.js"],
                cwd=self.home,
                env=os.environ | self.settings,
                stdout=log,
                stderr=log,
            )
        eventually(self._is_up, 120)

    def _is_up(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        try:
            return self.client.get("site/").status_code == 200
        except httpx2.TransportError:
            return False

    def stop(self):
        self.process.kill()
        self.process.wait()

    def call(self, method, path, resource=None, **fields):
        body = {resource: [fields]} if resource else None
        answer = self.client.request(method, path, json=body)
        assert answer.is_success, answer.text
        return answer.json().get(resource, [None])[0] if resource else answer

    def set_up(self):
        password = "a-long-Pass-phrase-4711"
        owner = {
            "name": "The owner",
            "email": EMAIL,
            "password": password,
            "blogTitle": "Back room",
        }
        self.call("POST", "authentication/setup/", "setup", **owner)
        assert self.client.post(
            "session/", json={"username": EMAIL, "password": password}
        ).is_success
        for kind in ("posts", "pages"):  # its sample names a cover on an outside host
            for post in self.call("GET", f"{kind}/").json()[kind]:
                self.call("DELETE", f"{kind}/{post['id']}/")

    def connect(self, target):
        hooks = [{"event": event, "target_url": target, "secret": SECRET} for event in EVENTS]
        path = "integrations/?include=api_keys,webhooks"
        made = self.call("POST", path, "integrations", name="Pagehook", webhooks=hooks)
        return next(key["secret"] for key in made["api_keys"] if key["type"] == "content")

    def write(self, title, html, kind="posts", **fields):
        fields = {"title": title, "html": html, "status": "published"} | fields
        return self.call("POST", f"{kind}/?source=html", kind, **fields)

    def change(self, post, **fields):
        path = f"posts/{post['id']}/"
        stamp = self.call("GET", path).json()["posts"][0]["updated_at"]
        return self.call("PUT", f"{path}?source=html", "posts", updated_at=stamp, **fields)

    def upload(self, kind, name, data, media_type):
        answer = self.client.post(f"{kind}/upload/", files={"file": (name, data, media_type)})
        return answer.json()[kind][0]["url"]


@pytest.fixture
def ghost(tmp_path):
    ghost = Ghost(tmp_path / "ghost")
    ghost.start()
    yield ghost
    ghost.stop()


def cards(picture, file):
    def paragraph(text):
        return {
            "type": "paragraph",
            "version": 1,
            "children": [{"type": "text", "version": 1, "text": text}],
        }

    web = {"nonMember": False, "memberSegment": "status:free,status:-free"}
    children = [
        paragraph("Before the cards."),
        {
            "type": "callout",
            "calloutText": "A callout",
            "calloutEmoji": "💡",
            "backgroundColor": "blue",
        },
        {"type": "toggle", "heading": "A toggle", "content": "<p>Its inside</p>"},
        {
            "type": "button",
            "buttonText": "A button",
            "buttonUrl": "https://example.org/go",
            "alignment": "center",
        },
        {"type": "image", "src": picture, "width": 1600, "height": 800, "caption": "A caption"},
        {
            "type": "file",
            "src": file,
            "fileTitle": "A price list",
            "fileName": "prices.pdf",
            "fileSize": 9,
        },
        {"type": "email", "html": "<p>Only in the newsletter</p>"},
        {
            "type": "html",
            "html": "<p>Only for members</p>",
            "visibility": {"web": web, "email": {"memberSegment": ""}},
        },
        {
            "type": "html",
            "html": "<p>For everyone</p>",
            "visibility": {
                "web": web | {"nonMember": True, "memberSegment": ""},
                "email": {"memberSegment": ""},
            },
        },
        {"type": "paywall", "version": 1},
        paragraph("Only for those below the line."),
    ]
    return json.dumps({"root": {"type": "root", "version": 1, "children": children}})


def test_ghost_drives_the_site(site, serve, ghost):
    ghost.set_up()
    old = ghost.write("Older post", "<p>From before the webhooks.</p>")
    port = free_port()
    key = ghost.connect(f"http://127.0.0.1:{port}/hooks/cms")
    site.configure(f'url_style = "slash"\n[senders.cms]\nkind = "ghost"\norigin = "{ghost.url}"')
    site.write(".env", f"PAGEHOOK_CMS_SECRET={SECRET}\nPAGEHOOK_CMS_CONTENT_KEY={key}\n")
    server = serve(site, port=port)
    server.shows("/older-post/", "From before the webhooks.")

    picture = ghost.upload("images", "Photo One.jpg", image(1600, 800), "image/jpeg")
    links = f'<a href="{old["url"]}">older</a> <a href="https://example.org/a?b=1">outside</a>'
    post = ghost.write(
        "First post",
        f'<p>Hello {links}</p><h2>Ünder it</h2><img src="{picture}" alt="A photo">',
        tags=["Green tea", "#internal-tag"],
        custom_excerpt="An excerpt.",
        meta_title="For search engines",
        feature_image=picture,
    )
    html = server.shows("/first-post/", 'class="cover"').text
    assert "<title>For search engines" in html and "An excerpt." in html and "The owner" in html
    page = parse(server.shows("/first-post/", 'src="/media/').text)
    hrefs = {a.get("href") for a in page.iterfind(".//article//a")}
    assert {"/older-post/", "https://example.org/a?b=1", "/tags/green-tea/"} <= hrefs
    for img in page.iterfind(".//article//img"):
        server.shows(img.get("src"))
    server.shows("/posts/", "First post")

    file = ghost.upload("files", "prices.pdf", b"%PDF-1.4\n", "application/pdf")
    fields = {"title": "Cards", "status": "published", "lexical": cards(picture, file)}
    ghost.call("POST", "posts/", "posts", **fields)
    html = server.shows("/cards/", "A price list").text
    for words in ("A callout", "<summary", "Its inside", "A button", "A caption", "For everyone"):
        assert words in html
    [download] = {a.get("href") for a in parse(html).iter("a") if a.get("href").endswith(".pdf")}
    server.shows(download, "%PDF")
    ghost.write("About us", "<p>A page.</p>", "pages")
    server.shows("/about-us/", "A page.")
    assert "About us" not in server.get("/feed.xml").text

    # What a webhook has brought, the Content API has nothing to add to.
    server.settle()
    before = tree(site.root / "content")
    assert site.run("sync", "cms").stdout == "cms: 4 unchanged\n"
    assert tree(site.root / "content") == before
    assert "failed" not in site.run("doctor").stdout

    ghost.change(post, html="<p>Edited words.</p>")
    server.shows("/first-post/", "Edited words.")
    ghost.change(post, tags=["Black tea"])
    server.shows("/first-post/", "Black tea")
    ghost.change(post, slug="renamed")
    assert server.shows("/first-post/", status=301).headers["location"] == "/renamed/"
    ghost.change(post, visibility="paid", html="<p>Words for payers.</p>")
    server.shows("/renamed/", status=410)
    ghost.write("A draft", "<p>Words in a draft.</p>", status="draft")
    ghost.change(post, visibility="public", html="<p>Free again.</p>")
    server.shows("/renamed/", "Free again.")
    ghost.change(post, status="draft")
    server.shows("/renamed/", status=410)
    doomed = ghost.write("Doomed", "<p>Soon gone.</p>")
    server.shows("/doomed/")
    ghost.call("DELETE", f"posts/{doomed['id']}/")
    server.shows("/doomed/", status=410)

    server.stop()
    ghost.change(old, status="draft")
    ghost.write("While we were down", "<p>Missed.</p>")
    ghost.write("Members", "<p>Words for members.</p>", visibility="members")
    ghost.stop()
    server = serve(site, port=port)
    eventually(lambda: server.get("/healthz").json()["sync"]["state"] == "failing")
    server.shows("/older-post/")
    ghost.start()
    server.shows("/while-we-were-down/", "Missed.")
    server.shows("/older-post/", status=410)
    eventually(lambda: server.get("/healthz").json()["status"] == "ok")

    stored, output = repr(tree(site.root / "content")), repr(tree(site.output))
    private = (
        "Words for",
        "Words in a draft",
        "A draft",
        "Only in the",
        "Only for",
        "internal-tag",
    )
    for words in (*private, EMAIL, "lexical", key):
        assert words not in stored + output, words
    assert "127.0.0.1" not in output and key not in server.log
