"""Deploying the site as the last build left it."""

from typing import Any

from filelock import FileLock

from pagehook.content.addresses import page_file
from pagehook.content.catalogue import Catalogue
from pagehook.content.durable import write_durably
from pagehook.content.folders import Folders
from pagehook.content.journal import Entry as Event
from pagehook.content.journal import Journal
from pagehook.content.settings import Settings
from pagehook.hosts.deploy.manifest import DeployError, Entry, Snapshot
from pagehook.hosts.deploy.run import Changes, deploy
from pagehook.site import lists
from pagehook.site.claims import Page, Rule, decode_claim, file_key, mark_of
from pagehook.site.ledger import Ledger
from pagehook.site.output import Output
from pagehook.site.ownership import Spared, source_mark


def take_snapshot(folders: Folders, settings: Settings) -> Snapshot:
    """Needs no lock: a file that a running build has yet to write is kept, not deleted."""
    ledger, catalogue = Ledger(folders), Catalogue(folders)
    ledger.run("BEGIN")
    edition = ledger.recall("edition")
    if edition is None or not catalogue.is_filled():
        raise DeployError("the site is not built yet")
    files, unwritten, marks = {}, set(), set()
    for key, file, digest, line, data in ledger.run(
        "SELECT key, file, digest, mark, claim FROM outputs WHERE key BETWEEN '/' AND '0'"
    ):
        if digest and file:
            is_article = (
                file.endswith(".html") and bool(data) and isinstance(decode_claim(data), Page)
            )
            files[file] = Entry(digest, source_mark(line), is_article)
            marks.add(source_mark(line))
        else:
            unwritten.add(key)
    broken = catalogue.broken().keys() | ledger.failed_sources()
    spared = Spared(broken, search=settings.search and ledger.search_is_stale())
    rules = [rule for rule in ledger.first(lists.RULES) if isinstance(rule, Rule) and rule.location]
    ledger.close()
    catalogue.database.close()
    return Snapshot(
        edition,
        files,
        redirects={page_file(rule.address): rule.location for rule in rules},
        path=Output(folders, settings).path,
        is_spared=lambda file, mark: file_key(file) in unwritten or spared.covers(file, mark),
        is_incomplete=any(mark_of(source) not in marks for source in broken),
    )


def publish(
    folders: Folders, settings: Settings, *, dry_run: bool = False, **options: Any
) -> Changes:
    journal = Journal(folders)
    with FileLock(folders.deploy_lock):
        try:
            snapshot = take_snapshot(folders, settings)
            changes = deploy(folders, settings, snapshot, dry_run=dry_run, **options)
        except (DeployError, OSError) as error:
            if not dry_run:
                journal.add(Event("deploy", "failed", detail=str(error)))
            raise
        if not dry_run:
            write_durably(folders.deployed_edition, snapshot.edition.encode())
            journal.add(Event("deploy", "done", detail=changes.summary()))
    return changes
