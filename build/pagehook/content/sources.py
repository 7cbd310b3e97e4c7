"""Which files in content/ belong together, and the record and card that they make.

A *source* is named after its main file. It is one JSON file, one image, or a Markdown page
with its translations; an article's source also has the note of its former addresses.
"""

import os
import re
import unicodedata
from collections.abc import Sequence
from hashlib import file_digest

import msgspec

from pagehook.content.cascades import inherited_marks
from pagehook.content.formats.json_article import decode_outline, decode_record, decode_record_again
from pagehook.content.model import cards
from pagehook.content.model.article import Location
from pagehook.content.model.markers import is_in_drafts
from pagehook.content.model.page_names import Texts as Texts
from pagehook.content.model.page_names import split_markdown_name as split_markdown_name
from pagehook.content.model.record import Record, decode_versioned
from pagehook.project import limits
from pagehook.project.documents import decode_document
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError
from pagehook.system.digests import digest
from pagehook.system.files import is_litter
from pagehook.system.memo import Memo

MOVES = ".moves/"
_RASTER = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".avif")


def source_of(file: str) -> str | None:
    if file.startswith(MOVES):
        return file.removeprefix(MOVES).removesuffix(".json")
    folder, _, rest = file.partition("/")
    if folder in ("articles", "paths", "adoptions"):
        return file if rest.lower().endswith(".json") else None
    if folder in ("pages", "media") and rest:
        markdown = split_markdown_name(file)
        if markdown:
            return markdown[0]
        return None if is_in_drafts(file) else file  # so that no link can publish it
    return None


def is_article(source: str) -> bool:
    return source.startswith("articles/") or source.lower().endswith((".md", ".markdown"))


def is_ignored(name: str) -> bool:
    # A name that is not valid text can be neither an address nor a row.
    is_text = name.isascii() or not re.search("[\ud800-\udfff]", name)
    return not is_text or (is_litter(name) and f"{name}/" != MOVES)


def moves_file(source: str) -> str:
    return f"{MOVES}{source}.json"


def read_file(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)  # a third quicker than a file object
    try:
        size = os.fstat(descriptor).st_size
        if size > limits.FILE_BYTES:
            raise ContentError(f"the file is over {limits.FILE_BYTES // limits.MIB} MiB")
        data = os.read(descriptor, size + 1)
        while len(data) != size and (rest := os.read(descriptor, limits.MIB)):
            data += rest
        return data
    finally:
        os.close(descriptor)


def read_texts(folders: Folders, files: Sequence[str]) -> Texts:
    return {file: read_file(f"{folders.content}/{file}") for file in files}


def digest_texts(texts: Texts) -> str:
    return digest(b"\0".join([part for name in texts for part in (name.encode(), texts[name])]))


def parse_record(folders: Folders, source: str, texts: Texts) -> Record:
    if source.startswith("pages/"):
        return _parse_page(folders, source, texts)
    return decode_record(source, texts[source])


def read_article(folders: Folders, source: str, files: Sequence[str], digest: str) -> Record | None:
    """The article of which a card was made; None if its files have changed since."""
    try:
        texts = read_texts(folders, files)
    except (OSError, ContentError):
        return None
    if digest_texts(texts) != digest:
        return None
    if source.startswith("pages/"):
        return _parse_page(folders, source, texts)
    return decode_record_again(source, texts[source])


def _parse_page(folders: Folders, source: str, texts: Texts) -> Record:
    def render() -> bytes:
        from pagehook.content.formats.page import read_page  # slow to import

        return msgspec.json.encode(read_page(source, texts))

    page = Memo(folders.cache, source, digest_texts(texts)).get(render)
    document, oddities = msgspec.json.decode(page)
    inherited = inherited_marks(folders, texts)
    return Record(document, source=source, oddities=tuple(oddities), inherited=inherited)


def read_moves(folders: Folders, source: str, article_id: str) -> list[Location]:
    file = moves_file(source)
    try:
        moves = decode_versioned(read_file(f"{folders.content}/{file}"), cards.Moves)
    except FileNotFoundError:
        return []
    except ContentError as error:
        error.file = f"content/{file}"
        raise
    return moves.addresses if moves.id == article_id else []


def read_card(folders: Folders, source: str, files: list[str]) -> cards.Card:
    if source.startswith("adoptions/"):
        adoption = cards.read_adoption(read_texts(folders, files)[source])
        return cards.AdoptionCard(adoption.article_id, adoption.external_id, adoption.path)
    if source.startswith("paths/"):
        return cards.value_card(Record.of(decode_document(read_texts(folders, files)[source])))
    if not is_article(source):
        return _media_card(folders, source)
    texts = read_texts(folders, [file for file in files if not file.startswith(MOVES)])
    outline = decode_outline(texts[source]) if source.startswith("articles/") else None
    record = outline or parse_record(folders, source, texts)
    return cards.article_card(
        source,
        record,
        files=list(texts),
        digest=digest_texts(texts),
        moves=read_moves(folders, source, record.id) if len(texts) < len(files) else [],
        edited=outline is None and record.edited,
    )


def _media_card(folders: Folders, source: str) -> cards.MediaCard:
    """Copied covers go by their hash, and files beside pages by their path on the site."""
    folder, _, rest = unicodedata.normalize("NFC", source).partition("/")
    name = rest.partition(".")[0] if folder == "media" else f"/{rest}"
    path = folders.content / source
    with path.open("rb") as file:
        card = cards.MediaCard(name, file_digest(file, "sha256").hexdigest())
    if source.lower().endswith(_RASTER):
        from pagehook.content.formats.images import dimensions  # slow to import

        card.width, card.height = dimensions(path)
    return card
