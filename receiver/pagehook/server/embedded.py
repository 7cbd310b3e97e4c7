"""The receiver inside someone else's app, which may run it in several processes."""

import atexit
import fcntl
import os
import threading
from pathlib import Path
from typing import IO

from starlette.types import ASGIApp, Receive, Scope, Send

from pagehook.project.folders import Folders
from pagehook.project.settings import load_settings
from pagehook.server.app import create_app
from pagehook.server.service import Service
from pagehook.system.tasks import Task

_POLL_SECONDS = 1


class _Leadership(Task):
    """Backups, notices, syncs and copies are one process's work, until that ends."""

    title = "Following the other workers"

    def __init__(self, service: Service) -> None:
        super().__init__()
        self._service = service
        self._lock: IO[bytes] | None = None
        self._serial = 0

    def run(self) -> float:
        if self._lock or self._takes_over():
            catalogue = self._service.receiver.store.catalogue
            catalogue.database.follow()
            if (serial := catalogue.database.mending(catalogue.serial)) != self._serial:
                self._serial = serial
                self._service.stored_elsewhere()
        return _POLL_SECONDS

    def _takes_over(self) -> bool:
        file = self._service.receiver.folders.leader_lock
        file.parent.mkdir(exist_ok=True)
        lock = file.open("ab")
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.close()
            return False
        self._lock = lock
        self._service.start_background()
        return True


class EmbeddedReceiver:
    """A mounted app hears of no start-up, so in each process it starts with its first request."""

    def __init__(self, site_folder: str | os.PathLike[str]) -> None:
        self._folders = Folders(Path(site_folder))
        load_settings(self._folders)
        self._folders.require_content()
        self._lock = threading.Lock()
        self._running: tuple[int, ASGIApp, Service] | None = None

    def start(self) -> ASGIApp:
        with self._lock:
            if self._running is None or self._running[0] != os.getpid():
                service = Service(self._folders, build=False, watch=False)
                service.start_receiving(_Leadership(service))
                atexit.register(service.stop)
                self._running = (os.getpid(), create_app(service), service)
            return self._running[1]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.start()
        if scope["type"] != "lifespan":
            return await app(scope, receive, send)
        while (await receive())["type"] == "lifespan.startup":
            await send({"type": "lifespan.startup.complete"})
        if self._running:
            self._running[2].stop()
            self._running = None
        return await send({"type": "lifespan.shutdown.complete"})
