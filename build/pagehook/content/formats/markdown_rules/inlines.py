"""Most texts of a page need no tokens. Their HTML is made at once, and kept as their `info`."""

import re
from collections.abc import Sequence
from itertools import pairwise

from markdown_it.common.utils import escapeHtml
from markdown_it.renderer import RendererHTML
from markdown_it.rules_core import StateCore, text_join
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

from pagehook.content.formats.markdown_rules.shapes import html_by_shapes


def inlines(mark: re.Pattern[str], shapes: bool, state: StateCore) -> None:
    for opening, token in pairwise(state.tokens):
        if token.type != "inline":
            continue
        text = token.content
        if opening.tag != "h1":  # a page's title is made of its tokens
            if not (mark.search(text) or "@" in text):
                token.info = escapeHtml(text)
            elif shapes:
                token.info = html_by_shapes(text) or ""
        if not token.info:
            token.children = state.md.inline.parse(text, state.md, state.env, [])


def join_texts(state: StateCore) -> None:
    parsed = [token for token in state.tokens if token.children]
    text_join(StateCore(state.src, state.md, state.env, parsed))


class QuickRenderer(RendererHTML):
    def render(self, tokens: Sequence[Token], options: OptionsDict, env: EnvType) -> str:
        parts, rules, any_other = [], self.rules, self.renderToken
        for index, token in enumerate(tokens):
            if token.type == "inline":
                parts.append(token.info or self.renderInline(token.children or (), options, env))
            elif not token.hidden:
                parts.append(rules.get(token.type, any_other)(tokens, index, options, env))
        return "".join(parts)

    @staticmethod
    def renderAttrs(token: Token) -> str:
        return RendererHTML.renderAttrs(token) if token.attrs else ""
