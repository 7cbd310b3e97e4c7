"""The `pagehook` command."""

import gc
import os
import sqlite3
import sys
from importlib import import_module
from typing import Any

import click

from pagehook.cli.options import SiteProblem, WrongSetup, remember_site
from pagehook.project.problems import SetupError

# A new command is a module here with a `command`, and a line in this table.
_COMMANDS = {
    "init": "Start an empty site.",
    "import": "Move a Hugo or Jekyll site in, with its addresses.",
    "serve": "Receive deliveries, rebuild on every change and serve the site.",
    "build": "Build the site.",
    "send": "Sign and post a ping, a sample article or a JSON file.",
    "sync": "Bring in what a Ghost has published, and take down what it has not.",
    "edit": "Correct an article, compare it with the delivered text, or revert it.",
    "review": "List the deliveries that are held, and approve or reject them.",
    "history": "List an article's versions, and compare or restore them.",
    "desk": "Invite editors to the desk, or end their access.",
    "theme": "List the theme's files, or copy one out to edit.",
    "check": "Find broken links, clashes and other faults in the built site.",
    "deploy": "Send what changed to a bucket, a folder or your own command.",
    "status": "Show what has arrived and what is live, or one article's story.",
    "alerts": "Show AutoPSEO's alerts and reports.",
    "doctor": "Check the set-up as each sender would.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        gc.disable()
        command: click.Command = import_module(f"pagehook.cli.{cmd_name}").command
        gc.freeze()  # what is imported stays, so collections need not walk it, nor forks copy it
        gc.set_threshold(50_000)  # builds make few cycles
        gc.enable()
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SetupError as error:
            raise WrongSetup(str(error)) from None
        except BrokenPipeError:
            raise
        except (OSError, sqlite3.OperationalError) as error:
            raise SiteProblem(str(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pagehook")
@click.option("--site", metavar="DIR", expose_value=False, callback=remember_site, hidden=True)
def main() -> None:
    """A static site generator fed by webhooks."""
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        # Addresses are file names, so the output would otherwise depend on the locale.
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONUTF8": "1"})
