"""Jekyll's settings: which files it reads, and the front matter that it gives them."""

import posixpath
import re
from fnmatch import fnmatchcase
from functools import cached_property

from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.admin.importing.values import (
    Table,
    first_text,
    known_language,
    known_zone,
    list_of,
    merged,
    table_of,
    text_of,
    texts_of,
)
from pagehook.content.model.dates import zone_named
from pagehook.project.addresses import split_link

CONFIG_FILES = ("_config.yml", "_config.yaml", "_config.toml")
_NEVER_PUBLISHED = (
    *("Gemfile", "gemfiles", "node_modules", "vendor/bundle", "vendor/cache", "vendor/gems"),
    *("vendor/ruby", "pagehook.toml"),
)
_ON_GITHUB = ("optional-front-matter", "readme-index")  # and they need no setting there


class JekyllConfig:
    def __init__(self, source: SourceFolder) -> None:
        self._source = source
        self.file = next(filter(source.has_file, CONFIG_FILES), "")
        self.values = values = table_of(source.settings(self.file)) if self.file else {}
        self.root = posixpath.normpath(text_of(values.get("source")) or ".")
        self.timezone = known_zone(values.get("timezone"))
        self.zone = zone_named(self.timezone)
        self.lang = known_language(first_text(values, "default_lang", "lang", "locale", "language"))
        self.markdown = (
            text_of(values.get("markdown_ext")) or "markdown,mkdown,mkdn,mkd,md"
        ).split(",")
        self.has_tight_headings = values.get("markdown") in (
            "redcarpet",
            "rdiscount",
            "maruku",
        ) or (first_text(values, "kramdown.input").lower() == "kramdown")
        self.collections_dir = text_of(values.get("collections_dir")).strip("/")
        given = values.get("collections")
        self.collections = {name: Table() for name in ("posts", *texts_of(given))}
        self.collections |= {name: table_of(table) for name, table in table_of(given).items()}
        self._included = self._patterns("include")
        self._excluded = [p for p in self._patterns("exclude") if p not in self._included]
        self._excluded += [*_NEVER_PUBLISHED, f"{text_of(values.get('destination')) or '_site'}/"]

    def _patterns(self, key: str) -> list[str]:
        value = self.values.get(key)
        patterns = value.split(",") if isinstance(value, str) else texts_of(value)
        return [p for pattern in patterns if (p := pattern.strip().removeprefix("./").lstrip("/"))]

    def file_of(self, name: str) -> str:
        return posixpath.normpath(f"{self.root}/{name}")

    def name_of(self, file: str) -> str:
        return file.removeprefix(f"{self.root}/")

    @cached_property
    def base_url(self) -> str:
        url, folder = text_of(self.values.get("url")), text_of(self.values.get("baseurl"))
        if not url and self._source.has_file(file := self.file_of("CNAME")):
            url = "".join(self._source.read(file, 300).decode(errors="replace").split()[:1])
        if "//" in folder:
            return folder
        url = f"https://{url}" if url and "//" not in url else url
        # Some put the folder in both, and some only in the URL.
        is_there = split_link(url).path.strip("/") == folder.strip("/")
        return url if is_there else f"{url.rstrip('/')}/{folder.strip('/')}"

    @cached_property
    def _gemfile(self) -> str | None:
        is_there = self._source.has_file("Gemfile")
        return (
            re.sub("#.*", "", self._source.read("Gemfile").decode(errors="replace"))
            if is_there
            else None
        )

    def has_plugin(self, name: str) -> bool:
        listed = texts_of(self.values.get("plugins")) + texts_of(self.values.get("gems"))
        is_on_github = self._gemfile is None or "github-pages" in self._gemfile
        return (
            name in [plugin.removeprefix("jekyll-") for plugin in listed]
            or re.search(f"[\"'](?:jekyll-)?{name}[\"']", self._gemfile or "") is not None
            or (name in _ON_GITHUB and is_on_github)
        )

    def is_skipped(self, file: str) -> bool:
        name = self.name_of(file)
        folder, base = posixpath.split(name)
        if base.startswith(".") and base != ".well-known":
            return True
        if any(
            fnmatchcase(each, p) or each.startswith(p)
            for p in self._included
            for each in (base, name)
            if each == base or "/" in p
        ):
            return False
        if any(
            fnmatchcase(name, p) or name.startswith(p) or f"{name}/" == p for p in self._excluded
        ):
            return True
        if base in ("_posts", "_drafts"):
            return False
        if base[0] == "_" and base[1:] in self.collections and folder == self.collections_dir:
            return False
        return base[0] in "._#~" or base[-1] in "~."

    def defaults(self, name: str, kind: str) -> Table:
        """Of two that apply, the one with the longer path wins, and then the one with a type."""
        found = []
        for entry in map(table_of, list_of(self.values.get("defaults"))):
            scope = table_of(entry.get("scope"))
            path = text_of(scope.get("path")).lstrip("/").removeprefix(f"{self.collections_dir}/")
            kinds = (kind, kind.removesuffix("s"))
            is_below = name.startswith(path) or ("*" in path and fnmatchcase(name, f"{path}*"))
            if (is_below or path == ".") and text_of(scope.get("type", kind)) in kinds:
                found.append(((len(path), "type" in scope), table_of(entry.get("values"))))
        values: Table = {}
        for _, more in sorted(found, key=lambda item: item[0]):
            values = merged(values, more)
        return values
