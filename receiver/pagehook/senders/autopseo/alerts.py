"""Alerts and reports from the outbound webhook. They are private: no build reads them."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec

from pagehook.content.model.dates import parse_moment
from pagehook.project.documents import Document, decode_document, encode_document
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError
from pagehook.project.routes import ALERT_PATH
from pagehook.senders.autopseo.signatures import looks_signed, verify_alert
from pagehook.senders.events import Answer, Event, Post, Sender
from pagehook.system.clock import instant, now
from pagehook.system.digests import digest
from pagehook.system.durable import write_durably


def occurred_at(alert: Document) -> str:
    moment = parse_moment(str(alert.get("occurred_at")))
    return instant(moment) if moment else ""


def shown_parts(alert: Document) -> tuple[object, object]:
    """The alert's fields and its table, in whatever shape they came."""
    payload = alert.get("payload")
    return (
        (payload.get("fields"), payload.get("table")) if isinstance(payload, dict) else ([], None)
    )


def columns_of(table: Any) -> list[Document]:
    """Those that a table names; `rows_of` begins with their labels."""
    given = table if isinstance(table, dict) and "rows" in table else {}
    columns = given.get("columns") or given.get("headers") or given.get("head")
    listed = columns if isinstance(columns, list) else []
    return [column if isinstance(column, dict) else {"key": column} for column in listed]


def rows_of(table: Any) -> list[list[Any]]:
    """The vendor does not publish a table's shape, so this takes each of the usual ones."""
    if isinstance(table, dict) and "rows" in table:
        named = columns_of(table)
        header = [column.get("label") or column.get("key") for column in named]
        rows = [
            [row.get(column.get("key"), "") for column in named]
            if isinstance(row, dict) and named
            else row
            for row in (table["rows"] if isinstance(table["rows"], list) else [])
        ]
        return [header, *rows_of(rows)] if header else rows_of(rows)
    if isinstance(table, dict):
        return [list(item) for item in table.items()]
    return [
        list(row.values()) if isinstance(row, dict) else row if isinstance(row, list) else [row]
        for row in (table if isinstance(table, list) else [])
    ]


def event_of(post: Post) -> Event:
    alert, folder = post.document(), post.folders.private / "alerts"
    return Event("alert", "none", lambda door: _store(alert, folder), folder=folder)


SENDER = Sender(ALERT_PATH, looks_signed, verify_alert, event_of)


def _store(alert: Document, folder: Path) -> Answer:
    """One that says the same as another of its UTC day is a repeat."""
    words = [alert.get(key) for key in ("event_type", "site_url", "title", "text")]
    identity = digest(msgspec.json.encode([words, shown_parts(alert)], order="sorted"), 16)
    file = folder / f"{(occurred_at(alert) or now())[:10]}-{identity}.json"
    if file.exists():
        return Answer(200, {"ok": True}, "repeat")
    write_durably(file, encode_document(alert))
    return Answer(200, {"ok": True}, "stored", notice=("alert", file.name, alert))


def newest_alerts(folders: Folders) -> Iterator[tuple[str, Document]]:
    """Each with the name of its file, which begins with its day."""
    files = sorted((folders.private / "alerts").glob("[0-9]*.json"), reverse=True)
    for _, of_one_day in groupby(files, lambda file: file.name[:10]):
        alerts = []
        for file in of_one_day:
            with suppress(ContentError):
                alerts.append((file.stem, decode_document(file.read_bytes())))
        yield from sorted(alerts, key=lambda each: occurred_at(each[1]), reverse=True)
