"""The old site's folder. It is only read, and nothing outside it is."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pagehook.admin.importing.headers import Header, split_header
from pagehook.admin.importing.values import decode
from pagehook.project import limits
from pagehook.project.documents import decode_text, with_newlines
from pagehook.project.problems import ContentError, Problem, SetupError
from pagehook.system.files import why_unreadable


class SourceFolder:
    def __init__(self, root: Path, site: Path) -> None:
        self.root = root.resolve()
        self.notes: set[Problem] = set()  # what needs a person; one message, many places
        self._site = site  # the new site may have been started inside the old one

    def note(self, message: str, file: str = "", line: int = 0) -> None:
        self.notes.add(Problem(file, message, line, warning=True))

    def fail(self, file: str, error: ContentError) -> None:
        self.notes.add(Problem(file, f"Not imported: {error}", error.line))

    @contextmanager
    def reading(self, file: str, loss: str) -> Iterator[None]:
        """For a file that the import can do without: say what is lost if it is broken."""
        try:
            yield
        except ContentError as error:
            self.note(f"{loss}, since {error}", file, error.line)

    def holds(self, name: str) -> bool:
        return "\0" not in name and Path(os.path.realpath(self.root / name)).is_relative_to(
            self.root
        )

    def has_file(self, name: str) -> bool:
        return self.holds(name) and os.path.isfile(self.root / name)

    def has_folder(self, name: str) -> bool:
        return self.holds(name) and os.path.isdir(self.root / name)

    def files(
        self,
        folder: str,
        skip: Callable[[str], bool] = lambda file: False,
        *,
        follow_links: bool = False,
    ) -> Iterator[str]:
        """Every file below a folder, in order, by its name in the source."""
        if not self.holds(folder):
            self.note("Not imported: it is outside the old site's folder", folder)
        elif self.has_folder(folder):
            yield from self._walk(folder, skip, follow_links)

    def _walk(self, folder: str, skip: Callable[[str], bool], follow_links: bool) -> Iterator[str]:
        try:
            with os.scandir(self.root / folder) as found:
                entries = sorted(found, key=lambda entry: entry.name)
        except OSError as error:
            self.fail(folder, ContentError(f"it {why_unreadable(error)}"))
            return
        for entry in entries:
            name = f"{folder}/{entry.name}" if folder not in ("", ".") else entry.name
            if entry.name == ".git" or entry.path == str(self._site) or skip(name):
                continue
            if not entry.name.isprintable() and not entry.name.replace("\u3000", "").isprintable():
                self.note("Not imported: its name is not plain text", ascii(name))
            elif entry.is_symlink() and not (follow_links and self._may_follow(Path(entry.path))):
                self.note("Not imported: it is a symbolic link", name)
            elif entry.is_dir():
                yield from self._walk(name, skip, follow_links and not entry.is_symlink())
            elif entry.is_file():
                yield name

    def _may_follow(self, link: Path) -> bool:
        target = Path(os.path.realpath(link))
        return (
            target.is_relative_to(self.root)
            and os.path.exists(link)
            and not link.is_relative_to(target)
            and not any(part.startswith(".") for part in target.relative_to(self.root).parts)
        )

    def read(self, file: str, most: int = -1) -> bytes:
        try:
            with open(self.root / file, "rb") as opened:
                # Asking for the limit would allocate it, for every file.
                return opened.read(min(most, os.fstat(opened.fileno()).st_size))
        except OSError as error:
            raise ContentError(f"it {why_unreadable(error)}") from None

    def size(self, file: str) -> int:
        return os.path.getsize(self.root / file) if self.has_file(file) else 0

    def text(self, file: str) -> str:
        data = self.read(file, limits.FILE_BYTES + 1)
        if len(data) > limits.FILE_BYTES:
            raise ContentError(f"it is over {limits.FILE_BYTES // limits.MIB} MiB")
        return with_newlines(decode_text(data)).lstrip("\ufeff")  # some editors add a second one

    def data(self, file: str) -> Any:
        return decode(self.text(file), file.rpartition(".")[2].replace("yml", "yaml"))

    def settings(self, file: str) -> Any:
        """Without these, no address can be known."""
        try:
            return self.data(file)
        except ContentError as error:
            raise SetupError(str(error.problem(str(self.root / file)))) from None

    def page(self, file: str) -> tuple[Header, str, int] | None:
        """Its front matter, its text, and the line on which that starts."""
        try:
            text = self.text(file)
            header, body = split_header(text)
        except ContentError as error:
            self.fail(file, error)
            return None
        return header, body, text.count("\n") - body.count("\n") + 1
