"""The YAML, TOML or JSON at the top of a page."""

import json
import re
from datetime import date, time
from typing import Any

from pagehook.content.formats.page_fields import Head, Pair, read_head
from pagehook.content.formats.yaml_pairs import YamlReader, check_size
from pagehook.content.model.page_names import FRONT_MATTER
from pagehook.project.documents import decode_toml, refuse_conflicts
from pagehook.project.problems import ContentError

_CLOSING = {"---": r"---|\.\.\.", "+++": r"\+\+\+", ";;;": ";;;"}
_SYNTAX = {"---": "yaml", "+++": "toml", ";;;": "json"}


def split_front_matter(text: str) -> tuple[Head, str]:
    pairs, body = front_matter_pairs(text)
    return read_head(pairs), body


def front_matter_pairs(text: str) -> tuple[list[Pair], str]:
    """Every key as it was typed, repeats included, and the text below."""
    opening = FRONT_MATTER.match(text)
    if opening is None:
        return [], text
    fence = opening["fence"]
    if not fence:
        pairs, end = _json_pairs(text)
        return pairs, text[end:]
    closing = re.compile(rf"(?m)^(?:{_CLOSING[fence]})[ \t]*$").search(text, opening.end())
    if closing is None:
        raise ContentError(f"the front matter never ends; close it with a line of {fence}", 1)
    # Blank lines in place of the opening keep the line numbers true to the file.
    head = "\n" * opening[0].count("\n") + text[opening.end() : closing.start()]
    refuse_conflicts(head)
    return _pairs(head, (opening["syntax"] or _SYNTAX[fence]).lower()), text[closing.end() :]


def _pairs(head: str, syntax: str) -> list[Pair]:
    if syntax == "toml":
        return _located(list(decode_toml(head.encode(), floats=str).items()), head)
    if syntax == "json":
        pairs, end = _json_pairs(head if head.lstrip().startswith("{") else f"{{{head}}}")
        if head[end:].strip():
            raise ContentError("the front matter goes on after its closing }", _line_at(head, end))
        return pairs
    if syntax in ("yaml", "yml"):
        return YamlReader(head).pairs()
    raise ContentError("Pagehook runs no JavaScript; write the front matter as YAML", 1)


def _json_pairs(text: str) -> tuple[list[Pair], int]:
    """Those of the object that the text starts with, and where it ends."""
    outermost: list[tuple[str, Any]] = []

    def keep(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        outermost[:] = pairs  # which is the last to be complete
        return dict(pairs)

    decoder = json.JSONDecoder(parse_float=str, parse_int=str, object_pairs_hook=keep)
    try:
        _, end = decoder.raw_decode(text, text.index("{"))
    except json.JSONDecodeError as error:
        refuse_conflicts(text)
        raise ContentError(
            f"the front matter is not valid JSON: {error.msg}; "
            "check the commas, quotes and brackets",
            error.lineno,
        ) from None
    except RecursionError:
        raise ContentError("the front matter is nested too deep", 1) from None
    return _located(outermost, text[:end]), end


def _located(items: list[tuple[str, Any]], head: str) -> list[Pair]:
    lines: dict[str, int] = {}
    for number, line in enumerate(head.split("\n"), 1):
        lines.setdefault(re.split("[:=.\\]]", line, maxsplit=1)[0].strip(" \t\"'[{"), number)
    return [Pair(key, _as_text(value), lines.get(key, 1), []) for key, value in items]


def _line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def _as_text(value: Any, depth: int = 0) -> Any:
    """Every syntax gives texts, lists and tables, as our YAML does."""
    check_size(depth, 0)
    if isinstance(value, dict):
        return {key: _as_text(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_text(item, depth + 1) for item in value]
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bool):
        return str(value).lower()
    # Half an emoji, which only JSON can write, is no text.
    return "" if value is None else str(value).encode(errors="replace").decode()
