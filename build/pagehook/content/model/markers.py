"""The ways of saying "not for publishing", "not yet" and "no longer", in Markdown and JSON alike.

Names and values are compared without letter case, "_", "-" or spaces.
"""

import re
from collections.abc import Iterable
from datetime import datetime
from enum import Enum, auto
from functools import lru_cache
from typing import Any

import msgspec

from pagehook.content.model.dates import parse_moment
from pagehook.content.model.schedule import Schedule
from pagehook.content.model.spelling import plain_name, slip_of, switch_of


class Marker(Enum):
    HIDES = auto()  # when true
    SHOWS = auto()  # when true, or from a date
    MAY_HIDE = auto()  # when true; a value that is no switch means something else
    MAY_SHOW = auto()  # likewise
    LOCKS = auto()  # with any value
    STATUS = auto()
    DATE = auto()  # the article's own date, which never hides a delivered one
    START = auto()
    END = auto()
    GROUP = auto()  # holds further markers


_NAMES = {
    Marker.HIDES: "draft isdraft drafts private isprivate hidden ishidden unlisted unpublished"
    " headless donotpublish nopublish",
    Marker.SHOWS: "published publish ispublished public ispublic visible isvisible",
    Marker.MAY_HIDE: "drafted hide wip secret confidential archived deleted disabled ignore exclude"
    " skip membersonly eleventyexcludefromcollections",
    Marker.MAY_SHOW: "permalink render listed live",
    Marker.LOCKS: "password",
    Marker.STATUS: "status state poststatus publishstatus publicationstatus visibility access",
    Marker.DATE: "date datepublished publisheddate publishedat publishedon publicationdate",
    Marker.START: "publishdate pubdate pubdatetime publishat publishon publishafter scheduled"
    " scheduledat scheduledfor embargo",
    Marker.END: "expirydate expiredate expirationdate expiry expires expired expiresat expireson"
    " unpublish unpublishdate unpublishat unpublishon",
    Marker.GROUP: "build eleventycomputed <<",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_STATUSES = {
    "hidden": "draft drafts autodraft wip private hidden unlisted unpublished notpublished skip"
    " pending review inreview needsreview pendingreview trash trashed deleted archived withdrawn"
    " expired offline disabled members membersonly paid tiers protected internal secret"
    " confidential false no off",
    "dated": "future scheduled",
    "shown": "published publish public live visible",
}
_MEANINGS = {word: meaning for meaning, words in _STATUSES.items() for word in words.split()}
# A slip in one of these would publish a page.
_GUARDED_STATUSES = ("draft", "private", "hidden", "unlisted", "unpublished")
_GUARDED_NAMES = (
    *_GUARDED_STATUSES,
    *("isdraft", "published", "publish", "headless", "status", "visibility"),
    *("publishdate", "pubdate", "expirydate", "unpublishdate"),
)
_NEVER = ("never", "false")
_FILE_DATES = ("created", "lastmodified", "gitcreated", "gitlastmodified")  # Eleventy's
_DRAFT_FOLDERS = ("drafts", "_drafts", "_draft")
_SHOWN_UNDERSCORES = ("_index", "_posts", "_pages", "_docs", "_articles")
_NAME_DATE = re.compile(r"\d{4}-\d\d-\d\d(?!\d)")


class Marks(msgspec.Struct, frozen=True):
    """What the markers of one edition say together. The most private one wins."""

    draft: bool = False
    starts: tuple[str, ...] = ()
    ends: tuple[str, ...] = ()
    needs_date: bool = False  # `status: future`
    fault: tuple[str, str] | None = None  # the key that cannot be read, and why

    def __or__(self, other: "Marks") -> "Marks":
        return Marks(
            draft=self.draft or other.draft,
            starts=self.starts + tuple(text for text in other.starts if text not in self.starts),
            ends=self.ends + tuple(text for text in other.ends if text not in self.ends),
            needs_date=self.needs_date or other.needs_date,
            fault=self.fault or other.fault,
        )

    @property
    def hidden(self) -> bool:
        """At any time."""
        return self.draft or self.fault is not None or (self.needs_date and not self.starts)

    @property
    def schedule(self) -> Schedule | None:
        return Schedule(self.starts, self.ends) if self.starts or self.ends else None

    def allow(self, now: datetime, zone: str) -> bool:
        return not self.hidden and (self.schedule is None or self.schedule.is_due(now, zone))

    def as_keys(self) -> dict[str, Any]:
        """The same, as markers of a JSON article."""
        dates = {"publishDate": self.starts, "expiryDate": self.ends}
        keys = {key: each[0] if len(each) == 1 else [*each] for key, each in dates.items() if each}
        return {"draft": True} | keys if self.hidden else keys


UNMARKED = Marks()
_DRAFT = Marks(draft=True)
_MOST_DATES = 20


def read_markers(pairs: Iterable[tuple[str, Any]], *, delivered: bool = False) -> Marks:
    marks = UNMARKED
    for key, value in pairs:
        if not (delivered and is_date(key)) and (found := read_marker(key, value)):
            marks |= found
            if len(marks.starts + marks.ends) > _MOST_DATES:
                return marks | _unreadable(key, f"there are over {_MOST_DATES} dates; keep one")
    return marks


def is_date(key: str) -> bool:
    return _identify(key)[0] is Marker.DATE


def may_be_switch(key: str) -> bool:
    return _identify(key)[0] not in (None, Marker.DATE)


@lru_cache(maxsize=4096)
def _identify(key: str) -> tuple[Marker | None, str]:
    """The kind of marker, and the right name if this one is misspelt."""
    name = plain_name(key)
    if name in _KINDS:
        return _KINDS[name], ""
    meant = slip_of(name, _GUARDED_NAMES)
    return _KINDS.get(meant), meant


def read_marker(key: str, value: Any) -> Marks | None:
    """None if this is no marker, but the author's own business."""
    kind, meant = _identify(key)
    if kind is None or value is None:
        return None
    if isinstance(value, str) and value.strip().lower() in ("", "~", "null"):
        return None
    marks = _read(kind, key, value)
    if not meant:
        return marks
    is_jumbled = sorted(plain_name(key)) == sorted(meant)
    fits = marks is not None and (is_jumbled or marks.fault is None)
    return _unreadable(key, f"did you mean {meant!r}?") if fits else None


def _read(kind: Marker, key: str, value: Any) -> Marks | None:
    if kind is Marker.GROUP:
        return _group(key, value)
    if kind is Marker.STATUS:
        return _status(key, value)
    switch = switch_of(value)
    if kind is Marker.LOCKS:
        return Marks(draft=switch is not False)
    if switch is not None and kind is not Marker.DATE:
        if kind is Marker.START:
            return Marks(needs_date=switch)
        return Marks(draft=switch is (kind not in (Marker.SHOWS, Marker.MAY_SHOW)))
    if kind in (Marker.MAY_HIDE, Marker.MAY_SHOW):
        return _DRAFT if kind is Marker.MAY_SHOW and _word(value) in _NEVER else None
    if kind is Marker.DATE and _word(value) in _FILE_DATES:
        return None
    if kind is Marker.END and _word(value) in _NEVER:
        return UNMARKED
    dates = tuple(value[: _MOST_DATES + 1]) if isinstance(value, list) else (value,)
    if kind is not Marker.HIDES and all(isinstance(d, str) and parse_moment(d) for d in dates):
        return Marks(ends=dates) if kind is Marker.END else Marks(starts=dates)
    if kind in (Marker.HIDES, Marker.SHOWS):
        return _unreadable(key, "write true or false")
    shown = repr(value)[:80]
    return _unreadable(key, f"{shown} is not a date that starts with the year, like 2026-03-01")


def _group(key: str, value: Any) -> Marks | None:
    found: list[tuple[str, Any]] = []
    for entry in value if isinstance(value, list) else [value]:
        if isinstance(entry, dict):
            group = {plain_name(name): item for name, item in entry.items()}
            # Hugo's build options. We have no page that is in no list, so it is none at all.
            is_off = _word(group.get("render")) == "link" or _word(group.get("list")) in _NEVER
            found += [("draft", True)] if is_off else group.items()
    marks = read_markers(found)
    if marks.fault:
        return _unreadable(key, ": ".join(marks.fault))
    return None if marks == UNMARKED else marks


def _status(key: str, value: Any) -> Marks | None:
    if isinstance(value, list):
        marks = read_markers((key, item) for item in value)
        return None if marks == UNMARKED else marks
    word = _word(value)
    if meaning := _MEANINGS.get(word):
        return Marks(draft=meaning == "hidden", needs_date=meaning == "dated")
    meant = slip_of(word, _GUARDED_STATUSES)
    return _unreadable(key, f"did you mean {meant!r}?") if meant else None


def _word(value: Any) -> str:
    return plain_name(str(value)) if isinstance(value, str | bool) else ""


def _unreadable(key: str, why: str) -> Marks:
    return Marks(fault=(key, why))


def is_in_drafts(file: str) -> bool:
    return any(folder.lower() in _DRAFT_FOLDERS for folder in file.split("/")[1:-1])


def unmarked_path(path: str) -> str:
    """Without the parts of its names that make a draft."""
    names = (name for name in path.split("/") if name.lower() not in _DRAFT_FOLDERS)
    names = (name if name.lower() in _SHOWN_UNDERSCORES else name.lstrip("_") for name in names)
    return re.sub(r"(?i)(?<!/)\.draft$", "", "".join(f"/{name}" for name in names if name))


def marks_of_name(source: str) -> Marks:
    """What the name of a file that the site wrote says, and those of its folders."""
    names = source.lower().rpartition(".")[0].split("/")[1:] or [""]
    draft = (
        is_in_drafts(source)
        or names[-1].endswith(".draft")
        or any(name.startswith("_") and name not in _SHOWN_UNDERSCORES for name in names)
    )
    dated = filter(None, map(_NAME_DATE.match, names))
    return Marks(draft=draft, starts=tuple(date[0] for date in dated if parse_moment(date[0])))
