"""Files that look like pages, but are none. Unless a page offers one, its owner is told."""

from pagehook.content.model.cards import MediaCard
from pagehook.project.problems import Problem
from pagehook.site.plan.addresses import attachment_address
from pagehook.site.plan.claims import Claim, MediaCopy, Turn, file_key
from pagehook.site.plan.kinds import Kind
from pagehook.site.renderer import Renderer


class Stray(Claim):
    source: str
    reason: str

    def turn(self) -> Turn:
        return Turn.AFTER_PAGES


def _of_media(source: str, card: MediaCard) -> list[Stray]:
    return [Stray(card.name, source, card.why_no_page)] if card.why_no_page else []


def _report(renderer: Renderer, stray: Stray) -> None:
    address = attachment_address(renderer.settings, stray.address)
    if not isinstance(renderer.reader.claim(file_key(address[1:])), MediaCopy):
        message = f"is not published, because {stray.reason}"
        renderer.notes.problems.append(Problem(f"content/{stray.source}", message, warning=True))


KINDS = [Kind(Stray, _report, of_media=_of_media)]
