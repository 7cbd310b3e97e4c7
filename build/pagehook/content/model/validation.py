"""Whether an article can become a page, and what its author should hear about it."""

from pagehook.content.model.dates import iso_moment
from pagehook.content.model.html_limits import check_html
from pagehook.content.model.record import Record
from pagehook.project import limits
from pagehook.project.languages import language_tag
from pagehook.project.problems import ContentError


def validate(record: Record) -> None:
    """Raise ContentError if the record cannot be shown. A tombstone needs no text."""
    article = record.article
    article.alias_locations()
    if record.source:
        record.editions()
    if record.unpublished:
        return
    for lang, marks in record.marks.items():
        if marks.fault:
            error = ContentError(": ".join(marks.fault))
            error.withheld = frozenset([lang])
            raise error
    if not article.copy.title.strip() and not article.copy.h1.strip():
        raise ContentError('the article needs a "title" or an "h1"')
    copies = (article.copy, *article.translations.values())
    lists = (part for c in copies for part in (c.sections, c.faq, c.sources, c.key_takeaways))
    if sum(map(len, lists)) > limits.PARTS:
        raise ContentError(
            f"the article has over {limits.PARTS:,} sections, questions, sources and takeaways"
        )
    check_html([s.heading_html + s.body_html for copy in copies for s in copy.sections])


def oddities(record: Record) -> list[str]:
    """Fields that the page will do without. They are no reason to lose an article."""
    article = record.article
    dates = {"datePublished": article.date_published, "dateModified": article.date_modified}
    return (
        [*record.oddities]
        + [
            f"{name} {text!r} is ignored; write it year first, like 2026-03-01"
            for name, text in dates.items()
            if text and not iso_moment(text)
        ]
        + [
            f"the language {tag!r} is ignored; write it like de or pt-BR"
            for tag in (record.document.get("lang"), *article.translations)
            if tag and language_tag(tag) is None
        ]
    )
