"""The few settings on which reading a page depends. Broken ones are the builder's to report."""

from functools import lru_cache
from pathlib import Path

import msgspec

from pagehook.content.model.permalinks import Permalink
from pagehook.project.folders import Folders
from pagehook.project.problems import SetupError
from pagehook.project.settings import parse_settings
from pagehook.system.files import read_bytes
from pagehook.system.memo import Memo


class _PageSettings(msgspec.Struct):
    timezone: str = ""
    permalinks: list[Permalink] = []


def zone_of(folders: Folders) -> str:
    return _current(folders).timezone


def permalinks_of(folders: Folders) -> list[Permalink]:
    return _current(folders).permalinks


def _current(folders: Folders) -> _PageSettings:
    try:
        data = read_bytes(folders.settings)
    except OSError:  # an editor is replacing the file
        data = b""
    return _read(folders.cache, data) or _last_good(folders.cache)


@lru_cache(maxsize=1)
def _read(cache: Path, data: bytes) -> _PageSettings | None:
    try:
        settings = parse_settings(data)
    except SetupError:
        return None
    kinds = settings.types.items()
    rules = [Permalink(key, kind.path, kind.permalink) for key, kind in kinds if kind.permalink]
    found = _PageSettings(settings.timezone, rules)
    if found != _last_good(cache):
        _memo(cache).write(msgspec.json.encode(found))
    return found


def _memo(cache: Path) -> Memo:
    return Memo(cache, "page settings", "")


def _last_good(cache: Path) -> _PageSettings:
    """A slip in the settings must not move any page."""
    return msgspec.json.decode(_memo(cache).recall() or b"{}", type=_PageSettings)
