"""Where Hugo publishes a page."""

import posixpath
import re
import unicodedata
from dataclasses import replace
from datetime import datetime
from urllib.parse import unquote_plus

from pagehook.admin.importing.hugo.content import HugoNode, HugoTree, is_target
from pagehook.admin.importing.values import (
    Table,
    is_on,
    list_of,
    lowered,
    table_of,
    text_of,
    texts_of,
)

_TOKEN = re.compile(r"(?<!\\):(\w+)(?:\[([^\]]+)\])?")
_DATE_TOKENS = {"year": "2006", "month": "01", "monthname": "January", "day": "02"} | {
    "weekdayname": "Monday"
}
# Go names the parts of a date by their values on one day.
_GO_LAYOUT = {"January": "%B", "Jan": "%b", "Monday": "%A", "Mon": "%a", "2006": "%Y"} | {
    "002": "%j",
    "01": "%m",
    "02": "%d",
    "03": "%I",
    "04": "%M",
    "05": "%S",
    "06": "%y",
    "15": "%H",
    "1": "%-m",
    "2": "%-d",
}
_OUR_TOKENS = {token: f"{{{token}}}" for token in ("year", "month", "day")} | dict.fromkeys(
    ("slug", "title", "filename", "slugorfilename", "contentbasename", "slugorcontentbasename"),
    "{slug}",
)


def urlize(text: str, config: Table) -> str:
    if is_on(config.get("removepathaccents")):
        bare = (c for c in unicodedata.normalize("NFD", text) if unicodedata.category(c) != "Mn")
        text = unicodedata.normalize("NFC", "".join(bare))
    if not re.fullmatch(r"[A-Za-z0-9/._-]*", text):
        text = "".join(filter(_is_kept, re.findall(r"%[0-9A-Fa-f]{2}|.", text, re.DOTALL)))
        text = re.sub(r"(?<=-) | (?=-)", "", " ".join(text.split())).replace(" ", "-")
    return text if is_on(config.get("disablepathtolower")) else text.lower()


def _is_kept(char: str) -> bool:
    if len(char) > 1 or char in "./\\_#+~-@" or char.isspace():
        return True
    return unicodedata.category(char).startswith(("L", "M", "Nd"))


def pattern_of(node: HugoNode) -> str:
    permalinks = node.language.config.get("permalinks")
    if isinstance(permalinks, list):
        rules = (rule for rule in map(lowered, permalinks) if is_target(rule.get("target"), node))
        return text_of(next(rules, {}).get("pattern"))
    table = table_of(permalinks)
    patterns = table if node.kind in ("page", "term") else {}
    patterns = patterns | table_of(table.get(node.kind))
    fitting = [
        (len(folder), pattern)
        for key, pattern in patterns.items()
        if isinstance(pattern, str)
        if (
            f"{node.key}/".startswith(f"/{folder}/")
            if (folder := key.strip("/ "))
            else node.key.count("/") == 1
        )
    ]
    return max(fitting, default=(0, ""))[1]


def our_permalink(node: HugoNode) -> str:
    """The pattern that placed this page, in our notation if we have all of its tokens."""
    section = node.key.split("/")[1]
    tokens = _OUR_TOKENS | {"section": section, "sections": section}
    pattern = _TOKEN.sub(lambda token: tokens.get(token[0][1:], ":"), pattern_of(node))
    if ":" in pattern or "{slug}" not in pattern:
        return ""
    return f"/{pattern.strip('/').lower()}{'.html' if is_ugly(node) else '/'}"


def is_ugly(node: HugoNode) -> bool:
    ugly = node.language.config.get("uglyurls")
    return is_on(ugly.get(f"{node.key}/".split("/")[1]) if isinstance(ugly, dict) else ugly)


def address_in(tree: HugoTree, node: HugoNode, *, as_before: bool = False) -> str:
    """Earlier releases left out the slug of a section, and kept a slash in a title."""
    config, prefix = node.language.config, node.language.prefix
    if node.kind == "home":
        return f"{prefix}/"
    if url := text_of(node.values.get("url")):
        url = unquote_plus(_expanded(tree, node, url)) if ":" in url else url
        path = _tidy(url if url.startswith("/") else f"{prefix}/{url}")
        is_file = "." in url and not url.endswith("/")
        return path.removesuffix("index.html") if is_file else f"{path}/"
    if pattern := pattern_of(node):
        if not as_before and node.kind == "page" and "/" in node.title:
            node = replace(node, values=node.values | {"title": node.title.replace("/", "-")})
        path = unquote_plus(_expanded(tree, node, pattern))
    else:
        parts = node.path.split("/")
        for each in (node, *tree.ancestors(node)):
            if each.slug and each.path and (not as_before or each.kind == "page"):
                parts[each.path.count("/")] = each.slug
        path = "/".join(parts)
    path = prefix + _tidy("/".join(urlize(part, config) for part in path.split("/")))
    if is_ugly(node) and node.kind in ("page", "term"):
        return f"{path}.html"
    return f"{path.removesuffix('/index')}/"


def _tidy(path: str) -> str:
    return posixpath.normpath(f"/{path.lstrip('/')}").rstrip("/")


def folder_of(address: str) -> str:
    """Where the files of the page at an address are."""
    return address.removesuffix(".html").rstrip("/")


def aliases_of(tree: HugoTree, node: HugoNode) -> list[str]:
    earlier = address_in(tree, node, as_before=True)
    aliases = [earlier] if earlier != node.address else []
    for alias in texts_of(list_of(node.values.get("aliases"))):
        if "://" not in alias:
            above = posixpath.dirname(folder_of(node.address))
            aliases.append(_tidy(f"{node.language.prefix if alias[0] == '/' else above}/{alias}"))
            if is_ugly(node) and not alias.endswith(".html"):
                aliases.append(f"{aliases[-1]}.html")
            # Earlier releases put no language before an alias that starts with a slash.
            if alias[0] == "/" and f"{alias}/".startswith(f"{node.language.prefix}/"):
                aliases.append(_tidy(alias))
    return list(dict.fromkeys(filter(None, (a.removesuffix("/index.html") for a in aliases))))


def _expanded(tree: HugoTree, node: HugoNode, pattern: str) -> str:
    def value(token: re.Match[str]) -> str:
        text = _token(tree, node, token[1], token[2] or ":")
        return urlize(text, node.language.config)

    return _TOKEN.sub(value, pattern).replace("\\:", ":")


def _token(tree: HugoTree, node: HugoNode, name: str, cut: str) -> str:
    base = node.path.rpartition("/")[2]
    filename = base if node.kind == "page" else ""
    names = {"title": node.title, "filename": filename, "contentbasename": base}
    if name == "slug" or name.removeprefix("slugor") in names:
        slug = node.slug if name.startswith("slug") else ""
        return slug or names.get(name.removeprefix("slugor"), node.title or base * (not node.page))
    if name in ("section", "sections", "sectionslug", "sectionslugs"):
        lists = [above for above in (node, *tree.ancestors(node)) if above.kind != "page"]
        parts = lists[0].key.split("/")[1:] if lists else []
        if "slug" in name:
            parts = [_token(tree, above, "slug", "") for above in reversed(lists) if above.path]
        return "/".join(_sliced(parts, cut if name.endswith("s") else "0"))
    moment = node.moment or datetime.min
    if name in ("weekday", "yearday"):
        return str(int(moment.strftime("%w" if name == "weekday" else "%j")))
    layout = _DATE_TOKENS.get(name, name)
    return re.sub("|".join(_GO_LAYOUT), lambda part: moment.strftime(_GO_LAYOUT[part[0]]), layout)


def _sliced(parts: list[str], cut: str) -> list[str]:
    bounds = [
        len(parts) - 1 if bound == "last" else int(bound) if bound.isdecimal() else None
        for bound in cut.split(":")
    ]
    return parts[bounds[0] : bounds[1]] if len(bounds) > 1 else parts[bounds[0] :][:1]
