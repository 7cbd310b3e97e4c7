"""Whether a request comes straight from the person who started us."""

import os
import sys
from contextlib import suppress

from starlette.requests import Request

from pagehook.project.loopback import is_loopback, is_this_machine

_FORWARDED = ("forwarded", "via", "x-forwarded-", "x-real-ip", "x-original-", "cf-", "cdn-loop")


def is_local(request: Request) -> bool:
    """A proxy on this machine connects from here too, so any sign of one counts against it."""
    if request.client is None or not is_loopback(request.client.host):
        return False
    if not is_this_machine(request.headers.get("host", "")):
        return False
    return not (_is_proxied(request) or _is_another_users(request.client.port))


def _is_proxied(request: Request) -> bool:
    headers = request.headers.items()
    # nginx adds no header unless told to. It speaks HTTP/1.0, or else begins like this.
    is_nginx = headers[1:2] in ([("connection", "close")], [("connection", "upgrade")])
    is_old = request.scope["http_version"] == "1.0"
    return is_nginx or is_old or any(name.startswith(_FORWARDED) for name, _ in headers)


def _is_another_users(port: int) -> bool:
    """As a proxy's is, even one that leaves no sign. Only Linux tells whose a socket is."""
    for table in ("tcp", "tcp6") if sys.platform == "linux" else ():
        with suppress(OSError), open(f"/proc/net/{table}") as rows:
            for _, local, _, state, _, _, _, user, *_ in map(str.split, rows):
                if local.endswith(f":{port:04X}") and state == "01":  # established
                    return int(user) != os.getuid()
    return False
