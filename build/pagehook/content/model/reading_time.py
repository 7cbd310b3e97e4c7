"""How long a text takes to read. Every card needs it, so it is counted in undecoded JSON."""

import re
from zlib import adler32

import msgspec

from pagehook.content.model.switches import language_at, parts_of
from pagehook.project.documents import Document

_WORDS_A_MINUTE = 230
# What a byte of UTF-8 counts for, in ninths of a word: the start of Han or kana, or a space.
_HAN_AND_KANA = range(0xE3, 0xEA)
_SCRIPTS = bytes(5 if byte in _HAN_AND_KANA else 0 for byte in range(256))
_SCRIPTS_AND_SPACES = _SCRIPTS[:32] + bytes([9]) + _SCRIPTS[33:]
# After this, each word starts with " w", and no tag does.
_WORD_STARTS = b"".join(
    b" " if byte in b" >" else b"<" if byte in b"<" else b"w" for byte in range(256)
)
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
        text = re.sub(rb"\\[nrt]", b" ", text)
        text = re.sub(rb"<[^<> ]*+ [^<>]*+>", b" ", text)  # the tags with attributes
        ninths = 9 * text.translate(_WORD_STARTS).count(b" w")
        if any(map(text.__contains__, _HAN_AND_KANA)):
            ninths += _sum(text.translate(_SCRIPTS))
    else:
        ninths = _sum(text.translate(_SCRIPTS_AND_SPACES))
    if _THAI[0] in text:
        ninths += text.count(_THAI) * _NINTHS_OF_THAI
    return max(1, round(ninths / 9 / _WORDS_A_MINUTE)) if parts else 0


def _sum(data: bytes) -> int:
    """The low half of Adler-32 is the sum of the bytes, and is the quickest way to it."""
    starts = range(0, len(data), _SUMMABLE)
    return sum(adler32(data[start : start + _SUMMABLE], 0) & 0xFFFF for start in starts)
