"""What the keys of front matter mean, under the names that people know from other generators."""

import re
from typing import Any, Literal, NamedTuple

import msgspec

from pagehook.content.model.dates import parse_moment
from pagehook.content.model.markers import Marks, read_marker, read_markers
from pagehook.content.model.spelling import plain_name, slip_of, switch_of
from pagehook.content.model.traits import SPELLINGS
from pagehook.project.documents import convert
from pagehook.project.languages import language_tag
from pagehook.project.problems import ContentError

# Each field's other names, without case, "_" or "-". Its own name wins, and then the first here.
# Names for drafts and for dates of publication are in model/markers.py.
_OTHER_NAMES = {
    "description": "metadescription summary excerpt",
    "answer": "directanswer",
    "takeaways": "keytakeaways",
    "date": "datepublished",
    "updated": "datemodified lastmod modified lastmodifiedat lastmodified updateddate updatedat"
    " moddatetime lastupdated dateupdated",
    "lang": "language",
    "category": "categories",
    "path": "permalink url",
    "aliases": "alias redirectfrom",
    "cover": "image heroimage coverimage featuredimage featureimage images thumbnail ogimage",
    "cover_alt": "coveralt imagealt heroimagealt coverimagealt featuredimagealt",
}
_FIELDS = {name: field for field, names in _OTHER_NAMES.items() for name in names.split()}
_RANKS = {name: rank for rank, name in enumerate(_FIELDS, 1)}
_TABLES = ("params", "extra", "taxonomies")  # whose keys count as if they stood outside
_WORDS = {"true": True, "True": True, "false": False, "False": False, "~": "", "null": ""}
PROSE = frozenset(
    {"title", "h1", "description", "category", "cover_alt", "answer", "takeaways", "faq"}
    | {"sources", "keyword", "reason", "tags", "authors"}
)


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
    managed: bool = True
    aliases: list[str] = []
    # Other generators' themes have these keys too, in any shape.
    attachments: Any = None
    layout: Any = None
    cover: str = ""
    cover_alt: str = ""
    answer: str = ""
    takeaways: str | list[str] = []
    faq: list[dict[str, Any]] = []
    sources: list[str | dict[str, Any]] = []
    keyword: str = ""
    maintenance: Maintenance | Literal["refresh", "optimize"] | None = None


class Pair(NamedTuple):
    key: str
    value: Any
    line: int
    doubts: list[str]  # what was left out as a comment, but may have been meant as text


class Head(NamedTuple):
    fields: FrontMatter
    marks: Marks
    oddities: list[str]
    traits: dict[str, Any]  # the keys that model/traits.py reads
    params: dict[str, Any]  # for templates


def field_name(key: str) -> str:
    name = plain_name(key)
    return _FIELDS.get(name) or SPELLINGS.get(name, name)


def read_head(pairs: list[Pair]) -> Head:
    oddities = [
        f"line {pair.line}: {pair.key}: {doubt!r} is left out as a comment; "
        "put the text in quotes, with or without it"
        for pair in pairs
        for doubt in pair.doubts
    ]
    marks = _marks(pairs)
    nested = [
        Pair(key, value, table.line, [])
        for table in pairs
        if plain_name(table.key) in _TABLES and isinstance(table.value, dict)
        for key, value in table.value.items()
        if field_name(key) in ("category", "cover", "cover_alt", *SPELLINGS.values())
    ]
    # The strongest goes last.
    ranked = nested + sorted(pairs, key=lambda pair: -_RANKS.get(plain_name(pair.key), 0))
    given = [pair for pair in ranked if pair.value not in ("", "~", "null", [])]
    traits = {pair.key: pair.value for pair in given if plain_name(pair.key) in SPELLINGS}
    return Head(_fields(given, oddities), marks, oddities[:10], traits, _params(pairs))


def _params(pairs: list[Pair]) -> dict[str, Any]:
    params: dict[str, Any] = {}
    for key, value, _, _ in pairs:
        name = plain_name(key)
        if name in _TABLES and isinstance(value, dict):
            params = value | params
        elif name not in FrontMatter.__struct_fields__ and name not in SPELLINGS:
            params |= {} if read_marker(key, value) else {key: value}
    return {key: _typed(value) for key, value in params.items()}


def _typed(value: Any) -> Any:
    """A text stays one unless it would be shown as it was typed: 007 and 1.10 are no numbers."""
    if isinstance(value, dict):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    if value in _WORDS:
        return _WORDS[value]
    if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", value):
        number = float(value) if "." in value else int(value)
        return number if str(number) == value else value
    return value


def _marks(pairs: list[Pair]) -> Marks:
    marks = read_markers((pair.key, pair.value) for pair in pairs)
    if marks.fault:
        line = next((pair.line for pair in pairs if pair.key == marks.fault[0]), 1)
        raise ContentError(": ".join(marks.fault), line)
    for key, value, line, _ in pairs:
        if plain_name(key) == "cascade" and (below := read_marker("build", value)) and below.hidden:
            raise ContentError(
                "cascade: in an index page this hides the whole folder, whatever its target; "
                "move what is not for publishing into _drafts/",
                line,
            )
    return marks


def _fields(pairs: list[Pair], oddities: list[str]) -> FrontMatter:
    fields: dict[str, Any] = {}
    for key, value, line, _ in pairs:
        name = field_name(key)
        if name != "date" and read_marker(key, value):
            continue
        try:
            if name == "cover":
                fields |= _cover(value)
            elif name == "aliases":
                fields[name] = fields.get(name, []) + (value if type(value) is list else [value])
            elif name == "path" and plain_name(key) != name and (why := _why_no_path(value)):
                if plain_name(key) != "url":  # which is also the address that a link post is about
                    oddities.append(f"line {line}: {key} is ignored, because {why}")
            elif name == "description" and plain_name(key) != name and not _is_prose(value):
                continue
            elif name in FrontMatter.__struct_fields__:
                fields[name] = _checked(name, value)
            elif slip_of(name, ("managed",)) and switch_of(value) is not None:
                # Other keys are the author's business, but this slip would hand over a page.
                raise ContentError("did you mean 'managed'?")
            if name in fields:
                convert({name: fields[name]}, FrontMatter)
        except ContentError as error:
            raise ContentError(f"{key}: {error}", line) from None
    return convert(fields, FrontMatter)


def _is_prose(value: Any) -> bool:
    return isinstance(value, str) and value.lower() not in ("true", "false")


def _cover(value: Any) -> dict[str, str]:
    """A file, a table with one and its `alt`, or a list that starts with either."""
    value = value[0] if isinstance(value, list) else value
    entry = value if isinstance(value, dict) else {"src": value}
    texts = {plain_name(key): item.strip() for key, item in entry.items() if isinstance(item, str)}
    file = next(filter(None, map(texts.get, ("src", "image", "path", "url", "feature"))), "")
    if not file or switch_of(file) is not None:
        return {}
    return {"cover": file} | ({"cover_alt": texts["alt"]} if texts.get("alt") else {})


def _why_no_path(value: Any) -> str:
    if not isinstance(value, str) or "//" in value[:8]:
        return "it is not a path like /answers/my-article"
    if "{" in value or "/:" in f"/{value}":
        return "it is a pattern; give the type a `permalink` in pagehook.toml"
    return ""


def _checked(name: str, value: Any) -> Any:
    if name == "managed":
        if (switch := switch_of(value)) is None:
            raise ContentError("write true or false")
        return switch
    if not isinstance(value, str):
        return value
    if name == "updated" and parse_moment(value) is None:
        raise ContentError(f"{value!r} is not a date that starts with the year, like 2026-03-01")
    if name == "lang" and language_tag(value) is None:
        raise ContentError(f"{value!r} is not a language tag like de or pt-BR")
    return value.strip()
