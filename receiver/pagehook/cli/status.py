import sys
from collections.abc import Sequence
from datetime import timedelta

import click
import msgspec

from pagehook.admin.attention import Attention
from pagehook.admin.locate import open_site
from pagehook.admin.overview import BackupStatus, DeployStatus, Overview, overview
from pagehook.admin.story import Story, story
from pagehook.admin.waiting import waiting_line
from pagehook.cli.options import SiteProblem, echo_json, echo_line, json_option, site_option
from pagehook.project.folders import Folders
from pagehook.project.journal import Entry
from pagehook.site.report import counted

_SHOWN = 20


@click.command("status")
@site_option
@click.argument("article", metavar="[URL|PATH|ID]", required=False)
@json_option
def command(folders: Folders, article: str | None, as_json: bool) -> None:
    """Show what has arrived and what is live, or tell one article's story."""
    site = open_site(folders)
    if article is None:
        state = overview(site)
        (echo_json if as_json else _show_overview)(state)
        sys.exit(1 if state.is_failing else 0)
    told = story(site, article)
    if told is None:
        raise SiteProblem(f"Nothing has arrived for {article!r}, and no page has that address.")
    if as_json:
        pages = [{"url": page.url, "state": str(page.state)} for page in told.pages]
        echo_json(msgspec.structs.asdict(told) | {"state": str(told.state), "pages": pages})
    else:
        _show_story(told)


def _show_overview(state: Overview) -> None:
    ping = f"{_time(state.last_ping)} UTC" if state.last_ping else "none from AutoPSEO yet"
    waiting = f"{counted(state.unbuilt_changes, 'change')} waiting; is `pagehook serve` running?"
    echo_line(f"Articles:   {state.articles:,} stored")
    if state.uses_autopseo:
        echo_line(f"Last ping:  {ping}")
    for each in state.senders:
        last = f"last heard {_time(each.last)} UTC" if each.last else "nothing has arrived yet"
        echo_line(
            f"Sender:     {each.name} ({each.kind}), {counted(each.articles, 'article')}, {last}"
        )
    failing = {trouble.part: trouble.reason for trouble in state.troubles}
    build = waiting if state.unbuilt_changes else "up to date"
    echo_line(f"Build:      {'failing; see Problems' if failing.pop('build', '') else build}")
    echo_line(f"Deploy:     {_deploy(state.deploy)}")
    if state.deploy.state == "failing":
        failing.pop("deploy", "")
    if state.backup.state != "off":
        echo_line(f"Backup:     {_backup(state.backup)}")
    _section("Failing", [[f"{part}: {reason}"] for part, reason in failing.items()])
    _section("Waiting for `pagehook review`", [[f"{h.path}  {h.title}"] for h in state.held])
    _section("Scheduled", [[waiting_line(page)] for page in state.waiting])
    _section("Recent deliveries", [_event(entry) for entry in state.deliveries])
    _section("Turned away this week", [_event(entry) for entry in state.turned_away], most=5)
    _section("Put back this week", [[f"{_time(e)}  {e.detail}"] for e in state.put_back])
    for title, items in (
        ("Conflicts", state.conflicts),
        ("Refused", state.refusals),
        ("Local edits", state.edits),
        ("Missing covers", state.missing_covers),
    ):
        _section(title, [_attention(item) for item in items])
    _section("Problems", [[str(problem)] for problem in state.problems])


def _show_story(told: Story) -> None:
    echo_line(f"State:   {told.state}")
    if told.file:
        echo_line(f"File:    {told.file}")
    if told.deploy and told.deploy.state != "off":
        echo_line(f"Deploy:  {_deploy(told.deploy)}")
    _section("Pages", [[f"{page.url}  {page.state}"] for page in told.pages], most=100)
    _section("Former addresses", [[url] for url in told.former_urls])
    _section("Needs attention", [_attention(item) for item in told.attention])
    _section("Problems", [[str(problem)] for problem in told.problems])
    _section("History", [_event(entry) for entry in reversed(told.events)])


def _deploy(deploy: DeployStatus) -> str:
    if deploy.state in ("off", "current"):
        return "up to date" if deploy.state == "current" else "not set up"
    behind = f"{timedelta(seconds=deploy.behind_seconds)} behind"
    if deploy.state == "failing" and deploy.last:
        return f"{behind}, and failing: {deploy.last.detail}"
    return behind


def _backup(backup: BackupStatus) -> str:
    last = f"last made {_time(backup.last_done)} UTC" if backup.last_done else "none made yet"
    return f"failing; {last}" if backup.state == "failing" else last


def _time(entry: Entry) -> str:
    return entry.time[:19].replace("T", " ")


def _event(entry: Entry) -> list[str]:
    return [f"{_time(entry)}  {entry.summary()}"]


def _attention(item: Attention) -> list[str]:
    return [f"{item.path or item.article}: {item.what}", f"  → {item.way_out}"]


def _section(title: str, items: Sequence[list[str]], most: int = _SHOWN) -> None:
    if items:
        click.secho(f"\n{title}", bold=True)
    for line in (line for item in items[:most] for line in item):
        echo_line(f"  {line}")
    if len(items) > most:
        echo_line(f"  …and {len(items) - most:,} more; --json lists them all")
