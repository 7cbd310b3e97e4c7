"""The newest articles that a template asks for."""

from collections.abc import Callable
from operator import attrgetter

from pagehook.project.addresses import slug_of
from pagehook.project.settings import Settings
from pagehook.site.plan import lists
from pagehook.site.plan.claims import Hub, Page
from pagehook.site.plan.labels import author_path, tag_path
from pagehook.site.reader import SiteReader

_MOST = 1000


def latest_pages(
    reader: SiteReader,
    settings: Settings,
    lang: str,
    count: int,
    *,
    kind: str = "",
    category: str = "",
    tag: str = "",
    author: str = "",
) -> list[Page]:
    """Those in one language that meet every condition, newest first."""
    if type(count) is not int or not 0 <= count <= _MOST:
        raise ValueError(f"latest() takes a number from 0 to {_MOST}, and not {count!r}")
    labels = [tag_path(tag, settings)] if tag else []
    labels += [author_path(author, settings)] if author else []
    hubs = _hubs(reader, settings, lang, kind, category) if kind or category else None

    def is_wanted(page: Page) -> bool:
        has_labels = {label.path for label in page.tags + page.authors}.issuperset(labels)
        return has_labels and (hubs is None or any(hub in page.hubs for hub in hubs))

    if labels:
        return _newest_that(reader, lists.pages(lang, labels[0]), count, is_wanted)
    names = [lists.latest(lang)] if hubs is None else [lists.pages(lang, hub) for hub in hubs]
    pages = (page for name in names for page in reader.newest(name, count))
    return sorted(pages, key=attrgetter("place"), reverse=True)[:count]


def _hubs(reader: SiteReader, settings: Settings, lang: str, kind: str, category: str) -> list[str]:
    types = reader.first(lists.sections(lang, ""), Hub)
    roots = [hub.path for hub in types if kind in ("", hub.type_key, hub.path, hub.path[1:])]
    if not category:
        return roots
    # A teaser shows a category's translated name, and a template may well pass that on.
    named = settings.categories.items()
    keys = (key for key, name in named if settings.worded(name, lang, key) == category)
    slug = slug_of(next(keys, category))
    return [f"{root}/category/{slug}" for root in (roots if kind else [*roots, ""])]


def _newest_that(
    reader: SiteReader, name: str, count: int, is_wanted: Callable[[Page], bool]
) -> list[Page]:
    looked_at = count
    while True:
        pages = reader.newest(name, looked_at)
        wanted = list(filter(is_wanted, pages))
        if len(wanted) >= count or len(pages) < looked_at:
            return wanted[:count]
        looked_at *= 4
