"""Liquid, expanded once to the text that readers saw. No plug-in is run."""

import posixpath
import re
from collections.abc import Callable
from typing import Any, NamedTuple, TextIO

from liquid import BoundTemplate, Environment, Mode, Node, RenderContext, Tag, Token, TokenStream
from liquid.exceptions import LiquidError, ResourceLimitError
from liquid.token import TOKEN_EXPRESSION

from pagehook.admin.importing.jekyll.bounds import LOOP_ITEMS, BoundedContext
from pagehook.admin.importing.jekyll.syntax import made_strict
from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.admin.importing.values import Table
from pagehook.project import limits
from pagehook.project.problems import ContentError

TagHandler = Callable[[Token, str, RenderContext], str]  # gets what follows the tag's name

_TAG_NAME = re.compile(r"\{%-?\s*+(\w++)")
_PARTS_OF_TAGS = ("else", "elsif", "when", "raw")


class Liquid(NamedTuple):
    text: str
    file: str
    line: int  # on which the text starts


class _HandledNode(Node):
    def __init__(self, token: Token, markup: str, handle: TagHandler) -> None:
        super().__init__(token)
        self.blank = False
        self._markup = markup
        self._handle = handle

    def render_to_output(self, context: RenderContext, buffer: TextIO) -> int:
        return buffer.write(self._handle(self.token, self._markup, context))


class _HandledTag(Tag):
    """Any tag that Liquid itself lacks. Its closing tag is another."""

    block = False

    def __init__(self, env: Environment, handle: TagHandler) -> None:
        super().__init__(env)
        self._handle = handle

    def parse(self, stream: TokenStream) -> Node:
        token, markup = stream.current, ""
        if stream.peek.kind == TOKEN_EXPRESSION:
            next(stream)
            markup = stream.current.value
        return _HandledNode(token, markup, self._handle)


class JekyllLiquid(Environment):
    loop_iteration_limit = LOOP_ITEMS
    local_namespace_limit = output_stream_limit = limits.FILE_BYTES
    string_first_and_last = logical_parentheses = shorthand_indexes = True
    suppress_blank_control_flow_blocks = False

    def __init__(self, source: SourceFolder, handle: TagHandler) -> None:
        super().__init__(tolerance=Mode.LAX)
        self._source = source
        self._tag = _HandledTag(self, handle)
        self._own_tags = {*self.tags, *_PARTS_OF_TAGS} - {"include"}
        self._places: dict[str, tuple[str, int]] = {}  # of each text
        self._templates: dict[str, BoundTemplate] = {}
        self.file = ""  # of the page at hand

    def place_of(self, token: Token | None) -> tuple[str, int]:
        if token is None or token.source not in self._places:
            return self.file, 0
        file, line = self._places[token.source]
        return file, line + token.source.count("\n", 0, token.start_index)

    def error(
        self,
        exc: type[LiquidError] | LiquidError,
        msg: str | None = None,
        token: Token | None = None,
    ) -> None:
        if isinstance(exc, ResourceLimitError):  # or each level of a runaway include would go on
            raise ContentError("it loops or includes without end")
        inner = exc.token if isinstance(exc, LiquidError) else None
        is_placed = inner is not None and inner.source in self._places
        place = self.place_of(inner if is_placed else token or self._enclosing(inner))
        self._source.note("Some Liquid was not understood, and was left out", *place)

    def _enclosing(self, token: Token | None) -> Token | None:
        """An expression's tokens know only the expression."""
        text = next(reversed(self._places), "")
        at = text.find(token.source) if token and token.source else -1
        return Token("", "", at, text) if at >= 0 else None

    def template(self, text: str, file: str = "", line: int = 1) -> BoundTemplate:
        if text not in self._templates:
            strict = made_strict(text, line)
            if file:
                self._places[strict] = (file, line)
            names = {
                n for n in _TAG_NAME.findall(text) if n.removeprefix("end") not in self._own_tags
            }
            self.tags |= dict.fromkeys(names, self._tag)
            for name in re.findall(r"\|\s*+(\w++)", " ".join(re.findall(r"\{[{%][^{}]*+", text))):
                self.filters.setdefault(name, self._unknown_filter(name))
            self._templates[text] = self.from_string(strict)
        return self._templates[text]

    def _unknown_filter(self, name: str) -> Callable[..., Any]:
        def passed_on(value: Any, *args: Any, **named: Any) -> Any:
            self._source.note(
                f"The Liquid filter {name} is a plug-in's, and did nothing", self.file
            )
            return value

        return passed_on

    def inside(self, context: RenderContext, text: str, variables: Table, file: str = "") -> str:
        """Expand a text where a tag stands, so that it shares the variables there."""
        if isinstance(context, BoundedContext):
            context.check_time()
        if "{" not in text:
            return text
        try:
            template = self.template(text, file)
        except ContentError as error:
            raise LiquidError(str(error), token=None) from None
        buffer = context.get_buffer()
        template.render_with_context(context, buffer, variables, partial=True)
        return buffer.getvalue()

    def file_below(self, folder: str, name: str) -> str:
        file = posixpath.normpath(f"{folder}/{name}")
        is_inside = ".." not in name.split("/") and not posixpath.basename(file).startswith(".")
        return file if is_inside and self._source.has_file(file) else ""
