"""`serve --reload`: the site with its drafts for the owner, and without them for anyone else.

Each page gains a refresh on change, the build's errors, and a notice if it is not published.
"""

import os
import secrets
from functools import partial
from html import escape

from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from pagehook.project.current_settings import CurrentSettings
from pagehook.project.folders import Folders, PreviewFolders
from pagehook.server.live import LiveBuilder
from pagehook.server.locality import is_local
from pagehook.server.site_files import SiteFiles
from pagehook.system.digests import digest

_REVISION_PATH = "/_pagehook/edition"
_UNLOCK_PATH = "/_pagehook/drafts"
_SCRIPT = """<script>setInterval(async () => {
  const answer = await fetch("%s", {cache: "no-store"}).catch(() => null);
  if (answer?.ok && await answer.text() !== "%s") location.reload();
}, 300)</script>"""
# `all` keeps the theme's styles out.
_BAR = (
    '<div style="all:initial;display:block;height:3rem"></div><div lang="en" dir="ltr" style="'
    'all:initial;position:fixed;inset:auto 0 0;z-index:2147483647">%s</div>'
)
_ERRORS = (
    '<pre id="ph-errors" role="alert" style="all:initial;display:block;max-height:50vh;'
    "padding:1.2rem;overflow:auto;white-space:pre-wrap;"
    'background:#7a1010;color:#fff;font:14px/1.6 monospace">%s</pre>'
)
_NOTICE = (
    '<div id="ph-notice" role="status" style="all:initial;display:block;padding:.7rem 1rem;'
    'text-align:center;background:#ffd54a;color:#1c1600;font:600 15px/1.4 system-ui,sans-serif">'
    "%s. Readers cannot see this page.</div>"
)
_PRIVATE = {"Cache-Control": "private, no-store", "X-Robots-Tag": "noindex"}


class Preview:
    def __init__(
        self, folders: Folders, settings: CurrentSettings, public: LiveBuilder, drafts: LiveBuilder
    ) -> None:
        self._settings = settings
        self._builders = {"public": public, "drafts": drafts}
        self._public = SiteFiles(folders, settings, partial(self._decorate, "public"))
        self._drafts = SiteFiles(
            PreviewFolders(folders.root), settings, partial(self._decorate, "drafts"), self._public
        )
        self._key = secrets.token_urlsafe(24)
        self._cookie = f"pagehook-{digest(bytes(folders.root), 8)}"  # cookies know no ports
        self.unlock_link = f"{_UNLOCK_PATH}?key={self._key}"
        self.routes = [
            Route(_REVISION_PATH, self._tell_revision),
            Route(_UNLOCK_PATH, self._unlock),
            Route("/{path:path}", self._respond),
        ]

    async def _respond(self, request: Request) -> Response:
        if not (self._is_key(request.cookies.get(self._cookie, "")) or is_local(request)):
            return await self._public.respond(request)
        response = await self._drafts.respond(request)
        response.headers.update(_PRIVATE)
        return response

    def _is_key(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(errors="replace"), self._key.encode())

    async def _unlock(self, request: Request) -> Response:
        if not self._is_key(request.query_params.get("key", "")):
            hint = "That key is wrong or old. `pagehook serve --reload` logs one at each start.\n"
            return PlainTextResponse(hint, 403, _PRIVATE)
        settings = self._settings.get()
        response = RedirectResponse(settings.href(settings.shared_folder), 302, _PRIVATE)
        response.set_cookie(self._cookie, self._key, httponly=True)
        return response

    def _revision(self, view: str) -> str:
        return f"{os.getpid()}-{self._builders[view].revision}"

    async def _tell_revision(self, request: Request) -> Response:
        view = "drafts" if "drafts" in request.query_params else "public"
        return PlainTextResponse(self._revision(view), headers=_PRIVATE)

    def _errors(self, view: str) -> str:
        """Those of content/ may name or quote a draft."""
        lines = (
            str(error)
            if view == "drafts" or "content/" not in str(error)
            else "A file in content/ has an error; see the log of `pagehook serve`."
            for error in self._builders[view].errors
        )
        return "\n".join(dict.fromkeys(lines))

    def _decorate(self, view: str, page: bytes, notice: str) -> bytes:
        added = _SCRIPT % (f"{_REVISION_PATH}?{view}", self._revision(view))
        parts = ((_ERRORS, self._errors(view)), (_NOTICE, notice))
        if shown := "".join(markup % escape(text) for markup, text in parts if text):
            added += _BAR % shown
        before, end, after = page.rpartition(b"</body>")
        return before + added.encode() + end + after if end else page + added.encode()
