"""The HTTP face of the service.

A delivery is taken in (uploads.py), verified (`Receiver.open`), stored (writer.py) and
answered. Everything else happens behind the answer, and service.py sets that going.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Match, Route
from starlette.types import Scope

from pagehook.project.routes import HEALTH_PATH
from pagehook.senders.events import Answer, Event, RefusalError, Sender
from pagehook.server.service import Service
from pagehook.server.uploads import Upload, Uploads
from pagehook.server.writer import Writer

_UNKNOWN = "pagehook.toml has no [senders.NAME] for this address."
_VERIFIED_INLINE = 256 * 1024  # so that a ping never queues behind deliveries for a thread


def _json(status: int, body: object) -> Response:
    headers = {"Cache-Control": "no-store"} | {
        405: {"Allow": "POST"},
        413: {"Connection": "close"},
        503: {"Retry-After": "60"},
    }.get(status, {})
    return Response(msgspec.json.encode(body), status, headers, "application/json")


class _Hooks:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._receiver = service.receiver
        self._uploads = Uploads(service.receiver.folders.private)
        # Large bodies come into memory one at a time, until they are known to be genuine.
        self._verifier = ThreadPoolExecutor(1)
        # One each, so that no sender waits for another's batch.
        writer = partial(Writer, service.receiver, service.reception.handled)
        self._writers = defaultdict[str, Writer](writer)

    def sender_at(self, name: str) -> tuple[str, Sender] | None:
        path = f"/hooks/{name.removesuffix('/')}"  # senders follow no redirect
        return next(
            (pair for pair in self._receiver.senders().items() if pair[1].path == path), None
        )

    async def respond(self, request: Request) -> Response:
        if not (found := self.sender_at(request.path_params["name"])):
            return _json(404, {"error": "unknown_sender", "details": [_UNKNOWN]})
        try:
            answer = await self._deliver(*found, request)
        except RefusalError as refusal:
            answer = self._receiver.turn_away(found[0], refusal)
        return _json(answer.status, answer.body)

    async def _deliver(self, name: str, sender: Sender, request: Request) -> Answer:
        def open_(upload: Upload) -> tuple[Event | Answer, bytes]:
            body = upload.read()
            opened = self._receiver.open(request.headers, body, name)
            self._service.reception.opened(sender, opened, body)
            # Refused bodies would pile up until the event loop has time to answer them.
            return opened, b"" if isinstance(opened, Answer) else body

        async with self._uploads.taking(request, sender) as upload:
            if upload.size > _VERIFIED_INLINE:
                event, body = await asyncio.wrap_future(self._verifier.submit(open_, upload))
            else:
                event, body = open_(upload)
        if isinstance(event, Answer):
            return event
        if event.writes:
            answer = await asyncio.wrap_future(self._writers[name].submit(event, body))
        else:
            answer = await run_in_threadpool(self._handle, event, body)
        self._service.answered(answer)
        return answer

    def _handle(self, event: Event, body: bytes) -> Answer:
        answer = self._receiver.handle(event, body)
        self._service.reception.handled(event, len(body), answer)
        return answer


class _HooksRoute(Route):
    """Senders come and go with the settings. The site may have pages below /hooks too."""

    def __init__(self, hooks: _Hooks) -> None:
        # Naming no methods lets them all through, to be refused in JSON.
        super().__init__("/hooks/{name:path}", hooks.respond, methods=[])
        self._hooks = hooks

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        match, found = super().matches(scope)
        is_a_look = match is Match.FULL and scope["method"] in ("GET", "HEAD")
        if is_a_look and not self._hooks.sender_at(found["path_params"]["name"]):
            return Match.NONE, {}
        return match, found


def create_app(service: Service) -> Starlette:
    folders = service.receiver.folders

    async def health(request: Request) -> Response:
        return _json(200, service.health.states())

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        service.start()
        try:
            yield
        finally:
            service.stop()

    routes = [_HooksRoute(_Hooks(service)), Route(HEALTH_PATH, health)]
    settings = service.receiver.settings
    if service.builder and service.drafts_builder:
        from pagehook.server.preview import Preview

        preview = Preview(folders, settings, service.builder, service.drafts_builder)
        routes += preview.routes
        logging.getLogger("pagehook").info(
            "Drafts show only on this machine. From elsewhere, first open %s", preview.unlock_link
        )
    elif service.builder:
        from pagehook.server.site_files import SiteFiles

        routes.append(Route("/{path:path}", SiteFiles(folders, settings).respond))
    return Starlette(routes=routes, lifespan=lifespan)
