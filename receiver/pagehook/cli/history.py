import click

from pagehook.admin import edit, history
from pagehook.admin.edit import Saved
from pagehook.admin.locate import open_site
from pagehook.cli.options import (
    SiteProblem,
    WrongSetup,
    echo_difference,
    echo_json,
    echo_line,
    json_option,
    site_option,
)
from pagehook.content.model.merging import OverlapError
from pagehook.content.store import UnreadableError
from pagehook.content.versions import Version
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError


@click.command("history")
@site_option
@click.argument("article", metavar="URL|PATH|ID")
@click.argument("keys", metavar="[VERSION [VERSION]]", nargs=-1)
@click.option("--restore", is_flag=True, help="Save VERSION as the article's text.")
@json_option
def command(
    folders: Folders, article: str, keys: tuple[str, ...], restore: bool, as_json: bool
) -> None:
    """List an article's versions, or compare one with the current or with another."""
    if len(keys) > 2 or (restore and len(keys) != 1):
        raise WrongSetup("Name one version to restore, or one or two to compare.")
    site = open_site(folders)
    try:
        if (opened := edit.open_article(site, article)) is None:
            raise WrongSetup(f"No article has the address or id {article!r}.")
        versions = history.versions(site, opened)
        named = [history.version_named(versions, key) for key in keys]
        if restore:
            saved = history.restore(site, opened, named[0])
            click.echo("It has that text already." if saved is Saved.UNCHANGED else "Restored.")
        elif named:
            echo_difference(history.difference(*[*named, versions[0]][:2]) or ["No difference."])
        else:
            _list(versions, as_json=as_json)
    except OverlapError:
        raise SiteProblem("The article changed just now, so nothing was restored.") from None
    except (UnreadableError, ContentError) as error:
        raise SiteProblem(str(error)) from None


def _list(versions: list[Version], *, as_json: bool) -> None:
    if as_json:
        rows = [
            {"version": v.key, "at": v.at, **v.maker._asdict(), "current": v.is_current}
            for v in versions
        ]
        return echo_json({"versions": rows})
    for key, _, at, (by, what), _, is_current in versions:
        made = f"{what} by {by}" if by else what
        echo_line(
            f"{key}  {at[:19].replace('T', ' ')}  {made}{'  (current)' if is_current else ''}"
        )
    return None
