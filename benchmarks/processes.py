"""Timing commands, and talking to running servers."""

import http.client
import json
import os
import socket
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks.corpus import SECRET
from pagehook.project.documents import Document
from pagehook.project.routes import DELIVERY_PATH
from pagehook.senders.autopseo import signatures
from pagehook.system.clock import now

PAGEHOOK = str(Path(sys.executable).with_name("pagehook"))
MIB = 1024 * 1024


def timed(command: Sequence[str], folder: Path, *, check: bool = True) -> float:
    os.sync()  # so that no run pays for the writes of the one before
    started = time.perf_counter()
    subprocess.run(command, cwd=folder, check=check, capture_output=True)
    return time.perf_counter() - started


def memory_of(pid: int) -> float:
    """MiB for a process and its children together, counting shared pages once."""
    total = 0
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total / MIB


def peak_memory(command: Sequence[str], folder: Path) -> float:
    """Sampling slows a program, so memory gets a run of its own."""
    peak = 0.0
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, memory_of(process.pid))
            time.sleep(0.03)
    return peak


def wait_for(check: Callable[[], object], pause: float = 0.001, seconds: float = 600) -> None:
    deadline = time.monotonic() + seconds
    while not check():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(pause)


def signed(event: str, **payload: object) -> tuple[bytes, dict[str, str]]:
    head = {"id": str(uuid.uuid4()), "event": event, "occurredAt": now()}
    body, timestamp = json.dumps(head | payload).encode(), str(int(time.time()))
    return body, {
        signatures.TIMESTAMP_HEADER: timestamp,
        signatures.SIGNATURE_HEADER: signatures.sign_delivery(SECRET, timestamp, body),
    }


class Client:
    """The standard library's, because it leaves the most CPU to the server under test."""

    def __init__(self, port: int) -> None:
        self.port = port
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)

    def request(
        self, path: str, body: bytes | None = None, headers: dict[str, str] | None = None
    ) -> tuple[int, bytes]:
        try:
            self._connection.request("POST" if body else "GET", path, body, headers or {})
            response = self._connection.getresponse()
            return response.status, response.read()
        except ConnectionError:  # not listening yet, or it closed an idle connection
            self._connection.close()
            return 0, b""

    def send(self, event: str, **payload: object) -> Document:
        status, answer = self.request(DELIVERY_PATH, *signed(event, **payload))
        if status != 200:
            raise RuntimeError(f"{event}: {status} {answer!r}")
        document: Document = json.loads(answer)
        return document

    def wait_until_idle(self, pause: float = 0.01) -> None:
        wait_for(lambda: b'"build":{"state":"ok"' in self.request("/healthz")[1], pause)


@contextmanager
def serving(root: Path, *options: str) -> Iterator[tuple[Client, int]]:
    """A client of `pagehook serve` once that has built the site, and the server's process id."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [PAGEHOOK, "serve", "--port", str(port), "--log-format", "json", *options]
    with (
        (root / "serve.log").open("w") as log,
        subprocess.Popen(command, cwd=root, stderr=log) as server,
    ):
        try:
            client = Client(port)
            client.wait_until_idle()
            time.sleep(2)  # the watcher's first scan
            client.wait_until_idle()
            yield client, server.pid
        finally:
            server.terminate()
