"""content/.archives.json: the lists that have outgrown one page. They keep their further pages
when they shrink again, since readers may have kept those addresses.
"""

from contextlib import suppress

from pagehook.content.model.article import Camel
from pagehook.content.model.bookkeeping import FORMAT, decode_versioned
from pagehook.project.documents import encode_document
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError, Problem
from pagehook.site.plan.plan import Plan, Summary
from pagehook.system.digests import digest
from pagehook.system.durable import read_if_present, write_durably

_FILE = ".archives.json"


class _Outgrown(Camel, omit_defaults=False):
    lists: list[str] = []
    format: int = FORMAT


def _read(folders: Folders) -> bytes:
    with suppress(OSError):
        return read_if_present(folders.content / _FILE) or b"{}"
    return b"unreadable"


def is_as_planned(folders: Folders, summary: Summary) -> bool:
    return summary.outgrown_record == digest(_read(folders))


def recall(folders: Folders, summary: Summary) -> list[Problem]:
    """Start a new plan from the record."""
    data = _read(folders)
    summary.outgrown_record = digest(data)
    try:
        summary.outgrown = set(decode_versioned(data, _Outgrown).lists)
    except ContentError as error:
        message = f"{error}. Mend or delete it; until then, an archive that shrinks may lose pages"
        return [Problem(f"content/{_FILE}", message, error.line, warning=True)]
    return []


def note(folders: Folders, plan: Plan) -> None:
    """Before the new pages are written. A read-only copy of the site still builds."""
    is_new, plan.has_new_outgrown = plan.has_new_outgrown, False
    if is_new and is_as_planned(folders, plan.summary):
        with suppress(OSError, ContentError):
            decode_versioned(_read(folders), _Outgrown)  # one that we cannot read stays
            data = encode_document(_Outgrown(sorted(plan.summary.outgrown)))
            write_durably(folders.content / _FILE, data)
            plan.summary.outgrown_record = digest(data)
