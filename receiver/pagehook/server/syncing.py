"""Reconciling with each Ghost whose key we have: at the start, and then now and again."""

import logging
import time
from collections.abc import Callable

from pagehook.content.store import Store
from pagehook.project.current_settings import CurrentSettings
from pagehook.project.folders import Folders
from pagehook.project.secrets import read_secret
from pagehook.project.senders import GhostSettings, content_key_of
from pagehook.project.settings import Settings
from pagehook.server.health import Health, ReportedTask
from pagehook.system.backoff import Backoff

log = logging.getLogger("pagehook")

_CHECK_SECONDS = 2  # for a sender or a key that is new
_SYNC_SECONDS = 3600  # the next one goes on from there
_RETRY_SECONDS = (2, 600)
_ERRORS_SHOWN = 10


def _sync(folders: Folders, settings: Settings, name: str) -> tuple[str, list[str]]:
    """What has changed, if anything has, and what went wrong."""
    from pagehook.senders.ghost.sync import sync

    store = Store(folders)
    store.catalogue.database.mending(store.catalogue.scan)
    done = sync(store, settings, name)
    return done.summary() if done.has_changed else "", done.errors


class SyncTask(ReportedTask):
    title = "The sync"

    def __init__(
        self,
        folders: Folders,
        settings: CurrentSettings,
        health: Health,
        on_change: Callable[[], None],
    ) -> None:
        super().__init__(health.part("sync", lambda: bool(self._keys)))
        self.backoff = Backoff(_RETRY_SECONDS)
        self._folders = folders
        self._settings = settings
        self._on_change = on_change
        self._keys: dict[str, object] = {}  # all that a sync depends on, by sender
        self._due: dict[str, float] = {}

    def worker_seconds(self) -> float:
        return _SYNC_SECONDS

    def run(self) -> float:
        settings, before = self._settings.get(), self._keys
        ghosts = {n: g for n, g in settings.senders.items() if isinstance(g, GhostSettings)}
        keys = {name: read_secret(self._folders, content_key_of(name)) for name in ghosts}
        self._keys = {name: (key, ghosts[name]) for name, key in keys.items() if key}
        errors = []
        for name, basis in self._keys.items():
            if basis != before.get(name) or time.monotonic() >= self._due.get(name, 0):
                self._due[name] = 0
                errors += (found := self._sync(settings, name))
                pause = ghosts[name].sync_minutes * 60 or float("inf")
                self._due[name] = 0 if found else time.monotonic() + pause
        if errors:
            raise OSError("\n".join(errors[:_ERRORS_SHOWN]))
        self.part.works()
        return _CHECK_SECONDS

    def _sync(self, settings: Settings, name: str) -> list[str]:
        """In a process that ends with it, and so keeps no memory between two."""
        try:
            summary, errors = self.worker.call(_sync, self._folders, settings, name)
        finally:
            self.worker.rest()
        if summary:
            log.info("Synced %s", summary, extra={"fields": {"event": "sync", "sender": name}})
            self._on_change()
        return [f"{name}: {error}" for error in errors]
