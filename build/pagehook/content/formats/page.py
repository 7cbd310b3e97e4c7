"""A page and its translations, read into the same record as a delivered article."""

import re
from typing import Any
from urllib.parse import unquote

import msgspec

from pagehook.content.formats.front_matter import split_front_matter
from pagehook.content.formats.loose_front_matter import loose_marks, stray_marks
from pagehook.content.formats.markdown import read_html, read_markdown, site_link
from pagehook.content.formats.page_fields import FrontMatter, Head
from pagehook.content.model.article import Citation, Copy, Question
from pagehook.content.model.markers import UNMARKED, marks_of_name
from pagehook.content.model.page_names import (
    Texts,
    date_and_slug,
    is_html,
    page_path,
    split_page_name,
)
from pagehook.content.model.permalinks import Naming
from pagehook.content.model.record import PARAMS
from pagehook.content.model.spelling import plain_name
from pagehook.project import limits
from pagehook.project.addresses import parent_of
from pagehook.project.documents import Document, decode_text, refuse_conflicts, with_newlines
from pagehook.project.problems import ContentError


def read_page(source: str, texts: Texts, naming: Naming) -> tuple[Document, list[str]]:
    """The document, and what its author should hear about it."""
    if source not in texts:
        raise ContentError(
            f"this is named like a translation, but content/{source} does not exist; "
            "add that file, or take the language out of this one's name",
            file=f"content/{next(iter(texts))}",
        )
    head, copy, has_shortcodes = _read_file(source, texts[source])
    front, oddities = head.fields, head.oddities
    translations = {}
    for file, data in texts.items():
        if file != source and (name := split_page_name(file)):
            own, translated, uses_them = _read_file(file, data)
            translations[name[1]] = _translation(own, translated, front, source)
            oddities += [f"in {name[1]}, {oddity}" for oddity in own.oddities]
            has_shortcodes |= uses_them
    date = front.date or ("" if head.marks.starts else date_and_slug(source)[0])
    category = next(iter(_listed(front.category)), "")
    cover = site_link(front.cover, source) if front.cover else ""
    maintenance = front.maintenance
    fields = {
        "id": front.id or source,
        **_placement(source, head, naming, date or next(iter(head.marks.starts), ""), category),
        "lang": front.lang,
        "datePublished": date,
        "dateModified": front.updated,
        "category": category,
        "keyword": front.keyword,
        "maintenance": {"kind": maintenance} if isinstance(maintenance, str) else maintenance,
        "cover": cover and {"url": unquote(cover), "alt": front.cover_alt},
        PARAMS: _params(head, source),
        "copy": copy,
        "translations": translations,
        **head.traits,
    }
    document: Document = msgspec.to_builtins({key: item for key, item in fields.items() if item})
    starts = tuple(start for start in head.marks.starts if start.strip() != front.date)
    needs_date = head.marks.needs_date and not head.marks.starts
    document |= msgspec.structs.replace(head.marks, starts=starts, needs_date=needs_date).as_keys()
    # A rewrite would lose its shortcodes, so no sender is offered a page that has any.
    is_managed = front.managed and not has_shortcodes
    return document if is_managed else document | {"managed": False}, oddities


def _placement(source: str, head: Head, naming: Naming, date: str, category: str) -> Document:
    """The page's path and aliases, and its type unless the path tells that."""
    front, named, rule = head.fields, page_path(source), naming.rule
    slug = front.slug.strip("/") or date_and_slug(source)[1]
    is_as_named = naming.keeps_date and not front.slug
    path = front.path or (named if is_as_named else f"{parent_of(named)}/{slug}")
    placement: Document = {"aliases": _listed(front.aliases)}
    if rule and named == rule.folder_of(source):
        path = front.path or rule.root
    elif rule and "/_index." not in source:
        placement["type"] = {"key": rule.key, "path": rule.root}
        if ruled := front.path or rule.path(slug, date, category):
            path = ruled
        elif not (head.marks.hidden or marks_of_name(source).draft):
            head.oddities.append(f"it has no date for the permalink of {rule.key}, so is at {path}")
    elif re.match(r"/?\d{4}/", front.path) and parent_of(named):
        placement["type"] = {"path": f"/{named.split('/')[1]}"}  # a year is no type
    elif not (front.path or front.slug) and path != named:
        placement["aliases"].append(named)  # with the date, as it is linked to and once was
    return placement | {"path": path}


def _translation(head: Head, copy: Copy, original: FrontMatter, source: str) -> Document:
    front = head.fields
    copy.aliases = _listed(front.aliases)
    own = {
        "path": front.path if front.path != original.path else "",
        "slug": front.slug if front.slug != original.slug else "",
        "dateModified": front.updated,
        PARAMS: _params(head, source),
    }
    document: Document = msgspec.to_builtins(copy)
    document |= {key: value for key, value in own.items() if value}
    return document | head.traits | head.marks.as_keys()


def _read_file(file: str, data: bytes) -> tuple[Head, Copy, bool]:
    """With whether it has shortcodes."""
    try:
        if len(data) > limits.MARKDOWN_BYTES:
            raise ContentError(f"the file is over {limits.MARKDOWN_BYTES:,} bytes; split the page")
        text = with_newlines(decode_text(data))
        head, rest = split_front_matter(text)
        front, first_line = head.fields, text.count("\n") - rest.count("\n") + 1
        if is_html(file):
            refuse_conflicts(rest, first_line)
            body = read_html(rest, file, first_line)
        else:
            body = read_markdown(rest, file, first_line, has_title=bool(front.title or front.h1))
        title = front.title or front.h1 or body.h1
        if not title and marks_of_name(file).draft:
            title = file  # a scrap among the drafts should not fail the build
        elif stray_marks(rest) != UNMARKED or (not title and loose_marks(text) != head.marks):
            raise ContentError(
                "this is not read as front matter; write it as YAML between --- lines, "
                "at the very top of the file",
                first_line,
            )
        elif not title:
            raise ContentError("the page has no title; add `title:` or a first line `# Title`", 1)
        copy = Copy(
            title=title,
            h1=body.h1 or front.h1 or front.title,
            meta_description=front.description,
            direct_answer=front.answer,
            key_takeaways=_listed(front.takeaways),
            sections=body.sections,
            faq=[_question(entry) for entry in front.faq],
            sources=[_citation(entry) for entry in front.sources],
        )
    except ContentError as error:
        error.file = f"content/{file}"
        raise
    return head, copy, body.has_shortcodes


def _params(head: Head, source: str) -> Document:
    front = head.fields
    links = front.attachments if isinstance(front.attachments, list) else [front.attachments]
    links = [site_link(link, source) if link and isinstance(link, str) else link for link in links]
    ours = {"layout": front.layout, "attachments": front.attachments and links}
    return head.params | {key: value for key, value in ours.items() if value}


def _listed(value: str | list[str]) -> list[str]:
    return [item for item in ([value] if isinstance(value, str) else value) if item]


def _question(entry: dict[str, Any]) -> Question:
    question, answer = _entry_text(entry, "question"), _entry_text(entry, "answer")
    if question is None or answer is None:
        raise ContentError("faq: each entry needs `q:` and `a:`, with a text after each", 1)
    return Question(question.strip(), answer.strip())


def _citation(entry: str | dict[str, Any]) -> Citation:
    if isinstance(entry, str):
        return Citation(entry, entry if "://" in entry else "")
    return Citation(_entry_text(entry, "title") or "", _entry_text(entry, "url") or "")


def _entry_text(entry: dict[str, Any], name: str) -> str | None:
    """The text under a name or the start of it, such as `a`. Other keys are the author's own."""
    named = {plain_name(key).rstrip("0123456789"): value for key, value in entry.items()}
    spellings = [name[:length] for length in range(len(name), 0, -1)] + [f"{name}text"]
    key = next((key for key in spellings if key in named), None)
    if key and not isinstance(named[key], str):
        raise ContentError(f"`{key}:` should be followed by a text; put it in quotes", 1)
    return named[key] if key else None
