"""`serve --reload` shows drafts to their owner, and nothing of them goes anywhere else."""

import re
import shutil
import socket
import subprocess
import sys
import urllib.request
from datetime import UTC, datetime, timedelta

import httpx2
import pytest
from starlette.requests import Request

from pagehook.project.folders import PreviewFolders
from pagehook.server.locality import is_local
from pagehook.site.builder import Builder
from pagehook.site.built import BuiltSite
from pagehook.site.disk.output import Output
from pagehook.site.plan.claims import file_key
from support import article, copy, eventually, free_port, image, is_listening, parse, program, tree

DRAFT = "---\ndraft: true\n---\n# Hush draft\nHush text."


def notice(response):
    found = parse(response.text).find(".//*[@id='ph-notice']")
    return "" if found is None else found.text.partition(". ")[0]


def assert_nothing_leaked(site):
    for folder in ("site_output", "host_config", ".pagehook/search"):
        for name, data in tree(site.root / folder).items():
            assert b"hush" not in (name.encode() + data).lower(), name
    for name, data in tree(site.root / "content").items():
        assert not name.startswith(".") or b"hush" not in data.lower(), name
    site.assert_equals_clean_build()


def test_drafts_and_scheduled_pages_are_shown_and_marked_in_any_theme(site, serve):
    site.write("templates/article.html", "<h1>{{ article.heading }}</h1>")
    for name, text in {
        "key.md": DRAFT,
        "status.md": "---\nstatus: private\n---\n# Hush status",
        "_drafts/folder.md": "# Hush folder",
        "_underscore.md": "# Hush underscore",
        "suffix.draft.md": "# Hush suffix",
        "2999-01-02-named.md": "# Hush named",
        "dated.md": "---\npublishDate: 2999-03-04 09:30\n---\n# Hush dated",
        "dated.de.md": "# Hush datiert",
        "out.md": "# Out",
        "out.de.md": DRAFT,
        "over.md": "---\nexpiryDate: 2001-01-01\n---\n# Gone",
    }.items():
        site.page(f"answers/{name}", text)
    site.publish(article("down", title="Hush down"))
    site.edit("down", draft=True)
    site.publish(article(translations={"fr": copy("Hush titre", draft=True)}))
    site.publish(article("gone", title="Gone"))
    site.edit("gone", draft=True)
    site.unpublish(article("gone"))
    server = serve(site, "--reload")
    server.settle()
    expected = dict.fromkeys(("key", "status", "folder", "underscore", "suffix", "down"), "Draft")
    expected |= {"named": "Scheduled for 2999-01-02", "dated": "Scheduled for 2999-03-04 09:30"}
    expected = {f"/answers/{name}": text for name, text in expected.items()}
    expected |= {"/de/answers/out": "Draft", "/fr/answers/one": "Draft"}
    expected |= {"/de/answers/dated": expected["/answers/dated"], "/answers/out": ""}
    assert {path: notice(server.shows(path)) for path in expected} == expected
    hub = server.get("/answers").text
    assert all(text in hub for text in ("[Draft] Hush folder", "[Scheduled] Hush dated", ">Out<"))
    assert "Gone" not in hub
    assert [server.get(f"/answers/{name}").status_code for name in ("gone", "over")] == [410, 404]
    assert server.get("/answers/_drafts/folder").headers["location"] == "/answers/folder"
    assert_nothing_leaked(site)


def test_a_draft_has_its_images_and_follows_edits(site, serve):
    site.write("content/pages/_drafts/hush.png", image(kind="PNG"))
    site.write("content/pages/_drafts/torn.png", b"no image")
    (site.root / "content/pages/_drafts/dangling.png").symlink_to("nowhere")
    site.write("content/pages/_drafts/a.md", "---\ncover: hush.png\n---\n# Hush\n![Own](hush.png)")
    site.write("site_output/foreign.txt", "Theirs")
    server = serve(site, "--reload")

    def sources():
        return [img.get("src") for img in parse(server.shows("/a").text).iter("img")]

    eventually(lambda: len(sources()) == 2)
    for source in sources():
        assert server.shows(source).headers["content-type"].startswith("image/")
    assert server.get("/foreign.txt").text == "Theirs"
    site.write("content/pages/_drafts/a.md", "# Hush again")
    server.shows("/a", "Hush again")
    (site.root / "content/pages/_drafts/a.md").unlink()
    server.shows("/a", status=404)
    server.settle()
    assert site.run("build").stderr == ""
    assert not any(name.endswith((".png", ".webp", ".jpg")) for name in tree(site.output))


def test_the_mark_goes_when_a_page_is_published_or_due(site, serve):
    site.write("content/pages/answers/a.md", DRAFT)
    server = serve(site, "--reload")
    server.shows("/answers", "[Draft]")
    due = (datetime.now(UTC) + timedelta(seconds=3)).isoformat()
    site.write("content/pages/answers/a.md", f"---\ndate: {due}\n---\n# Soon")
    server.shows("/answers", "[Scheduled] Soon")
    server.shows("/answers", ">Soon<")
    assert notice(server.get("/answers/a")) == ""
    eventually(lambda: site.has("/answers/a"))


def test_nothing_leaks_beside_a_real_serve_or_after_a_kill(site, serve):
    site.configure('search = true\nhost = "nginx"\n[deploy]\ntarget = "../live"')
    site.write("content/pages/answers/out.md", "# Out\n[A link](/answers/hush-0)")
    for number in range(210):  # enough for archives
        site.write(f"content/pages/answers/hush-{number}.md", DRAFT)
    real, preview = serve(site), serve(site, "--reload")
    preview.shows("/answers/out", 'href="/answers/hush-0"')
    site.write("content/pages/answers/hush-0.md", DRAFT.replace("true", "true\nslug: hush-moved"))
    preview.shows("/answers/hush-moved")
    site.run("build", "--clean")
    preview.publish(article())
    for server in (real, preview):
        server.shows("/answers/one")
    eventually(lambda: tree(site.root / ".pagehook/preview/search"))
    assert real.get("/answers/hush-1").status_code == 404
    site.write("templates/footer.html", "Killed meanwhile")
    preview.process.kill()
    real.shows("/answers/one", "Killed meanwhile")
    real.stop()
    site.run("deploy")
    assert_nothing_leaked(site)
    assert not any("hush" in name for name in tree(site.root.with_name("live")))
    assert not (site.root / "content/.archives.json").exists()


def test_a_second_start_renders_nothing(site, serve):
    site.write("content/pages/a.md", DRAFT)
    for rendered in ("Preview: Rendered 2 pages", "Preview: Rendered 0 pages"):
        server = serve(site, "--reload")
        server.settle()
        assert notice(server.get("/a")) == "Draft"
        server.stop()
        assert rendered in server.log


def test_the_cache_may_be_deleted_under_a_preview(site, serve):
    site.write("content/pages/a.md", DRAFT)
    server = serve(site, "--reload")
    server.settle()
    shutil.rmtree(site.root / ".pagehook", ignore_errors=True)
    site.write("content/pages/b.md", DRAFT)
    assert [notice(server.shows(path)) for path in ("/b", "/a")] == ["Draft", "Draft"]


def test_a_first_build_marks_a_draft_before_its_page_can_be_served(site, monkeypatch):
    site.write("content/pages/a.md", DRAFT)
    site.build()
    folders, write, known = PreviewFolders(site.root), Output.write, {}

    def look_and_write(output, file, *arguments, **options):
        known[file] = BuiltSite(folders).winner(file_key(file))
        return write(output, file, *arguments, **options)

    monkeypatch.setattr(Output, "write", look_and_write)
    Builder(folders, workers=1, live=True).build()
    assert known["a.html"].notice == "Draft"


@pytest.fixture
def preview(site, serve):
    site.write("content/pages/answers/a.md", DRAFT)
    site.write("content/pages/answers/hush.md", "---\ndraft: maybe\n---\n# Hush")
    site.write("content/pages/answers/out.md", "# Out")
    server = serve(site, "--reload")
    server.shows("/answers/a", "hush.md")
    eventually(lambda: site.has("/answers"))
    return server


def assert_is_stranger(get):
    assert get("/answers/a").status_code == 404
    hub = get("/answers").text
    assert ">Out<" in hub
    assert "hush" not in hub.lower()


def test_strangers_get_the_published_site_until_they_have_the_key(preview):
    for headers in (
        {"Host": "example.com"},
        {"Host": "localhost.example.com"},
        {"Host": "["},
        {"X-Forwarded-For": "127.0.0.1"},
        {"Forwarded": "for=192.0.2.1"},
    ):
        assert_is_stranger(lambda path, sent=headers: preview.client.get(path, headers=sent))
    for host in ("localhost:1", "[::1]:1", "site.localhost"):
        assert preview.client.get("/answers/a", headers={"Host": host}).status_code == 200
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(preview.url) as answer:
        assert answer.headers["Cache-Control"] == "private, no-store"

    link = re.search(r"/_pagehook/drafts\S+", preview.log)[0]
    preview.client.headers["Via"] = "1.1 proxy"
    assert preview.get(f"{link}%C3%A9").status_code == 403
    assert_is_stranger(preview.get)
    assert preview.get(link).status_code == 302
    assert notice(preview.get("/answers/a")) == "Draft"


@pytest.mark.parametrize("directives", ["", "proxy_http_version 1.1;"])
def test_nginx_makes_a_stranger_though_it_adds_no_header(preview, tmp_path, directives):
    port, kinds = free_port(), ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {} http { access_log off; "
        + "".join(f"{kind}_temp_path {tmp_path}/{kind};" for kind in kinds)
        + f"server {{ listen 127.0.0.1:{port}; {directives}"
        + f"location / {{ proxy_pass {preview.url}; }} }} }}"
    )
    command = [program("nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command) as nginx:
        try:
            eventually(lambda: is_listening(port))
            assert_is_stranger(lambda p: httpx2.get(f"http://127.0.0.1:{port}{p}", trust_env=False))
        finally:
            nginx.terminate()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells whose a socket is")
def test_another_machine_or_user_is_a_stranger(monkeypatch):
    def request(*client):
        headers = [(b"host", b"localhost")]
        return Request(
            {"type": "http", "http_version": "1.1", "client": client, "headers": headers}
        )

    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_connection(listener.getsockname()) as ours,
    ):
        host, port = ours.getsockname()
        assert is_local(request(host, port))
        assert not is_local(request("192.0.2.1", port))
        monkeypatch.setattr("os.getuid", lambda: -1)
        assert not is_local(request(host, port))


def test_a_template_has_the_fields_of_a_draft_translation(site):
    site.write("templates/article.html", "{{ article.fields.translations | list | join }}")
    site.publish(article(translations={"fr": copy(draft=True)}))
    folders = PreviewFolders(site.root)
    Builder(folders).build()
    assert (folders.build_cache / "output/fr/answers/one.html").read_text() == "fr"
