"""Reading a payload through JMESPath. What is not found is named, with what is there."""

import json
from datetime import UTC, datetime
from typing import Any

import jmespath

from pagehook.content.model.dates import parse_moment
from pagehook.project.languages import language_tag
from pagehook.project.problems import ContentError
from pagehook.project.senders import JsonSettings

_KEYS_SHOWN = 30


def search(expression: str, value: object) -> Any:
    try:
        return jmespath.search(expression, value)
    except (ValueError, TypeError) as error:
        raise ContentError(f"{expression!r} cannot be worked out: {str(error)[:200]}") from None


def is_true(value: object) -> bool:
    return value is not None and value is not False and value not in ("", [], {})


def keys_of(value: object) -> str:
    if not isinstance(value, dict):
        return f"it is {'a list' if isinstance(value, list) else json.dumps(value)[:40]}"
    keys = [
        f"{key}.{inner}" if inner else key
        for key, item in value.items()
        for inner in (list(item)[:5] if isinstance(item, dict) and item else [""])
    ]
    return f"its keys are {', '.join(key[:40] for key in keys[:_KEYS_SHOWN]) or 'none'}"


def moment_of(value: object) -> datetime | None:
    """Written out, or in Unix seconds or milliseconds."""
    text = str(value)
    if text.replace(".", "", 1).isdecimal() and 9 <= len(text.partition(".")[0]) <= 13:
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    return parse_moment(text)


class MappedItem:
    """One item, read through the mapping."""

    def __init__(self, item: object, given: JsonSettings) -> None:
        if not isinstance(item, dict):
            raise ContentError(f"items ({given.items}) should give objects, but {keys_of(item)}")
        self.item = item
        self._mapping = given.fields

    def value(self, name: str) -> Any:
        return (
            search(self._mapping[name], self.item) if name in self._mapping else self.item.get(name)
        )

    def text(self, name: str, inner: str = "") -> str:
        """`inner` is the key under which an object may have it."""
        value = self.value(name)
        value = value[0] if inner and isinstance(value, list) and value else value
        value = value.get(inner) if isinstance(value, dict) and inner in value else value
        if value in (None, [], {}) or type(value) in (str, int, float):
            return str(value) if value or value == 0 else ""
        raise ContentError(f"{self._named(name)} should be a text, but {keys_of(value)}")

    def date(self, name: str) -> str:
        text = self.text(name)
        return (
            moment.isoformat()
            if text.replace(".", "").isdecimal() and (moment := moment_of(text))
            else text
        )

    def names(self, name: str) -> list[str]:
        """No more of an author than the name: content/ goes to git."""
        value = self.value(name)
        if isinstance(value, str) and name == "tags":
            value = value.split(",")
        entries = value if isinstance(value, list) else [value]
        names = (
            each.get("name") or each.get("slug") if isinstance(each, dict) else each
            for each in entries
        )
        return [
            str(each).strip() for each in names if type(each) in (str, int) and str(each).strip()
        ]

    def lacking(self, *names: str) -> ContentError:
        return ContentError(
            f"the item has no {' or '.join(map(self._named, names))}; {keys_of(self.item)}. "
            "Set `fields` for this sender in pagehook.toml"
        )

    def _named(self, name: str) -> str:
        return f"{name} (at {self._mapping[name]})" if name in self._mapping else name

    def lang(self) -> str:
        text = self.text("lang")
        if text and not language_tag(text):
            raise ContentError(f"{self._named('lang')} {text[:40]!r} is not like en or pt-BR")
        return language_tag(text) or ""

    def id(self) -> str:
        if found := self.text("id") or self.text("path") or self.text("slug"):
            return found
        raise self.lacking("id", "path", "slug")
