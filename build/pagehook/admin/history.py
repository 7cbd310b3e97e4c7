"""An article's versions: listing, comparing and restoring them."""

from collections.abc import Iterator
from contextlib import suppress

from pagehook.admin import edit
from pagehook.admin.differences import Side, changed_lines
from pagehook.admin.edit import OpenArticle, Saved
from pagehook.admin.locate import OpenSite
from pagehook.content.corrections import check_edit
from pagehook.content.delivered import with_switches_of
from pagehook.content.model.record import Record
from pagehook.content.model.schedule import build_time
from pagehook.content.model.switches import without_switches
from pagehook.content.sources import parse_record, split_page_name
from pagehook.content.versions import Version, versions_of
from pagehook.project.documents import decode_document, encode_document
from pagehook.project.problems import ContentError

_STAYING = ("id", "rev", "url", "basedOn", "path", "slug", "type")  # of the delivery, and its place
_SHORTEST_KEY = 4


def versions(site: OpenSite, opened: OpenArticle) -> list[Version]:
    """Of the file that is open, newest first. A page's translations each have their own."""
    books = opened.stored.record.bookkeeping
    original = books.external_id if books else ""
    earlier = _as_page(site, opened.stored.record, original) if split_page_name(original) else ()
    return [*versions_of(site.store.folders, opened.file), *earlier]


def _as_page(site: OpenSite, record: Record, source: str) -> Iterator[Version]:
    """Those from before its adoption, each as the article would be with that text."""
    folders = site.store.folders
    for version in versions_of(folders, source) if ".." not in source.split("/") else ():
        with suppress(ContentError):
            copy = parse_record(folders, source, {source: version.data}).document["copy"]
            data = encode_document(record.document | {"copy": copy})
            yield version._replace(data=data, is_current=False)


def version_named(found: list[Version], key: str) -> Version:
    """By the start of its key."""
    matching = {version.key: version for version in found if version.key.startswith(key)}
    if len(key) < _SHORTEST_KEY or len(matching) != 1:
        raise ContentError(f"{key!r} does not name one version of this article")
    return matching.popitem()[1]


def difference(before: Version, after: Version) -> list[str]:
    return changed_lines(_side(before), _side(after))


def _side(version: Version) -> Side:
    try:
        return version.key, Record.of(decode_document(version.data)).content
    except ContentError:  # a page, or a file that was set aside as unreadable
        return version.key, version.data


def restore(site: OpenSite, opened: OpenArticle, version: Version) -> Saved:
    """Save its words as a new version. What is taken down stays so."""
    record, text = opened.stored.record, version.data
    if not opened.file.endswith(".json"):
        _require_same_state(site, opened, text)
    else:
        document = without_switches(Record.of(decode_document(text)).document)
        document |= {k: record.document[k] for k in _STAYING if k in record.document}
        text = encode_document(with_switches_of(site.store.folders, record, document))
    return edit.save(site, opened, text, f"restored {version.key}")


def _require_same_state(site: OpenSite, opened: OpenArticle, text: bytes) -> None:
    """A page's file has its switches among its words."""
    now, zone, record = build_time(), site.settings.timezone, opened.stored.record
    restored = check_edit(site.store, opened.stored, opened.file, text)
    for lang in record.marks.keys() | restored.marks.keys():
        if restored.is_public(now, zone, lang) and not record.is_public(now, zone, lang):
            raise ContentError("the page is not public, and this version is; publish it first")
