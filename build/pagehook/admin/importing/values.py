"""The values in another generator's settings, data files and front matter."""

import json
import re
from collections.abc import Mapping
from datetime import date
from typing import Any
from zoneinfo import ZoneInfo

import yaml

from pagehook.content.formats.yaml_pairs import yaml_error
from pagehook.content.model.page_names import split_page_name
from pagehook.content.model.spelling import switch_of
from pagehook.project import limits
from pagehook.project.documents import decode_toml
from pagehook.project.problems import ContentError

Table = dict[str, Any]
_SHALLOW = 10_000  # characters; too few to nest deeper than the C parser can recurse


class Timestamp(str):
    """A date that YAML reads as one, kept as it was typed."""


class _Yaml(yaml.CSafeLoader):
    """`no`, `007` and `1.10` stay text, and an unknown tag is no error."""

    def scalar(self, node: yaml.Node) -> Any:
        if not isinstance(node, yaml.ScalarNode):
            return None
        if node.tag.endswith(":timestamp"):
            return Timestamp(node.value)
        if node.tag.endswith(":int") and re.fullmatch(r"0|-?[1-9]\d{0,17}", node.value):
            return int(node.value)
        return {"true": True, "false": False}.get(node.value.lower(), node.value)


for _tag in ("bool", "int", "float", "timestamp", "value"):
    _Yaml.add_constructor(f"tag:yaml.org,2002:{_tag}", _Yaml.scalar)
_Yaml.add_multi_constructor("!", lambda loader, _, node: loader.scalar(node))


def decode(text: str, syntax: str) -> Any:
    try:
        if syntax == "toml":
            return decode_toml(text.encode())
        if syntax == "json":
            return json.loads(text)
        depth = 0
        for event in yaml.parse(text, _Yaml) if len(text) > _SHALLOW else ():
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > limits.JSON_DEPTH:
                raise RecursionError
        return next(yaml.load_all(text, _Yaml), None)
    except RecursionError:
        raise ContentError(f"it is over {limits.JSON_DEPTH} levels deep", 1) from None
    except yaml.YAMLError as error:
        raise yaml_error("it", text, error) from None
    except (ContentError, ValueError) as error:
        line = getattr(error, "lineno", 0)
        raise ContentError(f"it is not valid {syntax.upper()}: {error}", line) from None


def text_of(value: Any) -> str:
    """A single value as text; "" for a list or table."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, date):
        return value.isoformat()
    return str(value).strip() if isinstance(value, str | int | float) else ""


def list_of(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def texts_of(value: Any) -> list[str]:
    return list(dict.fromkeys(filter(None, map(text_of, list_of(value)))))


def table_of(value: Any) -> Table:
    return {text_of(key): item for key, item in value.items()} if isinstance(value, dict) else {}


def is_on(value: Any) -> bool:
    return switch_of(text_of(value)) is True


def is_off(value: Any) -> bool:
    return switch_of(text_of(value)) is False


def number_of(value: Any, otherwise: int = 0) -> int:
    whole = re.fullmatch(r"(-?[0-9]{1,18})(?:\.0+)?", text_of(value))
    return int(whole[1]) if whole else otherwise


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def first_text(table: Table, *names: str) -> str:
    """The first of several dotted names that has a text."""
    return next(filter(None, (text_of(dig(table, *name.split("."))) for name in names)), "")


def merged(base: Table, over: Table, depth: int = 8) -> Table:
    return base | {
        key: merged(base[key], item, depth - 1)
        if depth and isinstance(item, dict) and isinstance(base.get(key), dict)
        else item
        for key, item in over.items()
    }


def lowered(table: Any, depth: int = 6) -> Table:
    """With keys in lower case, as Hugo compares them."""
    return {
        key.lower(): lowered(item, depth - 1) if depth and isinstance(item, dict) else item
        for key, item in table_of(table).items()
    }


def known_zone(value: Any) -> str:
    try:
        return ZoneInfo(text_of(value)).key
    except (KeyError, ValueError, OSError):
        return ""


def known_language(text: str) -> str:
    """The tag, if it is one that the name of a translation's file may have."""
    named = split_page_name(f"pages/name.{text}.md")
    return named[1] if named else ""
