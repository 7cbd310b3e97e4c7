"""kind = "ghost", with payloads of our own writing. tests/ghost/ has the test with a real one."""

import hmac
import itertools
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from pagehook.admin.locate import open_site
from pagehook.senders.ghost.sync import sync
from support import eventually, image, parse, tree

_ticks = itertools.count()


class Ghost(ThreadingHTTPServer):
    """Its Content API, two posts at a time, and its uploads."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Answers)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.lists = {"posts": [], "pages": []}
        self.failing_page = self.missing = None
        self.files = {"/content/images/a.jpg": image(), "/content/images/fake.png": b"<html>"}

    def post(self, name, second=0, **fields):
        return {
            "id": name,
            "url": f"https://cms.example.com/{name}/",
            "title": f"Title {name}",
            "html": "<p>Words.</p>",
            "status": "published",
            "visibility": "public",
            "published_at": "2027-01-01T10:00:00.000Z",
            "updated_at": f"2027-01-01T10:00:{second:02}.000Z",
            "authors": [{"name": "The owner", "email": "owner@example.com"}],
            "tags": [
                {"name": "Tea", "visibility": "public"},
                {"name": "#own", "visibility": "internal"},
            ],
            "post_revisions": [{"lexical": "An earlier revision"}],
        } | fields

    def answer(self, path, query):
        if path in self.files:
            return 200, self.files[path]
        resource, _, name = path.removeprefix("/ghost/api/content/").strip("/").partition("/")
        page, posts = int(query.get("page", [1])[0]), self.lists.get(resource, [])
        if query.get("key") != ["the-key"] or page == self.failing_page:
            return 500 if "key" in query and page == self.failing_page else 401, b"{}"
        if name:
            found = [post for post in posts if post["id"] == name]
            return 200 if found else 404, json.dumps({resource: found}).encode()
        listed = [post for post in posts if post["id"] != self.missing]
        following = page + 1 if listed[page * 2 :] else None
        meta = {"pagination": {"next": following, "total": len(listed)}}
        return 200, json.dumps({resource: listed[page * 2 - 2 : page * 2], "meta": meta}).encode()


class _Answers(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        status, body = self.server.answer(url.path, parse_qs(url.query))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def ghost(site):
    with Ghost() as ghost:
        threading.Thread(target=ghost.serve_forever, args=(0.02,), daemon=True).start()
        site.configure(f'[senders.cms]\nkind = "ghost"\norigin = "{ghost.url}/"')
        site.write(".env", "PAGEHOOK_CMS_SECRET=sesame\nPAGEHOOK_CMS_CONTENT_KEY=the-key")
        yield ghost
        ghost.shutdown()


def signed(current, previous=None, kind="post", secret=b"sesame", age=0):
    body = json.dumps({kind: {"current": current, "previous": previous or {}}}).encode()
    moment = str(int((time.time() - age) * 1000) + next(_ticks) % 3)
    time.sleep(0.004)
    mac = hmac.new(secret, body + moment.encode(), "sha256").hexdigest()
    return {"x-ghost-signature": f"sha256={mac}, t={moment}"}, body


def hook(site, *arguments, **options):
    return site.receiver.deliver(*signed(*arguments, **options), "cms")


def synced(site, **options):
    opened = open_site(site.folders)
    return sync(opened.store, opened.settings, "cms", **options)


def live(site):
    site.build()
    return {name for name in "abcde" if site.has(f"/{name}")}


def test_only_a_fresh_signature_is_believed(site, ghost):
    post = ghost.post("a")
    wrong = [
        hook(site, post, secret=b"guess"),
        hook(site, post, age=400),
        hook(site, post, age=-400),
    ]
    assert [answer.status for answer in wrong] == [401] * 3
    assert hook(site, {"id": "1"}, kind="member").outcome == "ignored"


@pytest.mark.parametrize(
    "state",
    [
        {"status": "draft"},
        {"status": "scheduled"},
        {"status": "sent"},
        {"visibility": "paid"},
        {"visibility": "members"},
        {"visibility": "tiers"},
        {"visibility": None},
    ],
)
def test_what_is_not_public_withdraws_and_is_not_stored(site, ghost, state):
    hook(site, ghost.post("a"))
    for name in "ab":
        private = ghost.post(name, title="Private title", html="<p>Private words</p>", **state)
        assert hook(site, private).body == {"ok": True, "outcome": "unpublished"}
    assert live(site) == set()
    everything = repr(tree(site.root))
    for words in ("Private", "owner@example.com", "An earlier revision", "#own"):
        assert words not in everything


def test_events_of_one_second_are_ordered_by_their_signatures(site, ghost):
    edit, takedown = signed(ghost.post("a", 5)), signed(ghost.post("a", 5, status="draft"))
    outcomes = [site.receiver.deliver(*each, "cms").outcome for each in (takedown, edit, takedown)]
    assert outcomes == ["unpublished", "late", "repeat"]
    assert hook(site, ghost.post("a", 4)).outcome == "late"
    assert hook(site, ghost.post("a", 5)).outcome == "stored"
    assert hook(site, {}, {"id": "a"}).outcome == "unpublished"


def test_a_post_without_a_route_goes_by_its_slug_and_a_takedown_needs_no_date(site, ghost):
    hook(site, ghost.post("a", url="https://cms.example.com/404/", slug="b"))
    assert live(site) == {"b"}
    assert hook(site, {"id": "a", "status": "draft"}).outcome == "unpublished"


def test_links_and_images_lead_to_this_site(site, ghost, serve):
    html = (
        '<p><a href="https://cms.example.com/b/#top">b</a><a href="/tag/tea/">tea</a>'
        '<a href="https://example.org/?x=1&amp;ref=cms.example.com">out</a></p>'
        '<img src="https://cms.example.com/content/images/a.jpg" srcset="/w600/a.jpg 600w" alt="">'
        '<img src="https://example.org/hot.png" alt="">'
    )
    fake = f"{ghost.url}/content/images/fake.png"
    ghost.lists["posts"] = [ghost.post("a", html=html), ghost.post("b", feature_image=fake)]
    ghost.lists["pages"] = [ghost.post("c")]
    server = serve(site)
    page = parse(server.shows("/a", "srcset").text)
    hrefs = [a.get("href") for a in page.iterfind(".//div[@class='prose']/div//a")]
    assert hrefs == ["/b#top", "/tags/tea", "https://example.org/?x=1"]
    copied, linked = (img.get("src") for img in page.iterfind(".//article//img"))
    assert copied.startswith("/media/") and linked == "https://example.org/hot.png"
    server.shows(copied)
    server.shows("/c")
    assert "Title c" not in server.shows("/feed.xml", "Title b").text
    eventually(lambda: "fake.png" in site.run("status").stdout)
    assert len(tree(site.root / "content/media")) == 1
    headers, body = signed(ghost.post("a", 1, status="draft"))
    assert server.client.post("/hooks/cms", content=body, headers=headers).status_code == 200
    server.shows(copied, status=404)
    assert "cms.example.com" not in repr(tree(site.output))


def test_a_sync_makes_good_what_was_lost_and_then_writes_nothing(site, ghost):
    for name in "abc":
        hook(site, ghost.post(name))
    offset = {"published_at": "2027-01-01T11:00:00.000+01:00"}
    ghost.lists["posts"] = [
        ghost.post("a", **offset),
        ghost.post("c", visibility="paid"),
        ghost.post("d"),
        ghost.post("e", visibility="members"),
    ]
    assert synced(site).outcomes == {"unchanged": 1, "stored": 1, "unpublished": 2}
    assert live(site) == {"a", "d"}
    before = tree(site.root / "content"), tree(site.root / "private")
    assert site.run("sync", "cms").stdout == "cms: 2 unchanged\n"
    assert (tree(site.root / "content"), tree(site.root / "private")) == before
    ghost.lists["posts"].append(ghost.post("b"))
    synced(site)
    assert live(site) == {"a", "b", "d"}


@pytest.mark.parametrize("fault", ["failed", "empty", "shifted", "key", "down"])
def test_a_listing_that_cannot_be_trusted_removes_nothing(site, ghost, fault):
    ghost.lists["posts"] = [ghost.post(name) for name in "abcde"]
    synced(site)
    if fault == "empty":
        ghost.lists = {"posts": [], "pages": [ghost.post("about")]}
    ghost.failing_page = 2 if fault == "failed" else None
    ghost.missing = "c"
    if fault == "key":
        site.write(".env", "PAGEHOOK_CMS_CONTENT_KEY=an-old-key")
    if fault == "down":
        ghost.shutdown()
        ghost.server_close()
    done = site.run("sync", "cms", expect=0 if fault == "shifted" else 1)
    assert live(site) == set("abcde") and "-key" not in done.stderr
    if fault == "empty":
        assert "--force" in site.run("status", expect=1).stdout
        site.run("sync", "cms", "--force")
        assert live(site) == set()


def test_a_sync_overwrites_no_correction_and_no_decision(site, ghost):
    ghost.lists["posts"] = [ghost.post("a")]
    synced(site)
    [file] = (site.root / "content/articles").iterdir()
    file.write_text(file.read_text().replace("Words.", "Corrected."))
    assert synced(site).outcomes == {"unchanged": 1}
    ghost.lists["posts"] = [ghost.post("a", 1, html="<p>Rewritten.</p>")]
    assert synced(site).outcomes == {"held": 1}
    site.run("review", "reject", "/a")
    assert synced(site).outcomes == {"unchanged": 1}
    assert live(site) == {"a"} and "Corrected." in site.html("/a")
