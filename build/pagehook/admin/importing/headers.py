"""An old page's front matter: read as its generator did, and changed as little as will do."""

import json
import re
from functools import lru_cache
from typing import Any, NamedTuple

import tomlkit
import yaml

from pagehook.admin.importing.values import Table, decode, table_of
from pagehook.project.problems import ContentError

_FENCED = {
    "yaml": re.compile(r"\s*+---[ \t]*+\n(.*?)^(?:-{3,}+|\.\.\.)[ \t]*+(?:\n|\Z)", re.S | re.M),
    "toml": re.compile(r"\s*+\+\+\+[ \t]*+\n(.*?)^\+\+\+[ \t]*+(?:\n|\Z)", re.S | re.M),
}
_PLAIN = re.compile(r"[\w/][\w/.+-]*(?:[ :][\w/.+-]+)*")


class Header(NamedTuple):
    syntax: str
    text: str  # without its fences
    values: Table

    def line_of(self, key: str) -> int:
        found = re.search(rf"""(?mi)^[ \t"'\[]*{re.escape(key)}\b""", self.text)
        line = self.text.count("\n", 0, found.start()) + 1 if found else 0
        return line + (self.syntax != "json")


def split_header(text: str) -> tuple[Header, str]:
    for syntax, pattern in _FENCED.items():
        if match := pattern.match(text):
            try:
                values = decode(match[1], syntax)
            except ContentError as error:
                raise ContentError(f"in the front matter, {error}", error.line + 1) from None
            head = match[1] if values is None or isinstance(values, dict) else ""
            return Header(syntax, head, table_of(values)), text[match.end() :]
    if re.match(r"\s*(?:---|\+\+\+)[ \t]*\n[ \t]*[\w-]+ *[:=]", text):
        raise ContentError("the front matter never ends", 1)
    if re.match(r'\s*\{\s*["}]', text):
        text = text.lstrip()
        try:
            values, end = json.JSONDecoder().raw_decode(text)
        except (ValueError, RecursionError) as error:
            raise ContentError(f"the front matter is not valid JSON: {error}", 1) from None
        return Header("json", text[:end], values), text[end:].removeprefix("\n")
    return Header("yaml", "", {}), text


def rewritten(header: Header, renamed: dict[str, str], added: Table) -> str:
    """With fences. A key that is renamed to "" is removed."""
    if header.syntax == "json":
        kept = _renamed_values(header, renamed)
        return json.dumps(kept | added, indent=2, ensure_ascii=False) + "\n"
    if header.syntax == "toml":
        return f"+++\n{_toml(header, renamed, added)}+++\n"
    lines = "".join(f"{key}: {_yaml_value(value)}\n" for key, value in added.items())
    return f"---\n{_yaml_kept(header, renamed)}{lines}---\n"


def _renamed_values(header: Header, renamed: dict[str, str]) -> Table:
    return {name: v for key, v in header.values.items() if (name := renamed.get(key, key))}


def _toml(header: Header, renamed: dict[str, str], added: Table) -> str:
    text = _toml_kept(header.text, tuple(renamed.items())) if renamed else header.text
    # Below a [table] line, a new key would belong to that table.
    is_flat = not re.search(r"(?m)^[ \t]*\[", text)
    return text + tomlkit.dumps(added) if is_flat else tomlkit.dumps(added) + text


@lru_cache(maxsize=64)  # tomlkit is slow, and a page is tried several times
def _toml_kept(text: str, renamed: tuple[tuple[str, str], ...]) -> str:
    document = tomlkit.parse(text)
    for key, name in renamed:
        value = document.item(key).unwrap()
        del document[key]
        if name:
            document[name] = value
    return tomlkit.dumps(document)


def _yaml_kept(header: Header, renamed: dict[str, str]) -> str:
    text = header.text
    if not header.values:
        return text if text.lstrip().startswith("#") else ""
    if re.search(r"(?m)\A(?:\s*\n|#.*\n)*+[ {]|^<<|[\s\[]&\w", text) and decode(text, "yaml"):
        # Lines cannot be added to a flow or indented mapping, nor an anchor be taken away.
        kept = _renamed_values(header, renamed)
        if not text.lstrip("\n")[:1].isalpha() or not all(renamed.values()):
            return yaml.dump(kept, Dumper=_PlainDumper, allow_unicode=True, sort_keys=False)
    if not renamed:
        return text
    keys = [key for key, _ in getattr(yaml.compose(text, yaml.CBaseLoader), "value", [])]
    ends = [*(key.start_mark.index for key in keys[1:]), len(text)]
    for key, end in reversed(list(zip(keys, ends, strict=True))):
        if key.value in renamed:
            name = renamed[key.value]
            entry = text[key.end_mark.index : end]
            comments = "".join(re.findall(r"(?m)^#.*\n", entry))
            kept_entry = _yaml_value(name) + entry if name else comments
            text = text[: key.start_mark.index] + kept_entry + text[end:]
    return text


class _PlainDumper(yaml.SafeDumper):
    pass


_PlainDumper.add_multi_representer(str, lambda dumper, text: dumper.represent_str(str(text)))


def _yaml_value(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml_value, value))}]"
    is_plain = isinstance(value, str) and _PLAIN.fullmatch(value) and value.lower() != "null"
    return value if is_plain else json.dumps(value, ensure_ascii=False)
