"""Files that the door cannot open, because they are not there yet or are broken."""

import json
from datetime import datetime

from pagehook.admin import edit, publishing
from pagehook.admin.edit import OpenArticle
from pagehook.admin.locate import OpenSite
from pagehook.content.history import copy_to_history
from pagehook.content.model.dates import zone_named
from pagehook.content.model.merging import OverlapError
from pagehook.content.model.page_names import split_page_name
from pagehook.content.model.record import Record
from pagehook.content.model.validation import validate
from pagehook.content.sources import parse_record, read_texts, source_of
from pagehook.content.store import Stored
from pagehook.content.versions import Maker, note_version
from pagehook.project.addresses import words_of
from pagehook.project.languages import language_tag
from pagehook.project.problems import ContentError

_SLUG_BYTES = 100


def start_page(site: OpenSite, title: str, folder: str) -> str:
    """A draft, in the folder of a type or in none. The result is its file."""
    title = " ".join(title.split())
    slug = words_of(title.replace("'", "").replace("’", "")).encode()[:_SLUG_BYTES]
    if not (name := slug.decode(errors="ignore").strip("-")):
        raise ContentError("the page needs a title with a letter or a digit in it")
    lines = ["---", f"title: {json.dumps(title, ensure_ascii=False)}", "description: "]
    if folder:
        lines.append(f"date: {datetime.now(zone_named(site.settings.timezone)).date()}")
    file = f"pages{folder}/{name}{'-page' if name in ('index', 'readme') else ''}.md"
    edit.require_free(site, f"{folder}/{name}", source="")
    write_file(site, file, "\n".join([*lines, "draft: true", "---", "", ""]).encode(), "started")
    return file


def start_translation(site: OpenSite, opened: OpenArticle, typed: str) -> str:
    """A draft that begins as a copy of the original."""
    stem, _, extension = opened.stored.source.rpartition(".")
    tag, record = language_tag(typed.strip()), opened.stored.record
    file = f"{stem}.{tag}.{extension}"
    if not tag or split_page_name(file) != (opened.stored.source, tag):
        raise ContentError(f"{typed!r} is no language code; write it like de or pt-BR")
    if tag in (record.article.lang or site.settings.default_language, *record.article.translations):
        raise ContentError(f"the page is in {tag} already")
    text = publishing.switched(site, opened._replace(file=file), opened.text, draft=True)
    write_file(site, file, text, "started")
    return file


def read_with(site: OpenSite, file: str, text: bytes) -> Record:
    """The article as it would be with this text in one of its files."""
    source, folders = source_of(file) or file, site.store.folders
    others = [each for each in site.store.files_of(source) if each != file]
    record = parse_record(folders, source, read_texts(folders, others) | {file: text})
    validate(record)
    return record


def write_file(
    site: OpenSite, file: str, text: bytes, what: str, over: bytes | None = None
) -> None:
    """Only where there is no file, or `over` exactly that text, which history keeps."""
    store, folders = site.store, site.store.folders
    edit.require_article(site, file)
    record = read_with(site, file, text)
    with store.locked():
        exists = (folders.content / file).exists()
        if over is None and exists:
            raise ContentError(f"content/{file} exists already")
        if over is not None and not (exists and read_texts(folders, [file])[file] == over):
            raise OverlapError(f"content/{copy_to_history(folders, file, text)}")
        if over is not None:
            copy_to_history(folders, file, over)
        note_version(folders, file, text, Maker(site.person, what))
        store.write(file, text, Stored(file, {} if over is None else {file: over}, record))
    site.log("edit", what, record)


def put_back_stored(site: OpenSite, file: str) -> None:
    """Replace a delivered article's broken file with the one that we last wrote."""
    if (text := site.store.acknowledged.data(file)) is None:
        raise ContentError(f"there is no copy of content/{file} on this machine")
    edit.require_article(site, file)
    write_file(site, file, text, "mended", over=read_texts(site.store.folders, [file])[file])
