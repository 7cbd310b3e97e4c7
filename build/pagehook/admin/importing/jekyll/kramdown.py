"""What kramdown reads otherwise than our Markdown does, put so that ours shows the same."""

import re
from textwrap import dedent

from pagehook.admin.importing.code import CodeMap, blocks_of, line_around, outside_code
from pagehook.admin.importing.jekyll.config import JekyllConfig
from pagehook.admin.importing.jekyll.filters import markdownify
from pagehook.admin.importing.markup import with_line_breaks

_EXTENSION = re.compile(
    r"\{::comment\}(?:(?!\{::comment).)*?\{:/(?:comment)?\}|\{::[^{}\n]*+\}|\{:/\w*+\}", re.DOTALL
)
# Abbreviations, and named lists of attributes.
_DEFINITION = re.compile(r"(?m)^\*\[[^\]\n]++\]:.*+\n?|^\{: ?[\w-]++:.*\}[ \t]*+$")
_BLOCK = re.compile(
    r"(?mi)^( {0,3})<(div|section|article|aside|table|[uod]l|li|dd|t[rd]|figure|figcaption"
    r"|blockquote|center|p|form|video|details|summary|header|footer|h[1-6]|iframe)\b([^<>]*+)>"
)
_CONTAINERS = ("div", "details", "section", "article", "aside", "blockquote", "figure", "dl", "dd")
_BEFORE_MARKDOWN = re.compile(
    r"[ \t]*+(?:<script[^<>]*+></script> *+)?(?=\n {0,3}(?:[^\s<{]|<pre))"
)
_HAS_MARKDOWN = re.compile(r"""\smarkdown ?= ?["']?(?:1|block|span|true)["']?""")
# To us, a tag alone on its line starts a block in which nothing is Markdown.
_LONE_TAG = re.compile(
    r"(?<=\n\n)( {0,3}<(?:a|b|br|em|font|hr|i|img|small|span|strong|su[bp]|u)\b[^<>]*+>)[ \t]*+\n"
    r"[ \t]*+(?=(#+ |[-*+>] |\d+\. |```|~~~|<(?:p|div|h\d|[uo]l|table|pre)\b)|[^\s{])"
)
_AFTER_FOOTNOTE = re.compile(r"(?m)^ {0,3}\[\^[^\]\n]++\]:.*+\n(?= {0,3}\[(?!\^)[^\]\n]++\]:)")
_QUOTED_TITLE = re.compile(r'(\]\([^\s()]++\s++")([^"\n]*+"(?!\))[^\n\]]{0,300}?)(?="\))')
_EMPHASIS = re.compile(
    r"\\.|(`++).{0,2000}?\1|<[^<>]*+>"
    r"|(?P<mark>\*\*\*?|(?<!\S)\*)(?![\s*])(?P<inner>(?:[^*\n]|\n(?!\n)){1,2000}+)(?<![\s\\])(?P=mark)"
)
_EMPHASISED = {
    "*": "<em>{}</em>",
    "**": "<strong>{}</strong>",
    "***": "<strong><em>{}</em></strong>",
}
_MAY_BE_TIGHT = re.compile(r"[^\w\s*]\*{1,3}[^\W_]|[^\W_]\*\*[^\w\s*]")
_FORMULA = re.compile(r"(?<!\\)\$\$((?:[^$`\n]|\n(?!\n)|\$(?!\$)){1,5000}+)\$\$")
_SPACED_LINK = re.compile(r"""(?<=\]\()([^\s()<>"'{]++(?: ++[^\s()<>"'{]++)++)(?=\)| ["'])""")
_TABLE = re.compile(r"(?<=\n\n)((?:\|.*\|[ \t]*+\n)++)(?=\n|\{:)")
_TIGHT_HEADING = re.compile(r"(?m)^#{1,6}+(?=[^\s!])")
_END_OF_BLOCK = re.compile(r"(?m)^\^[ \t]*+$")
_TWO_TERMS = re.compile(r"(?<=\n\n)[^\s:].*+\n(?=[ \t]*+[^\s:].*+\n[ \t]*+:[ \t])")
_SPAN_ATTRIBUTES = re.compile(r"(?<=[)\]*_`>])\{:(?:[^{}\n]|\n(?!\n)){1,5000}+\}")
_DEEPEST = 10


def from_kramdown(text: str, config: JekyllConfig) -> str:
    if not config.is_kramdown:
        return text
    is_everywhere = re.search(r"""\{::options [^{}]*parse_block_html=["']?true""", text)
    has_markdown = config.has_markdown_in_html or is_everywhere is not None
    new = _with_html_blocks(f"\n\n{text}\n\n", 0, has_markdown=has_markdown)
    for pattern in (_EXTENSION, _DEFINITION):
        new = outside_code(pattern, lambda found: "", new)
    new = outside_code(_LONE_TAG, _without_block, new)
    new = outside_code(_END_OF_BLOCK, lambda found: "<!-- -->", new)
    for pattern in (_AFTER_FOOTNOTE, _TWO_TERMS):
        new = outside_code(pattern, lambda found: f"{found[0]}\n", new)
    new = outside_code(_SPAN_ATTRIBUTES, _with_what_is_kept, new)
    new = outside_code(_SPACED_LINK, lambda found: found[1].replace(" ", "%20"), new)
    new = outside_code(
        _QUOTED_TITLE, lambda found: found[1] + re.sub(r'\\?"', "&quot;", found[2]), new
    )
    new = outside_code(_TABLE, _with_header, new)
    if config.has_tight_headings:  # Redcarpet, and kramdown outside its GFM mode, read `#Title`
        new = outside_code(_TIGHT_HEADING, lambda found: f"{found[0]} ", new)
    if _MAY_BE_TIGHT.search(new):
        new = _with_tight_emphasis(new)
    if config.has_hard_wraps:
        new = with_line_breaks(new)
    return outside_code(_FORMULA, _as_tex, new).removeprefix("\n\n").removesuffix("\n\n")


def _with_what_is_kept(attributes: re.Match[str]) -> str:
    """kramdown hides them however they are wrapped or quoted."""
    kept = re.findall(
        r"""(?<=[\s:])(?:#[\w-]++|(?:id|width|height)=["']?[\w%-]++["']?)""", attributes[0]
    )
    return f"{{: {' '.join(kept)} }}" if kept else ""


def _without_block(tag: re.Match[str]) -> str:
    return tag[1] + ("\n\n" if tag[2] or "<hr" in tag[1] else " ")


def _as_tex(found: re.Match[str]) -> str:
    """kramdown marks a formula for the browser as a block only if it is a paragraph by itself."""
    before, after = line_around(found.string, *found.span())
    opening, closing = "()" if before.strip(" >") or after.strip() else "[]"
    return f"{{{{< tex >}}}}\\{opening}{found[1]}\\{closing}{{{{< /tex >}}}}"


def _with_tight_emphasis(text: str) -> str:
    """kramdown reads `**Note:**Text`, where we need a space beside the punctuation."""

    def as_html(found: re.Match[str]) -> str:
        whole, inner, (start, end) = found.string, found["inner"], found.span()
        if inner is None:
            return found[0]
        sides = ((whole[max(0, start - 1) : start], inner[0]), (whole[end : end + 1], inner[-1]))
        is_tight = any(out.isalnum() and not inside.isalnum() for out, inside in sides)
        return _EMPHASISED[found["mark"]].format(inner) if is_tight else found[0]

    lines = text.split("\n")
    for start, end in blocks_of(text, "paragraph_open", "heading_open"):
        if _MAY_BE_TIGHT.search(block := "\n".join(lines[start:end])) and "$" not in block:
            lines[start:end] = _EMPHASIS.sub(as_html, block).split("\n")
    return "\n".join(lines)


def _closing(text: str, name: str, start: int) -> re.Match[str] | None:
    """The closing tag of the element that is open at `start`."""
    depth = 1
    for tag in re.compile(rf"(?i)<(?:(/){name}\s*+>|{name}\b)").finditer(text, start):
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
        if name == "summary" and (is_marked or has_markdown) and re.search(r"[*_`\[]", inner):
            inner = markdownify(inner.strip()).strip().removeprefix("<p>").removesuffix("</p>")
        elif is_marked or (has_markdown and name in _CONTAINERS):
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
        if rest := _BEFORE_MARKDOWN.match(text, start):
            parts.append(f"{rest[0]}\n")
            start = rest.end()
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
