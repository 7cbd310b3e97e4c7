"""Starting an empty site."""

import json
import os
import warnings
from contextlib import suppress
from pathlib import Path
from string import Template
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from tzlocal import get_localzone_name

from pagehook.project.folders import Folders
from pagehook.project.problems import SetupError
from pagehook.project.secrets import create_env_file
from pagehook.project.settings import Settings, parse_settings

_IGNORED = (b".env", b".pagehook/", b"/private/", b"/site_output/", b"/host_config/")


def create_site(folders: Folders, base_url: str, title: str = "") -> Settings:
    if folders.settings.exists():
        raise SetupError(f"{folders.settings} exists already.")
    base_url = parse_settings(f"base_url = {_quoted(base_url)}".encode()).base_url
    text = Template(Path(__file__).with_name("new_site.toml").read_text("utf-8")).substitute(
        base_url=_quoted(base_url),
        title=_quoted(title or urlsplit(base_url).netloc),
        timezone=_quoted(local_zone()),
        key=os.urandom(16).hex(),
    )
    for made in (folders.content, folders.templates):
        made.mkdir(parents=True, exist_ok=True)
    (folders.content / ".gitkeep").touch()  # or a clone of an empty site would have no content/
    folders.settings.write_text(text, "utf-8")
    create_env_file(folders)
    with (folders.root / ".gitignore").open("a+b") as file:
        file.seek(0)
        present = file.read()
        missing = b"".join(line + b"\n" for line in _IGNORED if line not in present.splitlines())
        file.write(b"\n" + missing if present and missing else missing)
    return parse_settings(text.encode())


def local_zone() -> str:
    # A machine with no zone, or with one that has no name such as Europe/Berlin, counts as UTC.
    with suppress(LookupError, ValueError, OSError), warnings.catch_warnings(action="ignore"):
        return ZoneInfo(get_localzone_name() or "UTC").key
    return "UTC"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # JSON's escapes are also TOML's
