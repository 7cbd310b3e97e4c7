"""The files that Hugo publishes as they are: static ones, and those beside pages."""

from pagehook.admin.importing.hugo.addresses import folder_of
from pagehook.admin.importing.hugo.config import HugoConfig, MountedFile, matches
from pagehook.admin.importing.hugo.content import HugoNode, HugoTree, key_of
from pagehook.admin.importing.old_site import OldPage, OldSite
from pagehook.admin.importing.starters import IMAGE
from pagehook.admin.importing.values import first_text, is_off, list_of, lowered


def add_files(site: OldSite, config: HugoConfig, tree: HugoTree) -> None:
    for name, file, _ in config.files("static"):
        site.files.setdefault(f"/{name}", file)
    for name, file, _ in config.files("assets"):
        site.spare_files.setdefault(f"/{name}", file)
    for mounted in tree.resources:
        if not config.languages[mounted.lang].disabled:
            _add_resource(site, mounted, *_owners(mounted, config, tree))


def images_of(page: OldPage, pattern: str) -> list[str]:
    """Those beside it that a glob finds, by their file or by the name in its front matter."""
    entries = map(lowered, list_of(page.values.get("resources")))
    named = [first_text(e, "src") for e in entries if matches(pattern, first_text(e, "name"))]
    return [
        name
        for name in page.resources
        if IMAGE.search(name) and any(matches(glob, name) for glob in (pattern, *named))
    ]


def cover_of(page: OldPage) -> str:
    """Hugo and its themes go by these names."""
    images = [] if page.is_list else images_of(page, "feature*") + images_of(page, "cover.*")
    return images[0] if images else ""


def _owners(mounted: MountedFile, config: HugoConfig, tree: HugoTree) -> tuple[list[HugoNode], str]:
    """The nearest page above a file, in its own language and the others, and its name there."""
    parts = mounted.name.split("/")
    languages = dict.fromkeys((mounted.lang, *config.languages))
    for depth in reversed(range(len(parts))):
        key = key_of("".join(f"/{part}" for part in parts[:depth]))
        if owners := [node for lang in languages if (node := tree.nodes.get((lang, key)))]:
            return owners, "/".join(parts[depth:])
    return [], mounted.name


def _add_resource(site: OldSite, mounted: MountedFile, owners: list[HugoNode], name: str) -> None:
    for owner in owners:
        beside = name if owner.is_bundle else f"{owner.path.rpartition('/')[2]}/{name}"
        if owner.page and (
            owner.language.key == mounted.lang or beside not in owner.page.resources
        ):
            owner.page.resources[beside] = mounted.file
    if not owners:
        site.files.setdefault(f"/{name}", mounted.file)
    elif shown := next((each for each in owners if not each.page or each.page.is_public), None):
        is_wanted = shown is owners[0] and not name.endswith(".html")
        switch = first_text(shown.values, "build.publishresources", "_build.publishresources")
        files = site.files if is_wanted and not is_off(switch) else site.spare_files
        files.setdefault(f"{folder_of(shown.address)}/{name}", mounted.file)
