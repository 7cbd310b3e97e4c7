"""Noting when a person corrected an article, so that its modified date moves.

The date goes into content/.moves/, because a file's own time does not survive a clone.
"""

from contextlib import suppress
from datetime import UTC, datetime

from pagehook.content.delivered import delivered_text
from pagehook.content.model.cards import ArticleCard, Correction, decode_card
from pagehook.content.model.record import Record
from pagehook.content.model.switches import language_at, parts_of, without_switches
from pagehook.content.readings import Reading, read_source
from pagehook.content.sources import moves_file, parse_record, read_moves, read_texts, write_moves
from pagehook.project.documents import Document, digest_document, without_nulls
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError


def _digests(document: Document) -> dict[str, str]:
    """Of the text in each language; "" is the original."""
    parts = parts_of(without_switches(without_nulls(document)))
    return {language_at(place): digest_document(part) for place, part in parts if place}


def note_corrections(
    folders: Folders, source: str, record: Record, before: Document | None, at: datetime
) -> bool:
    """`before` is the delivered text or, for a page of the site's, the last. True if noted."""
    version = record.bookkeeping.version if record.bookkeeping else ""
    moves, now = read_moves(folders, source, record.id), _digests(record.document)
    noted = {lang: note for lang, note in moves.corrections.items() if note.version == version}
    # Without the delivered text, only what is noted already can be seen to change again.
    then = _digests(before) if before else {lang: now[lang] for lang in now.keys() - noted.keys()}
    corrections = {} if record.bookkeeping else noted
    for lang, digest in now.items():
        if digest != then.get(lang):
            is_known = lang in noted and noted[lang].digest == digest
            new = Correction(at.isoformat(timespec="seconds"), digest, version)
            corrections = corrections | {lang: noted[lang] if is_known else new}
    if corrections == noted:
        return False
    moves.corrections = corrections
    write_moves(folders, source, moves)
    return True


def with_corrections_noted(folders: Folders, reading: Reading) -> Reading:
    """A delivered article's file may have been corrected in any editor."""
    source = reading.source
    if reading.by_hand and reading.card and source.startswith("articles/"):
        card = decode_card(reading.card)
        if isinstance(card, ArticleCard) and card.delivery and not card.unpublished:
            with suppress(OSError, ContentError):  # a read-only copy of the site still builds
                record = parse_record(folders, source, read_texts(folders, [source]))
                saved = datetime.fromtimestamp((folders.content / source).stat().st_mtime, UTC)
                delivered, at = delivered_text(folders, record), min(saved, datetime.now(UTC))
                if note_corrections(folders, source, record, delivered, at):
                    return read_source(folders, source, {*reading.files, moves_file(source)})
    return reading
