"""Code as runs of Pygments' classes. It is slow to import."""

import re
from functools import cache
from itertools import groupby, islice

from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name
from pygments.token import STANDARD_TYPES

Runs = list[tuple[str, int]]  # a class, or "" for none, and how many characters have it

# What other highlighters call them.
_OTHER_NAMES = {
    **dict.fromkeys(("jsonc", "jsonl"), "json"),
    **dict.fromkeys(("mjs", "cjs", "jscript"), "javascript"),
    **dict.fromkeys(("markup", "htm", "xhtml", "html-basic", "html5"), "html"),
    **dict.fromkeys(("sh-session", "shellsession"), "console"),
    **dict.fromkeys(("gfm", "mdx"), "markdown"),
    "yml": "yaml",
    "svg": "xml",
    "cmd": "batch",
    "h": "c",
    "kt": "kotlin",
    "gql": "graphql",
    "patch": "diff",
    "shellscript": "bash",
    "htaccess": "apacheconf",
}
# A line of a few dozen characters can keep each of these busy for hours.
_RUNAWAY = frozenset(("earl-grey", "peg", "pug", "rita"))
_UNCOLOURED = frozenset(("w", "n", "nx", "p", "x", "err"))


@cache
def _first_names() -> dict[str, str]:
    """Without plug-ins, or the output would depend on what else is installed."""
    lexers = (names for _, names, _, _ in get_all_lexers(plugins=False))
    return {name: names[0] for names in lexers for name in names if names[0] not in _RUNAWAY}


@cache
def _lexer(name: str, *, is_bare: bool) -> Lexer:
    # Markdown and reStructuredText would hand their own code blocks to any lexer.
    lexer: Lexer = get_lexer_by_name(name, startinline=is_bare, handlecodeblocks=False)
    return lexer


def runs_of(code: str, language: str) -> Runs:
    """Empty for an unknown language, and if its lexer fails or does not give back every letter."""
    name = _first_names().get(_OTHER_NAMES.get(language, language))
    if name is None:
        return []
    is_bare = name == "php" and not re.search(r"<\?", code)
    lexer = _lexer("html+php" if name == "php" and not is_bare else name, is_bare=is_bare)
    # Unlike `get_tokens`, this leaves blank lines and line ends as they are.
    code += "\n"
    try:
        tokens = list(islice(lexer.get_tokens_unprocessed(code), 4 * len(code)))
    except Exception:
        return []
    if "".join(text for _, _, text in tokens) != code:
        return []
    sizes = ((_class_of(kind), len(text)) for _, kind, text in tokens if text)
    return [(css, sum(size for _, size in run)) for css, run in groupby(sizes, lambda s: s[0])]


@cache
def _class_of(kind: tuple[str, ...]) -> str:
    """That of the nearest kind that has one."""
    classes: dict[tuple[str, ...], str] = {tuple(k): css for k, css in STANDARD_TYPES.items()}
    css = next(classes[kind[:n]] for n in range(len(kind), -1, -1) if kind[:n] in classes)
    return "" if css in _UNCOLOURED else css
