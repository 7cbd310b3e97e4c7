"""Removing the files that nothing claims, and every trace of them from those that stay."""

from contextlib import suppress

from pagehook.hosts.traces import Trace, scrub
from pagehook.project.addresses import bare_address_of_file, page_files
from pagehook.project.settings import Settings
from pagehook.site.disk.output import Output
from pagehook.site.disk.ownership import Ownership
from pagehook.site.disk.ownership_record import source_mark
from pagehook.site.disk.records import OutputState, Records
from pagehook.site.disk.spared import Spared
from pagehook.site.plan.claims import Html, file_key


def sweep(records: Records, ownership: Ownership, spared: Spared, settings: Settings) -> int:
    """Returns how many last good files had to be rewritten."""
    withdrawn, records.plan.summary.withdrawn = records.plan.summary.withdrawn, []
    records.outputs.prefetch(records.state.unclaimed)
    going = {
        key: output.file
        for key in records.state.unclaimed
        if not (output := records.output(key)).file
        or not spared.covers(output.file, source_mark(output.mark))
    }
    records.state.unclaimed -= going.keys()
    addresses = (bare_address_of_file(file) for file in going.values() if file)
    removed = [address for address in addresses if not _is_respelt(records, address)]
    traces, rewritten = [*withdrawn, Trace(removed, [])], 0
    for key in (*records.state.unclaimed, *records.failed()) if withdrawn or removed else ():
        if file := records.file_of(key):
            data = ownership.output.read(file)
            if (scrubbed := scrub(file, data, traces, settings)) == data:
                continue
            if scrubbed and _rewrite(ownership.output, records.output(key), scrubbed):
                rewritten += 1
            else:
                ownership.release(key)
    for key in going:
        ownership.release(key)
        records.outputs.set(key, None)
    return rewritten


def _is_respelt(records: Records, address: str) -> bool:
    """Then its page has only moved to the file of another style."""
    return any(isinstance(records.plan.winner(file_key(f)), Html) for f in page_files(address))


def _rewrite(output: Output, state: OutputState, data: bytes) -> bool:
    with suppress(OSError):  # on a full disk, the page can only go
        written = output.write(state.file, data)
        state.digest, state.stamp = written.digest, written.stamp
        return True
    return False
