"""The lists and feeds that Jekyll's usual plug-ins make, and a theme's menu."""

import posixpath
from math import ceil
from typing import Any

from pagehook.admin.importing.jekyll.addresses import expanded, slugify
from pagehook.admin.importing.jekyll.config import JekyllConfig
from pagehook.admin.importing.jekyll.documents import JekyllDocument
from pagehook.admin.importing.old_site import ListKind, MenuEntry, OldList, OldSite, link_to
from pagehook.admin.importing.values import (
    Table,
    dig,
    first_text,
    is_on,
    list_of,
    number_of,
    table_of,
    text_of,
    texts_of,
)

_ARCHIVES = {"year": "/:year/", "month": "/:year/:month/", "day": "/:year/:month/:day/"} | {
    "tag": "/tag/:name/",
    "category": "/category/:name/",
}
_MENUS = ("navigation", "nav", "menu", "menus", "navbar-links", "navbar", "main_nav", "nav_links")


def add_lists(site: OldSite, config: JekyllConfig, documents: list[JekyllDocument]) -> None:
    values = config.values
    posts = [each for each in documents if each.collection == "posts" and each.page.is_public]
    feed = table_of(values.get("feed"))

    def add(kind: ListKind, name: str, addresses: list[str], feeds: list[str]) -> None:
        site.lists.append(
            OldList(kind, name, site.lang, addresses, [f"/{f.lstrip('/')}" for f in feeds])
        )

    def pages(pattern: str, size: Any) -> list[str]:
        count = ceil(len(posts) / number_of(size)) if number_of(size) > 0 else 0
        return [expanded(pattern, {"num": str(number)}) for number in range(2, count + 1)]

    later = pages(text_of(values.get("paginate_path")) or "/page:num", values.get("paginate"))
    for document in documents:
        if is_on(dig(document.page.values, "pagination", "enabled")):
            own = table_of(values.get("pagination")) | document.page.values["pagination"]
            pattern = f"{document.page.address}/{text_of(own.get('permalink')) or '/page:num/'}"
            later += pages(pattern, own.get("per_page", 10))
    add("section", "posts", later + _archives(site, config, posts), [])
    add("home", "", [], [text_of(feed.get("path")) or "feed.xml"])
    for name in texts_of(feed.get("categories")):
        add("category", name, [], [f"feed/{name}.xml"])
    for name in {*texts_of(feed.get("collections")), *table_of(feed.get("collections"))}:
        add(
            "section",
            name,
            [],
            [first_text(feed, f"collections.{name}.path") or f"feed/{name}.xml"],
        )
    for name in {tag for post in posts for tag in post.page.tags} if feed.get("tags") else ():
        add(
            "tag",
            name,
            [],
            [posixpath.join(first_text(feed, "tags.path") or "feed/by_tag", f"{name}.xml")],
        )


def _archives(site: OldSite, config: JekyllConfig, posts: list[JekyllDocument]) -> list[str]:
    """Add those of tags and categories, and return the addresses of those by date."""
    settings = table_of(config.values.get("jekyll-archives"))
    settings = table_of(settings.get("posts")) or settings
    enabled = [
        name.replace("ies", "y").removesuffix("s") for name in texts_of(settings.get("enabled"))
    ]
    patterns = {
        kind: first_text(settings, f"permalinks.{kind}") or pattern
        for kind, pattern in _ARCHIVES.items()
        if kind in enabled or "all" in enabled
    }
    terms: dict[ListKind, set[str]] = {
        "tag": {name for post in posts for name in post.page.tags},
        "category": {name for post in posts for name in post.page.categories},
    }
    mode = text_of(settings.get("slug_mode")) or "default"
    for kind, names in terms.items():
        for name in sorted(names) if (pattern := patterns.pop(kind, "")) else ():
            address = expanded(pattern, {"name": slugify(name, mode), "type": kind})
            site.lists.append(OldList(kind, name, site.lang, [address], []))
    days = {post.moment.strftime("%Y %m %d") for post in posts if post.moment}
    parts = [dict(zip(("year", "month", "day"), day.split(), strict=True)) for day in sorted(days)]
    return list(dict.fromkeys(expanded(each, day) for each in patterns.values() for day in parts))


def navigation(site: OldSite, variables: Table, documents: list[JekyllDocument]) -> list[MenuEntry]:
    """Jekyll has no menus, so these are the places where its themes keep one."""
    places = (variables["data"], table_of(variables["data"].get("settings")), variables)
    for menu in (place.get(name) for place in places for name in _MENUS):
        menu = dig(menu, "main") or dig(menu, "header") or dig(menu, site.lang) or menu
        entries = [{"title": k, "url": v} for k, v in table_of(menu).items()] or list_of(menu)
        found = [
            MenuEntry({site.lang: label}, url if ":" in url or url[0] == "/" else f"/{url}")
            for entry in map(table_of, entries)
            if (label := first_text(entry, "title", "name", "text", "label"))
            if (url := first_text(entry, "url", "link", "href", "path", "permalink"))
        ]
        if found:
            return found
    public = {d.name: d for d in documents if d.is_page and d.page.is_public and d.page.title}
    named = texts_of(variables.get("header_pages") or dig(variables, "minima", "nav_pages"))
    chosen = [public[name] for name in named if name in public]
    chosen = chosen or [
        d for d in public.values() if d.collection == "tabs" or is_on(d.page.values.get("nav"))
    ]
    if not chosen:  # the default theme lists every page that has a title
        chosen = [
            d
            for d in public.values()
            if not d.collection and d.page.address not in ("/", "/404.html")
        ]
        chosen = chosen if len(chosen) <= 6 else []
    chosen.sort(
        key=lambda d: number_of(d.page.values.get("order") or d.page.values.get("nav_order"))
    )
    return [MenuEntry({site.lang: each.page.title}, link_to(each.page.address)) for each in chosen]
