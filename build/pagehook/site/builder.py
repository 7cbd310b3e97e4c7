"""A build, top to bottom. A cold one is an incremental one in which everything has changed."""

import logging
import shutil
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import msgspec
from filelock import FileLock

from pagehook.content.catalogue import Catalogue, Progress
from pagehook.content.database import CacheLostError, is_damage
from pagehook.content.dates import now
from pagehook.content.folders import Folders
from pagehook.content.problems import Problem
from pagehook.content.workers import available_workers, batched, spread
from pagehook.hosts import host_of
from pagehook.site import search
from pagehook.site.claims import LATER
from pagehook.site.design import Design, load_design
from pagehook.site.ledger import Ledger
from pagehook.site.output import Output
from pagehook.site.ownership import Ownership, Spared
from pagehook.site.plan import plan_content, plan_design, plan_search, settle_lists
from pagehook.site.results import NEXT_BUILD, NEXT_LOOK, Report, Result

_PASSES = 3  # over files that changed while we read them; the next build takes the rest
# Outputs per task. Starting workers pays off from three tasks, and a resize is slow.
_BATCH, _IMAGE_BATCH = 200, 12
_PLANNING_CACHE_KIB = 100_000  # filled only by a large plan, whose indexes grow in random order


class Builder:
    def __init__(
        self,
        folders: Folders,
        *,
        workers: int | None = None,
        progress: Progress = lambda phase, done, total: None,
        hurry: bool = False,
    ) -> None:
        """With `hurry`, an article that is slow to prepare is reported instead of awaited."""
        self.folders = folders
        self.workers = workers or available_workers()
        self.progress = progress
        self.hurry = hurry
        self.catalogue = Catalogue(folders)
        self.ledger = Ledger(folders)
        self._design: Design | None = None

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.folders.require_content()
        with FileLock(self.folders.build_lock).acquire(poll_interval=0.005):
            self.ledger.follow()
            yield

    def build(self, *, scan: bool = True, look: bool = True, clean: bool = False) -> Report:
        """`scan` checks every content file, and `look` the settings, theme and output.

        Without them, only what the catalogue already knows to have changed is built.
        """
        started = time.perf_counter()
        if look or self._design is None:
            self._design = load_design(self.folders)
        Output(self.folders, self._design.settings)  # refuses a bad folder before any write
        with self.locked():
            try:
                if clean:
                    self.catalogue.scan(self.workers)  # notes addresses that only the cache knows
                    raise CacheLostError
                report = self._build(self._design, scan=scan, look=look)
            except (CacheLostError, sqlite3.DatabaseError, msgspec.DecodeError) as error:
                if isinstance(error, sqlite3.DatabaseError) and not is_damage(error):
                    raise
                self.catalogue.database.discard()
                self.ledger.discard()
                if clean:
                    for folder in ("memo", "search"):
                        shutil.rmtree(self.folders.cache / folder, ignore_errors=True)
                else:
                    logging.getLogger("pagehook").warning("Making the cache anew: %r", error)
                report = self._build(self._design, scan=True, look=True)
        report.seconds = time.perf_counter() - started
        return report

    def build_with_search(self, *, clean: bool = False) -> Report:
        """Build the pages, then bring the search index up to date and publish that too."""
        started = time.perf_counter()
        report = self.build(clean=clean)
        if report.search_is_stale and self._design:
            self.progress("Indexing", 0, 1)
            search.make_index(self.folders, self._design.settings)
            published = self.build(scan=False, look=False)
            report.written += published.written
            report.removed += published.removed
            report.problems = sorted({*report.problems, *published.problems})
            report.seconds = time.perf_counter() - started
        return report

    def _build(self, design: Design, *, scan: bool, look: bool) -> Report:
        if not look and self.ledger.recall("fingerprint") != design.fingerprint:
            design = self._design = load_design(self.folders)  # another builder may be ahead
            look = True
        is_filled = self.catalogue.is_filled()
        return _Build(self, design, look).run(scan=scan or not is_filled)


class _Build:
    def __init__(self, builder: Builder, design: Design, look: bool) -> None:
        self.builder = builder
        self.design = design
        self.look = look
        self.ledger = builder.ledger
        self.catalogue = builder.catalogue
        self.output = Output(builder.folders, design.settings)
        self.ownership = Ownership(self.ledger, self.output)
        self.report = Report()
        self.outdated: set[str] = set()
        self.identity = self.ledger.recall("identity")

    def run(self, *, scan: bool) -> Report:
        ledger = self.ledger
        ledger.touched_places.clear()
        ledger.run(f"PRAGMA cache_size = -{_PLANNING_CACHE_KIB}")
        for number in range(_PASSES):
            with ledger.transaction():
                if number == 0:
                    self._take_stock()
                    if scan:
                        self._scan()
                self._plan()
            while ids := self._next_round():
                self._render(ids)
            if not self.outdated:
                break
            self.catalogue.refresh(self.outdated)
            self.outdated.clear()
            if not self.catalogue.is_filled():
                raise CacheLostError
        search_is_stale = self.design.settings.search and ledger.search_is_stale()
        with ledger.transaction():
            broken = self.catalogue.broken().keys() | ledger.failed_sources()
            self.ownership.sweep(Spared(broken, search=search_is_stale))
            self.ownership.save()
            ledger.remember("built", ledger.recall("serial"))
            if self.report.written or self.ownership.removed or not ledger.recall("edition"):
                ledger.remember("edition", now())
        self.report.edition = ledger.recall("edition")
        self.report.removed = self.ownership.removed
        self.report.problems += self._problems()
        if search_is_stale:
            self.report.search_is_stale = search.is_installed()
            self.report.problems += [] if self.report.search_is_stale else [search.MISSING]
        return self.report

    def _take_stock(self) -> None:
        ledger, design = self.ledger, self.design
        # After a crash these may have been written, and must not look like someone's edit.
        ledger.run("UPDATE outputs SET digest = NULL WHERE pending > 0")
        basis = f"{design.settings_digest}{self.catalogue.identity()}"
        if ledger.recall("basis") != basis:
            ledger.forget_plan()
            ledger.remember("basis", basis)
            self.look = True
        elif ledger.recall("fingerprint") != design.fingerprint:
            ledger.run("UPDATE outputs SET pending = turn WHERE turn AND key LIKE '/%'")
        ledger.remember("fingerprint", design.fingerprint)
        self.ownership.reconcile(thorough=self.look)
        if self.look:
            plan_design(ledger, design)

    def _scan(self) -> None:
        def plan_while_workers_read(phase: str, done: int, total: int) -> None:
            plan_content(self.ledger, self.catalogue, self.design.settings)
            self.builder.progress(phase, done, total)

        self.catalogue.scan(self.builder.workers, plan_while_workers_read)
        if not self.ledger.recall("basis").endswith(self.catalogue.identity()):
            raise CacheLostError

    def _plan(self) -> None:
        self.ledger.run(
            "UPDATE outputs INDEXED BY troubled SET pending = turn"
            " WHERE problems IS NOT NULL AND retry BETWEEN 1 AND ?",
            NEXT_LOOK if self.look else NEXT_BUILD,
        )
        plan_content(self.ledger, self.catalogue, self.design.settings)
        if self.design.settings.search:
            plan_search(self.ledger, self.builder.folders, self.design.settings)
        settle_lists(self.ledger, self.design.settings)

    def _next_round(self) -> list[int]:
        turn = self.ledger.value("SELECT min(pending) FROM outputs WHERE pending > 0") or 0
        sql = "SELECT id FROM outputs WHERE pending > 0 AND pending <= ? ORDER BY pending, id"
        return self.ledger.column(sql, max(turn, LATER))

    def _render(self, ids: list[int]) -> None:
        from pagehook.site.render import Round, render_in_worker, render_outputs

        ledger, builder = self.ledger, self.builder
        with ledger.transaction():
            for batch in batched(ids, 5000):
                self.ownership.reserve(batch)
            self.ownership.save()
        round_ = Round(builder.folders, self.design, self.identity, builder.hurry)
        images = ledger.value(
            "SELECT count(*) FROM outputs WHERE pending > 0 AND key LIKE '%/covers/%'"
        )
        size = _IMAGE_BATCH if images > len(ids) / 2 else _BATCH
        batches = batched(ids, size)
        if builder.workers > 1 and len(batches) > 2:
            # SQLite connections must not cross a fork.
            work = partial(render_in_worker, round_)
            results = spread(work, batches, builder.workers, before_fork=ledger.close)
        else:
            results = map(partial(render_outputs, ledger, round_.studio(ledger)), batches)
        yielding: list[Result] = []
        for number, rendered in enumerate(results):
            if ledger.recall("identity") != self.identity:
                raise CacheLostError
            with ledger.transaction():
                self._record([result for result in rendered if result.claims is None])
            yielding += [result for result in rendered if result.claims is not None]
            builder.progress("Rendering", number * size + len(rendered), len(ids))
        # New claims change the plan, so they wait for the end of the round.
        with ledger.transaction():
            self._record(yielding)
            for some in batched(yielding, 1000):
                keys = dict(ledger.outputs([result.id for result in some], "outputs.key"))
                ledger.restate({f"output:{keys[r.id]}": r.claims or [] for r in some})
            settle_lists(ledger, self.design.settings)
            self.ownership.save()

    def _record(self, results: Sequence[Result]) -> None:
        report = self.report
        self.ownership.reserve([r.id for r in results if r.adopted], even_if_present=True)
        self.ledger.run_many(
            "UPDATE outputs SET pending = 0, retry = ?, problems = ?, yields = coalesce(?, yields),"
            " digest = coalesce(?, digest), stamp = coalesce(?, stamp) WHERE id = ?",
            (
                (
                    r.retry,
                    r.problems,
                    None if r.claims is None else bool(r.claims),
                    r.written and r.written.digest,
                    r.written and r.written.stamp,
                    r.id,
                )
                for r in results
            ),
        )
        self.ledger.run_many(
            "REPLACE INTO reads(rowid, topics) VALUES (?, ?)",
            ((result.id, result.reads) for result in results if result.reads is not None),
        )
        if any(r.is_article and r.written and r.written.changed for r in results):
            self.ledger.note_articles_changed()
        for result in results:
            if result.failed:
                self.ownership.release_unwritten(result.id)
            elif result.written:
                report.rendered += result.is_page
                report.written += result.written.changed
                if result.written.rescued:
                    message = (
                        "was edited in the output folder, which every build overwrites; "
                        "put your own files in templates/static/"
                    )
                    report.problems.append(Problem(result.written.rescued, message, warning=True))
            self.outdated.update(result.outdated)
            report.slow.update(result.slow)

    def _problems(self) -> list[Problem]:
        problems = self.ledger.problems()
        problems.update(self.catalogue.problems())
        if limit := host_of(self.design.settings).limit:
            count = self.ledger.value("SELECT count(*) FROM outputs WHERE mark IS NOT NULL")
            if count > limit.files and (message := limit.check(self.ledger.files(), count)):
                problems.add(Problem(self.design.settings.output, message, warning=True))
        return sorted(problems)
