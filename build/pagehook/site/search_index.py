"""Running Pagefind on each stale shard. It has no incremental mode, so this is behind the pages."""

import gzip
import shutil
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from pagehook.project.addresses import ending_of
from pagehook.project.folders import Folders
from pagehook.project.settings import Settings
from pagehook.site.built import BuiltSite
from pagehook.site.disk.output import Output
from pagehook.site.plan.claims import Page, SearchDocument
from pagehook.site.plan.plan import Plan
from pagehook.site.plan.shards import Shard, digest_of, members
from pagehook.site.search_cache import ENGINE, IndexFile, MadeShard, ShardCache, write_files
from pagehook.site.search_document import claim_of, document_of
from pagehook.system.code import code_stamp
from pagehook.system.commands import CommandError, run_command
from pagehook.system.digests import digest
from pagehook.system.files import walk
from pagehook.system.locks import locked
from pagehook.system.workers import spread

_UNUSED = ("pagefind-ui", "pagefind-modular-ui", "pagefind-component-ui", "pagefind-highlight")
_NICE = ("nice", "-n", "4")  # under `serve`, a new page must not wait for the last one's index
# So on a busy machine Pagefind may take a hundred times what it needs.
_LEAST_SECONDS, _BYTES_PER_SECOND = 60, 40_000

_Keys = list[str]  # of the documents in a shard


class _Indexed(NamedTuple):
    name: str  # of the file that Pagefind reads
    text: str
    claim: SearchDocument
    is_exact: bool


def index_stale_shards(folders: Folders, settings: Settings, workers: int) -> None:
    cache = ShardCache(folders)
    with locked(folders.build_cache / "search.lock"):
        for abandoned in folders.build_cache.glob("search-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        built, made = BuiltSite(folders), cache.shards()
        with built.at_one_moment():
            plan = built.records.plan
            wanted = {shard.folder: shard for shard in plan.summary.search.shards()}
            kept = {name for name, each in made.items() if each.is_current(wanted.get(name))}
            stale = [(s, _keys_of(plan, s)) for name, s in wanted.items() if name not in kept]
        stale.sort(key=lambda job: -len(job[1]))
        with tempfile.TemporaryDirectory(prefix="search-", dir=folders.build_cache) as temporary:
            work = Path(temporary)
            # One more than there are cores, so that three languages do not take two turns.
            count = max(1, min(len(stale), workers + (workers > 1)))
            new = list(spread(partial(_make_shard, folders, settings, work), stale, count))
            with locked(folders.build_lock):
                still = [each for name, each in cache.shards().items() if name in kept]
                cache.replace(still, [each for each in new if each], work)


def _keys_of(plan: Plan, shard: Shard) -> _Keys:
    return [key for _, key in members(plan.lists, shard.lang, shard.start, shard.end)]


def _make_shard(
    folders: Folders, settings: Settings, work: Path, job: tuple[Shard, _Keys]
) -> MadeShard | None:
    (shard, keys), output = job, Output(folders, settings)
    takedown, found = _read(folders, output, keys)
    if differing := [key for key, each in found.items() if not each.is_exact]:
        with locked(folders.build_lock):  # a running build writes pages before it records them
            _, again = _read(folders, output, differing)
        found = {key: each for key, each in found.items() if each.is_exact} | again
    if not found:  # withdrawn just now
        return None
    pages, index = work / f"pages.{shard.folder}", work / shard.folder
    size = 0
    for folder in sorted({(pages / each.name).parent for each in found.values()}):
        folder.mkdir(parents=True, exist_ok=True)
    for each in found.values():
        size += (pages / each.name).write_bytes(each.text.encode())
    _run_pagefind(pages, index, _LEAST_SECONDS + size / _BYTES_PER_SECOND)
    shutil.rmtree(pages)
    claims = {each.name: each.claim for each in found.values()}
    names = sorted(name for name, _ in walk(str(index)))
    files = [_described(index, name, claims) for name in names if _is_used(name, names)]
    indexed = digest_of((c.memberships()[0][1], c.key()) for c in claims.values())
    return MadeShard(
        msgspec.structs.replace(shard, digest=indexed),
        version=digest(write_files(index, files)),
        pages=len(found),
        has_stemmer=any(map(_is_stemmer, names)),
        engine=digest((index / ENGINE).read_bytes()),
        takedown=takedown,
        code=code_stamp(),
        is_exact=all(each.is_exact for each in found.values()),
    )


def _read(folders: Folders, output: Output, keys: _Keys) -> tuple[str, dict[str, _Indexed]]:
    """The last takedown, and those of the documents that it has left."""
    built, found = BuiltSite(folders), {}
    with built.at_one_moment():
        plan = built.records.plan
        plan.slots.prefetch(keys)
        claims = [claim for claim in map(plan.winner, keys) if isinstance(claim, SearchDocument)]
        plan.slots.prefetch(claim.address for claim in claims)
        pages = [plan.winner(claim.address) for claim in claims]
    for claim, page in zip(claims, pages, strict=True):
        if isinstance(page, Page):
            file = output.stored(page.file())
            text = document_of(output.read(file).decode(errors="replace"), page)
            is_exact = claim_of(text, page) == claim
            found[claim.key()] = _Indexed(_indexed_name(file, page), text, claim, is_exact)
    return plan.summary.search.takedown, found


def _indexed_name(file: str, page: Page) -> str:
    """A result has only this name. search.js takes `.html` off it, and reads `.htm` as `.html`."""
    return file.removesuffix("l") if ending_of(page.address) == ".html" else file


def _is_stemmer(name: str) -> bool:
    return name.startswith("wasm.") and name != "wasm.unknown.pagefind"


def _is_used(name: str, names: list[str]) -> bool:
    if name == "wasm.unknown.pagefind":
        return not any(map(_is_stemmer, names))
    return name != ENGINE and not name.startswith(_UNUSED)  # all shards share one engine


def _described(index: Path, name: str, claims: dict[str, SearchDocument]) -> IndexFile:
    data = (index / name).read_bytes()
    if not name.endswith(".pf_fragment"):
        return IndexFile(name, digest(data))
    fragment = gzip.decompress(data)
    indexed = msgspec.json.decode(fragment[fragment.index(b"{") :])["url"][1:]
    if claim := claims.get(indexed):
        return IndexFile(name, digest(data), claim.key(), claim.text)
    return IndexFile(name, digest(data), indexed)  # no page's, so it goes with any takedown


def _run_pagefind(pages: Path, index: Path, seconds: float) -> None:
    from pagefind.service import get_executable

    if (program := get_executable()) is None:
        raise CommandError("Pagefind's program is missing; install Pagehook's `search` extra")
    command = [*_NICE, str(program), "--site", str(pages), "--output-path", str(index)]
    command += ["--glob", "**/*.{html,htm}", "--keep-index-url", "--silent"]
    try:
        run_command(command, pages, seconds=seconds, may_prompt=False)
    except OSError as error:
        raise CommandError(f"Pagefind failed: {error}") from None
