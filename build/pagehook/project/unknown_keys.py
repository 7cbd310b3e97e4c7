"""Naming the key that a table of pagehook.toml does not have, and what was meant."""

from collections.abc import Container
from typing import Any

from msgspec import Struct
from msgspec.inspect import DictType, ListType, StructType, Type, UnionType, type_info

from pagehook.project.problems import ContentError, did_you_mean


def refuse_unknown_keys(document: object, kind: type[Struct]) -> None:
    _refuse(document, type_info(kind), "", kind.__struct_fields__)


def _refuse(value: Any, kind: Type, table: str, top: Container[str]) -> None:
    if isinstance(kind, UnionType):
        for choice in kind.types:
            _refuse(value, choice, table, top)
    elif isinstance(kind, ListType) and isinstance(value, list):
        for number, item in enumerate(value):
            _refuse(item, kind.item_type, f"{table}[{number}]", top)
    elif isinstance(kind, DictType) and isinstance(value, dict):
        for key, item in value.items():
            _refuse(item, kind.value_type, f"{table}.{key}", top)
    elif isinstance(kind, StructType) and isinstance(value, dict):
        if kind.tag_field and value.get(kind.tag_field) != kind.tag:
            return
        known = {field.name: field.type for field in kind.fields}
        value = {key: item for key, item in value.items() if key != kind.tag_field}
        for key, item in value.items():
            if key not in known:
                raise _unknown(key, table, [*known], top)
            _refuse(item, known[key], f"{table}.{key}".removeprefix("."), top)


def _unknown(key: str, table: str, known: list[str], top: Container[str]) -> ContentError:
    if key in top:
        return ContentError(
            f"{key!r} is not a setting of [{table}]. Move it above the first [table] line."
        )
    where = f" in [{table}]" if table else ""
    return ContentError(f"unknown setting {key!r}{where}.{did_you_mean(key, known)}")
