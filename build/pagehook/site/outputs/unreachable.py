"""Pages that the proxy would not pass on. They are not built, and their owner is told."""

from pagehook.content.model.visibility import why_unreachable
from pagehook.project.problems import Problem
from pagehook.project.settings import Settings
from pagehook.site.plan.articles import Placement
from pagehook.site.plan.claims import Claim, Turn
from pagehook.site.plan.kinds import Kind
from pagehook.site.renderer import Renderer


class Unreachable(Claim):
    """Its address is the source's name."""

    reasons: list[str]

    def turn(self) -> Turn:
        return Turn.LATER


def _of_article(settings: Settings, article: Placement) -> list[Unreachable]:
    if not (article.hidden and article.card.live):
        return []
    original = article.card.editions[0].location
    locations = [edition.location for edition in article.hidden if not edition.draft]
    if original in locations and why_unreachable(original, original, settings):
        locations = [original]  # its translations follow it
    reasons = [why for each in locations if (why := why_unreachable(each, original, settings))]
    return [Unreachable(article.source, reasons)] if reasons else []


def _report(renderer: Renderer, claim: Unreachable) -> None:
    renderer.notes.problems += [
        Problem(f"content/{claim.address}", f"is not published: {reason}", warning=True)
        for reason in claim.reasons
    ]


KINDS = [Kind(Unreachable, _report, of_article=_of_article)]
