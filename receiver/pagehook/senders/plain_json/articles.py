"""From one item to its change."""

import re

from pagehook.content.changes.door import Change, Stamp
from pagehook.content.changes.languages import PublishLanguage, WithdrawLanguage
from pagehook.content.formats.plain_article import (
    PlainArticle,
    document_of,
    html_of_markdown,
    type_path,
)
from pagehook.content.model.markers import UNMARKED, Marks, read_markers
from pagehook.content.model.page_names import FRONT_MATTER
from pagehook.project.addresses import split_ending, words_of
from pagehook.project.documents import with_newlines
from pagehook.project.problems import ContentError
from pagehook.project.senders import JsonSettings, id_of
from pagehook.project.settings import Settings
from pagehook.senders.plain_json.mapping import MappedItem

_KEY = r"(?m)^\W{0,3}[\w-]+\W?\s?[:=]"  # without one, a line of --- is only a rule


def change_of(
    name: str,
    given: JsonSettings,
    settings: Settings,
    fields: MappedItem,
    stamp: Stamp,
    *,
    withdraws: bool,
) -> Change:
    article_id, lang = id_of(name, fields.id()), fields.lang()
    if withdraws:
        return WithdrawLanguage(article_id, lang, stamp, name)
    html, markdown = fields.text("html"), fields.text("markdown")
    title, marks = fields.text("title"), read_markers(fields.item.items(), delivered=True)
    if not html:
        markdown, own_title, own_marks = _without_front_matter(markdown)
        title, marks = title or own_title, marks | own_marks
    if marks.fault:
        raise ContentError(": ".join(marks.fault))
    if marks.hidden:
        return WithdrawLanguage(article_id, lang, stamp, name)
    if not title.strip():
        raise fields.lacking("title")
    if not (html.strip() or markdown.strip()):
        raise fields.lacking("html", "markdown")
    slug = fields.text("slug").strip("/ ") or words_of(title) or words_of(fields.id())
    path = fields.text("path") or f"{type_path(given.type, settings)}/{slug}"
    article = PlainArticle(
        article_id,
        split_ending(path)[0],
        title,
        html or html_of_markdown(markdown),
        type=given.type,
        lang=lang,
        description=fields.text("description"),
        date=fields.date("date"),
        updated=fields.date("updated"),
        category=fields.text("category", "name"),
        cover=fields.text("cover", "url").strip(),
        more={"tags": fields.names("tags"), "authors": fields.names("authors"), **marks.as_keys()},
    )
    return PublishLanguage(document_of(article, settings, given.origins), stamp, name)


def _without_front_matter(markdown: str) -> tuple[str, str, Marks]:
    """With its title, and with what it says about publishing."""
    text = with_newlines(markdown).removeprefix("\ufeff")
    opening = FRONT_MATTER.match(text)
    if not (
        opening and opening["fence"] and re.search(_KEY, text[opening.end() :].partition("\n\n")[0])
    ):
        return text, "", UNMARKED
    from pagehook.content.formats.front_matter import split_front_matter  # slow to import

    head, rest = split_front_matter(text)
    return rest, head.fields.title, head.marks
