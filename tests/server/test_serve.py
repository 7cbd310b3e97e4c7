import http.client
import json
import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import psutil
from watching import impatient

from pagehook.project import limits
from support import PAGEHOOK, SECRET, article, event, eventually, signed


def raw_get(server, target):
    """Without a client that would tidy the path first."""
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request("GET", target)
    response = connection.getresponse()
    return response.status, response.read()


def test_http_answers(site, serve):
    server = serve(site, "--no-build")
    headers, data = signed(event("ping"))
    assert server.client.post("/hooks/autopseo/", content=data, headers=headers).status_code == 200
    refused = server.get("/hooks/autopseo")
    assert (refused.status_code, refused.json()["error"]) == (405, "method_not_allowed")
    chunks = (b" " * limits.MIB for _ in range(9))
    for content in (b" " * (limits.BODY_BYTES + 1), chunks):
        assert server.client.post("/hooks/autopseo", content=content).status_code == 413
    server.publish(article())
    assert server.get("/healthz").json()["build"] == {"state": "off"}
    assert not site.output.exists()


def test_the_receiver_answers_when_the_builder_cannot(site, serve):
    site.configure('output = "content"')
    server = serve(site)
    server.publish(article())
    server.shows("/healthz", '"failing"')
    assert "overlaps" in server.log
    site.configure()
    server.shows("/answers/one", "Title one")
    server.shows("/healthz", '"status":"ok"')


def test_deliveries_go_live_while_the_settings_are_broken(site, serve):
    server = serve(site)
    server.shows("/")
    site.configure("titel = 1")
    server.shows("/healthz", "failing")
    server.publish(article())
    server.shows("/answers/one")
    assert "Did you mean 'title'" in server.log


def test_edits_of_content_templates_and_settings_go_live(site, serve):
    server = serve(site)
    server.publish(article())
    server.shows("/answers/one")
    site.write("content/articles/one.json", site.stored() | {"copy": {"title": "Edited"}})
    server.shows("/answers/one", "Edited")
    site.write("templates/footer.html", "My footer")
    server.shows("/answers/one", "My footer")
    site.configure('description = "My description"')
    server.shows("/", "My description")
    site.write("elsewhere/a.md", "# Moved in").parent.rename(site.root / "content/pages")
    server.shows("/a", "Moved in")
    site.write("content/articles/one.json", site.stored() | {"draft": True})
    server.shows("/answers/one", status=410)


def test_changes_that_send_no_event_are_still_found(site, serve, tmp_path):
    outside = tmp_path / "outside.md"
    outside.write_text("# Before")
    (site.root / "content/pages").mkdir()
    (site.root / "content/pages/linked.md").hardlink_to(outside)
    server = serve(site, command=impatient())
    server.shows("/linked", "Before")
    outside.write_text("# After")
    server.shows("/linked", "After")


def test_a_burst_coalesces_and_nothing_is_missed(site, serve):
    server = serve(site, "--log-format", "json")
    server.shows("/")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(server.publish, (article(f"a{number}", de=True) for number in range(200))))
    server.settle()
    lines = [json.loads(line) for line in server.log.splitlines()]
    assert sum(line.get("event") == "article.published" for line in lines) == 200
    assert sum(line.get("event") == "build" for line in lines) < 50
    site.assert_equals_clean_build()


def test_the_cache_and_the_output_may_be_deleted_while_serving(site, serve):
    server = serve(site)
    server.publish(article())
    server.shows("/answers/one")
    server.settle()
    shutil.rmtree(site.root / ".pagehook", ignore_errors=True)
    shutil.rmtree(site.output)
    server.publish(article("two"))
    server.shows("/answers/two")
    server.shows("/answers/one")


def test_nothing_outside_the_output_can_be_fetched(site, serve):
    site.write("site_output/.git/config", SECRET)
    (site.output / "leak.txt").symlink_to(site.root / ".env")
    (site.output / "up").symlink_to(site.root)
    server = serve(site)
    server.shows("/")
    for target in (
        *("/../.env", "/%2e%2e/.env", "/..%2f.env", "/..%5c.env", f"/{site.root}/.env", "/%00"),
        *("/leak.txt", "/up/pagehook.toml", "/.git/config", "/_redirects", "/.pagehook-files/00"),
        *("/_pagehook/edition", "/" + "a" * 5000, "/%ff", "//example.org/"),
    ):
        status, body = raw_get(server, target)
        assert status == 404, target
        assert SECRET.encode() not in body
    assert SECRET not in server.log


def test_build_watch_follows_a_separate_receiver(site):
    with subprocess.Popen([*PAGEHOOK, "build", "--watch"], cwd=site.root) as watching:
        try:
            eventually(lambda: site.has(""))
            site.publish(article())
            eventually(lambda: site.has("/answers/one"))
            site.write("templates/footer.html", "My footer")
            eventually(lambda: "My footer" in site.html("/answers/one"))
        finally:
            watching.terminate()
    assert watching.returncode == 0


def test_a_page_comes_and_goes_on_time_and_is_deployed(site, serve):
    site.configure('[deploy]\ntarget = "../live"')
    server, page = serve(site), site.root.with_name("live") / "soon.html"
    eventually(lambda: "Deployed" in server.log)
    start = datetime.now(UTC) + timedelta(seconds=2)
    dates = f"date: {start.isoformat()}\nexpiryDate: {(start + timedelta(seconds=3)).isoformat()}"
    site.write("content/pages/soon.md", f"---\n{dates}\n---\n# Soon")
    eventually(page.exists)
    assert datetime.now(UTC) >= start
    eventually(lambda: not page.exists())


def test_with_a_fixed_now_nothing_comes_due_and_nothing_spins(site, serve):
    site.write("content/pages/soon.md", "---\ndate: 2020-01-01T00:00:01Z\n---\n# Soon")
    server = serve(site, env=os.environ | {"SOURCE_DATE_EPOCH": "1577836800"})
    server.shows("/")
    server.settle()
    serving = psutil.Process(server.process.pid)

    def used():
        return sum(sum(each.cpu_times()[:2]) for each in (serving, *serving.children()))

    before = used()
    time.sleep(1.5)
    assert used() - before < 0.4
    assert not site.has("/soon")


def test_an_idle_connection_stays_open_for_a_proxy(site, serve):
    server = serve(site, "--no-build")
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    for pause in (5.5, 0):  # uvicorn's own limit is 5 s
        connection.request("GET", "/healthz")
        assert connection.getresponse().read().startswith(b'{"status":"ok"')
        server.publish(article())
        time.sleep(pause)
    connection.close()


def test_files_have_tags_and_ranges(site, serve):
    site.write("site_output/clip.mp4", "0123456789")
    server = serve(site)
    for path in ("/", "/clip.mp4"):
        tag = server.shows(path).headers["etag"]
        for sent, status in ((tag, 304), (f'"other", W/{tag}', 304), ('"other"', 200)):
            assert server.client.get(path, headers={"If-None-Match": sent}).status_code == status
    part = server.client.get("/clip.mp4", headers={"Range": "bytes=2-4"})
    assert (part.status_code, part.text, part.headers["content-type"]) == (206, "234", "video/mp4")


def test_an_error_gets_the_nearest_404_page(site, serve):
    for folder in ("fr", "fr/answers/old"):
        site.write(f"templates/static/{folder}/404.html", f"Lost in {folder}.")
    site.publish(article(translations={"fr": article()["copy"]}))
    site.unpublish(article())
    server = serve(site)
    root = server.shows("/404.html").text
    server.settle()
    for path, status, text in (
        ("/fr", 404, "Lost in fr."),
        ("/fr/a/b.png", 404, "Lost in fr."),
        ("/fr/" + "a/" * 500, 404, "Lost in fr."),
        ("/fr/answers/one", 410, "Lost in fr."),
        ("/fr/answers/old/x/", 404, "Lost in fr/answers/old."),
        ("/fresh/a", 404, root),
        ("/answers/one", 410, root),
    ):
        assert (server.get(path).status_code, server.get(path).text) == (status, text), path
    for name in ("/404", "/404.html"):
        ours, theirs = server.get(f"/fr{name}"), server.get(name)
        assert ours.status_code == theirs.status_code
        assert ours.headers.get("location", "/fr") == "/fr" + theirs.headers.get("location", "")
