"""The Markdown parser, held to limits: some texts would keep it busy for minutes."""

import re
import time
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.ruler import StateBase
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from pagehook.content.formats.markdown_rules.attributes import LIST_START, attributes
from pagehook.content.formats.markdown_rules.autolinks import autolinks
from pagehook.content.formats.markdown_rules.dispatch import INTERRUPTED, dispatch
from pagehook.content.formats.markdown_rules.east_asian import east_asian, is_east_asian
from pagehook.content.formats.markdown_rules.inlines import QuickRenderer
from pagehook.content.formats.markdown_rules.raw_html import settle_raw_html
from pagehook.content.formats.markdown_rules.shapes import ENCODED_URL
from pagehook.content.formats.shortcodes import Placeholders
from pagehook.project import limits
from pagehook.project.problems import ContentError

Notes = dict[str, Any]  # what the parser found in one text and needs again to render it

_ALERT = {  # GitHub's `> [!NOTE]`, in tags that also read well without a style sheet
    "alert_open": '<blockquote class="markdown-alert markdown-alert-{}">\n',
    "alert_title_open": '<p class="markdown-alert-title"><strong>',
    "alert_title_close": "</strong></p>\n",
    "alert_close": "</blockquote>\n",
}
_ENCODED_URL = re.compile(ENCODED_URL)
_SHORT = 50_000  # characters, which without references can make neither much work nor much HTML
# Of a heading, which may end the inner text of a shortcode.
_UNDERLINE = re.compile(r"\n[ \t>]*+(?:=++|-++)[^\S\n]*+(?![^\n{])")


class _Deadline:
    """In processor time, which ignores a busy machine. It is slow to ask for, but never ahead."""

    def __init__(self) -> None:
        self.on_clock = time.monotonic() + limits.MARKDOWN_SECONDS
        self.on_processor = time.thread_time() + limits.MARKDOWN_SECONDS


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return url if _ENCODED_URL.fullmatch(url) else super().normalizeLink(url)


class _Syntax(NamedTuple):
    """What a text may use. Every rule that it does without is time saved."""

    www: bool
    attributes: bool
    definitions: bool
    tildes: bool
    footnotes: bool
    tasks: bool
    tables: bool
    underlines: bool
    indents: bool
    east_asian: bool


def _syntax_of(body: str) -> _Syntax:
    return _Syntax(
        www="www." in body and body.count("www.") > body.count("/www."),
        attributes="{" in body and re.search(LIST_START, body) is not None,
        definitions=":" in body and re.search(r"\n[ >]*+:[ \t]", body) is not None,
        tildes="~" in body,
        footnotes="^" in body,
        tasks="[" in body and re.search(r"\[[ xX]\]", body) is not None,
        tables="|" in body,
        underlines="\r" in body or _UNDERLINE.search(body) is not None,
        indents="\t" in body or "    " in body,
        east_asian=is_east_asian(body),
    )


class Markdown:
    """The parser for one page, which has only the rules that its text may need."""

    def __init__(self, body: str) -> None:
        self._deadline = _Deadline()
        self._notes: Notes = {}
        self._is_short = len(body) < _SHORT
        self._parser = _quick_parser(_syntax_of(body), self._is_short)

    def parse(self, text: str, shortcodes: Placeholders | None = None) -> list[Token]:
        self._notes = {"deadline": self._deadline, "shortcodes": shortcodes}
        tokens = self._parser.parse(text, self._notes)
        if "references" in self._notes or not self._is_short or len(tokens) > _SHORT:
            _check_size(tokens)
        return tokens

    def render(self, tokens: Sequence[Token]) -> str:
        return str(self._parser.renderer.render(tokens, self._parser.options, self._notes))

    def to_html(self, text: str) -> str:
        settle_raw_html(tokens := self.parse(text))
        return self.render(tokens)


@cache
def _quick_parser(syntax: _Syntax, is_short: bool) -> MarkdownIt:
    shapes = is_short and not syntax.east_asian  # they know neither the deadline nor those rules
    return _parser(syntax, QuickRenderer).use(dispatch, www=syntax.www, shapes=shapes)


def _parser(syntax: _Syntax, renderer: type[RendererHTML] = RendererHTML) -> MarkdownIt:
    options = {
        "maxNesting": limits.HTML_DEPTH // 2,
        "xhtmlOut": False,
        "strikethrough_single_tilde": True,
        "alerts": True,
    }
    parser = _Parser("commonmark", options, renderer_cls=renderer)
    if syntax.tables:
        parser.enable("table")
    if not syntax.underlines:
        parser.disable("lheading")
    if not syntax.indents:
        parser.disable("code")
    if syntax.footnotes:
        parser.use(footnote_plugin)
    if syntax.tasks:
        parser.use(tasklists_plugin, label=True)
    parser.use(autolinks, www=syntax.www)
    parser.core.ruler.after("block", "inner_texts", _inner_texts)
    parser.core.ruler.after("inner_texts", "fence_languages", _fence_languages)
    if syntax.attributes:
        parser.use(attributes)
    if syntax.definitions:
        parser.use(deflist_plugin)
    if syntax.tildes:
        parser.enable("strikethrough").inline.ruler.before("strikethrough", "range", _range)
    if syntax.east_asian:
        parser.use(east_asian)
    for token_type in _ALERT:
        parser.add_render_rule(token_type, _alert)
    parser.block.ruler.before("table", "deadline", _deadline, {"alt": INTERRUPTED})
    parser.inline.ruler.after("text", "deadline", _deadline)
    return parser


def _alert(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    return _ALERT[tokens[index].type].format(tokens[index].info.lower())


def _fence_languages(state: StateCore) -> None:
    """Other tools put more there: `js{1,3}`, `{.python}`, `{r setup}`, `rust,ignore`."""
    for token in state.tokens:
        if token.type == "fence":
            name = re.match(r"[\s{.]*+(?:language-)?(\w[\w+#.-]*+)(?!=\S)", token.info)
            token.info = name[1] if name else ""


def _range(state: StateInline, silent: bool) -> bool:
    """In "3~5 or 7~9" nothing is struck out."""
    if state.src[state.pos] != "~" or silent or not state.pos:
        return False
    if not re.fullmatch(r"[\d%]~\d", state.src[state.pos - 1 : state.pos + 2]):
        return False
    state.append_pending("~")
    state.pos += 1
    return True


def _inner_texts(state: StateCore) -> None:
    """Parse the inner text of shortcodes with the page, whose links and footnotes it shares."""
    shortcodes: Placeholders | None = state.env["shortcodes"]
    if shortcodes is None or not shortcodes.inner:
        return

    def with_inner_texts(tokens: list[Token]) -> list[Token]:
        joined, waiting = [], []
        for token in tokens:
            joined.append(token)
            waiting += [n for n in shortcodes.numbers_in(token.content) if n in shortcodes.inner]
            if token.type != "inline":  # plug-ins expect its closing token next
                for number in waiting:
                    joined.append(Token("inner_open", "", 0, meta={"number": number}))
                    joined += with_inner_texts(_blocks(state, shortcodes.inner[number]))
                    joined.append(Token("inner_close", "", 0))
                waiting = []
        return joined

    state.tokens = with_inner_texts(state.tokens)


def _blocks(state: StateCore, text: str) -> list[Token]:
    """A text that starts on the line of its shortcode, and is one paragraph, gets no `<p>`."""
    tokens: list[Token] = []
    if "\n" in text:
        state.md.block.parse(text, state.md, state.env, tokens)
    else:
        inline = Token("inline", "", 0, content=text, children=[])
        tokens = [Token("paragraph_open", "p", 1), inline, Token("paragraph_close", "p", -1)]
    if len(tokens) == 3 and tokens[0].tag == "p" and not re.match(r"[ \t]*\n", text):
        tokens[0].hidden = tokens[2].hidden = True
    return tokens


def _deadline(state: StateBase, *_: object) -> bool:
    """A rule that never matches."""
    deadline = state.env["deadline"]
    if time.monotonic() > deadline.on_clock and time.thread_time() > deadline.on_processor:
        raise ContentError(
            f"the Markdown takes over {limits.MARKDOWN_SECONDS} seconds to read; look for "
            "thousands of brackets or other marks and put them in a code block, or split the page"
        )
    return False


def _check_size(tokens: list[Token]) -> None:
    """One long link, defined once and used often, would fill the memory when rendered."""
    tags = characters = 0
    for token in tokens:
        for part in token.children or [token]:
            tags += abs(part.nesting)
            if part.attrs:
                characters += sum(len(str(value)) for value in part.attrs.values())
    if tags > limits.HTML_TAGS or characters > limits.HTML_CHARACTERS:
        raise ContentError(
            f"the Markdown makes over {limits.HTML_TAGS:,} HTML tags or "
            f"{limits.HTML_CHARACTERS:,} characters; split the page"
        )
