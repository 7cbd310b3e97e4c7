"""Sorted lists in chunks, so that a change or a look-up costs the same however long they grow."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping
from itertools import compress
from operator import itemgetter

import msgspec

from pagehook.site.plan.tables import Table
from pagehook.system.ranges import LAST

Member = tuple[str, str]  # its place in the list, and the key of its claim

_CHUNK = 200


class Spine(msgspec.Struct, array_like=True):
    """The chunks of one list, in order."""

    firsts: list[Member] = []
    sizes: list[int] = []
    names: list[str] = []
    made: int = 0  # chunks ever made, so that each gets a name of its own


_EMPTY = Spine()


class OrderedLists:
    def __init__(self, spines: Table[Spine], chunks: Table[list[Member]]) -> None:
        self._spines = spines
        self._chunks = chunks

    def update(self, name: str, changes: Mapping[Member, bool]) -> None:
        """Add the members that map to True, and remove the others."""
        spine = self._spines.get(name) or Spine()
        added = defaultdict[int, list[Member]](list)  # for each chunk that changes
        if spine.firsts[1:]:
            for member, is_in in changes.items():
                added[bisect_right(spine.firsts, member, 1) - 1] += [member] if is_in else []
        elif changes:
            added[0] += compress(changes, changes.values())
        for index, members in sorted(added.items(), reverse=True):
            if spine.names:
                members += (member for member in self._chunk(spine, index) if member not in changes)
                self._chunks.set(spine.names[index], None)
            members.sort(key=itemgetter(0))  # strings compare much faster than pairs
            members.sort()
            count = max(1, len(members) // _CHUNK) if members else 0
            pieces = [
                members[n * len(members) // count : (n + 1) * len(members) // count]
                for n in range(count)
            ]
            names = [f"{spine.made + n}|{name}" for n in range(count)]
            spine.made += count
            spine.firsts[index : index + 1] = [piece[0] for piece in pieces]
            spine.sizes[index : index + 1] = map(len, pieces)
            spine.names[index : index + 1] = names
            for chunk_name, piece in zip(names, pieces, strict=True):
                self._chunks.set(chunk_name, piece)
        self._spines.set(name, spine if spine.names else None)

    def _chunk(self, spine: Spine, index: int) -> list[Member]:
        return self._chunks.get(spine.names[index]) or []

    def position(self, name: str, place: str) -> int:
        """How many members come before a place."""
        spine = self._spines.get(name) or _EMPTY
        index = bisect_left(spine.firsts, (place,)) - 1
        if index < 0 or place == LAST:
            return 0 if index < 0 else sum(spine.sizes)
        return sum(spine.sizes[:index]) + bisect_left(self._chunk(spine, index), (place,))

    def count(self, name: str, prefix: str = "") -> int:
        return self.position(name, prefix + LAST) - self.position(name, prefix)

    def span(self, name: str, start: int, stop: int) -> list[Member]:
        spine, members = self._spines.get(name) or _EMPTY, []
        for index, size in enumerate(spine.sizes):
            if stop <= 0:
                break
            if start < size:
                members += self._chunk(spine, index)[max(start, 0) : stop]
            start, stop = start - size, stop - size
        return members

    def last(self, name: str, count: int | None = None, prefix: str = "") -> list[Member]:
        """The last members whose places have this prefix, last first."""
        start, stop = self.position(name, prefix), self.position(name, prefix + LAST)
        return self.span(name, max(start, stop - count) if count else start, stop)[::-1]

    def around(self, name: str, place: str, count: int) -> list[Member]:
        """So many members on each side of a place, whether or not one has it."""
        spine = self._spines.get(name) or _EMPTY
        if index := bisect_left(spine.firsts, (place,)):
            chunk = self._chunk(spine, index - 1)
            at = bisect_left(chunk, (place,))
            if count <= at < len(chunk) - count and chunk[at][0] == place != chunk[at + 1][0]:
                return chunk[at - count : at] + chunk[at + 1 : at + count + 1]  # as for most
        position = self.position(name, place)
        members = self.span(name, position - count, position + count + 1)
        others = [member for member in members if member[0] != place]
        return others[: min(position, count) + count]
