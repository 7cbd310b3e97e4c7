"""The desk's routes, and the way from a request to its screen."""

import logging
import sqlite3
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import ImmutableMultiDict
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from pagehook.admin.locate import OpenSite
from pagehook.content.model.merging import OverlapError
from pagehook.content.store import UnreadableError
from pagehook.desk import articles, editor, guard, inbox, previews, review
from pagehook.desk.guard import DeniedError
from pagehook.desk.visit import Desk, Serving, Visit, sentence
from pagehook.project.folders import Folders
from pagehook.project.loopback import is_this_machine
from pagehook.project.problems import ContentError, SetupError
from pagehook.project.routes import JOIN_PATH, serving_at
from pagehook.project.settings import Settings

Screen = Callable[[Visit], Response]

_FAULTS = (ContentError, UnreadableError, SetupError, OSError, sqlite3.Error)
_SIGNED_OUT = (
    "Ask whoever runs the site for a link; `pagehook desk invite NAME` makes one. "
    "Any text that you had not saved is still in this browser."
)


def _csrf(visit: Visit) -> Response:
    """For a tab that was open before this sign-in. No other origin can read it."""
    return PlainTextResponse(guard.csrf_token(visit.session))


def _sign_out(visit: Visit) -> Response:
    visit.desk.passes.sign_out(visit.session, visit.site.person)
    visit.session = ""
    return RedirectResponse("/", 303)


_SHOWING: dict[str, Screen] = {
    "/": inbox.show,
    "/alerts": inbox.show_alerts,
    "/conflict": inbox.show_conflict,
    "/articles": articles.show_list,
    "/article": articles.show,
    "/article/version": articles.show_version,
    "/review": review.show,
    "/edit": editor.show,
    "/write": editor.show_new,
    "/preview": previews.show,
    "/csrf": _csrf,
}
_CHANGING: dict[str, Screen] = {
    "/retry": inbox.retry,
    "/replay": inbox.replay,
    "/dismiss": inbox.dismiss,
    "/article/take-down": articles.take_down,
    "/article/put-back": articles.put_back,
    "/article/redirect": articles.add_redirect,
    "/article/restore": articles.restore,
    "/article/mend": articles.mend,
    "/article/translate": editor.start_translation,
    "/review": review.decide,
    "/edit": editor.save,
    "/write": editor.start_page,
}
_POSTED: dict[str, Screen] = {"/preview": previews.of_unsaved, "/sign-out": _sign_out}


class _Front:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._cookie = guard.SessionCookie(desk.folders)
        self._static = StaticFiles(directory=Path(__file__).with_name("static"))

    async def respond(self, screen: Screen | None, request: Request) -> Response:
        """Without a screen it is the sign-in, or a file of the desk's own."""
        settings = self._desk.settings.get()
        try:
            guard.require_known_host(request, settings)
            if request.method == "POST":
                guard.require_own_origin(request, settings)
            if screen:
                response = await self._signed_in(screen, request, settings)
            elif "token" in request.path_params:
                response = await run_in_threadpool(self._join, request, settings)
            else:
                response = await self._static.get_response(
                    request.path_params["name"], request.scope
                )
                response.headers["Cache-Control"] = "no-cache"
        except DeniedError as denied:
            response = self._denial(request, settings, denied)
        for name, value in guard.HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    def _denial(self, request: Request, settings: Settings, denied: DeniedError) -> Response:
        if _wants_json(request):
            body = msgspec.json.encode({"error": str(denied)})
            return Response(body, denied.status, media_type="application/json")
        if denied.status == 400:  # a stranger's page may be reading, so not even the site's name
            return PlainTextResponse(f"{denied}\n", denied.status)
        page = self._desk.render("notice.html", settings, title=denied.title, text=str(denied))
        return HTMLResponse(page, denied.status)

    def _join(self, request: Request, settings: Settings) -> Response:
        """Only the button uses the link up, and a mail scanner presses none."""
        passes, token = self._desk.passes, request.path_params["token"]
        if request.method != "POST" and (found := passes.find(token, "invitation")):
            return HTMLResponse(self._desk.render("join.html", settings, name=found.name))
        response = RedirectResponse("/", 303)
        if request.method == "POST" and (session := passes.sign_in(token)):
            self._cookie.write(request, settings, response, session)
        elif not passes.find(self._cookie.read(request, settings), "session"):
            message = "It has been used, withdrawn or has expired. Ask for a new one."
            raise DeniedError(403, "This link no longer works", message)
        return response

    async def _signed_in(self, screen: Screen, request: Request, settings: Settings) -> Response:
        desk, token = self._desk, self._cookie.read(request, settings)
        if not (session := desk.passes.find(token, "session")):
            raise DeniedError(401, "You are not signed in", _SIGNED_OUT)
        values = ImmutableMultiDict(
            [*request.query_params.multi_items(), *request.path_params.items()]
        )
        is_here = is_this_machine(request.headers["host"]) and not settings.desk_url
        site = OpenSite(settings, desk.store, session.name)
        visit = Visit(desk, site, token, values, serving_at(desk.folders) if is_here else "")
        if request.method == "POST":
            visit.values = await guard.form_of(request)
            guard.require_csrf_token(visit["csrf"], token)
            if not desk.passes.find(token, "session"):  # a body can take its time
                raise DeniedError(401, "You are not signed in", _SIGNED_OUT)
        response = await run_in_threadpool(self._run, screen, request, visit)
        if not visit.session or desk.passes.extend(token, session):
            self._cookie.write(request, settings, response, visit.session)
        return response

    def _run(self, screen: Screen, request: Request, visit: Visit) -> Response:
        catalogue, changes = visit.site.store.catalogue, screen in _CHANGING.values()
        try:
            if not catalogue.database.mending(catalogue.is_filled) and changes:
                raise SetupError("the site is still reading its content; try again in a moment")
            return catalogue.database.mending(partial(screen, visit))
        except OverlapError:
            reason = "the article changed just now, so nothing was done; look at it again"
        except _FAULTS as error:
            line = getattr(error, "line", 0)
            reason = f"line {line}: {error}" if line else str(error)
        finally:
            if changes:
                self._desk.serving.changed()
        if _wants_json(request):
            raise DeniedError(422, "", sentence(reason))
        if request.method != "POST":
            return visit.page(
                "notice.html", 422, title="That cannot be shown", text=sentence(reason)
            )
        visit.say(reason, is_error=True)
        back = urlsplit(request.headers.get("referer", ""))
        return RedirectResponse(f"{back.path}?{back.query}" if back.path in _SHOWING else "/", 303)


def _wants_json(request: Request) -> bool:
    return request.headers.get("accept") == "application/json"


def _read_ahead(desk: Desk) -> None:
    try:
        desk.finder.follow(OpenSite(desk.settings.get(), desk.store))
    except _FAULTS as error:  # the first list tries again
        logging.getLogger("pagehook").warning("The desk cannot read the catalogue: %s", error)


def desk_app(folders: Folders, serving: Serving) -> Starlette:
    desk = Desk(folders, serving)
    threading.Thread(target=_read_ahead, args=(desk,), daemon=True).start()
    respond = _Front(desk).respond
    posted = _CHANGING | _POSTED
    return Starlette(
        routes=[
            *(Route(at, partial(respond, each), methods=["GET"]) for at, each in _SHOWING.items()),
            *(Route(at, partial(respond, each), methods=["POST"]) for at, each in posted.items()),
            Route(JOIN_PATH + "{token}", partial(respond, None), methods=["GET", "POST"]),
            Route("/_desk/{name}", partial(respond, None), methods=["GET"]),
            Route("/{path:path}", partial(respond, previews.site_file), methods=["GET"]),
        ]
    )
