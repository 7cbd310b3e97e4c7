"""Cutting each language's pages into the shards of the search index.

Pages are in order of arrival, so a new one joins the last shard, which is small. The others are
few and large, because a query loads some 35 kB for each word from every shard, whatever its size.
"""

from collections.abc import Iterable
from itertools import pairwise

import msgspec

from pagehook.site.plan import lists
from pagehook.site.plan.ordered import Member, OrderedLists
from pagehook.system.digests import digest
from pagehook.system.ranges import LAST

LARGE = 1600  # pages
_MOST_LARGE = 4  # with more, they double in size
# After them comes one shard for each of these, which grows by so many pages, and then the last.
STEPS = (12_800, 1600, 200)


class Shard(msgspec.Struct, array_like=True, frozen=True):
    lang: str
    start: str  # of the places in it
    end: str
    digest: str  # of their text

    @property
    def folder(self) -> str:
        return f"{self.lang.lower()}-{digest(self.start.encode(), 6)}"


class Published(msgspec.Struct, array_like=True):
    """A shard in the cache, as the plan has claimed its files."""

    version: str
    takedown: str  # the last one that it is known to hold no word of
    rests: bool


class SearchPlan(msgspec.Struct):
    wanted: dict[str, list[Shard]] = {}  # by language
    published: dict[str, Published] = {}  # by folder
    takedown: str = ""  # differs whenever a page may have been withdrawn
    is_stale: bool = False

    def shards(self) -> list[Shard]:
        return [shard for shards in self.wanted.values() for shard in shards]

    def follow(self, ordered: OrderedLists, lang: str, touched: Iterable[Member]) -> None:
        """Read again only the shards that hold one of these members, or have new bounds."""
        known = {(shard.start, shard.end): shard for shard in self.wanted.pop(lang, ())}
        places = [place for place, _ in touched]
        for start, end in pairwise(_bounds(ordered, lists.search(lang))):
            shard = known.get((start, end))
            if shard is None or any(start <= place < end for place in places):
                shard = Shard(lang, start, end, digest_of(members(ordered, lang, start, end)))
            self.wanted.setdefault(lang, []).append(shard)


def members(ordered: OrderedLists, lang: str, start: str, end: str) -> list[Member]:
    name = lists.search(lang)
    return ordered.span(name, ordered.position(name, start), ordered.position(name, end))


def digest_of(some: Iterable[Member]) -> str:
    return digest(msgspec.msgpack.encode(sorted(some)))


def _bounds(ordered: OrderedLists, name: str) -> list[str]:
    count, large = ordered.count(name), LARGE
    while count > large * _MOST_LARGE:
        large *= 2
    bounds = ["", *_cuts(ordered, name, "", large)]
    for step in STEPS:
        bounds += _cuts(ordered, name, bounds[-1], step)[-1:] if step < large else []
    return [*bounds, LAST] if count else []


def _cuts(ordered: OrderedLists, name: str, start: str, size: int) -> list[str]:
    """A place after every `size` pages, give or take a quarter."""
    cuts = [start]
    while (middle := ordered.position(name, cuts[-1]) + size) + size // 4 < ordered.count(name):
        ends = (
            ordered.span(name, at, at + 1)[0] for at in (middle - size // 4, middle + size // 4)
        )
        low, high = (place.partition(" ")[0] for place, _ in ends)
        cuts.append(_roundest(low, high))
    return cuts[1:]


def _roundest(low: str, high: str) -> str:
    """The octal number between these that ends in most zero bits.

    It stays the same while pages come and go around it, as a cut after so many pages would not.
    """
    first, last = int(low, 8), int(high, 8)
    zeros = max((first ^ last).bit_length() - 1, 0)
    return f"{last >> zeros << zeros:0{len(high)}o}"
