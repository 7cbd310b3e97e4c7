"""The lists and feeds that Jekyll's usual plug-ins make, and a theme's menu."""

import posixpath
from math import ceil

from pagehook.admin.importing.jekyll.addresses import expanded, slugify
from pagehook.admin.importing.jekyll.config import JekyllConfig
from pagehook.admin.importing.jekyll.documents import JekyllDocument
from pagehook.admin.importing.old_site import ListKind, MenuEntry, OldList, OldSite, link_to
from pagehook.admin.importing.values import (
    Table,
    dig,
    first_text,
    is_off,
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
_MENUS = (
    "navigation",
    "nav",
    "menu",
    "menus",
    "navbar-links",
    "navbar",
    "main_nav",
    "nav_links",
    "primary_nav",
)


def add_lists(site: OldSite, config: JekyllConfig, documents: list[JekyllDocument]) -> None:
    values = config.values
    posts = [each for each in documents if each.collection == "posts" and each.page.is_public]
    feed = table_of(values.get("feed"))

    def add(kind: ListKind, name: str, addresses: list[str], feeds: list[str]) -> None:
        site.lists.append(
            OldList(kind, name, site.lang, addresses, [f"/{f.lstrip('/')}" for f in feeds])
        )

    later = _later_pages(
        text_of(values.get("paginate_path")) or "/page:num",
        posts,
        number_of(values.get("paginate")),
    )
    for document in documents:
        if own := pagination_of(document, config):
            pattern = f"{document.page.address}/{text_of(own.get('permalink')) or '/page:num/'}"
            pages = _later_pages(pattern, paginated(own, documents), number_of(own["per_page"]))
            add("section", "posts", [document.page.address, *pages], [])
    _add_autopages(site, config, posts)
    add("section", "posts", later + _archives(site, config, posts), [])
    add("home", "", [], [text_of(feed.get("path")) or "feed.xml"])
    for name in texts_of(feed.get("categories")):
        add("category", name, [], [f"feed/{name}.xml"])
    for name in (*texts_of(feed.get("collections")), *table_of(feed.get("collections"))):
        path = first_text(feed, f"collections.{name}.path") or f"feed/{name}.xml"
        add("section", name, [], [path])
    folder = first_text(feed, "tags.path") or "feed/by_tag"
    for name in _by_term(posts)["tag"] if feed.get("tags") else ():
        add("tag", name, [], [posixpath.join(folder, f"{name}.xml")])


def pagination_of(document: JekyllDocument, config: JekyllConfig) -> Table:
    """What jekyll-paginate-v2 is told about a page; nothing if it leaves that alone."""
    own = table_of(document.page.values.get("pagination"))
    is_paginated = is_on(own.get("enabled")) and document.page.is_public
    return (
        {"per_page": 10} | table_of(config.values.get("pagination")) | own if is_paginated else {}
    )


def paginated(settings: Table, documents: list[JekyllDocument]) -> list[JekyllDocument]:
    def names(key: str) -> set[str]:
        text = ",".join(texts_of(settings.get(key))).lower()
        return {name.strip() for name in text.split(",") if name.strip()}

    labels, tags = names("collection") or {"posts"}, names("tag")
    categories = names("category") - {"posts"}
    return [
        each
        for each in documents
        if each.page.is_public and each.collection and labels & {each.collection, "all"}
        if tags <= {*map(str.lower, each.page.tags)}
        if categories <= {*map(str.lower, each.categories)}
    ]


def _later_pages(pattern: str, posts: list[JekyllDocument], size: int) -> list[str]:
    count = ceil(len(posts) / size) if size > 0 else 0
    return [expanded(pattern, {"num": str(number)}) for number in range(2, count + 1)]


def _by_term(posts: list[JekyllDocument]) -> dict[ListKind, dict[str, list[JekyllDocument]]]:
    terms: dict[ListKind, dict[str, list[JekyllDocument]]] = {"tag": {}, "category": {}}
    for post in posts:
        for lists, names in zip(
            terms.values(), (post.page.tags, post.page.categories), strict=True
        ):
            for name in names:
                lists.setdefault(name, []).append(post)
    return terms


def _add_autopages(site: OldSite, config: JekyllConfig, posts: list[JekyllDocument]) -> None:
    """The lists of tags and categories that jekyll-paginate-v2 makes."""
    values = config.values
    if not is_on(dig(values, "autopages", "enabled")):
        return
    later = first_text(values, "pagination.permalink") or "/page:num/"
    size = number_of(dig(values, "pagination", "per_page"), 10)
    for (kind, lists), key in zip(_by_term(posts).items(), ("tags", "categories"), strict=True):
        settings = table_of(dig(values, "autopages", key))
        pattern = first_text(settings, "permalink") or f"/{kind}/:{kind[:3]}"
        for name, members in lists.items() if not is_off(settings.get("enabled")) else ():
            slug = slugify(name, first_text(settings, "slugify.mode") or "default")
            first = expanded(f"{pattern}/", {kind[:3]: slug})
            pages = _later_pages(first + later, members, size)
            site.lists.append(OldList(kind, name, site.lang, [first, *pages], []))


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
    mode = text_of(settings.get("slug_mode")) or "default"
    for kind, names in _by_term(posts).items():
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
