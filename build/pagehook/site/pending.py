"""The outputs that wait to be rendered, and what their results change in the records."""

from collections.abc import Iterable, Sequence

import msgspec

from pagehook.project.problems import Problem
from pagehook.site.disk.ledger import Ledger
from pagehook.site.disk.ownership import Ownership
from pagehook.site.disk.records import OutputTrouble, Records, Retry
from pagehook.site.plan.buckets import SHAPE_TOPIC
from pagehook.site.plan.claims import Claim, Turn, Twin
from pagehook.site.plan.lists import END_TOPIC, LIST_TOPIC
from pagehook.site.plan.plan import yield_owner
from pagehook.site.reader import token
from pagehook.site.render import Job, Result
from pagehook.site.report import Report
from pagehook.system.workers import batched

_AT_ONCE = 5000  # rows of a large plan
_FEW = 200  # outputs that a change wakes; any more lag behind the pages that did change
_MANY_TIMES = 50  # new outputs for each old one, past which the old are all rendered again
_OVERVIEWS = (LIST_TOPIC, END_TOPIC, SHAPE_TOPIC)  # what hubs, feeds and indexes read
_EDITED = (
    "was edited in the output folder, which every build overwrites; "
    "put your own files in templates/static/"
)


class _Queued(msgspec.Struct, gc=False):
    """Enough of a claim to begin a round with: a large plan has forgotten the rest by then."""

    turn: Turn
    order: str
    file: str
    origin: str


class Pending:
    def __init__(
        self, ledger: Ledger, records: Records, ownership: Ownership, report: Report
    ) -> None:
        self._ledger = ledger
        self._records = records
        self._plan = records.plan
        self._ownership = ownership
        self._report = report
        self._waiting: dict[str, _Queued] = {}
        self._yields: dict[str, list[Claim]] = {}
        self.has_readers = records.plan.slots.reads_through  # a new plan has none
        self.is_lagging = ledger.is_lagging()
        self.catch_up: int | None = None  # how many lagging outputs to render; None is all
        self.outdated: set[str] = set()  # files that changed since their cards were made

    def take_up(self) -> None:
        """Queue what the plan has decided, and every output that read something which changed."""
        plan = self._plan
        keys, topics, plan.decided, plan.touched = plan.decided, plan.touched, {}, set()
        plan.lost_pages = []
        woken = self._wake(topics) if self.has_readers else set()
        self.add([*(key for key in woken if key not in keys and key not in self._waiting), *keys])

    def wake_all_if_few(self) -> None:
        """Beside very many new outputs, that is quicker than finding out which need it."""
        if self.has_readers and self._records.state.last_id * _MANY_TIMES < len(self._waiting):
            self.add(self._ledger.readers())
            self.has_readers = False

    def _wake(self, topics: set[str]) -> set[str]:
        ledger = self._ledger
        if (readers := ledger.readers_of(map(token, topics), _FEW)) is not None:
            return readers
        ledger.note_lagging(map(token, topics))
        self.is_lagging = True
        overviews = (token(topic) for topic in topics if topic.startswith(_OVERVIEWS))
        return {key for topic in overviews for key in ledger.readers_of([topic], _FEW) or ()}

    def add(self, keys: Iterable[str]) -> None:
        for some in batched(list(keys), _AT_ONCE):
            self._plan.trim()
            self._plan.slots.prefetch(some)
            for key in some:
                claim = self._plan.winner(key)
                if claim is None or isinstance(claim, Twin):
                    self._drop(key)
                elif turn := claim.turn():
                    file = claim.file() or ""
                    self._waiting[key] = _Queued(turn, claim.order(), file, claim.origin())
                    self._records.state.unclaimed.discard(key)

    def _drop(self, key: str) -> None:
        records = self._records
        self._waiting.pop(key, None)
        records.troubles.pop(key, None)
        if records.outputs.get(key):
            output = records.output(key)
            self._ledger.index_reads([(output.id, output.reads, "")])
            output.reads = ""
            self._ledger.save_outputs(records.outputs, [key])
            records.state.unclaimed.add(key)

    def next_round(self) -> list[Job]:
        """Take the outputs whose turn has come, and make their files ours."""
        records, waiting = self._records, self._waiting
        if self.is_lagging and not waiting and self.catch_up != 0:
            self.add(self._ledger.take_lagging(self.catch_up))
            self.is_lagging = self._ledger.is_lagging()
            self.catch_up = None if self.catch_up is None else 0
        records.state.pending = list(waiting)
        last = max(Turn.LATER, min((queued.turn for queued in waiting.values()), default=0))
        orders = {key: f"{q.turn:d}{q.order}" for key, q in waiting.items() if q.turn <= last}
        keys = sorted(orders, key=orders.__getitem__)
        records.outputs.prefetch(keys)
        return [self._job(key, waiting.pop(key)) for key in keys]

    def _job(self, key: str, queued: _Queued) -> Job:
        self._records.troubles.pop(key, None)
        output = self._ownership.reserve(key, queued.file, queued.origin)
        return Job(key, queued.turn, bool(output.file), digest=output.digest, stamp=output.stamp)

    def record(self, results: Sequence[Result]) -> None:
        records, reads = self._records, []
        records.outputs.prefetch(result.key for result in results)
        self._plan.owners.prefetch(yield_owner(result.key) for result in results)
        for result in results:
            output = records.output(result.key)
            if result.reads != output.reads:
                reads.append((output.id, output.reads, result.reads))
                output.reads = result.reads
            if result.written:
                self._record_file(result)
                output.digest, output.stamp = result.written.digest, result.written.stamp
            if result.notes or result.retry:
                self._record_trouble(result)
            claims, owner = result.notes.claims if result.notes else [], yield_owner(result.key)
            if not result.retry and (claims or self._plan.owners.get(owner)):
                self._yields[owner] = claims
        self._ledger.index_reads(reads)
        if self.is_lagging:
            self._ledger.drop_lagging(records.output(result.key).id for result in results)
        self._ledger.save_outputs(records.outputs, (result.key for result in results))
        self.has_readers = True

    def _record_file(self, result: Result) -> None:
        report, written = self._report, result.written
        if not self._records.file_of(result.key) and (claim := self._plan.winner(result.key)):
            # A file that we did not know as ours turned out to be identical.
            self._ownership.reserve(
                result.key, claim.file() or "", claim.origin(), even_if_present=True
            )
        report.rendered += result.is_page
        if written and written.changed:
            report.written += 1
            if written.rescued:
                report.problems.append(Problem(written.rescued, _EDITED, warning=True))

    def _record_trouble(self, result: Result) -> None:
        retry, problems = result.retry or Retry.NEVER, []
        if result.retry:
            self._ownership.release_unwritten(result.key)
        if notes := result.notes:
            self.outdated.update(notes.outdated)
            self._report.deferred.update(notes.deferred)
            retry = Retry.NEXT_BUILD if notes.outdated or notes.deferred else retry
            problems = notes.problems
        if retry or problems:
            self._records.troubles[result.key] = OutputTrouble(retry, problems)

    def end_round(self) -> None:
        """New claims change the plan, so they have waited until now."""
        yields, self._yields = self._yields, {}
        self._plan.restate(yields)
