"""The site as the last build left it, for those who only look."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from functools import cached_property
from typing import TypeVar

from pagehook.content.catalogue import Catalogue
from pagehook.project.folders import Folders
from pagehook.project.problems import Problem
from pagehook.site.disk.ledger import Ledger
from pagehook.site.disk.records import Records
from pagehook.site.outputs.kinds import KINDS
from pagehook.site.plan import lists
from pagehook.site.plan.claims import Claim, Listing, Page, RedirectRule
from pagehook.site.reader import UNUSUAL, token

T = TypeVar("T")


class BuiltSite:
    """`winner` and `pages` follow later builds; the rest is as it was when first asked for."""

    def __init__(self, folders: Folders) -> None:
        self.ledger = Ledger(folders, KINDS)
        self.database = self.ledger.database

    @cached_property
    def records(self) -> Records:
        return self.ledger.load()

    @contextmanager
    def at_one_moment(self) -> Iterator[None]:
        """No build that runs meanwhile changes what is seen."""
        with closing(self.database):
            self.database.hold_snapshot()
            yield

    def mending(self, look: Callable[[], T]) -> T:
        """Look; if that finds the ledger damaged, look again at an empty one."""

        def afresh() -> T:
            vars(self).pop("records", None)
            return look()

        return self.database.mending(afresh)

    def winner(self, key: str) -> Claim | None:
        return self.ledger.winner(key)

    def has_failed(self, key: str) -> bool:
        trouble = self.records.troubles.get(key)
        return bool(trouble and trouble.retry)

    def problems(self) -> set[Problem]:
        return self.records.problems()

    def built_up_to(self, catalogue: Catalogue) -> int:
        """The catalogue's serial number that the output has reached."""
        state = self.records.state
        return state.built if state.basis.endswith(catalogue.identity()) else 0

    def due_sources(self, now: datetime) -> list[str]:
        """Those with a page that should have come or gone by now."""
        return self.records.plan.summary.due_sources(now)

    def changed_at(self) -> str:
        return self.records.state.changed_at

    def search_is_stale(self) -> bool:
        return self.records.plan.summary.search_is_stale

    def rules(self) -> list[RedirectRule]:
        rules = self.records.plan.first(lists.RULES)
        return [rule for rule in rules if isinstance(rule, RedirectRule)]

    def unusual(self) -> set[str]:
        """The keys of the pages that have failed, name a layout, or have more than plain text."""
        keys = self.ledger.readers_of([token(UNUSUAL)], most=self.records.state.last_id)
        return {*(keys or ()), *self.records.failed()}

    def pages(self) -> list[Page | Listing]:
        """Those that have a file of ours."""
        ours, claims = self.ledger.files(), self.ledger.file_claims()
        return [page for key, page in claims if key in ours and isinstance(page, Page | Listing)]
