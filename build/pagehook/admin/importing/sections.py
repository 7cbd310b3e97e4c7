"""The old site's sections, as content types with its rules for addresses."""

from pagehook.admin.importing.new_site import NewSite
from pagehook.admin.importing.old_site import OldPage, OldSection, OldSite
from pagehook.project.addresses import bare, ending_of


def add_types(old: OldSite, site: NewSite) -> None:
    members: dict[str, list[OldPage]] = {}
    for page in old.pages:
        if page.section in old.sections and not page.is_list:
            members.setdefault(page.section, []).append(page)
    for name, pages in members.items():
        section = old.sections[name]
        if permalink := _permalink(name, section, pages, old):
            permalink = (
                bare(permalink) if ending_of(permalink) == site.settings.ending else permalink
            )
            path = site.shift + (bare(section.address) or f"/{name}")
            _add_type(site, name, path, site.shift + permalink)


def _permalink(name: str, section: OldSection, pages: list[OldPage], old: OldSite) -> str:
    """One is also needed to keep pages of their type when their addresses are somewhere else."""
    folder = f"/{name.lower()}/"

    def is_in_folder(page: OldPage) -> bool:
        language = old.language_folders.get(page.lang, "")
        return page.address.lower().startswith((folder, f"/{language.lower()}{folder}"))

    inside = sum(map(is_in_folder, pages))
    if section.permalink and bare(section.permalink) != f"{folder}{{slug}}":
        return section.permalink
    return f"{bare(section.address) or folder[:-1]}/{{slug}}" if 2 * inside <= len(pages) else ""


def _add_type(site: NewSite, name: str, path: str, permalink: str) -> None:
    """A new permalink must not move the pages that the site has."""
    types = site.settings.types

    def has_pages(folder: str) -> bool:
        return any(
            file.startswith((f"pages/{folder}/", f"pages/{folder}.")) for file in site.own_pages
        )

    def is_ours(key: str) -> bool:
        return site.file.had(["types", key]) or (key in types and types[key].permalink == permalink)

    key = f"{name}-imported"
    if is_ours(name) or not (is_ours(key) or name in types or has_pages(name)):
        key = name
    site.folders_of_sections[name] = key
    if is_ours(key) and key in types:
        path = types[key].path
    elif has_pages(path[1:]) or site.settings.type_with_path(path):
        path = f"/{key}"
    table = (
        {"permalink": permalink} if path == f"/{key}" else {"path": path, "permalink": permalink}
    )
    site.file.add(["types", key], table)
