"""The YAML at the top of a Markdown file."""

import re
from typing import Any, Literal, NamedTuple

import msgspec
import yaml

from pagehook.content.model.dates import parse_moment
from pagehook.content.model.markers import Marks, read_marker, read_markers
from pagehook.content.model.spelling import plain_name, slip_of, switch_of
from pagehook.project import limits
from pagehook.project.documents import convert, refuse_conflicts
from pagehook.project.languages import language_tag
from pagehook.project.problems import ContentError

_OPENING = re.compile(r"\s*^(---|\+\+\+)[ \t]*\n", re.MULTILINE)
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_YAML_NEWLINE = re.compile("[\n\x85\u2028\u2029]")
# Words such as "#3" with what follows them, and then a comment that is only one space away.
_AFTER_TEXT = re.compile(r"((?:[ \t]++#[^\s#](?:\S|[ \t]++(?=[^\s#]))*+)*+)( #.*)?")
_VALUE_BYTES = 40  # what a value counts for besides its text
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
_PROSE = frozenset(
    {"title", "h1", "description", "category", "cover_alt", "answer", "takeaways", "faq"}
    | {"sources", "keyword", "reason"}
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
    aliases: str | list[str] = []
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


def split_front_matter(text: str) -> tuple[Head, str]:
    pairs, body = front_matter_pairs(text)
    oddities = [
        f"line {pair.line}: {pair.key}: {doubt!r} is left out as a comment; "
        "put the text in quotes, with or without it"
        for pair in pairs
        for doubt in pair.doubts
    ]
    marks = _marks(pairs)
    return Head(_fields(pairs), marks, oddities[:10]), body


def front_matter_pairs(text: str) -> tuple[list[Pair], str]:
    """Every key as it was typed, repeats included, and the text below."""
    opening = _OPENING.match(text)
    if opening is None:
        return [], text
    if opening[1] == "+++":
        raise ContentError("the front matter is TOML; write it as YAML between --- lines", 1)
    closing = _CLOSING.search(text, opening.end())
    if closing is None:
        raise ContentError("the front matter never ends; close it with a line of ---", 1)
    # Blank lines in place of the opening keep YAML's line numbers true to the file.
    head = "\n" * opening[0].count("\n") + text[opening.end() : closing.start()]
    refuse_conflicts(head)
    return _FieldReader(head).pairs(), text[closing.end() :]


class _FieldReader:
    """Leaves every value as typed: `no` is not False, nor `1.10` a number, nor `#3` a comment."""

    def __init__(self, head: str) -> None:
        self._head = head
        self._lines = _YAML_NEWLINE.split(head)
        self._size = 0  # grows past that of the text only through aliases

    def pairs(self) -> list[Pair]:
        root = self._compose()
        if root is None:
            return []
        if not isinstance(root, yaml.MappingNode):
            raise ContentError("the front matter should be lines of `key: value`", 2)
        pairs = []
        for key, node in root.value:
            doubts: list[str] = []
            name = str(self._value(key, "", doubts))
            value = self._value(node, _field_name(name), doubts)
            pairs.append(Pair(name, value, key.start_mark.line + 1, doubts))
        return pairs

    def _compose(self) -> Any:
        try:
            depth = 0
            # Composing recurses in C, without a guard.
            for count, event in enumerate(yaml.parse(self._head, yaml.CBaseLoader)):
                depth += isinstance(event, yaml.CollectionStartEvent)
                depth -= isinstance(event, yaml.CollectionEndEvent)
                _check_size(depth, count * _VALUE_BYTES)
            return yaml.compose(self._head, yaml.CBaseLoader)
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            raise ContentError(
                f"the front matter is not valid YAML: {getattr(error, 'problem', error)}; "
                "indent with spaces, and put text that holds a colon or # in quotes",
                mark.line + 1 if mark else 1,
            ) from None

    def _value(self, node: Any, name: str, doubts: list[str], depth: int = 0) -> Any:
        self._size += _VALUE_BYTES + len(node.value)
        _check_size(depth, self._size)
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, name, doubts, depth + 1) for item in node.value]
        if isinstance(node, yaml.ScalarNode):
            return self._text(node, doubts) if name in _PROSE else node.value
        entries = {}
        for key, item in node.value:
            inner = str(self._value(key, "", doubts, depth + 1))
            is_entry = name in ("faq", "sources") and inner.lower() != "url"
            entries[inner] = self._value(item, name if is_entry else inner, doubts, depth + 1)
        return entries

    def _text(self, node: Any, doubts: list[str]) -> str:
        """To YAML " #" starts a comment. In prose it does so only before a space."""
        text: str = node.value
        end = node.end_mark
        if node.style or end.line >= len(self._lines):
            return text
        match = _AFTER_TEXT.match(self._lines[end.line], end.column)
        if match and match[2] and (text or match[1]):
            doubts.append(match[2].strip()[:80])
        return f"{text}{match[1]}".strip() if match else text


def _check_size(depth: int, size: int) -> None:
    if depth > limits.JSON_DEPTH:
        raise ContentError(f"the front matter is over {limits.JSON_DEPTH} levels deep", 1)
    if size > limits.FRONT_MATTER_BYTES:
        raise ContentError("the front matter holds too many values; move them into the text", 1)


def _field_name(key: str) -> str:
    name = plain_name(key)
    return _SYNONYMS.get(name, name)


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


def _fields(pairs: list[Pair]) -> FrontMatter:
    fields: dict[str, Any] = {}
    # A field's own name goes last, so that `summary` does not replace `description`.
    for key, value, line, _ in sorted(pairs, key=lambda p: plain_name(p.key) not in _SYNONYMS):
        name = _field_name(key)
        if value in ("", "~", "null") or (name != "date" and read_marker(key, value)):
            continue
        try:
            if name in FrontMatter.__struct_fields__:
                fields[name] = _checked(name, value)
                convert({name: fields[name]}, FrontMatter)
            elif slip_of(name, ("managed",)) and switch_of(value) is not None:
                # Other keys are the author's business, but this slip would hand over a page.
                raise ContentError("did you mean 'managed'?")
        except ContentError as error:
            raise ContentError(f"{key}: {error}", line) from None
    return convert(fields, FrontMatter)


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
