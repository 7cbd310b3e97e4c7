"""The parser asks each of its rules at every line and mark. This asks only those that may match."""

import re
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from markdown_it import MarkdownIt
from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.parser_inline import RuleFuncInlineType
from markdown_it.ruler import Ruler
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from pagehook.content.formats.markdown_rules.inlines import inlines, join_texts

Rule = TypeVar("Rule", bound=Callable[..., bool])

INTERRUPTED = ["paragraph", "reference", "blockquote", "list"]  # the chains that look ahead

# What the text of each rule begins with. A rule that is not here is always asked.
_BLOCK_STARTS = {
    "fence": "`~",
    "blockquote": ">",
    "hr": "*-_",
    "list": "*-+0123456789",
    "footnote_def": "[",
    "reference": "[",
    "html_block": "<",
    "heading": "#",
    "attribute_line": "{",
}
_INLINE_STARTS = {
    "text": "",
    "newline": "\n",
    "escape": "\\",
    "backticks": "`",
    "range": "~",
    "strikethrough": "~",
    "emphasis": "*_",
    "link": "[",
    "image": "!",
    "footnote_inline": "^",
    "footnote_ref": "[",
    "autolink": "<",
    "html_inline": "<",
    "entity": "&",
    "web_link": ":w",
    "attribute_span": "{",
}
# Where one of those may begin, or a link's text end.
_MARK = r"\n|\\|`|~|\*|_|\[|\]|<|&|\{|!\[|\^\[|://"


def dispatch(parser: MarkdownIt, *, www: bool, shapes: bool) -> None:
    """Use it after every plug-in that adds a rule, and with the `QuickRenderer` of inlines.py."""
    _dispatch_blocks(parser.block.ruler)
    mark, ruler = re.compile(_MARK + (r"|www\." if www else "")), parser.inline.ruler
    ruler.at("text", partial(_up_to_mark, mark, _by_start(_named(ruler), _INLINE_STARTS)))
    ruler.enableOnly("text")
    parser.core.ruler.at("inline", partial(inlines, mark, shapes))
    parser.core.ruler.at("text_join", join_texts)


def _dispatch_blocks(ruler: Ruler[RuleFuncBlockType]) -> None:
    named = _named(ruler)
    chains = {chain: ruler.getRules(chain) for chain in INTERRUPTED}
    for name, rule in named.items():
        ruler.at(name, rule)  # which takes it out of the chains that look ahead
    ruler.before(next(iter(named)), "dispatch", partial(_block, _by_start(named, _BLOCK_STARTS)))
    for chain, rules in chains.items():
        table = _by_start({n: rule for n, rule in named.items() if rule in rules}, _BLOCK_STARTS)
        ruler.push(f"ends_{chain}", partial(_block, table), {"alt": [chain]})


def _named(ruler: Ruler[Rule]) -> dict[str, Rule]:
    return dict(zip(ruler.get_active_rules(), ruler.getRules(""), strict=True))


def _by_start(rules: dict[str, Rule], starts: dict[str, str]) -> dict[str, list[Rule]]:
    """Under "" are those for any other character."""
    return {
        char: [rule for n, rule in rules.items() if n not in starts or char in [*starts[n]]]
        for char in ("", *"".join(starts.values()))
    }


def _block(
    table: dict[str, list[RuleFuncBlockType]], state: StateBlock, line: int, end: int, silent: bool
) -> bool:
    start = state.bMarks[line] + state.tShift[line]
    for rule in table.get(state.src[start : start + 1]) or table[""]:
        if rule(state, line, end, silent):
            return True
    return False


def _up_to_mark(
    mark: re.Pattern[str],
    table: dict[str, list[RuleFuncInlineType]],
    state: StateInline,
    silent: bool,
) -> bool:
    """The words before the next mark, and then whatever a rule makes of that."""
    text, start = state.src, state.pos
    found = mark.search(text, start, state.posMax)
    state.pos = end = found.start() if found else state.posMax
    if end > start:
        if silent:  # a link looks for its end, and has to see each bracket
            return True
        state.append_pending(text[start:end])
    if found:
        for rule in table.get(text[end]) or table[""]:
            if rule(state, silent):
                return True
    return end > start
