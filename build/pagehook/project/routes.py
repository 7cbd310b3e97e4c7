"""Where the receiver listens, and how other commands find one that is running."""

import fcntl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from pagehook.project.folders import Folders
from pagehook.system.files import replace_file

DELIVERY_PATH = "/hooks/autopseo"
ALERT_PATH = "/hooks/alerts"
HEALTH_PATH = "/healthz"
DEFAULT_PORT = 8000
DESK_PORT = 8001
JOIN_PATH = "/join/"  # on the desk, before an invitation's token


@contextmanager
def announce(folders: Folders, url: str, *, is_preview: bool) -> Iterator[None]:
    """The file stays for `send` and `doctor`. Its lock says that the address is still ours."""
    with ExitStack() as stack:
        with suppress(OSError):
            if not (is_preview and serving_at(folders)):
                replace_file(str(folders.local_url), url.encode())
            if not is_preview:
                fcntl.flock(stack.enter_context(folders.local_url.open()), fcntl.LOCK_EX)
        yield


def serving_at(folders: Folders) -> str:
    """The address of the running `serve`, which is no preview; "" if there is none."""
    with suppress(OSError), folders.local_url.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return file.read()
    return ""
