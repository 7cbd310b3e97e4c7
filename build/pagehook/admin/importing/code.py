"""The code in a page's text, in which nothing is markup."""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cache, cached_property
from html import escape
from itertools import accumulate

from markdown_it import MarkdownIt

_TICKS = re.compile(r"(?<![\\`])`++|\n[ \t]*+(?=\n)")
_HTML_CODE = re.compile(r"<(/?)(?:pre|code|textarea|script|style)\b|<!--|(--)>", re.IGNORECASE)


@cache
def _blocks_only() -> MarkdownIt:
    return MarkdownIt("commonmark").disable(["inline", "text_join"])


def blocks_of(text: str, *kinds: str) -> list[tuple[int, int]]:
    """The lines on which each Markdown block of these kinds starts and ends."""
    tokens = _blocks_only().parse(text)
    return [(each.map[0], each.map[1]) for each in tokens if each.type in kinds and each.map]


class CodeMap:
    """It reads the text only when asked, since most pages have nothing to change."""

    def __init__(self, text: str, *, is_html: bool = False) -> None:
        self._text = text
        self._is_html = is_html

    def holds(self, offset: int) -> bool:
        return bisect_right(self._edges, offset) % 2 == 1

    @cached_property
    def _edges(self) -> list[int]:
        """Where each stretch of code starts and ends."""
        text, edges, start = self._text, [], 0
        lines = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        may_have_blocks = not self._is_html and re.search(r"```|~~~|    |\t", text)
        for first, last in blocks_of(text, "fence", "code_block") if may_have_blocks else ():
            edges += [*self._inside_lines(start, lines[first]), lines[first]]
            edges.append(start := lines[last])
        return edges + self._inside_lines(start, len(text))

    def _inside_lines(self, start: int, end: int) -> list[int]:
        edges = []
        for opening, closing in [*self._spans(start, end), (end, end)]:
            edges += [*self._elements(start, opening), opening, closing]
            start = closing
        return edges

    def _spans(self, start: int, end: int) -> list[tuple[int, int]]:
        runs = [] if self._is_html else list(_TICKS.finditer(self._text, start, end))
        closers: dict[int, int] = {}
        following: dict[str, int] = {}
        for number, run in reversed(list(enumerate(runs))):
            if run[0][0] != "`":
                following = {}  # a span does not leave its paragraph
                continue
            if run[0] in following:
                closers[number] = following[run[0]]
            following[run[0]] = number
        spans: list[tuple[int, int]] = []
        for number, closer in sorted(closers.items()):
            if not spans or runs[number].start() >= spans[-1][1]:
                spans.append((runs[number].start(), runs[closer].end()))
        return spans

    def _elements(self, start: int, end: int) -> list[int]:
        edges: list[int] = []
        for tag in _HTML_CODE.finditer(self._text, start, end):
            if bool(tag[1] or tag[2]) == (len(edges) % 2 == 1):
                edges.append(tag.end())
        return edges[: len(edges) // 2 * 2]


def outside_code(
    pattern: re.Pattern[str],
    replace: Callable[[re.Match[str]], str],
    text: str,
    *,
    is_html: bool = False,
) -> str:
    code = CodeMap(text, is_html=is_html)

    def guarded(match: re.Match[str]) -> str:
        new = replace(match)
        return match[0] if new == match[0] or code.holds(match.start()) else new

    return pattern.sub(guarded, text)


def fenced(code: str, language: str, indent: str = "") -> str:
    """A block that starts where the text has got to, which is after `indent`."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    lines = re.sub(r"\A(?:[ \t]*\n)+", "", code).rstrip().split("\n")
    if not all(line.startswith(indent) for line in lines if line.strip()):
        lines = [indent + line for line in lines]
    return "\n".join([fence + language, *lines, indent + fence])


def code_block(code: str, language: str, before: str, after: str, *, is_html: bool) -> str:
    """In place of a tag that had `before` and `after` it on its lines."""
    if is_html:
        kind = f' class="language-{escape(language)}"' if language else ""
        return f"<pre><code{kind}>{escape(code.strip(chr(10)), quote=False)}</code></pre>"
    indent = before if re.fullmatch(r"[ \t>]*", before) else ""
    opening = "" if indent == before else "\n\n"
    return opening + fenced(code, language, indent) + ("\n\n" if after.strip() else "")


def line_around(text: str, start: int, end: int) -> tuple[str, str]:
    """What stands before and after a stretch, on its first and last line."""
    before = text[max(0, start - 200) : start].rpartition("\n")[2]
    return before, text[end : end + 200].partition("\n")[0]
