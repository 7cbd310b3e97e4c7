"""The owner's own command: wrangler, netlify, rsync, a server's reload."""

import os
import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path

from msgspec.structs import replace

from pagehook.hosts.deploy import checkout
from pagehook.hosts.deploy.copies import Copies
from pagehook.hosts.deploy.guards import lacking
from pagehook.hosts.deploy.manifest import VERSION, Manifest
from pagehook.hosts.deploy.snapshot import BeyondScopeError, Snapshot
from pagehook.hosts.deploy.target import Changes, Outcomes, Target
from pagehook.hosts.rules import HOST_CONFIG, is_shared_asset, lines
from pagehook.system.commands import run_command
from pagehook.system.digests import digest

COMMAND_SECONDS = 3600
_CLOCK_TICK_NS = 20_000_000  # a file's time may lag the clock by this much


class CommandTarget(Target):
    """Its only record is the private one."""

    mirrors = True

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot)
        self._output = Path(snapshot.path(""))
        self._copies = Copies(self.folders, self._output)

    def load(self) -> None:
        """Without a record, or after a run that a build overtook, assume the most was sent."""
        snapshot, self._saved = self.snapshot, self.own
        self._are_copies_whole = self.own is not None and self._copies.is_begun()
        has_received = self.folders.delivered.exists()
        manifest = self.manifest = replace((self.own or Manifest()).copy(), version=VERSION)
        self._is_a_copy = has_received and self.is_copied()
        if snapshot.scope and (self._is_in_doubt() or not self._are_copies_whole):
            raise BeyondScopeError
        self._copies.take_back(built=snapshot.files)
        self._unpulled = [] if has_received else checkout.fetch_upstream(self.folders.content)
        if self._is_in_doubt():
            since = 0 if self._is_a_copy else manifest.unsettled_since
            for file, state in snapshot.files.items():
                if not since or _changed_at(snapshot.path(file)) >= since:
                    manifest.files[file] = replace(manifest.files.get(file, state), digest="")
            manifest.files = snapshot.contents.leftovers(since) | manifest.files
        self._absent = self._recall_last_good() if self.own is None else set()

    def _recall_last_good(self) -> set[str]:
        """Copy what the site must keep from earlier commits. Returns the marks still absent."""
        snapshot, files, absent = self.snapshot, self.manifest.files, self.snapshot.absent
        lost = {s.mark for f, s in files.items() if s.is_article and f not in snapshot.files}
        for earlier in snapshot.earlier() if absent or lost else ():
            for file in _in_output(earlier.files.keys() - snapshot.files.keys()):
                state = earlier.files[file]
                is_missed = state.mark in absent or state.mark in lost or file in snapshot.unwritten
                if (is_missed or is_shared_asset(file)) and self._copies.read(file) is None:
                    self._copies.add(Path(earlier.path("")), file)
                    files[file] = state
                elif (file, state.mark) in snapshot.contents.hidden_pages:
                    files[file] = state  # so that it counts as a takedown
            absent, lost = absent & earlier.absent, lost - earlier.contents.sources.keys()
            if not (absent or lost):
                break
        return absent

    def _is_in_doubt(self) -> bool:
        return self.own is None or self.own.unsettled_since > 0 or self._is_a_copy

    def fetch(self, file: str) -> bytes | None:
        return self._copies.read(file) or b""

    def objection(self, kept: Collection[str]) -> str:
        files = self.manifest.files
        if self._unpulled:
            return lacking([f"git's newer content/{file}" for file in self._unpulled])
        if self._is_a_copy:
            return (
                "this is a copy of the folder that receives deliveries, so it lacks any that came "
                "since it was made, and a command cannot tell what the site has"
            )
        sent = _in_output(file for file in kept if files[file].digest or files[file].is_article)
        if self._absent or not all(map(self._copies.has, sent)):
            return (
                "the output lacks pages whose sources are broken, and a command that mirrors the "
                "output would remove them from the site"
            )
        return "content/ has no articles" if self.own is None and self._looks_emptied() else ""

    def _looks_emptied(self) -> bool:
        """A new site is empty too, but it is where it was made or served, and had no article."""
        is_original = self.folders.env.exists() or self.folders.local_url.exists()
        had_articles = (self.folders.content / "articles").exists()
        return not self.snapshot.contents.sources and (had_articles or not is_original)

    def apply(self, changes: Changes, kept: Collection[str]) -> Outcomes:
        if not (changes.uploads or changes.deletions or self._is_in_doubt()):
            return
        files, copies, manifest = self.snapshot.files, self._copies, self.manifest
        begun_at = self.snapshot.taken_at - _CLOCK_TICK_NS
        manifest.unsettled_since = manifest.unsettled_since or begun_at
        self.save()
        new = files.keys() & changes.uploads if self._are_copies_whole else files
        copies.update(_in_output(new), changes.deletions, self.scrubbed)
        try:
            with copies.lending(_in_output(kept)):
                self._run(changes)
            for file in changes.uploads:
                yield file, files[file].digest if file in files else digest(self.scrubbed[file])
            yield from dict.fromkeys(changes.deletions).items()
            for file in _in_output(kept):
                if not copies.has(file):  # so the site may have lost it
                    manifest.files[file] = replace(manifest.files[file], digest="")
        finally:
            later = self.snapshot.files_if_changed()
            if later:
                for file in later.keys() - self._whole_manifest().files.keys():
                    manifest.files[file] = replace(later[file], digest="")
        manifest.unsettled_since = 0 if later is None else begun_at

    def _run(self, changes: Changes) -> None:
        touched = changes.uploads + changes.deletions
        variables = {
            "PAGEHOOK_OUTPUT": str(self._output),
            "PAGEHOOK_HOST_CONFIG_CHANGED": "" if _in_output(touched) == touched else "1",
        }
        lists = {"PAGEHOOK_CHANGED": changes.uploads, "PAGEHOOK_REMOVED": changes.deletions}
        with tempfile.TemporaryDirectory() as folder:
            for name, files in lists.items():
                Path(folder, name).write_text(lines(_in_output(files)), "utf-8")
                variables[name] = f"{folder}/{name}"
            command, root = self.settings.deploy.command, self.folders.root
            run_command(command, root, variables=variables, seconds=COMMAND_SECONDS)


def _in_output(files: Iterable[str]) -> list[str]:
    return [file for file in files if not file.startswith(HOST_CONFIG)]


def _changed_at(path: str) -> float:
    try:
        return os.stat(path).st_mtime_ns
    except FileNotFoundError:
        return float("inf")
