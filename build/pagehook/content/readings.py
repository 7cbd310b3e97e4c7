"""Reading one source for the catalogue: its card, or what is wrong with it."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from operator import xor
from stat import S_ISREG
from typing import NamedTuple

import msgspec

from pagehook.content.acknowledged import Acknowledged
from pagehook.content.cascades import files_above, inherited_marks
from pagehook.content.model.cards import ArticleCard, Card, ValueCard, article_card, encode
from pagehook.content.model.markers import Marks
from pagehook.content.model.record import Record
from pagehook.content.model.schedule import build_time
from pagehook.content.model.values import TypedPath
from pagehook.content.naming import stamp_of_naming
from pagehook.content.page_settings import permalinks_of, zone_of
from pagehook.content.sources import (
    MOVES,
    digest_texts,
    is_article,
    is_draft_file,
    read_card,
    read_texts,
)
from pagehook.content.withholding import withheld_languages
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError, Problem
from pagehook.system.files import (
    NOT_A_FILE,
    is_settled,
    obstacle,
    read_ahead,
    stamp_of,
    why_unreadable,
)

_UNDONE = (
    "would undo what was delivered, so it is not used. "
    "That is put right as soon as content/ can be written"
)


class Fault(msgspec.Struct, array_like=True):
    problem: Problem
    withheld: list[str] = []  # languages that the source may mean to keep private; "" is all
    undone: bool = False  # it is older than what we acknowledged, which the store can restore
    passing: bool = False  # it may go away with no change to the files


decode_fault = msgspec.msgpack.Decoder(Fault).decode


class Reading(msgspec.Struct, gc=False):
    source: str
    files: list[str]
    stamp: int
    card: bytes | None
    names: list[str]
    settled: bool = False
    fault: bytes | None = None
    by_hand: bool = False  # an article whose address no delivery vouches for
    inherited: dict[str, Marks] = {}  # by a page, from the files above it


class NewArticle(NamedTuple):
    """A first delivery as it was just stored, whose file need not be decoded again."""

    data: bytes
    record: Record


def _stats_of(folders: Folders, files: Iterable[str]) -> dict[str, os.stat_result]:
    stats = {}
    for file in sorted(files):
        try:
            stat = os.stat(f"{folders.content}/{file}")
        except OSError:
            continue
        if S_ISREG(stat.st_mode):
            stats[file] = stat
    return {} if all(file.startswith(MOVES) for file in stats) else stats


def _stamp(folders: Folders, stats: dict[str, os.stat_result]) -> int:
    stamp = reduce(xor, map(stamp_of, stats.values()), 0)
    if (file := max(stats, default="")).startswith("pages/"):
        return stamp ^ stamp_of_naming(folders, file, permalinks_of(folders))
    return stamp


def stamp_now(folders: Folders, files: Iterable[str]) -> int:
    return _stamp(folders, _stats_of(folders, files))


def read_batch(
    folders: Folders,
    batch: Sequence[tuple[str, Iterable[str]]],
    new: Mapping[str, NewArticle] | None = None,
) -> list[Reading]:
    acknowledged = Acknowledged(folders) if os.path.isdir(folders.acknowledged) else None
    wanted = [(source, {*files}) for source, files in batch]
    found = [_stats_of(folders, files) for _, files in wanted]
    if not new:
        read_ahead(f"{folders.content}/{file}" for stats in found[1:] for file in stats)
    return [
        (new and _read_new(folders, source, stats, new[source]))
        or _read(folders, source, files, stats, acknowledged)
        for (source, files), stats in zip(wanted, found, strict=True)
    ]


def read_source(folders: Folders, source: str, files: Iterable[str]) -> Reading:
    return read_batch(folders, [(source, files)])[0]


def up_to_date(folders: Folders, reading: Reading, known_files: list[str]) -> Reading:
    """Another process may have recorded something newer while we made this reading."""
    files = {reading.source, *reading.files, *known_files}
    is_same = stamp_now(folders, files) == reading.stamp
    if is_same and inherited_marks(folders, reading.files) == reading.inherited:
        return reading
    return read_source(folders, reading.source, files)


def _read_new(
    folders: Folders, source: str, stats: dict[str, os.stat_result], new: NewArticle
) -> Reading | None:
    """None unless it is still as we wrote it, and has no former addresses."""
    with suppress(OSError, ContentError):
        if [*stats] == [source] and (texts := read_texts(folders, [source]))[source] == new.data:
            digest = digest_texts(texts)
            card = article_card(
                source, new.record, files=[source], digest=digest, moves=None, edited=False
            )
            return Reading(source, [source], _stamp(folders, stats), encode(card), card.names())
    return None


def _read(
    folders: Folders,
    source: str,
    files: set[str],
    stats: dict[str, os.stat_result],
    acknowledged: Acknowledged | None,
) -> Reading:
    settled = all(map(is_settled, stats.values()))
    is_page = source.startswith("pages/")
    marking = list(files_above(folders, stats)) if is_page else []
    inherited = inherited_marks(folders, stats) if marking else {}
    card, fault = _card_or_fault(folders, source, list(stats))
    blocked = _obstacles(folders, files if fault else files - stats.keys())
    above = _obstacles(folders, dict(marking)) if marking else {}
    if (blocked or above) and not is_draft_file(source):
        # A file that cannot be reached is not deleted, and its readable fellows may be drafts.
        rest = _card_or_fault(folders, source, [file for file in stats if file not in blocked])
        withheld = _withheld_by(folders, *rest) if source in stats and source not in blocked else []
        problem = next(iter((blocked or above).values()))
        card, fault = None, Fault(problem, withheld, passing=True)
    if acknowledged:
        fault = _against_acknowledged(folders, acknowledged, source, card, fault)
    card = None if fault else card
    return Reading(
        source=source,
        files=sorted({*stats, *blocked}),
        stamp=_stamp(folders, stats),
        settled=settled and not (fault and fault.passing),
        card=encode(card) if card else None,
        names=card.names() if card else [],
        fault=encode(fault) if fault else None,
        by_hand=isinstance(card, ArticleCard) and card.edited,
        inherited=inherited,
    )


def _obstacles(folders: Folders, files: Iterable[str]) -> dict[str, Problem]:
    return {
        file: Problem(f"content/{found[0]}", found[1])
        for file in sorted(files)
        if not file.startswith(MOVES) and (found := obstacle(folders.content, file))
        # A pipe is no source, or someone would open it and wait for ever. The scan reports it.
        if found[1] != NOT_A_FILE
    }


def _card_or_fault(
    folders: Folders, source: str, files: list[str]
) -> tuple[Card | None, Fault | None]:
    name = f"content/{source}"
    try:
        return read_card(folders, source, files) if files else None, None
    except ContentError as error:
        fault = Fault(error.problem(name), [*error.withheld])
    except OSError as error:
        fault = Fault(Problem(name, why_unreadable(error)), passing=True)
    except Exception as error:  # a library that chokes on one file must not stop the others
        fault = Fault(Problem(name, f"cannot be read: {error!r}"))
    if is_article(source):
        texts = [file for file in files if not file.startswith(MOVES)]
        fault.withheld = sorted(withheld_languages(folders, source, texts).union(fault.withheld))
    return None, fault


def _withheld_by(folders: Folders, card: Card | None, fault: Fault | None) -> list[str]:
    if not isinstance(card, ArticleCard):
        return fault.withheld if fault else []
    # Drafts and dates only: an old takedown says nothing of what the owner wants kept private.
    public = msgspec.structs.replace(card, delivery=None).public_editions(
        build_time(), zone_of(folders)
    )
    hidden = [edition for edition in card.editions if edition not in public]
    return [edition.location.lang if edition.location.translated else "" for edition in hidden]


def _against_acknowledged(
    folders: Folders,
    acknowledged: Acknowledged,
    source: str,
    card: Card | None,
    fault: Fault | None,
) -> Fault | None:
    """No card is made of a file that is older than what we have answered for."""
    if acknowledged.rolled_back(source) if card or fault else acknowledged.stashed(source):
        copy = acknowledged.record(source)
        is_private = copy and (
            copy.unpublished or (source.startswith("articles/") and not copy.live)
        )
        return _undone(source, [""] if is_private else _withheld_by(folders, card, fault))
    if isinstance(card, ArticleCard) and not card.delivery:
        if acknowledged.heir_of(source, card.id):
            return _undone(source, [""])
    elif isinstance(card, ValueCard) and card.address and not card.removed:
        home = TypedPath(card.address).file
        if home != source and acknowledged.takedown(home) and not acknowledged.data(source):
            message = f"is a stray copy of content/{home}, whose value was removed; delete it"
            return Fault(Problem(f"content/{source}", message), [""])
    elif fault and acknowledged.takedown(source):
        fault.withheld = [""]
    return fault


def _undone(source: str, withheld: list[str]) -> Fault:
    return Fault(Problem(f"content/{source}", _UNDONE), withheld, undone=True)
