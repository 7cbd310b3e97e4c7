"""A page and its translations, read into the same record as a delivered article."""

from typing import Any
from urllib.parse import unquote

import msgspec

from pagehook.content.formats.front_matter import Head, split_front_matter
from pagehook.content.formats.loose_front_matter import loose_marks, stray_marks
from pagehook.content.formats.markdown import read_markdown, site_link
from pagehook.content.model.article import Citation, Copy, Question
from pagehook.content.model.markers import UNMARKED, marks_of_name
from pagehook.content.model.page_names import Texts, page_path, split_markdown_name
from pagehook.content.model.spelling import plain_name
from pagehook.project import limits
from pagehook.project.addresses import parent_of
from pagehook.project.documents import Document, decode_text, with_newlines
from pagehook.project.problems import ContentError


def read_page(source: str, texts: Texts) -> tuple[Document, list[str]]:
    """The document, and what its author should hear about it."""
    if source not in texts:
        raise ContentError(
            f"this is named like a translation, but content/{source} does not exist; "
            "add that file, or take the language out of this one's name",
            file=f"content/{next(iter(texts))}",
        )
    head, copy = _read_file(source, texts[source])
    front, oddities = head.fields, head.oddities
    translations = {}
    for file, data in texts.items():
        if file != source and (name := split_markdown_name(file)):
            translated_head, translated = _read_file(file, data)
            translated.aliases = _listed(translated_head.fields.aliases)
            switches = translated_head.marks.as_keys()
            translations[name[1]] = msgspec.to_builtins(translated) | switches
            oddities += [f"in {name[1]}, {oddity}" for oddity in translated_head.oddities]
    path = page_path(source)
    cover = site_link(front.cover, source) if front.cover else ""
    maintenance = front.maintenance
    fields = {
        "id": front.id or source,
        "path": front.path
        or (f"{parent_of(path)}/{front.slug.strip('/')}" if front.slug else path),
        "lang": front.lang,
        "datePublished": front.date,
        "dateModified": front.updated,
        "category": next(iter(_listed(front.category)), ""),
        "keyword": front.keyword,
        "maintenance": {"kind": maintenance} if isinstance(maintenance, str) else maintenance,
        "aliases": _listed(front.aliases),
        "cover": cover and {"url": unquote(cover), "alt": front.cover_alt},
        "copy": copy,
        "translations": translations,
    }
    document: Document = msgspec.to_builtins({key: item for key, item in fields.items() if item})
    starts = tuple(start for start in head.marks.starts if start.strip() != front.date)
    needs_date = head.marks.needs_date and not head.marks.starts
    document |= msgspec.structs.replace(head.marks, starts=starts, needs_date=needs_date).as_keys()
    return document if front.managed else document | {"managed": False}, oddities


def _read_file(file: str, data: bytes) -> tuple[Head, Copy]:
    try:
        if len(data) > limits.MARKDOWN_BYTES:
            raise ContentError(f"the file is over {limits.MARKDOWN_BYTES:,} bytes; split the page")
        text = with_newlines(decode_text(data))
        head, body = split_front_matter(text)
        front, first_line = head.fields, text.count("\n") - body.count("\n") + 1
        h1, sections, _ = read_markdown(body, file, first_line)
        title = front.title or front.h1 or h1
        if not title and marks_of_name(file).draft:
            title = file  # a scrap among the drafts should not fail the build
        elif stray_marks(body) != UNMARKED or (not title and loose_marks(text) != head.marks):
            raise ContentError(
                "this is not read as front matter; write it as YAML between --- lines, "
                "at the very top of the file",
                first_line,
            )
        elif not title:
            raise ContentError("the page has no title; add `title:` or a first line `# Title`", 1)
        return head, Copy(
            title=title,
            h1=h1 or front.h1 or front.title,
            meta_description=front.description,
            direct_answer=front.answer,
            key_takeaways=_listed(front.takeaways),
            sections=sections,
            faq=[_question(entry) for entry in front.faq],
            sources=[_citation(entry) for entry in front.sources],
        )
    except ContentError as error:
        error.file = f"content/{file}"
        raise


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
