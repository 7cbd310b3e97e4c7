"""What Liquid knows as `site` and `page`."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from csv import DictReader
from datetime import datetime
from typing import Any
from urllib.parse import quote

from pagehook.admin.importing.jekyll.config import JekyllConfig
from pagehook.admin.importing.jekyll.documents import JekyllDocument
from pagehook.admin.importing.jekyll.filters import markdownify
from pagehook.admin.importing.old_site import OldSite
from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.admin.importing.values import Table, text_of
from pagehook.project.problems import ContentError

_LIQUID = re.compile(
    r"\{%-?\s*comment\b.*?(?:endcomment\s*-?%\}|\Z)|\{%.*?(?:%\}|\Z)|\{\{.*?(?:\}\}|\Z)", re.DOTALL
)


class PageVariables(Mapping[str, Any]):
    """Its text is turned into HTML only if a template asks."""

    def __init__(self, document: JekyllDocument) -> None:
        page = self._page = document.page
        self._values = page.values | {
            "title": page.title or None,
            "url": quote(page.address, safe="/~!$&'()+,;=@"),
            "id": f"{posixpath.dirname(page.address.rstrip('/'))}/{document.slug}",
            "path": document.name,
            "relative_path": document.name,
            "name": page.values.get("name") or posixpath.basename(document.name),
            "date": document.moment and document.moment.isoformat(),
            "slug": document.slug,
            "collection": document.collection or None,
            "tags": page.tags,
            "categories": page.categories,
        }

    def __getitem__(self, key: str) -> Any:
        if key in ("content", "excerpt") and key not in self._values:
            text = _LIQUID.sub("", self._page.original).strip()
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


def data_of(source: SourceFolder, config: JekyllConfig) -> Table:
    data: Table = {}
    folder = config.file_of(text_of(config.values.get("data_dir")) or "_data")
    for file in source.files(folder, follow_links=True):
        name, extension = posixpath.splitext(file.removeprefix(f"{folder}/"))
        *above, key = (re.sub(r"[^\w-]", "", part.replace(" ", "_")) for part in name.split("/"))
        table = data
        with suppress(ContentError, AttributeError, TypeError):  # a file and a folder of one name
            for part in above:
                table = table.setdefault(part, {})
            if extension in (".csv", ".tsv"):
                delimiter = "," if extension == ".csv" else "\t"
                table[key] = list(
                    DictReader(source.text(file).splitlines(True), delimiter=delimiter)
                )
            elif extension in (".yml", ".yaml", ".json"):
                table[key] = source.data(file)
    return data


def site_variables(
    source: SourceFolder,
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
            "data": data_of(source, config),
            "time": now.astimezone(config.zone).date().isoformat(),
        }
    )
