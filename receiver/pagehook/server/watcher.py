"""Noticing edits: keeps the catalogue current, and says when a build is due."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import watchfiles

from pagehook.content.restoration import log_all
from pagehook.content.sources import is_ignored, source_of
from pagehook.content.store import Store
from pagehook.project.folders import Folders
from pagehook.project.problems import SetupError

log = logging.getLogger("pagehook")

_QUIET_MS, _LONGEST_MS = 25, 400  # an editor saves in several steps; wait for the last
# Some mounted folders send no events, so everything is checked now and then as well.
_RESCAN_SECONDS, _RESCAN_LATEST = 4, 120
_RESCAN_PAUSE = 500  # times as long as a scan takes, which keeps a large site idle
# Such a check would read a burst's files a second time, so it lets their pages go first.
_BURST_FILES, _AFTER_BURST_SECONDS = 50, 10


class Watcher:
    def __init__(self, folders: Folders, on_change: Callable[[bool], None]) -> None:
        """`on_change` is told whether more than content may have changed."""
        self._folders = folders
        self._store = Store(folders)
        self._catalogue = self._store.catalogue
        self._on_change = on_change
        self._stopped = threading.Event()
        self._restart = threading.Event()
        self._next_scan = self._latest_scan = 0.0
        self._must_scan = False
        self._has_content = True
        self._threads = [
            threading.Thread(target=self._keep, args=(watch,), daemon=True)
            for watch in (self._watch_root, self._watch_folders)
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._restart.set()
        for thread in self._threads:
            thread.join(2)

    def _keep(self, watch: Callable[[], None]) -> None:
        reported = ""
        while not self._stopped.is_set():
            try:
                watch()
            except Exception as error:
                if str(error) != reported:
                    log.warning("Cannot watch for edits, so they will show late: %s", error)
                reported = str(error)
                self._stopped.wait(1)

    def _events(
        self, folders: Iterable[Path], stop: threading.Event, *, recursive: bool
    ) -> Iterable[set[str]]:
        for changes in watchfiles.watch(
            *folders,
            watch_filter=None,
            step=_QUIET_MS,
            debounce=_LONGEST_MS,
            stop_event=stop,
            rust_timeout=500,
            yield_on_timeout=True,
            recursive=recursive,
            raise_interrupt=False,
            ignore_permission_denied=True,  # the scan reports such a folder
        ):
            yield {path for _, path in changes}

    def _watch_root(self) -> None:
        """The folder, not the settings file: an editor replaces that with another."""
        folders = self._folders
        for names in self._events([folders.root], self._stopped, recursive=False):
            paths = set(map(Path, names))
            if paths & {folders.content, folders.templates}:
                self._restart.set()
            if folders.settings in paths:
                self._must_scan = True  # permalinks move pages
                self._on_change(True)

    def _watch_folders(self) -> None:
        self._restart.clear()
        if self._stopped.is_set():
            return
        if self._next_scan:
            self._scan_if_due()  # also when watching itself keeps failing
        else:
            self._store.acknowledged.catch_up()
        content, templates = self._folders.content.resolve(), self._folders.templates.resolve()
        top = f"{content}/"
        watched = [content, *([templates] if templates.is_dir() else [])]
        self._next_scan = self._next_scan or time.monotonic()
        for number, paths in enumerate(self._events(watched, self._restart, recursive=True)):
            names = [path.removeprefix(top) for path in paths if path.startswith(top)]
            files = [name for name in names if not any(map(is_ignored, name.split("/")))]
            # The first scan covers edits made before the watch began.
            if number == 0 or any(self._may_be_folder(top, file) for file in files):
                self._must_scan = True
            elif files:
                if len(files) >= _BURST_FILES:
                    after = min(time.monotonic() + _AFTER_BURST_SECONDS, self._latest_scan)
                    self._next_scan = max(self._next_scan, after)
                self._catalogue.database.mending(partial(self._refresh, files))
            if len(names) < len(paths):
                self._on_change(True)
            self._scan_if_due()

    def _refresh(self, files: list[str]) -> None:
        self._catalogue.refresh(self._catalogue.unseen(files))
        log_all(self._store.restore_acknowledged())
        self._on_change(False)  # even if none is unseen: another process may have stored them

    def _may_be_folder(self, top: str, name: str) -> bool:
        """A folder that is moved in or out sends no events for its files."""
        if os.path.isfile(top + name):
            return False
        if os.path.lexists(top + name):
            return True  # and only a scan reports a bad entry
        return not Path(name).suffix and not self._catalogue.files_of(source_of(name) or "")

    def _scan(self) -> None:
        self._catalogue.scan()
        log_all(self._store.restore_acknowledged())

    def _scan_if_due(self) -> None:
        if self._must_scan or time.monotonic() >= self._next_scan:
            self._must_scan, self._next_scan = False, time.monotonic()  # due until it succeeds
            started = time.thread_time()
            try:
                self._catalogue.database.mending(self._scan)
            except SetupError:
                if self._has_content:
                    self._on_change(True)  # so that the build fails, and says why
                self._has_content = False
                raise
            self._has_content = True
            pause = min((time.thread_time() - started) * _RESCAN_PAUSE, _RESCAN_LATEST)
            self._next_scan = time.monotonic() + max(_RESCAN_SECONDS, pause)
            self._latest_scan = time.monotonic() + _RESCAN_LATEST
            self._on_change(True)
