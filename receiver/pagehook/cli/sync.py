import sys

import click

from pagehook.admin.locate import open_site
from pagehook.cli.options import echo_json, echo_line, json_option, site_option
from pagehook.project.folders import Folders
from pagehook.project.journal import Journal
from pagehook.project.problems import printable
from pagehook.senders.ghost.sync import sync
from pagehook.server.covers import copy_missing

_ERRORS_SHOWN = 50


@click.command("sync")
@site_option
@click.argument("name")
@click.option("--force", is_flag=True, help="Believe a listing that is empty.")
@json_option
def command(folders: Folders, name: str, force: bool, as_json: bool) -> None:
    """Bring in what the Ghost of [senders.NAME] has published, and take down what it has not."""
    site = open_site(folders)
    done = sync(site.store, site.settings, name, force=force)
    Journal(folders).note_trouble("sync", "\n".join(f"{name}: {e}" for e in done.errors[:10]))
    warnings = copy_missing(site.store, site.settings, name)
    if as_json:
        echo_json({"outcomes": done.outcomes, "errors": done.errors, "warnings": warnings})
    else:
        for level, lines in (("error", done.errors), ("warning", warnings)):
            for line in lines[:_ERRORS_SHOWN]:
                click.echo(printable(f"{level}: {line}"), err=True)
        echo_line(done.summary())
    sys.exit(1 if done.errors else 0)
