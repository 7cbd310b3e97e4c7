"""A hub's archive: years, then months, then parts of a month, where the one above is too full."""

from bisect import bisect_left

from pagehook.project.settings import Settings
from pagehook.site.plan import lists
from pagehook.site.plan.addresses import archive_address
from pagehook.site.plan.buckets import Buckets
from pagehook.site.plan.claims import Claim, Hub, Listing, Page
from pagehook.site.plan.lists import MONTH, YEAR
from pagehook.site.renderer import Renderer
from pagehook.site.theme import locales, variables
from pagehook.system.ranges import LAST

_PAGES = 200


def buckets_of(settings: Settings, name: str) -> Buckets | None:
    kind, lang, path = lists.parts(name)
    if kind != "pages":
        return None

    def claims(prefix: str, leaf: bool) -> list[Claim]:
        if not (prefix and settings.is_reachable(path)):
            return []
        address = archive_address(settings, lang, path, prefix)
        return [Listing(address, "archive", lang, path, bucket=prefix)]

    return Buckets(
        capacity=lambda prefix: _PAGES if prefix else lists.HUB_PAGES,
        child_length=lambda length: {0: YEAR, YEAR: MONTH}.get(length, length + 1),
        claims=claims,
        stays_split=True,
    )


def periods(renderer: Renderer, hub: Hub, within: str = "") -> list[variables.Link]:
    """Each year, or else its months, newest first."""
    return [
        _link(renderer, hub, prefix)
        for prefix, leaf in renderer.reader.buckets(lists.pages(hub.lang, hub.path), within)
        if len(prefix) == MONTH or (leaf and len(prefix) == YEAR)
    ]


def link_to_page(renderer: Renderer, hub: Hub, page: Page) -> variables.Link | None:
    """To the list that has a page which the hub leaves out. A home page leads to its type's."""
    holder = hub if hub.path or not page.root else renderer.reader.hub(hub.lang, page.root)
    if holder is None or not renderer.settings.is_reachable(holder.path):
        return None
    leaf = next(filter(page.place.startswith, _leaves(renderer, holder)), "")
    if leaf:
        return _link(renderer, holder, leaf)
    return renderer.hub_link(holder) if holder.path else None


def listing_of(renderer: Renderer, hub: Hub, prefix: str) -> variables.ShownListing:
    members, leaves = lists.pages(hub.lang, hub.path), _leaves(renderer, hub)
    listing = variables.ShownListing(
        f"{renderer.hub_name(hub)}: {_period(renderer, hub.lang, prefix)}",
        type=renderer.type_link(hub.lang, hub.root),
    )
    start, end = bisect_left(leaves, prefix), bisect_left(leaves, prefix + LAST)
    inside = leaves[start:end]
    if inside == [prefix]:
        pages = renderer.reader.bucket(members, prefix)
        listing.articles = [renderer.new_teaser(page) for page in pages if isinstance(page, Page)]
        listing.count = len(pages)
    elif len(prefix) == YEAR:
        listing.archives = periods(renderer, hub, prefix)
    else:
        part = renderer.strings(hub.lang).part
        listing.archives = [
            _link(renderer, hub, leaf, part.replace("{number}", str(number)))
            for number, leaf in enumerate(inside, 1)
        ]
    if len(prefix) > MONTH and inside != [prefix]:
        return listing  # nothing leads here: it only keeps the address of a part that has split
    listing.newer = _link(renderer, hub, leaves[end]) if end < len(leaves) else None
    listing.older = _link(renderer, hub, leaves[start - 1]) if start else None
    return listing


def _leaves(renderer: Renderer, hub: Hub) -> list[str]:
    """Oldest first."""
    reader, name = renderer.reader, lists.pages(hub.lang, hub.path)
    return reader.remembering(
        ("leaves", name), lambda: sorted(prefix for prefix, leaf in reader.buckets(name) if leaf)
    )


def _period(renderer: Renderer, lang: str, prefix: str) -> str:
    if prefix.startswith(lists.UNDATED):
        return str(renderer.strings(lang).undated)
    if len(prefix) == YEAR:
        return prefix
    return locales.month_label(int(prefix[:YEAR]), int(prefix[YEAR:MONTH]), lang)


def _link(renderer: Renderer, hub: Hub, prefix: str, label: str = "") -> variables.Link:
    address = archive_address(renderer.settings, hub.lang, hub.path, prefix)
    return variables.Link(label or _period(renderer, hub.lang, prefix), renderer.href(address))
