"""Pages whose text came from the old theme, and terms that we file otherwise."""

from pagehook.admin.importing.old_site import OldSite
from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.project.addresses import slug_of


def fill_empty_pages(old: OldSite, source: SourceFolder) -> None:
    """A translation that is only a place for one showed the original."""
    originals = {page.key: page for page in old.pages if page.lang == old.lang and page.is_public}
    for page in old.pages:
        if page.body.strip() or page.is_list or page.members or not page.is_public:
            continue
        original = originals.get(page.key)
        if original and original.body.strip():
            source.note("A translation had no text, and got that of its original", page.file)
            page.body, page.markup, page.canonical = (
                original.body,
                original.markup,
                original.address,
            )
            page.title = page.title or original.title
        else:
            source.note("The page is empty, since its text came from the old theme", page.file)


def spread_categories(old: OldSite) -> None:
    """A page has one category here, which lies in its type. Any that needs more is a tag too."""
    sections: dict[str, set[str]] = {}
    for page in old.pages:
        for place, name in enumerate(page.categories if page.is_public else ()):
            sections.setdefault(slug_of(name), set()).update(
                {page.section, "/"} if place else {page.section}
            )
    spread = {slug for slug, found in sections.items() if len(found) > 1}
    for page in old.pages:
        page.tags += [
            name for place, name in enumerate(page.categories) if place or slug_of(name) in spread
        ]
    old.lists = [
        each._replace(kind="tag")
        if each.kind == "category" and slug_of(each.name) in spread
        else each
        for each in old.lists
    ]
