"""How long a text takes to read. Every card needs it, so it is counted in undecoded JSON."""

import re
from zlib import adler32

import msgspec

from pagehook.content.model.switches import language_at, parts_of
from pagehook.project.documents import Document

_WORDS_A_MINUTE = 230
# What a byte of UTF-8 counts for, in ninths of a word: a space, or the start of Han or kana.
_NINTHS = bytes(9 if byte == 32 else 5 if 0xE3 <= byte <= 0xE9 else 0 for byte in range(256))
_THAI, _NINTHS_OF_THAI = b"\xe0\xb8", 2
_SUMMABLE = 7000  # bytes whose sum stays below Adler-32's modulus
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
    middle = len(text) // 2
    sample = text[max(0, middle - _SAMPLE) : middle + _SAMPLE]
    if sample.count(b"=") > _FEW_ATTRIBUTES or b"\\n" in sample:
        # Two patterns that each start with one byte are found quicker than one with a choice.
        text = re.sub(rb"\\[nrt]", b" ", re.sub(rb"<[^<>]*+>", b" ", text))
        text = re.sub(rb"  ++", b" ", text) + b" "
    ninths = _sum(text.translate(_NINTHS))
    if _THAI[0] in text:
        ninths += text.count(_THAI) * _NINTHS_OF_THAI
    return max(1, round(ninths / 9 / _WORDS_A_MINUTE)) if parts else 0


def _sum(data: bytes) -> int:
    """The low half of Adler-32 is the sum of the bytes, and is the quickest way to it."""
    starts = range(0, len(data), _SUMMABLE)
    return sum(adler32(data[start : start + _SUMMABLE], 0) & 0xFFFF for start in starts)
