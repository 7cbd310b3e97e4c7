"""Jekyll's settings: which files it reads, and the front matter that it gives them."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from pagehook.admin.importing.old_site import site_language
from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.admin.importing.values import (
    Table,
    dig,
    first_text,
    is_on,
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
        self.has_i18n_folder = self.has_plugin("multiple-languages(?:-plugin)?")
        names = texts_of(values.get("languages"))
        names = names if self.has_i18n_folder or self.has_plugin("polyglot") else []
        named = first_text(values, "default_lang", "lang", "locale", "language")
        self.lang = known_language(names[0] if self.has_i18n_folder and names else named)
        self.default_language = site_language(self.lang) or "en"
        # Those that a plug-in builds, each as the site spells it.
        self.languages = {self.language_of(name): name for name in names if known_language(name)}
        is_in_folder = is_on(values.get("default_locale_in_subfolder"))
        self.language_folders = {
            lang: f"/{name}" if is_in_folder or lang != self.default_language else ""
            for lang, name in self.languages.items()
        }
        self.markdown = (
            text_of(values.get("markdown_ext")) or "markdown,mkdown,mkdn,mkd,md"
        ).split(",")
        dialect = (first_text(values, "markdown") or "kramdown").lower()
        self.is_kramdown = dialect not in ("commonmark", "commonmarkghpages", "gfm")
        is_gfm = first_text(values, "kramdown.input").lower() in ("", "gfm")
        self.has_tight_headings = dialect != "kramdown" or not is_gfm
        self.has_hard_wraps = is_on(dig(values, "kramdown", "hard_wrap")) or (
            dialect == "redcarpet" and "hard_wrap" in texts_of(dig(values, dialect, "extensions"))
        )
        self.has_markdown_in_html = is_on(dig(values, "kramdown", "parse_block_html"))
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

    def language_of(self, text: str) -> str:
        """The tag that it gets here; "" if it is no language."""
        lang = known_language(text)
        return self.default_language if lang and lang == self.lang else lang

    @cached_property
    def translations(self) -> Table:
        files = {lang: self.file_of(f"_i18n/{name}.yml") for lang, name in self.languages.items()}
        return {
            lang: self._source.settings(file)
            for lang, file in files.items()
            if self._source.has_file(file)
        }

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
            any(re.fullmatch(f"(?:jekyll-)?{name}", plugin) for plugin in listed)
            or re.search(f"[\"'](?:jekyll-)?{name}[\"']", self._gemfile or "") is not None
            or (name in _ON_GITHUB and is_on_github)
        )

    def files(self) -> Iterator[str]:
        """Those that Jekyll reads. `include` may name some in a folder that is skipped."""
        source = self._source
        yield from source.files(self.root, self._is_skipped, follow_links=True)
        for name in self._included:
            file = self.file_of(name)
            if re.search(r"(?:^|/)\.(?!well-known)", name):
                continue
            if source.has_file(file):
                yield file
            elif source.has_folder(file):
                yield from source.files(file, self._is_skipped, follow_links=True)

    def _is_skipped(self, file: str) -> bool:
        name = self.name_of(file)
        folder, base = posixpath.split(name)
        if base.startswith(".") and base != ".well-known":
            return True
        if any(
            fnmatchcase(name, p) or name.startswith(p) or f"{name}/" == p for p in self._excluded
        ):
            return True
        if base in ("_posts", "_drafts") or (name == "_i18n" and self.has_i18n_folder):
            return False
        if any(fnmatchcase(base, p) or base.startswith(p) for p in self._included):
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
