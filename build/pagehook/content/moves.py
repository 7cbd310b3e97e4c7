"""Noticing that an edit has taken an address away, so that content/.moves/ can redirect it.

The last card knows where an article was, but the cache may be gone. So the addresses that no
delivery vouches for are also written to an address book, a line for each change.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from pagehook.content.model.article import Camel, Location, distinct
from pagehook.content.model.bookkeeping import FORMAT
from pagehook.content.model.cards import ArticleCard, decode_card
from pagehook.content.model.page_names import page_path
from pagehook.content.model.schedule import build_time
from pagehook.content.page_settings import zone_of
from pagehook.content.readings import Reading, read_source
from pagehook.content.sources import moves_file, read_moves, source_of, write_moves
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError
from pagehook.system.durable import read_if_present
from pagehook.system.files import stamp_of


class _Line(Camel, omit_defaults=False):
    source: str
    id: str
    addresses: list[Location]
    format: int = FORMAT


_decode_line = msgspec.json.Decoder(_Line).decode


class _Volume:
    """One file of the book. A source's last line counts."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._stamp: int | None = None
        self._unwritten: list[_Line] = []
        self.lines: dict[str, _Line] = {}

    def _stamp_now(self) -> int:
        with suppress(OSError):
            return stamp_of(os.stat(self._path))
        return 0

    def load(self) -> None:
        stamp = self._stamp_now()
        if stamp != self._stamp or self._unwritten:
            self._stamp, self._unwritten, self.lines = stamp, [], self.read()

    def read(self) -> dict[str, _Line]:
        lines = {}
        with suppress(OSError):
            for text in (read_if_present(self._path) or b"").splitlines():
                with suppress(ValueError):  # cut off by a crash, or a merge's conflict marker
                    if (line := _decode_line(text)).format == FORMAT:
                        lines[line.source] = line
        return lines

    def note(self, line: _Line) -> None:
        if self.lines.get(line.source) != line:
            self.lines[line.source] = line
            self._unwritten.append(line)

    def save(self) -> None:
        if not self._unwritten:
            return
        with suppress(OSError):  # a read-only copy of the site still builds
            self._path.parent.mkdir(exist_ok=True)
            with self._path.open("a+b") as file:
                file.seek(max(file.tell() - 1, 0))
                if file.read(1) not in (b"", b"\n"):
                    file.write(b"\n")
                file.write(msgspec.json.Encoder().encode_lines(self._unwritten))
            self._stamp, self._unwritten = self._stamp_now(), []


class AddressBook:
    """Used inside the catalogue's transactions, which keep other writers out."""

    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self._private = _Volume(folders.private / "addresses.jsonl")
        # Only what a file's name does not tell goes into content/, to survive a clone.
        self._shared = _Volume(folders.content / ".addresses.jsonl")

    def sources(self) -> list[str]:
        listed = self._private.read() | self._shared.read()
        return [name for name in listed if source_of(name) == name and ".." not in name.split("/")]

    @contextmanager
    def opened(self) -> Iterator[None]:
        self._private.load()
        self._shared.load()
        yield
        self._private.save()
        self._shared.save()

    def take_over(self, articles: Iterable[tuple[str, str, list[Location]]]) -> None:
        """Note the source, id and locations of articles from before there was a book."""
        with self.opened():
            for source, article_id, locations in articles:
                if source not in self._private.lines:
                    self._private.note(_Line(source, article_id, locations))

    def follow(self, old_card: bytes | None, reading: Reading) -> Reading:
        """Note where the article is, and where it no longer is. That may change its reading."""
        source = reading.source
        lines = [v.lines[source] for v in (self._private, self._shared) if source in v.lines]
        is_noted = bool(lines) or reading.by_hand
        old = decode_card(old_card) if old_card and old_card != reading.card else None
        new = decode_card(reading.card) if reading.card and (is_noted or old) else None
        if not isinstance(new, ArticleCard):
            return reading
        earlier = [location for line in lines if line.id == new.id for location in line.addresses]
        if isinstance(old, ArticleCard) and old.id == new.id:
            earlier += self._public_locations(old)
        kept = {_place(location) for location in new.locations() + new.former}
        if left := [location for location in earlier if _place(location) not in kept]:
            try:
                moves = read_moves(self._folders, source, new.id)
                moves.addresses = distinct(moves.addresses + left)
                write_moves(self._folders, source, moves)
            except (OSError, ContentError):
                reading.settled = False  # the book keeps it for another try
                return reading
            reading = read_source(self._folders, source, {*reading.files, moves_file(source)})
        if is_noted:
            self._note(source, new)
            # One that waits for its date is read again at each scan, until it can be noted.
            reading.settled &= not self._is_waiting(new)
        return reading

    def _note(self, source: str, card: ArticleCard) -> None:
        if public := self._public_locations(card):
            line = _Line(source, card.id, public)
            self._private.note(line)
            is_renamed = source.startswith("pages/") and any(
                location.path != page_path(source).rstrip("/") for location in public
            )
            if is_renamed or source in self._shared.lines:
                self._shared.note(line)

    def _public_locations(self, card: ArticleCard) -> list[Location]:
        zone = zone_of(self._folders) if any(e.schedule for e in card.editions) else ""
        return [edition.location for edition in card.public_editions(build_time(), zone)]

    def _is_waiting(self, card: ArticleCard) -> bool:
        starts = (e.schedule.start(zone_of(self._folders)) for e in card.editions if e.schedule)
        return card.live and any(start and start > build_time() for start in starts)


def _place(location: Location) -> tuple[str, str, str]:
    is_prefixed = location.translated and not location.whole
    return location.path, location.lang if is_prefixed else "", location.ending
