"""Where Hugo read Markdown otherwise than we do."""

import re

from pagehook.admin.importing.code import outside_code
from pagehook.admin.importing.markup import TEX_TEMPLATE, with_line_breaks
from pagehook.admin.importing.old_site import OldSite
from pagehook.admin.importing.starters import CODE_NAMES
from pagehook.admin.importing.values import Table, dig, is_on, list_of, text_of
from pagehook.project.addresses import slug_of

_MEANS_MARKDOWN = re.compile(r"\\\W|[*<~\n]|\W_|_\W|\]\(")
_SHORTCODE = rf"\{{\{{< (?P<name>{CODE_NAMES})\b(?:(?!\{{\{{<).)*+\{{\{{< /(?P=name) >\}}\}}"
_SHORTCODE += r"|\{\{<(?:(?!\{\{<|>\}\}).)*+"


def with_options(text: str, config: Table, site: OldSite) -> str:
    goldmark = dig(config, "markup", "goldmark")
    if is_on(dig(goldmark, "renderer", "hardwraps")):
        text = with_line_breaks(text)
    passthrough = dig(goldmark, "extensions", "passthrough")
    if is_on(dig(passthrough, "enable")):
        before, text = text, _with_formulas_kept(text, dig(passthrough, "delimiters"))
        if text != before:
            site.shortcodes["tex"] = TEX_TEMPLATE
    return text


def with_title_kept(text: str, title: str) -> str:
    """Hugo showed both, where an opening `#` heading of ours takes the place of the title."""
    heading = re.match(r"(\s*+)#[ \t]++([^\n]*+)", text)
    if heading and title and slug_of(heading[2]) != slug_of(title):
        return f"{heading[1]}#{text[heading.end(1) :]}"
    return text


def _with_formulas_kept(text: str, delimiters: object) -> str:
    formulas = []
    for kind, inside in (("block", "[^`]"), ("inline", r"[^`\n]")):
        for pair in map(list_of, list_of(dig(delimiters, kind))):
            marks = [re.escape(text_of(mark)) for mark in pair]
            if len(marks) == 2 and all(marks):
                formulas.append(rf"{marks[0]}(?:(?!{'|'.join(marks)}){inside})++{marks[1]}")
    if not formulas:
        return text

    def kept(found: re.Match[str]) -> str:
        is_plain = not found["formula"] or not _MEANS_MARKDOWN.search(found[0])
        return found[0] if is_plain else f"{{{{< tex >}}}}{found[0]}{{{{< /tex >}}}}"

    pattern = rf"{_SHORTCODE}|(?<!\\)(?P<formula>{'|'.join(formulas)})"
    return outside_code(re.compile(pattern, re.DOTALL), kept, text)
