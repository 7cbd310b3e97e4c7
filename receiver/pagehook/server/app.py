"""The HTTP face of the service."""

import asyncio
import time
from collections.abc import AsyncIterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import asynccontextmanager

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from pagehook.content import limits
from pagehook.content.folders import Folders
from pagehook.protocol.commands import writes
from pagehook.protocol.events import RefusalError
from pagehook.protocol.receiver import Answer
from pagehook.protocol.routes import ALERT_PATH, DELIVERY_PATH, HEALTH_PATH
from pagehook.server.preview import EDITION_PATH, Preview
from pagehook.server.service import Service
from pagehook.server.site_files import SiteFiles

UPLOAD_SECONDS = 12  # the platform itself gives up on a delivery after 10
_QUEUE_SECONDS = 4
_VERIFIED_INLINE = 256 * 1024  # so that a ping never queues behind deliveries for a thread


def _json(status: int, body: object) -> Response:
    headers = {"Cache-Control": "no-store"} | {
        405: {"Allow": "POST"},
        413: {"Connection": "close"},
        503: {"Retry-After": "60"},
    }.get(status, {})
    return Response(msgspec.json.encode(body), status, headers, "application/json")


async def _body(request: Request) -> bytes:
    if request.method != "POST":
        raise RefusalError(405, "method_not_allowed", "Send a POST.")
    too_large = RefusalError(413, "too_large", f"The limit is {limits.BODY_BYTES:,} bytes.")
    if int(request.headers.get("content-length", 0)) > limits.BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limits.BODY_BYTES:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        raise RefusalError(503, "incomplete", "The body did not arrive in full.") from None
    return bytes(body)


class _Hook:
    """An ASGI app rather than a function, so that every method reaches it and gets JSON."""

    def __init__(self, service: Service, kind: str, writer: Executor) -> None:
        self._writer = writer
        self._service = service
        self._kind = kind

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            body = await _body(request)
            answer = await self._answer(request, body)
            self._service.answered(answer, has_cover=answer.changed and b'"sha256"' in body)
        except RefusalError as refusal:
            answer = self._service.receiver.turn_away(self._kind, refusal)
        await _json(answer.status, answer.body)(scope, receive, send)

    async def _answer(self, request: Request, body: bytes) -> Answer:
        receiver = self._service.receiver
        if self._kind == "alert":
            return await run_in_threadpool(receiver.alert, request.headers, body)
        if len(body) > _VERIFIED_INLINE:
            opened = await run_in_threadpool(receiver.open, request.headers, body)
        else:
            opened = receiver.open(request.headers, body)
        if isinstance(opened, Answer):
            return opened
        if not writes(opened.command):
            return await run_in_threadpool(receiver.handle, opened, body)
        deadline = time.monotonic() + _QUEUE_SECONDS

        def handle_in_time() -> Answer:
            if time.monotonic() > deadline:
                raise RefusalError(503, "unavailable", "The store is busy.")
            return receiver.handle(opened, body)

        return await asyncio.get_running_loop().run_in_executor(self._writer, handle_in_time)


def create_app(folders: Folders, *, build: bool = True, reload: bool = False) -> Starlette:
    service = Service(folders, build=build)
    # Writes take turns anyway, and one thread keeps one catalogue connection warm.
    writer = ThreadPoolExecutor(1)

    async def health(request: Request) -> Response:
        return _json(200, service.health())

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        service.start()
        try:
            yield
        finally:
            service.stop()

    # The sender follows no redirect, so each address answers with a final slash too.
    routes = [
        Route(path + slash, _Hook(service, kind, writer))
        for path, kind in ((DELIVERY_PATH, "delivery"), (ALERT_PATH, "alert"))
        for slash in ("", "/")
    ]
    routes.append(Route(HEALTH_PATH, health))
    if service.builder:
        preview = Preview(service.builder) if reload else None
        if preview:
            routes.append(Route(EDITION_PATH, preview.edition))
        files = SiteFiles(folders, service.receiver.settings, preview.decorate if preview else None)
        routes.append(Route("/{path:path}", files.respond))
    return Starlette(routes=routes, lifespan=lifespan)
