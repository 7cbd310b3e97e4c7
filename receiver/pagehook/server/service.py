"""Everything that `serve` runs, and how one part's news reaches the next."""

from typing import Protocol

from pagehook.content.documents import Document
from pagehook.content.folders import Folders
from pagehook.content.journal import Entry
from pagehook.protocol.receiver import Answer, Receiver
from pagehook.server.chore import Chore
from pagehook.server.covers import CoverFetcher
from pagehook.server.deployer import Deployer
from pagehook.server.live import LiveBuilder
from pagehook.server.notifier import Notifier
from pagehook.server.watcher import Watcher
from pagehook.site.results import Report

_STALLED_SECONDS = 900


class _Part(Protocol):
    def start(self) -> None: ...
    def stop(self) -> None: ...


class Service:
    def __init__(self, folders: Folders, *, build: bool = True) -> None:
        self.receiver = Receiver(folders)
        settings = self.receiver.settings
        self.builder = LiveBuilder(folders, self._built, self._build_failed) if build else None
        self._build_trouble: str | None = None  # until the first build
        self._covers = CoverFetcher(self.receiver.store, settings, self._nudge_builder)
        self._notifier = Notifier(folders, settings)
        self._deployer = Deployer(folders, settings, self._notifier)
        watcher = Watcher(folders, self._edited)
        parts = (self.builder, watcher, self._covers, self._notifier, self._deployer)
        self._parts: list[_Part] = [part for part in parts if part]

    def start(self) -> None:
        self.receiver.start_scan()
        for part in self._parts:
            part.start()

    def stop(self) -> None:
        for part in reversed(self._parts):
            part.stop()

    def answered(self, answer: Answer, *, has_cover: bool = False) -> None:
        if answer.changed:
            self._nudge_builder()
        if has_cover:
            self._covers.nudge()
        if answer.noticed:
            self._notifier.nudge()

    def _nudge_builder(self, look: bool = False) -> None:
        if self.builder:
            self.builder.nudge(look)

    def _edited(self, look: bool) -> None:
        self._nudge_builder(look)
        if look:
            self._covers.nudge()

    def _built(self, report: Report) -> None:
        self._deployer.built(report)
        if errors := report.errors:
            self._build_failed("\n".join(map(str, errors[:20])))
        elif self._build_trouble != "":
            self._build_trouble = ""
            self.receiver.journal.add(Entry("build", "done"))
            self._notifier.all_clear("build")

    def _build_failed(self, reason: str) -> None:
        if reason != self._build_trouble:
            self._build_trouble = reason
            self.receiver.journal.add(Entry("build", "failed", detail=reason))
        self._notifier.trouble("build", reason, f"The build is failing: {reason}")

    def health(self) -> Document:
        """States and durations only: this is public."""
        builder = self.builder
        has_errors = builder is not None and any(not p.warning for p in builder.problems)
        parts = {
            "build": _health(builder.chore if builder else None, has_errors),
            "deploy": _health(self._deployer.chore if builder and self._deployer.is_on else None),
        }
        working = all(part["state"] in ("ok", "busy", "off") for part in parts.values())
        return {"status": "ok" if working else "degraded", **parts}


def _health(chore: Chore | None, has_errors: bool = False) -> Document:
    if chore is None:
        return {"state": "off"}
    behind = chore.behind_seconds
    state = "stalled" if behind > _STALLED_SECONDS else "busy" if behind else "ok"
    state = "failing" if chore.failures or has_errors else state
    return {"state": state, "behind_seconds": round(behind, 1)}
