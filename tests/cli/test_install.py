"""The whole job, from an installed package outside the checkout."""

import shutil
import site as site_module
import subprocess
import sys
import venv

import pytest

from support import CHECKOUT, article, free_port, program


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def from_wheel(tmp_path):
    run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", CHECKOUT, cwd=tmp_path)
    return next((tmp_path / "dist").glob("*.whl"))


def from_git(tmp_path):
    """A repository of the working tree, so that what git would ignore is missed here too."""
    git, clone = program("git"), tmp_path / "clone"
    listed = run(git, "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT)
    for name in filter(lambda name: (CHECKOUT / name).is_file(), listed.split("\0")):
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, clone / name)
    run(git, "init", cwd=clone)
    run(git, "add", ".", cwd=clone)
    run(
        git, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m.", cwd=clone
    )
    return f"git+{clone.as_uri()}"


@pytest.mark.parametrize("package", [from_wheel, from_git])
def test_a_delivery_becomes_pages_that_move_and_go(package, tmp_path, serve):
    environment = tmp_path / "venv"
    venv.create(environment)
    python = environment / "bin/python"
    pip = (sys.executable, "-m", "pip", "--python", python)
    run(*pip, "install", "--no-deps", package(tmp_path), cwd=tmp_path)
    # Borrow the libraries. A folder named in a .pth file does not bring the editable install.
    packages = next(environment.glob("lib/*/site-packages"))
    (packages / "libraries.pth").write_text("\n".join(site_module.getsitepackages()))
    where = "import pagehook.site.theme.files as d; print(d.bundled_theme())"
    assert str(environment) in run(python, "-c", where, cwd=tmp_path)

    pagehook, root = environment / "bin/pagehook", tmp_path / "blog"
    steps = run(pagehook, "init", root, "--base-url", "https://example.com", cwd=tmp_path)
    assert "/hooks/autopseo" in steps
    secret = (root / ".env").read_text().partition("AUTOPSEO_SECRET=")[2].split()[0]
    desk = free_port()
    server = serve(root, "--desk-port", str(desk), command=[pagehook], secret=secret)
    link = run(pagehook, "desk", "invite", "Editor", cwd=root).strip()
    assert "Sign in as" in server.client.get(link).text
    assert server.client.get(f"http://127.0.0.1:{desk}/_desk/editor.js").status_code == 200

    server.publish(article(de=True))
    server.shows("/answers/one", "Title one")
    server.shows("/de/answers/one", "Titel one")

    server.update(article(de=True, path="/answers/moved"))
    for lang in ("", "/de"):
        moved = server.shows(f"{lang}/answers/one", status=301)
        assert moved.headers["location"] == f"{lang}/answers/moved"
        server.shows(f"{lang}/answers/moved")

    server.unpublish(article())
    for path in ("/answers/moved", "/de/answers/moved", "/answers/one"):
        server.shows(path, status=410)

    assert f"{server.url}/answers/hello-pagehook" in run(pagehook, "send", "article", cwd=root)
    server.shows("/answers/hello-pagehook", "Hello from Pagehook")


def test_init_fills_in_the_time_zone_of_the_machine(site):
    for folder, zone in (("named", "Asia/Tokyo"), ("nameless", "XYZ-3")):
        site.run("init", folder, "--base-url", "https://example.com", env={"TZ": zone})
        site.run("build", "--site", folder)
    assert '\ntimezone = "Asia/Tokyo"\n' in (site.root / "named/pagehook.toml").read_text()
