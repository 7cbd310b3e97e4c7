"""Whether a site folder is fit to receive and build. What is not fine names its fix."""

import os
import re
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import msgspec

from pagehook.project.expectations import needed_secrets, uses_autopseo
from pagehook.project.folders import Folders
from pagehook.project.secrets import DELIVERY_SECRET, read_secret
from pagehook.project.senders import secret_of
from pagehook.project.settings import Settings
from pagehook.site.outputs.crawlers import robots_advice

PASTE_SECRET = f"Copy the signing secret from AutoPSEO's Content page to {DELIVERY_SECRET} in .env"


class Finding(msgspec.Struct, frozen=True, omit_defaults=True):
    result: Literal["ok", "warning", "failed"]
    check: str
    detail: str = ""
    fix: str = ""

    @property
    def is_failing(self) -> bool:
        return self.result == "failed"


def diagnose(folders: Folders, settings: Settings) -> Iterator[Finding]:
    folders.require_content()
    yield Finding("ok", "settings", settings.base_url)
    if not settings.base_url.startswith("https:"):
        yield Finding("warning", "base_url", "is not HTTPS", "Use the site's public address")
    if advice := robots_advice(settings):
        yield Finding("warning", "robots.txt", "ours has no effect below the domain's top", advice)
    for wanted, module, extra in (
        (settings.search, "pagefind", "search"),
        (settings.deploy.target.startswith("s3://"), "boto3", "s3"),
    ):
        if wanted and find_spec(module) is None:
            yield Finding("failed", extra, f"{module} is missing", f"Install the `{extra}` extra")
    if uses_autopseo(folders, settings):
        yield _check_secret(folders)
    for name in settings.senders:
        if read_secret(folders, secret_of(name)):
            yield Finding("ok", f"{name}: secret", secret_of(name))
        elif secret_of(name) in needed_secrets(folders, settings):
            yield Finding(
                "failed",
                f"{name}: secret",
                "there is none",
                f"Add {secret_of(name)}=secret to .env",
            )
    if folders.env.exists() and folders.env.stat().st_mode & 0o007:
        yield Finding("warning", ".env", "other users can read it", "chmod 600 .env")
    output = folders.destination(settings.output, "output")
    for folder in (folders.content / "articles", folders.private, folders.cache, output):
        yield _check_writable(folder, folders)


def _check_secret(folders: Folders) -> Finding:
    secret = read_secret(folders, DELIVERY_SECRET)
    if not secret:
        return Finding("failed", "secret", "there is none", PASTE_SECRET)
    if not re.fullmatch("whsec_[0-9a-f]{48}", secret):
        return Finding("warning", "secret", "is not whsec_ and 48 hex digits", PASTE_SECRET)
    origin = "from the environment, which beats .env" if os.environ.get(DELIVERY_SECRET) else ""
    return Finding("ok", "secret", origin)


def _check_writable(folder: Path, folders: Folders) -> Finding:
    name = f"{os.path.relpath(folder, folders.root)}/"
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    try:
        with tempfile.TemporaryFile(dir=existing, buffering=0) as file:
            file.write(b"probe")
    except OSError as error:
        fix = "Free some space, or give the folder to the user that runs Pagehook"
        return Finding("failed", name, f"cannot be written: {error.strerror}", fix)
    return Finding("ok", name, "is writable")
