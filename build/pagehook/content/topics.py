"""content/topics.csv, as a spreadsheet saves it."""

import csv
import io
import re
import unicodedata
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from pagehook.content.model.dates import parse_moment
from pagehook.content.sources import read_file
from pagehook.project.documents import Document, decode_text
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError, Problem
from pagehook.system.files import obstacle, why_unreadable

_FILE = "content/topics.csv"
_STATUSES = ("queued", "planned", "rejected")
_TEXT_COLUMNS = {"source": "source", "externalid": "externalId", "type": "type", "reason": "reason"}
_SYNONYMS = {"keywords": "keyword", "searchvolume": "volume", "id": "externalid"}
# A count has no fraction, so a group of three digits is thousands in any locale.
_COUNT = re.compile(r"(\d+|\d{1,3}(?:[,.'’\s]\d{2,3})*[,.'’\s]\d{3})(?:[.,]00?)?")
_NO_VALUE = ("", "-", "–", "—", "n/a", "#n/a", "na", "nan", "null", "none")
_HEADER_WITHIN = 20  # rows of title and notes that may come first


class Topic(NamedTuple):
    key: str
    changed: datetime
    fields: Document


def read_topics(folders: Folders) -> tuple[list[Topic], list[Problem]]:
    """The topics in keyword order, and what is wrong with the rows left out."""
    path = folders.root / _FILE
    if blocked := obstacle(folders.root, _FILE):
        return [], [Problem(*blocked)]
    try:
        saved = datetime.fromtimestamp(path.stat().st_ctime, UTC)
        return _parse(read_file(str(path)), saved)
    except FileNotFoundError:
        return [], []
    except OSError as error:
        return [], [Problem(_FILE, why_unreadable(error))]
    except ContentError as error:
        return [], [error.problem(_FILE)]
    except csv.Error as error:
        return [], [Problem(_FILE, f"{error}; is a quote left open?")]


def _column(cell: str) -> str:
    name = re.sub(r"[\W_]", "", cell.lower())
    return _SYNONYMS.get(name, name)


def _find_header(text: str) -> tuple[str, int, list[str]]:
    """The delimiter is the one that gives a row with a keyword column."""
    for number, line in enumerate(text.splitlines()[:_HEADER_WITHIN], 1):
        for delimiter in sorted(",;\t|", key=line.count, reverse=True):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            columns = [_column(cell) for cell in cells]
            is_title = [cell.strip().lower() for cell in cells if cell.strip()] == ["keywords"]
            if "keyword" in columns and not (is_title and _has_header(text, number)):
                return delimiter, number, columns
    raise ContentError('no row names a "keyword" column; start with: keyword,status,volume', 1)


def _has_header(text: str, after: int) -> bool:
    rest = "\n".join(text.splitlines()[after:_HEADER_WITHIN])
    return re.search(r'(?im)(?:^|[,;\t|])\s*"?keywords?"?\s*(?:$|[,;\t|])', rest) is not None


@lru_cache(maxsize=1)
def _parse(data: bytes, saved: datetime) -> tuple[list[Topic], list[Problem]]:
    text = unicodedata.normalize("NFC", decode_text(data))
    if not text.strip():
        return [], []
    delimiter, header_line, columns = _find_header(text)
    lines = io.StringIO(text, None).readlines()[header_line:]
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    topics: list[Topic] = []
    problems = []
    for row in rows:
        cells = dict(zip(columns, (" ".join(cell.split()) for cell in row), strict=False))
        if not cells.get("keyword", "").strip("`") or [_column(cell) for cell in row] == columns:
            continue
        try:
            if any(cell.strip() for cell in row[len(columns) :]):
                raise ContentError(f"the row has too many cells; quote text with {delimiter!r}")
            if any("\n" in cell and cell.count(delimiter) >= len(columns) - 1 > 0 for cell in row):
                raise ContentError("one cell holds several rows; is a quote left open?")
            topics.append(_topic(cells, saved))
        except ContentError as error:
            problems.append(Problem(_FILE, str(error), header_line + rows.line_num))
    if topics and _is_total(topics[-1], topics[:-1]):
        topics.pop()
    return sorted({topic.key: topic for topic in topics}.values()), problems


def _is_total(last: Topic, others: list[Topic]) -> bool:
    total = sum(topic.fields.get("volume", 0) for topic in others)
    is_named_so = re.fullmatch(r"(?i)(grand )?(totals?|sum):?", last.fields["keyword"])
    return bool(is_named_so) and last.fields.get("volume") == total


def _count(text: str) -> int:
    if len(text) < 20 and (count := _COUNT.fullmatch(text)):
        return int(re.sub(r"\D", "", count[1]))
    if re.fullmatch(r"\d[.,]\d+E\+\d\d?", text):  # as a spreadsheet shows a large number
        return round(float(text.replace(",", ".")))
    raise ContentError(f"the volume {text!r} should be a whole number, like 1200")


def _topic(cells: dict[str, str], saved: datetime) -> Topic:
    fields: Document = {"keyword": cells["keyword"]}
    given = {column: cell for column, cell in cells.items() if cell.lower() not in _NO_VALUE}
    if status := given.get("status"):
        if status.lower() not in _STATUSES:
            raise ContentError(f"the status {status!r} should be one of {', '.join(_STATUSES)}")
        fields["status"] = status.lower()
    if volume := given.get("volume"):
        fields["volume"] = _count(volume)
    fields |= {name: given[column] for column, name in _TEXT_COLUMNS.items() if column in given}
    # Spreadsheets rewrite dates in their locale's order. The file's own time is never too early.
    updated = given.get("updated", "")
    moment = parse_moment(updated)
    if moment and ":" not in updated:
        moment += timedelta(days=1, microseconds=-1)
    return Topic(
        f"{cells['keyword'].casefold()}\t{fields.get('type', '')}", moment or saved, fields
    )
