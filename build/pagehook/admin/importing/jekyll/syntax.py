"""Liquid as Ruby's forgiving parser reads it, put so that a strict one reads the same."""

import re

from pagehook.project.problems import ContentError

_STRING = r""""[^"]*+"|'[^']*+'"""
_MARKUP = re.compile(
    r"\{%-?\s*+(raw|doc)\s*+-?%\}(?:.*?\{%-?\s*+end\1\s*+-?%\}|(?P<block>))"
    r"|\{\{(?:.*?\}\}|(?P<output>))|\{%(?:.*?%\}|(?P<tag>))",
    re.DOTALL,
)
_WITH_EXPRESSION = re.compile(r"\{%-?\s*+(assign|case|when|cycle|if|elsif|unless|for)\b")
_KEYWORDS = "true|false|nil|null|empty|blank|and|or|contains|not|in|offset|limit|reversed|cols"
_KEYWORDS += "|continue|with|for|as|if|else|required"
_PROPERTY = re.compile(rf"{_STRING}|(?<=[\w\]])\.({_KEYWORDS})(?![\w-])")
_BRACES = re.compile(rf"({_STRING})|\{{\{{|\}}\}}")
_FILTERS = re.compile(rf"({_STRING})|\|(?!\|)(?:(?!-?%\}}).)*+")
_COMMENT = re.compile(r"\{%-?\s*+comment\b.*?(?:endcomment\s*+-?%\}|\Z)", re.DOTALL)


def without_comments(text: str) -> str:
    return _COMMENT.sub("", text)


def made_strict(text: str, line: int) -> str:
    """Every tag stays on its line. The text starts on `line`."""

    def strict(found: re.Match[str]) -> str:
        if found.lastgroup:  # Liquid would search to the end from each such one
            raise ContentError("a tag is never closed", line + text.count("\n", 0, found.start()))
        markup, tag = found[0], _WITH_EXPRESSION.match(found[0])
        if tag:
            markup = _BRACES.sub(r"\1", markup)
            markup = markup if tag[1] == "assign" else _FILTERS.sub(r"\1", markup)
        elif not markup.startswith("{{"):
            return markup
        return _PROPERTY.sub(lambda name: f"['{name[1]}']" if name[1] else name[0], markup)

    return _MARKUP.sub(strict, text)
