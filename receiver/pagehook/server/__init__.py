"""The Starlette app, the live builder and the work that runs behind them."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pagehook.server.embedded import EmbeddedReceiver


def receiver_app(site_folder: str | os.PathLike[str]) -> "EmbeddedReceiver":
    """An ASGI app with the hooks and /healthz. `pagehook build --watch` builds beside it."""
    from pagehook.server.embedded import EmbeddedReceiver  # the builder's processes need no HTTP

    return EmbeddedReceiver(site_folder)
