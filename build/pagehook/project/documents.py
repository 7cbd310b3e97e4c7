"""Text, JSON and TOML as they arrive and as we store them."""

import json
import re
import tomllib
import unicodedata
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from pagehook.project import limits
from pagehook.project.problems import ContentError
from pagehook.system.digests import digest

T = TypeVar("T")
Document = dict[str, Any]

# An escaped backslash or a whole surrogate pair is group 1; what remains is half an emoji.
_SURROGATE = rb"(?i)(\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})|\\ud[89a-f][0-9a-f]{2}"
# Strings and comments, and in group 1 any other character that is not ASCII.
_TOML_TOKEN = r"""(?s:"{3}.*?"{3}|'{3}.*?'{3})|"(?:[^"\\\n]|\\.)*+"|'.*?'|#.*|([^\x00-\x7f])"""
_TOML_HINT = '; write name = "text", and true or false in lower case'
_TOO_DEEP = f"the JSON is nested more than {limits.JSON_DEPTH} levels deep"
# Not "=======", which also underlines a heading.
CONFLICT = re.compile(r"^(?:<{7}(?: |\r?$)|>{7} [^\s>])", re.MULTILINE)


def refuse_conflicts(text: str, first_line: int = 1) -> None:
    if conflict := CONFLICT.search(text):
        raise ContentError(
            "this is a git conflict marker; keep the text that you want, "
            "and delete the lines of <<<<<<<, ======= and >>>>>>>",
            _line_of(conflict) + first_line - 1,
        )


def _line_of(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def decode_text(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1  # without any byte order mark
        raise ContentError("this is not UTF-8 text; save the file as UTF-8", line) from None


def decode_document(data: bytes) -> Document:
    data = data.removeprefix(b"\xef\xbb\xbf")
    try:
        document = msgspec.json.decode(data)
    except RecursionError:
        raise ContentError(_TOO_DEEP) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        # A sender that cuts text in the middle of an emoji must not lose its article.
        mended = re.sub(_SURROGATE, lambda match: match[1] or rb"\ufffd", data)
        if mended != data:
            return decode_document(mended)
        raise _syntax_error(decode_text(data), error) from None
    if not isinstance(document, dict):
        raise ContentError("expected one JSON object, in { }", 1)
    return document


def _syntax_error(text: str, error: Exception) -> ContentError:
    """The standard library's slower parser tells the line."""
    refuse_conflicts(text)
    reason, line = str(error), 0
    try:
        json.loads(text.replace("NaN", "nan").replace("Infinity", "infinity"))  # no JSON either
    except json.JSONDecodeError as found:
        reason, line = f"JSON is malformed: {found.msg}: column {found.colno}", found.lineno
    except (ValueError, RecursionError):
        pass
    return ContentError(f"{reason}; check the commas, quotes and brackets", line)


def decode_toml(data: bytes, floats: Callable[[str], Any] = float) -> Document:
    text = with_newlines(decode_text(data))
    try:
        return tomllib.loads(text, parse_float=floats)
    except RecursionError:
        raise ContentError("the TOML is nested too deep") from None
    except tomllib.TOMLDecodeError as error:
        # Curly quotes and no-break spaces, pasted from a web page, look like the real thing.
        odd = next((token for token in re.finditer(_TOML_TOKEN, text) if token[1]), None)
        name = unicodedata.name(odd[1], "").lower() if odd else ""
        hint = f"; line {_line_of(odd)} has a {name}" if odd and name else _TOML_HINT
        raise ContentError(f"{error}{hint}") from None


def encode_document(document: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(document), indent=2) + b"\n"


def digest_document(document: Document) -> str:
    """Blind to formatting and to the order of keys."""
    return digest(msgspec.json.encode(document, order="sorted"))


def without_nulls(value: Any, depth: int = 0) -> Any:
    """Null means absent, in objects and in lists."""
    if depth > limits.JSON_DEPTH:
        raise ContentError(_TOO_DEEP)
    if type(value) is dict:
        return {
            key: item if type(item) is str else without_nulls(item, depth + 1)
            for key, item in value.items()
            if item is not None
        }
    if type(value) is list:
        return [without_nulls(item, depth + 1) for item in value if item is not None]
    return value


def convert(value: object, kind: type[T]) -> T:
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise ContentError(str(error).replace("`$.", "`")) from None
