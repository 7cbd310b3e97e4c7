"""What happened, for `pagehook status`: one line of JSON per event in private/log/."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from pagehook.project.folders import Folders
from pagehook.system.clock import now

_MONTHS_KEPT = 13
_BLOCK_BYTES = 64 * 1024


class Entry(msgspec.Struct, omit_defaults=True):
    event: str
    outcome: str
    time: str = msgspec.field(default_factory=now)
    status: int = 0
    article: str = ""
    path: str = ""
    delivery: str = ""
    detail: str = ""
    kept: str = ""  # where the body of a refused delivery is
    by: str = ""  # the person who did it
    sender: str = ""  # unless it is AutoPSEO

    @property
    def is_command(self) -> bool:
        return "." in self.event

    @property
    def is_over_an_edit(self) -> bool:
        """A conflict with a correction, and not over an address."""
        return self.outcome == "conflict" and "(content/" not in self.detail

    def summary(self) -> str:
        subject, by = self.path or self.article, self.by and f"by {self.by}"
        words = (
            self.sender and f"{self.sender}:",
            self.event,
            subject,
            self.status or "",
            self.outcome,
            by,
        )
        line = " ".join(str(word) for word in words if word)
        return f"{line}: {self.detail}" if self.detail else line


def _blocks_from_end(path: Path) -> Iterator[bytes]:
    """Of whole lines. A busy month is too large to hold in memory."""
    with path.open("rb") as file:
        end = path.stat().st_size
        for near in reversed(range(0, end, _BLOCK_BYTES)):
            file.seek(near)
            start = near + len(file.readline()) if near else 0
            if start < end:
                yield file.read(end - start)
                end = start


class Journal:
    def __init__(self, folders: Folders) -> None:
        self._folder = folders.private / "log"

    def _months(self) -> list[Path]:
        return sorted(self._folder.glob("*.jsonl"), reverse=True)

    def add(self, entry: Entry) -> bool:
        """Whether it was written. No lock and no error: a full disk must not fail a ping."""
        with suppress(OSError):
            line, descriptor = msgspec.json.encode(entry) + b"\n", self._open(entry.time[:7])
            try:
                if (written := os.write(descriptor, line)) == len(line):
                    return True
                # Half a line would spoil the next one too.
                os.ftruncate(descriptor, os.lseek(descriptor, -written, os.SEEK_CUR))
            finally:
                os.close(descriptor)
        return False

    def _open(self, month: str) -> int:
        path, flags = f"{self._folder}/{month}.jsonl", os.O_WRONLY | os.O_APPEND
        with suppress(FileNotFoundError):
            return os.open(path, flags)
        self._folder.mkdir(parents=True, exist_ok=True)
        for old in self._months()[_MONTHS_KEPT - 1 :]:
            old.unlink()
        return os.open(path, flags | os.O_CREAT, 0o666)

    def newest_first(self, containing: str = "") -> Iterator[Entry]:
        needle = msgspec.json.encode(containing)[1:-1]
        decoder = msgspec.json.Decoder(Entry)
        for month in self._months():
            for block in _blocks_from_end(month):
                for line in reversed(block.splitlines() if needle in block else []):
                    if needle in line:
                        with suppress(msgspec.DecodeError, UnicodeDecodeError):  # cut by a crash
                            yield decoder.decode(line)

    def last_contact(self, sender: str = "") -> Entry | None:
        """A sender's last ping or command."""
        own = (entry for entry in self.newest_first(sender) if entry.sender == sender)
        return next((entry for entry in own if entry.event == "ping" or entry.is_command), None)

    def last(self, event: str) -> Entry | None:
        return next((entry for entry in self.newest_first(event) if entry.event == event), None)

    def trouble(self, part: str) -> Entry | None:
        """The failure of a part, such as the backup, unless that has worked since."""
        last = self.last(part)
        return last if last and last.outcome == "failed" else None

    def note_trouble(self, part: str, reason: str) -> bool:
        """Make this the last word on a part; "" means that it works. False if that failed."""
        try:
            known = self.trouble(part)
        except OSError:
            return False
        entry = Entry(part, "failed" if reason else "mended", detail=reason)
        return (known.detail if known else "") == reason or self.add(entry)
