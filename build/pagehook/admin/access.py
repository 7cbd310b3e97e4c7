"""Who may use the desk. private/desk/ has a file for each invitation and each signed-in browser.

A file is named after the hash of its token, so nothing on the disk lets anyone in.
"""

import secrets
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Literal

import msgspec

from pagehook.project.folders import Folders
from pagehook.project.journal import Entry, Journal
from pagehook.project.problems import SetupError
from pagehook.system.digests import digest
from pagehook.system.durable import read_if_present, remove_durably, write_durably
from pagehook.system.locks import locked

INVITATION_HOURS = 48
SESSION_SECONDS = 30 * 24 * 3600  # since it was last used, to the nearest day
_DAY = 24 * 3600
_NAME_CHARACTERS = 80

Grant = Literal["invitation", "session"]


class Pass(msgspec.Struct, frozen=True):
    name: str
    kind: Grant
    expires: float
    is_automatic: bool = False  # the owner's first invitation, which each start may replace


class Passes:
    def __init__(self, folders: Folders) -> None:
        self._folder = folders.private / "desk"
        self._journal = Journal(folders)

    def _locked(self) -> AbstractContextManager[None]:
        """So that no session outlives a revocation by being made during it."""
        self._folder.mkdir(0o700, parents=True, exist_ok=True)
        return locked(self._folder)

    def _file(self, token: str) -> Path:
        return self._folder / f"{digest(token.encode(errors='replace'), 64)}.json"

    def _issue(self, given: Pass) -> str:
        token = secrets.token_urlsafe(32)
        write_durably(self._file(token), msgspec.json.encode(given))
        return token

    def _valid(self) -> Iterator[tuple[Path, Pass]]:
        for file in sorted(self._folder.glob("*.json")):
            if found := _read(file):
                yield file, found
            else:
                file.unlink(missing_ok=True)

    def all(self) -> list[Pass]:
        with self._locked():
            return [found for _, found in self._valid()]

    def find(self, token: str, kind: Grant) -> Pass | None:
        found = _read(self._file(token))
        return found if found and found.kind == kind else None

    def invite(self, name: str, hours: float = INVITATION_HOURS, *, by: str) -> str:
        name = " ".join(name.split())
        if not (0 < len(name) <= _NAME_CHARACTERS and name.isprintable()):
            raise SetupError(f"A name needs 1 to {_NAME_CHARACTERS} printable characters.")
        with self._locked():
            token = self._issue(Pass(name, "invitation", time.time() + hours * 3600))
        self._journal.add(Entry("desk", "invited", detail=name, by=by))
        return token

    def invite_first(self, owner: str) -> str:
        """An invitation if nobody has one or is signed in; otherwise ""."""
        with self._locked():
            passes = dict(self._valid())
            if not all(each.is_automatic for each in passes.values()):
                return ""
            for file in passes:
                remove_durably(file)
            expires = time.time() + INVITATION_HOURS * 3600
            return self._issue(Pass(owner, "invitation", expires, is_automatic=True))

    def sign_in(self, invitation: str) -> str:
        """Use it up, for the token of a session; "" if it is used, revoked or too old."""
        with self._locked():
            if not (found := self.find(invitation, "invitation")):
                return ""
            token = self._issue(Pass(found.name, "session", time.time() + SESSION_SECONDS))
            remove_durably(self._file(invitation))
        self._journal.add(Entry("desk", "signed in", by=found.name))
        return token

    def extend(self, token: str, session: Pass) -> bool:
        """Whether that was due."""
        expires = time.time() + SESSION_SECONDS
        if expires - session.expires < _DAY:
            return False
        with self._locked():
            if self.find(token, "session"):
                renewed = msgspec.structs.replace(session, expires=expires)
                write_durably(self._file(token), msgspec.json.encode(renewed))
        return True

    def sign_out(self, token: str, name: str) -> None:
        with self._locked():
            remove_durably(self._file(token))
        self._journal.add(Entry("desk", "signed out", by=name))

    def revoke(self, name: str, *, by: str) -> int:
        """How many invitations and sessions that ended. Letter case does not matter."""
        wanted = " ".join(name.split()).casefold()
        with self._locked():
            files = [file for file, found in self._valid() if found.name.casefold() == wanted]
            for file in files:
                remove_durably(file)
        if files:
            self._journal.add(Entry("desk", "revoked", detail=name, by=by))
        return len(files)


def _read(file: Path) -> Pass | None:
    with suppress(msgspec.DecodeError):
        found = msgspec.json.decode(read_if_present(file) or b"", type=Pass)
        return found if found.expires > time.time() else None
    return None
