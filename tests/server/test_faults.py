"""Real processes, killed, starved and doubled."""

import json
import os
import signal
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx2
import psutil
import pytest
from watching import impatient

from support import PAGEHOOK, Site, article, event, eventually, require, signed, tree

LONG = "<p>Some words.</p>" * 300


def fill(site, count=600):
    for number in range(count):
        item = article(f"a{number}", de=True, body=LONG)
        site.write(f"content/articles/a{number}.json", item)


def assert_whole_pages(folder):
    for page in folder.rglob("*.html"):
        assert page.read_text().endswith("</html>\n"), page


def kill(pid):
    """Only the one process: its children must notice by themselves."""
    children = psutil.Process(pid).children(recursive=True)
    os.kill(pid, signal.SIGKILL)

    def is_gone(child):
        with suppress(psutil.NoSuchProcess):
            return child.status() == psutil.STATUS_ZOMBIE
        return True

    eventually(lambda: all(map(is_gone, children)))


def test_kill_during_a_burst_loses_nothing_that_was_acknowledged(site, serve):
    server, acknowledged = serve(site), []
    server.publish(article())  # since the pages of a burst wait for its end
    server.shows("/answers")

    def send(first):
        with suppress(httpx2.TransportError):
            for number in range(first, 4000, 8):
                server.publish(article(f"a{number}", de=True, body=LONG))
                acknowledged.append(f"a{number}")

    with ThreadPoolExecutor(8) as pool:
        sending = [pool.submit(send, first) for first in range(8)]
        eventually(lambda: len(acknowledged) > 100 and site.has("/answers"))
        kill(server.process.pid)
    assert [future.result() for future in sending] == [None] * 8
    assert all(site.stored(name)["id"] == name for name in acknowledged)
    assert_whole_pages(site.output)
    assert site.build().problems == []
    site.assert_equals_clean_build()


@pytest.mark.parametrize("rebuilding", [False, True])
def test_kill_during_a_build_is_repaired_by_the_next(site, rebuilding):
    fill(site)
    if rebuilding:
        site.run("build")
    site.write("templates/footer.html", "New footer")
    with subprocess.Popen([*PAGEHOOK, "build", "--workers", "2"], cwd=site.root) as building:
        eventually(lambda: site.has("/answers/a0") and "New footer" in site.html("/answers/a0"))
        kill(building.pid)
    assert building.returncode == -signal.SIGKILL
    assert_whole_pages(site.output)
    (site.root / "content/articles/a0.json").unlink()
    (site.root / "templates/footer.html").unlink()
    assert site.build().problems == []
    site.assert_equals_clean_build()


def test_kill_during_a_deploy_is_repaired_by_the_next(site):
    fill(site)
    site.configure('[deploy]\ntarget = "../live"')
    live = site.root.with_name("live")
    with subprocess.Popen([*PAGEHOOK, "deploy"], cwd=site.root) as deploying:
        while not (live / "answers/a0.html").exists():
            assert deploying.poll() is None
        kill(deploying.pid)
    assert_whole_pages(live)
    (live / "answers/.pagehook-tmp-1").write_text("as if it was killed in mid-write")
    (site.root / "content/articles/a0.json").unlink()
    site.run("deploy")
    ours, theirs = ({n: d for n, d in tree(f).items() if n[0] != "."} for f in (site.output, live))
    assert ours == theirs


def test_a_killed_render_worker_is_replaced(site):
    fill(site)
    with subprocess.Popen([*PAGEHOOK, "build", "--workers", "2"], cwd=site.root) as building:
        eventually(lambda: site.has("/answers/a0"))
        site.write("site_output/answers/.pagehook-tmp-1", "as if it was killed in mid-write")
        psutil.Process(building.pid).children()[0].kill()
    assert building.returncode == 0
    site.assert_equals_clean_build()


def builders(server):
    children = psutil.Process(server.process.pid).children()
    with suppress(psutil.NoSuchProcess):
        return [child for child in children if "spawn_main" in " ".join(child.cmdline())]


def test_a_killed_live_builder_is_replaced(site, serve):
    server = serve(site)
    server.shows("/")
    builders(server)[0].kill()
    server.publish(article())
    server.shows("/answers/one")


def test_a_builder_that_has_done_much_makes_way_for_a_new_one(site, serve):
    server = serve(site, command=impatient("live._PAGES_PER_PROCESS=2"))
    server.shows("/")
    (first,) = builders(server)
    server.publish(article())
    eventually(lambda: not first.is_running() and builders(server))
    server.publish(article("two"))
    server.shows("/answers/two")
    assert "failed" not in server.log


def test_two_builders_at_once(site):
    fill(site, 300)
    builders = [subprocess.Popen([*PAGEHOOK, "build"], cwd=site.root) for _ in range(2)]
    assert [builder.wait(120) for builder in builders] == [0, 0]
    site.assert_equals_clean_build()


def test_two_receivers_on_one_folder_keep_the_newest_event(site, serve):
    servers = [serve(site), serve(site)]
    bodies = [event("article.updated", article=article(f"a{n % 5}", rev=n)) for n in range(100)]
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda n: servers[n % 2].post(bodies[n * 37 % 100]), range(100))
        assert {status for status, _ in answers} == {200}
    assert [site.stored(f"a{number}")["rev"] for number in range(5)] == [95, 96, 97, 98, 99]
    for server in servers:
        server.settle()
    site.assert_equals_clean_build()


def test_a_cache_corrupted_while_serving(site, serve):
    server = serve(site)
    server.publish(article())
    server.shows("/answers/one")
    server.settle()
    for path in (site.root / ".pagehook").glob("*.sqlite*"):
        with path.open("r+b") as file:
            file.write(b"\xff" * path.stat().st_size)
    eventually(lambda: server.send("article.published", article=article("two"))[0] == 200)
    server.shows("/answers/two")
    server.settle()
    site.assert_equals_clean_build()


def test_a_changed_secret_applies_at_once(site, serve):
    server = serve(site, "--no-build")
    site.write(".env", "AUTOPSEO_SECRET=whsec_new")
    assert server.send("ping")[0] == 401
    server.secret = "whsec_new"
    assert server.send("ping")[0] == 200


@contextmanager
def half_sent(server, body):
    headers, data = signed(body)
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    head = f"POST /hooks/autopseo HTTP/1.1\r\nHost: x\r\nContent-Length: {len(data)}\r\n{lines}\r\n"
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall(head.encode() + data[:20])
        server.accepted("ping")  # by now the server has our first bytes too
        yield connection, data[20:]


def test_a_stalled_upload_holds_up_nobody_and_is_told_to_retry(site, serve):
    server = serve(site, "--no-build", command=impatient("uploads.UPLOAD_SECONDS=2"))
    with half_sent(server, event("article.published", article=article())) as (connection, _):
        server.publish(article("two"))
        assert connection.recv(100).startswith(b"HTTP/1.1 503")
    assert list(tree(site.root / "content")) == ["articles/two.json"]


def test_sigterm_lets_a_request_finish(site, serve):
    server = serve(site)
    with half_sent(server, event("article.published", article=article())) as (connection, rest):
        server.process.terminate()
        threading.Timer(0.5, connection.sendall, [rest]).start()
        assert connection.recv(100).startswith(b"HTTP/1.1 200")
    assert server.process.wait(20) in (0, -signal.SIGTERM)
    assert site.stored()["id"] == "one"


@contextmanager
def mounted(folder, *arguments):
    folder.mkdir(exist_ok=True)
    done = subprocess.run(["mount", *arguments, folder], capture_output=True)
    require(done.returncode == 0, "the right to mount a small disk")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_full_disk_gives_503_and_recovers(tmp_path, serve):
    with mounted(tmp_path / "site", "-t", "tmpfs", "-o", "size=16m", "tmpfs") as root:
        site = Site(root)
        server = serve(site)
        server.publish(article())
        server.shows("/answers/one")
        server.settle()
        before = site.stored()
        with pytest.raises(OSError, match="No space"):
            site.write("filler", bytes(16 * 2**20))
        update = event("article.updated", article=article(title="New", body=LONG))
        assert server.post(update) == (
            503,
            {"error": "unavailable", "details": ["No space left on device"]},
        )
        assert server.send("ping")[0] == 200
        assert site.stored() == before
        server.shows("/answers/one", "Title one")
        (root / "filler").unlink()
        assert server.post(update)[0] == 200
        server.shows("/answers/one", "New")
        server.settle()
        site.assert_equals_clean_build()
        server.stop()


def test_a_read_only_disk_gives_503_and_recovers(site, serve):
    server, body = serve(site), event("article.published", article=article())
    with mounted(site.root / "content", "-o", "bind,ro", site.root / "content"):
        assert server.post(body)[0] == 503
        assert server.send("ping")[0] == 200
    assert server.post(body)[0] == 200
    server.shows("/answers/one")
    assert json.loads(server.get("/healthz").text)["build"]["state"] != "failing"
