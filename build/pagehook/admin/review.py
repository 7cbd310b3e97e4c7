"""Reviewing held deliveries: what waits, what each would change, and the decision."""

import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from typing import NamedTuple

import msgspec

from pagehook.admin.differences import changed_lines
from pagehook.admin.locate import OpenSite, locate, locate_held
from pagehook.content.changes.door import Door, Outcome, Verdict
from pagehook.content.changes.review import Approve, Reject
from pagehook.content.held import find_held, propose
from pagehook.content.model.cards import ArticleCard, HeldCard, adoption_file
from pagehook.content.model.record import Record, article_file, held_file
from pagehook.content.model.summaries import heading_of
from pagehook.content.model.switches import without_switches
from pagehook.content.store import UnreadableError
from pagehook.project.addresses import split_link
from pagehook.project.documents import Document
from pagehook.project.problems import Problem

_URL = re.compile(r"""(?i)(?:https?:|(?<=["'=]))//[^\s"'<>]++""")


class HeldArticle(msgspec.Struct, frozen=True):
    id: str
    path: str
    title: str
    languages: list[str]
    arrived: str
    is_update: bool


class UnderReview(NamedTuple):
    """A decision is on exactly this."""

    live: Record | None
    proposed: Record  # with the corrections that the live text has had since it arrived
    token: str
    overwrites: bool  # a correction that it cannot be merged with
    rejected_by: str
    displaces: list[str]  # the files of other live articles at its address

    @property
    def title(self) -> str:
        return heading_of(self.proposed.article.copy, self.proposed.article.copy)

    def lines(self) -> list[str]:
        live = without_switches(self.live.content) if self.live else {}
        return changed_lines(("live", live), ("held", self.proposed.content))


def _cards(site: OpenSite) -> Iterator[tuple[ArticleCard, ArticleCard | None, bool]]:
    """Of each held file: its card, that of its article, and whether that has overtaken it."""
    catalogue = site.store.catalogue
    for _, held in catalogue.named("held"):
        if isinstance(held, HeldCard) and (books := (card := held.article).delivery):
            found = catalogue.card(article_file(card.id))
            live = found if isinstance(found, ArticleCard) else None
            theirs = live.delivery if live else None
            is_stale = bool(theirs and theirs.is_after(books.occurred_at, books.rev))
            if theirs and (theirs.occurred_at, theirs.rev) == (books.occurred_at, books.rev):
                with suppress(
                    UnreadableError
                ):  # only the files tell deliveries of one instant apart
                    is_stale = open_held(site, card.id) is None
            yield card, live, is_stale


def waiting_for_review(site: OpenSite) -> list[HeldArticle]:
    """The oldest first."""
    default, files_of = site.settings.default_language, site.store.catalogue.files_of
    waiting = [
        HeldArticle(
            card.id,
            card.path,
            title=card.editions[0].title,
            languages=[location.lang or default for location in card.locations()],
            arrived=card.delivery.occurred_at,
            is_update=bool((live and not live.unpublished) or files_of(adoption_file(card.id))),
        )
        for card, live, is_stale in _cards(site)
        if card.delivery and not is_stale
    ]
    return sorted(waiting, key=lambda each: (each.arrived, each.id))


def left_behind(site: OpenSite) -> list[Problem]:
    """Held files that an editor or git has brought back after their article moved on."""
    message = (
        "is not used, since its article is newer; copy any words of yours there, and delete it"
    )
    stale = (card.id for card, _, is_stale in _cards(site) if is_stale)
    return [Problem(f"content/{held_file(name)}", message, warning=True) for name in stale]


def held_id(site: OpenSite, name: str) -> str:
    """The id of what is held for a URL, path, file or id: its own, or its live article's."""
    catalogue, source = site.store.catalogue, locate_held(site, name)
    if not source and (found := locate(site, name)):
        card = catalogue.card(found.source)
        if isinstance(card, ArticleCard):
            source = held_file(site.store.id_for_sender(card))
    if problem := catalogue.broken().get(source):
        raise UnreadableError(str(problem))
    held = catalogue.card(source)
    return held.article.id if isinstance(held, HeldCard) else ""


def open_held(site: OpenSite, article_id: str) -> UnderReview | None:
    """UnreadableError if its file, or that of its live text, is broken."""
    stored = site.store.find(article_id)
    if not (held := find_held(site.store, article_id, stored)):
        return None
    proposal = propose(held, stored)
    there = (source for source, _ in site.store.live_at(proposal.record.article.path))
    return UnderReview(
        live=stored.record if stored and not stored.record.unpublished else None,
        proposed=proposal.record,
        token=proposal.token,
        overwrites=proposal.overwrites,
        rejected_by=held.review.rejected_by,
        displaces=[f"content/{s}" for s in there if not stored or s != stored.source],
    )


def new_outside_links(site: OpenSite, shown: UnderReview) -> list[str]:
    """Where the held text would send readers, and the live one does not."""
    before = set(_urls(_texts(shown.live))) if shown.live else set()
    ours = split_link(site.settings.base_url).host
    urls = dict.fromkeys(_urls(_texts(shown.proposed)))
    return [url for url in urls if url not in before and split_link(url).host != ours]


def _texts(record: Record) -> list[object]:
    return [record.fields.get(key) for key in ("copy", "translations", "canonical")]


def _urls(value: object) -> Iterator[str]:
    if isinstance(value, str):
        text = unescape(value)
        yield from _URL.findall(text) if "//" in text else ()  # few have, and searching is slow
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _urls(item)


def approve(
    site: OpenSite,
    shown: UnderReview,
    *,
    overwrite: bool = False,
    corrected: Document | None = None,
) -> Outcome:
    """It was done unless the outcome has a `reason`."""
    change = Approve(shown.proposed.id, shown.token, site.person, overwrite, corrected)
    outcome = Door(site.store, site.settings).apply(change)
    if outcome.verdict is Verdict.STORED:
        site.log("review", "approved", shown.proposed)
    return outcome


def reject(site: OpenSite, shown: UnderReview) -> Outcome:
    change = Reject(shown.proposed.id, shown.token, site.person)
    outcome = Door(site.store, site.settings).apply(change)
    if outcome.verdict is Verdict.REJECTED:
        site.log("review", "rejected", shown.proposed)
    return outcome
