"""Rows that set a figure beside its goal."""

from benchmarks.bench import duration, row

HEADER = ("Work", "Pagehook", "Beside", "Ratio", "Goal", "")


def goal(work: str, ours: str, beside: str, ratio: str, target: str, met: bool) -> None:
    row(work, ours, beside, ratio, target, "met" if met else "**missed**")


def times_hugo(work: str, ours: float, theirs: float, least: int) -> None:
    ratio = theirs / ours
    goal(
        work,
        duration(ours),
        f"Hugo {duration(theirs)}",
        f"{ratio:.2f}x",
        f"{least}x",
        ratio >= least,
    )


def within(work: str, ours: float, name: str, other: float, most: float) -> None:
    beside, ratio = f"{name} {duration(other)}", ours / other
    goal(work, duration(ours), beside, f"{ratio:.2f}x the time", f"at most {most}x", ratio <= most)
