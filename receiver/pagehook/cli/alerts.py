import unicodedata
from itertools import islice, zip_longest
from typing import Any

import click

from pagehook.cli.options import echo_json, echo_line, json_option, site_option
from pagehook.project.documents import Document
from pagehook.project.folders import Folders
from pagehook.project.problems import printable
from pagehook.project.routes import ALERT_PATH
from pagehook.project.settings import load_settings
from pagehook.senders.autopseo.alerts import newest_alerts, occurred_at, rows_of, shown_parts


@click.command("alerts")
@site_option
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
@json_option
def command(folders: Folders, limit: int, as_json: bool) -> None:
    """Show AutoPSEO's alerts and reports, newest first."""
    load_settings(folders)
    alerts = [alert for _, alert in islice(newest_alerts(folders), limit)]
    if as_json:
        echo_json(alerts)
    elif not alerts:
        hint = f"AutoPSEO's outbound webhook should post to {ALERT_PATH}."
        click.echo(f"No alerts have arrived. {hint}")
    else:
        for alert in alerts:
            _show(alert)


def _show(alert: Document) -> None:
    when = occurred_at(alert)[:16].replace("T", " ")
    kind = ", ".join(str(alert[key]) for key in ("event_type", "severity") if alert.get(key))
    click.secho(printable(f"{when} UTC  {alert.get('title') or ''} ({kind})"), bold=True)
    fields, table = shown_parts(alert)
    lines = str(alert.get("text") or "").splitlines()
    lines += _aligned(rows_of(fields)) + _aligned(rows_of(table))
    for line in filter(None, [*lines, str(alert.get("url") or "")]):
        echo_line(f"  {line}")
    click.echo()


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def _aligned(rows: list[list[Any]]) -> list[str]:
    texts = [["" if cell is None else str(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip_longest(*texts, fillvalue="")]
    return [
        "  ".join(
            cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=False)
        ).rstrip()
        for row in texts
    ]
