import shutil
import sys
import tempfile
from pathlib import Path

import click

from pagehook.admin import edit
from pagehook.admin.edit import OpenArticle, Saved
from pagehook.admin.locate import OpenSite, open_site
from pagehook.cli.options import SiteProblem, WrongSetup, echo_difference, site_option
from pagehook.content.model.merging import OverlapError
from pagehook.content.store import UnreadableError
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError

_NO_EDIT = "It has no edit."
_SAVED = {
    Saved.UNCHANGED: "Nothing changed.",
    Saved.WRITTEN: "Saved content/{}.",
    Saved.MERGED: "Saved content/{}, merged with a delivery that arrived meanwhile.",
}


@click.command("edit")
@site_option
@click.argument("article", metavar="URL|PATH|ID")
@click.option("--diff", is_flag=True, help="Compare with the delivered text.")
@click.option("--revert", is_flag=True, help="Return to the delivered text.")
def command(folders: Folders, article: str, diff: bool, revert: bool) -> None:
    """Correct an article in $VISUAL or $EDITOR."""
    site = open_site(folders)
    try:
        opened = edit.open_article(site, article)
        if opened is None:
            raise WrongSetup(f"No article has the address or id {article!r}.")
        if diff:
            difference = edit.difference(site, opened)
            echo_difference(difference.lines() if difference else [_NO_EDIT])
        elif revert:
            kept = edit.revert(site, opened)
            click.echo(f"Reverted. Your edit is kept in {kept}." if kept else _NO_EDIT)
        else:
            click.echo(_SAVED[_edit_a_copy(site, opened)].format(opened.file))
    except UnreadableError as error:
        raise SiteProblem(f"{error}. Mend that file directly.") from None
    except ContentError as error:
        raise SiteProblem(str(error)) from None


def _edit_a_copy(site: OpenSite, opened: OpenArticle) -> Saved:
    """The receiver must never see half an edit, nor an editor undo a delivery."""
    private = site.store.folders.private
    private.mkdir(exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix="edit-", dir=private)) / Path(opened.file).name
    draft.write_bytes(opened.text)
    try:
        saved = _edit_until_valid(site, opened, draft)
    except OverlapError as kept:
        shutil.rmtree(draft.parent)
        raise SiteProblem(
            f"The same text changed while you edited it, so nothing was saved over it. "
            f"Your version is in {kept}; run this command again to apply it."
        ) from None
    except (click.ClickException, OSError, UnreadableError) as error:
        raise SiteProblem(f"{error} Nothing was saved; your version is in {draft}.") from None
    shutil.rmtree(draft.parent)
    return saved


def _edit_until_valid(site: OpenSite, opened: OpenArticle, draft: Path) -> Saved:
    while True:
        click.edit(filename=str(draft))
        try:
            return edit.save(site, opened, draft.read_bytes())
        except ContentError as error:
            click.echo(f"error: {error.problem(f'content/{opened.file}')}", err=True)
            if not (sys.stdin.isatty() and click.confirm("Edit it again?", default=True)):
                raise click.ClickException("The text is not valid.") from None
