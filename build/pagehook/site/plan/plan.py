"""What the site consists of: who claims each key, and who is in which list."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Generic, TypeVar

import msgspec

from pagehook.hosts.traces import Trace
from pagehook.site.plan import lists
from pagehook.site.plan.claims import Claim, Page, Pointer, Twin, page_key
from pagehook.site.plan.ordered import Member, OrderedLists, Spine
from pagehook.site.plan.schedules import Due
from pagehook.site.plan.shards import SearchPlan
from pagehook.site.plan.tables import Table

C = TypeVar("C", bound=Claim)


class Slot(msgspec.Struct, Generic[C], array_like=True, gc=False):
    """The claim that has won a key."""

    claim: C
    owner: str
    rivals: list[tuple[str, str, C]] | None = None  # rank, owner and claim, the strongest last


class Summary(msgspec.Struct):
    """What is small enough to be loaded whole for each build."""

    serial: int = 0  # the catalogue's, as far as it is planned
    contested: set[str] = set()  # keys of pages that have rivals
    hosts: set[str] = set()  # other sites on which an article has had a name
    due: dict[str, Due] = {}  # by source
    passed: float = 0  # the last moment at which a schedule changed anything
    withdrawn: list[Trace] = []  # until the sweep has taken them out of the last good files
    outgrown: set[str] = set()  # see `Plan.has_outgrown`
    outgrown_record: str = ""  # the digest of their record in content/, as we last saw it
    counted: int = 0  # the files that there were when the host's limit was last checked
    over_limit: str = ""  # what that check said
    search: SearchPlan = msgspec.field(default_factory=SearchPlan)

    @property
    def search_is_stale(self) -> bool:
        return self.search.is_stale

    def due_sources(self, now: datetime) -> list[str]:
        return [source for source, due in self.due.items() if due.at <= now]


@dataclass
class Plan:
    summary: Summary = field(default_factory=Summary)
    slots: Table[Slot[Claim]] = field(default_factory=Table)
    owners: Table[list[str]] = field(default_factory=Table)  # the keys that each one claims
    spines: Table[Spine] = field(default_factory=Table)
    chunks: Table[list[Member]] = field(default_factory=Table)
    buckets: Table[dict[str, bool]] = field(default_factory=Table)  # is each prefix a leaf?

    def __post_init__(self) -> None:
        self.lists = OrderedLists(self.spines, self.chunks)
        self.is_large = False  # it has outgrown memory
        self.has_new_outgrown = False
        self.replaced = 0  # winning claims that have changed or gone
        # What `restate` has changed, for the planner and the build to take up.
        self.decided: dict[str, None] = {}
        self.touched: set[str] = set()
        self.moves: defaultdict[str, dict[Member, bool]] = defaultdict(dict)
        self.lost_pages: list[Page] = []

    def restate(self, claims: Mapping[str, Sequence[Claim]]) -> None:
        """Replace all the claims of these owners."""
        by_owner = {owner: {c.key(): c for c in owned} for owner, owned in claims.items()}
        self.owners.prefetch(by_owner)
        self.slots.prefetch(key for owned in by_owner.values() for key in owned)
        for owner, owned in by_owner.items():
            before, keys = self.owners.get(owner) or [], list(owned)
            for key, claim in owned.items():
                self._bid(key, owner, claim)
            if before != keys:
                self.owners.set(owner, keys or None)
                for key in before:
                    if key not in owned:
                        self._bid(key, owner, None)

    def _bid(self, key: str, owner: str, claim: Claim | None) -> None:
        old = self.slots.get(key)
        new = Slot(claim, owner) if claim else None
        if old and (old.rivals or old.owner != owner):
            bids = [*(old.rivals or ()), (old.claim.rank(), old.owner, old.claim)]
            bids = [bid for bid in bids if bid[1] != owner]
            if claim:
                insort(bids, (claim.rank(), owner, claim))
            _, winner, strongest = bids.pop()
            new = Slot(strongest, winner, bids or None)
            if key.endswith(".html"):
                (self.summary.contested.add if bids else self.summary.contested.discard)(key)
        if new != old:
            self.slots.set(key, new)
            # Even if only a rival changed: a page shows the hub that it displaces.
            self.decided[key] = None
            for slot in (old, new):
                if slot and isinstance(slot.claim, Twin):
                    self.decided[page_key(slot.claim.address)] = None
            self._note_change(key, old.claim if old else None, new.claim if new else None)

    def _note_change(self, key: str, old: Claim | None, new: Claim | None) -> None:
        if old == new:
            return
        self.replaced += old is not None
        self.touched.add(whole_topic(key))
        if (old and old.face()) != (new and new.face()):
            self.touched.add(key)
        was_in, is_in = old.memberships() if old else [], new.memberships() if new else []
        looks_alike = old and new and old.listed_as() == new.listed_as()
        for name, place in was_in:
            if not (looks_alike and (name, place) in is_in):
                self.moves[name][place, key] = False
        for name, place in is_in:
            if not (looks_alike and (name, place) in was_in):
                self.moves[name][place, key] = True
        if isinstance(old, Page):
            self.lost_pages.append(old)
        if isinstance(new, Pointer) and (host := new.host()) not in self.summary.hosts:
            self.summary.hosts.add(host)
            self.touched.add(host_topic(host))
        if new is None:
            self.restate({yield_owner(key): []})

    def has_outgrown(self, name: str, count: int, capacity: int) -> bool:
        """Whether a list ever needed more pages than one. It keeps them, for their addresses."""
        if count > capacity and name not in self.summary.outgrown:
            self.summary.outgrown.add(name)
            self.has_new_outgrown = True
        return name in self.summary.outgrown

    def touch_around(self, name: str, places: set[str]) -> None:
        """Wake those that show the neighbours of these places, or the list's end if it has one."""
        self.touched.update(
            lists.neighbours_topic(name, neighbour)
            for place in places
            for neighbour, _ in self.lists.around(name, place, lists.NEIGHBOURS)
        )
        from_end = self.lists.count(name) - self.lists.position(name, max(places))
        self.touched.update(lists.end_topic(name, n) for n in lists.ENDS if n >= from_end)

    def trim(self) -> None:
        """Bound the memory of a large plan, which is then read back as it is needed."""
        if self.slots.trim():
            self.is_large = True
            self.chunks.forget()
        self.owners.trim()

    def winner(self, key: str) -> Claim | None:
        slot = self.slots.get(key)
        return slot.claim if slot else None

    def losers(self, key: str) -> list[Claim]:
        """The strongest first."""
        slot = self.slots.get(key)
        return [claim for _, _, claim in reversed(slot.rivals or ())] if slot else []

    def winners(self, members: Iterable[Member]) -> list[Claim]:
        keys = [key for _, key in members]
        self.trim()  # one batch of archives may list much of the site
        self.slots.prefetch(keys)
        return [slot.claim for slot in map(self.slots.get, keys) if slot]

    def places(self, name: str, prefix: str) -> list[str]:
        """Those with this prefix, last first."""
        if self.is_large:
            self.chunks.forget()  # one batch of sitemaps may list the whole site
        return [place for place, _ in self.lists.last(name, prefix=prefix)]

    def first(self, name: str, count: int | None = None) -> list[Claim]:
        return self.winners(self.lists.span(name, 0, count or self.lists.count(name)))

    def last(self, name: str, count: int | None = None, prefix: str = "") -> list[Claim]:
        return self.winners(self.lists.last(name, count, prefix))


def yield_owner(key: str) -> str:
    """The owner of the claims that rendering an output made."""
    return f"output:{key}"


def host_topic(host: str) -> str:
    return f"host:{host}"


def whole_topic(key: str) -> str:
    """Any change of a claim. Its key alone stands for a change of its face."""
    return f"all:{key}"
