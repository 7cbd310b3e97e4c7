"""Hugo's menus, from the settings and from front matter."""

from collections.abc import Iterator

from pagehook.admin.importing.hugo.config import HugoConfig, HugoLanguage
from pagehook.admin.importing.hugo.content import HugoNode, HugoTree
from pagehook.admin.importing.hugo.references import References
from pagehook.admin.importing.old_site import MenuEntry, OldSite, link_to
from pagehook.admin.importing.values import (
    Table,
    first_text,
    list_of,
    lowered,
    number_of,
    table_of,
    text_of,
    texts_of,
)

_MAIN = ("main", "header", "nav", "navbar", "navigation", "primary", "top")


def add_menus(site: OldSite, config: HugoConfig, tree: HugoTree, references: References) -> None:
    menus: dict[str, dict[str, MenuEntry]] = {}  # by name, and by the address without a language
    for language in config.languages.values():
        entries: dict[str, list[Table]] = {}
        for name, entry in () if language.disabled else _entries(language, tree, references):
            entries.setdefault(name, []).append(entry)
        for name, found in entries.items():
            menu = menus.setdefault(name, {})
            is_first = not menu
            for label, url in _top_level(found):
                key = url.removeprefix(language.prefix).strip("/")
                if is_first:
                    menu.setdefault(key, MenuEntry({}, url))
                if key in menu:
                    menu[key].labels.setdefault(language.tag, label)
    main = next((name for name in (*_MAIN, *menus) if name in menus and name != "footer"), "")
    site.navigation = list(menus.get(main, {}).values())
    site.footer_links = list(menus.get("footer", {}).values())


def _entries(
    language: HugoLanguage, tree: HugoTree, references: References
) -> Iterator[tuple[str, Table]]:
    config, home = language.config, HugoNode("", "home", language)
    for name, entries in table_of(config.get("menus") or config.get("menu")).items():
        for entry in map(lowered, list_of(entries)):
            path = text_of(entry.get("pageref"))
            node = references.find(home, path) if path else None
            yield name, _of_page(node, entry) if node else {"url": path} | entry
    for node in tree.nodes.values():
        if node.language is not language or (node.page and not node.page.is_public):
            continue
        wanted = node.values.get("menus") or node.values.get("menu")
        for name in texts_of(wanted) or table_of(wanted):
            yield name.lower(), _of_page(node, table_of(table_of(wanted).get(name)))
        if node.kind == "section" and node.path.count("/") == 1 and config.get("sectionpagesmenu"):
            yield text_of(config["sectionpagesmenu"]), _of_page(node, {})


def _of_page(node: HugoNode, entry: Table) -> Table:
    if node.page and not node.page.is_public:
        return {}
    title = first_text(node.values, "linktitle", "title") or node.path.rpartition("/")[2].title()
    weight = node.values.get("weight")
    return {"name": title, "weight": weight} | entry | {"url": link_to(node.address)}


def _top_level(entries: list[Table]) -> Iterator[tuple[str, str]]:
    """Ours has one level, so an entry that only opens a submenu leads to the first one in it."""
    entries.sort(key=lambda e: (number_of(e.get("weight")) or 1e9, text_of(e.get("name")).lower()))
    for entry in entries:
        name = first_text(entry, "identifier", "name")
        below = [child for child in entries if name and text_of(child.get("parent")) == name]
        urls = [url for each in (entry, *below) if (url := text_of(each.get("url")).strip("#"))]
        if urls and not entry.get("parent"):
            yield first_text(entry, "name", "title", "identifier"), urls[0]
