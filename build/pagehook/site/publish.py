"""Deploying the site as the last build left it."""

import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from pagehook.content.catalogue import Catalogue, Progress
from pagehook.content.model.schedule import build_time
from pagehook.hosts.deploy import checkout
from pagehook.hosts.deploy.folder import has_lost_files
from pagehook.hosts.deploy.manifest import DeployError, FileState
from pagehook.hosts.deploy.run import Changes, deploy, last_bookmark
from pagehook.hosts.deploy.snapshot import BeyondScopeError, Bookmark, Snapshot
from pagehook.hosts.rules import SEARCH, is_in
from pagehook.hosts.s3 import bucket_of
from pagehook.project.folders import Folders
from pagehook.project.journal import Entry, Journal
from pagehook.project.problems import SetupError
from pagehook.project.settings import Settings, load_settings
from pagehook.site.builder import Builder
from pagehook.site.built import BuiltSite
from pagehook.site.deploy_addresses import FileAddresses
from pagehook.site.deploy_contents import ContentsReader, written_addresses
from pagehook.site.deploy_scope import ChangedPart, bookmark_of
from pagehook.site.disk.output import Output
from pagehook.site.disk.ownership_record import source_mark
from pagehook.site.disk.records import Retry
from pagehook.site.disk.spared import Spared
from pagehook.site.plan.claims import MediaCopy, Page, Static, mark_of
from pagehook.site.setting_changes import former_settings
from pagehook.system.durable import write_durably
from pagehook.system.locks import locked

Files = dict[str, FileState]


def publish(
    folders: Folders,
    settings: Settings,
    *,
    dry_run: bool = False,
    force: bool = False,
    everything: bool = False,
    look: bool = True,
    progress: Progress = lambda phase, done, total: None,
) -> Changes:
    """Compares only what has changed since the last deploy, wherever that is enough."""
    journal = Journal(folders)
    run = partial(deploy, dry_run=dry_run, force=force, everything=everything, progress=progress)
    with locked(folders.deploy_lock):
        try:
            since = None if force or everything else last_bookmark(folders, settings, look=look)
            try:
                changes = run(snapshot := take_snapshot(folders, settings, since))
            except BeyondScopeError:
                changes = run(snapshot := take_snapshot(folders, settings))
        except (DeployError, OSError) as error:
            if not dry_run:
                journal.add(Entry("deploy", "failed", detail=str(error)))
            raise
        if not dry_run:
            write_durably(folders.deployed_at, snapshot.changed_at.encode())
            journal.add(Entry("deploy", "done", detail=changes.summary()))
    return changes


def needs_mending(folders: Folders, settings: Settings) -> bool:
    """Whether files have gone from the target behind our back, so that a deploy would send them."""
    with locked(folders.deploy_lock):
        return has_lost_files(folders, settings)


def take_snapshot(folders: Folders, settings: Settings, since: Bookmark | None = None) -> Snapshot:
    """Needs no lock: a file that a running build has yet to write is kept, not deleted."""
    built, catalogue, output = BuiltSite(folders), Catalogue(folders), Output(folders, settings)
    taken_at, now = time.time_ns(), build_time()
    with built.at_one_moment(), closing(catalogue.database):
        changed_at = built.changed_at()
        if not changed_at or not catalogue.is_filled():
            raise DeployError("the site is not built yet")
        former = former_settings(folders, settings)
        addresses = FileAddresses(settings, former, output)
        bookmark = bookmark_of(built, catalogue, [settings, *former], now)
        part = since and ChangedPart(built, catalogue, settings, since, bookmark)
        cards = part.cards if part else {s: card for _, s, card in catalogue.changed_cards(0, -1)}
        files, unwritten = _outputs(built, output, addresses, part.keys if part else None)
        spared = Spared.of(catalogue, built.records, settings, now)
        reader = ContentsReader(catalogue, cards, settings, former, now)
        search_is_stale = settings.search and built.search_is_stale()
        snapshot = Snapshot(
            folders,
            settings,
            scope=part.scope() if part else None,
            bookmark=bookmark,
            changed_at=changed_at,
            taken_at=taken_at,
            files=files,
            unwritten=unwritten,
            redirects={},
            cached_at=addresses.cached_at,
            contents=reader.read(addresses.earlier_files),
            path=output.path,
            is_spared=spared.covers,
            absent=spared.sources.keys() - (state.mark for state in files.values()),
            earlier=partial(_earlier_snapshots, folders),
            awaits_search=search_is_stale and not any(is_in(SEARCH, file) for file in files),
            files_if_changed=partial(_files_if_changed, folders, output, addresses, changed_at),
        )
        if bucket_of(settings) is not None:
            written = written_addresses(
                part.cards_that_left() if part else cards.values(), settings
            )
            redirects = addresses.redirects(part.rules() if part else built.rules(), written)
            snapshot = _named_exactly(snapshot, addresses)._replace(redirects=redirects)
        return _within(snapshot, part.files) if part else snapshot


def _within(snapshot: Snapshot, files: set[str]) -> Snapshot:
    """Of any other file that came with these, not all that bears on it was read."""
    return snapshot._replace(
        files={file: state for file, state in snapshot.files.items() if file in files},
        unwritten={file: state for file, state in snapshot.unwritten.items() if file in files},
        redirects={file: to for file, to in snapshot.redirects.items() if file in files},
    )


def _named_exactly(snapshot: Snapshot, addresses: FileAddresses) -> Snapshot:
    """In a bucket, a name must tell the key."""
    names = {addresses.exact_name(file): file for file in snapshot.files}
    return snapshot._replace(
        files={name: snapshot.files[file] for name, file in names.items()},
        unwritten={addresses.exact_name(file): s for file, s in snapshot.unwritten.items()},
        path=lambda name: snapshot.path(names.get(name, name)),
    )


class _Scratch(Folders):
    def destination(self, name: str, setting: str, *others: Path) -> Path:
        return self.root / "site_output"  # the settings may name the real output by its full path


def _earlier_snapshots(folders: Folders) -> Iterator[Snapshot]:
    """A fresh clone has no last good pages, so its history is built again, as far as needed."""
    for commit in checkout.earlier_commits(folders.root):
        with TemporaryDirectory(dir=folders.cache) as folder, suppress(OSError, SetupError):
            scratch = _Scratch(Path(folder))
            checkout.export(folders.root, commit, scratch.root)
            Builder(scratch).build()
            yield take_snapshot(scratch, load_settings(scratch))


def _files_if_changed(
    folders: Folders, output: Output, addresses: FileAddresses, changed_at: str
) -> Files | None:
    built = BuiltSite(folders)
    with built.at_one_moment():
        is_whole = built.records.state.is_whole
        if is_whole and built.changed_at() == changed_at:
            return None
        written, planned = _outputs(built, output, addresses)
        return written if is_whole else planned | written


def _outputs(
    built: BuiltSite, output: Output, addresses: FileAddresses, keys: Iterable[str] | None = None
) -> tuple[Files, Files]:
    """The files that are written, and those that are only planned."""
    states, troubles = built.ledger.files(keys), built.records.troubles
    files, unwritten = {}, {}
    for key, claim in built.ledger.file_claims(keys):
        state, is_article = states.pop(key, None), isinstance(claim, Page)
        if state and state.digest:
            files[state.file] = FileState(state.digest, source_mark(state.mark), is_article)
            addresses.note(state.file, claim, is_written=True)
            continue
        # What is at the target of an image that cannot be cleaned may hold its metadata.
        is_broken = key in troubles and troubles[key].retry == Retry.NEXT_EDIT
        if not (is_broken and isinstance(claim, Static | MediaCopy)):
            file = output.stored(claim.file() or "")
            unwritten[file] = FileState("", mark_of(claim.origin() or file), is_article)
            addresses.note(file, claim, is_written=False)
    for state in states.values():  # the last good files of broken sources
        last_good = FileState(state.digest or "", source_mark(state.mark), is_article=False)
        (files if state.digest else unwritten)[state.file] = last_good
        addresses.note_last_good(state.file)
    return files, unwritten
