"""What Liquid knows as `site` and `page`."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from csv import DictReader
from csv import Error as CsvError
from datetime import datetime
from functools import cached_property
from typing import Any
from urllib.parse import quote

from pagehook.admin.importing.jekyll.config import JekyllConfig
from pagehook.admin.importing.jekyll.documents import JekyllDocument
from pagehook.admin.importing.jekyll.filters import markdownify
from pagehook.admin.importing.jekyll.syntax import without_comments
from pagehook.admin.importing.old_site import OldSite
from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.admin.importing.values import Table, text_of
from pagehook.project.problems import ContentError

_LIQUID = re.compile(r"\{%.*?(?:%\}|\Z)|\{\{.*?(?:\}\}|\Z)", re.DOTALL)


class PageVariables(Mapping[str, Any]):
    """Its text is turned into HTML only if a template asks."""

    def __init__(self, document: JekyllDocument) -> None:
        page = self._page = document.page
        self._values = page.values | {
            "title": text_of(page.values.get("title")) or page.title or None,
            "url": quote(page.address, safe="/~!$&'()+,;=@"),
            "id": f"{posixpath.dirname(page.address.rstrip('/'))}/{document.slug}",
            "path": document.name,
            "relative_path": document.name,
            "name": page.values.get("name") or posixpath.basename(document.name),
            "date": document.moment and document.moment.isoformat(),
            "slug": document.slug,
            "collection": document.collection or None,
            "tags": page.tags,
            "categories": document.categories,
        }

    def __getitem__(self, key: str) -> Any:
        if key in ("content", "excerpt") and key not in self._values:
            text = _LIQUID.sub("", without_comments(self._page.original)).strip()
            end = text_of(self._values.get("excerpt_separator")) or "\n\n"
            text = text.partition(end)[0] if key == "excerpt" else text
            self._values[key] = markdownify(text) if self._page.markup == "md" else text
        return self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __eq__(self, other: object) -> bool:
        return self is other


class SiteVariables(dict[str, Any]):
    listed_posts = False

    def __getitem__(self, key: str) -> Any:
        value = super().__getitem__(key)
        self.listed_posts |= key in ("posts", "tags", "categories") and bool(value)
        return value


class DataFiles(Mapping[str, Any]):
    """`site.data`. A file is read when a page asks for it: comments may fill thousands."""

    def __init__(self, source: SourceFolder, config: JekyllConfig) -> None:
        self._source = source
        self._folder = config.file_of(text_of(config.values.get("data_dir")) or "_data")
        self._values: Table = {}

    @cached_property
    def _files(self) -> dict[str, dict[str, list[str]]]:
        """The keys that lead to each file, by the first of them."""
        found: dict[str, dict[str, list[str]]] = {}
        for file in self._source.files(self._folder, follow_links=True):
            name, extension = posixpath.splitext(file.removeprefix(f"{self._folder}/"))
            if extension in (".yml", ".yaml", ".json", ".csv", ".tsv"):
                keys = re.sub(r"[^\w/-]", "", name.replace(" ", "_")).split("/")
                found.setdefault(keys[0], {})[file] = keys
        return found

    def __getitem__(self, name: str) -> Any:
        for file, (*above, key) in self._files[name].items() if name not in self._values else ():
            table = self._values
            for part in above:
                if not isinstance(table.get(part), dict):
                    table[part] = {}
                table = table[part]
            table[key] = self._read(file)
        return self._values[name]

    def _read(self, file: str) -> Any:
        try:
            if not file.endswith("sv"):
                return self._source.data(file)
            lines = self._source.text(file).splitlines(True)
            return list(DictReader(lines, delimiter="," if file.endswith(".csv") else "\t"))
        except (ContentError, CsvError) as error:
            line = error.line if isinstance(error, ContentError) else 0
            self._source.note(f"Pages lack what is in this data file, since {error}", file, line)
            return None

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)


def site_variables(
    data: Mapping[str, Any],
    config: JekyllConfig,
    site: OldSite,
    documents: list[JekyllDocument],
    now: datetime,
) -> Table:
    """Drafts are not among them."""
    by_collection: dict[str, list[PageVariables]] = {name: [] for name in ("", *config.collections)}
    for document in sorted(documents, key=lambda each: (each.moment or now, each.name)):
        if document.page.is_public:
            by_collection[document.collection].append(PageVariables(document))
    pages, posts = by_collection.pop(""), by_collection["posts"][::-1]
    terms: dict[str, dict[str, list[PageVariables]]] = {"tags": {}, "categories": {}}
    for post in posts:
        for kind, lists in terms.items():
            for name in post[kind]:
                lists.setdefault(name, []).append(post)
    files = [
        {"path": path, "name": name, "basename": stem, "extname": extension}
        for path in site.files
        for name in [posixpath.basename(path)]
        for stem, extension in [posixpath.splitext(name)]
    ]
    return (
        {"github": {"url": site.base_url.rstrip("/"), "baseurl": site.prefix}}
        | {"baseurl_root": site.prefix, "translations": config.translations}
        | config.values
        | by_collection
        | terms
        | {
            "posts": posts,
            "pages": by_collection.get("pages", pages),
            "html_pages": [page for page in pages if page["url"].endswith(("/", ".html"))],
            "documents": [page for each in by_collection.values() for page in each],
            "collections": [
                config.collections[label] | {"label": label, "docs": each}
                for label, each in sorted(by_collection.items())
            ],
            "static_files": files,
            "data": data,
            "time": now.astimezone(config.zone).date().isoformat(),
        }
    )
