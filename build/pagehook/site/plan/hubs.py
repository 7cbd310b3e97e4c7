"""Which hubs exist and what they are called, given who is in which list."""

from itertools import chain
from typing import NamedTuple

from pagehook.project.addresses import parent_of, slug_of
from pagehook.project.settings import Settings, Wording
from pagehook.site.plan import lists
from pagehook.site.plan.claims import Claim, Hub, Page, ValueDetails
from pagehook.site.plan.labels import label_hub
from pagehook.site.plan.plan import Plan


class HubContents(NamedTuple):
    hub: Hub
    articles: int
    sections: int
    has_directory: bool
    details: ValueDetails | None


def contents_of(plan: Plan, settings: Settings, lang: str, path: str) -> HubContents | None:
    """None if there is no such hub."""
    found = plan.winner(ValueDetails.key_of(path))
    details = found if isinstance(found, ValueDetails) else None
    articles = plan.lists.count(lists.pages(lang, path) if path else lists.latest(lang))
    sections, categories = lists.sections(lang, path), lists.categories(lang, path)
    # The oldest member names a hub, so that new ones with another spelling change nothing.
    members = plan.first(lists.pages(lang, path), lists.HUB_PAGES)
    members += plan.first(sections, 1) + plan.first(categories, 1)
    if not (members or articles or (lang == settings.default_language and (details or not path))):
        return None
    hub = _hub(settings, lang, path, members, details)
    counts = plan.lists.count(sections), plan.lists.count(categories)
    has_directory = plan.has_outgrown(f"topics|{lang}|{path}", max(counts), lists.HUB_CHILDREN)
    return HubContents(hub, articles, counts[0], has_directory, details)


def _hub(
    settings: Settings, lang: str, path: str, members: list[Claim], details: ValueDetails | None
) -> Hub:
    address = settings.generated(path, lang)
    if not path:
        return Hub(address, lang, path, settings.worded(settings.title, lang), root="", parent=None)
    if hub := label_hub(address, lang, path, members):
        return hub
    rooted = [
        member for member in (*members, details) if isinstance(member, Page | Hub | ValueDetails)
    ]
    root, first = rooted[0].root, rooted[0]
    delivered = (member.type_key for member in rooted)
    keys = (key for key, kind in settings.types.items() if kind.path == root)
    key = next(filter(None, chain(keys, delivered)), root[1:])
    if isinstance(first, Page) and first.category and first.hubs[-1] == path:
        name = category_name(settings, first.category, lang)
        return Hub(address, lang, path, name, root=root, parent=root, kind="category", type_key=key)
    name = path.rpartition("/")[2].replace("-", " ").replace("_", " ")
    name = name[:1].upper() + name[1:]
    type_name = next(filter(None, (member.type_name for member in rooted)), "")
    if path == root:
        configured = settings.type_with_path(path)
        name = settings.worded(configured.name if configured else "", lang, type_name or name)
    name = (details and details.value.name.strip()) or name
    parent = "" if path == root else parent_of(path)
    return Hub(
        address, lang, path, name, root=root, parent=parent, type_name=type_name, type_key=key
    )


def category_name(settings: Settings, category: str, lang: str) -> str:
    slug = slug_of(category)
    names = (name for key, name in settings.categories.items() if slug_of(key) == slug)
    wording: Wording = next(names, "")
    return settings.worded(wording, lang, category)
