"""Taking what is withdrawn out of the files that stay at a target, though the output lacks them."""

import re
from collections.abc import Iterator
from html import unescape

import msgspec

from pagehook.hosts import stored_pages
from pagehook.hosts.deploy.steps import Steps
from pagehook.hosts.deploy.target import Target
from pagehook.hosts.rules import ASSETS
from pagehook.hosts.traces import SCRUBBED, Trace, scrub
from pagehook.project.addresses import bare_address_of_file
from pagehook.system.digests import digest

_COVER = re.compile(rf"{ASSETS}/covers/([0-9a-f]+)-")
_HEADING = re.compile(r"<h1\b[^>]*>(.*?)</h1>", re.DOTALL)


def _cover_of(file: str) -> str:
    found = _COVER.search(file)
    return found[1] if found else ""


def scrub_kept(target: Target, steps: Steps) -> None:
    """Add the scrubbing to the steps, and keep just the covers that the kept pages still show."""
    if not steps.kept:
        return
    traces = _hidden_traces(target, steps)
    covers = {f for f in steps.kept | steps.deletions if _cover_of(f) and f not in target.wanted}
    removed = [
        file
        for file in steps.deletions - steps.unasked
        if file.endswith(".html")
        # A page that is only spelt anew has not gone.
        if target.wanted.keys().isdisjoint(
            stored_pages(bare_address_of_file(file), target.settings)
        )
    ]
    if steps.leaving or removed or _signature(traces, covers) != target.manifest.scrubbed:
        owners = target.snapshot.contents.hidden_covers
        hidden_names = {name for name, mark in owners.items() if mark not in steps.behind}
        hidden = {file for file in covers if _cover_of(file) in hidden_names}
        addresses = [bare_address_of_file(file) for file in (*removed, *hidden)]
        shown = _scrub(target, steps, [*traces, Trace(addresses, []), *_titles(target, steps)])
        unused = hidden | {file for file in covers if _cover_of(file) not in shown}
        steps.delete(unused)
        covers -= unused
    steps.keep(covers)
    steps.scrub_signature = _signature(traces, covers)


def _signature(traces: list[Trace], covers: set[str]) -> str:
    """While this stays the same, the kept files need not be fetched again."""
    return digest(msgspec.json.encode((traces, sorted(covers))))


def _hidden_traces(target: Target, steps: Steps) -> list[Trace]:
    staying = {file: target.manifest.files[file] for file in steps.kept} | target.wanted

    def is_vacant(address: str, mark: str) -> bool:
        """A link to an address that something else has taken gives nothing away."""
        files = stored_pages(address, target.settings)
        return all(staying[file].mark == mark for file in files if file in staying)

    return [
        Trace([address for address in trace.addresses if is_vacant(address, mark)], trace.texts)
        for mark, source in sorted(target.snapshot.contents.sources.items())
        if mark not in steps.behind
        for trace in source.traces
    ]


def _titles(target: Target, steps: Steps) -> Iterator[Trace]:
    """Where content/ no longer tells an article's title, its page does."""
    told = {mark for mark, s in target.snapshot.contents.sources.items() if s.state.digest}
    untold = [file for file in steps.takedowns if target.manifest.files[file].mark not in told]
    for _, page in target.each(untold, target.fetch):
        if page and (heading := _HEADING.search(page.decode(errors="replace"))):
            yield Trace([], [unescape(re.sub("<[^>]*>", "", heading[1])).strip()])


def _scrub(target: Target, steps: Steps, traces: list[Trace]) -> set[str]:
    """Returns the covers that the kept files still show."""
    shown = set()
    texts = sorted(file for file in steps.kept if file.endswith(SCRUBBED))
    for file, data in target.each(texts, target.fetch):
        scrubbed = data and scrub(file, data, traces, target.settings)
        if scrubbed is None:
            steps.delete({file})
            continue
        shown.update(_COVER.findall(scrubbed.decode(errors="replace")))
        if scrubbed != data:
            target.scrubbed[file] = scrubbed
            steps.uploads.add(file)
    return shown
