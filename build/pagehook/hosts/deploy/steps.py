"""What a deploy sends, deletes and keeps."""

from collections.abc import Callable
from dataclasses import dataclass, field

from pagehook.hosts.deploy.manifest import UNKNOWN
from pagehook.hosts.deploy.target import Changes, Target
from pagehook.hosts.rules import SEARCH, is_in


@dataclass
class Steps:
    uploads: set[str]
    deletions: set[str]
    kept: set[str]  # there, and staying, though not as in the output
    leaving: set[str]  # articles' pages, deleted or overwritten
    unasked: set[str] = field(default_factory=set)  # those of them whose source has just vanished
    foreign: set[str] = field(default_factory=set)
    objection: str = ""  # why a guard lets only takedowns pass
    missing: set[str] = field(default_factory=set)  # the marks that the loss guard holds on to
    behind: set[str] = field(default_factory=set)  # the marks in which a stale copy is behind
    scrub_signature: str = ""

    @property
    def takedowns(self) -> set[str]:
        return self.leaving - self.unasked

    def keep(self, files: set[str]) -> None:
        self.kept |= files
        self.deletions -= files
        self.leaving -= files

    def delete(self, files: set[str]) -> None:
        self.kept -= files
        self.deletions |= files

    def changes(self) -> Changes:
        return Changes(sorted(self.uploads), sorted(self.deletions), sorted(self.foreign))


def differences(target: Target, is_known: Callable[[str], bool], *, everything: bool) -> Steps:
    """What would make the target equal the output."""
    deployed, wanted = target.manifest.files, target.wanted
    foreign = target.foreign(wanted.keys() - deployed.keys())
    again = deployed.keys() if everything else target.lost()
    uploads = {f for f, state in wanted.items() if state != deployed.get(f) or f in again} - foreign
    unwanted = deployed.keys() - wanted.keys()
    kept = {file for file in unwanted if _is_spared(target, file)}
    deletions = unwanted - kept
    leaving = {file for file in deletions if deployed[file].is_article}
    leaving.update(filter(target.is_hidden, uploads & deployed.keys()))
    unasked = {file for file in leaving if not is_known(deployed[file].mark)}
    steps = Steps(uploads, deletions, kept, leaving, unasked=unasked, foreign=foreign)
    if target.snapshot.awaits_search and not (leaving or target.mirrors):
        steps.keep({file for file in deletions if is_in(SEARCH, file)})
    return steps


def _is_spared(target: Target, file: str) -> bool:
    snapshot, state = target.snapshot, target.manifest.files[file]
    if state.mark.startswith(UNKNOWN) and state.is_article and snapshot.absent:
        return True  # it may be a broken source's
    planned = snapshot.unwritten.get(file)
    # What failed to take a withdrawn page's place is no reason to keep that page.
    is_awaited = planned is not None and (planned.is_article or not state.is_article)
    return (is_awaited or snapshot.is_spared(file, state.mark)) and not target.is_hidden(file)
