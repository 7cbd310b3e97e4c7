"""Two texts of an article, word by word, as a reader would meet them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from html import unescape
from itertools import groupby
from typing import Literal, NamedTuple, TypeVar

from pagehook.admin.blocks import shown_html
from pagehook.content.model.article import Copy
from pagehook.content.model.markup import attributes_of, name_of, with_tags
from pagehook.content.model.record import Record
from pagehook.content.model.switches import language_at, parts_of, without_switches
from pagehook.project.documents import Document, decode_document
from pagehook.project.problems import ContentError

_INLINE = frozenset(
    "a abbr b bdi bdo cite code del dfn em i ins kbd mark q s samp small span strong sub sup "  # noqa: SIM905
    "time u var wbr".split()
)
_BREAK = "\0"  # which the sanitiser never lets through
# A link's address, a letter of a script that has no spaces, a word, or any other sign.
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u9fff"
_MARKS = r"\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0dff"
_WORD = re.compile(rf"⟨[^⟨⟩]*+⟩|[{_UNSPACED}]|(?:[^\W{_UNSPACED}]|[{_MARKS}])++|\s++|.")
_MOST_PAIRS = 2_000_000  # of words or passages; past it, one text simply replaces the other
_LOOK_AHEAD, _ALIKE = 6, 0.3
_LABELS = {
    "path": "Address",
    "datePublished": "Date",
    "lang": "Language",
    "remoteFiles": "Copied files",
    "aliases": "Redirects from",
}
_COMPARED_APART = ("copy", "translations", "slug")

Paragraph = tuple[str, str]  # what it is, if not plain text, and its words
_State = Literal["new", "removed", "changed", "restyled", "same"]
T = TypeVar("T", str, Paragraph)


class Piece(NamedTuple):
    change: Literal["", "added", "removed"]
    text: str


class Passage(NamedTuple):
    label: str
    pieces: list[Piece]

    @property
    def is_changed(self) -> bool:
        return any(piece.change for piece in self.pieces)


class Compared(NamedTuple):
    lang: str  # "" if the text names none
    state: _State
    passages: list[Passage]

    def runs(self) -> list[tuple[bool, list[Passage]]]:
        """The passages that have changed, and those that have not, in turns."""
        return [(key, list(run)) for key, run in groupby(self.passages, lambda p: p.is_changed)]

    def words(self, change: str) -> int:
        pieces = (piece for passage in self.passages for piece in passage.pieces)
        texts = (piece.text for piece in pieces if piece.change == change)
        return sum(word[0].isalnum() for text in texts for word in _WORD.findall(text))


class _Language(NamedTuple):
    copy: Copy
    paragraphs: list[Paragraph]


def compare(before: Record | None, after: Record) -> list[Compared]:
    """Language by language, the original first. It has what all of them share."""
    old, new = _languages(before) if before else {}, _languages(after)
    compared = []
    for key in new | old:
        was, now = old.get(key), new.get(key)
        passages = _passages(was.paragraphs if was else [], now.paragraphs if now else [])
        lang = key or after.article.lang
        if not (was and now):
            compared.append(Compared(lang, "new" if now else "removed", passages))
        elif any(passage.is_changed for passage in passages):
            compared.append(Compared(lang, "changed", passages))
        else:
            compared.append(
                Compared(lang, "same" if was.copy == now.copy else "restyled", passages)
            )
    return compared


def compare_files(file: str, before: bytes | None, after: bytes) -> list[Compared]:
    """A page's file is compared as it is typed, and so is one that cannot be read."""
    if file.endswith(".json"):
        with suppress(ContentError):
            was = Record.of(decode_document(before)) if before else None
            return compare(was, Record.of(decode_document(after)))
    old, new = (_lines(text or b"") for text in (before, after))
    state: _State = "same" if before == after else "restyled" if old == new else "changed"
    return [Compared("", state if before else "new", _passages(old, new))]


def _lines(text: bytes) -> list[Paragraph]:
    return [("", line) for line in text.decode("utf-8-sig", "replace").splitlines() if line.strip()]


def _languages(record: Record) -> dict[str, _Language]:
    details: dict[str, list[Paragraph]] = {}
    for place, part in parts_of(without_switches(record.content)):
        known = Copy.__struct_encode_fields__ if place else _COMPARED_APART
        others = {key: value for key, value in part.items() if key not in known or key == "aliases"}
        details.setdefault(language_at(place), []).extend(_details(others))
    languages = {}
    for location, copy in record.article.editions_with_drafts():
        key = location.lang if location.translated else ""
        paragraphs = [*_paragraphs(copy), *details.get(key, [])]
        tidy = [(label, " ".join(text.split())) for label, text in paragraphs if text.strip()]
        languages[key] = _Language(copy, tidy)
    return languages


def _details(fields: Document) -> Iterator[Paragraph]:
    for key in sorted(fields):
        yield _LABELS.get(key) or key[:1].upper() + key[1:], _flat(fields[key])


def _flat(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_flat(item)}" for key, item in sorted(value.items()))
    return ", ".join(map(_flat, value)) if isinstance(value, list) else str(value)


def _paragraphs(copy: Copy) -> Iterator[Paragraph]:
    yield "Title", copy.h1 or copy.title
    if copy.h1 and copy.title != copy.h1:
        yield "Title in search results", copy.title
    yield "Description", copy.meta_description
    yield "Answer", copy.direct_answer
    yield from (("Takeaway", takeaway) for takeaway in copy.key_takeaways)
    for section in copy.public_sections():
        yield "Heading", " ".join(_texts(section.heading_html)).strip() or section.heading
        yield from (("", text) for text in _texts(section.body_html))
    for entry in copy.faq:
        yield from (("Question", entry.q), ("Reply", entry.a))
    yield from (("Source", f"{each.title} {_address(each.url)}") for each in copy.sources)


def _address(url: str) -> str:
    return f"⟨{url}⟩" if url else ""


def _texts(html: str) -> list[str]:
    """Each link and image is followed by its address, so that a change of that shows too."""
    hrefs: list[str] = []

    def words_for(tag: re.Match[str]) -> str:
        name, given = name_of(tag), attributes_of(tag)
        if name == "a" and not tag["closes"]:
            hrefs.append(given.get("href", ""))
        elif name == "a":
            return _escaped(f" {_address(hrefs.pop())}".rstrip()) if hrefs else ""
        elif url := given.get("src") or given.get("srcset"):
            what = ": ".join(filter(None, ("image" if name == "img" else name, given.get("alt"))))
            return _escaped(f" [{what}] {_address(url[:300])} ")
        elif name in ("td", "th"):
            return " │ " if tag["closes"] else ""
        return "" if name in _INLINE or name.startswith("m") else _BREAK

    return [unescape(text) for text in with_tags(shown_html(html), words_for).split(_BREAK)]


def _escaped(text: str) -> str:
    return text.replace("&", "&amp;")


def _passages(old: list[Paragraph], new: list[Paragraph]) -> list[Passage]:
    passages = []
    for is_same, was, now in _aligned(old, new):
        if is_same:
            passages += [Passage(label, [Piece("", text)]) for label, text in now]
        else:
            passages += _paired(was, now)
    return passages


def _aligned(old: list[T], new: list[T]) -> list[tuple[bool, list[T], list[T]]]:
    if len(old) * len(new) > _MOST_PAIRS:
        return [(old == new, old, new)]
    steps = SequenceMatcher(None, old, new).get_opcodes()
    return [(step == "equal", old[a:b], new[c:d]) for step, a, b, c, d in steps]


def _paired(old: list[Paragraph], new: list[Paragraph]) -> Iterator[Passage]:
    """Each new paragraph beside the next old one that it resembles."""
    start = 0
    added: list[Passage] = []  # what was removed in their place comes first
    for label, text in new:
        near = range(start, min(start + _LOOK_AHEAD, len(old)))
        match = next((n for n in near if _is_alike(old[n], (label, text))), None)
        if match is None:
            added.append(Passage(label, [Piece("added", text)]))
            continue
        yield from (Passage(name, [Piece("removed", gone)]) for name, gone in old[start:match])
        yield from added
        yield Passage(label, _pieces(old[match][1], text))
        start, added = match + 1, []
    yield from (Passage(name, [Piece("removed", gone)]) for name, gone in old[start:])
    yield from added


def _is_alike(old: Paragraph, new: Paragraph) -> bool:
    if old[0] != new[0]:
        return False
    if old[0] not in ("", "Takeaway", "Question", "Reply", "Source"):
        return True
    was, now = ({w for w in _WORD.findall(text.lower()) if w.strip()} for _, text in (old, new))
    return len(was & now) >= _ALIKE * max(len(was), len(now))


def _pieces(old: str, new: str) -> list[Piece]:
    runs: list[tuple[bool, str, str]] = []
    for is_same, was, now in _aligned(_WORD.findall(old), _WORD.findall(new)):
        gone, come = "".join(was), "".join(now)
        # A space that two changes share would cut one new phrase into single words.
        if not is_same and len(runs) > 1 and runs[-1][1].isspace():
            (_, space, _), (_, earlier_gone, earlier_come) = runs.pop(), runs.pop()
            gone, come = earlier_gone + space + gone, earlier_come + space + come
        runs.append((is_same, gone, come))
    pieces: list[Piece] = []
    for is_same, gone, come in runs:
        pieces += [Piece("", come)] if is_same else [Piece("removed", gone), Piece("added", come)]
    return [piece for piece in pieces if piece.text]
