"""Whatever stops work shows in /healthz, `status` and `notify`, and passes by itself."""

import json
import os
import shutil
import time
from contextlib import suppress

import psutil
from filelock import FileLock
from test_faults import mounted
from watching import NOTIFY, assert_failing, assert_recovers, health, impatient, told

from support import SECRET, Site, article, event, eventually, signed, tree


def test_no_secret(site, serve):
    site.configure(NOTIFY)
    (site.root / ".env").unlink()
    server = serve(site, "--no-build", command=impatient())
    assert health(server)["status"] == "ok" and "SECRET" not in server.log  # it may need none
    assert server.send("ping")[0] == 503
    assert_failing(site, server, "receiver", "AUTOPSEO_SECRET")
    site.write(".env", f"AUTOPSEO_SECRET={SECRET}")
    eventually(lambda: health(server)["status"] == "ok")
    (site.root / ".env").unlink()
    eventually(lambda: len(told(site)) == 2)
    server.stop()
    site.run("status")


def test_a_lock_that_is_never_released(site, serve):
    site.configure(NOTIFY)
    server = serve(site, "--no-build", command=impatient())
    with FileLock(site.folders.store_lock):
        assert server.send("article.published", article=article())[0] == 503
        assert_failing(site, server, "receiver", "store.lock")
    assert_recovers(site, server)
    assert tree(site.root / "content") == {}


def test_an_unreadable_file_is_trouble_though_other_articles_get_in(site, serve):
    site.configure(NOTIFY)
    server = serve(site, "--no-build", command=impatient())
    server.publish(article())
    before = site.stored()
    site.write("content/articles/one.json", "{")
    assert server.send("article.updated", article=article(title="New"))[0] == 503
    server.publish(article("two"))
    assert_failing(site, server, "receiver", "one.json")
    site.write("content/articles/one.json", before)
    assert_recovers(site, server)
    assert len(told(site)) == 1


def test_an_emptied_content_folder(site, serve):
    site.configure(NOTIFY)
    site.publish(article())
    server = serve(site, command=impatient())
    server.shows("/answers/one")
    (site.root / "content/articles").rename(site.root / "unmounted")
    cause = "is empty, but this site had content"
    eventually(lambda: told(site, "receiver") and told(site, "build"))
    assert all(cause in notice["text"] for notice in told(site))
    assert {health(server)[part]["state"] for part in ("receiver", "build")} == {"failing"}
    assert cause in site.run("status", expect=2).stderr
    assert server.send("article.published", article=article("two"))[0] == 503
    assert site.has("/answers/one")
    (site.root / "unmounted").rename(site.root / "content/articles")
    assert_recovers(site, server)
    assert len(told(site)) == 2


def test_a_disk_that_takes_no_notice_and_no_log(tmp_path, serve):
    with mounted(tmp_path / "site", "-t", "tmpfs", "-o", "size=8m", "tmpfs") as root:
        site = Site(root, NOTIFY)
        server = serve(site, "--no-build", command=impatient())
        server.publish(article())
        site.run("status")
        shutil.rmtree(root / "private/log")
        with (root / "filler").open("wb", buffering=0) as filler:
            filler.write(bytes(9 * 2**20))
        assert server.send("article.published", article=article("two"))[0] == 503
        assert health(server)["receiver"] == {"state": "failing"}
        assert "No space left" in eventually(lambda: told(site))[0]["text"]
        site.run("status", expect=1)
        (root / "filler").unlink()
        assert_recovers(site, server)
        assert len(told(site)) == 1
        server.stop()


def test_strangers_are_no_trouble_but_the_platform_with_another_secret_is(site, serve):
    site.configure(NOTIFY)
    server = serve(site, "--no-build", command=impatient("reception.MISMATCH_SECONDS=0"))
    ours = {"site": {"propertyId": "3f2b8c1e-77aa-4d0e"}}
    assert server.post(event("article.published", article=article()) | ours)[0] == 200
    for headers, body in (signed(event("ping"), "whsec_guess"), ({}, b"{")):
        for path in ("/hooks/autopseo", "/hooks/alerts"):
            assert server.client.post(path, content=body, headers=headers).status_code == 401
    time.sleep(0.5)
    assert (health(server)["status"], told(site)) == ("ok", [])
    server.secret = "whsec_rotated"
    assert server.post(event("ping") | ours)[0] == 401
    assert_failing(site, server, "receiver", "AUTOPSEO_SECRET")
    site.write(".env", "AUTOPSEO_SECRET=whsec_rotated")
    assert server.post(event("ping") | ours)[0] == 200
    eventually(lambda: health(server)["status"] == "ok")


def test_a_notice_that_fails_or_hangs_holds_up_no_other(site, serve):
    site.write(
        "notify.sh",
        'n=$(cat); test -e mended || case "$n" in *hangs*) sleep 100;; *fails*) exit 7;; esac\n'
        'printf "%s\\n" "$n" >> ../told',
    )
    site.configure('notify = "sh notify.sh"')
    server = serve(site, "--no-build", command=impatient())
    for name in ("hangs", "fails", "third"):
        assert server.send("article.published", article=article(name, copy={}))[0] == 422
    assert [notice["article"] for notice in eventually(lambda: told(site))] == ["third"]
    assert health(server)["notify"]["state"] == "failing"
    assert "notify: the command exited with 7" in site.run("status", expect=1).stdout
    site.write("mended", "")
    assert_recovers(site, server)
    assert [notice["article"] for notice in told(site)] == ["third", "fails"]


def test_a_hung_deploy_gives_way_to_a_takedown(site, serve):
    command = "if rm hang; then sleep 100; fi; cat $PAGEHOOK_REMOVED >> removed"
    site.configure(f'[deploy]\ncommand = "{command}"')
    site.publish(article())
    server = serve(site, command=impatient("deployer.PATIENCE_SECONDS=1,1"))
    eventually(lambda: "Deployed" in server.log)
    hang = site.write("hang", "")
    server.publish(article("two"))
    eventually(lambda: not hang.exists())
    server.unpublish(article())
    eventually(lambda: "answers/one.html" in (site.root / "removed").read_text())


def test_a_failing_search_index_delays_no_page_and_no_deploy(site, serve):
    site.configure(f'{NOTIFY}search = true\n[deploy]\ntarget = "../live"')
    site.publish(article())
    pagefind = site.write("pagefind", "#!/bin/sh\necho out of order >&2; exit 1")
    pagefind.chmod(0o755)
    server = serve(
        site, env=os.environ | {"PAGEFIND_BINARY_PATH": str(pagefind)}, command=impatient()
    )
    assert_failing(site, server, "search", "out of order")
    server.publish(article("two"))
    eventually(site.root.with_name("live").joinpath("answers/two.html").exists)
    site.configure(NOTIFY)
    assert_recovers(site, server)


def test_a_source_whose_preparation_keeps_failing_is_reported_and_nothing_spins(site, serve):
    site.configure(NOTIFY)
    server = serve(site, command=impatient())
    server.shows("/")
    serving = psutil.Process(server.process.pid)
    seen = set(serving.children())

    def next_preparer():
        for child in set(serving.children()) - seen:
            with suppress(psutil.NoSuchProcess):  # a notify command that has just ended
                if "spawn_main" in str(child.cmdline()):
                    seen.add(child)
                    return child
        return None

    began = time.monotonic()
    server.publish(article(body="<center><b>word</b></center>" * 1000))
    for _ in range(3):
        eventually(next_preparer).kill()
    assert time.monotonic() - began > 0.25 + 0.5
    fourth = eventually(next_preparer)
    fourth.suspend()  # or the trouble might be over before a busy machine has shown it
    assert_failing(site, server, "build", "articles/one.json")
    fourth.resume()
    server.shows("/answers/one")
    assert_recovers(site, server)


def test_a_preview_sends_nothing_and_queues_nothing(site, serve):
    site.configure(f'{NOTIFY}backup = "touch ../saved"\n[deploy]\ntarget = "../live"')
    site.write("content/pages/broken.md", "---")
    server = serve(site, "--reload", command=impatient())
    server.publish(article())
    assert server.send("article.published", article=article("bad", copy={}))[0] == 422
    server.shows("/answers/one")
    server.shows("/healthz", "failing")
    time.sleep(1.5)
    assert [health(server)[part] for part in ("deploy", "backup", "notify")] == [
        {"state": "off"}
    ] * 3
    assert not any(site.root.with_name(name).exists() for name in ("live", "saved", "told"))
    assert tree(site.root / "private/notices") == {}
    assert json.loads(site.run("status", "--json", expect=1).stdout)["troubles"] == []
