import click

from pagehook.cli.build import build_site, exit_at_once
from pagehook.cli.options import SiteProblem, echo_json, echo_problems, json_option, site_option
from pagehook.cli.progress import progress_bar
from pagehook.hosts.deploy.manifest import DeployError
from pagehook.project.folders import Folders
from pagehook.project.problems import Problem, printable
from pagehook.project.settings import load_settings
from pagehook.site.publish import publish


@click.command("deploy")
@site_option
@click.option("--dry-run", is_flag=True, help="List the changes, and make none at the target.")
@click.option("--force", is_flag=True, help="Deploy even from a stale copy, or if much would go.")
@click.option("--all", "everything", is_flag=True, help="Send unchanged files again too.")
@json_option
def command(folders: Folders, dry_run: bool, force: bool, everything: bool, as_json: bool) -> None:
    """Build, then send what changed to the [deploy] target or command."""
    settings = load_settings(folders)
    report = build_site(folders)
    echo_problems(report.problems)
    try:
        with progress_bar() as bar:
            changes = publish(
                folders, settings, dry_run=dry_run, force=force, everything=everything, progress=bar
            )
    except DeployError as error:
        raise SiteProblem(str(error)) from None
    message = "exists at the target and is not ours, so it stays; delete it there to get ours"
    echo_problems(Problem(file, message, warning=True) for file in changes.foreign)
    if as_json:
        echo_json(changes)
    elif dry_run:
        for verb, files in (("send", changes.uploads), ("delete", changes.deletions)):
            click.echo("".join(f"{verb} {printable(file)}\n" for file in files), nl=False)
        click.echo(f"A deploy would mean {changes.summary()}.")
    else:
        click.echo(f"Deployed: {changes.summary()}.")
    exit_at_once(1 if report.errors else 0)
