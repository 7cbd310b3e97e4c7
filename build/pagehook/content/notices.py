"""Things the owner should hear of, kept in private/notices/ until `notify` has taken them."""

from contextlib import suppress
from pathlib import Path

import msgspec

from pagehook.content.dates import now
from pagehook.content.digests import digest
from pagehook.content.documents import Document
from pagehook.content.durable import write_durably
from pagehook.content.folders import Folders


class Notices:
    def __init__(self, folders: Folders) -> None:
        self._folder = folders.private / "notices"

    def post(self, kind: str, subject: str, fields: Document) -> None:
        """Queue a notice, unless one of this kind and subject was posted before."""
        file = self._folder / f"{kind}-{digest(subject.encode(), 16)}.json"
        with suppress(OSError):
            if not file.exists() and not file.with_suffix(".told").exists():
                notice = {"time": now()} | fields | {"kind": kind}
                write_durably(file, msgspec.json.encode(notice) + b"\n")

    def resolve(self, kind: str) -> None:
        """The trouble is over, so its return will be news again."""
        with suppress(OSError):
            for file in self._folder.glob(f"{kind}-*.told"):
                file.unlink()

    def waiting(self) -> list[Path]:
        return sorted(self._folder.glob("*.json"), key=lambda file: file.stat().st_mtime_ns)

    def mark_told(self, file: Path) -> None:
        file.replace(file.with_suffix(".told"))
