import gc
import sys

import click

from pagehook.cli.options import echo_json, echo_problems, json_option, site_option
from pagehook.cli.progress import progress_bar
from pagehook.content.folders import Folders
from pagehook.site.builder import Builder
from pagehook.site.results import Report


@click.command("build")
@site_option
@click.option("--watch", is_flag=True, help="Build again on every edit.")
@click.option("--clean", is_flag=True, help="Discard the cache first.")
@click.option("--workers", type=click.IntRange(1), help="Processes to use [default: one per core]")
@json_option
def command(folders: Folders, watch: bool, clean: bool, workers: int | None, as_json: bool) -> None:
    """Build what has changed since the last build."""
    report = build_site(folders, clean=clean, workers=workers)
    if as_json:
        echo_json(report.figures() | {"problems": report.problems})
    else:
        echo_problems(report.problems)
        click.echo(report.summary())
    if watch:
        _watch(folders)
    gc.freeze()  # or the interpreter collects everything once more on its way out
    sys.exit(1 if report.errors else 0)


def build_site(folders: Folders, *, clean: bool = False, workers: int | None = None) -> Report:
    gc.freeze()  # what is imported stays, so collections need not walk it, nor forks copy it
    with progress_bar() as progress:
        return Builder(folders, workers=workers, progress=progress).build_with_search(clean=clean)


def _watch(folders: Folders) -> None:
    import signal

    from pagehook.server.live import LiveBuilder
    from pagehook.server.logs import configure_logging
    from pagehook.server.watcher import Watcher

    configure_logging()
    builder = LiveBuilder(folders)
    watcher = Watcher(folders, builder.nudge)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    click.echo("Watching content/, templates/ and pagehook.toml. Press Ctrl+C to stop.")
    try:
        builder.start()
        watcher.start()
        while True:
            signal.pause()
    except KeyboardInterrupt:
        sys.exit(0)
    finally:
        watcher.stop()
        builder.stop()
