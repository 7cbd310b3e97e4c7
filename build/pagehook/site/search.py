"""Publishing the shards of the search index that are in the cache, less what is withdrawn."""

import os
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

import msgspec

from pagehook.hosts.rules import SEARCH
from pagehook.project.folders import Folders
from pagehook.project.problems import Problem
from pagehook.project.settings import Settings
from pagehook.site.disk.output import Output
from pagehook.site.disk.records import Records
from pagehook.site.outputs.search_page import ShardList
from pagehook.site.plan.claims import Claim, Page, SearchDocument, Static
from pagehook.site.plan.plan import Plan, yield_owner
from pagehook.site.plan.shards import Published
from pagehook.site.search_cache import ENGINE, IndexFile, MadeShard, ShardCache
from pagehook.system.digests import digest
from pagehook.system.workers import available_workers

MISSING = Problem(
    "pagehook.toml",
    "search = true needs Pagefind; install Pagehook with its `search` extra",
    warning=True,
)
_MERGER = Path(__file__).with_name("search_shards.js")


def is_installed() -> bool:
    return find_spec("pagefind") is not None


def make_index(folders: Folders, settings: Settings, workers: int | None = None) -> None:
    """Index the shards whose text has changed. The next build publishes the result."""
    from pagehook.site.search_index import index_stale_shards

    index_stale_shards(folders, settings, workers or available_workers())


def note_lost_pages(plan: Plan) -> None:
    """Tell a takedown from an edit or a move, after which the old words may stay for a moment."""
    for page in plan.lost_pages:
        heir = plan.winner(page.key())
        if _is_same(heir, page):
            continue
        if heir:  # should it fail to render, it must not inherit this page's document
            plan.restate({yield_owner(page.key()): []})
        if not any(_is_same(plan.winner(key), page) for key in plan.owners.get(page.source) or ()):
            plan.summary.search.takedown = ""


def _is_same(claim: Claim | None, page: Page) -> bool:
    return isinstance(claim, Page) and (claim.source, claim.lang) == (page.source, page.lang)


def note_last_good_pages(records: Records, output: Output) -> None:
    """A page that fails to render in a new plan has claimed no document."""
    plan, keys = records.plan, records.failed()
    plan.slots.prefetch(keys)
    plan.owners.prefetch(map(yield_owner, keys))
    for key in keys:
        page, file = plan.winner(key), records.file_of(key)
        if isinstance(page, Page) and file and not plan.owners.get(yield_owner(key)):
            from pagehook.site.search_document import claim_of, document_of

            document = document_of(output.read(file).decode(errors="replace"), page)
            plan.restate({yield_owner(key): [claim_of(document, page)]})


def plan_index(plan: Plan, folders: Folders, settings: Settings, *, look: bool) -> None:
    """Once the pages are written. It reads no more than the shards that have changed."""
    cache = ShardCache(folders)
    search, made = plan.summary.search, cache.shards()
    search.takedown = search.takedown or os.urandom(8).hex()
    wanted = {shard.folder: shard for shard in search.shards()}
    public, before = f"{settings.shared_folder}/{SEARCH}", search.published
    claims: dict[str, list[Claim]] = {f"search:{folder}": [] for folder in before.keys() - made}
    search.published, lost = {}, set()
    for folder, each in made.items():
        known = before.get(folder)
        known = known if known and known.version == each.version else None
        is_wanted = each.shard == wanted.get(folder)
        is_clear = is_wanted or (known or each).takedown == search.takedown
        if known and is_clear and not (is_wanted and known.rests):
            search.published[folder] = Published(each.version, search.takedown, known.rests)
            continue
        files = cache.files(folder)
        usable = files if is_clear else _usable(plan, files)
        claims[f"search:{folder}"] = [
            Static(f"{public}/{folder}/{f.name}", f"{cache.folder}/{folder}/{f.name}", f.digest)
            for f in usable
        ]
        if files:
            search.published[folder] = Published(each.version, search.takedown, usable != files)
        else:
            lost.add(folder)
    if look:  # which has mended the output
        lost.update(folder for folder, each in made.items() if not each.is_exact)
    if lost:
        cache.keep([each for folder, each in made.items() if folder not in lost])
    if claims or look:
        claims["search"] = _shared_claims(plan, made, cache, public)
        plan.restate(claims)
    current = {folder for folder, each in made.items() if each.is_current(wanted.get(folder))}
    search.is_stale = bool(lost) or not current == wanted.keys() == made.keys()


def _usable(plan: Plan, files: list[IndexFile]) -> list[IndexFile]:
    """After a takedown, any text that is no longer on a page may be the withdrawn one's."""
    texts = [file for file in files if file.document]
    plan.slots.prefetch(file.document for file in texts)
    live = [
        file
        for file in texts
        if isinstance(now := plan.winner(file.document), SearchDocument) and now.text == file.text
    ]
    # Its words are spread over the other files, so the shard rests until it is made again.
    return files if live == texts else live


def _shared_claims(
    plan: Plan, made: dict[str, MadeShard], cache: ShardCache, public: str
) -> list[Claim]:
    published = plan.summary.search.published
    awake = [made[folder] for folder, state in published.items() if not state.rests]
    if not awake:
        return []
    awake.sort(key=lambda each: each.shard.start)
    resting = {made[folder].shard.lang for folder, state in published.items() if state.rests}
    languages = {
        lang.lower(): _described(
            [each for each in awake if each.shard.lang == lang], lang in resting
        )
        for lang in resting.union(each.shard.lang for each in awake)
    }
    merger, any_one = _MERGER.read_bytes(), awake[0]
    engine = f"{cache.folder}/{any_one.shard.folder}/{ENGINE}"
    return [
        Static(f"{public}/pagefind.js", str(_MERGER), digest(merger), merger),
        Static(f"{public}/engine.js", engine, any_one.engine),
        ShardList(f"{public}/shards.json", msgspec.json.encode(languages, order="sorted")),
    ]


def _described(shards: Iterable[MadeShard], is_partial: bool) -> dict[str, object]:
    return {
        "isPartial": is_partial,
        "shards": [
            {
                "folder": each.shard.folder,
                "version": each.version[:8],
                "pages": each.pages,
                "hasStemmer": each.has_stemmer,
            }
            for each in shards
        ],
    }
