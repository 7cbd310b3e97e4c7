"""Whether this copy of the site is behind what another copy has deployed.

An older event is plainly behind. A missing file, or an earlier text of the site's own, may also be
a deliberate deletion or undoing, and is so if this copy has been as far as that change.
"""

import math
from contextlib import suppress
from functools import cached_property

from msgspec.structs import replace

from pagehook.hosts.deploy import checkout
from pagehook.hosts.deploy.manifest import SiteCopy, SourceState
from pagehook.hosts.deploy.steps import Steps
from pagehook.hosts.deploy.target import Target

_EARLIER = 8  # digests kept for a source


class Comparison:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._folders = folders = target.folders
        self._contents = target.snapshot.contents
        self._ours = {mark: source.state for mark, source in self._contents.sources.items()}
        self._theirs = dict(target.manifest.sources)
        self._is_fresh_clone = not (target.own or folders.delivered.exists())
        self._commits = checkout.commits(folders.root) if self._is_fresh_clone else {}
        self._copy = SiteCopy(" ".join(target.place), *next(iter(self._commits.items()), ("", 0)))
        self.behind = {mark for mark, theirs in self._theirs.items() if self._lacks(mark, theirs)}

    def is_known(self, mark: str) -> bool:
        """Whether content/ still has this source, if only as a draft or under another name."""
        aliases = self._theirs[mark].aliases if mark in self._theirs else []
        return mark in self._ours or not self._successors.isdisjoint([mark, *aliases])

    @cached_property
    def _successors(self) -> set[str]:
        """The aliases of whatever a source that has gone may have become."""
        changed = (
            self._contents.aliases(source.name)
            for mark, source in self._contents.sources.items()
            if mark not in self._theirs or self._theirs[mark].digest != source.state.digest
        )
        return self._contents.drafts().union(*changed)

    def _lacks(self, mark: str, theirs: SourceState) -> bool:
        ours = self._ours.get(mark)
        if ours is None:
            differs = _matters(theirs) and not (
                mark in self._contents.deleted or self.is_known(mark)
            )
        elif ours.digest in ("", theirs.digest) or ours.event > theirs.event:
            return False
        elif ours.event < theirs.event:
            return bool(ours.event) or theirs.order > self._reached
        else:
            is_earlier = ours.digest in theirs.earlier or ours.hidden < theirs.hidden
            differs = is_earlier and (ours.is_public or theirs.is_public)
        return differs and theirs.order > self._reached

    @cached_property
    def _reached(self) -> float:
        """The order of the last deployed change that this copy has certainly had."""
        if self._follows(self._target.manifest.deployer):
            return math.inf
        orders = [0]
        for mark, theirs in self._theirs.items():
            ours = self._ours.get(mark)
            is_held = ours and ours.digest == theirs.digest and ours.digest not in theirs.earlier
            if (is_held and theirs.digest) or self._target.seen.get(mark) == theirs:
                orders.append(theirs.order)
        return max(orders)

    def _follows(self, last: SiteCopy) -> bool:
        """Whether this is the copy that deployed last, or a clone of something later."""
        if last.place and not self._target.is_copied():
            return True
        if last.commit in self._commits or 0 < last.committed_at < self._copy.committed_at:
            return True
        newest = max((state.event for state in self._theirs.values()), default="")
        return self._is_fresh_clone and any(ours.event > newest for ours in self._ours.values())

    def record(self, steps: Steps) -> None:
        """Put the states that these steps deploy into the target's record."""
        manifest = self._target.manifest
        if steps.behind:  # a stale copy's own takedowns say nothing about how far it has come
            for mark in {manifest.files[file].mark for file in steps.leaving} & self._ours.keys():
                self._note(mark, self._ours[mark])
            return
        states = self._target.seen = manifest.sources
        for mark in self.behind:  # when forced; or the copy that is ahead would now seem behind
            del states[mark]
        changed = {}
        for mark in (self._ours.keys() | states.keys()) - steps.missing:
            ours, theirs = self._ours.get(mark), states.get(mark)
            if ours and theirs and ours.digest == theirs.digest:  # a scheduled page may be due
                if (ours.is_public, ours.hidden) != (theirs.is_public, theirs.hidden):
                    states[mark] = replace(theirs, is_public=ours.is_public, hidden=ours.hidden)
            elif state := _next_state(ours, theirs):
                changed[mark] = state
        last = self.last_order(self._theirs)
        arrived = sorted(changed, key=lambda mark: (self._saved_at(mark), changed[mark].event))
        for order, mark in enumerate(arrived, last + 1):
            self._note(mark, replace(changed[mark], order=order))
        manifest.deployer = self._copy

    def last_order(self, states: dict[str, SourceState]) -> int:
        scope = self._target.snapshot.scope
        return max([scope.since.order if scope else 0, *(each.order for each in states.values())])

    def _note(self, mark: str, state: SourceState) -> None:
        states = self._target.manifest.sources
        before = states.get(mark)
        is_edit = before and before.event == state.event  # else the events tell which is older
        earlier = [*before.earlier, before.digest][-_EARLIER:] if before and is_edit else []
        source = self._contents.sources.get(mark)
        aliases = self._contents.aliases(source.name) if source else state.aliases
        states[mark] = replace(state, aliases=aliases, earlier=earlier)

    def _saved_at(self, mark: str) -> float:
        with suppress(KeyError, OSError):
            return (self._folders.content / self._contents.sources[mark].name).stat().st_mtime_ns
        return math.inf


def _matters(state: SourceState) -> bool:
    """A copy may do without what is deleted, and without another copy's own drafts."""
    return bool(state.digest and (state.event or state.is_public))


def _next_state(ours: SourceState | None, theirs: SourceState | None) -> SourceState | None:
    """What to record for a source that is new, gone or changed; None if no reader can tell."""
    if ours is None:
        if theirs and _matters(theirs):
            return replace(theirs, digest="", is_public=False, hidden=0)
        return None
    shows = not theirs or ours.is_public or theirs.is_public or ours.event != theirs.event
    return ours if ours.digest and shows else None
