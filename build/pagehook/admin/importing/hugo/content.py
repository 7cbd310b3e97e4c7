"""Hugo's content tree: which files are pages, in which language, and what they inherit."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo

from pagehook.admin.importing.hugo.config import HugoConfig, HugoLanguage, MountedFile, matches
from pagehook.admin.importing.old_site import OldPage
from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.admin.importing.values import (
    Table,
    dig,
    first_text,
    is_off,
    is_on,
    list_of,
    lowered,
    table_of,
    text_of,
    texts_of,
)
from pagehook.content.catalogue import Progress
from pagehook.content.model.dates import parse_moment

_MARKUP = {"md": "md", "markdown": "md", "mdown": "md", "html": "html", "htm": "html"} | {
    extension: extension for extension in ("ad", "adoc", "asciidoc", "org", "pandoc", "pdc", "rst")
}
_DATE_KEYS = {
    "date": ["date", "publishdate", "lastmod"],
    "lastmod": ["lastmod"],
    "publishdate": ["publishdate", "date"],
    "expirydate": ["expirydate"],
}
_DATE_SYNONYMS = {
    "lastmod": ["modified"],
    "publishdate": ["pubdate", "published"],
    "expirydate": ["unpublishdate"],
}
_DATED_NAME = re.compile(r"(\d{4}-\d\d-\d\d)(?:.(\d\d)-(\d\d)-(\d\d))?[ _-]*(.*?)[ _-]*")


@dataclass(eq=False)
class HugoNode:
    """A page, or a list that Hugo makes without a file."""

    path: str  # such as /posts/Hello, in the file's own case; "" is the home page
    kind: str  # home, section, taxonomy, term or page
    language: HugoLanguage
    page: OldPage | None = None
    values: Table = field(default_factory=dict)
    is_bundle: bool = False
    slug: str = ""
    term: str = ""  # as the pages spell it
    moment: datetime | None = None
    address: str = ""
    was_built: bool = True  # so other pages could use it, even if it had no address

    @property
    def key(self) -> str:
        return key_of(self.path)

    @property
    def title(self) -> str:
        return text_of(self.values.get("title"))


def key_of(path: str) -> str:
    return path.lower().replace(" ", "-")


def taxonomies(language: HugoLanguage) -> list[str]:
    table = language.config.get("taxonomies", {"tag": "tags", "category": "categories"})
    return [
        name.lower() for key, name in table_of(table).items() if key[0] != "_" and text_of(name)
    ]


class HugoTree:
    def __init__(self, source: SourceFolder, config: HugoConfig, progress: Progress) -> None:
        self._source = source
        self._config = config
        self.nodes: dict[tuple[str, str], HugoNode] = {}  # by language and key
        self.parts: list[HugoNode] = []  # pages inside a leaf bundle, which have no address
        self.resources: list[MountedFile] = []
        files = [self._with_language(mounted) for mounted in config.files("content")]
        leaves = {
            key_of(posixpath.dirname(f.name))
            for f in files
            if _is_page(f.name) and _stem(f.name) == "index" and "/" in f.name
        }
        for done, mounted in enumerate(files, 1):
            progress("Reading", done, len(files))
            if _is_page(mounted.name):
                self._add(mounted, leaves)
            elif mounted.name.endswith(".gotmpl"):
                source.note("The pages that this template made were not imported", mounted.file)
            else:
                self.resources.append(mounted)
        for node in list(self.nodes.values()):
            self._add_lists_above(node)
        for node in (*self.nodes.values(), *self.parts):
            node.values = self._inherited(node) | node.values

    def _with_language(self, mounted: MountedFile) -> MountedFile:
        """A language in the name beats that of the folder."""
        stem, extension = posixpath.splitext(mounted.name)
        bare, suffix = posixpath.splitext(stem)
        if suffix[1:].lower() in self._config.languages:
            name = bare + extension if _is_page(mounted.name) else mounted.name
            return MountedFile(name, mounted.file, suffix[1:].lower())
        return mounted._replace(lang=mounted.lang or self._config.default.key)

    def _add(self, mounted: MountedFile, leaves: set[str]) -> None:
        language = self._config.languages[mounted.lang]
        if language.disabled:
            self._source.note(f"Not imported: the language {language.key} is off", mounted.file)
            return
        read = self._source.page(mounted.file)
        if read is None:
            return
        name, extension = posixpath.splitext(mounted.name)
        folder, stem = posixpath.dirname(name), _stem(mounted.name)
        is_bundle = stem in ("index", "_index")
        path = f"/{folder if is_bundle else name}".rstrip("/")
        values = lowered(read[0].values)
        values = table_of(values.get("params")) | values
        kind = _list_kind(path, language) if stem == "_index" or not path else "page"
        page = OldPage(
            mounted.file, *read, values, name, language.tag, _MARKUP[extension[1:].lower()]
        )
        node = HugoNode(path, kind, language, page, values, is_bundle)
        if any(key_of(above[1:]) in leaves for above in _above(path)) or (
            stem == "_index" and key_of(folder) in leaves and (language.key, node.key) in self.nodes
        ):
            if page.markup == "html" and not page.header.values:  # such as a chart in a frame
                self.resources.append(mounted)
            else:
                self.parts.append(node)
        elif (first := self.nodes.setdefault((language.key, node.key), node)) is not node:
            # Hugo prefers a bundle to a single file, and otherwise the first that it finds.
            if is_bundle and not first.is_bundle:
                self.nodes[language.key, node.key], node = node, first
            self.parts.append(node)

    def _add_lists_above(self, node: HugoNode) -> None:
        for path in _above(node.path):
            if path.count("/") <= 1:
                above = HugoNode(path, _list_kind(path, node.language), node.language)
                self.nodes.setdefault((node.language.key, above.key), above)

    def ancestors(self, node: HugoNode) -> list[HugoNode]:
        """The lists that it is in, from the nearest to the home page."""
        found = (self.nodes.get((node.language.key, path)) for path in _above(node.key))
        return [above for above in found if above and above.kind != "page"]

    def _inherited(self, node: HugoNode) -> Table:
        values: Table = {}
        givers = [above.values for above in (node, *self.ancestors(node))]
        for giver in (*givers, node.language.config):
            for entry in map(lowered, list_of(giver.get("cascade"))):
                if is_target(entry.get("target") or entry.get("_target"), node):
                    values = table_of(entry.get("params")) | entry | values
        return {key: item for key, item in values.items() if key not in ("cascade", "target")}


def is_target(target: object, node: HugoNode) -> bool:
    actual = {
        "kind": node.kind,
        "path": node.key or "/",
        "lang": node.language.key,
        "environment": "production",
    }
    wanted = table_of(target) | {"lang": dig(target, "sites", "matrix", "languages")}
    wanted["lang"] = wanted["lang"] or dig(target, "lang")
    return all(
        any(matches(pattern, value) for pattern in texts_of(wanted[key]))
        for key, value in actual.items()
        if wanted.get(key)
    )


def _is_page(name: str) -> bool:
    return name.rpartition(".")[2].lower() in _MARKUP


def _stem(name: str) -> str:
    return posixpath.splitext(posixpath.basename(name))[0].lower()


def _above(path: str) -> Iterator[str]:
    while path:
        path = path.rpartition("/")[0]
        yield path


def _list_kind(path: str, language: HugoLanguage) -> str:
    top, _, rest = key_of(path[1:]).partition("/")
    if top in taxonomies(language):
        return "term" if rest else "taxonomy"
    return "section" if path else "home"


def describe(node: HugoNode, page: OldPage, zone: tzinfo, now: datetime) -> None:
    """Its slug, its dates and whether it was published."""
    values, config = node.values, node.language.config
    node.slug = text_of(values.get("slug")).strip("-")
    page.values, page.title, page.is_list = values, node.title, node.kind != "page"
    page.date, page.updated, page.starts, page.ends = (_date(node, key) for key in _DATE_KEYS)
    node.moment = parse_moment(page.date, zone)
    starts, ends = parse_moment(page.starts, zone), parse_moment(page.ends, zone)
    if is_on(config.get("buildfuture")):
        starts, page.starts = None, ""
    if is_on(config.get("buildexpired")):
        ends, page.ends = None, ""
    page.is_due = not ((starts and starts > now) or (ends and ends <= now))
    render = first_text(values, "build.render", "_build.render").lower()
    is_draft = is_on(values["draft"]) if "draft" in values else is_off(values.get("published"))
    node.was_built = page.is_due and not is_draft
    page.draft = (
        is_draft
        or is_on(values.get("headless"))
        or render in ("never", "link", "false")
        or not is_made(node)
    )
    page.key = text_of(values.get("translationkey")) or node.key or "/"


def disabled_kinds(config: Table) -> set[str]:
    return {kind.lower() for kind in texts_of(config.get("disablekinds"))}


def is_made(node: HugoNode) -> bool:
    off = disabled_kinds(node.language.config)
    return node.kind not in off and not (node.kind == "taxonomy" and "taxonomyterm" in off)


def _date(node: HugoNode, which: str) -> str:
    wanted = texts_of(dig(node.language.config, "frontmatter", which)) or [":default"]
    keys = [key for k in wanted for key in (_DATE_KEYS[which] if k == ":default" else [k.lower()])]
    for key in [name for each in keys for name in (each, *_DATE_SYNONYMS.get(each, ()))]:
        text = text_of(node.values.get(key))
        if key == ":filename" and (dated := _DATED_NAME.fullmatch(node.path.rpartition("/")[2])):
            text = dated[1] + (dated.expand(r"T\2:\3:\4") if dated[2] else "")
            node.slug = node.slug or dated[5]
        # Go also reads a zone's name after the offset.
        text = re.sub(r"(?<=[+-]\d{4}) [A-Z]{3,5}$", "", text)
        if parse_moment(text, UTC):
            return text
    return ""
