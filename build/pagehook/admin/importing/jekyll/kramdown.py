"""What kramdown reads otherwise than our Markdown does, put so that ours shows the same."""

import re
from textwrap import dedent

from pagehook.admin.importing.code import CodeMap, outside_code

_EXTENSION = re.compile(
    r"\{::comment\}(?:(?!\{::comment).)*?\{:/(?:comment)?\}|\{::[^{}\n]*+\}|\{:/\w*+\}", re.DOTALL
)
# Abbreviations, marks that end a block, and named lists of attributes.
_DEFINITION = re.compile(r"(?m)^\*\[[^\]\n]++\]:.*+\n?|^\^[ \t]*+$|^\{: ?[\w-]++:.*\}[ \t]*+$")
_BLOCK = re.compile(
    r"(?m)^( {0,3})<(div|section|article|aside|table|[uod]l|li|t[rd]|figure|figcaption|blockquote"
    r"|center|p|form|video|details|summary|header|footer|h[1-6]|iframe)\b([^<>]*+)>"
)
_HAS_MARKDOWN = re.compile(r"""\smarkdown ?= ?["']?(?:1|block|span|true)["']?""")
_LONE_TAG = re.compile(r"(?<=\n\n)<(?:br|hr|img)\b[^<>]*+>[ \t]*+\n(?=[^\s<{])")
_SPACED_LINK = re.compile(r"""(?<=\]\()([^\s()<>"'{]++(?: ++[^\s()<>"'{]++)++)(?=\)| ["'])""")
_TABLE = re.compile(r"(?<=\n\n)((?:\|.*\|[ \t]*+\n)++)(?=\n|\{:)")
_TIGHT_HEADING = re.compile(r"(?m)^#{1,6}+(?=[^\s!])")
_DEEPEST = 10


def from_kramdown(text: str, *, has_tight_headings: bool) -> str:
    """Redcarpet, and kramdown outside its GFM mode, take `#Title` for a heading."""
    is_everywhere = re.search(r"""\{::options [^{}]*parse_block_html=["']?true""", text)
    new = _with_html_blocks(f"\n\n{text}\n\n", 0, has_markdown=is_everywhere is not None)
    for pattern in (_EXTENSION, _DEFINITION):
        new = outside_code(pattern, lambda found: "", new)
    new = outside_code(_LONE_TAG, lambda found: f"{found[0]}\n", new)
    new = outside_code(_SPACED_LINK, lambda found: found[1].replace(" ", "%20"), new)
    new = outside_code(_TABLE, _with_header, new)
    if has_tight_headings:
        new = outside_code(_TIGHT_HEADING, lambda found: f"{found[0]} ", new)
    return new.removeprefix("\n\n").removesuffix("\n\n")


def _closing(text: str, name: str, start: int) -> re.Match[str] | None:
    """The closing tag of the element that is open at `start`."""
    depth = 1
    for tag in re.compile(rf"<(?:(/){name}\s*+>|{name}\b)").finditer(text, start):
        if not (depth := depth + (-1 if tag[1] else 1)):
            return tag
    return None


def _with_html_blocks(text: str, depth: int, *, has_markdown: bool) -> str:
    """To kramdown a block of HTML ends at its closing tag, and to us at a blank line."""
    parts, start, code = [], 0, CodeMap(text)
    unclosed = set()
    for opening in _BLOCK.finditer(text) if depth < _DEEPEST else ():
        indent, name, attributes = opening.groups()
        if opening.start() < start or name in unclosed or code.holds(opening.start()):
            continue
        if (closing := _closing(text, name, opening.end())) is None:
            unclosed.add(name)
            continue
        inner, is_marked = text[opening.end() : closing.start()], _HAS_MARKDOWN.search(attributes)
        gap = ""
        if is_marked or (has_markdown and name in ("div", "details", "section")):
            name, gap = "div" if name == "p" else name, "\n\n"
        elif _HAS_MARKDOWN.search(inner):
            gap = "\n"
        elif re.search(r"\n[ \t]*\n(?: {4}|\t)", inner) and not re.search("<pre|```|~~~", inner):
            inner = re.sub(r"\n(?:[ \t]*+\n)++", "\n", inner)
        if gap:
            inner = f"\n\n{dedent(inner).strip()}"
            inner = _with_html_blocks(inner, depth + 1, has_markdown=has_markdown)
            inner = (gap + inner.strip() + gap).replace("\n", f"\n{indent}")
        parts += [text[start : opening.start()], f"{indent}<{name}"]
        parts.append(f"{_HAS_MARKDOWN.sub('', attributes)}>{inner}</{name}>")
        start = closing.end()
        if re.compile(r"[ \t]*+\n {0,3}(?:[^\s<{]|<pre)").match(text, start):
            parts.append("\n")
    return "".join([*parts, text[start:]])


def _with_header(table: re.Match[str]) -> str:
    """kramdown's tables need no header, and may have rules anywhere."""
    rows = table[1].splitlines()
    rules = [not row.strip("|:+=- \t") and bool(row.strip("|: \t")) for row in rows]
    cells = [row for row, is_rule in zip(rows, rules, strict=True) if not is_rule]
    widths = [len(re.findall(r"(?<!\\)\|", row)) - 1 for row in rows]
    if not cells or (rules[1:2] == [True] and sum(rules) == 1 and widths[0] == widths[1]):
        return table[0]
    has_header = rules[rules.index(False) + 1 :][:1] == [True]
    width = widths[rules.index(False)] if has_header else max(widths)
    header = cells.pop(0) if has_header else "| " * width + "|"
    return "\n".join([header, "|---" * width + "|", *cells, ""])
