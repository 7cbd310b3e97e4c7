"""Translations that are older than their original."""

from collections.abc import Iterator
from datetime import datetime

from pagehook.content.catalogue import Catalogue
from pagehook.content.model.cards import ArticleCard, Edition
from pagehook.content.model.dates import parse_moment, zone_named
from pagehook.content.model.page_names import split_page_name
from pagehook.content.model.schedule import build_time
from pagehook.project.problems import Problem
from pagehook.project.settings import Settings


def old_translations(catalogue: Catalogue, settings: Settings) -> Iterator[Problem]:
    now, zone = build_time(), settings.timezone
    for _, source, card in catalogue.changed_cards(0, -1):
        if not isinstance(card, ArticleCard) or not card.edited:
            continue
        original, *translations = card.public_editions(now, zone) or card.editions[:1]
        # A delivery brings all its languages at once, so only a correction can part them.
        changed = _latest(zone, original.corrected, "" if card.delivery else card.modified)
        for edition in translations if changed else ():
            own = _last_changed(card, edition, zone)
            if changed and (own is None or own < changed):
                yield Problem(
                    file_of_language(card.files, source, edition.location.lang),
                    f"{edition.location.address(settings)} is older than its original, which was "
                    f"changed on {changed.astimezone(zone_named(zone)).date()}; bring it up to date"
                    + ("" if card.delivery else ", and set its `updated`"),
                )


def _last_changed(card: ArticleCard, edition: Edition, zone: str) -> datetime | None:
    if card.delivery:
        return _latest(zone, edition.corrected)
    own_dates = edition.schedule.starts if edition.schedule else ()
    return _latest(zone, edition.corrected, edition.modified, card.published, *own_dates)


def _latest(zone: str, *moments: str) -> datetime | None:
    parsed = (parse_moment(moment, zone_named(zone)) for moment in moments)
    return max(filter(None, parsed), default=None)


def file_of_language(files: list[str], source: str, lang: str) -> str:
    own = (file for file in files if split_page_name(file) == (source, lang))
    return f"content/{next(own, source)}"
