"""Where the old site's lists and feeds lead now."""

import re
from collections.abc import Iterator
from itertools import chain, repeat

from pagehook.admin.importing.names import PageFiles
from pagehook.admin.importing.new_site import NewSite
from pagehook.admin.importing.old_site import OldList, OldPage, OldSite
from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.admin.importing.values import Table, decode, dig, list_of, table_of, text_of
from pagehook.project.addresses import bare, is_linkable, parent_of, slug_of
from pagehook.site.plan.addresses import feed_address
from pagehook.site.plan.articles import Placement
from pagehook.site.plan.labels import authors_of, tags_of

HOST_FILES = ("/_redirects", "/_headers")  # we write our own
_RULE_TABLE = re.compile(r"\s*\[\[\s*redirects\s*]]")


class NewAddresses:
    def __init__(self, old: OldSite, site: NewSite) -> None:
        self._old = old
        self._settings = site.settings
        self._shift = site.shift
        self._live: set[str] = set()  # bare, and so are those of hubs
        self._listed: set[str] = set()
        self._moved: dict[str, str] = {}
        self._hubs: dict[tuple[str, str], str] = {}  # by language and what the old site called it
        self._feeds: set[tuple[str, str]] = set()

    def add(self, files: PageFiles, placement: Placement) -> None:
        settings = self._settings
        for page in files.pages.values():
            if (edition := placement.editions.get(page.lang)) is None:
                continue
            lang, address = page.lang, edition.location.address(settings)
            self._live.add(bare(address))
            if bare(address) != bare(self._shift + page.address):  # a segment was remapped
                self._moved[page.address] = address
            names = {"home ": ""} | {f"path {hub}": hub for hub in placement.hubs}
            if page.section and placement.root:
                names[f"section {page.section.lower()}"] = placement.root
            if placement.card.category and placement.hubs:
                names[f"category {slug_of(placement.card.category)}"] = placement.hubs[-1]
            labels = {
                "tag": tags_of(edition, settings),
                "author": authors_of(edition, settings, lang),
            }
            for kind, found in labels.items():
                for name, path in found:
                    names[f"{kind} {slug_of(name)}"] = names[
                        f"{kind} {path.rpartition('/')[2]}"
                    ] = path
                    names[f"terms {kind}s"] = parent_of(path)
                    self._feeds.add((lang, path))
            self._feeds |= {(lang, ""), (lang, placement.root)}
            for name, hub in names.items():
                if (lang, name) not in self._hubs:
                    self._hubs[lang, name] = hub
                    self._listed.add(bare(settings.generated(hub, lang)))

    def has_list(self, page: OldPage) -> bool:
        return bare(self._shift + page.address) in self._listed

    def _hub_of(self, old_list: OldList) -> tuple[str, str]:
        """The language and path of the hub that is most like it."""
        kind, name = old_list.kind, old_list.name
        names = [f"{kind} {slug_of(name)}", f"tag {slug_of(name)}"]
        if kind == "section":
            parts = name.lower().split("/")
            names = [f"path /{'/'.join(parts[:length])}" for length in range(len(parts), 1, -1)]
            names.append(f"section {parts[0]}")
        elif kind in ("home", "terms"):
            names = [f"terms {name}"]
            if kind == "terms" and name != "categories":  # the terms of any other became tags
                names.append("terms tags")
        for lang in (old_list.lang, self._settings.default_language):
            for each in (*names, "home "):
                if (lang, each) in self._hubs:
                    return lang, self._hubs[lang, each]
        return self._settings.default_language, ""

    def _feed_of(self, lang: str, hub: str) -> str:
        root = "/" + hub[1:].partition("/")[0]
        choices = ((lang, hub), (lang, hub.partition("/category/")[0]), (lang, root), (lang, ""))
        for each in (*choices, (self._settings.default_language, "")):
            if each in self._feeds:
                return feed_address(self._settings, *each)
        return self._settings.generated(hub, lang) or "/"

    def redirects(self) -> dict[str, str]:
        old, settings = self._old, self._settings
        found = {
            address: self._shift + target
            if target.startswith("/") and target != "/sitemap.xml"
            else target
            for address, target in old.redirects.items()
        }
        live = self._live | self._listed
        for old_list in old.lists:
            lang, hub = self._hub_of(old_list)
            first = self._shift + "".join(old_list.addresses[:1])
            target = first if bare(first) in self._live else settings.generated(hub, lang) or "/"
            found.update(dict.fromkeys(old_list.addresses, target))
            found.update(dict.fromkeys(old_list.feeds, self._feed_of(lang, hub)))
        ours = {*live, *(feed_address(settings, *feed) for feed in self._feeds), "/sitemap.xml"}
        return {
            (self._shift + address).replace("%", "%25"): target
            for address, target in (found | self._moved).items()
            if address not in old.files and bare(self._shift + address) not in ("", bare(target))
            if bare(self._shift + address) not in ours
        }


def add_host_rules(old: OldSite, source: SourceFolder) -> None:
    """Netlify's and Cloudflare's redirects, from one path or folder to another."""
    for file, line, origin, target, status in _host_rules(old, source):
        is_redirect = status.rstrip("!") in ("301", "302", "303", "307", "308")
        folder, new_folder = origin.removesuffix("*"), target.removesuffix(":splat")
        if is_redirect and re.fullmatch(r"/[^*:]*", origin) and is_linkable(target):
            old.redirects.setdefault(origin, target)
        elif is_redirect and re.fullmatch(r"/[^*:]*\* /[^*:]*:splat", f"{origin} {target}"):
            for page in old.pages:
                if page.is_public and page.address.startswith(new_folder):
                    page.aliases.append(folder + page.address.removeprefix(new_folder))
        elif status != "404":  # we have our own page for that
            source.note("A rule of the old host was not carried over", file, line)


def _host_rules(old: OldSite, source: SourceFolder) -> Iterator[tuple[str, int, str, str, str]]:
    loss = "Its redirects were not carried over"
    if file := old.files.get("/_redirects") or "_redirects" * source.has_file("_redirects"):
        with source.reading(file, loss):
            for line, text in enumerate(source.text(file).split("\n"), 1):
                if (words := text.partition(" #")[0].split()) and text.lstrip()[0] != "#":
                    yield file, line, words[0], "".join(words[1:2]), " ".join(words[2:]) or "301"
    with source.reading("netlify.toml", loss):
        text = source.text("netlify.toml") if source.has_file("netlify.toml") else ""
        lines = [n for n, each in enumerate(text.split("\n"), 1) if _RULE_TABLE.match(each)]
        rules: list[Table] = [*map(table_of, list_of(dig(decode(text, "toml"), "redirects")))]
        for rule, line in zip(rules, chain(lines, repeat(0)), strict=False):  # 0 for an inline one
            status = "" if {"conditions", "query"} & {*rule} else text_of(rule.get("status", 301))
            yield "netlify.toml", line, text_of(rule.get("from")), text_of(rule.get("to")), status
