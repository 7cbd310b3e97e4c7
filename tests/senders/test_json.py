"""kind = "json"."""

import hmac
import itertools
import json
import re
import subprocess
from base64 import b64encode
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from standardwebhooks import Webhook

from pagehook.admin import review
from pagehook.admin.locate import open_site
from pagehook.admin.overview import overview
from support import CHECKOUT, Site, article, program, tree

TOKEN = "whsec_" + b64encode(b"twenty-four bytes of key").decode()
_seconds = itertools.count(1)


def set_up(site, more="", auth="bearer", top=""):
    other = '[senders.other]\nkind = "json"\nauth = "bearer"'
    site.configure(f'{top}\n{other}\n[senders.my-cms]\nkind = "json"\nauth = "{auth}"\n{more}')
    with (site.root / ".env").open("a") as file:
        file.write(f"PAGEHOOK_MY_CMS_SECRET={TOKEN}\nPAGEHOOK_OTHER_SECRET={TOKEN}\n")


@pytest.fixture
def site(site):
    set_up(site)
    return site


def item(name="1", **fields):
    return {"id": name, "slug": f"s{name}", "title": f"Title {name}", "markdown": "Hi."} | fields


def payload(data, kind="published", at=None):
    moment = datetime(2027, 1, 1, tzinfo=UTC) + timedelta(seconds=at or 100 + next(_seconds))
    return {"type": f"article.{kind}", "timestamp": moment.isoformat(), "data": data}


def post(site, body, sender="my-cms", headers=None):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    return site.receiver.deliver(headers or {"authorization": f"Bearer {TOKEN}"}, data, sender)


def stored_file(site, folder="articles"):
    [file] = (site.root / "content" / folder).glob("my-cms-1*")
    return file


def correct(site, old, new, folder="articles"):
    file = stored_file(site, folder)
    file.write_text(file.read_text().replace(old, new))
    site.receiver.store.catalogue.refresh([f"{folder}/{file.name}"])


def approve(site, **options):
    opened = open_site(site.folders)
    return review.approve(opened, review.open_held(opened, "my-cms:1"), **options)


def test_the_signer_of_standard_webhooks_is_believed_and_nothing_else(site):
    set_up(site, auth="standard-webhooks")
    body = json.dumps(payload(item())).encode()

    def headers(secret=TOKEN, age=0, signed=body):
        moment = datetime.now(UTC) - timedelta(seconds=age)
        signature = f"v1,b2xk {Webhook(secret).sign('msg_1', moment, signed)}"
        stamp = str(int(moment.timestamp()))
        return {"webhook-id": "msg_1", "webhook-timestamp": stamp, "webhook-signature": signature}

    wrong = [headers("whsec_b3RoZXI="), headers(age=400), headers(signed=b"{}"), None]
    wrong += [headers() | {"webhook-timestamp": "x"}, headers() | {"webhook-signature": "ü"}]
    assert [post(site, body, headers=each).status for each in wrong] == [401] * 6
    assert [post(site, body, headers=headers()).outcome for _ in "12"] == ["stored", "repeat"]


@pytest.mark.parametrize("prefix", ["", "sha256="])
def test_an_hmac_in_a_header(site, prefix):
    set_up(site, 'header = "X-Signature"', auth="hmac-sha256")
    body = json.dumps(payload(item())).encode()
    headers = {"x-signature": prefix + hmac.new(TOKEN.encode(), body, "sha256").hexdigest()}
    assert [post(site, b, headers=headers).status for b in (body + b" ", body)] == [401, 200]


@pytest.mark.parametrize("secret", ["", "whsec_", "not base64!"])
def test_no_secret_is_no_open_door(site, secret):
    set_up(site, auth="standard-webhooks" if secret else "bearer")
    site.write(".env", f"PAGEHOOK_MY_CMS_SECRET={secret}")
    assert post(site, payload(item()), headers={"authorization": "Bearer "}).status == 503


def test_an_article_is_published_moved_and_withdrawn_in_order(site):
    text = "# Title 1\n\nA {{< figure >}} <script>x()</script>\n\n## Part *one*\n\nMore."
    authors = [{"name": "The editors", "email": "desk@example.com"}]
    first = payload(item(markdown=text, tags="Tea, Milk", authors=authors, date=1767225600))
    assert post(site, first).body["url"] == "https://example.com/posts/s1"
    site.build()
    html = site.html("/posts/s1")
    assert (
        html.count("Title 1</h") == 1 and "{{&lt; figure &gt;}}" in html and "<script>x" not in html
    )
    assert '<h2 id="part-one">Part <em>one</em></h2>' in html and "January 1, 2026" in html
    assert site.has("/tags/milk") and "desk@" not in stored_file(site).read_text()
    post(site, payload(item(path="/elsewhere/"), "updated"))
    assert post(site, first).outcome == "late"
    site.build()
    assert site.redirects()["/posts/s1"] == "/elsewhere" and "/elsewhere" in site.links("/posts")
    assert post(site, payload({"id": 1}, "unpublished")).outcome == "unpublished"
    assert post(site, payload(item(), "liked")).outcome == "ignored"
    site.build()
    assert not site.has("/elsewhere")
    site.assert_equals_clean_build()


@pytest.mark.parametrize(
    "fields", [{"status": "draft"}, {"published": False}, {"markdown": "---\ndraft: true\n---\nHi"}]
)
def test_a_draft_is_a_takedown_and_is_not_stored(site, fields):
    post(site, payload(item()))
    post(site, payload(item(title="Secret plans", **fields)))
    site.build()
    assert not site.has("/posts/s1") and "Secret plans" not in repr(tree(site.root / "content"))


def test_markdown_may_open_with_a_rule(site):
    assert post(site, payload(item(markdown="---\n\nBelow a rule."))).status == 200
    assert "<hr>" in stored_file(site).read_text()


def test_a_batch_stores_the_good_items_and_names_the_bad(site):
    site.page("posts/s4.md", "# Mine")
    answer = post(site, payload([item("1"), item("2", title=None), 7, item("4"), item("5")]))
    assert answer.status == 422
    assert [detail[:36] for detail in answer.body["details"]] == [
        "item 2, id '2': the item has no titl",
        "item 3, id '': items (data) should g",
        "item 4, id '4': /posts/s4 is a page ",
    ]
    site.build()
    assert site.has("/posts/s1") and site.has("/posts/s5")
    assert len(tree(site.root / "private/refused/my-cms")) == 1


def test_a_wrong_mapping_is_named_kept_and_replayed(site):
    mapping = 'items = "data.articles"\npublish_if = "event_type == \'go\'"\ntype = "blog"\n'
    set_up(site, mapping + 'fields = { html = "body", id = "key" }')
    entry = {"ref": 1, "title": "Mapped", "content_html": "<p>Words.</p>"}
    body = {"event_type": "go", "data": {"articles": [entry]}}
    answer = post(site, body)
    assert answer.status == 422
    assert "id (at key)" in answer.detail and "ref, title, content_html" in answer.detail
    set_up(site, mapping + 'fields = { html = "content_html", id = "ref" }')
    [refusal] = overview(open_site(site.folders)).refusals
    assert site.receiver.replay(refusal.way_out.split()[-1], overwrite=False).status == 200
    site.build()
    assert "Words." in site.html("/blog/mapped") and not overview(open_site(site.folders)).refusals
    assert "its keys are event_type, posts" in post(site, {"event_type": "go", "posts": []}).detail


def test_a_condition_that_cannot_be_worked_out_keeps_the_body(site):
    set_up(site, "publish_if = \"starts_with(kind, 'a')\"")
    assert post(site, payload(item())).body["error"] == "wrong_mapping"
    assert len(tree(site.root / "private/refused")) == 1


def test_a_payload_may_be_a_bare_list(site):
    set_up(site, 'items = "@"\npublish_if = "`true`"')
    assert len(post(site, [item("1"), item("2")]).body["items"]) == 2
    assert post(site, b"[1,").status == post(site, b'[], "a": 1').status == 400


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("[senders.a]", 'needs kind = "json" or kind = "ghost"'),
        ('[senders.a]\nkind = "json"\nitem = "x"', "Did you mean 'items'"),
        ('[senders.a]\nkind = "json"\nitems = "a.["', "items is not valid JMESPath"),
        ('[senders.a]\nkind = "json"\nfields = { body = "b" }', "fields has no 'body'"),
        ('[senders.a]\nkind = "json"\nauth = "hmac-sha256"', "goes with a header"),
        ('[senders.alerts]\nkind = "json"', "choose a name"),
        ('[senders.a]\nkind = "ghost"\norigin = "cms"', "should look like https://"),
    ],
)
def test_a_wrong_table_is_explained(site, table, words):
    site.configure(table)
    assert words in site.run("status", expect=2).stderr


def test_no_sender_reaches_the_articles_of_another(site):
    set_up(site, top="adopt = true")
    post(site, payload(item()))
    before = stored_file(site).read_bytes()
    assert post(site, payload(item()), "other").status == 409
    assert post(site, payload(item(), "unpublished"), "other").status == 200
    assert site.send("article.published", article=article(path="/posts/s1"))[0] == 409
    for command in ("article.published", "article.unpublished"):
        for name in ("my-cms:1", "my-cms:2"):
            assert site.send(command, article=article(id=name))[0] == 409
    assert site.reread("/posts/s1") == []
    assert site.accepted("site.export", export={"what": "articles"})["items"] == []
    assert stored_file(site).read_bytes() == before


def test_an_update_of_a_corrected_article_waits_and_keeps_the_correction(site):
    post(site, payload(item(description="Old")))
    correct(site, "Hi.", "Corrected.")
    assert post(site, payload(item(description="Old"))).outcome == "edit kept"
    for _ in "12":
        assert post(site, payload(item(description="New"))).outcome == "held"
    assert not approve(site).reason
    site.build()
    assert "Corrected." in site.html("/posts/s1") and 'content="New"' in site.html("/posts/s1")
    assert post(site, payload(item(markdown="Rewritten."))).outcome == "held"
    assert "replace a correction" in approve(site).reason
    assert post(site, payload(item(), "unpublished")).outcome == "unpublished"


def test_a_correction_under_review_outlasts_the_next_update(site):
    set_up(site, top='review = ["posts"]')
    assert post(site, payload(item())).outcome == "held"
    correct(site, "Hi.", "Corrected.", "held")
    assert post(site, payload(item(title="Second"))).outcome == "held"
    approve(site)
    site.build()
    assert "Corrected." in site.html("/posts/s1") and "Second" in site.html("/posts/s1")


def test_a_translation_is_withdrawn_at_once_while_an_update_waits(site):
    post(site, payload([item(lang="de", slug="hallo"), item(lang="en")]))
    set_up(site, top="review = true")
    assert post(site, payload(item(lang="en", title="Update"))).outcome == "held"
    post(site, payload({"id": "1", "lang": "de"}, "unpublished"))
    site.build()
    assert "/de/posts/s1" in site.redirects() and "Title 1" in site.html("/posts/s1")
    approve(site)
    site.build()
    assert "/de/posts/s1" in site.redirects() and "Update" in site.html("/posts/s1")
    assert "/posts/hallo" not in site.redirects()


EVENTS = [("en", "Old"), ("de", "Alt"), ("fr", "Vieux"), ("de", "Neu"), ("fr", None), ("en", "New")]


@settings(max_examples=60)
@given(st.permutations([*range(6), 1, 3]))
def test_languages_may_arrive_in_any_order(tmp_path_factory, order):
    site = Site(tmp_path_factory.mktemp("site"))
    set_up(site)
    for number in order:
        lang, title = EVENTS[number]
        kind = "updated" if title else "unpublished"
        assert post(site, payload(item(lang=lang, title=title), kind, at=number + 1)).status == 200
    stored = json.loads(stored_file(site).read_text())
    assert (stored["lang"], stored["copy"]["h1"]) == ("en", "New")
    assert {tag: copy["h1"] for tag, copy in stored["translations"].items()} == {"de": "Neu"}
    assert not stored["_pagehook"].get("unpublished")


def test_the_curl_of_the_manual_and_the_commands_on_a_site_without_autopseo(site, serve):
    manual = (CHECKOUT / "docs/senders.md").read_text()
    site.configure(re.search(r"(?s)```toml\n(.*?)```", manual)[1])
    site.write(".env", "PAGEHOOK_WRITER_SECRET=sesame").chmod(0o600)
    server = serve(site)
    program("curl")
    curl = re.search(r"(?s)```sh\n(curl .*?)```", manual)[1].replace("8000", str(server.port))
    subprocess.run(["sh", "-c", f"PAGEHOOK_WRITER_SECRET=sesame; {curl}"], check=True)
    server.shows("/posts/hello", "<strong>world</strong>")
    assert f"{server.url}/posts/hello-pagehook" in site.run("send").stdout
    site.run("send", "unpublish")
    server.shows("/posts/hello-pagehook", status=410)
    assert server.client.post("/hooks/writer/", json={}).status_code == 401
    assert server.client.post("/hooks/nobody", json={}).json()["error"] == "unknown_sender"
    assert server.get("/healthz").json()["status"] == "ok"
    told = site.run("status").stdout + site.run("doctor").stdout + server.log
    assert "writer (json), 1 article" in told and "writer: ping" in told
    assert "autopseo" not in told.lower()
