import sys
from collections.abc import Iterator
from pathlib import Path

import click

from pagehook.admin.check import check
from pagehook.admin.grouping import grouped
from pagehook.admin.old_addresses import compare
from pagehook.cli.build import exit_at_once
from pagehook.cli.options import echo_json, echo_problems, json_option, site_option
from pagehook.cli.progress import progress_bar
from pagehook.project.folders import Folders
from pagehook.project.problems import Problem, printable
from pagehook.site.report import counted

_SPELT_OUT = 3  # findings with one cause, up to which each gets its line


@click.command("check")
@site_option
@json_option
@click.option("--all", "each", is_flag=True, help="List every finding, however often it repeats.")
@click.option(
    "--against",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Instead, list the addresses in this sitemap, or list of URLs, that would be lost.",
)
def command(folders: Folders, as_json: bool, each: bool, against: Path | None) -> None:
    """Build, then report broken links and anchors, clashes, dead redirects, duplicate or missing
    titles and descriptions, outdated translations, unknown shortcodes, and what the sanitiser
    removed.
    """
    if against:
        sys.exit(_compare(folders, against, as_json=as_json))
    with progress_bar() as progress:
        audit = check(folders, progress)
    if audit.advice:
        click.echo(f"note: {audit.advice}", err=True)
    if as_json:
        echo_json({"problems": audit.problems})
    else:
        lines = [*(map(str, audit.problems) if each else _grouped_lines(audit.problems))]
        more = " --all lists each one." if len(lines) < len(audit.problems) else ""
        click.echo("\n".join([*lines, f"Found {counted(len(audit.problems), 'problem')}.{more}"]))
    exit_at_once(1 if audit.is_failing else 0)


def _grouped_lines(problems: list[Problem]) -> Iterator[str]:
    for group in grouped(problems):
        for same in group.shown:
            if len(same) <= _SPELT_OUT:
                yield from map(str, same)
            else:
                yield f"{same[0]} (and {len(same) - 1:,} more with the same cause)"
        if group.left_out:
            yield f"… and {group.left_out:,} more of this kind"


def _compare(folders: Folders, file: Path, *, as_json: bool) -> int:
    with progress_bar() as progress:
        found = compare(folders, file, progress)
    if as_json:
        echo_json(found._asdict() | {"lost": [lost._asdict() for lost in found.lost]})
    else:
        echo_problems(found.errors)
        for lost in found.lost:
            click.echo(printable(f"{lost.url} {lost.reason}"))
        kept = found.addresses - len(found.lost)
        click.echo(
            f"Of {found.addresses:,} old addresses, {kept:,} work ({found.redirected:,} by a "
            f"redirect) and {len(found.lost):,} would be lost."
        )
    return 1 if found.lost else 0
