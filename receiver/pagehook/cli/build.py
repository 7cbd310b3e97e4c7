import atexit
import os
import sys
from typing import NoReturn

import click

from pagehook.admin.waiting import all_in_zone, waiting_line
from pagehook.cli.options import echo_json, echo_problems, json_option, site_option
from pagehook.cli.progress import progress_bar
from pagehook.project.folders import Folders
from pagehook.project.journal import Entry, Journal
from pagehook.project.settings import load_settings
from pagehook.site.builder import Builder
from pagehook.site.report import Report

_WAITING_SHOWN = 20


@click.command("build")
@site_option
@click.option("--watch", is_flag=True, help="Build again on every edit.")
@click.option("--clean", is_flag=True, help="Discard the cache first.")
@click.option("--workers", type=click.IntRange(1), help="Processes to use [default: one per core]")
@json_option
def command(folders: Folders, watch: bool, clean: bool, workers: int | None, as_json: bool) -> None:
    """Build what has changed since the last build."""
    if watch:
        _watch(folders, clean, workers, as_json)
    report = build_site(folders, clean=clean, workers=workers)
    _show(folders, report, as_json)
    exit_at_once(1 if report.errors else 0)


def exit_at_once(code: int) -> NoReturn:
    # All is written, so skip the interpreter's teardown. From atexit, a profiler can still report.
    atexit.register(os._exit, code)
    sys.exit(code)


def build_site(folders: Folders, *, clean: bool = False, workers: int | None = None) -> Report:
    with progress_bar() as progress:
        report = Builder(folders, workers=workers, progress=progress).build_with_search(clean=clean)
    errors = "\n".join(map(str, report.errors[:20]))
    Journal(folders).add(Entry("build", "failed" if errors else "done", detail=errors))
    return report


def _show(folders: Folders, report: Report, as_json: bool) -> None:
    zone = load_settings(folders).timezone if report.waiting else ""
    waiting = all_in_zone(report.waiting, zone)
    if as_json:
        echo_json(report.figures() | {"problems": report.problems, "waiting": waiting})
        return
    echo_problems(report.problems)
    for page in waiting[:_WAITING_SHOWN]:
        click.echo(waiting_line(page))
    if len(waiting) > _WAITING_SHOWN:
        click.echo(f"…and {len(waiting) - _WAITING_SHOWN:,} more; --json lists them all")
    click.echo(report.summary())


def _watch(folders: Folders, clean: bool, workers: int | None, as_json: bool) -> NoReturn:
    import signal
    import threading

    from pagehook.project.notices import Notices
    from pagehook.server.health import Health
    from pagehook.server.live import LiveBuilder
    from pagehook.server.logs import configure_logging
    from pagehook.server.upgrades import BUILDER_MODULES, Upgrades, restart, take_handover
    from pagehook.server.watcher import Watcher

    load_settings(folders)
    folders.require_content()
    is_restart = take_handover(*BUILDER_MODULES)
    health = Health(Journal(folders), Notices(folders, are_wanted=lambda: False))
    upgraded = threading.Event()
    upgrades = Upgrades(health, upgraded.set)
    if not is_restart:
        _show(folders, build_site(folders, clean=clean, workers=workers), as_json)
        click.echo("Watching content/, templates/ and pagehook.toml. Press Ctrl+C to stop.")
    configure_logging()
    builder = LiveBuilder(folders, health)
    work = (builder, Watcher(folders, builder.nudge), upgrades, health)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        for each in work:
            each.start()
        upgraded.wait()
    except KeyboardInterrupt:
        sys.exit(0)
    finally:
        for each in reversed(work):
            each.stop()
    restart("watch")
