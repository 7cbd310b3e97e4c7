"""The list of articles, and one article's story and versions."""

from starlette.responses import RedirectResponse, Response

from pagehook.admin import edit, history, pages, publishing
from pagehook.admin.comparison import compare_files
from pagehook.admin.edit import Saved
from pagehook.admin.finder import CORRECTED, Query, State
from pagehook.admin.story import story
from pagehook.content.model.cards import ArticleCard, HeldCard
from pagehook.content.model.page_names import split_page_name
from pagehook.content.model.record import article_file, held_file
from pagehook.content.model.schedule import build_time
from pagehook.content.sources import source_of
from pagehook.content.store import UnreadableError
from pagehook.desk.visit import Visit, link, sender_name
from pagehook.project.problems import ContentError
from pagehook.site.theme.locales import language_name

_PER_PAGE = 50
_EVENTS_SHOWN = 50
_STATES = {
    State.LIVE: "Live",
    State.HELD: "Waiting for review",
    State.DRAFT: "Draft or taken down",
    State.SCHEDULED: "Scheduled",
    State.EXPIRED: "Expired",
    State.REJECTED: "Rejected",
    State.UNPUBLISHED: "Unpublished by its sender",
    CORRECTED: "Corrected here",
}


def show_list(visit: Visit) -> Response:
    site, finder = visit.site, visit.desk.finder
    filters = {name: visit[name].strip() for name in ("q", "type", "lang", "sender", "state")}
    found = finder.find(site, Query(*filters.values()))
    last = max(1, -(-len(found) // _PER_PAGE))
    number = min(max(int(visit["page"][:9]), 1), last) if visit["page"].isdecimal() else 1
    now, zone, choices = build_time(), site.settings.timezone, finder.choices(site)
    shown = found[(number - 1) * _PER_PAGE : number * _PER_PAGE]
    return visit.page(
        "articles.html",
        rows=[(row, row.state_at(now, zone), finder.has_update(row)) for row in shown],
        count=len(found),
        number=number,
        last=last,
        filters=filters,
        choices=choices,
        languages=[(tag, language_name(tag)) for tag in choices.languages],
        senders=[(name, sender_name(name)) for name in choices.senders],
        states=_STATES,
    )


def _address(file: str) -> str:
    return link("/article", file=file)


def show(visit: Visit) -> Response:
    site, file = visit.site, visit["file"]
    try:
        opened = visit.opened()
    except UnreadableError as error:
        has_copy = site.store.acknowledged.data(file) is not None
        return visit.page("broken.html", file=file, reason=str(error), has_copy=has_copy)
    record, source, catalogue = opened.stored.record, opened.stored.source, site.store.catalogue
    card = catalogue.card(source)
    if isinstance(card, HeldCard) and catalogue.files_of(article_file(record.id)):
        return RedirectResponse(_address(article_file(record.id)), 303)
    card = card.article if isinstance(card, HeldCard) else card
    told = story(site, f"content/{source}")
    if not (told and isinstance(card, ArticleCard)):
        raise ContentError("this article has only just changed; reload the page")
    held = catalogue.card(held_file(site.store.id_for_sender(card)))
    files = {(split_page_name(each) or ("", ""))[1]: each for each in opened.stored.texts}
    translation = (split_page_name(file) or ("", ""))[1]
    own = (each for each in card.editions[1:] if each.location.lang == translation)
    return visit.page(
        "article.html",
        edition=next(own, card.editions[0]),
        was_public=bool(card.delivery) or any(e.outcome == "taken down" for e in told.events),
        file=file,
        card=card,
        sender=card.sender,
        told=told,
        files=files,
        held=held if isinstance(held, HeldCard) else None,
        is_held=file.startswith("held/"),
        is_draft=publishing.is_draft(record, file),
        is_page=split_page_name(source) is not None,
        translation=translation,
        versions=[] if file.startswith("held/") else history.versions(site, opened),
        events=told.events[::-1][:_EVENTS_SHOWN],
        local_url=visit.local_url,
    )


def show_version(visit: Visit) -> Response:
    opened = visit.opened()
    versions = history.versions(visit.site, opened)
    version = history.version_named(versions, visit["version"])
    earlier = versions[versions.index(version) + 1 :]
    # What this version changed; or else what restoring it would.
    is_step = visit["against"] == "earlier" or version.key == versions[0].key
    other = (earlier[0].data if earlier else None) if is_step else versions[0].data
    return visit.page(
        "version.html",
        file=opened.file,
        version=version,
        is_current=version.key == versions[0].key,
        is_step=is_step,
        has_earlier=bool(earlier),
        languages=compare_files(opened.file, other, version.data),
    )


def restore(visit: Visit) -> Response:
    opened = visit.opened()
    version = history.version_named(history.versions(visit.site, opened), visit["version"])
    is_same = history.restore(visit.site, opened, version) is Saved.UNCHANGED
    return visit.done("It has that text already" if is_same else "Restored", _address(opened.file))


def take_down(visit: Visit) -> Response:
    publishing.take_down(visit.site, visit.opened())
    return visit.done("Taken down. It is a draft until you put it back", _address(visit["file"]))


def put_back(visit: Visit) -> Response:
    opened = visit.opened()
    edit.require_free(visit.site, opened.stored.record.article.path, opened.stored.source)
    publishing.put_back(visit.site, opened)
    return visit.done("It is no longer a draft", _address(opened.file))


def add_redirect(visit: Visit) -> Response:
    address = publishing.add_redirect(visit.site, visit.opened(), visit["address"])
    return visit.done(f"{address} now leads to this article", _address(visit["file"]))


def mend(visit: Visit) -> Response:
    file = visit["file"]
    if (source_of(file) or "") not in visit.site.store.catalogue.broken():
        raise ContentError("that file is not broken")
    pages.put_back_stored(visit.site, file)
    return visit.done("The last good text is back. History keeps the broken file", _address(file))
