"""The editors: a form for an article, and Markdown for a page. static/editor.js drives both."""

from base64 import b64encode
from typing import NamedTuple

import msgspec
from starlette.responses import RedirectResponse, Response

from pagehook.admin import edit, pages, publishing, review
from pagehook.admin.blocks import blocks_of
from pagehook.admin.edit import Saved
from pagehook.admin.submission import ClashError, Submission, submit
from pagehook.content.model.article import Copy
from pagehook.content.model.page_names import split_page_name
from pagehook.content.model.record import Record, article_file
from pagehook.content.model.traits import NO_TRAITS
from pagehook.content.sources import read_texts
from pagehook.content.store import UnreadableError
from pagehook.desk.guard import DeniedError
from pagehook.desk.review import after, queue
from pagehook.desk.visit import Visit, link
from pagehook.project.documents import decode_text, encode_document
from pagehook.project.languages import language_tag
from pagehook.project.problems import ContentError

_SAVED = {
    Saved.UNCHANGED: "Nothing has changed.",
    Saved.WRITTEN: "Saved.",
    Saved.MERGED: "Saved, together with a change that came meanwhile. Reload to see both.",
}


class _LanguageTab(NamedTuple):
    key: str  # of the translation, as it is written; "" for the original
    lang: str
    copy: Copy
    tags: tuple[str, ...]


def _texts(record: Record, default: str) -> list[_LanguageTab]:
    article, traits = record.article, record.traits([])
    texts = [
        _LanguageTab("", article.lang or default, article.copy, traits.get("", NO_TRAITS).tags)
    ]
    for key, copy in sorted(article.translations.items()):
        if (tag := language_tag(key)) and tag != article.lang:
            texts.append(
                _LanguageTab(key, tag, copy, traits.get(tag, traits.get("", NO_TRAITS)).tags)
            )
    return texts


def show(visit: Visit) -> Response:
    site, file = visit.site, visit["file"]
    live = file.replace("held/", "articles/", 1)
    if file.startswith("held/") and not site.store.files_of(file) and site.store.files_of(live):
        return RedirectResponse(link("/edit", file=live), 303)
    try:
        opened = visit.opened()
    except UnreadableError as error:
        if not split_page_name(file):
            return RedirectResponse(link("/article", file=file), 303)
        visit.say(error, is_error=True)
        return _show_page(visit, file, read_texts(site.store.folders, [file])[file], None)
    record, text, shown = opened.stored.record, opened.text, None
    if split_page_name(file):
        return _show_page(visit, file, text, record)
    if file.startswith("held/") and (shown := review.open_held(site, record.id)):
        record, text = shown.proposed, encode_document(shown.proposed.document)
    return visit.page(
        "edit-article.html",
        file=file,
        key=article_file(record.id) if shown else file,
        start=b64encode(text).decode(),
        shown=shown,
        article=record.article,
        path=record.document.get("path"),
        texts=_texts(record, site.settings.default_language),
        is_draft=publishing.is_draft(record, file),
        is_live=record.live and not shown,
        blocks_of=blocks_of,
    )


def _show_page(visit: Visit, file: str, text: bytes, record: Record | None) -> Response:
    lang = (split_page_name(file) or ("", ""))[1]
    copy = record and record.article.translations.get(lang, record.article.copy)
    is_draft = bool(record and publishing.is_draft(record, file))
    return visit.page(
        "edit-page.html",
        file=file,
        key=file,
        start=b64encode(text).decode(),
        shown=None,
        title=copy.title if copy else file,
        text=decode_text(text),
        lang=lang or (record and record.article.lang) or visit.site.settings.default_language,
        is_draft=is_draft,
        is_live=bool(record and record.live and not is_draft),
    )


def submission_of(visit: Visit) -> Submission:
    try:
        given = msgspec.json.decode(visit["submission"], type=Submission)
    except msgspec.DecodeError as error:
        raise DeniedError(400, "Not a form", f"The editor sent no article: {error}.") from None
    edit.require_article(visit.site, given.file)
    return given


def _json(body: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(body), status, media_type="application/json")


def save(visit: Visit) -> Response:
    given, waiting = submission_of(visit), queue(visit)
    try:
        done = submit(visit.site, given)
    except ClashError as clash:
        html = visit.desk.render("clash.html", visit.site.settings, languages=clash.theirs)
        return _json({"error": str(clash), "theirs": html, "over": clash.over}, 409)
    answer = {"message": _SAVED[done.saved], "base": done.base, "token": done.token}
    if done.is_approved:
        visit.say("Corrected and approved")
        still = queue(visit)
        place = next((n for n, name in enumerate(waiting) if name not in still), 0)
        answer["to"] = after(visit, next(iter(waiting[place + 1 :]), ""))
    elif given.action == "approve" and done.file == given.file:
        message = "Your corrections are saved, but the text changed meanwhile. Look at it again"
        visit.say(message, is_error=True)
        answer["to"] = link("/review", id=visit.opened().stored.record.id)
    elif given.action != "save" or given.over:
        visit.say("Published" if given.action == "publish" else "Saved")
        answer["to"] = link("/article", file=done.file)
    return _json(answer)


def _folders(visit: Visit) -> dict[str, str]:
    settings = visit.site.settings
    visit.desk.finder.follow(visit.site)
    configured = {
        kind.path: settings.worded(kind.name, settings.default_language, key.capitalize())
        for key, kind in settings.types.items()
    }
    known = configured | visit.desk.finder.choices(visit.site).types
    return {path: name for path, name in known.items() if settings.is_reachable(path)}


def show_new(visit: Visit) -> Response:
    return visit.page("write.html", folders=_folders(visit))


def start_page(visit: Visit) -> Response:
    if visit["folder"] and visit["folder"] not in _folders(visit):
        raise ContentError("choose one of the site's sections")
    file = pages.start_page(visit.site, visit["title"], visit["folder"])
    return RedirectResponse(link("/edit", file=file), 303)


def start_translation(visit: Visit) -> Response:
    file = pages.start_translation(visit.site, visit.opened(), visit["lang"])
    return visit.done("It starts as a draft, with the original's text", link("/edit", file=file))
