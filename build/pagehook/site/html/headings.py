"""Giving every heading of a page its id, in the order in which they are read."""

import re
from functools import lru_cache

from markupsafe import Markup

from pagehook.content.model.anchors import Anchors, anchor_of
from pagehook.content.model.article import Section
from pagehook.content.model.markup import words_in
from pagehook.site.html.sanitise import THEME_ID_PREFIX
from pagehook.site.theme.files import Theme
from pagehook.site.theme.variables import ShownSection

_WITHOUT_ID = re.compile(r'<h[2-6](?=[ >])(?![^<>]* id=")')
_WITH_EMPTY_ID = r'(?s)(<h[2-6] id=")(?="[^<>]*+>((?:(?!</?h[2-6]).)*+))'


@lru_cache(maxsize=1)
def theme_ids(theme: Theme) -> frozenset[str]:
    pattern = rf'id="({THEME_ID_PREFIX}[a-z0-9-]+)"'.encode()
    return frozenset(map(bytes.decode, re.findall(pattern, b"".join(theme.templates.values()))))


def has_markup(section: Section) -> bool:
    """A sender that rewrites a heading may return the markup of the old one."""
    html = section.heading_html
    return bool(html) and words_in(html).split() == section.heading.split()


def with_empty_ids(sanitised: str) -> str:
    """Tells the text's headings from those that a shortcode's template adds later."""
    return _WITHOUT_ID.sub(lambda start: f'{start[0]} id=""', sanitised)


def with_anchors(
    sections: list[Section],
    headings: list[str],
    bodies: list[str],
    taken: set[str],
    *,
    has_headings: bool,
) -> list[ShownSection]:
    """`headings` has the HTML of those with markup. An id that an author chose comes first."""
    anchors = Anchors(taken)
    chosen = [s.anchor and anchors.take("-".join(s.anchor.split()) or "section") for s in sections]

    def with_id(heading: re.Match[str]) -> str:
        return heading[1] + anchors.take(anchor_of(words_in(heading[2]).strip("\n")))

    shown = []
    for section, markup, html, anchor in zip(sections, headings, bodies, chosen, strict=True):
        heading = words = section.heading.strip()
        if markup:
            words = words_in(markup).replace("\n", " ")
            heading = words.strip() or heading
        if heading and not anchor:
            anchor = anchors.take(anchor_of(words))
        if has_headings and ' id=""' in html:
            html = re.sub(_WITH_EMPTY_ID, with_id, html)
        if heading or html.strip():
            heading_html = Markup(markup) if markup else heading
            shown.append(ShownSection(heading, anchor, Markup(html), heading_html))
    return shown
