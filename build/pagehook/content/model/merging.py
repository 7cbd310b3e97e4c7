"""Joining two changes to one document."""

from typing import Any

_ABSENT = object()


class OverlapError(Exception):
    """The edit and a change made meanwhile touch the same text."""


def merge(base: Any, ours: Any, theirs: Any, *, deep: bool = True, insist: bool = False) -> Any:
    """`insist` takes ours where both have changed."""
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    sides = (base, ours, theirs)
    if deep and all(isinstance(side, dict) for side in sides):
        merged = {
            key: merge(*(side.get(key, _ABSENT) for side in sides), insist=insist)
            for key in theirs | ours
        }
        return {key: value for key, value in merged.items() if value is not _ABSENT}
    if deep and all(isinstance(side, list) and len(side) == len(base) for side in sides):
        # Entries may have changed places, so one that both sides touched is never merged further.
        return [merge(*each, deep=False, insist=insist) for each in zip(*sides, strict=True)]
    if insist:
        return ours
    raise OverlapError
