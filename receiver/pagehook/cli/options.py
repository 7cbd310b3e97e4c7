"""What the commands share: the site folder, JSON output and exit codes."""

from collections.abc import Iterable
from pathlib import Path

import click

from pagehook.project.folders import Folders
from pagehook.project.problems import Problem, printable

_SITE = "pagehook.site"
_PROBLEMS_SHOWN = 50


class SiteProblem(click.ClickException):
    exit_code = 1


class WrongSetup(click.ClickException):
    exit_code = 2


def remember_site(ctx: click.Context, param: click.Parameter, value: str | None) -> Folders:
    """`--site` works before the command's name and after it."""
    if value is not None:
        ctx.meta[_SITE] = value
    return Folders(Path(ctx.meta.get(_SITE, ".")))


site_option = click.option(
    "--site", "folders", metavar="DIR", callback=remember_site, help="The site folder [default: .]"
)
port_option = click.option(
    "--port", type=click.IntRange(1, 65535), help="The receiver's [default: where it last ran]"
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def echo_line(text: str, colour: str | None = None) -> None:
    """For a line that has other people's text in it."""
    click.secho(printable(text), fg=colour)


def echo_difference(lines: Iterable[str]) -> None:
    for line in lines:
        echo_line(line, colour={"+": "green", "-": "red"}.get(line[:1]))


def echo_json(value: object) -> None:
    from pagehook.project.documents import encode_document

    click.echo(encode_document(value), nl=False)


def echo_problems(problems: Iterable[Problem]) -> None:
    ordered = sorted(problems, key=lambda problem: problem.warning)
    for problem in ordered[:_PROBLEMS_SHOWN]:
        click.echo(f"{'warning' if problem.warning else 'error'}: {problem}", err=True)
    if len(ordered) > _PROBLEMS_SHOWN:
        click.echo(f"…and {len(ordered) - _PROBLEMS_SHOWN:,} more; see pagehook check", err=True)
