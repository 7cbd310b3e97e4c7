"""Hugo's syntax for shortcodes. Each is taken out of the text, and put back into its HTML."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from html import escape

import msgspec

from pagehook.content.model.markup import Place, pieces_of
from pagehook.content.model.shortcodes import MARK, Shortcode
from pagehook.project import limits
from pagehook.project.problems import ContentError
from pagehook.system.digests import digest

_DEPTH = 20
_QUOTED = r'"(?:[^"\\]++|\\.)*+"|`[^`]*+`'
_TAG = (
    r"(?s)\{\{(?P<kind>[<%])(?:/\*(?P<shown>(?:(?!\{\{[<%]/\*).)*?)\*/"
    r"|\s*+(?P<closes>/?)\s*+(?P<name>\w[\w.-]*+(?:/[\w.-]++)*+)(?=[\s/>%])"
    rf'(?P<arguments>(?:{_QUOTED}|[^"`\\{{>%]++|\\.|(?!\{{\{{[<%]|[>%]\}}\}}).){{0,400}}+))'
    r"(?P<end>[>%])\}\}"
)
_ARGUMENT = rf"(?s)(?:([\w-]++)\s*+=\s*+)?({_QUOTED}|(?<==)'[^']*+'|\S++)"
_MAY_OPEN_CODE = ("<", "```", "~~~")
_MAY_OPEN_CODE_IN_PARAGRAPH = ("`", "\t", "    ")
_RULE = r" *\n {0,3}---"
_QUOTE_MARKS = r"(?:[ \t]*+(?:[-+*] |\d+[.)] )?[ \t]*+>)*+"


class Placeholders:
    """A word stands in for each shortcode, so that it passes as text through any Markdown."""

    def __init__(self, body: str, to_html: Callable[[str], str]) -> None:
        self._to_html = to_html
        self._body = body
        self._items: list[Shortcode | str] = []
        self._room = limits.HTML_CHARACTERS
        self.inner: dict[int, str] = {}  # by number, with placeholders of its own

    @cached_property
    def _prefix(self) -> str:
        return f"ph{digest(self._body.encode(), 12)}n"  # no text holds its own digest

    @cached_property
    def _pattern(self) -> str:
        return rf"{self._prefix}(\d+)e"

    def numbers_in(self, text: str) -> list[int]:
        if self._prefix not in text:
            return []
        return [int(number) for number in re.findall(self._pattern, text)]

    def alone(self, text: str) -> str:
        """The placeholders of the shortcodes in a text, and nothing else."""
        numbers = (n for n in self.numbers_in(text) if isinstance(self._items[n], Shortcode))
        return " ".join(map(self._word, numbers))

    def _word(self, number: int) -> str:
        return f"{self._prefix}{number}e"

    def _add(self, item: Shortcode | str) -> str:
        self._items.append(item)
        return self._word(len(self._items) - 1)

    def take_out(self, text: str, line: int, depth: int = 0) -> str:
        tags = list(re.finditer(_TAG, text)) if "{" in text else []
        if not tags:
            return text
        if depth >= _DEPTH or len(self._items) + len(tags) > limits.PARTS:
            raise ContentError(
                f"the page has over {limits.PARTS:,} shortcodes, or they nest over {_DEPTH} deep",
                line,
            )
        in_code = self._in_code(text, tags)
        closers = _closers(tags, in_code)
        parts, position, counted = [], 0, 0
        for index, tag in enumerate(tags):
            if tag.start() < position:
                continue
            parts.append(text[position : tag.start()])
            line += text.count("\n", counted, tag.start())
            counted, position = tag.start(), closers.get(index, tag).end()
            if tag["name"] and index not in in_code:
                parts.append(self._add_shortcode(tag, closers.get(index), line, depth))
                if index in closers and "\n" in text[tag.end() : position]:
                    # A rule below a block must not make a heading of its one word.
                    parts.append("\n" if re.compile(_RULE).match(text, position) else "")
            else:
                shown = tag[0] if tag["name"] else tag.expand(r"{{\g<kind>\g<shown>\g<end>}}")
                # Markdown has to see the lines of a code block, to take off their indent.
                parts.append(shown if index in in_code and "\n" in shown else self._add(shown))
        return "".join(parts) + text[position:]

    def _in_code(self, text: str, tags: list[re.Match[str]]) -> set[int]:
        """Only the parser knows what is code, so it is asked about the text around the tags."""
        numbers = iter(range(len(tags)))
        trial = re.sub(_TAG, lambda _: self._word(next(numbers)), text)
        if not any(map(_may_end_in_code, trial.split(self._prefix)[:-1])):
            return set()
        code = (piece for place, piece in pieces_of(self._to_html(trial)) if place is Place.CODE)
        return set(self.numbers_in("".join(code)))

    def _add_shortcode(
        self, tag: re.Match[str], closer: re.Match[str] | None, line: int, depth: int
    ) -> str:
        text = tag.string
        opening, inner = tag[0], text[tag.end() : closer.start()] if closer else ""
        arguments = tag["arguments"]
        if "\n" in opening or "\n" in inner:
            before = _line_before(tag)
            opening, arguments, inner = (_unquoted(t, before) for t in (opening, arguments, inner))
            first, newline, rest = inner.partition("\n")
            inner = first + newline + textwrap.dedent(rest)
        shortcode = Shortcode(tag["closes"] + tag["name"], line, opening, [], {}, inner)
        for name, value in _arguments(arguments):
            if name:
                shortcode.named[name] = value
            else:
                shortcode.positional.append(value)
        number, placeholder = len(self._items), self._add(shortcode)
        if closer:
            shortcode.closing = closer[0]
            self.inner[number] = self.take_out(inner, line + opening.count("\n"), depth + 1)
        return placeholder

    def put_back(self, html: str, inner_html: Callable[[int], str]) -> str:
        html = html.replace(MARK, "<!-- ")  # an author's own comment is no shortcode
        if not self._items or self._prefix not in html:
            return html

        def typed(found: re.Match[str]) -> str:
            item = self._items[int(found[1])]
            return self._counted(escape(item if isinstance(item, str) else item.typed))

        def marked(found: re.Match[str]) -> str:
            item = self._items[number := int(found[1])]
            if isinstance(item, str):
                return typed(found)
            return self._counted(item.around(self.put_back(inner_html(number), inner_html)))

        parts = []
        for place, piece in pieces_of(html):
            for number in self.numbers_in(piece) if place is Place.TAG else ():
                if isinstance(item := self._items[number], Shortcode):
                    announced = msgspec.structs.replace(item, in_attribute=True).around("")
                    parts.append(self._counted(announced))
            parts.append(re.sub(self._pattern, marked if place is Place.TEXT else typed, piece))
        return "".join(parts)

    def _counted(self, html: str) -> str:
        """One long shortcode, in a link that is used often, would fill the memory."""
        self._room -= len(html)
        if self._room < 0:
            raise ContentError(
                f"the shortcodes make over {limits.HTML_CHARACTERS:,} characters; split the page"
            )
        return html


def _may_end_in_code(text: str) -> bool:
    paragraph = text.rpartition("\n\n")[2]
    return any(mark in text for mark in _MAY_OPEN_CODE) or any(
        mark in paragraph for mark in _MAY_OPEN_CODE_IN_PARAGRAPH
    )


def _closes_itself(arguments: str) -> bool:
    """In `{{< link /docs/ >}}` the slash belongs to the value."""
    bare = arguments.rstrip()
    return bare.endswith("/") and (bare == arguments or bare[-2:-1] in ' \t\n"`')


def _closers(tags: list[re.Match[str]], in_code: set[int]) -> dict[int, re.Match[str]]:
    """The closing tag of each opening one that has any, by the latter's index."""
    closers = {}
    opened: list[int] = []
    counts: defaultdict[str, int] = defaultdict(int)
    for index, tag in enumerate(tags):
        name = tag["name"]
        if not name or (index in in_code and not (opened and _lines_up(tags[opened[-1]], tag))):
            continue
        if tag["closes"]:
            while counts[name]:
                last = opened.pop()
                counts[tags[last]["name"]] -= 1
                if tags[last]["name"] == name:
                    closers[last] = tag
                    break
        elif not _closes_itself(tag["arguments"]):
            opened.append(index)
            counts[name] += 1
    return closers


def _lines_up(opening: re.Match[str], tag: re.Match[str]) -> bool:
    """The indented end of an indented shortcode only looks like a code block."""
    if not tag["closes"] or tag["name"] != opening["name"]:
        return False
    indent = _line_before(tag)
    return indent.isspace() and len(indent.expandtabs()) > 3 and indent == _line_before(opening)


def _line_before(tag: re.Match[str]) -> str:
    return tag.string[max(0, tag.start() - 200) : tag.start()].rpartition("\n")[2]


def _arguments(text: str) -> Iterator[tuple[str, str]]:
    for name, value in re.findall(_ARGUMENT, text.rstrip()[:-1] if _closes_itself(text) else text):
        if len(value) > 1 and value[0] == value[-1] and value[0] in "\"`'":
            value = value[1:-1].replace('\\"', '"') if value[0] == '"' else value[1:-1]
        yield name, value


def _unquoted(text: str, line_before: str) -> str:
    """Without the marks of the block quotes that the shortcode is in."""
    marks = re.match(_QUOTE_MARKS, line_before)
    depth = marks[0].count(">") if marks else 0
    return re.sub(rf"\n(?:[ \t]*+> ?){{1,{depth}}}", "\n", text) if depth else text
