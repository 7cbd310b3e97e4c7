"""A build, top to bottom. A cold one is an incremental one in which everything has changed."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from pagehook.content.catalogue import Catalogue, Progress
from pagehook.content.model.cards import Card
from pagehook.content.model.schedule import build_time
from pagehook.hosts import host_of
from pagehook.project.folders import Folders
from pagehook.project.problems import Problem, SetupError
from pagehook.site import outgrown, search
from pagehook.site.bursts import Burst
from pagehook.site.disk.ledger import Ledger
from pagehook.site.disk.output import Output
from pagehook.site.disk.ownership import Ownership, remove_our_files
from pagehook.site.disk.records import Records, Retry
from pagehook.site.disk.spared import Spared
from pagehook.site.disk.sweep import sweep
from pagehook.site.images import ImageInUse
from pagehook.site.outputs.kinds import KINDS
from pagehook.site.outputs.media import CoverInUse
from pagehook.site.pending import Pending
from pagehook.site.plan.planner import Planner
from pagehook.site.render import Job, Result, Round, warm_up
from pagehook.site.report import Report
from pagehook.site.setting_changes import note_settings, settings_before
from pagehook.site.theme.files import Theme, load_theme
from pagehook.system.clock import now
from pagehook.system.database import CacheLostError
from pagehook.system.files import remove_temporaries
from pagehook.system.workers import CAN_FORK, spread

_PASSES = 3  # over files that changed while we read them; the next build takes the rest
_CARDS = 500  # planned at once
_CHECKED = 4000  # files of the output in one live build, for which a delivery may have to wait
_BATCH = 200  # outputs per task. Starting workers pays off from three tasks
_RESIZING = (ImageInUse.key_of(""), CoverInUse.key_of(""))
_RESIZE_LOAD = 70  # outputs that take as long as the copies of one image


class Tools(NamedTuple):
    folders: Folders
    catalogue: Catalogue
    ledger: Ledger
    workers: int
    progress: Progress
    is_live: bool  # it waits for a burst to end, but not for what is slow to prepare


class Build:
    def __init__(self, tools: Tools, theme: Theme, records: Records, *, look: bool) -> None:
        """`look` checks the settings and the theme, and begins a check of the output's files."""
        self.tools = tools
        self.theme = theme
        self.settings = theme.settings
        self.catalogue = tools.catalogue
        self.ledger = tools.ledger
        self.identity = self.ledger.identity()
        self.now = build_time()
        self.report = Report()
        self.output = Output(tools.folders, theme.settings)
        self.records = records
        # Forked workers need no ledger, and one that is empty has nothing to lose by a crash.
        # But `serve` asks it about each file that it serves, such as whether that is a draft.
        self._saves_late = CAN_FORK and not records.state.basis and not tools.is_live
        self.look = self._forget_outdated_plan() or look
        self.plan = self.records.plan
        self.planner = Planner(self.plan, KINDS, self.settings, self.now, theme.former_settings)
        self.planner.shows_drafts = tools.folders.is_preview
        self.ownership = Ownership(self.records, self.output)
        self.pending = Pending(self.ledger, self.records, self.ownership, self.report)
        self._has_replaced = False
        self._published_theme = self.records.state.fingerprint

    def run(self, *, scan: bool, catch_up: int | None) -> Report:
        # One that was cut short may have changed the output without saying so to the deploy.
        follows_whole_build = self.records.state.is_whole
        self.pending.catch_up = catch_up if follows_whole_build else None
        self._take_stock(thorough=self._advance_check(scan=scan))
        for number in range(_PASSES):
            for cards in self._read(scan=scan and number == 0):
                self._plan(cards)
            self._finish_plan()
            self._render_pending()
            if not self._read_outdated_again():
                break
        if self.settings.search:
            self._publish_search()
        self._sweep()
        self._finish(has_changed=not follows_whole_build)
        return self.report

    def _forget_outdated_plan(self) -> bool:
        """A plan holds for one catalogue and one set of settings, and from its last "now" on."""
        state, folders = self.records.state, self.tools.folders
        basis = f"{self.theme.settings_digest}{self.catalogue.identity()}"
        summary = self.records.plan.summary
        is_current = state.basis == basis and self.now.timestamp() >= summary.passed
        if is_current and outgrown.is_as_planned(folders, summary):
            return False
        before = settings_before(folders, self.settings)
        with suppress(SetupError):  # it has since become one of the site's own folders
            if (former := Output(folders, before)).folder != self.output.folder:
                self.report.removed += remove_our_files(former)
        if not folders.is_preview:
            self.report.problems += note_settings(folders, before, self.settings)
        self.records = self.ledger.forget_plan(state)
        self.report.problems += outgrown.recall(folders, self.records.plan.summary)
        state.basis = basis
        return True

    def _advance_check(self, *, scan: bool) -> bool:
        """Whether the whole output must be checked now, which makes this build a look.

        Under `serve`, a large one is checked in shares, and whole only if a share differs.
        """
        state, catch_up = self.records.state, self.pending.catch_up
        if self.look:
            state.unchecked = state.last_id
        if not (self.look or state.unchecked):
            return False
        is_in_doubt = scan or catch_up is None or state.files <= _CHECKED
        if catch_up and not is_in_doubt:
            is_in_doubt = self.ownership.finds_altered(self.ledger, _CHECKED)
        self.look |= is_in_doubt
        return is_in_doubt

    def _take_stock(self, *, thorough: bool) -> None:
        """Queue what is due whatever the content does."""
        records, state = self.records, self.records.state
        records.outputs.prefetch(state.pending)
        for key in filter(records.file_of, state.pending):
            records.output(key).digest = None  # we may have written it, so it is nobody's edit
        self.pending.add(state.pending)
        if state.render_digest != self.theme.render_digest:
            keys = self.ledger.keys()
            self.plan.slots.hold_all(keys)
            self.pending.add(key for key in keys if key.startswith("/"))
        if state.fingerprint != self.theme.fingerprint:
            self.pending.catch_up = None  # a file or a redirect may have gone
        state.fingerprint, state.render_digest = self.theme.fingerprint, self.theme.render_digest
        state.is_whole = False
        self.ownership.reconcile(self.ledger, thorough=thorough)
        if self.look:
            self.planner.plan_site()
            self.plan.restate({"theme": self.theme.static_claims})

    def _read(self, *, scan: bool) -> Iterator[dict[str, Card | None]]:
        """The cards that are new to the plan, in batches, while the workers read on."""
        catalogue, summary = self.catalogue, self.plan.summary
        burst = Burst(catalogue.serial, summary.serial, self._is_urgent)
        scanning = catalogue.scanning(self.tools.workers) if scan else ()
        for number, (done, total) in enumerate(scanning):
            if number == 1 and self.tools.workers > 1:  # much has changed, and they are reading it
                warm_up(self.tools.folders, self.theme)
            yield from self._changed_cards()
            self.tools.progress("Reading", done, total)
        if not self.records.state.basis.endswith(catalogue.identity()):
            raise CacheLostError
        if catalogue.broken():
            from pagehook.content.store import Store

            self.report.problems += Store(self.tools.folders).restore_acknowledged()
        yield from self._changed_cards()
        while self.tools.is_live and burst.goes_on(summary.serial):
            yield from self._changed_cards()
        if due := summary.due_sources(self.now):
            yield {source: catalogue.card(source) for source in due}

    def _is_urgent(self) -> bool:
        """Whether something is to change or go, and so must not wait for new articles."""
        if self._has_replaced or self.plan.summary.due_sources(build_time()):
            return True
        with suppress(SetupError, OSError):  # the next build reports that
            return load_theme(self.tools.folders).fingerprint != self._published_theme
        return False

    def _changed_cards(self) -> Iterator[dict[str, Card | None]]:
        # Stop at what is there now, or a steady stream of deliveries would keep us from rendering.
        summary, end = self.plan.summary, self.catalogue.serial()
        while summary.serial < end and (
            rows := self.catalogue.changed_cards(summary.serial, _CARDS)
        ):
            summary.serial = rows[-1][0]
            yield {source: card for _, source, card in rows}

    def _plan(self, cards: dict[str, Card | None]) -> None:
        replaced = self.plan.replaced
        self.planner.plan_cards(cards)
        if self.plan.replaced > replaced:  # a page may be late to show a thing, not to drop it
            self._has_replaced, self.pending.catch_up = True, None
        if self.settings.search:
            search.note_lost_pages(self.plan)
        self.pending.take_up()
        self._save_plan()

    def _save_plan(self) -> None:
        self._saves_late &= self.plan.slots.fits()
        if not self._saves_late:
            self.ledger.save_plan(self.plan)

    def _finish_plan(self) -> None:
        latest = Retry.NEXT_LOOK if self.look else Retry.NEXT_BUILD
        troubles = self.records.troubles
        self.pending.add([key for key in self.records.failed() if troubles[key].retry <= latest])
        self.pending.wake_all_if_few()
        self._settle()
        if self.ownership.unlisted:
            from pagehook.site.disk.recovery import recover

            recover(self.ownership, self.plan, self.settings)
            self.pending.take_up()

    def _render_pending(self) -> None:
        while jobs := self.pending.next_round():
            for results in self._render_and_write(jobs):
                self.pending.record(results)
            self.pending.end_round()
            self._settle()

    def _publish_search(self) -> None:
        search.note_last_good_pages(self.records, self.output)
        self._settle()
        search.plan_index(self.plan, self.tools.folders, self.settings, look=self.look)
        self._settle()
        self._render_pending()

    def _settle(self) -> None:
        self.planner.settle(has_readers=self.pending.has_readers)
        self._save_plan()
        self.pending.take_up()

    def _commit_round(self) -> None:
        """Whatever happens from here on, the next build knows which files we may have touched."""
        self.ownership.record.save()
        if not self.tools.folders.is_preview:
            outgrown.note(self.tools.folders, self.plan)
        if not self._saves_late:
            self.ledger.commit(self.records)

    def _render_and_write(self, jobs: list[Job]) -> Iterator[list[Result]]:
        records, ledger, tools = self.records, self.ledger, self.tools
        round_ = Round(
            tools.folders,
            self.theme,
            defers=tools.is_live,
            unbuilt={key for key in records.failed() if not records.file_of(key)},
            identity=self.identity,
            books=(ledger, self.plan),
        )
        batches, done = list(_batches(jobs)), 0
        rendered = spread(
            round_,
            batches,
            tools.workers if len(batches) > 2 else 1,
            inherits=not self.plan.is_large,
            prepare=self._commit_round,
            before_fork=ledger.close,
            after_kill=partial(remove_temporaries, self.output.folder),
        )
        for results in rendered:
            if ledger.identity() != self.identity:
                raise CacheLostError
            if self._saves_late:
                self._saves_late = False
                ledger.commit(records)
            yield results
            done += len(results)
            tools.progress("Rendering", done, len(jobs))

    def _read_outdated_again(self) -> bool:
        outdated, self.pending.outdated = self.pending.outdated, set()
        if outdated:
            self.catalogue.refresh(outdated)
            if not self.catalogue.is_filled():
                raise CacheLostError
        return bool(outdated)

    def _sweep(self) -> None:
        spared = Spared.of(self.catalogue, self.records, self.settings, self.now)
        self.report.written += sweep(self.records, self.ownership, spared, self.settings)
        self.report.removed += self.ownership.removed
        self.ownership.record.save()

    def _finish(self, *, has_changed: bool) -> None:
        report, state, summary = self.report, self.records.state, self.plan.summary
        if has_changed or report.written or report.removed:
            state.changed_at = now()
        state.ownership, state.built = self.ownership.record.stamp(), summary.serial
        state.is_whole = True
        over_limit = self._host_limit()
        if self.settings.deploy.is_set:
            self.ledger.note_changes()
        self.ledger.commit(self.records)
        report.changed_at = state.changed_at
        report.is_lagging = bool(state.unchecked) or self.ledger.is_lagging()
        report.waiting = sorted(page for due in summary.due.values() for page in due.waiting)
        report.next_due = min((due.at for due in summary.due.values()), default=None)
        problems = {*self.records.problems(), *self.catalogue.problems(), *self.theme.problems}
        report.problems += sorted(problems.union(over_limit))
        if self.settings.search and summary.search_is_stale:
            report.search_is_stale = search.is_installed()
            report.problems += [] if report.search_is_stale else [search.MISSING]

    def _host_limit(self) -> list[Problem]:
        """The check may read every file's name, so a live build waits for a change of 1%."""
        limit, count = host_of(self.settings).limit, self.records.state.files
        summary = self.plan.summary
        if not limit or count <= limit.files:
            return []
        if not self.tools.is_live or abs(count - summary.counted) * 100 > count:
            files = (file for file, _ in self.ledger.stamps())
            summary.counted, summary.over_limit = count, limit.check(files, count)
        message = summary.over_limit
        return [Problem(self.settings.output, message, warning=True)] if message else []


def _batches(jobs: list[Job]) -> Iterator[list[Job]]:
    start = load = 0
    for end, job in enumerate(jobs, 1):
        load += _RESIZE_LOAD if job.key.startswith(_RESIZING) else 1
        if load >= _BATCH or end == len(jobs):
            yield jobs[start:end]
            start, load = end, 0
