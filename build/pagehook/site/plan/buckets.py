"""Splitting a long list into buckets that keep their members as others come and go.

A bucket is a prefix of its members' places. One that grows too full splits by the next digit,
so the buckets depend only on the members, and a change stays inside its own bucket.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

import msgspec

from pagehook.site.plan.claims import Claim
from pagehook.site.plan.plan import Plan
from pagehook.system.ranges import LAST

SHAPE_TOPIC = "shape:"


def bucket_topic(name: str, prefix: str) -> str:
    return f"bucket:{name}:{prefix}"


def shape_topic(name: str, prefix: str) -> str:
    """Which buckets there are below a prefix."""
    return f"{SHAPE_TOPIC}{name}:{prefix}"


class Buckets(msgspec.Struct, frozen=True):
    """How one list is split."""

    capacity: Callable[[str], int]  # of the bucket with this prefix
    child_length: Callable[[int], int]  # of the prefixes below one of this length
    claims: Callable[[str, bool], list[Claim]]  # for a prefix, and whether it is a leaf
    stays_split: bool = False  # readers may have kept the addresses of its parts

    def settle(self, plan: Plan, name: str, touched: Iterable[str]) -> dict[str, list[Claim]]:
        """Follow a change at these places, and return the claims of each bucket that changed."""
        before = plan.buckets.get(name) or {}
        shape = dict(before)

        def visit(prefix: str, places: Iterable[str]) -> None:
            count, was_leaf = plan.lists.count(name, prefix), shape.get(prefix)
            is_leaf = count <= self.capacity(prefix)
            if self.stays_split and count:
                is_leaf = not plan.has_outgrown(f"{name}|{prefix}", count, self.capacity(prefix))
            if was_leaf is False and is_leaf:
                for below in [other for other in shape if other.startswith(prefix)]:
                    del shape[below]
            if not count:
                shape.pop(prefix, None)
                return
            shape[prefix] = is_leaf
            length = self.child_length(len(prefix))
            if is_leaf:
                plan.touched.add(bucket_topic(name, prefix))
            elif was_leaf is False:
                by_child = defaultdict(list)
                for place in places:
                    by_child[place[:length]].append(place)
                for child, its_places in by_child.items():
                    visit(child, its_places)
            else:
                for child in _children(plan, name, prefix, length):
                    visit(child, ())

        visit("", touched)
        changed = sorted({prefix for prefix, _ in before.items() ^ shape.items()})
        if changed:
            plan.buckets.set(name, shape or None)
        plan.touched.update(shape_topic(name, p[:n]) for p in changed for n in range(len(p) + 1))
        return {
            bucket_topic(name, prefix): self.claims(prefix, shape[prefix])
            if prefix in shape
            else []
            for prefix in changed
        }


def _children(plan: Plan, name: str, prefix: str, length: int) -> Iterator[str]:
    position, end = (plan.lists.position(name, place) for place in (prefix, prefix + LAST))
    while position < end:
        [(place, _)] = plan.lists.span(name, position, position + 1)
        yield place[:length]
        position = plan.lists.position(name, place[:length] + LAST)
