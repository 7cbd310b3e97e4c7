"""Many findings with one cause, as a few lines."""

import re
from collections import defaultdict
from typing import NamedTuple

from pagehook.project.problems import Problem

_CAUSES = 10  # of one kind
_OWN_ADDRESS = re.compile(r"^/\S* ")
# What differs between findings of one kind: addresses, files, names in quotes, numbers, lists.
_DETAIL = re.compile(r"""\S*[/#\d]\S*|'[^']*'|"[^"]*"|(?<=: )<.*""")


class Group(NamedTuple):
    """The findings of one kind, the most frequent cause first."""

    shown: list[list[Problem]]  # by cause
    left_out: int


def grouped(problems: list[Problem]) -> list[Group]:
    kinds: defaultdict[str, defaultdict[str, list[Problem]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for problem in problems:
        cause = _OWN_ADDRESS.sub("", problem.message)
        kinds[_DETAIL.sub("", cause[:500])][cause].append(problem)
    groups = []
    for causes in kinds.values():
        ranked = sorted(causes.values(), key=len, reverse=True)
        groups.append(Group(ranked[:_CAUSES], sum(map(len, ranked[_CAUSES:]))))
    return groups
