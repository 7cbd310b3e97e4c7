"""What about an article needs a person, and the way out of it."""

import shlex
from collections.abc import Iterable

import msgspec

from pagehook.content.model.cards import ArticleCard
from pagehook.project.journal import Entry

_ACCEPTED = ("stored", "held", "edit kept", "unpublished", "removed", "dismissed")


class Attention(msgspec.Struct, frozen=True):
    article: str
    path: str
    what: str
    way_out: str


def still_refused(newest_first: Iterable[Entry]) -> list[Entry]:
    """The refusals that no later delivery has made good."""
    last: dict[str, Entry] = {}
    replayed = set()  # one that could not even be read has no article to be known by
    for entry in newest_first:
        name = entry.article or entry.path
        if entry.outcome in _ACCEPTED or entry.outcome in ("late", "ignored"):
            replayed.add(entry.delivery)
        is_read_since = not name and entry.sender and entry.delivery in replayed
        if (entry.kept and not is_read_since) or entry.outcome in _ACCEPTED:
            last.setdefault(name or entry.delivery, entry)
    return [entry for entry in last.values() if entry.kept]


def refusal(entry: Entry) -> Attention:
    replay = f"pagehook send {entry.kept}"
    way_out = (
        f"mend the cause, then have {entry.sender or 'AutoPSEO'} send it again, or run: {replay}"
    )
    if entry.is_over_an_edit:
        way_out = (
            "to keep your edit, do nothing: AutoPSEO re-reads it before its next change. "
            f"To take theirs: pagehook edit {shlex.quote(entry.article)} --revert && {replay}"
        )
    what = f"{entry.event} was refused on {entry.time[:10]}: {entry.detail}"
    return Attention(entry.article, entry.path, what, way_out)


def local_edit(card: ArticleCard) -> Attention:
    if card.delivery and card.delivery.displaced_edit:
        kept = f"it is kept in content/{card.delivery.displaced_edit}"
        return Attention(card.id, card.path, "a republish with new text replaced your edit", kept)
    way_out = f"pagehook edit {shlex.quote(card.id)} --diff (or --revert)"
    return Attention(card.id, card.path, "edited here", way_out)


def missing_covers(cards: list[ArticleCard], newest_first: Iterable[Entry]) -> list[Attention]:
    faults: dict[str, str] = {}
    for entry in newest_first:
        if entry.event == "cover":
            faults.setdefault(entry.article, entry.detail)
    return [
        Attention(
            card.id,
            card.path,
            what=f"no {'image' if card.remote_files else 'cover'}: "
            + (faults.get(card.id) or "it has not been copied yet"),
            way_out="`pagehook serve` keeps trying",
        )
        for card in cards
    ]
