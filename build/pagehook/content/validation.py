"""Whether an article can become a page, and what its author should hear about it."""

import re
from collections import Counter

from pagehook.content import limits
from pagehook.content.article import Copy
from pagehook.content.dates import parse_moment
from pagehook.content.languages import language_tag
from pagehook.content.problems import ContentError
from pagehook.content.record import Record

_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*)")
# Elements without content, and those that the next of their kind closes.
_NEVER_NESTED = frozenset(
    "area base br col embed hr img input link meta source track wbr "  # noqa: SIM905
    "a p li dt dd tr td th thead tbody tfoot option path circle rect line polygon use".split()
)


def validate(record: Record) -> None:
    """Raise ContentError if the record cannot be shown. A tombstone needs no text."""
    article = record.article
    article.alias_spots()
    if record.unpublished:
        return
    if not article.copy.title.strip() and not article.copy.h1.strip():
        raise ContentError('the article needs a "title" or an "h1"')
    for copy in (article.copy, *article.translations.values()):
        _check_html(copy)


def _check_html(copy: Copy) -> None:
    bodies = [section.body_html for section in copy.sections]
    if sum(map(len, bodies)) > limits.HTML_CHARACTERS:
        raise ContentError(f"one language has over {limits.HTML_CHARACTERS:,} characters of HTML")
    tags = [body.count("<") for body in bodies]
    if sum(tags) + len(bodies) > limits.HTML_TAGS:
        raise ContentError(f"one language has over {limits.HTML_TAGS:,} HTML tags")
    for body, count in zip(bodies, tags, strict=True):
        if count > limits.HTML_DEPTH:
            _check_depth(body)


def _check_depth(html: str) -> None:
    """Count open tags without parsing: HTML parsers take quadratic time on deep nesting."""
    still_open: Counter[str] = Counter()
    depth = 0
    for closing, name in _TAG.findall(html.lower()):
        if name in _NEVER_NESTED or (closing and not still_open[name]):
            continue
        step = -1 if closing else 1
        still_open[name] += step
        depth += step
        if depth > limits.HTML_DEPTH:
            raise ContentError(f"the HTML is nested more than {limits.HTML_DEPTH} levels deep")


def oddities(record: Record) -> list[str]:
    """Fields that the page will do without. They are no reason to lose an article."""
    article = record.article
    dates = {"datePublished": article.date_published, "dateModified": article.date_modified}
    return [
        f"{name} {text!r} is ignored; write it year first, like 2026-03-01"
        for name, text in dates.items()
        if text and parse_moment(text) is None
    ] + [
        f"the language {tag!r} is ignored; write it like de or pt-BR"
        for tag in (record.fields.get("lang"), *article.translations)
        if tag and language_tag(tag) is None
    ]
