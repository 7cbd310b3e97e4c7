"""Hugo's settings, and the folders that they mount."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from pagehook.admin.importing.old_site import site_language
from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.admin.importing.values import (
    Table,
    dig,
    first_text,
    is_on,
    known_language,
    list_of,
    lowered,
    merged,
    number_of,
    table_of,
    text_of,
    texts_of,
)

_SYNTAXES = ("toml", "yaml", "yml", "json")
_ROOT_FILES = [f"{name}.{syntax}" for name in ("hugo", "config") for syntax in _SYNTAXES]
_FROM_THEMES = ("outputformats", "mediatypes")
_GLOB_PARTS = {"**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")", ",": "|"}


class HugoLanguage(NamedTuple):
    key: str  # as in file names and addresses
    tag: str
    prefix: str
    config: Table  # the site's, with this language's on top
    disabled: bool


class MountedFile(NamedTuple):
    name: str  # in the component, such as posts/a.md
    file: str
    lang: str  # a language's key; "" if the mount names none


def config_files(source: SourceFolder) -> list[str]:
    files = [name for name in _ROOT_FILES if source.has_file(name)][:1]
    for folder in ("config/_default", "config/production"):
        files += [file for file in source.files(folder) if file.rpartition(".")[2] in _SYNTAXES]
    return files


def _read_config(source: SourceFolder) -> Table:
    config: Table = {}
    for file in config_files(source):
        name, _, lang = posixpath.basename(file).lower().rpartition(".")[0].partition(".")
        value = source.settings(file)
        value = value if isinstance(value, list) else lowered(value)
        if isinstance(value, dict) and list(value) == [name]:
            value = value[name]
        keys = ["languages", lang] if lang else []
        if name not in ("hugo", "config") and not (lang and name == "languages"):
            keys.append(name)
        for key in reversed(keys):
            value = {key: value}
        config = merged(config, table_of(value))
    return config


@lru_cache(maxsize=1024)
def _glob(pattern: str) -> re.Pattern[str]:
    parts = re.findall(r"\*\*|\[[\w-]+\]|.", pattern.lower())
    text = "".join(_GLOB_PARTS.get(p) or (p if len(p) > 1 else re.escape(p)) for p in parts)
    try:
        return re.compile(text)
    except re.error:
        return re.compile(re.escape(pattern))


def matches(pattern: str, text: str) -> bool:
    """By Hugo's globs, in which only ** crosses a slash."""
    return _glob(pattern).fullmatch(text.lower()) is not None


class HugoConfig:
    def __init__(self, source: SourceFolder) -> None:
        self._source = source
        self.file = config_files(source)[0]
        self.values = _read_config(source)
        self.has_all_themes = True
        self._themes = list(self._theme_folders(self.values, set()))
        for _, theme in self._themes:
            self.values = merged({k: theme[k] for k in _FROM_THEMES if k in theme}, self.values)
        self.languages = self._languages()
        self.default = next(iter(self.languages.values()))
        self._ignored = list(self._ignore_patterns())

    def _languages(self) -> dict[str, HugoLanguage]:
        config = self.values
        tables = {
            k: table_of(v) for k, v in table_of(config.get("languages")).items() if k[0] != "_"
        }
        default = text_of(config.get("defaultcontentlanguage")).lower() or "en"
        order = sorted(tables, key=lambda key: number_of(tables[key].get("weight")))
        if tables and default not in tables:
            default = order[0]
        disabled = [key.lower() for key in texts_of(config.get("disablelanguages"))]
        in_subdir = is_on(config.get("defaultcontentlanguageinsubdir"))
        languages: dict[str, HugoLanguage] = {}
        for key in dict.fromkeys([default, *order]):
            own = tables.get(key, {})
            # A site in one language often names it only in languageCode.
            code = first_text(own if len(tables) > 1 else config | own, "locale", "languagecode")
            if len(tables) < 2:
                code = site_language(known_language(code))
            choices = [key, code] if len(tables) > 1 or key != "en" else [code, key]
            taken = ["", *(language.tag for language in languages.values())]
            tag = next((tag for tag in map(known_language, choices) if tag not in taken), None)
            if tag is None:
                message = f"Not imported: {key!r} is no language; give it a languageCode like pt-BR"
                self._source.note(message, self.file)
            if own.get("baseurl") and key != default:
                message = f"The language {key!r} had a host of its own; it is now below /{key}/"
                self._source.note(message, self.file)
            prefix = f"/{key}" if key != default or (in_subdir and not own.get("baseurl")) else ""
            is_off = key in disabled or is_on(own.get("disabled"))
            is_off = key != default and (is_off or tag is None)
            languages[key] = HugoLanguage(key, tag or "en", prefix, merged(config, own), is_off)
        return languages

    def _theme_folders(self, config: Table, seen: set[str]) -> Iterator[tuple[str, Table]]:
        imports = [lowered(entry) for entry in list_of(dig(config, "module", "imports"))]
        names = [text_of(entry.get("path")) for entry in imports if not is_on(entry.get("disable"))]
        themes = text_of(self.values.get("themesdir")) or "themes"
        for name in filter(None, names + texts_of(config.get("theme"))):
            if name in seen:
                continue
            seen.add(name)
            places = (f"_vendor/{name}", f"{themes}/{name}", f"{themes}/{name.rpartition('/')[2]}")
            folder = next(filter(self._has_theme, map(posixpath.normpath, places)), None)
            if folder is None:
                self.has_all_themes = False
                message = f"The theme {name} is not in this folder, so its files were not copied"
                self._source.note(message, self.file)
                continue
            files = [f"{folder}/{file}" for file in _ROOT_FILES]
            file = next(filter(self._source.has_file, files), None)
            own = lowered(self._source.settings(file)) if file else {}
            yield folder, own
            yield from self._theme_folders(own, seen)

    def _has_theme(self, folder: str) -> bool:
        return self._source.has_folder(folder) and any((self._source.root / folder).iterdir())

    def _ignore_patterns(self) -> Iterator[re.Pattern[str]]:
        for pattern in texts_of(self.values.get("ignorefiles")):
            try:
                yield re.compile(pattern.replace(r"\z", r"\Z"))
            except re.error:
                self._source.note(f"ignoreFiles: {pattern!r} was not understood", self.file)

    def files(self, component: str) -> Iterator[MountedFile]:
        """Those of content, static, layouts or assets. Of two with one name, the first counts."""
        for folder, config in [("", self.values), *self._themes]:
            for mount in self._mounts(config, component):
                origin = posixpath.normpath(posixpath.join(folder, text_of(mount.get("source"))))
                below = text_of(mount.get("target")).strip("/").partition("/")[2]
                matrix = texts_of(dig(mount, "sites", "matrix", "languages"))
                wanted = texts_of(mount.get("lang")) or matrix
                langs = [key for key in self.languages if any(matches(w, key) for w in wanted)]
                is_mounted = _mount_filter(mount)
                is_file = self._source.has_file(origin)
                for file in [origin] if is_file else self._source.files(origin, self._is_skipped):
                    rest = "" if is_file else file.removeprefix(f"{origin}/")
                    if is_mounted(rest):
                        name = f"{below}/{rest}".strip("/")
                        yield from (MountedFile(name, file, k) for k in (langs if wanted else [""]))

    def _mounts(self, config: Table, component: str) -> list[Table]:
        mounts = [lowered(mount) for mount in list_of(dig(config, "module", "mounts"))]
        mounts = [m for m in mounts if text_of(m.get("target")).split("/")[0] == component]
        if mounts:
            return mounts
        keys = [f"{component.removesuffix('s')}dir"]
        keys += [f"staticdir{number}" for number in range(11) if component == "static"]

        def folders(table: Table) -> list[str]:
            # Of several static folders, the last one wins.
            return [folder for key in keys for folder in texts_of(table.get(key))][::-1]

        shared = folders(config) or [component]
        for key, own in table_of(config.get("languages")).items():
            mounts += [
                {"source": folder, "target": component, "lang": key}
                for folder in folders(table_of(own))
                if key in self.languages
            ]
        if component != "content" or not mounts:
            return mounts + [{"source": folder, "target": component} for folder in shared]
        # A language with no folder of its own has the shared one.
        named = {mount["lang"] for mount in mounts}
        if self.default.key not in named:
            mounts.append({"source": shared[0], "target": component})
        return mounts

    def _is_skipped(self, file: str) -> bool:
        name = file.rpartition("/")[2]
        is_litter = name.startswith((".", "#")) or name.endswith("~")
        path = f"{self._source.root}/{file}"
        return (is_litter and name != ".well-known") or any(p.search(path) for p in self._ignored)


def _mount_filter(mount: Table) -> Callable[[str], bool]:
    rules = [f"! {pattern}" for pattern in texts_of(mount.get("excludefiles"))]
    rules += texts_of(mount.get("includefiles")) + texts_of(mount.get("files"))
    otherwise = all(rule.startswith("! ") for rule in rules)

    def is_mounted(name: str) -> bool:
        for rule in rules:
            pattern = rule.removeprefix("! ").lstrip("/")
            if matches(pattern, name) or (rule.startswith("! ") and matches(f"{pattern}/**", name)):
                return not rule.startswith("! ")
        return otherwise

    return is_mounted
