"""What a build did."""

from datetime import datetime

import msgspec

from pagehook.project.problems import Problem
from pagehook.site.plan.schedules import Waiting


class Report(msgspec.Struct):
    rendered: int = 0  # article pages and listings
    written: int = 0
    removed: int = 0
    seconds: float = 0
    problems: list[Problem] = []
    deferred: set[str] = set()  # sources that a live build left to prepare
    changed_at: str = ""  # when the output last changed
    is_lagging: bool = False  # pages to bring up to date, or files to check, await the next build
    search_is_stale: bool = False
    waiting: list[Waiting] = []
    next_due: datetime | None = None  # when a page next comes or goes with no edit

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if not problem.warning]

    def figures(self) -> dict[str, object]:
        counts = {"rendered": self.rendered, "written": self.written, "removed": self.removed}
        return {**counts, "errors": len(self.errors), "seconds": round(self.seconds, 3)}

    def summary(self) -> str:
        errors = f", {counted(len(self.errors), 'error')}" if self.errors else ""
        return (
            f"Rendered {counted(self.rendered, 'page')}, wrote {counted(self.written, 'file')}, "
            f"removed {self.removed:,} in {self.seconds:.2f} s{errors}"
        )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
