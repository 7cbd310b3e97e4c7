import sys
from contextlib import suppress

import click
import msgspec

from pagehook.admin import review
from pagehook.admin.locate import OpenSite, open_site
from pagehook.admin.review import UnderReview
from pagehook.cli.options import (
    WrongSetup,
    echo_difference,
    echo_json,
    echo_line,
    json_option,
    site_option,
)
from pagehook.content.changes.door import Verdict
from pagehook.content.model.record import held_file
from pagehook.content.model.visibility import url_of
from pagehook.content.store import UnreadableError
from pagehook.project.documents import Document
from pagehook.project.folders import Folders
from pagehook.project.problems import printable
from pagehook.site.report import counted
from pagehook.system.digests import safe_name
from pagehook.system.durable import write_durably

_MOST_DIFFERENCES = 10  # of a list; any further article shows its own when it is named


@click.command("review")
@site_option
@click.argument("words", metavar="[approve|reject] [URL|PATH|ID]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Decide on all that you were last shown.")
@click.option("--overwrite", is_flag=True, help="Approve even over a correction of the live text.")
@json_option
def command(
    folders: Folders, words: tuple[str, ...], everything: bool, overwrite: bool, as_json: bool
) -> None:
    """List the held deliveries with what each would change, or approve or reject some.

    A decision is refused if the article has changed since this command showed it to you.
    """
    site = open_site(folders)
    action = words[0] if words[:1] in (("approve",), ("reject",)) else ""
    names = words[1:] if action else words
    if action and bool(names) == everything:
        raise WrongSetup(f"Name the articles to {action}, or give --all.")
    if not action and (everything or overwrite):
        raise WrongSetup("--all and --overwrite go with approve or reject.")
    shown = _LastShown(site)
    if everything and not shown.tokens:
        raise WrongSetup("Run `pagehook review` first: --all decides on what that has shown you.")
    found = [_open(site, name) for name in names or _waiting(site)]
    opened = list({each.proposed.id: each for each in found if each}.values())
    refusals = {}
    if action:
        for each in opened:
            token = shown.tokens.get(each.proposed.id, "" if everything else each.token)
            reason = _decide(site, each._replace(token=token), action, overwrite=overwrite)
            refusals[each.proposed.id] = reason
            _tell(each, action, reason, site, is_quiet=as_json)
        shown.note({name: "" for name, reason in refusals.items() if not reason})
        if as_json:
            echo_json({"decided": [{"id": name, "error": why} for name, why in refusals.items()]})
    else:
        _show(site, opened, is_list=not words, as_json=as_json)
        shown.note({each.proposed.id: each.token for each in opened})
    sys.exit(0 if all(found) and not any(refusals.values()) else 1)


class _LastShown:
    """What this command last showed this person of each article."""

    def __init__(self, site: OpenSite) -> None:
        self._file = site.store.folders.private / "shown" / f"{safe_name(site.person)}.json"
        self._catalogue = site.store.catalogue
        self.tokens: dict[str, str] = {}
        with suppress(FileNotFoundError, msgspec.DecodeError):
            self.tokens = msgspec.json.decode(self._file.read_bytes(), type=dict[str, str])

    def note(self, tokens: dict[str, str]) -> None:
        """An empty token stands for a decision, after which that article starts afresh."""
        kept = {
            name: token
            for name, token in (self.tokens | tokens).items()
            if token and self._catalogue.files_of(held_file(name))
        }
        write_durably(self._file, msgspec.json.encode(kept))


def _waiting(site: OpenSite) -> list[str]:
    return [held.id for held in review.waiting_for_review(site)]


def _complain(name: str, reason: str) -> None:
    click.echo(printable(f"error: {name}: {reason}"), err=True)


def _open(site: OpenSite, name: str) -> UnderReview | None:
    try:
        article_id = review.held_id(site, name)
        if opened := review.open_held(site, article_id) if article_id else None:
            return opened
        _complain(name, "nothing is held for it")
    except UnreadableError as error:
        _complain(name, str(error))
    return None


def _decide(site: OpenSite, shown: UnderReview, action: str, *, overwrite: bool) -> str:
    """Why it was not done; "" if it was."""
    if not shown.token:
        return "it has arrived since you last looked"
    if action == "reject":
        return review.reject(site, shown).reason
    outcome = review.approve(site, shown, overwrite=overwrite)
    way_out = "; to move that to history, add --overwrite"
    return outcome.reason + (way_out if outcome.verdict is Verdict.NOT_ALLOWED else "")


def _tell(shown: UnderReview, action: str, reason: str, site: OpenSite, *, is_quiet: bool) -> None:
    path = shown.proposed.article.path or "/"
    if reason:
        _complain(path, reason)
    elif action == "reject" and not is_quiet:
        echo_line(f"Rejected {path}  {shown.title}")
    elif not is_quiet:
        echo_line(f"Approved {url_of(shown.proposed, site.settings) or path}  {shown.title}")
        _warn_of_clash(shown)


def _warn_of_clash(shown: UnderReview) -> None:
    for file in shown.displaces:
        echo_line(f"  {file} has this address too; the later delivery gets it.", colour="yellow")


def _as_json(site: OpenSite, shown: UnderReview) -> Document:
    return {
        "id": shown.proposed.id,
        "path": shown.proposed.article.path,
        "title": shown.title,
        "is_update": shown.live is not None,
        "overwrites": shown.overwrites,
        "rejected_by": shown.rejected_by,
        "displaces": shown.displaces,
        "new_links": review.new_outside_links(site, shown),
        "difference": shown.lines(),
    }


def _show(site: OpenSite, opened: list[UnderReview], *, is_list: bool, as_json: bool) -> None:
    if as_json:
        return echo_json({"held": [_as_json(site, each) for each in opened]})
    for number, each in enumerate(opened):
        kind = "update" if each.live else "new"
        state = f"{kind}, rejected by {each.rejected_by}" if each.rejected_by else kind
        echo_line(f"{each.proposed.article.path or '/'}  ({state})  {each.title}", colour="cyan")
        if each.overwrites:
            echo_line("  It would replace a correction of the live text.", colour="yellow")
        _warn_of_clash(each)
        for url in review.new_outside_links(site, each):
            echo_line(f"  New outside link: {url}")
        if number < _MOST_DIFFERENCES or not is_list:
            echo_difference([*each.lines(), ""])
    if is_list:
        more = "; name one to see its difference" if opened[_MOST_DIFFERENCES:] else ""
        click.echo(f"Waiting for review: {counted(len(opened), 'article')}{more}.")
    return None
