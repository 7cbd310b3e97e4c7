"""Knowing our files at a target again, when its record of them is lost."""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from html import unescape

from pagehook.hosts import stored_pages
from pagehook.hosts.deploy.manifest import FIRST_MANIFEST_FILE, MANIFEST_FILE, UNKNOWN, FileState
from pagehook.hosts.deploy.snapshot import Snapshot
from pagehook.hosts.recognition import (
    FRAME,
    canonical_of,
    is_in_our_folders,
    is_made_here,
    may_be_made_here,
)
from pagehook.hosts.traces import referred_to
from pagehook.project.addresses import bare, bare_address_of_file, parent_of
from pagehook.system.digests import digest
from pagehook.system.durable import read_if_present

_ARTICLE = b'<meta property="og:type" content="article">'
_FRAME = FRAME.encode()
_OPENING = re.compile(rb".*?\w.*?</(?:title|h1)>", re.DOTALL)


class Recovery:
    def __init__(
        self, snapshot: Snapshot, listing: list[str], remembered: dict[str, FileState]
    ) -> None:
        """`remembered` is from a private copy of the record, which may be out of date."""
        self._listing = listing
        self._snapshot = snapshot
        self._settings = settings = snapshot.settings
        self._is_lost = bool(remembered) or any(is_in_our_folders(f, settings) for f in listing)
        self._remembered = remembered
        self._planned = snapshot.unwritten | snapshot.files
        hidden = snapshot.contents.hidden_pages
        self._hidden = {file: (mark, title) for (file, mark), title in hidden.items()}

    def candidates(self) -> list[str]:
        """The files that are worth a look: few, at a target with no sign that we were there."""
        settings, listing = self._settings, self._listing
        records = (f"/{MANIFEST_FILE}", f"/{FIRST_MANIFEST_FILE}")
        other_sites = tuple(f"{f.rpartition('/')[0]}/" for f in listing if f.endswith(records))
        files = [
            file
            for file in listing
            if file in self._remembered
            or (may_be_made_here(file, settings) and not file.startswith(other_sites))
        ]
        if self._is_lost:
            return files
        return [file for file in files if file in self._planned or file in self._hidden]

    def ours(self, fetched: Iterable[tuple[str, bytes | None]]) -> dict[str, FileState]:
        """Those of the candidates that are ours, and the files from content/ that they refer to."""
        found: dict[str, FileState] = {}
        attached: dict[str, FileState] = {}
        listed = self._snapshot.contents.attachments.intersection(self._listing)
        attachments = {bare_address_of_file(file): file for file in listed}
        for file, data in fetched:
            if data is not None and (state := self._state(file, data)):
                found[file] = state
                if file.endswith(".html"):
                    addresses = referred_to(data.decode(errors="replace"), self._settings)
                    names = (attachments[address] for address in addresses & attachments.keys())
                    attached |= dict.fromkeys(names, FileState("", state.mark, is_article=False))
        return attached | found

    def _state(self, file: str, data: bytes) -> FileState | None:
        """None if it is someone else's."""
        found, remembered = digest(data), self._remembered.get(file)
        if remembered and remembered.digest == found:
            return remembered
        mark, title = self._hidden.get(file, (UNKNOWN + digest(os.fsencode(file), 16), ""))
        is_hidden = _shows(data, [title])
        if not self._is_ours(file, data, is_hidden):
            return None
        planned = self._planned.get(self._successor(file))
        if planned and (planned.digest == found or not is_hidden):
            return FileState(found, planned.mark, planned.is_article)
        return FileState(found, mark, is_article=is_hidden or _ARTICLE in data)

    def _is_ours(self, file: str, data: bytes, is_hidden: bool) -> bool:
        is_page = file.endswith(".html") and not is_in_our_folders(file, self._settings)
        if is_made_here(file, data, self._settings):
            borrows_our_styles = b"stylesheet" in data and _FRAME not in data
            return not (is_page and borrows_our_styles and self._has_bundled_frame)
        if not (is_page and self._is_lost):
            return False
        if self._has_bundled_frame:  # its canonical may be another page, if its author said so
            theirs, ours = (
                canonical_of(d.decode(errors="replace")) for d in (data, self._built(file))
            )
            home = self._settings.url(bare_address_of_file(file))
            is_elsewhere = any(bare(url) != bare(home) for url in ours)
            return _FRAME in data and (is_hidden or (is_elsewhere and theirs == ours))
        # An own theme may bear none of our signs.
        if opening := _OPENING.match(self._built(file)):
            return is_hidden or data.startswith(opening[0])
        titles = (title for _, title in self._hidden.values())
        return is_hidden or (file in self._former_lists and _shows(data, titles))

    @cached_property
    def _former_lists(self) -> set[str]:
        return self._snapshot.contents.leftovers(0).keys() - self._hidden.keys()

    def _successor(self, file: str) -> str:
        """The file itself, unless its page has left it for that of another style."""
        if file in self._planned or not file.endswith(".html"):
            return file
        names = stored_pages(bare_address_of_file(file), self._settings) & self._planned.keys()
        return max(sorted(names), key=lambda name: self._planned[name].is_article, default=file)

    def _built(self, file: str) -> bytes:
        file = self._successor(file)
        is_built = file in self._snapshot.files
        return (is_built and read_if_present(self._snapshot.path(file))) or b""

    @cached_property
    def _has_bundled_frame(self) -> bool:
        """Whether the site's pages, going by an article and a hub, bear our signs."""
        files = self._snapshot.files
        article = next((file for file, state in files.items() if state.is_article), "")
        hub = parent_of(bare_address_of_file(article))
        hubs = {*stored_pages(hub, self._settings), "index.html"} & files.keys()
        samples = {file: self._built(file) for file in (article, *hubs)}
        return bool(article) and all(
            _FRAME in data and (file == article or is_made_here(file, data, self._settings))
            for file, data in samples.items()
        )


def _shows(page: bytes, titles: Iterable[str]) -> bool:
    text = unescape(page.decode(errors="replace"))
    return any(title and title in text for title in titles)
