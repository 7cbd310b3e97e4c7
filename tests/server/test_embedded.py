"""The receiver inside another app."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.testclient import TestClient

from pagehook.server import receiver_app
from support import (
    CHECKOUT,
    PAGEHOOK,
    article,
    event,
    eventually,
    free_port,
    is_listening,
    signed,
    tree,
)


def test_the_example_of_the_manual_with_several_workers_beside_a_watching_build(site):
    site.configure('review = ["guides"]\nnotify = "cat >> notices"')
    site.write(
        "app.py",
        re.search(r"(?s)```python\n(.*?)```", (CHECKOUT / "docs/senders.md").read_text())[1],
    )
    port = free_port()
    uvicorn = [sys.executable, "-m", "uvicorn", "app:app", "--port", str(port), "--workers", "2"]

    def post(item):
        headers, body = signed(event("article.published", article=item))
        url = f"http://127.0.0.1:{port}/content/hooks/autopseo"
        with httpx2.Client(trust_env=False, verify=False, timeout=60) as client:
            return client.post(url, content=body, headers=headers).status_code

    def is_built(clean):
        with suppress(FileNotFoundError):  # a file that is being written
            return tree(site.output) == clean

    options = {"cwd": site.root, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    app = subprocess.Popen([*uvicorn, "--log-level", "warning"], **options)
    watch = subprocess.Popen([*PAGEHOOK, "build", "--watch"], **options)
    try:
        eventually(lambda: is_listening(port), 60)
        held = article("held", path="/guides/held", type="guides")
        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(post, [*(article(f"a{n}") for n in range(24)), held])) == {200}
        eventually(lambda: all(site.has(f"/answers/a{n}") for n in range(24)), 60)
        eventually((site.root / "notices").exists)
        clean = tree(site.clean_copy(site.root.with_name("clean")) / "site_output")
        eventually(lambda: is_built(clean))  # feeds and sitemaps follow the pages
    finally:
        for process in (app, watch):
            process.terminate()
    assert app.communicate(timeout=30)[1] == b"" and watch.wait(30) == 0
    assert (site.root / "notices").read_text().count("waits for review") == 1
    site.assert_equals_clean_build()


def test_it_mounts_in_starlette_and_runs_by_itself(site):
    receiver = receiver_app(str(site.root))
    headers, body = signed(event("article.published", article=article()))
    with TestClient(receiver) as alone:
        assert alone.get("/healthz").json()["status"] == "ok"
        mounted = TestClient(Starlette(routes=[Mount("/a/b", receiver)]))
        assert mounted.post("/a/b/hooks/autopseo/", content=body, headers=headers).is_success
        assert mounted.get("/a/b/answers/one").status_code == 404
    assert site.stored()["id"] == "one"


def test_serve_honours_the_port_of_its_environment_and_shows_no_command_a_secret(site):
    site.configure('backup = "env > environment"')
    site.page("hooks/use-state.md", "# A page below /hooks")
    port = free_port()
    variables = {
        "PORT": str(port),
        "PAGEHOOK_CMS_SECRET": "sesame",
        "PAGEHOOK_CMS_CONTENT_KEY": "sesame",
    }
    with subprocess.Popen(
        [*PAGEHOOK, "serve"], cwd=site.root, env=os.environ | variables
    ) as server:
        try:
            eventually(
                lambda: site.has("/hooks/use-state") and (site.root / "environment").exists()
            )
            assert httpx2.get(
                f"http://127.0.0.1:{port}/hooks/use-state", trust_env=False
            ).is_success
            assert "sesame" not in eventually((site.root / "environment").read_text)
        finally:
            server.terminate()
