"""Taking in bodies that are not verified yet. Anyone can send them, so their total is bounded."""

import asyncio
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import IO

from starlette.requests import Request

from pagehook.project import limits
from pagehook.senders.events import RefusalError, Sender

UPLOAD_SECONDS = 12  # a sender itself gives up on a delivery after 10
_MEMORY_BYTES = 16 * limits.MIB  # for all bodies together
_SMALL_BYTES = 64 * 1024  # always in memory: the connection's own buffer is no smaller
_DISK_BYTES = 2048 * limits.MIB  # and never more than is left free beside them


class Upload:
    def __init__(self) -> None:
        self.size = 0
        self.head = bytearray()
        self.rest: IO[bytes] | None = None

    def read(self) -> bytes:
        if self.rest is None:
            return bytes(self.head)
        self.rest.seek(0)
        return bytes(self.head) + self.rest.read()


class Uploads:
    """Nothing waits for room, or slow strangers could keep a genuine delivery out."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder  # not /tmp, which may be memory
        self._in_memory = 0
        self._on_disk = 0

    @asynccontextmanager
    async def taking(self, request: Request, sender: Sender) -> AsyncIterator[Upload]:
        if request.method != "POST":
            raise RefusalError(405, "method_not_allowed", "Send a POST.")
        _check_size(int(request.headers.get("content-length", 0)))
        upload = Upload()
        try:
            await self._receive(request, upload, is_signed=sender.looks_signed(request.headers))
            yield upload
        finally:
            self._in_memory -= len(upload.head)
            self._on_disk -= upload.size - len(upload.head)
            if upload.rest:
                with suppress(OSError):
                    upload.rest.close()

    async def _receive(self, request: Request, upload: Upload, *, is_signed: bool) -> None:
        """An unsigned body is read only so that its sender gets to see the refusal."""
        size, more = 0, True
        with suppress(TimeoutError):
            async with asyncio.timeout(UPLOAD_SECONDS):
                while more and (message := await request.receive())["type"] == "http.request":
                    size += len(message.get("body", b""))
                    _check_size(size)
                    if is_signed:
                        self._keep(upload, message.get("body", b""))
                    more = message.get("more_body", False)
                    del message  # or each waiting upload would hold on to its last chunk
        if more:
            raise RefusalError(503, "incomplete", "The body did not arrive in full.")

    def _keep(self, upload: Upload, chunk: bytes) -> None:
        size = upload.size + len(chunk)
        fits = size <= _SMALL_BYTES or self._in_memory + len(chunk) <= _MEMORY_BYTES
        if fits and upload.rest is None:
            upload.head += chunk
            self._in_memory += len(chunk)
        elif self._spool(upload, chunk):
            self._on_disk += len(chunk)
        else:
            raise RefusalError(503, "busy", "Too many large requests are arriving at once.")
        upload.size = size

    def _spool(self, upload: Upload, chunk: bytes) -> bool:
        with suppress(OSError):
            if self._on_disk + len(chunk) <= min(_DISK_BYTES, shutil.disk_usage(self._folder).free):
                if upload.rest is None:
                    upload.rest = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
                upload.rest.write(chunk)
                upload.rest.flush()
                return True
        return False


def _check_size(size: int) -> None:
    if size > limits.BODY_BYTES:
        raise RefusalError(413, "too_large", f"The limit is {limits.BODY_BYTES:,} bytes.")
