"""One article's story: where each of its pages stands, and what has happened to it."""

import os
import shlex
from datetime import datetime
from enum import StrEnum

import msgspec

from pagehook.admin.attention import Attention, local_edit, missing_covers, refusal, still_refused
from pagehook.admin.locate import OpenSite, locate, paths_meant
from pagehook.admin.overview import DeployStatus, deploy_status
from pagehook.admin.waiting import in_zone, spelled
from pagehook.content.model.cards import ArticleCard, Edition, HeldCard
from pagehook.content.model.record import held_file
from pagehook.content.model.schedule import build_time
from pagehook.content.model.visibility import live_editions, why_hidden, why_unreachable
from pagehook.project.journal import Entry, Journal
from pagehook.project.problems import Problem
from pagehook.project.settings import Settings
from pagehook.site.built import BuiltSite
from pagehook.site.disk.output import Output
from pagehook.site.plan.claims import Page, page_key


class Stage(StrEnum):
    NOT_STORED = "not stored"
    UNREADABLE = "unreadable"
    HELD = "held for review"
    REJECTED = "rejected in review"
    UNPUBLISHED = "unpublished"
    DRAFT = "a draft"
    SCHEDULED = "scheduled for {when}"
    EXPIRED = "expired on {when}"
    UNREACHABLE = "not live: {reason}"
    UNBUILT = "waiting for a build"
    NOT_BUILT = "not built"
    DISPLACED = "displaced by content/{rival}"
    FAILING = "failing to build"
    UNDEPLOYED = "built, but the deploy is behind"
    LIVE = "live"


class Awaited(StrEnum):
    """What a build has yet to do about something that is not for readers."""

    BUILD = "waiting for a build"
    TAKEDOWN = "waiting for a build to take it down"


class Standing(msgspec.Struct, frozen=True):
    stage: Stage
    when: datetime | None = None  # it comes or went, in the site's time zone
    rival: str = ""  # the source that has its address
    pending: Awaited | None = None
    reason: str = ""  # why no reader can reach it, and the fix

    def __str__(self) -> str:
        when = self.when and spelled(self.when)
        words = self.stage.format(when=when, rival=self.rival, reason=self.reason)
        return f"{words}, and {self.pending}" if self.pending else words


class PageStanding(msgspec.Struct, frozen=True):
    url: str
    state: Standing


class Story(msgspec.Struct, frozen=True):
    state: Standing
    id: str = ""
    file: str = ""
    pages: list[PageStanding] = []
    former_urls: list[str] = []
    attention: list[Attention] = []
    problems: list[Problem] = []
    deploy: DeployStatus | None = None
    events: list[Entry] = []


def story(site: OpenSite, name: str) -> Story | None:
    """None if nothing is stored, and nothing has arrived, under this URL, path, file or id."""
    if found := locate(site, name):
        built = BuiltSite(site.store.folders)
        return built.mending(lambda: _stored_story(site, built, found.source, name))
    events = _events(site, [name, *paths_meant(name, site.settings)])
    state = Standing(Stage.NOT_STORED)
    return Story(state, attention=_refusals(events), events=events) if events else None


def _stored_story(site: OpenSite, built: BuiltSite, source: str, name: str) -> Story:
    settings, catalogue = site.settings, site.store.catalogue
    card, file = catalogue.card(source), f"content/{source}"
    files = {f"content/{each}" for each in catalogue.files_of(source)}
    problems = [p for p in (*catalogue.problems(), *built.problems()) if p.file in files]
    if isinstance(card, HeldCard):
        events = _events(site, [card.article.id])
        state = Standing(Stage.REJECTED if card.is_rejected else Stage.HELD)
        return Story(state, card.article.id, file, attention=_refusals(events), events=events)
    if not isinstance(card, ArticleCard):
        events = _events(site, [name, *paths_meant(name, settings)])
        state = Standing(Stage.UNREADABLE)
        return Story(
            state, file=file, attention=_refusals(events), problems=problems, events=events
        )
    events = _events(site, [card.id, site.store.owner_of(card.id), card.path])
    attention = _refusals(events)
    if card.delivery and (card.edited or card.delivery.displaced_edit):
        attention.append(local_edit(card))
    held = catalogue.card(held_file(site.store.id_for_sender(card)))
    if isinstance(held, HeldCard) and not held.is_rejected:
        way_out = f"pagehook review {shlex.quote(held.article.id)}"
        attention.append(Attention(card.id, card.path, "an update waits for review", way_out))
    cover = card.cover if card.live else None
    if cover and cover.sha256 and not catalogue.named(f"media:{cover.media}"):
        attention += missing_covers([card], reversed(events))
    is_built = catalogue.serial_of(source) <= built.built_up_to(catalogue)
    is_built &= source not in built.due_sources(build_time())
    pages = _pages(site, built, source, card, is_built=is_built) if card.live else []
    deploy = deploy_status(site, built)
    return Story(
        state=_overall(card, pages, deploy, is_built=is_built),
        id=card.id,
        file=file,
        pages=pages,
        former_urls=[settings.url(location.address(settings)) for location in card.former],
        attention=attention,
        problems=problems,
        deploy=deploy,
        events=events,
    )


def _events(site: OpenSite, names: list[str]) -> list[Entry]:
    """What the journal has under these ids and paths, oldest first."""
    matching = {
        (entry.time, entry.event): entry
        for name in filter(None, names)
        for entry in Journal(site.store.folders).newest_first(name)
        if name in (entry.article, entry.path)
    }
    return sorted(matching.values(), key=lambda entry: entry.time)


def _refusals(events: list[Entry]) -> list[Attention]:
    return [refusal(entry) for entry in still_refused(reversed(events))]


def _overall(
    card: ArticleCard, pages: list[PageStanding], deploy: DeployStatus, *, is_built: bool
) -> Standing:
    if not card.live:
        stage = Stage.UNPUBLISHED if card.unpublished else Stage.DRAFT
        return Standing(stage, pending=None if is_built else Awaited.BUILD)
    if pages[0].state.stage is Stage.LIVE and deploy.state in ("behind", "failing"):
        return Standing(Stage.UNDEPLOYED)
    return pages[0].state


def _pages(
    site: OpenSite, built: BuiltSite, source: str, card: ArticleCard, *, is_built: bool
) -> list[PageStanding]:
    settings, now, pages = site.settings, build_time(), []
    output = Output(site.store.folders, settings)
    live = live_editions(card, settings, now)
    for edition in card.editions:
        address = edition.location.address(settings)
        holder = built.winner(page_key(address))
        if edition not in live:
            is_up = isinstance(holder, Page) and holder.source == source
            state = _not_live(card, edition, settings, now, Awaited.TAKEDOWN if is_up else None)
        elif not is_built:
            state = Standing(Stage.UNBUILT)
        elif not isinstance(holder, Page):
            state = Standing(Stage.NOT_BUILT)
        elif holder.source != source:
            state = Standing(Stage.DISPLACED, rival=holder.source)
        elif built.has_failed(holder.key()):
            state = Standing(Stage.FAILING)
        else:
            is_there = os.path.exists(output.path(output.stored(holder.file())))
            state = Standing(Stage.LIVE if is_there else Stage.UNBUILT)
        pages.append(PageStanding(settings.url(address), state))
    return pages


def _not_live(
    card: ArticleCard, edition: Edition, settings: Settings, now: datetime, pending: Awaited | None
) -> Standing:
    reason = why_unreachable(edition.location, card.editions[0].location, settings)
    if reason and not edition.draft:  # its date will not help it
        return Standing(Stage.UNREACHABLE, pending=pending, reason=reason)
    why, when = why_hidden(card, edition, now, settings.timezone)
    return Standing(Stage[why.name], when and in_zone(when, settings.timezone), pending=pending)
