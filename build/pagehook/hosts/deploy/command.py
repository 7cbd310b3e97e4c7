"""The owner's own command: wrangler, netlify, rsync, a server's reload."""

import tempfile
from collections.abc import Collection
from pathlib import Path

import msgspec

from pagehook.content.commands import run_command
from pagehook.content.digests import digest
from pagehook.content.durable import read_if_present, write_durably
from pagehook.content.folders import Folders
from pagehook.content.settings import Command
from pagehook.hosts.deploy.manifest import Snapshot
from pagehook.hosts.deploy.target import Done, Target
from pagehook.hosts.rules import HOST_CONFIG, lines

COMMAND_SECONDS = 3600


class CommandTarget(Target):
    def __init__(self, snapshot: Snapshot, folders: Folders, command: Command) -> None:
        super().__init__(snapshot)
        self._root = folders.root
        self._command = command
        # Another command may send to another place, so it starts with everything.
        self._manifest = folders.private / f"deployed-{digest(msgspec.json.encode(command), 8)}.gz"

    def read_manifest(self) -> bytes | None:
        return read_if_present(self._manifest)

    def write_manifest(self, data: bytes) -> None:
        write_durably(self._manifest, data)

    def objection(self, kept: Collection[str], is_first: bool) -> str:
        absent = any(not Path(self.snapshot.path(file)).exists() for file in kept)
        if absent or (is_first and self.snapshot.is_incomplete):
            return (
                "the output lacks pages whose sources are broken, and a command that mirrors the "
                "output would remove them from the site"
            )
        return ""

    def apply(self, uploads: list[str], deletions: list[str], done: Done) -> None:
        config_changed = any(file.startswith(HOST_CONFIG) for file in uploads + deletions)
        variables = {
            "PAGEHOOK_OUTPUT": self.snapshot.path("").rstrip("/"),
            "PAGEHOOK_HOST_CONFIG_CHANGED": "1" * config_changed,
        }
        with tempfile.TemporaryDirectory() as folder:
            for name, files in (("PAGEHOOK_CHANGED", uploads), ("PAGEHOOK_REMOVED", deletions)):
                listed = lines(file for file in files if not file.startswith(HOST_CONFIG))
                Path(folder, name).write_text(listed, "utf-8")
                variables[name] = f"{folder}/{name}"
            run_command(self._command, self._root, variables=variables, seconds=COMMAND_SECONDS)
        for file in uploads:
            done(file, self.snapshot.files[file].digest)
        for file in deletions:
            done(file, None)
