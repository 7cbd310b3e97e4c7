import asyncio
import json
import socket
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx2
import psutil
import pytest

from pagehook.project import limits
from pagehook.server import receiver_app
from support import article, signed

WRONG = "".join(f"{name}: {value}\r\n" for name, value in signed(b"", "whsec_wrong")[0].items())


@pytest.mark.parametrize("headers", ["", WRONG], ids=["unsigned", "wrongly signed"])
def test_many_large_uploads_take_little_memory_and_keep_no_delivery_out(site, serve, headers):
    server = serve(site, "--no-build")
    server.publish(article())
    process, body = psutil.Process(server.process.pid), bytes(limits.BODY_BYTES - 1)
    head = f"POST /hooks/autopseo HTTP/1.1\r\nContent-Length: {len(body) + 1}\r\n{headers}\r\n"
    before = process.memory_info().rss

    def upload(connection):
        connection.sendall(head.encode())
        connection.sendall(body)
        return process.memory_info().rss

    with ExitStack() as stack, ThreadPoolExecutor(120) as pool:
        address = ("127.0.0.1", server.port)
        connections = [stack.enter_context(socket.create_connection(address)) for _ in range(120)]
        uploading = pool.map(upload, connections)
        server.publish(article("small"))
        peak = max(uploading)
        started = time.monotonic()
        server.publish(article("large", body="word " * 400_000))
        print(json.dumps({"MiB": (peak - before) // limits.MIB, "s": time.monotonic() - started}))
        for connection in connections:
            connection.sendall(b"\0")
        for connection in connections:
            assert connection.recv(100).startswith((b"HTTP/1.1 401", b"HTTP/1.1 503"))
            peak = max(peak, process.memory_info().rss)
    assert peak - before < 120 * limits.MIB
    assert server.get("/healthz").json()["status"] == "ok"


def test_refused_bodies_do_not_pile_up_while_the_event_loop_is_busy(site):
    app, body = receiver_app(site.root), bytes(limits.BODY_BYTES)
    headers = signed(b"", "whsec_wrong")[0]

    async def busy_after_sending(count):
        transport = httpx2.ASGITransport(app)
        async with httpx2.AsyncClient(transport=transport, base_url="http://site") as client:
            posts = [
                asyncio.create_task(client.post("/hooks/autopseo", content=body, headers=headers))
                for _ in range(count)
            ]
            await asyncio.sleep(0)
            time.sleep(1)
            return {answer.status_code for answer in await asyncio.gather(*posts)}

    tracemalloc.start()
    try:
        assert asyncio.run(busy_after_sending(40)) == {401}
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 12 * limits.BODY_BYTES
