"""Which files in content/ belong together, and the record and card that they make.

A *source* is named after its main file. It is one JSON file, one image, or a page
with its translations; an article's source also has the note of its former addresses.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from hashlib import file_digest

import msgspec

from pagehook.content.cascades import inherited_marks
from pagehook.content.formats.json_article import decode_outline, decode_record, decode_record_again
from pagehook.content.model import cards
from pagehook.content.model.bookkeeping import decode_versioned
from pagehook.content.model.markers import UNMARKED, is_in_drafts, marks_of_name
from pagehook.content.model.page_names import FRONT_MATTER, is_html
from pagehook.content.model.page_names import Texts as Texts
from pagehook.content.model.page_names import split_page_name as split_page_name
from pagehook.content.model.record import Record
from pagehook.content.naming import naming_of
from pagehook.content.page_settings import permalinks_of
from pagehook.project import limits
from pagehook.project.documents import decode_document, encode_document
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError
from pagehook.system.digests import digest
from pagehook.system.durable import write_durably
from pagehook.system.files import is_litter, read_bytes
from pagehook.system.memo import Memo

MOVES = ".moves/"
_RASTER = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".avif")
_OTHER_PAGES = re.compile(
    r"(?i)\.(?:mdx|mdoc|markdoc|mdown|mkdn?|mdwn|r?md\.txt|[qr]md|ipynb|rst|adoc|asciidoc|ad|org"
    r"|textile|pandoc|pdc|njk|liquid|hbs|ejs|pug|haml|erb|astro|vue|webc|xhtml)$"
)
_START_CHARACTERS = 20_000


def source_of(file: str) -> str | None:
    if file.startswith(MOVES):
        return file.removeprefix(MOVES).removesuffix(".json")
    folder, _, rest = file.partition("/")
    if folder in ("articles", "paths", "adoptions", "held"):
        return file if rest.lower().endswith(".json") else None
    if folder in ("pages", "media") and rest:
        if page := split_page_name(file):
            return page[0]
        return file
    return None


def is_draft_file(source: str) -> bool:
    """An image or the like in a folder of drafts. No link can publish it, and no fault counts."""
    return (
        source.startswith(("pages/", "media/")) and is_in_drafts(source) and not is_article(source)
    )


def is_article(source: str) -> bool:
    return source.startswith("articles/") or split_page_name(source) is not None


def is_ignored(name: str) -> bool:
    # A name that is not valid text can be neither an address nor a row.
    is_text = name.isascii() or not re.search("[\ud800-\udfff]", name)
    return not is_text or (is_litter(name) and f"{name}/" != MOVES)


def moves_file(source: str) -> str:
    return f"{MOVES}{source}.json"


def read_file(path: str) -> bytes:
    return read_bytes(path, _check_size)


def _check_size(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise ContentError(f"the file is over {limits.FILE_BYTES // limits.MIB} MiB")


def read_texts(folders: Folders, files: Sequence[str]) -> Texts:
    return {file: read_file(f"{folders.content}/{file}") for file in files}


def digest_texts(texts: Texts) -> str:
    return digest(b"\0".join([part for name in texts for part in (name.encode(), texts[name])]))


def parse_record(folders: Folders, source: str, texts: Texts, digest: str = "") -> Record:
    """`digest` is that of the texts, if the caller has it."""
    if source.startswith("pages/"):
        return _parse_page(folders, source, texts, digest or digest_texts(texts))
    return decode_record(source, texts[source])


def read_article(
    folders: Folders,
    source: str,
    files: Sequence[str],
    digest: str,
    on_read: Callable[[int], None] = lambda size: None,
) -> Record | None:
    """The article of which a card was made; None if its files have changed since."""
    try:
        texts = read_texts(folders, files)
    except (OSError, ContentError):
        return None
    if digest_texts(texts) != digest:
        return None
    on_read(sum(map(len, texts.values())))
    if source.startswith("pages/"):
        return _parse_page(folders, source, texts, digest)
    return decode_record_again(source, texts[source])


def _parse_page(folders: Folders, source: str, texts: Texts, digest: str) -> Record:
    naming = naming_of(folders, source, permalinks_of(folders))
    memo = Memo(folders.cache, source, f"{digest}{naming}")
    if kept := memo.recall():
        document, oddities = msgspec.msgpack.decode(kept)
    else:
        from pagehook.content.formats.page import read_page  # slow to import

        document, oddities = read_page(source, texts, naming)
        memo.write(msgspec.msgpack.encode((document, oddities)))
    inherited = inherited_marks(folders, texts)
    return Record(document, source=source, oddities=tuple(oddities), inherited=inherited)


def read_moves(folders: Folders, source: str, article_id: str) -> cards.Moves:
    file = moves_file(source)
    try:
        moves = decode_versioned(read_file(f"{folders.content}/{file}"), cards.Moves)
    except FileNotFoundError:
        return cards.Moves(article_id)
    except ContentError as error:
        error.file = f"content/{file}"
        raise
    return moves if moves.id == article_id else cards.Moves(article_id)


def write_moves(folders: Folders, source: str, moves: cards.Moves) -> None:
    write_durably(folders.content / moves_file(source), encode_document(moves))


def read_card(folders: Folders, source: str, files: list[str]) -> cards.Card:
    if source.startswith("adoptions/"):
        adoption = cards.read_adoption(read_texts(folders, files)[source])
        return cards.AdoptionCard(adoption.article_id, adoption.external_id, adoption.path)
    if source.startswith("held/"):
        texts = read_texts(folders, [source])
        return cards.held_card(source, parse_record(folders, source, texts), digest_texts(texts))
    if source.startswith("paths/"):
        return cards.value_card(Record.of(decode_document(read_texts(folders, files)[source])))
    if is_draft_file(source):
        with suppress(Exception):  # whatever an image library makes of it
            return cards.DraftFileCard(_media_card(folders, source))
        return cards.DraftFileCard(None)
    if not is_article(source) or _is_plain_html(folders, source, files):
        return _media_card(folders, source)
    texts = read_texts(folders, [file for file in files if not file.startswith(MOVES)])
    outline = decode_outline(texts[source]) if source.startswith("articles/") else None
    digest = digest_texts(texts)
    record = outline or parse_record(folders, source, texts, digest)
    return cards.article_card(
        source,
        record,
        files=list(texts),
        digest=digest,
        moves=read_moves(folders, source, record.id) if len(texts) < len(files) else None,
        edited=outline is None and record.edited,
    )


def _start_of(folders: Folders, file: str) -> str:
    with open(f"{folders.content}/{file}", encoding="utf-8-sig", errors="replace") as opened:
        return opened.read(_START_CHARACTERS)


def _is_plain_html(folders: Folders, source: str, files: list[str]) -> bool:
    """Without front matter it is a file like any other, such as a demo that a page links to."""
    if not is_html(source) or source not in files or is_in_drafts(source):
        return False
    return not any(_may_have_front_matter(folders, file) for file in files if is_html(file))


def _may_have_front_matter(folders: Folders, file: str) -> bool:
    from pagehook.content.formats.loose_front_matter import loose_marks  # slow to import

    start = _start_of(folders, file).replace("\0", "")  # without its zeros, UTF-16 reads as ASCII
    is_misplaced = (
        re.search(r"(?m)^\W*(?:---|\+\+\+)\s*$", start) and loose_marks(start) != UNMARKED
    )
    return bool(FRONT_MATTER.match(start) or is_misplaced)


def _why_no_page(folders: Folders, source: str) -> str:
    """Of a file in pages/ that looks like one."""
    if is_html(source):
        return "it has no front matter; start it with a `title:` between two lines of ---"
    is_text = source.lower().endswith(".txt") or "." not in source.rpartition("/")[2]
    if _OTHER_PAGES.search(source) or (is_text and FRONT_MATTER.match(_start_of(folders, source))):
        return "Pagehook reads only Markdown (.md) and HTML (.html); convert or rename it"
    return ""


def _media_card(folders: Folders, source: str) -> cards.MediaCard:
    """Copied covers go by their hash, and files beside pages by their path on the site."""
    folder, _, rest = unicodedata.normalize("NFC", source).partition("/")
    name = f"/{rest}"
    if folder == "media":  # a sender's other files are in folders
        name = f"/{source}" if "/" in rest else rest.partition(".")[0]
    path = folders.content / source
    with path.open("rb") as file:
        card = cards.MediaCard(name, file_digest(file, "sha256").hexdigest())
    if source.lower().endswith(_RASTER):
        from pagehook.content.formats.images import dimensions  # slow to import

        card.width, card.height = dimensions(path)
    elif folder == "pages" and not marks_of_name(source).draft:
        card.why_no_page = _why_no_page(folders, source)
    return card
