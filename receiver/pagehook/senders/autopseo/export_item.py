"""A stored article in the shape that site.export asks for."""

from html import escape

from pagehook.content.model.article import ContentType
from pagehook.content.model.dates import iso_moment
from pagehook.content.model.record import PARAMS, Record
from pagehook.content.model.schedule import build_time
from pagehook.content.model.switches import without_switches
from pagehook.content.model.visibility import url_of
from pagehook.content.store import Store
from pagehook.project.addresses import address_of, is_under, words_of
from pagehook.project.documents import Document, without_nulls
from pagehook.project.settings import Settings
from pagehook.system.digests import digest

_SLUG_CHARACTERS = 200
_OURS_ALONE = ("aliases", "path", "slug", "dateModified", PARAMS)  # of a translation
_AS_STORED = ("keyword", "category", "maintenance")


def export_item(record: Record, store: Store, settings: Settings) -> Document:
    article, books, now = record.article, record.bookkeeping, build_time()
    due = [lang for lang, marks in record.marks.items() if marks.allow(now, settings.timezone)]
    fields = without_switches(without_nulls(record.public_fields(due)))
    slug, path = _slug_and_path(record)
    copy = _filled(fields.get("copy", {}), "")
    translations = {
        # The platform's own placeholder for a translation must not come back with a body.
        tag: _filled(text, copy["title"], body=article.translations[tag].has_body())
        for tag, text in fields.get("translations", {}).items()
    }
    item = {
        "externalId": (books and books.external_id) or record.id,
        "owner": record.id if books else store.owner_of(record.id),
        "slug": slug,
        "path": path,
        "url": url_of(record, settings),
        "lang": article.lang or settings.default_language,
        "type": type_key(record.content_type, settings),
        "version": record.version,
        "datePublished": iso_moment(record.published)[:10],
        "dateModified": iso_moment(article.date_modified)[:10],
        "copy": copy,
        "translations": translations,
    } | {key: fields.get(key) for key in _AS_STORED}
    return {key: value for key, value in item.items() if value}


def type_key(kind: ContentType, settings: Settings) -> str:
    configured = settings.type_at(kind.path)
    return kind.key or (configured[0] if configured else kind.path[1:])


def _filled(copy: Document, fallback: str, *, body: bool = True) -> Document:
    title = copy.get("title") or copy.get("h1") or fallback
    filled = {key: value for key, value in copy.items() if key not in _OURS_ALONE}
    filled |= {"title": title, "h1": copy.get("h1") or title}
    if body:
        stand_in = {"bodyHtml": f"<p>{escape(copy.get('directAnswer') or title)}</p>"}
        sections = copy.get("sections") or [stand_in]
        filled["sections"] = [{"heading": "", "bodyHtml": ""} | section for section in sections]
    return filled


def _is_slug(text: str) -> bool:
    parts = text.split("/")
    return len(text) <= _SLUG_CHARACTERS and all(
        part and words_of(part).replace("-", "") == part.lower().replace("-", "") for part in parts
    )


def _slug_and_path(record: Record) -> tuple[str, str]:
    """The platform takes only letters, digits and hyphens, so `my_post` is offered as `my-post`."""
    path, given = record.article.path, record.fields.get("slug")
    if isinstance(given, str) and path.endswith(f"/{given}") and _is_slug(given):
        return given, path
    root = record.content_type.path
    depth = root.count("/") if is_under(address_of(path), root) else 0
    segments = path.split("/")[1:]
    slug = "/".join(segments[depth:])
    if not _is_slug(slug):
        slug = "/".join(words_of(part) or digest(part.encode(), 8) for part in segments[depth:])
        slug = slug[:_SLUG_CHARACTERS].strip("/-") or "home"
    return slug, "/".join(["", *segments[:depth], slug])
