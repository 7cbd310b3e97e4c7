"""The HTTP face of the service.

A delivery is taken in (uploads.py), verified (`Receiver.open`), stored (`Receiver.handle`) and
answered. Everything else happens behind the answer, and service.py sets that going.
"""

import asyncio
import logging
import math
import time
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
from pagehook.senders.events import Answer, Event, RefusalError
from pagehook.server.service import Service
from pagehook.server.uploads import Upload, Uploads

_UNKNOWN = "pagehook.toml has no [senders.NAME] for this address."
_QUEUE_SECONDS = 4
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
        # One each keeps its catalogue connection warm, and no sender waits for another's batch.
        self._writers = defaultdict[str, ThreadPoolExecutor](partial(ThreadPoolExecutor, 1))

    def sender_at(self, name: str) -> str | None:
        path = f"/hooks/{name.removesuffix('/')}"  # senders follow no redirect
        return next(
            (key for key, each in self._receiver.senders().items() if each.path == path), None
        )

    async def respond(self, request: Request) -> Response:
        if not (sender := self.sender_at(request.path_params["name"])):
            return _json(404, {"error": "unknown_sender", "details": [_UNKNOWN]})
        try:
            answer = await self._deliver(sender, request)
        except RefusalError as refusal:
            answer = self._receiver.turn_away(sender, refusal)
        return _json(answer.status, answer.body)

    async def _deliver(self, sender: str, request: Request) -> Answer:
        in_thread = asyncio.get_running_loop().run_in_executor
        async with self._uploads.taking(request, self._receiver.senders()[sender]) as upload:
            if upload.size > _VERIFIED_INLINE:
                opened = await in_thread(self._verifier, self._open, sender, request, upload)
            else:
                opened = self._open(sender, request, upload)
        if isinstance(opened, Answer):
            return opened
        event, body = opened
        if event.writes:
            deadline = time.monotonic() + _QUEUE_SECONDS
            answer = await in_thread(
                self._writers[sender], self._handle, sender, event, body, deadline
            )
        else:
            answer = await run_in_threadpool(self._handle, sender, event, body)
        self._service.answered(answer)
        return answer

    def _open(self, sender: str, request: Request, upload: Upload) -> tuple[Event, bytes] | Answer:
        body = upload.read()
        opened = self._receiver.open(request.headers, body, sender)
        self._service.reception.opened(self._receiver.senders()[sender], opened, body)
        return opened if isinstance(opened, Answer) else (opened, body)

    def _handle(self, sender: str, event: Event, body: bytes, deadline: float = math.inf) -> Answer:
        if time.monotonic() > deadline:
            busy = RefusalError(503, "unavailable", "The store is busy.")
            answer = self._receiver.turn_away(sender, busy)._replace(obstacle=busy)
        else:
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
