"""Running builds: one at a time, and from a new cache if the old one fails."""

import logging
import shutil
import sqlite3
import time
from functools import partial

import msgspec

from pagehook.content.catalogue import Catalogue, Progress
from pagehook.project.folders import Folders
from pagehook.project.problems import Problem, SetupError
from pagehook.site import search
from pagehook.site.build import Build, Tools
from pagehook.site.disk.ledger import Ledger
from pagehook.site.disk.output import Output
from pagehook.site.outputs.kinds import KINDS
from pagehook.site.report import Report
from pagehook.site.theme.files import Theme, load_theme
from pagehook.system.database import CacheLostError, Database, is_damage
from pagehook.system.locks import locked
from pagehook.system.workers import available_workers


class Builder:
    def __init__(
        self,
        folders: Folders,
        *,
        workers: int | None = None,
        progress: Progress = lambda phase, done, total: None,
        live: bool = False,
    ) -> None:
        """A `live` builder waits for nothing slow, and outlasts a broken edit of the settings."""
        self._folders = folders
        self._live = live
        workers = workers or available_workers()
        self._tools = Tools(
            folders, Catalogue(folders), Ledger(folders, KINDS), workers, progress, live
        )
        self._theme: Theme | None = None
        self._settings_problems: list[Problem] = []

    def build(
        self,
        *,
        scan: bool = True,
        look: bool = True,
        clean: bool = False,
        catch_up: int | None = None,
    ) -> Report:
        """`scan` checks every content file, and `look` the settings, theme and output.

        Without them, only what the catalogue already knows to have changed is built. When new
        articles wake many pages, at most `catch_up` of those are rendered, and the rest wait.
        With a `catch_up`, a `look` at a large output is likewise spread over the next builds.
        """
        started = time.perf_counter()
        theme = self._theme if self._theme and not look else self._load_theme()
        self._folders.require_content()
        with locked(self._folders.build_lock):
            if clean:
                self._clean()
            try:
                report = self._build(theme, scan=scan, look=look, catch_up=catch_up)
            except (CacheLostError, sqlite3.DatabaseError, msgspec.DecodeError) as error:
                if isinstance(error, sqlite3.DatabaseError) and not is_damage(error):
                    raise
                logging.getLogger("pagehook").warning("Making the cache anew: %r", error)
                if self._folders.is_preview and isinstance(error, CacheLostError):
                    self._tools.ledger.database.discard()  # a real build may be refilling the rest
                else:
                    self._discard_databases()
                report = self._build(theme, scan=True, look=True, catch_up=None)
        report.problems += self._settings_problems
        report.seconds = time.perf_counter() - started
        return report

    def build_with_search(self, *, clean: bool = False) -> Report:
        """Build the pages, then bring the search index up to date and publish that too.

        A failed index is one error among others: it must not keep the pages from a deploy.
        """
        started = time.perf_counter()
        report = self.build(clean=clean)
        if report.search_is_stale and self._theme:
            self._tools.progress("Indexing", 0, 1)
            try:
                search.make_index(self._folders, self._theme.settings, self._tools.workers)
            except (OSError, sqlite3.Error, msgspec.DecodeError) as error:
                report.problems.append(Problem("", f"the search index was not made: {error}"))
            published = self.build(scan=False, look=False)
            report.changed_at, report.search_is_stale = (
                published.changed_at,
                published.search_is_stale,
            )
            report.written += published.written
            report.removed += published.removed
            report.problems = sorted({*report.problems, *published.problems})
            report.seconds = time.perf_counter() - started
        for database in self._databases():
            database.close()  # or the next process would have to read its whole log
        return report

    def _load_theme(self) -> Theme:
        try:
            theme = load_theme(self._folders)
            Output(self._folders, theme.settings)  # refuses a bad folder before any write
            self._theme, self._settings_problems = theme, []
        except SetupError as error:
            if not self._live or self._theme is None:
                raise
            self._settings_problems = [Problem("", str(error))]
        return self._theme

    def _build(self, theme: Theme, *, scan: bool, look: bool, catch_up: int | None) -> Report:
        ledger = self._tools.ledger
        ledger.database.follow()
        try:
            records = ledger.load()
            if not look and records.state.fingerprint != theme.fingerprint:
                theme, look = self._load_theme(), True  # another builder may be ahead of us
            scan |= not self._tools.catalogue.is_filled()
            return Build(self._tools, theme, records, look=look).run(scan=scan, catch_up=catch_up)
        except BaseException:
            ledger.database.close()  # which drops what was not committed
            raise

    def _clean(self) -> None:
        catalogue = self._tools.catalogue
        # A last scan notes any address that only the old catalogue knows was there.
        catalogue.database.mending(partial(catalogue.scan, self._tools.workers))
        self._discard_databases()
        for folder in (self._folders.cache / "memo", self._folders.build_cache / "search"):
            shutil.rmtree(folder, ignore_errors=True)

    def _databases(self) -> tuple[Database, Database]:
        return self._tools.catalogue.database, self._tools.ledger.database

    def _discard_databases(self) -> None:
        for database in self._databases():
            database.discard()
