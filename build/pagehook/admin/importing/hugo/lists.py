"""The lists that Hugo makes of sections and terms, with their later pages and feeds."""

import posixpath
from math import ceil, inf

from pagehook.admin.importing.hugo import addresses
from pagehook.admin.importing.hugo.content import (
    HugoNode,
    HugoTree,
    disabled_kinds,
    is_made,
    taxonomies,
)
from pagehook.admin.importing.old_site import ListKind, OldList, OldSection, OldSite
from pagehook.admin.importing.people import names_in
from pagehook.admin.importing.values import (
    dig,
    first_text,
    number_of,
    table_of,
    text_of,
    texts_of,
)

_TERM_KINDS: dict[str, ListKind] = {
    "categories": "category",
    "category": "category",
    "authors": "author",
    "author": "author",
}

Members = dict[HugoNode, list[HugoNode]]


def classify(tree: HugoTree) -> Members:
    """Give the pages their terms, add a list for each, and find the members of every list."""
    members: Members = {}
    for node in list(tree.nodes.values()):
        if not (page := node.page):
            continue
        page.authors = names_in(node.values.get("authors") or node.values.get("author"))
        lists = tree.ancestors(node) if node.kind == "page" else []
        for plural in dict.fromkeys([*taxonomies(node.language), "tags", "categories"]):
            names = texts_of(node.values.get(plural))
            kind = _TERM_KINDS.get(plural, "tag")
            {"tag": page.tags, "category": page.categories, "author": []}[kind].extend(names)
            if page.is_public and plural in taxonomies(node.language):
                lists += [_term(tree, node, plural, name, members) for name in names]
        for above in lists if page.is_public else ():
            members.setdefault(above, []).append(node)
    for language in {node.language.key: node.language for node in tree.nodes.values()}.values():
        for plural in taxonomies(language):
            terms = HugoNode(f"/{plural}", "taxonomy", language)
            tree.nodes.setdefault((language.key, terms.key), terms)
    return members


def _term(tree: HugoTree, node: HugoNode, plural: str, name: str, members: Members) -> HugoNode:
    language = node.language
    terms = HugoNode(f"/{plural}", "taxonomy", language)
    terms = tree.nodes.setdefault((language.key, terms.key), terms)
    term = HugoNode(f"/{plural}/{name}", "term", language, values={"title": name})
    term = tree.nodes.setdefault((language.key, term.key), term)
    term.term = term.term or name
    if term not in members:
        members[term] = []
        members.setdefault(terms, []).append(term)
    return term


def add_lists(site: OldSite, tree: HugoTree, members: Members, *, paginates: bool) -> None:
    for node in tree.nodes.values():
        config, folder = node.language.config, node.path[1:]
        if node.kind == "page":
            if node.page and first_text(node.values, "layout", "type") in ("archive", "archives"):
                pages = members.get(tree.ancestors(node)[-1], [])
                posts = [each for each in pages if each.moment and "/" in each.path[1:]]
                node.page.members = _newest_first([each for each in posts if each is not node])
            if (permalink := "/" in folder and addresses.our_permalink(node)) and node.page:
                known = site.sections.get(node.page.section, OldSection("", ""))
                site.sections[node.page.section] = known._replace(permalink=permalink)
            continue
        if not is_made(node) or (node.page and not node.page.is_public):
            continue
        kind: ListKind = "home" if node.kind == "home" else "section"
        if node.kind in ("taxonomy", "term"):
            plural = node.key.split("/")[1]
            kind = "terms" if node.kind == "taxonomy" else _TERM_KINDS.get(plural, "tag")
            folder = node.term or folder.rpartition("/")[2]
        if node.page:
            node.page.members = _newest_first(members.get(node, []))
        base = addresses.folder_of(node.address)
        size = number_of(dig(config, "pagination", "pagersize") or config.get("paginate"), 10)
        word = first_text(config, "pagination.path", "paginatepath") or "page"
        count = max(1, ceil(len(members.get(node, [])) / max(size, 1))) if paginates else 0
        ending = ".html" if addresses.is_ugly(node) else "/"
        later = [f"{base}/{word}/{number}{ending}" for number in range(1, count + 1)]
        feeds = [f"{base}/{name}" for name in _feed_names(node)]
        site.lists.append(OldList(kind, folder, node.language.tag, [node.address, *later], feeds))
        if kind == "section" and "/" not in folder:
            known = site.sections.get(folder, OldSection("", ""))
            address = node.address.removeprefix(node.language.prefix)
            site.sections[folder] = known._replace(address=known.address or address)


def _newest_first(nodes: list[HugoNode]) -> list[tuple[str, str]]:
    newest = sorted(nodes, key=lambda node: -node.moment.timestamp() if node.moment else inf)
    return [(node.title or node.path, node.address) for node in newest]


def _feed_names(node: HugoNode) -> list[str]:
    config = node.language.config
    formats = texts_of(node.values.get("outputs") or dig(config, "outputs", node.kind)) or ["rss"]
    names = []
    for name in map(str.lower, formats):
        table = table_of(dig(config, "outputformats", name))
        kind = f"{name} {text_of(table.get('mediatype'))}"
        if ("rss" in kind or "atom" in kind) and name not in disabled_kinds(config):
            media = dig(config, "mediatypes", text_of(table.get("mediatype")), "suffixes")
            file = f"{text_of(table.get('basename')) or 'index'}.{[*texts_of(media), 'xml'][0]}"
            names.append(posixpath.join(text_of(table.get("path")).strip("/"), file))
    return names
