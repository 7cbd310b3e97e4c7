"""From a request's headers and bytes to its answer, for every sender."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

import msgspec

from pagehook.content.changes.articles import Publish
from pagehook.content.changes.door import Change, Door, Outcome, Verdict
from pagehook.content.changes.group import WriteGroup
from pagehook.content.store import Store, UnreadableError
from pagehook.project.current_settings import CurrentSettings
from pagehook.project.folders import Folders
from pagehook.project.journal import Entry, Journal
from pagehook.project.limits import ID_CHARACTERS
from pagehook.project.notices import Notices
from pagehook.project.problems import SetupError
from pagehook.project.settings import Settings
from pagehook.senders.events import Answer, Event, ItemAnswer, Post, RefusalError, Sender
from pagehook.senders.table import BUILT_IN, senders_of
from pagehook.system.digests import digest, safe_name
from pagehook.system.durable import read_if_present, write_durably

log = logging.getLogger("pagehook")

_CATALOGUE_SECONDS = 3
_STRANGERS_PER_HOUR = 60  # anyone can send a bad signature, so they may not fill the disk
_PASSING = (OSError, sqlite3.DatabaseError, SetupError, UnreadableError)


def _refusal(error: Exception) -> RefusalError:
    """Senders never retry a 4xx, so anything that may pass is a 503."""
    if isinstance(error, RefusalError):
        return error
    if not isinstance(error, _PASSING):
        log.exception("Unexpected error while handling a delivery")
    return RefusalError(503, "unavailable", getattr(error, "strerror", None) or str(error))


def sender_of_kept(file: str) -> str:
    """By the folder in which a refused delivery lies."""
    folder = PurePath(file).parent
    return folder.name if folder.parent.name == "refused" else "delivery"


class _Overwriting(Door):
    def apply(self, change: Change) -> Outcome:
        if isinstance(change, Publish):
            change = replace(change, overwrites=True)
        return super().apply(change)


class Receiver:
    def __init__(self, folders: Folders, clock: Callable[[], float] = time.time) -> None:
        self.folders = folders
        self.settings = CurrentSettings(folders)
        self.store = Store(folders)
        self.journal = Journal(folders)
        self.notices = Notices(folders, lambda: bool(self.settings.get().notify))
        self._clock = clock
        self._strangers: dict[str, tuple[int, int]] = {}  # the hour, and how many were logged in it
        self._senders: tuple[Settings, dict[str, Sender]] | None = None
        self._scan_lock = threading.Lock()
        self._scan: threading.Thread | None = None
        self._scanned = False

    def senders(self) -> dict[str, Sender]:
        settings = self.settings.get()
        if self._senders is None or self._senders[0] is not settings:
            self._senders = (settings, senders_of(settings))
        return self._senders[1]

    def deliver(self, headers: Mapping[str, str], body: bytes, sender: str = "delivery") -> Answer:
        opened = self.open(headers, body, sender)
        return opened if isinstance(opened, Answer) else self.handle(opened, body)

    def open(self, headers: Mapping[str, str], body: bytes, sender: str) -> Event | Answer:
        """Verify and translate. This waits for nothing, and answers what needs no disk."""
        try:
            post = Post(headers, body, self._clock(), self.folders)
            found = self.senders()[sender]
            found.verify(post)
            event = found.event_of(post)
        except Exception as error:
            return self.turn_away(sender, _refusal(error))
        return self.handle(event, body) if event.access == "none" and not event.folder else event

    def handle(self, event: Event, body: bytes) -> Answer:
        return self.tell(event, body, self.respond(event))

    def respond(self, event: Event, group: WriteGroup | None = None) -> Answer:
        try:
            answer = self._respond(event, group, rehearsal=not event.writes)
            return answer._replace(changed=event.writes)
        except Exception as error:
            refusal = _refusal(error)
            return refusal.answer._replace(obstacle=error if refusal.status == 503 else None)

    def tell(self, event: Event, body: bytes, answer: Answer) -> Answer:
        """Tell the journal and the owner of an answer, and put it in the sender's words."""
        answer = event.reword(answer)
        is_refused = False
        for article, path, own in answer.items or [ItemAnswer(event.article, event.path, answer)]:
            entry = Entry(
                event.command[:100],
                own.outcome,
                status=own.status,
                article=article[:ID_CHARACTERS],
                path=path,
                delivery=event.id,
                detail=own.detail,
                sender=event.sender,
            )
            if own.notice:
                self.notices.post(*own.notice)
            if own.status in (409, 422):
                self._keep_refused(entry, None if is_refused else body)
                is_refused = True
            self._report(entry, keep=event.is_journaled)
        is_news = (
            answer.outcome == Verdict.HELD
            or bool(answer.items[1:])
            or self.settings.get().notify_published
        )
        return answer._replace(noticed=is_refused or is_news or bool(answer.notice))

    def replay(self, kept: str, *, overwrite: bool) -> Answer:
        """Try a refused delivery again. It was verified when it came."""
        file, name = self.folders.root / kept, sender_of_kept(kept)
        if name not in self.senders():
            raise SetupError(f"pagehook.toml no longer has [senders.{name}]")
        body = file.read_bytes()
        event = self.senders()[name].event_of(Post({}, body, file.stat().st_mtime, self.folders))
        if overwrite:
            respond = event.respond
            event = replace(event, respond=lambda door: respond(_Overwriting(**vars(door))))
        return self.handle(event, body)

    def turn_away(self, sender: str, refusal: RefusalError) -> Answer:
        """Answer a request that is not known to be genuine."""
        hour, answer = int(self._clock() // 3600), refusal.answer
        last_hour, count = self._strangers.get(sender, (0, 0))
        count = count + 1 if last_hour == hour else 1
        self._strangers[sender] = (hour, count)
        if count <= _STRANGERS_PER_HOUR and answer.status != 405:
            entry = Entry(sender, answer.outcome, status=answer.status, detail=answer.detail)
            if sender not in BUILT_IN:
                entry.event, entry.sender = "delivery", sender
            self._report(entry)
        return answer

    def try_again(self, event: Event) -> None:
        """Go through a delivery without storing it, and raise whatever would get it a 503."""
        if event.writes:
            with self.store.locked():
                pass
        try:
            self._respond(event, rehearsal=True)
        except RefusalError as refusal:
            if refusal.status == 503:
                raise

    def _respond(self, event: Event, group: WriteGroup | None = None, *, rehearsal: bool) -> Answer:
        def attempt() -> Answer:
            if event.access != "none":
                self._await_catalogue()
            return event.respond(Door(self.store, self.settings.get(), rehearsal, group))

        return self.store.catalogue.database.mending(attempt)

    def start_scan(self) -> threading.Thread:
        """Bring the catalogue up to date in the background, unless that is under way."""
        with self._scan_lock:
            if self._scan is None or not self._scan.is_alive():
                self._scan = threading.Thread(target=self._run_scan, daemon=True)
                self._scan.start()
            return self._scan

    def _run_scan(self) -> None:
        catalogue = self.store.catalogue
        try:
            catalogue.database.mending(catalogue.scan)
            self._scanned = True
        except _PASSING as error:
            log.error("Cannot read the content folder: %s", error)
        finally:
            catalogue.database.close()

    def _await_catalogue(self) -> None:
        # Files may have changed while we were not running, so even a full catalogue needs a scan.
        if not (self._scanned and self.store.catalogue.is_filled()):
            self.store.catalogue.require_content()
            self.start_scan().join(_CATALOGUE_SECONDS)
            if not (self._scanned and self.store.catalogue.is_filled()):
                raise RefusalError(503, "unavailable", "The site is still reading its content.")

    def _keep_refused(self, entry: Entry, body: bytes | None) -> None:
        """Without a body, that is kept already, for another item of its batch."""
        name = safe_name(entry.delivery) if entry.delivery else digest(body or b"")
        entry.kept = f"{PurePath('private/refused', entry.sender, name)}.json"
        file = self.folders.root / entry.kept
        with suppress(OSError):
            if (
                body is not None and read_if_present(file) != body
            ):  # its time is that of its arrival
                write_durably(file, body)
        kind = "conflict" if entry.outcome == "conflict" else "refusal"
        self.notices.post(
            kind, name + entry.sender, msgspec.to_builtins(entry) | {"text": entry.summary()}
        )

    def _report(self, entry: Entry, *, keep: bool = True) -> None:
        if keep:
            self.journal.add(entry)
        level = logging.INFO if entry.status < 400 else logging.WARNING
        log.log(level, "%s", entry.summary(), extra={"fields": entry})
