"""The start of a body as its reader will see it, to make a summary from."""

from pagehook.content.html.signs import needs_rewriting
from pagehook.project.problems import ContentError

_CHARACTERS = 4000


def opening_of(html: str) -> str:
    """Imported HTML has less text to the character, and may first have a long style sheet."""
    if not needs_rewriting(html):
        return html[:_CHARACTERS]
    from pagehook.content.html.repair import Repair

    try:
        return Repair(html[: max(html.find("<body"), 0) + 2 * _CHARACTERS]).html
    except ContentError:
        return ""  # the build reports it
