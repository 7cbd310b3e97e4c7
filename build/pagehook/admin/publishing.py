"""Taking an article down, putting it back, and leading other addresses to it."""

import re

from pagehook.admin import edit
from pagehook.admin.edit import OpenArticle
from pagehook.admin.locate import OpenSite
from pagehook.content.corrections import check_edit
from pagehook.content.formats.front_matter import front_matter_pairs
from pagehook.content.model.article import Location, distinct
from pagehook.content.model.markers import marks_of_name, read_marker
from pagehook.content.model.page_names import FRONT_MATTER, split_page_name
from pagehook.content.model.record import Record
from pagehook.content.sources import moves_file, read_moves, write_moves
from pagehook.project.addresses import bare, clean_path, split_ending, split_link
from pagehook.project.documents import Document, decode_document, decode_text, encode_document
from pagehook.project.problems import ContentError
from pagehook.site.built import BuiltSite
from pagehook.site.html.links import names_of
from pagehook.site.plan.claims import Listing, Page
from pagehook.site.reader import SiteReader

_DRAFT_LINES = {"yaml": "draft: true", "toml": "draft = true", "json": '"draft": true,'}


def take_down(site: OpenSite, opened: OpenArticle) -> None:
    """It becomes a draft, which it stays whatever its sender delivers."""
    edit.save(site, opened, switched(site, opened, opened.text, draft=True), "taken down")


def put_back(site: OpenSite, opened: OpenArticle) -> None:
    if opened.stored.record.unpublished:
        raise ContentError("its sender has taken it down, so publish it again there")
    edit.save(site, opened, switched(site, opened, opened.text, draft=False), "published")


def is_draft(record: Record, file: str) -> bool:
    """Of the file that is open: a page's translation has its own switch."""
    name = split_page_name(file)
    return record.marks_of(name[1] if name else "").draft


def switched(site: OpenSite, opened: OpenArticle, text: bytes, *, draft: bool) -> bytes:
    """The text with its switch set, and all else as it was."""
    if opened.file.endswith(".json"):
        text = encode_document(_switched_document(decode_document(text), draft=draft))
    else:
        text = edit.saved_like(text, _switched_page(decode_text(text), draft=draft))
    if is_draft(check_edit(site.store, opened.stored, opened.file, text), opened.file) != draft:
        if marks_of_name(opened.file).draft:
            raise ContentError(f"its name makes it a draft, so content/{opened.file} must be moved")
        raise ContentError("that is decided by its front matter, or by that of a page above it")
    return text


def _hides(key: str, value: object) -> bool:
    return bool((marks := read_marker(key, value)) and marks.draft)


def _switched_document(document: Document, *, draft: bool) -> Document:
    if draft:
        return document | {"draft": True}
    shown = {key: value for key, value in document.items() if not _hides(key, value)}
    if isinstance(copy := shown.get("copy"), dict):
        shown["copy"] = {key: value for key, value in copy.items() if not _hides(key, value)}
    return shown


def _switched_page(text: str, *, draft: bool) -> str:
    text = text.replace("\r\n", "\n")
    if not FRONT_MATTER.match(text):
        return f"---\ndraft: true\n---\n{text}" if draft else text
    lines = text.split("\n")
    for pair in sorted(front_matter_pairs(text)[0], key=lambda pair: -pair.line):
        is_switch = pair.key == "draft" if draft else _hides(pair.key, pair.value)
        is_alone = re.fullmatch(rf"\W*{re.escape(pair.key)}\W+\w+\W*(#.*)?", lines[pair.line - 1])
        if is_switch and is_alone:
            del lines[pair.line - 1]
    text = "\n".join(lines)
    if not (draft and (opening := FRONT_MATTER.match(text))):
        bare_text = text.removeprefix("---\n---\n")
        return text if FRONT_MATTER.match(bare_text) else bare_text
    syntax = {"---": "yaml", "+++": "toml"}.get(opening["fence"], "json")
    line = _DRAFT_LINES.get((opening["syntax"] or syntax).lower(), _DRAFT_LINES["yaml"])
    if brace := re.compile(r"\s*\{").match(text, opening.end()):
        return f"{text[: brace.end()]}\n{_DRAFT_LINES['json']}{text[brace.end() :]}"
    return f"{text[: opening.end()]}{line}\n{text[opening.end() :]}"


def add_redirect(site: OpenSite, opened: OpenArticle, typed: str) -> str:
    """From an address of this site that has no page. It is noted beside the article, not in it."""
    settings, record, source = site.settings, opened.stored.record, opened.stored.source
    link = typed.strip() if split_link(typed).host else "/" + typed.strip().lstrip("/")
    name = next(reversed(names_of(link, settings)), "")
    if not name.startswith("/") or split_link(link).suffix:
        raise ContentError(f"write an address of this site, like /old-page, and not {typed!r}")
    address = clean_path(name)
    reader = SiteReader(BuiltSite(site.store.folders).records.plan, settings)
    if isinstance(reader.live(bare(address)), Page | Listing):
        raise ContentError(f"{address} has a page; take that down first")
    if not settings.is_reachable(address):
        raise ContentError(f"{address} is outside proxied_paths, so the other site answers it")
    if address in map(clean_path, settings.redirects):
        raise ContentError(f"{address} already has a redirect in pagehook.toml")
    with site.store.locked():
        edit.require_free(site, split_ending(address)[0], source="")
        moves = read_moves(site.store.folders, source, record.id)
        location = Location(address, record.article.lang, alias=True)
        moves.addresses = distinct([*moves.addresses, location])
        write_moves(site.store.folders, source, moves)
        site.store.catalogue.refresh([moves_file(source)])
    site.log("edit", "redirect added", record, detail=f"from {address}")
    return address
