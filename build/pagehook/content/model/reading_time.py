"""How long a text takes to read. Every card needs it, so it is counted in undecoded JSON."""

import re

import msgspec

from pagehook.content.model.switches import language_at, parts_of
from pagehook.project.documents import Document

_WORDS_A_MINUTE = 230
# Scripts without spaces, by the bytes that their letters start with in UTF-8.
_HAN_AND_KANA, _THAI = range(0xE3, 0xEA), b"\xe0\xb8"
_HAN_PER_WORD, _THAI_PER_WORD = 1.8, 4.5
# Spaces count the words, unless many are inside tags or line breaks part words too.
_SAMPLE, _FEW_ATTRIBUTES = 400, 4
_PARTS = ("directAnswer", "keyTakeaways", "sections", "faq")


def reading_times(document: Document) -> dict[str, int]:
    """Of the original as "", and of each translation."""
    return {language_at(place): _minutes(part) for place, part in parts_of(document) if place}


def _minutes(copy: Document) -> int:
    """0 only if there is no text."""
    parts = [part for key in _PARTS if (part := copy.get(key))]
    text = msgspec.json.encode(parts)
    words: float = text.count(b" ")
    middle = len(text) // 2
    sample = text[max(0, middle - _SAMPLE) : middle + _SAMPLE]
    if sample.count(b"=") > _FEW_ATTRIBUTES or b"\\n" in sample:
        text = re.sub(rb"<[^<>]*+>|\\[nrt]", b" ", text)
        words = len(text.split())
    words += sum(text.count(lead) for lead in _HAN_AND_KANA if lead in text) / _HAN_PER_WORD
    if _THAI[0] in text:
        words += text.count(_THAI) / _THAI_PER_WORD
    return max(1, round(words / _WORDS_A_MINUTE)) if parts else 0
