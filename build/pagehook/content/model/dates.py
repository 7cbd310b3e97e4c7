"""Dates as they were written: the day shown never depends on the machine's time zone."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache

_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ]+(\d\d?)(:.*))?", re.IGNORECASE)
_NO_ZONE = timezone(timedelta(), "none")
_MONTHS = "january february march april may june july august september october november december"
# As in "Jul 08 2022" and "Fri, 8 July 2022 09:00 GMT", which can be read in only one way.
_MONTH_NAMED = (
    r"(?:[a-z]{3,9}, )?(?:([a-z]{3,9})\.? (\d\d?)|(\d\d?) ([a-z]{3,9})\.?),? (\d{4})(?:,?( .*))?"
)


def _year_first(text: str) -> str:
    if match := re.fullmatch(_MONTH_NAMED, text.lower()):
        for number, month in enumerate(_MONTHS.split(), 1):
            if month.startswith(match[1] or match[4]):
                time = (match[6] or "").replace("gmt", "utc")
                return f"{match[5]}-{number}-{match[2] or match[3]}{time}"
    return text


@lru_cache(maxsize=1024)
def parse_moment(text: str, zone: tzinfo = UTC) -> datetime | None:
    """Read a date, with or without time and offset. No offset means `zone`."""
    text = text.strip()
    match = _YEAR_FIRST.fullmatch(text) or _YEAR_FIRST.fullmatch(_year_first(text))
    if match is None:
        return None
    year, month, day, hour, rest = match.groups()
    time = f"T{hour:0>2}{rest.upper().replace(' ', '').replace('UTC', 'Z')}" if hour else ""
    try:
        moment = datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}{time}")
    except ValueError:
        return None
    if not 1000 < moment.year < 9999:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


@lru_cache(maxsize=1024)
def iso_moment(text: str) -> str:
    """With the offset as written; "" for text that is no date."""
    moment = parse_moment(text)
    return moment.isoformat() if moment else ""


def local_moment(text: str) -> str:
    """Like `iso_moment`, but a time of day that names no zone is left without one."""
    moment = parse_moment(text, _NO_ZONE)
    if moment and moment.tzinfo is _NO_ZONE and ":" in text:
        return moment.replace(tzinfo=None).isoformat()
    return iso_moment(text)


def in_zone(moment: str, zone: str) -> str:
    """Complete a `local_moment` with the site's zone, or else UTC."""
    if not moment or (parsed := datetime.fromisoformat(moment)).tzinfo:
        return moment
    return parsed.replace(tzinfo=zone_named(zone)).isoformat()


def zone_named(name: str) -> tzinfo:
    if not name:
        return UTC
    from zoneinfo import ZoneInfo

    return ZoneInfo(name)
