"""An import, from top to bottom."""

import os
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from pagehook.admin.importing.carried import Carried, load_imports, save_imports
from pagehook.admin.importing.embeds import settle_embeds
from pagehook.admin.importing.gaps import fill_empty_pages, spread_categories
from pagehook.admin.importing.hugo.config import config_files
from pagehook.admin.importing.jekyll.config import CONFIG_FILES
from pagehook.admin.importing.names import name_pages, settle_clashes
from pagehook.admin.importing.new_site import NewSite
from pagehook.admin.importing.old_site import OldSite
from pagehook.admin.importing.pages import PageMaker
from pagehook.admin.importing.redirects import HOST_FILES, NewAddresses, add_host_rules
from pagehook.admin.importing.sections import add_types
from pagehook.admin.importing.sharing import shared
from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.admin.importing.wordings import add_wordings
from pagehook.admin.importing.writing import NewFile, write_files
from pagehook.content.catalogue import Progress
from pagehook.content.model.schedule import build_time
from pagehook.project.addresses import page_file
from pagehook.project.folders import Folders
from pagehook.project.problems import Problem, SetupError
from pagehook.project.settings import load_settings
from pagehook.site.theme.files import bundled_theme
from pagehook.system.files import remove_temporaries

_GENERATED = ("/404.html", "/sitemap.xml", "/feed.xml", "/CNAME", *HOST_FILES)


class Imported(NamedTuple):
    generator: str
    base_url: str
    pages: int
    drafts: int  # among them, with those that are not due
    languages: list[str]
    redirects: int
    settings: list[str]  # the names of those that were set
    files: dict[str, int]  # by what became of them
    notes: list[Problem]  # the files are the old site's


def import_site(folders: Folders, root: Path, progress: Progress) -> Imported:
    load_settings(folders)
    folders.require_content()
    source, now = SourceFolder(root, folders.root), build_time()
    old = _read(source, folders, now, progress)
    imports = load_imports(folders)
    carried = imports.sites.setdefault(f"{old.generator} {old.base_url}".strip(), Carried())
    if not any(os.path.lexists(folders.root / name) for name in carried.files if "/pages/" in name):
        carried.files.clear()  # the owner is starting over
    site = NewSite(folders, source, old, carried)
    add_types(old, site)
    add_wordings(old, site)
    add_host_rules(old, source)
    files, addresses = _pages(old, site, source, carried, now, progress)
    files |= _other_files(old, site, source)
    redirects = addresses.redirects()
    for address, target in redirects.items():
        site.file.add(["redirects", address], target)
    for name in site.file.refused:
        source.note(f"A value for {name} is not valid here, and was left out", old.settings_file)

    # The record goes first, so that after an interruption these files are known as ours.
    new = {
        name: file.origin
        for name, file in files.items()
        if name not in carried.files and not os.path.lexists(folders.root / name)
    }
    carried.files |= new
    carried.unfinished += new
    save_imports(folders, imports)
    site.file.save()
    outcomes = write_files(folders, source, files, carried, progress)
    if len(carried.unfinished) > len(new):
        remove_temporaries(folders.templates)
        remove_temporaries(folders.content / "pages")
    carried.unfinished, carried.settings = [], list(site.file.added)
    save_imports(folders, imports)
    pages = old.pages
    return Imported(
        old.generator,
        site.settings.base_url,
        pages=len(pages),
        drafts=sum(not page.is_public for page in pages),
        languages=sorted({page.lang for page in pages}),
        redirects=len(redirects),
        settings=list(dict.fromkeys(site.file.changed)),
        files=dict(outcomes),
        notes=sorted(source.notes),
    )


def _read(source: SourceFolder, folders: Folders, now: datetime, progress: Progress) -> OldSite:
    if (
        any(source.root.is_relative_to(ours) for ours in (folders.content, folders.templates))
        or source.root == folders.root
    ):
        raise SetupError(
            f"{source.root} is part of this site, and an import never changes its source. "
            "Start the new site in a folder of its own, with `pagehook init`."
        )
    is_jekyll = any(map(source.has_file, CONFIG_FILES))
    if config_files(source) and not (is_jekyll and not source.has_folder("content")):
        from pagehook.admin.importing.hugo.site import read_hugo

        old = read_hugo(source, now, progress)
    elif is_jekyll or source.has_folder("_posts"):
        from pagehook.admin.importing.jekyll.site import read_jekyll  # Liquid is slow to import

        old = read_jekyll(source, now, progress)
    else:
        names = ("hugo.toml", "config.toml", "hugo.yaml", "config.yaml", "_config.yml")
        below = sorted(found.parent for name in names for found in source.root.glob(f"*/{name}"))
        hint = f" Did you mean {below[0]}?" if below else ""
        raise SetupError(
            f"{source.root} is neither a Hugo site, which has a hugo.toml or config.toml, "
            f"nor a Jekyll site, which has a _config.yml.{hint}"
        )
    if not old.pages and not source.notes:
        raise SetupError(f"{source.root} has {old.generator}'s settings, but no pages.")
    return old


def _pages(
    old: OldSite,
    site: NewSite,
    source: SourceFolder,
    carried: Carried,
    now: datetime,
    progress: Progress,
) -> tuple[dict[str, NewFile], NewAddresses]:
    for page in old.pages:
        settle_embeds(page, old, source)
    fill_empty_pages(old, source)
    spread_categories(old)
    settle_clashes(old, site, source)
    named = name_pages(old, site, carried.files)
    maker, addresses = PageMaker(old, site, source, now), NewAddresses(old, site)
    files: dict[str, NewFile] = {}
    used_spares, attached = dict[str, str](), set[str]()
    for done, (group, attempt) in enumerate(shared(maker.attempt, named), 1):
        progress("Placing", done, len(named))
        source.notes |= attempt.notes
        used_spares |= attempt.used_spares
        attached |= attempt.attached
        if not attempt.page:
            continue
        texts, copies, placement = attempt.page
        addresses.add(group, placement)
        files |= {f"content/{name}": NewFile(origin) for name, origin in copies.items()}
        files |= {f"content/{name}": NewFile(group.pages[name].file, texts[name]) for name in texts}
    for name, page in ((f"content/{n}", p) for group in named for n, p in group.pages.items()):
        if page.members and name in files and not addresses.has_list(page):
            source.note("A list of posts is now fixed text, which new ones do not join", page.file)
            files[name] = NewFile(page.file, f"{files[name].text}{maker.list_of(page)}")
    old.files = {
        address: file
        for address, file in (old.files | used_spares).items()
        if address not in attached
    }
    return files, addresses


def _other_files(old: OldSite, site: NewSite, source: SourceFolder) -> dict[str, NewFile]:
    files = {}
    pages = {
        f"/{page_file(page.address.rstrip('/') and page.address)}"
        for page in old.pages
        if page.is_public
    }
    statics = {address: NewFile(file) for address, file in old.files.items()}
    statics |= {address: NewFile(address[1:], text) for address, text in old.made_files.items()}
    for address, file in statics.items():
        path = site.shift + address
        if address in pages or path in _GENERATED or "/../" in path:
            continue
        if path.endswith((".css", ".js")) and (bundled_theme() / f"static{path}").exists():
            source.note("Not imported: it would replace a file of our theme", file.origin)
        elif path.endswith(".html") and site.is_taken(path.removesuffix("index.html")):
            source.note("Not imported: it would replace a page of this site", file.origin)
        else:
            files[f"templates/static{path}"] = file
    for name, text in old.shortcodes.items():
        files[f"templates/shortcodes/{name}.html"] = NewFile(f"shortcode {name}", text)
    return files
