"""Front matter in YAML."""

import re
from typing import Any

import yaml

from pagehook.content.formats.page_fields import PROSE, Pair, field_name
from pagehook.project import limits
from pagehook.project.problems import ContentError

_VALUE_BYTES = 40  # what a value counts for besides its text
_FEW_MARKS = 200  # each level and each value takes one
_YAML_NEWLINE = re.compile("[\n\x85\u2028\u2029]")
# Words such as "#3" with what follows them, and then a comment that is only one space away.
_AFTER_TEXT = re.compile(r"((?:[ \t]++#[^\s#](?:\S|[ \t]++(?=[^\s#]))*+)*+)( #.*)?")
_SLIPS = {
    r"^ *+(?:-|[\w-]++:)?\xa0": "this line has a no-break space; type an ordinary one",
    r"^[\w-]++(?::[^\s/]|：)": "write a plain colon and a space after the key",
}


class YamlReader:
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
            value = self._value(node, field_name(name), doubts)
            pairs.append(Pair(name, value, key.start_mark.line + 1, doubts))
        return pairs

    def _compose(self) -> Any:
        try:
            depth = 0
            # Composing recurses in C, without a guard.
            is_small = sum(map(self._head.count, "[{-:?,")) < _FEW_MARKS
            events = () if is_small else yaml.parse(self._head, yaml.CBaseLoader)
            for count, event in enumerate(events):
                depth += isinstance(event, yaml.CollectionStartEvent)
                depth -= isinstance(event, yaml.CollectionEndEvent)
                check_size(depth, count * _VALUE_BYTES)
            return yaml.compose(self._head, yaml.CBaseLoader)
        except yaml.YAMLError as error:
            raise yaml_error("the front matter", self._head, error) from None

    def _value(self, node: Any, name: str, doubts: list[str], depth: int = 0) -> Any:
        self._size += _VALUE_BYTES + len(node.value)
        check_size(depth, self._size)
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, name, doubts, depth + 1) for item in node.value]
        if isinstance(node, yaml.ScalarNode):
            return self._text(node, doubts) if name in PROSE else node.value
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


def yaml_error(subject: str, text: str, error: Exception) -> ContentError:
    """The parser stumbles a line or more after a slip of the keys, so look for those first."""
    mark = getattr(error, "problem_mark", None)
    line = mark.line + 1 if mark else 1
    hint = "indent with spaces, and put text that holds a colon or # in quotes"
    for pattern, advice in _SLIPS.items():
        slip = re.search(pattern, text, re.MULTILINE)
        if slip and (at := text.count("\n", 0, slip.start()) + 1) <= line:
            line, hint = at, advice
            break
    reason = getattr(error, "problem", None) or error
    return ContentError(f"{subject} is not valid YAML: {reason}; {hint}", line)


def check_size(depth: int, size: int) -> None:
    if depth > limits.JSON_DEPTH:
        raise ContentError(f"the front matter is over {limits.JSON_DEPTH} levels deep", 1)
    if size > limits.FRONT_MATTER_BYTES:
        raise ContentError("the front matter holds too many values; move them into the text", 1)
