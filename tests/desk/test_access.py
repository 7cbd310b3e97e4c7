"""Who gets into the desk, and what they can reach."""

import os
import pty
import re
import signal
import ssl
import subprocess
import time

import httpx2
import psutil
import pytest
from desks import Desk, Editor, made_up

from pagehook.admin.access import Passes
from pagehook.desk import app
from support import CHECKOUT, PAGEHOOK, Server, Site, article, eventually, free_port, program, tree
from web_servers import web_server

pytestmark = pytest.mark.xdist_group("desk access")


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("desk") / "site")
    site.publish(article())
    site.page("about.md", "# About\n")
    desk = Desk(site, lambda site, *arguments: Server(site.root, *arguments))
    yield desk
    desk.server.stop()
    assert "Traceback" not in desk.server.log, desk.server.log


def test_every_route_needs_a_session_and_every_change_its_token(desk):
    stranger, editor = desk.client(), desk.editor()
    before = tree(desk.site.root / "content")
    for path in (*app._SHOWING, "/assets/style.css", "/favicon.svg"):
        answer = stranger.get(path, params={"file": "articles/one.json"})
        assert answer.status_code == 401 and "Title one" not in answer.text, path
    for path in app._CHANGING | app._POSTED:
        fields = {"file": "articles/one.json"}
        assert stranger.post(path, data=fields | {"csrf": editor.csrf}).status_code == 401
        assert editor.post(path, **fields, csrf=desk.editor().csrf).status_code == 403
        for origin in (desk.server.url, "null", "https://example.com"):
            assert editor.post(path, {"origin": origin}, **fields).status_code == 403
        assert editor.post(path, {"sec-fetch-site": "same-site"}, **fields).status_code == 403
        assert path in app._SHOWING or editor.get(path, **fields).status_code == 404
    assert tree(desk.site.root / "content") == before


def test_it_is_on_loopback_under_its_own_names_and_not_on_the_port_of_the_hooks(desk):
    sockets = psutil.Process(desk.server.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.laddr.port == desk.port} == {"127.0.0.1"}
    editor = desk.editor()
    assert editor.client.get("/", headers={"host": "rebound.example"}).status_code == 400
    assert editor.client.get(f"{desk.server.url}/articles").status_code == 404
    assert editor.client.post("/hooks/autopseo").status_code == 405
    port = str(free_port())
    done = desk.site.run("serve", "--port", port, "--desk-port", port, expect=2)
    assert "a port of its own" in done.stderr


def test_a_link_survives_a_scanner_and_works_once(desk):
    link = desk.site.run("desk", "invite", "Night desk").stdout.strip()
    scanner, person = desk.client(), desk.client()
    assert link.startswith(desk.url) and scanner.head(link).status_code == 200
    assert "Sign in as" in scanner.get(link).text and not scanner.cookies
    cookie = person.post(link).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and "Secure" not in cookie
    assert "Night desk" in person.get("/").text
    assert scanner.post(link).status_code == 403
    stored = repr(tree(desk.site.root / "private")) + desk.server.log
    assert link.rpartition("/")[2] not in stored
    assert next(iter(person.cookies.values())) not in stored


def test_a_link_expires_and_is_no_session(desk):
    token = Passes(desk.site.folders).invite("Late desk", 0.0001, by="owner")
    editor = desk.editor()
    cookie = {"cookie": f"{next(iter(editor.client.cookies.keys()))}={token}"}
    assert desk.client().get("/", headers=cookie).status_code == 401
    time.sleep(0.4)
    assert desk.client().post(f"/join/{token}").status_code == 403


def test_revoking_ends_one_persons_sessions_and_links_at_once(desk):
    gone, other, unused = desk.editor("Guest desk"), desk.editor(), desk.link("Guest desk")
    assert "Guest desk: signed in" in desk.site.run("desk").stdout
    desk.site.run("desk", "revoke", "guest DESK")
    assert (gone.get("/").status_code, other.get("/").status_code) == (401, 200)
    assert desk.client().post(unused).status_code == 403
    desk.site.run("desk", "revoke", "Guest desk", expect=1)


def test_signing_out_ends_the_session_itself(desk):
    editor = desk.editor()
    cookie = {"cookie": "=".join(next(iter(editor.client.cookies.items())))}
    editor.post("/sign-out")
    assert desk.client().get("/", headers=cookie).status_code == 401


@pytest.mark.parametrize(
    "file",
    [
        "../pagehook.toml",
        "../.env",
        "pages/../../templates/base.html",
        "pages/../../secret.md",
        "/etc/passwd",
        "pages/linked.md",
        "pages/outside/secret.md",
        ".history/x.md",
        "pages/a\0.md",
    ],
)
def test_nothing_outside_the_content_folder_is_read_or_written(desk, file):
    site, editor = desk.site, desk.editor()
    secret = site.write("secret.md", "# Outside words\n")
    for name, target in (
        ("linked.md", secret),
        ("outside", site.write("far/secret.md", "# Outside words\n").parent),
    ):
        if not (site.root / "content/pages" / name).is_symlink():
            (site.root / "content/pages" / name).symlink_to(target)
    for path in ("/edit", "/article", "/preview"):
        answer = editor.get(path, file=file)
        assert answer.status_code in (404, 422) and "Outside words" not in answer.text
    answer = editor.save(made_up(file, secret.read_bytes()), {"fields": {"text": "# Mine"}})
    assert answer.status_code == 422
    assert secret.read_text() == "# Outside words\n" and not (site.root / "templates").exists()
    assert editor.post("/replay", kept="pagehook.toml").status_code == 404
    assert editor.get("/_desk/..%2fapp.py").status_code == 404


def test_pages_forbid_inline_code_and_previews_all_code(desk):
    editor = desk.editor()
    policy = editor.get("/").headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    policy = editor.get("/preview", file="articles/one.json").headers["content-security-policy"]
    assert policy.startswith("sandbox") and "allow-scripts" not in policy


def test_a_desk_that_is_killed_comes_back_and_deliveries_go_on(desk):
    editor = desk.editor()
    for child in psutil.Process(desk.server.process.pid).children():
        if any(each.laddr.port == desk.port for each in child.net_connections()):
            child.send_signal(signal.SIGSTOP)
            desk.server.publish(article("two"))
            desk.server.shows("/answers/two")
            child.kill()
            eventually(lambda: "The desk failed" in desk.server.log)
    assert "Title two" in editor.get("/articles").text


@pytest.mark.parametrize("url", ["https://example.com", "https://example.com/desk", "desk"])
def test_the_desk_cannot_share_the_origin_of_the_site(site, url):
    site.configure(f'desk_url = "{url}"')
    assert "a host of its own" in site.run("desk", "invite", "Day desk", expect=2).stderr


def test_the_notice_of_a_held_article_leads_to_the_desk(site):
    site.configure('review = true\nnotify = "true"\ndesk_url = "https://Desk.example.com:443/"')
    site.publish(article(id="a&b"))
    assert "https://desk.example.com/review?id=a%26b" in repr(tree(site.root / "private/notices"))


def test_the_owner_gets_a_link_in_a_terminal_while_nobody_is_invited(site, serve):
    def printed():
        ours, theirs = pty.openpty()
        command = [*PAGEHOOK, "serve", "--port", "0", "--desk-port", "0"]
        with subprocess.Popen(command, cwd=site.root, stdout=theirs, stderr=theirs) as process:
            text = ""
            while "Rendered" not in text:
                text += os.read(ours, 4096).decode()
            process.terminate()
        return re.findall(r"/join/(\S+)", text)

    desk, passes = Desk(site, serve), Passes(site.folders)
    assert "/join/" not in desk.server.log and not passes.all()
    [first], [second] = printed(), printed()
    assert not passes.sign_in(first) and passes.sign_in(second)
    assert printed() == []


def _recipe(kind, desk):
    text = re.search(rf"(?s)```{kind}\n(.*?)```", (CHECKOUT / "docs/desk.md").read_text())[1]
    return text.replace("8001", str(desk.port))


@pytest.mark.parametrize("proxy", ["caddy", "nginx"])
def test_the_proxy_recipes_of_the_manual(site, serve, tmp_path, proxy):
    site.publish(article())
    desk, key, certificate = Desk(site, serve), tmp_path / "key", tmp_path / "certificate"
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate]
    subprocess.run([program("openssl"), *request, *subject], check=True, capture_output=True)

    def command_of(site, work, port, prefix):
        if proxy == "caddy":
            tls = f"https://:{port} {{\nbind 127.0.0.1\ntls {certificate} {key}"
            block = _recipe("caddyfile", desk).replace("desk.example.com {", tls)
            (work / "Caddyfile").write_text(f"{{\nadmin off\nauto_https off\n}}\n{block}")
            return [program("caddy"), "run", "--config", work / "Caddyfile"]
        temporary = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        (work / "nginx.conf").write_text(f"""
            daemon off; master_process off; pid {work}/pid; error_log stderr; events {{}}
            http {{ access_log off; {" ".join(f"{name}_temp_path {work};" for name in temporary)}
                server {{ listen 127.0.0.1:{port} ssl; ssl_certificate {certificate};
                    ssl_certificate_key {key}; {_recipe("nginx", desk)} }} }}""")
        return [program("nginx"), "-e", "stderr", "-c", work / "nginx.conf"]

    with web_server(proxy, site, command_of=command_of) as port:
        site.configure('desk_url = "https://desk.example.com"')
        link = site.run("desk", "invite", "Day desk").stdout.strip()
        assert link.startswith("https://desk.example.com/join/")
        client = httpx2.Client(
            base_url=f"https://localhost:{port}",
            headers={"host": "desk.example.com", "origin": "https://desk.example.com"},
            verify=ssl.create_default_context(cafile=certificate),
            trust_env=False,
        )
        editor = Editor(client, link.removeprefix("https://desk.example.com"))
        [cookie] = client.cookies.jar
        assert cookie.secure and cookie.name.startswith("__Host-")
        assert "Taken down" in editor.does("/article/take-down", file="articles/one.json")
        eventually(lambda: not site.has("/answers/one"))
