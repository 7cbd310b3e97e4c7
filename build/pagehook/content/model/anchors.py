"""The one rule for the id of a heading, which is GitHub's."""

import re
import unicodedata
from collections.abc import Iterable

_ASCII_PUNCTUATION = bytes(code for code in range(128) if not re.match(r"[\w -]", chr(code)))
_KEPT_CATEGORIES = ("L", "M", "Nd", "Nl", "Pc")


def anchor_of(heading: str) -> str:
    """Lower case, without punctuation or symbols, and a hyphen for each space."""
    text = heading.lower()
    if text.isascii():
        text = text.encode().translate(None, _ASCII_PUNCTUATION).decode()
    elif not text.replace(" ", "").isalpha():
        text = "".join(filter(_is_kept, text))
    return text.replace(" ", "-") or "section"


def _is_kept(char: str) -> bool:
    return char in " -" or unicodedata.category(char).startswith(_KEPT_CATEGORIES)


class Anchors:
    """The ids of one page. A repeat gets -1, -2 and so on."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._repeats: dict[str, int] = {}

    def take(self, wanted: str) -> str:
        anchor = wanted
        while anchor in self._taken:
            self._repeats[wanted] = self._repeats.get(wanted, 0) + 1
            anchor = f"{wanted}-{self._repeats[wanted]}"
        self._taken.add(anchor)
        return anchor
