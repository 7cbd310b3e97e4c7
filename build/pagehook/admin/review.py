"""Reviewing held deliveries: what waits, what each would change, and the decision."""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

import msgspec

from pagehook.admin.differences import changed_lines
from pagehook.admin.locate import OpenSite, locate, locate_held
from pagehook.content.changes.door import Door, Outcome, Verdict
from pagehook.content.changes.review import Approve, Reject
from pagehook.content.held import find_held, held_file, propose
from pagehook.content.model.cards import ArticleCard, HeldCard, adoption_file
from pagehook.content.model.record import Record, article_file
from pagehook.content.model.summaries import heading_of
from pagehook.content.model.switches import without_switches
from pagehook.content.store import UnreadableError
from pagehook.project.addresses import split_link
from pagehook.project.documents import Document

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

    @property
    def title(self) -> str:
        return heading_of(self.proposed.article.copy, self.proposed.article.copy)

    def lines(self) -> list[str]:
        live = without_switches(self.live.content) if self.live else {}
        return changed_lines(("live", live), ("held", self.proposed.content))


def waiting_for_review(site: OpenSite) -> list[HeldArticle]:
    """The oldest first."""
    store, waiting = site.store, []
    for _, held in store.catalogue.named("held"):
        if isinstance(held, HeldCard) and (books := (card := held.article).delivery):
            found = store.catalogue.card(article_file(card.id))
            live = found if isinstance(found, ArticleCard) else None
            if live and live.delivery and live.delivery.is_after(books.occurred_at, books.rev):
                continue  # an old copy has brought it back
            is_adopted = bool(store.catalogue.files_of(adoption_file(card.id)))
            default = site.settings.default_language
            waiting.append(
                HeldArticle(
                    card.id,
                    card.path,
                    title=card.editions[0].title,
                    languages=[location.lang or default for location in card.locations()],
                    arrived=books.occurred_at,
                    is_update=is_adopted or bool(live and not live.unpublished),
                )
            )
    waiting = [each for each in waiting if not _is_stale(site, each)]
    return sorted(waiting, key=lambda each: (each.arrived, each.id))


def _is_stale(site: OpenSite, held: HeldArticle) -> bool:
    """Cards cannot tell two deliveries of one instant apart, so those are read."""
    card = site.store.catalogue.card(article_file(held.id))
    is_tied = (
        isinstance(card, ArticleCard)
        and card.delivery
        and card.delivery.occurred_at == held.arrived
    )
    return bool(is_tied) and open_held(site, held.id) is None


def held_id(site: OpenSite, name: str) -> str:
    """The id of what is held for a URL, path, file or id: its own, or its live article's."""
    catalogue, source = site.store.catalogue, locate_held(site, name)
    if not source and (found := locate(site, name)):
        card = catalogue.card(found.source)
        if isinstance(card, ArticleCard):
            source = held_file(site.store.owner_of(card.id) or card.id)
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
    return UnderReview(
        live=stored.record if stored and not stored.record.unpublished else None,
        proposed=proposal.record,
        token=proposal.token,
        overwrites=proposal.overwrites,
        rejected_by=held.review.rejected_by,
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
        yield from _URL.findall(unescape(value))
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
