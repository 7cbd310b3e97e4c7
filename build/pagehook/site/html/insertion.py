"""Putting what templates wrote into a text, in the places that words have held for it."""

import re
from itertools import groupby

from pagehook.system.digests import digest

ENDS_A_PARAGRAPH = re.compile(
    r"(?i)<(?:address|article|aside|blockquote|center|details|dialog|div|dl|fieldset|figure|footer"
    r"|form|h[1-6]|header|hr|main|menu|nav|ol|p|pre|section|table|ul)[\s/>]"
)
_STARTS_AS_TEXT = re.compile(
    r"(?i)[^<]|<(?:a|abbr|b|cite|code|del|em|i|img|ins|kbd|mark|q|ruby|s|small|span|strong|sub|sup"
    r"|time|u)[\s/>]"
)
_OPENING_TAG = re.compile(r"<(?!(?:br|img|input|source|track|wbr)[ >])[a-z]")
PARAGRAPH = re.compile(r"(?s)(<p(?: [^<>]*)?>)((?:(?!</?p[ >]).)*+)</p>")


def holder_for(html: str) -> str:
    """A word that this text cannot have. With a number and an "e", it holds one place."""
    return f"ph{digest(html.encode(), 12)}n"


def with_outputs(html: str, word: str, outputs: list[str]) -> str:
    """A place is often in a paragraph, where only running text belongs."""
    placeholder = re.compile(rf"({word}\d+e)")
    output_of = {f"{word}{number}e": output for number, output in enumerate(outputs)}

    def is_block(part: str) -> bool:
        return ENDS_A_PARAGRAPH.search(output_of.get(part, "")) is not None

    def is_text(part: str) -> bool:
        return bool(_STARTS_AS_TEXT.match(output_of[part]) if part in output_of else part.strip())

    def split(paragraph: re.Match[str]) -> str:
        if word not in paragraph[2]:
            return paragraph[0]
        pieces, opening = [], paragraph[1]
        for are_blocks, group in groupby(placeholder.split(paragraph[2]), is_block):
            parts = list(group)
            if (text := "".join(parts)).count("</") != len(_OPENING_TAG.findall(text)):
                return f"<div{paragraph[1][2:]}{paragraph[2]}</div>"  # a figure in a link, say
            if are_blocks or not any(map(is_text, parts)):
                pieces += parts
            else:
                pieces.append(f"{opening}{text.strip()}</p>")
                opening = "<p>"
        return "".join(pieces)

    return placeholder.sub(lambda found: output_of[found[0]], PARAGRAPH.sub(split, html))
