"""Highlighting the code blocks in sanitised HTML. It adds spans, and changes no letter."""

import re
from collections.abc import Callable, Iterator
from html import escape, unescape
from pathlib import Path

import msgspec

from pagehook.project import limits
from pagehook.site.html.dressing import split_classes
from pagehook.system.digests import digest
from pagehook.system.memo import Memo

_Runs = list[tuple[str, int]]

_BLOCK = r"(?s)<pre((?: [^<>]*+)?)>((?:[^<]++|<(?!/?pre[ >]))*+)</pre>"
_LANGUAGE = "language-"
_LINE_ENDS = ("<br>", "</div>", "</p>", "</li>")
_PLAIN = ("", "text", "txt", "plain", "plaintext", "none", "nohighlight")
_SETTING_UP = 500  # what a block costs besides its characters, as its lexer may have to be loaded
_SLOW = 3000  # characters


class Highlighter:
    """For one page, whose results it keeps. Limits are sizes, so that every build agrees."""

    def __init__(self, cache: Path, subject: str, before_slow_work: Callable[[], None]) -> None:
        self._memo = Memo(cache, f"code {subject}", "")
        self._before_slow_work = before_slow_work
        kept = self._memo.recall()
        self._kept = msgspec.msgpack.decode(kept, type=dict[str, _Runs]) if kept else {}
        self._used: dict[str, _Runs] = {}
        self._spent = self._worked = 0

    def highlight(self, html: str) -> str:
        return re.sub(_BLOCK, self._block, html)

    def save(self) -> None:
        if self._worked:
            self._memo.write(msgspec.msgpack.encode(self._used))

    def _block(self, block: re.Match[str]) -> str:
        attributes, inner = block.groups()
        classes, others = split_classes(attributes)
        code_tag = re.search(r"<code( [^<>]*+)>", inner)
        names = [*split_classes(code_tag[1] if code_tag else "")[0], *classes]
        language = next((name for name in names if name.startswith(_LANGUAGE)), "")
        if (language := language.removeprefix(_LANGUAGE).lower()) not in _PLAIN:
            parts = re.split(r"(<[^<>]*+>)", inner)
            parts[::2] = map(unescape, parts[::2])
            runs = self._runs(_code_in(parts), language)
            if any(css for css, _ in runs):
                inner = "".join(_with_spans(parts, runs))
                attributes = f' class="{" ".join(["highlight", *classes])}"{others}'
        skipped = "\n" if inner.startswith("\n") else ""  # by a browser, as one was by nh3
        return f"<pre{attributes}>{skipped}{inner}</pre>"

    def _runs(self, code: str, language: str) -> _Runs:
        cost = len(code) + _SETTING_UP
        if self._spent + cost > limits.CODE_IN_PAGE or _is_too_large(code):
            return []
        self._spent += cost
        key = digest(f"{language} {code}".encode())
        if key not in self._kept:
            if self._worked <= _SLOW < self._worked + cost:
                self._before_slow_work()
            from pagehook.site.html.lexing import runs_of

            self._worked += cost
            self._kept[key] = runs_of(code, language)
        return self._used.setdefault(key, self._kept[key])


def _is_too_large(code: str) -> bool:
    """Many lexers take quadratic time, or worse, over a long line or a long blank stretch."""
    return (
        len(code) > limits.CODE_IN_BLOCK
        or max(map(len, code.split("\n"))) > limits.CODE_IN_LINE
        or re.search(rf"(?<!\s)\s{{{limits.CODE_BLANKS + 1}}}", code) is not None
    )


def _code_in(parts: list[str]) -> str:
    """`parts` has texts and tags by turns."""
    return "".join(
        part if number % 2 == 0 else "\n" if part in _LINE_ENDS else ""
        for number, part in enumerate(parts)
    )


def _with_spans(parts: list[str], runs: _Runs) -> Iterator[str]:
    """Spans go inside the author's own markup, such as links and marks, which stays."""
    pending, css, left = iter(runs), "", 0
    for number, part in enumerate(parts):
        is_tag = number % 2 == 1
        if is_tag:
            yield part
        text, start = ("\n" if part in _LINE_ENDS else "") if is_tag else part, 0
        while start < len(text):
            if not left:
                css, left = next(pending)
            piece = text[start : start + left]
            start, left = start + len(piece), left - len(piece)
            if not is_tag:
                piece = escape(piece, quote=False)
                yield f'<span class="{css}">{piece}</span>' if css and piece.strip() else piece
