"""The state of a whole site, gathered from its journal, its catalogue and its last build."""

from datetime import UTC, datetime, timedelta
from itertools import takewhile
from typing import Literal

import msgspec

from pagehook.admin.attention import Attention, local_edit, missing_covers, refusal, still_refused
from pagehook.admin.locate import OpenSite
from pagehook.admin.review import HeldArticle, left_behind, waiting_for_review
from pagehook.admin.running import troubled_parts
from pagehook.admin.waiting import all_in_zone
from pagehook.content.catalogue import Catalogue
from pagehook.content.model.cards import ArticleCard
from pagehook.content.model.schedule import build_time
from pagehook.content.topics import read_topics
from pagehook.project.expectations import uses_autopseo
from pagehook.project.journal import Entry, Journal
from pagehook.project.problems import Problem
from pagehook.project.routes import serving_at
from pagehook.project.secrets import DELIVERY_SECRET, lacking_secret
from pagehook.project.senders import secret_of
from pagehook.site.built import BuiltSite
from pagehook.site.plan.schedules import Waiting, due_of
from pagehook.system.clock import instant, now
from pagehook.system.durable import read_if_present

_RECENT = 10
_RECENT_DAYS = 7


class DeployStatus(msgspec.Struct, frozen=True):
    state: Literal["off", "current", "behind", "failing"]
    behind_seconds: int = 0
    last: Entry | None = None


class BackupStatus(msgspec.Struct, frozen=True):
    state: Literal["off", "ok", "failing"]
    last_done: Entry | None = None


class SenderStatus(msgspec.Struct, frozen=True):
    name: str
    kind: str
    articles: int  # that are not withdrawn
    last: Entry | None


class Outage(msgspec.Struct, frozen=True):
    """What is stopping deliveries, pages, the index, deploys, backups or notices."""

    part: str
    reason: str
    time: str = ""


class Overview(msgspec.Struct, frozen=True):
    articles: int
    uses_autopseo: bool
    last_ping: Entry | None
    senders: list[SenderStatus]
    deliveries: list[Entry]
    turned_away: list[Entry]
    put_back: list[Entry]
    refusals: list[Attention]
    conflicts: list[Attention]
    edits: list[Attention]
    missing_covers: list[Attention]
    held: list[HeldArticle]
    unbuilt_changes: int
    problems: list[Problem]
    deploy: DeployStatus
    backup: BackupStatus
    waiting: list[Waiting]
    troubles: list[Outage]

    @property
    def is_failing(self) -> bool:
        return bool(self.troubles) or any(not problem.warning for problem in self.problems)


def overview(site: OpenSite) -> Overview:
    built = BuiltSite(site.store.folders)
    return built.mending(lambda: _overview(site, built))


def _overview(site: OpenSite, built: BuiltSite) -> Overview:
    catalogue, journal = site.store.catalogue, Journal(site.store.folders)
    moment, zone = build_time(), site.settings.timezone
    since = instant(datetime.now(UTC) - timedelta(_RECENT_DAYS))
    entries = list(journal.newest_first())
    this_week = [entry for entry in entries if entry.time > since]
    refused = still_refused(entries)
    cards = map(catalogue.card, dict.fromkeys(catalogue.lacking("cover:", "media:")))
    uncovered = [card for card in cards if isinstance(card, ArticleCard)]
    unbuilt = catalogue.serial() - built.built_up_to(catalogue) + len(built.due_sources(moment))
    outages = _outages(site, built, journal)
    return Overview(
        articles=catalogue.count("export:") + catalogue.count("kept:"),
        uses_autopseo=uses_autopseo(site.store.folders, site.settings),
        last_ping=journal.last("ping"),
        senders=[
            SenderStatus(
                name,
                given.kind,
                articles=catalogue.count_named(f"from:{name}", "articles/"),
                last=next((e for e in entries if e.sender == name and e.is_command), None),
            )
            for name, given in site.settings.senders.items()
        ],
        deliveries=[entry for entry in entries if entry.is_command][:_RECENT],
        turned_away=[e for e in this_week if e.event in ("delivery", "alert") and e.status >= 400],
        put_back=[entry for entry in this_week if entry.event == "restore"],
        refusals=[refusal(entry) for entry in refused if entry.outcome != "conflict"],
        conflicts=[refusal(entry) for entry in refused if entry.outcome == "conflict"],
        edits=[local_edit(c) for _, c in catalogue.named("edited") if isinstance(c, ArticleCard)],
        missing_covers=missing_covers(uncovered, entries),
        held=waiting_for_review(site),
        unbuilt_changes=unbuilt,
        problems=_problems(catalogue, built, outages.get("build")) + left_behind(site),
        deploy=deploy_status(site, built),
        backup=_backup(journal, outages) if site.settings.backup else BackupStatus("off"),
        waiting=all_in_zone(_waiting(catalogue, moment, zone), zone),
        troubles=list(outages.values()),
    )


def _outages(site: OpenSite, built: BuiltSite, journal: Journal) -> dict[str, Outage]:
    settings, url = site.settings, serving_at(site.store.folders)
    matters = {
        "receiver": True,
        "build": True,
        "search": settings.search and built.search_is_stale(),
        "deploy": settings.deploy.is_set,
        "backup": bool(settings.backup),
        "notify": bool(settings.notify),
        "upgrade": bool(url),
        "sync": any(given.kind == "ghost" for given in settings.senders.values()),
    }
    secrets = [DELIVERY_SECRET, *map(secret_of, settings.senders)]
    found = {
        part: Outage(part, entry.detail, entry.time)
        for part in matters
        if matters[part] and (entry := journal.trouble(part))
        # A copy of the site needs no secret once it has stopped serving.
        if url or entry.detail not in map(lacking_secret, secrets)
    }
    for part in troubled_parts(url) if url else []:
        found.setdefault(part, Outage(part, "the log of `pagehook serve` says why"))
    return found


def _problems(catalogue: Catalogue, built: BuiltSite, failed_build: Outage | None) -> list[Problem]:
    problems = {*catalogue.problems(), *built.problems(), *read_topics(catalogue.folders)[1]}
    if failed_build and all(problem.warning for problem in problems):
        problems.add(Problem("", f"the last build failed: {failed_build.reason}"))
    return sorted(problems)


def _waiting(catalogue: Catalogue, moment: datetime, zone: str) -> list[Waiting]:
    """From the cards, so that it is right before any build."""
    since = f"starts:{(moment - timedelta(2)).date()}"  # in any zone
    dues = (
        due_of(source, card, zone, moment)
        for _, source, card in catalogue.starting("starts:", (since, ""))
        if isinstance(card, ArticleCard)
    )
    return sorted(page for due in dues if due for page in due.waiting)


def _backup(journal: Journal, outages: dict[str, Outage]) -> BackupStatus:
    done = (e for e in journal.newest_first("backup") if (e.event, e.outcome) == ("backup", "done"))
    return BackupStatus("failing" if "backup" in outages else "ok", next(done, None))


def deploy_status(site: OpenSite, built: BuiltSite) -> DeployStatus:
    if not site.settings.deploy.is_set:
        return DeployStatus("off")
    journal = Journal(site.store.folders)
    last, changed_at = journal.last("deploy"), built.changed_at()
    deployed = (read_if_present(site.store.folders.deployed_at) or b"").decode()
    is_failing = last is not None and last.outcome == "failed"
    if changed_at == deployed and not is_failing:
        return DeployStatus("current", last=last)
    # From the first delivery that the target lacks, or a busy site would never seem late.
    later = takewhile(lambda entry: entry.time > deployed, journal.newest_first())
    oldest = min([changed_at or now(), *(entry.time for entry in later if entry.article)])
    behind = datetime.now(UTC) - datetime.fromisoformat(oldest)
    return DeployStatus("failing" if is_failing else "behind", round(behind.total_seconds()), last)
