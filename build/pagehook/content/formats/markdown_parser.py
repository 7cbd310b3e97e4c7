"""The Markdown parser, held to limits: some texts would keep it busy for minutes."""

import re
import time
from collections.abc import Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.ruler import StateBase
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from pagehook.content.formats.markdown_rules.attributes import LIST_START, attributes
from pagehook.content.formats.markdown_rules.autolinks import autolinks
from pagehook.content.formats.markdown_rules.east_asian import EAST_ASIAN, east_asian
from pagehook.content.formats.markdown_rules.raw_html import settle_raw_html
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


class Markdown:
    """The parser for one page, which has only the rules that its text may need."""

    def __init__(self, body: str) -> None:
        self._deadline = time.thread_time() + limits.MARKDOWN_SECONDS
        self._notes: Notes = {}
        self._parser = _parser(
            has_www=body.count("www.") > body.count("/www."),
            has_attributes=re.search(LIST_START, body) is not None,
            has_definitions=re.search(r"\n[ >]*+:[ \t]", body) is not None,
            has_tildes="~" in body,
            is_east_asian=not body.isascii() and re.search(EAST_ASIAN, body) is not None,
        )

    def parse(self, text: str, shortcodes: Placeholders | None = None) -> list[Token]:
        self._notes = {"deadline": self._deadline, "shortcodes": shortcodes}
        tokens = self._parser.parse(text, self._notes)
        _check_size(tokens)
        return tokens

    def render(self, tokens: Sequence[Token]) -> str:
        return str(self._parser.renderer.render(tokens, self._parser.options, self._notes))

    def to_html(self, text: str) -> str:
        settle_raw_html(tokens := self.parse(text))
        return self.render(tokens)


@cache
def _parser(
    *,
    has_www: bool,
    has_attributes: bool,
    has_definitions: bool,
    has_tildes: bool,
    is_east_asian: bool,
) -> MarkdownIt:
    options = {
        "maxNesting": limits.HTML_DEPTH // 2,
        "xhtmlOut": False,
        "strikethrough_single_tilde": True,
        "alerts": True,
    }
    parser = (
        MarkdownIt("commonmark", options)
        .enable("table")
        .use(footnote_plugin)
        .use(tasklists_plugin, label=True)
        .use(autolinks, www=has_www)
    )
    parser.core.ruler.after("block", "inner_texts", _inner_texts)
    parser.core.ruler.after("inner_texts", "fence_languages", _fence_languages)
    if has_attributes:
        parser.use(attributes)
    if has_definitions:
        parser.use(deflist_plugin)
    if has_tildes:
        parser.enable("strikethrough").inline.ruler.before("strikethrough", "range", _range)
    if is_east_asian:
        parser.use(east_asian)
    for token_type in _ALERT:
        parser.add_render_rule(token_type, _alert)
    looking_ahead = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.before("table", "deadline", _deadline, {"alt": looking_ahead})
    parser.inline.ruler.after("text", "deadline", _deadline)
    return parser


def _alert(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    return _ALERT[tokens[index].type].format(tokens[index].info.lower())


def _fence_languages(state: StateCore) -> None:
    """Other tools put more there: `js{1,3}`, `{.python}`, `{r setup}`, `rust,ignore`."""
    for token in state.tokens if "```" in state.src or "~~~" in state.src else ():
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
    """A rule that never matches. Processor time, unlike a clock's, ignores a busy machine."""
    if time.thread_time() > state.env["deadline"]:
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
