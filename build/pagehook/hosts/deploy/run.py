"""A deploy, top to bottom: load, compare, guard, scrub, send, purge."""

import time
from importlib.util import find_spec

from msgspec.structs import replace

from pagehook.content.catalogue import Progress
from pagehook.hosts import is_public
from pagehook.hosts.deploy.command import COMMAND_SECONDS, CommandTarget
from pagehook.hosts.deploy.folder import FolderTarget, has_lost_files
from pagehook.hosts.deploy.guards import guard, held_back
from pagehook.hosts.deploy.manifest import Manifest
from pagehook.hosts.deploy.own_record import OwnRecord
from pagehook.hosts.deploy.scrubbing import scrub_kept
from pagehook.hosts.deploy.snapshot import BeyondScopeError, Bookmark, Snapshot
from pagehook.hosts.deploy.staleness import Comparison
from pagehook.hosts.deploy.steps import Steps, differences
from pagehook.hosts.deploy.target import Changes as Changes
from pagehook.hosts.deploy.target import Target
from pagehook.hosts.rules import ASSETS, IMAGES, is_in, lines
from pagehook.hosts.s3 import bucket_of
from pagehook.project.folders import Folders
from pagehook.project.problems import SetupError
from pagehook.project.settings import Settings
from pagehook.system.commands import run_command

_CHECKPOINT_SECONDS = 5


def last_bookmark(folders: Folders, settings: Settings, *, look: bool) -> Bookmark | None:
    """`look` for files that have gone from a folder, which takes time in step with the site."""
    bookmark = OwnRecord(folders, settings).bookmark()
    return None if bookmark and look and has_lost_files(folders, settings) else bookmark


def deploy(
    snapshot: Snapshot,
    *,
    dry_run: bool = False,
    force: bool = False,
    everything: bool = False,
    progress: Progress = lambda phase, done, total: None,
) -> Changes:
    """Even a deploy that is refused takes down what was withdrawn, where the target allows."""
    target = _target_of(snapshot)
    target.load()
    comparison = Comparison(target)
    steps = differences(target, comparison.is_known, everything=everything)
    if snapshot.scope and _is_unusual(target, steps, comparison):
        raise BeyondScopeError
    if not force:
        steps = guard(target, steps, comparison.behind, dry_run=dry_run)
    scrub_kept(target, steps)
    if dry_run:
        return steps.changes()
    comparison.record(steps)
    bookmark = None
    try:
        _send(target, steps, progress)
        _purge(target)
        if not (steps.objection or steps.kept):
            bookmark = _bookmark(target, comparison)
    finally:
        target.save(bookmark)
    if steps.objection:
        raise held_back(steps)
    return steps.changes()


def _is_unusual(target: Target, steps: Steps, comparison: Comparison) -> bool:
    """The guards and the scrubbing need to know of every source."""
    vanished = {target.manifest.files[file].mark for file in steps.unasked}
    return bool(target.is_copied() or comparison.behind or steps.kept or len(vanished) > 1)


def _bookmark(target: Target, comparison: Comparison) -> Bookmark:
    manifest, snapshot = target.manifest, target.snapshot
    left = Manifest(target.wanted).since(Manifest(manifest.files))
    unsent = sorted({*left.files, *left.gone_files, *snapshot.unwritten})
    return replace(snapshot.bookmark, unsent=unsent, order=comparison.last_order(manifest.sources))


def _target_of(snapshot: Snapshot) -> Target:
    target = snapshot.settings.deploy.target
    if snapshot.settings.deploy.command:
        return CommandTarget(snapshot)
    if bucket_of(snapshot.settings) is not None:
        if find_spec("boto3") is None:
            raise SetupError("Deploying to S3 needs Pagehook's `s3` extra.")
        from pagehook.hosts.deploy.bucket import BucketTarget

        return BucketTarget(snapshot)
    if not target or ":" in target.partition("/")[0]:
        raise SetupError(
            'pagehook.toml: under [deploy], set target to "s3://bucket" or a folder, '
            "or set a command (for rsync, wrangler or netlify)."
        )
    return FolderTarget(snapshot)


def _send(target: Target, steps: Steps, progress: Progress) -> None:
    """Record what is about to change first, so that a deploy cut off anywhere can resume."""
    manifest, changes = target.manifest, steps.changes()
    files, touched = manifest.files, changes.uploads + changes.deletions
    if target.settings.deploy.purge:
        manifest.unpurged = sorted({*manifest.unpurged, *_cached(changes)})
    outcomes = {f: files[f] if f in steps.kept else target.wanted[f] for f in changes.uploads}
    for file in touched:
        # An article's page counts as there until it is known to be gone.
        is_article = file in files and files[file].is_article
        pending = files[file] if is_article else outcomes.get(file) or files[file]
        files[file] = replace(pending, digest="")
    saved_at = time.monotonic()
    for count, (file, digest) in enumerate(target.apply(changes, steps.kept), 1):
        if digest is None:
            del files[file]
        elif digest:
            files[file] = replace(outcomes[file], digest=digest)
        progress("Deploying", count, len(touched))
        if time.monotonic() > saved_at + _CHECKPOINT_SECONDS:
            target.save()
            saved_at = time.monotonic()
    manifest.scrubbed = steps.scrub_signature


def _cached(changes: Changes) -> list[str]:
    """What a CDN may go on serving. That includes the 404 of a new address."""
    touched = changes.uploads + changes.deletions
    images = [f for f in changes.deletions if is_in(f"{ASSETS}/covers", f) or is_in(IMAGES, f)]
    return images + [file for file in touched if is_public(file) and not is_in(ASSETS, file)]


def _purge(target: Target) -> None:
    manifest, settings = target.manifest, target.settings
    if manifest.unpurged and (command := settings.deploy.purge):
        addresses = dict.fromkeys(
            a for f in manifest.unpurged for a in target.snapshot.cached_at(f)
        )
        urls = lines(map(settings.url, addresses)).encode()
        run_command(command, target.folders.root, stdin=urls, seconds=COMMAND_SECONDS)
    manifest.unpurged = []
