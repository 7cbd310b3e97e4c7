"""The heavy calls into site/. Imports are local, so that only whoever makes one loads it."""

from functools import cache
from typing import TYPE_CHECKING

from pagehook.project.folders import Folders
from pagehook.project.settings import Settings, load_settings
from pagehook.site.report import Report

if TYPE_CHECKING:
    from pagehook.hosts.deploy.run import Changes
    from pagehook.site.builder import Builder


@cache
def _builder(folders: Folders) -> "Builder":
    import pagehook.site.render  # noqa: F401  (now, rather than during the first delivery)
    from pagehook.site.builder import Builder

    return Builder(folders, live=True)


def build(folders: Folders, *, scan: bool, look: bool, catch_up: int) -> Report:
    from pagehook.site.search import MISSING

    report = _builder(folders).build(scan=scan, look=look, catch_up=catch_up)
    report.search_is_stale |= MISSING in report.problems  # so that `index` fails, and says why
    return report


def deploy(folders: Folders, settings: Settings, *, look: bool) -> "Changes":
    from pagehook.site.publish import publish

    return publish(folders, settings, look=look)


def needs_mending(folders: Folders, settings: Settings) -> bool:
    from pagehook.site.publish import needs_mending

    return needs_mending(folders, settings)


def index(folders: Folders) -> None:
    from pagehook.site.search import MISSING, is_installed, make_index

    if not is_installed():
        raise OSError(MISSING.message)
    make_index(folders, load_settings(folders))


def prepare(folders: Folders, source: str) -> None:
    from pagehook.site.prepare import prepare

    prepare(folders, source)


def resize_cover(folders: Folders, image: bytes) -> None:
    from pagehook.site.covers import prepare_sizes

    prepare_sizes(folders.cache, image)
