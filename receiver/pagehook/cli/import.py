import sys
from pathlib import Path

import click

from pagehook.admin.importing.run import Imported, import_site
from pagehook.cli.options import echo_json, echo_line, json_option, site_option
from pagehook.cli.progress import progress_bar
from pagehook.project.folders import Folders
from pagehook.project.problems import Problem
from pagehook.site.report import counted

_PLACES_SHOWN = 3
_KINDS_SHOWN = 15
_OUTCOMES = {
    "written": "written",
    "unchanged": "already there",
    "kept": "left as this site has them",
    "removed": "not brought back",
}


@click.command("import")
@site_option
@click.argument("source", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--all", "show_all", is_flag=True, help="List every place that needs a person.")
@json_option
def command(folders: Folders, source: Path, show_all: bool, as_json: bool) -> None:
    """Copy the Hugo or Jekyll site in the folder SOURCE into this one, with its addresses.

    SOURCE is only read. Nothing here is overwritten, so it is safe to repeat.
    """
    with progress_bar() as progress:
        imported = import_site(folders, source, progress)
    if as_json:
        echo_json(imported._asdict())
    else:
        _echo_summary(imported)
        _echo_notes(imported.notes, source, show_all)
        click.echo("\nNext: pagehook build, and pagehook check --against the old sitemap.xml")
    sys.exit(0 if all(note.warning for note in imported.notes) else 1)


def _echo_summary(imported: Imported) -> None:
    drafts = f" ({imported.drafts:,} not public)" if imported.drafts else ""
    languages = counted(len(imported.languages), "language")
    echo_line(
        f"Read a {imported.generator} site: {counted(imported.pages, 'page')}{drafts} in "
        f"{languages}, and {counted(imported.redirects, 'redirect')}, for {imported.base_url}"
    )
    counts = [
        f"{imported.files[key]:,} {text}"
        for key, text in _OUTCOMES.items()
        if key in imported.files
    ]
    click.echo(f"Files: {', '.join(counts) or 'none'}.")
    if imported.settings:
        click.echo(f"Set in pagehook.toml: {', '.join(imported.settings)}.")


def _echo_notes(notes: list[Problem], source: Path, show_all: bool) -> None:
    kinds: dict[str, list[Problem]] = {}
    for note in sorted(notes, key=lambda note: (note.warning, note.file, note.line)):
        kinds.setdefault(note.message, []).append(note)
    if kinds:
        click.echo()
        echo_line(f"What needs a person (the files are in {source}):")
    shown = list(kinds.items())[: None if show_all else _KINDS_SHOWN]
    for message, places in shown:
        echo_line(f"  {message}")
        for place in places[: None if show_all else _PLACES_SHOWN]:
            echo_line(f"    {place.file}:{place.line}" if place.line else f"    {place.file}")
        if not show_all and len(places) > _PLACES_SHOWN:
            click.echo(f"    …and {len(places) - _PLACES_SHOWN:,} more")
    if not show_all and (len(shown) < len(kinds) or any(len(p) > _PLACES_SHOWN for _, p in shown)):
        click.echo("Run it again with --all to see everything.")
