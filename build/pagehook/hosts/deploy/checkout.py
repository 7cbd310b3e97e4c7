"""What git knows of a fresh clone, which has no memory of its own."""

import shutil
from pathlib import Path

from pagehook.system.git import ask_git

_SECONDS = 60
_COMMITS = 1000
_EARLIER = 10  # commits that may be built again, in search of last good pages


def _git(folder: Path, *arguments: str) -> bytes:
    """Nothing without git, a repository, or that much history."""
    try:
        return ask_git(folder, *arguments, seconds=_SECONDS)
    except OSError:
        return b""


def commits(folder: Path) -> dict[str, int]:
    """The time of each recent commit, the checked-out one first."""
    printed = _git(folder, "rev-list", "--timestamp", f"--max-count={_COMMITS}", "HEAD")
    lines = (line.split() for line in printed.decode().splitlines())
    return {commit: int(time) for time, commit in lines}


def lost_files(folder: Path) -> dict[str, str]:
    """Those deleted by the folder's last commit or since, and git's name for each one's text."""
    last = _git(folder, "rev-list", "--max-count=1", "HEAD", "--", ".").decode().strip()
    lost: dict[str, str] = {}
    for commit in (f"{last}^", last) if last else ():
        options = ("--name-only", "--diff-filter=D", "--no-renames", "--relative", "-z")
        printed = _git(folder, "diff", *options, commit, "--", ".")
        files = filter(None, printed.decode(errors="surrogateescape").split("\0"))
        lost |= {file: f"{commit}:./{file}" for file in files}
    return lost


def text_of(folder: Path, name: str) -> bytes:
    return _git(folder, "cat-file", "blob", name)


def fetch_upstream(folder: Path) -> list[str]:
    """The files in this folder that the branch's upstream has changed since we last pulled."""
    is_shallow = _git(folder, "rev-parse", "--is-shallow-repository") == b"true\n"
    _git(folder, "fetch", "--quiet", *([f"--deepen={_EARLIER}"] if is_shallow else []))
    printed = _git(folder, "diff", "--name-only", "--relative", "-z", "HEAD...@{upstream}", "--")
    return [file for file in printed.decode(errors="replace").split("\0") if file]


def earlier_commits(folder: Path) -> list[str]:
    """Those in which the folder was other than it is now, newest first."""
    printed = _git(folder, "rev-list", f"--max-count={_EARLIER}", "HEAD", "--", ".")
    is_as_committed = not _git(folder, "status", "--porcelain", "--", ".")
    return printed.decode().split()[1 if is_as_committed else 0 :]


def export(folder: Path, commit: str, into: Path) -> None:
    archive = into / ".zip"
    ask_git(
        folder, "archive", "--format=zip", "-0", f"--output={archive}", commit, seconds=_SECONDS
    )
    shutil.unpack_archive(archive, into, "zip")
