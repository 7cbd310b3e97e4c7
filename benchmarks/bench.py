"""A scratch folder with the sites under test, and the table of results."""

import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks import corpus, hugo
from benchmarks.processes import PAGEHOOK, timed

BUILD = (PAGEHOOK, "build")
PAGES = 15_000
NEW = 10_000_000  # article numbers that no corpus reaches


class Bench:
    def __init__(self, work: Path, runs: int) -> None:
        self.work = work
        self.runs = runs
        self.corpus = corpus.Corpus()
        self.hugo_cold = 0.0
        self.cold = 0.0

    def fresh(self, name: str, fill: Callable[[Path], object]) -> Path:
        root = self.work / name
        self.discard(root)
        fill(root)
        time.sleep(2)  # a build reads very new files twice, in case they change within a tick
        return root

    def site(self, pages: int) -> Path:
        articles = -(-pages // len(self.corpus.languages))
        return self.fresh("site", lambda root: corpus.write_site(root, self.corpus, articles))

    def hugo_site(self, pages: int) -> Path:
        articles = pages // len(self.corpus.languages)
        return self.fresh("hugo", lambda root: hugo.write_site(root, self.corpus, articles))

    def discard(self, *paths: Path) -> None:
        """Move aside: ext4 is slow to make files just after deleting many."""
        (self.work / "trash").mkdir(parents=True, exist_ok=True)
        for path in filter(Path.exists, paths):
            path.rename(Path(tempfile.mkdtemp(dir=self.work / "trash")) / path.name)

    def empty_trash(self) -> None:
        shutil.rmtree(self.work / "trash", ignore_errors=True)

    def make_cold(self, root: Path) -> Path:
        self.discard(*(root / name for name in (".pagehook", "site_output", "public", "resources")))
        return root

    def cold_build(self, root: Path) -> float:
        return timed(BUILD, self.make_cold(root))

    def alternating(self, *measures: Callable[[int], float]) -> list[float]:
        rounds = [[measure(run) for measure in measures] for run in range(self.runs)]
        return [median(column) for column in zip(*rounds, strict=True)]


def duration(seconds: float) -> str:
    return (
        f"{seconds * 1000:.{0 if seconds > 0.01 else 1}f} ms" if seconds < 1 else f"{seconds:.1f} s"
    )


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
