"""Telling cheaply whether HTML needs a repair. What is not known to be plain gets one."""

import re
from functools import cache

from pagehook.content.html.allowed import ATTRIBUTES, CLASSES, TAGS

BLOCKS = frozenset(
    "blockquote caption col colgroup dd details div dl dt figcaption figure h2 h3 h4 h5 h6 hr li "  # noqa: SIM905
    "ol p pre section summary table tbody td tfoot th thead tr ul".split()
)
SHORTCODE = (
    r"\[(?P<name>caption|wp_caption|gallery|playlist|embed|audio|video|youtube|vimeo|code"
    r"|sourcecode)(?=[\s\]=])"
)
_PAYWALL = r'<!--\s*members-only\s*-->|<div class="paywall-jump"'
_NOT_GOOGLE_DOCS = r"(?!#cmnt_ref|https?://(?:www\.)?google\.com/url\?)"
# Anything but the few tags that delivered articles are made of.
_UNCOMMON = re.compile(
    rf'<(?!/|p>(?!http)|(?:li|ul|em|strong|code)>|a href="(?:/|{_NOT_GOOGLE_DOCS})[^"]*+">)'
)
_LINE_OF_TEXT = re.compile(r"\n(?!</|<(?:p|li|ul|ol|h\d)>|\Z)")
_LOOSE = rf"(?!<(?:{'|'.join(sorted(BLOCKS))})[\s>/]|<[/!]|\Z)"
_OPENS_LOOSE = rf"\s*+{_LOOSE}(?!<[^<>]*+>[ \t\r]*+\n)"
_AFTER_BLOCK = rf"</(?:p|h\d|[uo]l|blockquote|table|pre|figure|div)>\s*+{_LOOSE}"
_AFTER_BLANK_LINE = rf"\n[ \t\r]*+\n[ \t\r]*+(?!\n){_LOOSE}"
# WordPress puts these on its plainest blocks. They say nothing that the tag does not.
_IDLE_CLASSES = (
    r"wp-block-(?:heading|list|paragraph|quote|pullquote|code|preformatted|table|image|separator"
    r"|group|details|audio|video)|wp-image-\d++|wp-element-caption|(?:size|is-style)-[\w-]++"
    r"|align(?:none|wide|full)|has-(?!text-align|media)[\w-]++"
)


def paywall_at(html: str) -> int | None:
    """Where Ghost or Substack has marked the end of the public text."""
    is_possible = "members-only" in html or "paywall-jump" in html
    wall = re.search(_PAYWALL, html) if is_possible else None
    return wall.start() if wall else None


def needs_rewriting(html: str) -> bool:
    if (tag := _UNCOMMON.search(html)) and _unknown_markup().search(html, tag.start()):
        return True
    return _has_text_to_repair(html)


def is_simple(html: str) -> bool:
    """Only paragraphs, lists, emphasis and links: no heading, paywall or anything to repair."""
    return not _UNCOMMON.search(html) and not _has_text_to_repair(html)


def _has_text_to_repair(html: str) -> bool:
    if "[" in html and re.search(SHORTCODE, html):
        return True
    if "\n" in html and _LINE_OF_TEXT.search(html) and _has_loose_text(html):
        return True
    return html[:4] == "http"


@cache
def _unknown_markup() -> re.Pattern[str]:
    names = {name for names in ATTRIBUTES.values() for name in names}
    names |= {"target", "loading", "decoding", "fetchpriority", "sizes", "disabled", "for", "xmlns"}
    names |= {"controls", "preload"}
    names -= {"class", "style", "href", "mathvariant"}
    attribute = (
        rf'(?:{"|".join(sorted(names))})="[^"<>]*+"|href="{_NOT_GOOGLE_DOCS}[^"<>]*+"'
        rf'|class="(?:(?:{CLASSES}|{_IDLE_CLASSES})(?: |(?=")))*+"|style="text-align:\w+"'
        '|mathvariant="normal"'
    )
    tag = (
        "|".join(sorted(TAGS - {"img", "input", "p", "picture", "pre", "code", "div", "figure"}))
        + r'|(?:pre|code)(?![^<>]* lang=")|(?:div|figure)(?![^<>]* class="[^"<>]*language-)'
        + r'|p(?!>https?://[^\s<]++<)|input(?=[^<>]* type="checkbox")'
        + r'|img(?=[^<>]* alt=)(?=[^<>]* src="(?!data:)[^"])(?![^<>]* width="[01]")'
    )
    comment = r"!--(?!\s*members-only|kg-gated|\[if)"
    return re.compile(rf"<(?=[a-zA-Z!])(?!(?:{tag})(?: (?:{attribute}))*+ ?/?>|{comment})")


def opens_with_loose_text(html: str) -> bool:
    """Markdown never does: its HTML opens with a block, or with a tag on a line of its own."""
    return re.match(_OPENS_LOOSE, html) is not None


def _has_loose_text(html: str) -> bool:
    if opens_with_loose_text(html) or re.search(_AFTER_BLOCK, html):
        return True
    outside_code = re.sub(r"(?s)<pre\b.*?(?:</pre>|\Z)", "", html) if "<pre" in html else html
    return re.search(_AFTER_BLANK_LINE, outside_code) is not None
