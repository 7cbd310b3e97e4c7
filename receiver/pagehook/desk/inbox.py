"""The inbox: all that needs a person, each with its way out."""

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from msgspec.structs import replace
from starlette.responses import Response

from pagehook.admin import review
from pagehook.admin.attention import still_refused
from pagehook.admin.comparison import compare
from pagehook.admin.finder import Query
from pagehook.admin.overview import overview
from pagehook.admin.review import HeldArticle, UnderReview
from pagehook.content.model.record import Record
from pagehook.content.sources import source_of
from pagehook.content.store import UnreadableError
from pagehook.desk.guard import DeniedError
from pagehook.desk.visit import Visit
from pagehook.project.addresses import is_web_url
from pagehook.project.documents import Document, decode_document
from pagehook.project.journal import Entry, Journal
from pagehook.project.problems import ContentError
from pagehook.senders.autopseo.alerts import (
    columns_of,
    newest_alerts,
    occurred_at,
    rows_of,
    shown_parts,
)

_HELD_SHOWN = 100
_ALERTS_SHOWN, _ALERTS_UNREAD = 50, 20
_ROWS_SHOWN = 200
_RETRY_SECONDS = 3


class _HeldRow(NamedTuple):
    shown: UnderReview
    arrived: str
    links: int


class _Alert(NamedTuple):
    name: str
    at: str
    title: str
    severity: str
    text: str
    url: str
    fields: list[list[Any]]
    table: list[list[Any]]
    has_head: bool


def _held(visit: Visit, waiting: list[HeldArticle]) -> Iterator[_HeldRow]:
    for each in waiting[:_HELD_SHOWN]:
        with suppress(UnreadableError):  # it is among the problems
            if shown := review.open_held(visit.site, each.id):
                yield _HeldRow(
                    shown, each.arrived, len(review.new_outside_links(visit.site, shown))
                )


def _alert(name: str, alert: Document) -> _Alert:
    fields, table = shown_parts(alert)
    url = str(alert.get("url") or "")
    return _Alert(
        name,
        at=occurred_at(alert),
        title=str(alert.get("title") or alert.get("event_type") or "Alert"),
        severity=str(alert.get("severity") or ""),
        text=str(alert.get("text") or ""),
        url=url if is_web_url(url) else "",
        fields=rows_of(fields)[:_ROWS_SHOWN],
        table=rows_of(table)[:_ROWS_SHOWN],
        has_head=bool(columns_of(table)),
    )


def _refused(visit: Visit) -> list[Entry]:
    return still_refused(Journal(visit.desk.folders).newest_first())


def show(visit: Visit) -> Response:
    state, folders = overview(visit.site), visit.desk.folders
    entries = Journal(folders).newest_first("dismissed")
    read = {entry.delivery for entry in entries if entry.event == "alert"}
    alerts = islice(newest_alerts(folders), _ALERTS_SHOWN)
    files = (problem.file.removeprefix("content/") for problem in state.problems)
    return visit.page(
        "inbox.html",
        state=state,
        total=len(visit.desk.finder.find(visit.site, Query())),
        held=list(_held(visit, state.held)),
        refused=_refused(visit) if state.refusals or state.conflicts else [],
        alerts=[_alert(name, each) for name, each in alerts if name not in read][:_ALERTS_UNREAD],
        articles={f"content/{file}": file for file in files if _is_article(visit, file)},
    )


def _is_article(visit: Visit, file: str) -> bool:
    is_text = file.endswith((".json", ".md", ".markdown", ".html")) and "paths/" not in file[:6]
    return is_text and file in visit.site.store.catalogue.files_of(source_of(file) or "")


def show_alerts(visit: Visit) -> Response:
    alerts = islice(newest_alerts(visit.desk.folders), _ALERTS_SHOWN)
    return visit.page("alerts.html", alerts=[_alert(*each) for each in alerts])


def _entry(visit: Visit) -> Entry:
    """The request only names one. Its file is the one that the journal knows."""
    if entry := next((each for each in _refused(visit) if each.kept == visit["kept"]), None):
        return entry
    raise DeniedError(404, "Settled already", "That delivery no longer needs anyone.")


def show_conflict(visit: Visit) -> Response:
    entry, site = _entry(visit), visit.site
    theirs = decode_document((visit.desk.folders.root / entry.kept).read_bytes()).get("article")
    held, stored = review.open_held(site, entry.article), site.store.find(entry.article)
    ours = held.proposed if held and held.proposed.edited else stored and stored.record
    if not (ours and isinstance(theirs, dict)):
        raise ContentError("there is no text to compare this delivery with")
    return visit.page("conflict.html", entry=entry, languages=compare(ours, Record(theirs)))


def replay(visit: Visit) -> Response:
    entry, overwrite = _entry(visit), bool(visit["overwrite"])
    outcome = "taken over the correction" if overwrite else "sent again"
    visit.site.note(Entry("refusal", outcome, article=entry.article, path=entry.path))
    if reason := visit.desk.serving.replay(entry.kept, overwrite):
        raise ContentError(f"it was refused again: {reason}")
    _dismiss(visit, entry.kept)  # if a later one has overtaken it
    return visit.done(
        "The delivery is in" + (". History keeps your text" if overwrite else ""), "/"
    )


def _dismiss(visit: Visit, kept: str) -> None:
    for each in _refused(visit):
        if each.kept == kept:
            names = Entry("refusal", "dismissed", article=each.article, path=each.path)
            visit.site.note(replace(names, delivery=each.delivery))


def dismiss(visit: Visit) -> Response:
    if visit["kept"]:
        _dismiss(visit, _entry(visit).kept)
        return visit.done("The delivery is set aside", "/")
    known = {name for name, _ in islice(newest_alerts(visit.desk.folders), _ALERTS_SHOWN)}
    for name in known.intersection(visit.values.getlist("alert")):
        visit.site.note(Entry("alert", "dismissed", delivery=name))
    return visit.done("Marked as read", "/")


def retry(visit: Visit) -> Response:
    part, journal = visit["part"], Journal(visit.desk.folders)
    if not visit.desk.serving.retry(part):
        raise ContentError("this `serve` does not do that; it runs with --no-build or --reload")
    visit.site.note(Entry("desk", "retried", detail=part))
    was_failing, deadline = journal.trouble(part), time.monotonic() + _RETRY_SECONDS
    while journal.trouble(part) and time.monotonic() < deadline:
        time.sleep(0.1)
    if was_failing and not journal.trouble(part):
        return visit.done("That works again", "/")
    return visit.done("It is being tried again. It stays here until it works", "/")
