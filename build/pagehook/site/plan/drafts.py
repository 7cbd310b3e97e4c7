"""For a preview: an article as it will be once it is published, and marked as not yet so."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from pagehook.content.model.article import Article, Location
from pagehook.content.model.cards import ArticleCard, Edition
from pagehook.content.model.markers import marks_of_name, unmarked_path
from pagehook.content.model.schedule import Schedule
from pagehook.content.model.visibility import Hidden, why_hidden
from pagehook.site.plan.claims import Claim, Page


class Revealed(NamedTuple):
    card: ArticleCard  # to be placed like any other
    notices: dict[str, str]  # for each edition that readers do not see, by `_language`

    def mark(self, claims: Iterable[Claim]) -> None:
        for page in (claim for claim in claims if isinstance(claim, Page)):
            page.notice = self.notices.get(page.translation, "")


def reveal(source: str, card: ArticleCard, now: datetime, zone: str) -> Revealed:
    """What was withdrawn or has expired stays hidden."""
    public, editions, notices = card.public_editions(now, zone), [], {}
    if card.unpublished:
        return Revealed(card, {})
    for edition in card.editions:
        if edition not in public and (notice := _notice(card, edition, now, zone)):
            notices[_language(edition)] = notice
            # A list shows the title whatever the theme.
            title = f"[{notice.split()[0]}] {edition.title}"
            edition = replace(edition, title=title, draft=False, schedule=None)
        editions.append(edition)
    card = replace(card, draft=False, editions=editions)
    is_draft_by_name = source.startswith("pages/") and marks_of_name(source).draft
    return Revealed(_out_of_drafts(card) if is_draft_by_name else card, notices)


def _language(edition: Edition) -> str:
    return edition.location.lang if edition.location.translated else ""


def _notice(card: ArticleCard, edition: Edition, now: datetime, zone: str) -> str:
    why, when = why_hidden(card, edition, now, zone)
    if why is not Hidden.SCHEDULED:
        return "Draft" if why is Hidden.DRAFT else ""
    # As it was typed: a day without a zone begins on the day before in most places.
    schedules = filter(None, (edition.schedule, card.editions[0].schedule))
    typed = (text for schedule in schedules for text in schedule.starts)
    return f"Scheduled for {next(t for t in typed if Schedule((t,)).start(zone) == when)}"


def _out_of_drafts(card: ArticleCard) -> ArticleCard:
    """At the address that it will have when its name no longer says that it is a draft."""
    path, lang = unmarked_path(card.path), card.editions[0].location.lang
    if path in ("", card.path):
        return card
    moved = Article(path=path, lang=lang, type=card.type if card.type.key else "")
    return replace(
        card,
        path=path,
        type=moved.content_type(is_page=True),
        editions=[
            replace(each, location=replace(each.location, path=unmarked_path(each.location.path)))
            for each in card.editions
        ],
        former=[*card.former, Location(card.path, lang, alias=True)],
    )
