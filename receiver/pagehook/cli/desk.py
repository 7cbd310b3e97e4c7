from contextlib import suppress
from datetime import UTC, datetime

import click

from pagehook.admin.access import INVITATION_HOURS, Passes
from pagehook.cli.options import SiteProblem, echo_line, site_option
from pagehook.project.folders import Folders
from pagehook.project.routes import DESK_PORT, JOIN_PATH
from pagehook.project.settings import load_settings
from pagehook.site.report import counted
from pagehook.system.users import user_name


@click.group("desk", invoke_without_command=True)
@site_option
@click.pass_context
def command(context: click.Context, folders: Folders) -> None:
    """List who may use the desk, which `pagehook serve --desk` runs."""
    if context.invoked_subcommand:
        return
    load_settings(folders)
    passes = sorted(Passes(folders).all(), key=lambda each: (each.name, each.expires))
    for each in passes:
        until = f"{datetime.fromtimestamp(each.expires, UTC):%Y-%m-%d %H:%M} UTC"
        echo_line(
            f"{each.name}: {'signed in' if each.kind == 'session' else 'invited'}, until {until}"
        )
    if not passes:
        click.echo("Nobody is invited. Run: pagehook desk invite NAME")


@command.command()
@site_option
@click.argument("name")
@click.option(
    "--hours",
    type=click.FloatRange(0, 24 * 30, min_open=True),
    default=INVITATION_HOURS,
    show_default=True,
    help="How long the link works.",
)
def invite(folders: Folders, name: str, hours: float) -> None:
    """Print a link that signs NAME in, once."""
    url = load_settings(folders).desk_url
    with suppress(OSError):
        url = url or folders.desk_url.read_text()
    token = Passes(folders).invite(name, hours, by=user_name())
    click.echo(f"{url or f'http://127.0.0.1:{DESK_PORT}'}{JOIN_PATH}{token}")
    click.echo(f"It works once, within {hours:g} hours.", err=True)


@command.command()
@site_option
@click.argument("name")
def revoke(folders: Folders, name: str) -> None:
    """End NAME's sessions and invitations, at once."""
    load_settings(folders)
    if not (count := Passes(folders).revoke(name, by=user_name())):
        raise SiteProblem(f"Nobody named {name!r} has access. `pagehook desk` lists who does.")
    echo_line(f"Revoked {counted(count, 'sign-in')} of {name}.")
