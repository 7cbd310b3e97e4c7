"""The file in content/pages/ that each old page gets."""

from typing import NamedTuple

from pagehook.admin.importing.new_site import NewSite
from pagehook.admin.importing.old_site import OldPage, OldSite
from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.content.model.markers import is_in_drafts, marks_of_name
from pagehook.content.model.page_names import split_page_name
from pagehook.content.model.schedule import build_time
from pagehook.project.addresses import bare


class PageFiles(NamedTuple):
    """A page and its translations."""

    source: str  # the original's, such as pages/posts/a.md
    pages: dict[str, OldPage]  # by file, the original first

    @property
    def folder(self) -> str:
        return self.source.rpartition("/")[0]


def settle_clashes(old: OldSite, site: NewSite, source: SourceFolder) -> None:
    """Of two pages at one address, the one that gives way stays as a draft."""
    seen = set()
    for page in reversed(old.pages):  # the last one written is the one that readers saw
        place = bare(page.address).lower()
        if not page.is_public:
            continue
        if site.is_taken(site.shift + page.address):
            source.note(
                "A page that this site already had is at its address; it is a draft", page.file
            )
            page.draft = True
        elif place in seen:
            source.note("Another old page has the same address; this one is a draft", page.file)
            page.draft = True
        seen.add(place)


def name_pages(old: OldSite, site: NewSite, carried: dict[str, str]) -> list[PageFiles]:
    ours = {name.removeprefix("content/"): origin for name, origin in carried.items()}
    names = {name: parts for name in (*site.own_files, *ours) if (parts := split_page_name(name))}
    # Without translations, since one old file can be the origin of those too.
    earlier = {ours[name]: name for name, (_, lang) in names.items() if name in ours and not lang}
    taken = {_stem(name) for name in names}
    named = []
    for first, *translations in _groups(old):
        extension = "html" if first.markup == "html" else "md"
        stem = wanted = _safe_name(first, site.folders_of_sections)
        if first.file in earlier:
            stem = earlier[first.file].rpartition(".")[0]
        else:
            number = 1
            while stem.lower() in taken:
                number += 1
                stem = f"{wanted}-{number}"
        taken.add(stem.lower())
        files = {f"{stem}.{page.lang}.{extension}": page for page in translations}
        named.append(PageFiles(f"{stem}.{extension}", {f"{stem}.{extension}": first} | files))
    return named


def _stem(name: str) -> str:
    return (split_page_name(name) or (name,))[0].rpartition(".")[0].lower()


def _groups(old: OldSite) -> list[list[OldPage]]:
    """No translation is public without its original, so a public page is the original."""
    groups: dict[tuple[str, bool], list[dict[str, OldPage]]] = {}
    for page in sorted(
        old.pages, key=lambda p: (not p.is_public, bool(p.ends), p.lang != old.lang)
    ):
        each = groups.setdefault((page.key, page.markup == "html"), [{}])
        if page.lang in each[-1]:
            each.append({})
        next(group for group in (each[0], each[-1]) if page.lang not in group)[page.lang] = page
    return [list(group.values()) for each in groups.values() for group in each]


def _safe_name(page: OldPage, renamed: dict[str, str]) -> str:
    """Without what would mean a draft, a date to wait for, a language or litter here."""
    *folders, name = page.name.split("/")
    if folders:
        folders[0] = renamed.get(folders[0], folders[0])
    folders = [
        f"{part.lstrip('_')}-pages" if is_in_drafts(f"/{part}/") else part for part in folders
    ]
    parts = [
        part if part == "_index" else part.lstrip("._#~").rstrip("~") or "page"
        for part in (*folders, name)
    ]
    stem = "/".join(["pages", *parts])
    if marks_of_name(f"{stem}.md").draft or (split_page_name(f"{stem}.md") or ("", ""))[1]:
        stem = "-".join(stem.rsplit(".", 1))
    for day in marks_of_name(f"{stem}.md").starts if page.is_public else ():
        if day > build_time().date().isoformat():
            stem = stem.replace(f"/{day}", f"/{day.replace('-', '')}")
    return stem
