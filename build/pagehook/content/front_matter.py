"""The YAML at the top of a Markdown file."""

import re
from difflib import get_close_matches
from typing import Any, Literal

import msgspec
import yaml

from pagehook.content import limits
from pagehook.content.dates import parse_moment
from pagehook.content.documents import convert
from pagehook.content.languages import language_tag
from pagehook.content.problems import ContentError

_OPENING = re.compile(r"\s*^(---|\+\+\+)[ \t]*\n", re.MULTILINE)
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_SWITCH = dict.fromkeys(("true", "yes", "on", "y", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "n", "0"), False
)
# The names that other generators and the platform use, without case, "_" or "-".
_SYNONYMS = {
    "metadescription": "description",
    "summary": "description",
    "directanswer": "answer",
    "keytakeaways": "takeaways",
    "datepublished": "date",
    "datemodified": "updated",
    "lastmod": "updated",
    "modified": "updated",
    "language": "lang",
    "categories": "category",
    "permalink": "path",
    "image": "cover",
    "coveralt": "cover_alt",
}


class Maintenance(msgspec.Struct):
    kind: Literal["refresh", "optimize"]
    reason: str = ""


class FrontMatter(msgspec.Struct):
    id: str = ""
    title: str = ""
    h1: str = ""
    description: str = ""
    slug: str = ""
    path: str = ""
    lang: str = ""
    date: str = ""
    updated: str = ""
    category: str | list[str] = ""
    draft: bool = False
    managed: bool = True
    aliases: str | list[str] = []
    cover: str = ""
    cover_alt: str = ""
    answer: str = ""
    takeaways: str | list[str] = []
    faq: list[dict[str, str]] = []
    sources: list[str | dict[str, str]] = []
    keyword: str = ""
    maintenance: Maintenance | Literal["refresh", "optimize"] | None = None


def split_front_matter(text: str) -> tuple[FrontMatter, str]:
    opening = _OPENING.match(text)
    if opening is None:
        return FrontMatter(), text
    if opening[1] == "+++":
        raise ContentError("the front matter is TOML; write it as YAML between --- lines", 1)
    closing = _CLOSING.search(text, opening.end())
    if closing is None:
        raise ContentError("the front matter never ends; close it with a line of ---", 1)
    # Blank lines in place of the opening keep YAML's line numbers true to the file.
    head = "\n" * opening[0].count("\n") + text[opening.end() : closing.start()]
    return _interpret(_load(head), head), text[closing.end() :]


def _load(head: str) -> dict[str, Any]:
    # The base loader leaves every value as typed: `no` is not False, nor `1.10` a number.
    try:
        depth = 0
        for event in yaml.parse(head, yaml.CBaseLoader):  # loading recurses in C, without a guard
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > limits.JSON_DEPTH:
                raise ContentError(f"the front matter is over {limits.JSON_DEPTH} levels deep", 1)
        loaded = yaml.load(head, yaml.CBaseLoader) or {}
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ContentError(
            f"the front matter is not valid YAML: {getattr(error, 'problem', error)}; "
            "indent with spaces, and put text that holds a colon in quotes",
            mark.line + 1 if mark else 1,
        ) from None
    if not isinstance(loaded, dict):
        raise ContentError("the front matter should be lines of `key: value`", 2)
    return loaded


def _interpret(loaded: dict[str, Any], head: str) -> FrontMatter:
    fields: dict[str, Any] = {}
    for key, value in loaded.items():
        name = re.sub(r"[\s_-]", "", key.lower())
        name = _SYNONYMS.get(name, name)
        if value in ("", "~", "null"):
            continue
        try:
            fields[name] = _value(name, value)
            convert({name: fields[name]}, FrontMatter)
        except ContentError as error:
            line = head.count("\n", 0, head.find(f"\n{key}") + 1) + 1
            raise ContentError(f"{key}: {error}", line) from None
    return convert(fields, FrontMatter)


def _value(name: str, value: Any) -> Any:
    if name not in FrontMatter.__struct_fields__:
        # Other keys are the author's business, but a slip here would publish or hand over a page.
        if close := get_close_matches(name, ("draft", "managed"), n=1, cutoff=0.8):
            raise ContentError(f"did you mean {close[0]!r}?")
    elif name in ("draft", "managed"):
        if not isinstance(value, str) or value.strip().lower() not in _SWITCH:
            raise ContentError("write true or false")
        return _SWITCH[value.strip().lower()]
    elif not isinstance(value, str):
        return value
    elif name in ("date", "updated") and parse_moment(value) is None:
        raise ContentError(f"{value!r} is not a date that starts with the year, like 2026-03-01")
    elif name == "lang" and language_tag(value) is None:
        raise ContentError(f"{value!r} is not a language tag like de or pt-BR")
    return value.strip() if isinstance(value, str) else value
