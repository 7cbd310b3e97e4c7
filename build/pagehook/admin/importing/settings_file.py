"""Adding to pagehook.toml. Its comments stay, and so does every value that its owner set."""

import tomllib
from typing import Any

import tomlkit
from tomlkit.items import Item

from pagehook.admin.importing.values import dig
from pagehook.project.documents import convert, decode_text
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError
from pagehook.project.settings import Settings, load_settings, parse_settings
from pagehook.system.durable import write_over

_TABLES = ("types", "authors")  # whose entries get a [line] each


class SettingsFile:
    def __init__(self, folders: Folders, added_before: list[str]) -> None:
        self._path = folders.settings
        self._settings: Settings | None = load_settings(folders)
        self._data = self._path.read_bytes()
        text = decode_text(self._data)
        self._document = tomlkit.parse(text)
        self._values = tomllib.loads(text)
        self.added = dict.fromkeys(added_before)
        self.changed: list[str] = []  # this time
        self._redirects: list[str] = []
        self.refused: list[str] = []

    @property
    def settings(self) -> Settings:
        self._settings = self._settings or parse_settings(tomlkit.dumps(self._document).encode())
        return self._settings

    def had(self, keys: list[str]) -> bool:
        return " ".join(keys) in self.added

    def add(self, keys: list[str], value: Any, *, replace: bool = False) -> None:
        """Nor does a setting come back that the owner has removed."""
        if not value or self.had(keys):
            return
        if (present := dig(self._values, *keys)) == value:
            self.added[" ".join(keys)] = None
        if present == value or (present is not None and not replace):
            return
        if not _is_valid(keys, value):
            self.refused.append(" ".join(keys))
            return
        self.added[" ".join(keys)] = self._settings = None
        self.changed.append(keys[0])
        table: Any = self._document
        for key in keys[:-1]:
            if key not in table:
                table[key] = tomlkit.table(is_super_table=key in _TABLES)
            table = table[key]
        is_inline = isinstance(table, tomlkit.items.InlineTable)
        if keys[0] == "redirects" and isinstance(table, tomlkit.items.Table):
            # tomlkit takes quadratic time over thousands, so the others join the first as text.
            if not self._redirects:
                table[keys[1]] = value
            self._redirects.append(
                f"{tomlkit.key(keys[1]).as_string()} = {_inline(value).as_string()}"
            )
        elif keys[0] in _TABLES and not is_inline:
            table[keys[-1]] = {key: _inline(item) for key, item in value.items()}
        elif len(keys) == 1 and present is None:
            self._add_at_top(keys[0], value)
        else:
            table[keys[-1]] = _inline(value, has_lines=not is_inline)

    def _add_at_top(self, key: str, value: Any) -> None:
        """In place of the line that `init` left as a comment, or else above everything."""
        lines = tomlkit.dumps(self._document).split("\n")
        line = f"{key} = {_inline(value).as_string()}"
        tables = next((n for n, text in enumerate(lines) if text.lstrip("# ")[:1] == "["), None)
        at = next(
            (n for n, text in enumerate(lines[:tables]) if text.startswith(f"# {key} = ")), None
        )
        if at is None:
            at = next(
                (n + 1 for n, text in enumerate(lines[:tables]) if text.startswith("base_url")), 0
            )
            lines.insert(at, line)
        lines[at] = line
        self._document = tomlkit.parse("\n".join(lines))

    def save(self) -> None:
        if self.changed:
            text = tomlkit.dumps(self._document)
            if self._redirects:
                above, _, below = text.rpartition(self._redirects[0])
                text = above + "\n".join(self._redirects) + below
            data = text.encode()
            parse_settings(data)
            write_over(self._path.resolve(), data, expected=self._data, rescue=lambda saved: None)


def _is_valid(keys: list[str], value: Any) -> bool:
    for key in reversed(keys):
        value = {key: value}
    try:
        convert({"base_url": "https://example.com"} | value, Settings)
    except ContentError:
        return False
    return True


def _inline(value: Any, *, has_lines: bool = False) -> Item:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(item) for key, item in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array.multiline(has_lines and len(value) > 1)
    return tomlkit.string(value)
