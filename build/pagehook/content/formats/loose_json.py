"""Markers in JSON that is broken, or is another generator's."""

import re
from collections.abc import Iterator
from typing import Any

from pagehook.content.model.markers import UNMARKED, Marks, is_date, read_markers
from pagehook.content.model.switches import language_at, settle_repeats
from pagehook.project import limits
from pagehook.project.documents import decode_document
from pagehook.project.problems import ContentError

# A string counts only if what follows it makes sense, so one lost quote does not invert the rest.
_JSON_TOKEN = re.compile(
    r"""(?<![\w\\])["'“”]?(?P<key>[\w-][\w -]{0,40}+)["'“”]?\s*+[:=]\s*+
        (?:["'“”](?=(?P<text>[^"'“”\n]{0,80}+)["'“”])|(?P<word>[\w-]++))?
      | (?<!\\)"(?:[^"\\\n]++|\\.)*+"(?=[ \t\r]*+(?:[,}\]\n]|\Z))
      | (?P<bracket>[][{}])""",
    re.VERBOSE,
)


def loose_marks_by_language(text: str, *, delivered: bool = False) -> dict[str, Marks]:
    pairs: dict[str, list[tuple[str, Any]]] = {}
    for lang, key, value in _json_pairs(text):
        pairs.setdefault(lang, []).append((key, value))
    return {lang: read_markers(each, delivered=delivered) for lang, each in pairs.items()}


def data_file_marks(text: str) -> Marks:
    """Those that an Eleventy data file gives to its pages."""
    if text.lstrip().startswith("["):
        return UNMARKED  # a list that only happens to have such a name
    try:
        document = decode_document(text.encode())
        settle_repeats(document, text.encode())
        pairs = [*document.items()]
    except ContentError:  # broken, or JavaScript
        pairs = [(key, value) for _, key, value in _json_pairs(text)]
    # There a date may be a word, such as "Last Modified".
    return read_markers(p for p in pairs if not (is_date(p[0]) and read_markers([p]).fault))


def _json_pairs(text: str) -> Iterator[tuple[str, str, str]]:
    """The language, key and value of everything that looks like a pair."""
    brackets = ""  # those that are open
    path: list[str] = []  # the key before each
    key, position = "", 0
    while token := _JSON_TOKEN.search(text, position):
        # Go back over a value's opening quote, so that the string is skipped as a whole.
        position = token.end() - (token["text"] is not None)
        if token["key"]:
            key, value = token["key"].strip(), token["text"] or token["word"]
            # Deep inside, such as in a list of sources, a date is that of something else.
            if value and not ("[{" in brackets and is_date(key)):
                is_translated = path[1:2] == ["translations"]
                yield language_at(tuple(path[1:3])) if is_translated else "", key, value
        elif token["bracket"] in ("{", "["):
            if len(brackets) < limits.JSON_DEPTH:
                brackets += token["bracket"]
                path.append(key)
        elif token["bracket"]:
            depth = brackets.rfind("{" if token["bracket"] == "}" else "[")
            if depth >= 0:
                brackets, path = brackets[:depth], path[:depth]
