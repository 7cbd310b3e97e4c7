"""Telling a file that `git stash` took away from one that its owner deleted."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from pagehook.system.git import ask_git

_GIT_SECONDS = 3


def was_stashed(content: Path, file: str, *, since_ns: int) -> bool:
    """Whether a stash that was made after that time holds this new file."""
    real = content.resolve()
    with suppress(OSError):
        if any((folder / ".git").exists() for folder in (real, *real.parents)):
            changed_ns = _git_path(real, "logs/refs/stash").stat().st_mtime_ns
            stashes = _stashes(real, changed_ns) if changed_ns >= since_ns else {}
            return any(file in _new_files(real, s) for s in stashes if stashes[s] >= since_ns)
    return False


@lru_cache(maxsize=2)
def _git_path(content: Path, name: str) -> Path:
    return content / _git(content, "rev-parse", "--git-path", name).rstrip("\n")


@lru_cache(maxsize=1)
def _stashes(content: Path, changed_ns: int) -> dict[str, int]:
    """When each was made. Git counts whole seconds, but a commit's own file knows better."""
    made = {}
    for line in _git(content, "stash", "list", "--format=%H %ct").splitlines():
        commit, seconds = line.split()
        loose = _git_path(content, "objects") / commit[:2] / commit[2:]
        made[commit] = loose.stat().st_mtime_ns if loose.exists() else int(seconds) * 10**9
    return made


@lru_cache(maxsize=16)
def _new_files(content: Path, stash: str) -> frozenset[str]:
    """A stash has one commit for staged files and one for untracked ones."""
    names = ("--format=", "--name-only", "-z", "--relative")
    added = ("--root", "--no-renames", "--diff-filter=A")
    return frozenset(_git(content, "log", *names, *added, f"{stash}^-", "--").split("\0"))


def _git(folder: Path, *arguments: str) -> str:
    return os.fsdecode(ask_git(folder, *arguments, seconds=_GIT_SECONDS))
