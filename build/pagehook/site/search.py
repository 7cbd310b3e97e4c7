"""The Pagefind index. It has no incremental mode, so it is made in the cache, behind the pages."""

import gzip
import os
import shutil
import tempfile
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path

import msgspec

from pagehook.hosts.rules import SEARCH, SEARCH_ENTRY
from pagehook.project.addresses import ending_of
from pagehook.project.folders import Folders
from pagehook.project.problems import Problem
from pagehook.project.settings import Settings
from pagehook.site.built import BuiltSite
from pagehook.site.disk.output import Output
from pagehook.site.plan.claims import Page, Static, file_key
from pagehook.site.plan.plan import Plan
from pagehook.site.search_document import document_of
from pagehook.system.commands import CommandError, run_command
from pagehook.system.digests import digest
from pagehook.system.durable import read_if_present
from pagehook.system.files import walk
from pagehook.system.locks import locked

MISSING = Problem(
    "pagehook.toml",
    "search = true needs Pagefind; install Pagehook with its `search` extra",
    warning=True,
)
_FOLDER = "search"  # in the cache
_UNUSED = ("pagefind-ui", "pagefind-modular-ui", "pagefind-component-ui", "pagefind-highlight")
_WORDS = (".pf_index", ".pf_filter", ".pf_meta", SEARCH_ENTRY)
_SEGMENTED = ("ja", "th", "zh")
# Pagefind gets about twenty times what it needs, as it may have to share a core.
_LEAST_SECONDS, _BYTES_PER_SECOND = 60, 200_000


def is_installed() -> bool:
    return find_spec("pagefind") is not None


class IndexFile(msgspec.Struct, array_like=True):
    name: str
    digest: str
    page: str = ""  # for the file that holds one page's text: that page's file, and its source
    source: str = ""


def plan_index(plan: Plan, folders: Folders, settings: Settings) -> None:
    """Claim the files of the index in the cache, less what they hold of withdrawn pages."""
    folder = folders.build_cache / _FOLDER
    # That of the article pages, when the index was made from them.
    state = (read_if_present(folder / "state") or b"").decode(errors="replace")
    if state == plan.summary.indexed and not plan.summary.withdrawn:
        return
    try:
        files = msgspec.json.decode((folder / "files").read_bytes(), type=list[IndexFile])
    except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
        (folder / "state").unlink(missing_ok=True)
        state, files = "", []
    plan.slots.prefetch(file_key(file.page) for file in files if file.page)
    usable = [file for file in files if not file.page or _is_live(plan, file)]
    if len(usable) < len(files):
        # A withdrawn page's words are spread over these, so search rests until the next index.
        usable = [file for file in usable if not file.name.endswith(_WORDS)]
    public = f"{settings.shared_folder}/{SEARCH}"
    claims = [Static(f"{public}/{f.name}", f"{folder}/index/{f.name}", f.digest) for f in usable]
    plan.restate({"search": claims})
    plan.summary.indexed = state


def _is_live(plan: Plan, file: IndexFile) -> bool:
    page = plan.winner(file_key(file.page))
    return isinstance(page, Page) and page.source == file.source


def _described(index: Path, name: str, pages: dict[str, Page]) -> IndexFile:
    data = (index / name).read_bytes()
    if not name.endswith(".pf_fragment"):
        return IndexFile(name, digest(data))
    fragment = gzip.decompress(data)
    indexed = msgspec.json.decode(fragment[fragment.index(b"{") :])["url"][1:]
    if page := pages.get(indexed):
        return IndexFile(name, digest(data), page.file(), page.source)
    return IndexFile(name, digest(data), indexed)


def make_index(folders: Folders, settings: Settings) -> None:
    """Index the article pages as they are now. The next build publishes the result."""
    with locked(folders.build_cache / "search.lock"):
        for abandoned in folders.build_cache.glob("search-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix="search-", dir=folders.build_cache) as temporary:
            work = Path(temporary)
            state, pages, size = _gather_pages(folders, settings, work / "pages")
            index = work / "new/index"
            index.mkdir(parents=True)
            if size:
                _run_pagefind(work / "pages", index, _LEAST_SECONDS + size / _BYTES_PER_SECOND)
            listing = [
                _described(index, name, pages)
                for name, _ in sorted(walk(str(index)))
                if not name.startswith(_UNUSED)
            ]
            (work / "new/files").write_bytes(msgspec.json.encode(listing))
            (work / "new/state").write_text(state)
            with locked(folders.build_lock):
                with suppress(FileNotFoundError):
                    (folders.build_cache / _FOLDER).rename(work / "old")
                (work / "new").rename(folders.build_cache / _FOLDER)


def _gather_pages(
    folders: Folders, settings: Settings, into: Path
) -> tuple[str, dict[str, Page], int]:
    """Our article pages alone, as the output may hold other people's HTML too, and their size."""
    built, output = BuiltSite(folders), Output(folders, settings)
    with closing(built.database):
        state = built.records.plan.summary.articles  # first, so that a later change makes it stale
        pages = [page for page in built.pages() if isinstance(page, Page)]
    files = {_indexed_name(output.stored(page.file()), page): page for page in pages}
    for folder in {os.path.dirname(file) for file in files}:
        (into / folder).mkdir(parents=True, exist_ok=True)
    size = 0
    for name, page in files.items():
        with suppress(FileNotFoundError):  # withdrawn just now
            size += _write_document(output.path(output.stored(page.file())), page, into / name)
    return state, files, size


def _indexed_name(file: str, page: Page) -> str:
    """A result has only this name. search.js takes `.html` off it, and reads `.htm` as `.html`."""
    return file.removesuffix("l") if ending_of(page.address) == ".html" else file


def _write_document(file: str, page: Page, document: Path) -> int:
    with open(file, "rb", buffering=0) as source:
        html = source.readall().decode(errors="replace")
    return document.write_bytes(document_of(html, page).encode())


def _run_pagefind(pages: Path, index: Path, seconds: float) -> None:
    from pagefind.service import get_executable

    if (program := get_executable()) is None:
        raise CommandError("Pagefind's program is missing; install Pagehook's `search` extra")
    command = [str(program), "--site", str(pages), "--output-path", str(index)]
    command += ["--glob", "**/*.{html,htm}"]
    try:
        run_command([*command, "--keep-index-url", "--silent"], pages, seconds=seconds)
    except OSError as error:
        raise CommandError(f"Pagefind failed: {error}") from None
    _finish_entry(index / SEARCH_ENTRY)


def _finish_entry(file: Path) -> None:
    """Pagefind splits a Chinese query otherwise than its index, unless the language has another
    name. And it lists the languages in no fixed order.
    """
    entry = msgspec.json.decode(file.read_bytes())
    for lang, index in list(entry["languages"].items()):
        if lang.partition("-")[0] in _SEGMENTED:
            entry["languages"][f"und-x-{lang}"] = index
    file.write_bytes(msgspec.json.encode(entry, order="sorted"))
