"""The hubs of tags and authors, which reach across content types."""

from typing import Literal

from pagehook.content.model.cards import Edition
from pagehook.project.addresses import parent_of, slug_of
from pagehook.project.settings import AuthorSettings, Settings
from pagehook.site.plan.claims import Claim, Hub, Label, Page


def tag_path(name: str, settings: Settings) -> str:
    return f"{settings.shared_folder}/tags/{slug_of(name)}"


def author_path(name: str, settings: Settings) -> str:
    key = settings.author_keys.get(slug_of(name), name)
    return f"{settings.shared_folder}/authors/{slug_of(key)}"


def tags_of(edition: Edition, settings: Settings) -> tuple[Label, ...]:
    names = edition.traits.tags if edition.traits else ()
    return tuple(Label(name, tag_path(name, settings)) for name in names)


def authors_of(edition: Edition, settings: Settings, lang: str) -> tuple[Label, ...]:
    by_path = {}
    for given in edition.traits.authors if edition.traits else ():
        path = author_path(given, settings)
        author = author_at(path, settings)
        by_path[path] = Label(settings.worded(author.name if author else "", lang) or given, path)
    return tuple(by_path.values())


def author_at(path: str, settings: Settings) -> AuthorSettings | None:
    """What the settings say of the author whose hub this is."""
    if parent_of(path) != f"{settings.shared_folder}/authors":
        return None
    return settings.authors.get(settings.author_keys.get(path.rpartition("/")[2], ""))


def label_hub(address: str, lang: str, path: str, members: list[Claim]) -> Hub | None:
    """The hub of a tag or an author, or of them all; None for any other."""
    first = members[0] if members else None
    if isinstance(first, Hub) and first.kind in ("tag", "author"):
        whole: Literal["tags", "authors"] = "tags" if first.kind == "tag" else "authors"
        return Hub(address, lang, path, name="", root="", parent="", kind=whole)
    for page in (member for member in members if isinstance(member, Page)):
        for label in page.tags + page.authors:
            if label.path == path:
                kind: Literal["tag", "author"] = "tag" if label in page.tags else "author"
                return Hub(address, lang, path, label.name, path, parent_of(path), kind)
    return None
