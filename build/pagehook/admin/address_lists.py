"""The addresses in a sitemap, a list or a spreadsheet's export."""

import csv
import gzip
import re
import zlib
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from pagehook.project import limits
from pagehook.project.addresses import is_web_url, split_link
from pagehook.project.documents import decode_text
from pagehook.project.problems import ContentError, SetupError

_DELIMITERS = ",;\t"
_ROW_WITH_ADDRESS = re.compile(r'(?i)(?:^|[,;\t])[\s"]*+(?:https?:/)?/')
_WITHOUT_SCHEME = re.compile(r"[\w.-]+\.[a-z]+/")
_NO_PAGE = re.compile(r'(?i)"?(?:\(.+\)|(?:grand )?(?:totals?|sum)\b)')  # such as "(not set)"
_TITLE_LINES = 20


def listed_addresses(file: Path) -> list[str]:
    return list(dict.fromkeys(_listed(file, is_top=True)))


def _listed(file: Path, *, is_top: bool) -> Iterator[str]:
    try:
        with (gzip.open if file.suffix == ".gz" else open)(file, "rb") as opened:
            data = opened.read(limits.SITEMAP_BYTES + 1)
        if len(data) > limits.SITEMAP_BYTES:
            raise ContentError(f"it is over {limits.SITEMAP_BYTES // limits.MIB} MiB; split it")
        text = decode_text(data).strip()
        yield from (
            _in_sitemap(file, text, is_top=is_top) if text.startswith("<") else _in_lines(text)
        )
    except ContentError as error:
        raise SetupError(str(error.problem(str(file)))) from None
    except (OSError, EOFError, zlib.error, csv.Error, ElementTree.ParseError) as error:
        raise SetupError(f"{file} cannot be read: {error}") from None


def _in_sitemap(file: Path, text: str, *, is_top: bool) -> Iterator[str]:
    root = ElementTree.fromstring(text)
    for entry in root.iterfind("{*}url/{*}loc"):
        yield (entry.text or "").strip()
    for entry in root.iterfind("{*}sitemap/{*}loc") if is_top else ():
        yield from _listed(_part_beside(file, (entry.text or "").strip()), is_top=False)


def _part_beside(index: Path, url: str) -> Path:
    """An index names its parts by URL. We fetch nothing, so they must lie beside it."""
    names = [name for name in unquote(split_link(url).path).split("/") if name not in ("", "..")]
    for start in range(len(names)):
        part = index.parent.joinpath(*names[start:])
        if part.is_file() and not part.samefile(index):
            return part
    raise ContentError(f"this is an index of sitemaps; save {url} in the same folder")


def _in_lines(text: str) -> Iterator[str]:
    """A URL or path on each line, or a table with a column of URLs, below any title and header."""
    every = [line.strip() for line in text.splitlines()]
    title = _title_length(every)
    lines = {n: line for n, line in enumerate(every, 1) if n > title and line and line[0] != "#"}
    last = max(lines, default=0)
    first = next((n for n, line in lines.items() if _ROW_WITH_ADDRESS.search(line)), 0)
    above = [line for n, line in lines.items() if n < first]
    delimiter = _delimiter(above, lines.get(first, ""))
    for number, line in lines.items():
        row = csv.reader([line], delimiter=delimiter or "\t", skipinitialspace=True)
        cells = [cell.strip() for cell in next(row)]
        if addresses := [*filter(_is_address, cells)]:
            yield next(filter(is_web_url, addresses), addresses[0])
            continue
        # A list of one column has room for a header, and no more: the rest may be mistyped paths.
        is_heading = number < first and (delimiter or len(above) == 1)
        is_total = number == last and not line.lstrip('"')[:1].islower()  # in any language
        is_layout = is_heading or (delimiter and (is_total or _NO_PAGE.match(line)))
        if any(cells) and (not is_layout or any(map(_WITHOUT_SCHEME.match, cells))):
            raise ContentError("this line holds no URL, nor a path that starts with /", number)


def _title_length(lines: list[str]) -> int:
    """Lines that an empty one parts from a table's header. They may name the site's URL."""
    rows = 0  # with an address: two of those are data
    for number, (line, following) in enumerate(pairwise(lines[:_TITLE_LINES]), 1):
        if line.lstrip('"').startswith(("/", "http")) or rows > 1:
            break
        rows += bool(_ROW_WITH_ADDRESS.search(line))
        is_header = re.search(f"[{_DELIMITERS}]", following) and "/" not in following
        if is_header and not line.strip(_DELIMITERS):
            return number
    return 0


def _delimiter(above: list[str], first_row: str) -> str:
    """Empty for a plain list, where a comma is part of its address."""
    header = above[-1] if above else "" if first_row.startswith(("/", "http")) else first_row
    found = [each for each in _DELIMITERS if each in header and each in first_row]
    return max(found, key=first_row.count, default="")


def _is_address(text: str) -> bool:
    return is_web_url(text) or text.startswith("/")
