"""A deploy, top to bottom."""

import time
from dataclasses import dataclass, field
from importlib.util import find_spec

from msgspec.structs import replace

from pagehook.content.catalogue import Progress
from pagehook.content.commands import run_command
from pagehook.content.folders import Folders
from pagehook.content.problems import SetupError
from pagehook.content.settings import Settings
from pagehook.hosts.deploy.command import COMMAND_SECONDS, CommandTarget
from pagehook.hosts.deploy.folder import FolderTarget
from pagehook.hosts.deploy.manifest import DeployError, Entry, Manifest, Snapshot
from pagehook.hosts.deploy.target import Target
from pagehook.hosts.rules import ASSETS, is_public, lines

_LARGE_SHARE = 0.25
_FEW_ARTICLES = 5  # a small site may lose this many without question
_CHECKPOINT_SECONDS = 5


@dataclass
class Changes:
    uploads: list[str] = field(default_factory=list)
    deletions: list[str] = field(default_factory=list)
    foreign: list[str] = field(default_factory=list)  # someone else's, and so left alone

    def summary(self) -> str:
        return f"{len(self.uploads):,} sent, {len(self.deletions):,} deleted"


def open_target(folders: Folders, settings: Settings, snapshot: Snapshot) -> Target:
    target = settings.deploy.target
    if settings.deploy.command:
        return CommandTarget(snapshot, folders, settings.deploy.command)
    if target.startswith("s3://"):
        if find_spec("boto3") is None:
            raise SetupError("Deploying to S3 needs Pagehook's `s3` extra.")
        from pagehook.hosts.deploy.bucket import BucketTarget

        return BucketTarget(snapshot, settings)
    if not target or ":" in target.partition("/")[0]:
        raise SetupError(
            'pagehook.toml: under [deploy], set target to "s3://bucket" or a folder, '
            "or set a command (for rsync, wrangler or netlify)."
        )
    folder = folders.destination(target, "deploy.target", folders.root / settings.output)
    return FolderTarget(snapshot, folder)


def deploy(
    folders: Folders,
    settings: Settings,
    snapshot: Snapshot,
    *,
    dry_run: bool = False,
    force: bool = False,
    everything: bool = False,
    progress: Progress = lambda phase, done, total: None,
) -> Changes:
    target = open_target(folders, settings, snapshot)
    recorded = target.read_manifest()
    manifest = Manifest.decode(recorded) if recorded else Manifest()
    deployed, wanted = manifest.files, target.wanted()
    foreign = target.foreign([file for file in wanted if file not in deployed])
    again = set(deployed) if everything else target.lost(deployed)
    unwanted = [file for file in deployed if file not in wanted]
    kept = {file for file in unwanted if snapshot.is_spared(file, deployed[file].mark)}
    changes = Changes(
        uploads=sorted(
            file
            for file, entry in wanted.items()
            if (entry != deployed.get(file) or file in again) and file not in foreign
        ),
        deletions=sorted(file for file in unwanted if file not in kept),
        foreign=sorted(foreign),
    )
    objection = target.objection(kept, recorded is None) or _large_loss(deployed, changes.deletions)
    if objection and not force:
        raise DeployError(f"nothing was deployed: {objection}. If you mean it, use deploy --force")
    if not dry_run:
        if changes.uploads or changes.deletions:
            _apply(target, manifest, wanted, changes, settings, progress)
        _purge(target, manifest, folders, settings)
    return changes


def _large_loss(deployed: dict[str, Entry], deletions: list[str]) -> str:
    lost = {deployed[file].mark for file in deletions if deployed[file].is_article}
    total = len({entry.mark for entry in deployed.values() if entry.is_article})
    if len(lost) > max(_FEW_ARTICLES, total * _LARGE_SHARE) or 1 < len(lost) == total:
        return f"it would delete pages of {len(lost):,} of the site's {total:,} articles"
    return ""


def _apply(
    target: Target,
    manifest: Manifest,
    wanted: dict[str, Entry],
    changes: Changes,
    settings: Settings,
    progress: Progress,
) -> None:
    """Record what is about to change first, so that a deploy cut off anywhere can resume."""
    files = manifest.files
    touched = changes.uploads + changes.deletions
    if settings.deploy.purge:
        # A new address too: the CDN may have cached its 404.
        stale = (file for file in touched if is_public(file) and f"{ASSETS}/" not in file)
        manifest.unpurged = sorted({*manifest.unpurged, *stale})
    for file in touched:
        files[file] = replace(wanted.get(file) or files[file], digest="")
    target.write_manifest(manifest.encode())
    saved, count = time.monotonic(), 0

    def done(file: str, digest: str | None) -> None:
        nonlocal saved, count
        if digest is None:
            del files[file]
        else:
            files[file].digest = digest
        count += 1
        progress("Deploying", count, len(touched))
        if time.monotonic() > saved + _CHECKPOINT_SECONDS:
            target.write_manifest(manifest.encode())
            saved = time.monotonic()

    try:
        target.apply(changes.uploads, changes.deletions, done)
    finally:
        if count:
            target.write_manifest(manifest.encode())


def _purge(target: Target, manifest: Manifest, folders: Folders, settings: Settings) -> None:
    if not (manifest.unpurged and settings.deploy.purge):
        return
    addresses = (
        f"/{file}".removesuffix("/index.html").removesuffix(".html") for file in manifest.unpurged
    )
    urls = lines(map(settings.url, addresses)).encode()
    run_command(settings.deploy.purge, folders.root, stdin=urls, seconds=COMMAND_SECONDS)
    manifest.unpurged = []
    target.write_manifest(manifest.encode())
