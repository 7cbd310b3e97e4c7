"""Articles in the site's theme, in a frame that runs no script, and the files that they show."""

import re
import secrets
from html import escape
from urllib.parse import unquote

from starlette.responses import HTMLResponse, PlainTextResponse, Response

from pagehook.admin import history, pages, review
from pagehook.content.corrections import check_edit
from pagehook.content.model.markup import attributes_of, name_of, with_tags
from pagehook.content.model.page_names import split_page_name
from pagehook.content.model.record import Record, article_file
from pagehook.content.sources import source_of
from pagehook.desk.editor import submission_of
from pagehook.desk.guard import DeniedError
from pagehook.desk.visit import Visit, link
from pagehook.hosts.rules import content_type
from pagehook.project.documents import decode_document
from pagehook.project.languages import language_tag
from pagehook.project.problems import ContentError
from pagehook.site.previews import Previewer
from pagehook.site.theme.files import load_theme

_KEPT = 40
_SHOWN_TYPES = ("text/css", "image/", "font/", "audio/", "video/")
# Its style sheets and images need the session, so it keeps the desk's origin. No script may run.
_POLICY = {
    "Content-Security-Policy": "sandbox allow-same-origin allow-popups "
    "allow-popups-to-escape-sandbox; default-src 'none'; style-src * 'unsafe-inline'; "
    "img-src * data:; font-src * data:; media-src *; form-action 'none'; base-uri 'none'; "
    "frame-ancestors 'self'",
    "Referrer-Policy": "no-referrer",
}
_FILE_POLICY = {
    "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'",
    "Cache-Control": "private, max-age=60",
}


def _previewer(visit: Visit) -> Previewer:
    return Previewer(visit.site.store.catalogue, load_theme(visit.desk.folders))


def _make(visit: Visit, file: str, record: Record) -> str:
    """The ticket under which it is kept."""
    source = article_file(record.id) if file.startswith("held/") else source_of(file) or file
    own = split_page_name(file)
    lang = language_tag(visit["lang"]) or (own[1] if own else "")
    ticket, kept = secrets.token_hex(8), visit.desk.previews
    kept[ticket] = _previewer(visit).page(source, record, lang)
    while len(kept) > _KEPT:
        kept.popitem(last=False)
    return ticket


def _stored(visit: Visit) -> Record:
    site, opened = visit.site, visit.opened()
    if key := visit["version"]:
        version = history.version_named(history.versions(site, opened), key)
        return check_edit(site.store, opened.stored, opened.file, version.data)
    record = opened.stored.record
    shown = review.open_held(site, record.id) if opened.file.startswith("held/") else None
    return shown.proposed if shown else record


def show(visit: Visit) -> Response:
    try:
        ticket = visit["ticket"] or _make(visit, visit["file"], _stored(visit))
    except (ContentError, DeniedError) as error:
        fault = error.problem("") if isinstance(error, ContentError) else error
        return PlainTextResponse(f"There is no preview: {fault}", 422, _POLICY)
    if not (made := visit.desk.previews.get(ticket)):
        return PlainTextResponse("This preview is too old.", 404, _POLICY)
    origin = visit.local_url or visit.site.settings.origin

    def leading_out(tag: re.Match[str]) -> str:
        href = attributes_of(tag).get("href", "#") if name_of(tag) == "a" else "#"
        if href.startswith("#"):
            return tag[0]
        url = origin + href if re.match("/(?!/)", href) else href
        others = re.sub(r'\shref="[^"]*"', "", tag["attributes"], count=1)
        return f'<a href="{escape(url)}" target="_blank"{others}>'

    return HTMLResponse(with_tags(made.html.decode(), leading_out), headers=_POLICY)


def of_unsaved(visit: Visit) -> Response:
    given = submission_of(visit)
    if given.file.endswith(".json"):
        found = visit.opened().stored
        record = Record(
            decode_document(given.text()), found.record.bookkeeping, found.record.source
        )
    else:
        record = pages.read_with(visit.site, given.file, given.text())
    return PlainTextResponse(link("/preview", ticket=_make(visit, given.file, record)))


def site_file(visit: Visit) -> Response:
    """Only what a build would publish, or a preview has just referred to."""
    path, prefix = f"/{visit['path']}", unquote(visit.site.settings.prefix)
    kind = content_type(path)
    if kind.startswith(_SHOWN_TYPES):
        shown = [claim for made in list(visit.desk.previews.values()) for claim in made.files]
        if data := _previewer(visit).file(path.removeprefix(prefix), shown):
            return Response(data, media_type=kind, headers=_FILE_POLICY)
    raise DeniedError(404, "No such page", "The desk has nothing at this address.")
