"""What one build hands on to the next."""

from enum import IntEnum

import msgspec

from pagehook.project.problems import Problem
from pagehook.site.plan.claims import Page
from pagehook.site.plan.plan import Plan
from pagehook.site.plan.tables import Table

NO_FILE = ""  # the digest of a file that is reserved, but not yet written


class OutputState(msgspec.Struct, gc=False):
    id: int
    file: str = ""  # set only while the file is ours
    mark: str = ""  # its line in the ownership record
    digest: str | None = None  # None if we cannot tell what is in the file
    stamp: int | None = None
    reads: str = ""  # the topics that it depends on


class Retry(IntEnum):
    """When to try a failed output again."""

    NEVER = 0  # it did not fail
    NEXT_BUILD = 1
    NEXT_LOOK = 2  # a foreign file is in the way
    NEXT_EDIT = 3  # a broken template stays broken until someone edits it


class OutputTrouble(msgspec.Struct, array_like=True):
    retry: Retry
    problems: list[Problem]


class BuildState(msgspec.Struct):
    basis: str = ""  # the settings and the catalogue that the plan was made from
    fingerprint: str = ""  # of the theme that was built last
    render_digest: str = ""  # of that theme
    ownership: str = ""  # the stamp of the ownership record, as the last whole build left it
    built: int = 0  # the catalogue's serial number that the output has reached
    changed_at: str = ""  # when the output last changed
    is_whole: bool = False  # no build is under way, or was cut short
    pending: list[str] = []  # the keys that such a build may have written
    unclaimed: set[str] = set()  # the keys of our files that nothing claims
    files: int = 0  # how many are ours
    last_id: int = 0
    unchecked: int = 0  # the outputs up to this id are still to be compared with their files


class Records(msgspec.Struct):
    plan: Plan
    outputs: Table[OutputState]
    troubles: dict[str, OutputTrouble]  # by key
    state: BuildState

    def output(self, key: str) -> OutputState:
        """Its state, to change in place."""
        output = self.outputs.get(key)
        if output is None:
            self.state.last_id += 1
            output = OutputState(self.state.last_id)
        self.outputs.set(key, output)
        return output

    def file_of(self, key: str) -> str:
        output = self.outputs.get(key)
        return output.file if output else ""

    def failed(self) -> list[str]:
        keys = [key for key, trouble in self.troubles.items() if trouble.retry]
        self.outputs.prefetch(keys)
        return keys

    def failed_sources(self) -> set[str]:
        """Where a foreign file is in the way there is no last good page, so that does not count."""
        keys = [key for key in self.failed() if self.troubles[key].retry != Retry.NEXT_LOOK]
        self.plan.slots.prefetch(keys)
        return {page.source for page in map(self.plan.winner, keys) if isinstance(page, Page)}

    def problems(self) -> set[Problem]:
        return {problem for trouble in self.troubles.values() for problem in trouble.problems}
