import asyncio
import logging
import socket
from contextlib import suppress

import click
import uvicorn

from pagehook.cli.options import WrongSetup, site_option
from pagehook.project.folders import Folders
from pagehook.project.routes import DEFAULT_PORT, DELIVERY_PATH, announce
from pagehook.project.settings import load_settings
from pagehook.server.app import create_app
from pagehook.server.logs import configure_logging
from pagehook.server.upgrades import BUILDER_MODULES, restart, take_handover

_SHUTDOWN_SECONDS = 10  # as long as the platform waits for an answer
# A proxy that reuses a connection just as we close it answers 502. Caddy keeps one for 120 s.
_KEEP_ALIVE_SECONDS = 180
_DRAIN_SECONDS = 1


class _Server(uvicorn.Server):
    is_upgraded = False

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        if self.is_upgraded:
            # uvicorn would drop a connection that it has taken, but not yet read a request from.
            for listener in self.servers:
                listener.close()
            for copy in sockets or []:
                copy.close()
            await asyncio.sleep(_DRAIN_SECONDS)
        await super().shutdown(sockets)


@click.command("serve")
@site_option
@click.option("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True)
@click.option("--bind", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--no-build", is_flag=True, help="Run the receiver alone.")
@click.option(
    "--reload",
    is_flag=True,
    help="Preview, with drafts: the browser follows edits. Nothing is sent.",
)
@click.option("--log-format", type=click.Choice(["plain", "json"]), default="plain")
def command(
    folders: Folders, port: int, bind: str, no_build: bool, reload: bool, log_format: str
) -> None:
    """Receive deliveries, rebuild on every change and serve the site."""
    settings = load_settings(folders)
    folders.require_content()
    inherited = take_handover(*([] if no_build else BUILDER_MODULES))
    configure_logging(log_format)
    listener = socket.socket(fileno=int(inherited)) if inherited else _listen(bind, port)
    listener.set_inheritable(False)
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(bind, bind)
    url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    site = "" if no_build else f"; the site is at {url}{settings.href('')}"
    site += ". This is a preview: it does not deploy, back up or notify" if reload else ""
    logging.getLogger("pagehook").info("Receiving at %s%s%s", url, DELIVERY_PATH, site)

    def stop_for_upgrade() -> None:
        server.is_upgraded = server.should_exit = True

    config = uvicorn.Config(
        create_app(folders, build=not no_build, reload=reload, on_upgraded=stop_for_upgrade),
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    server = _Server(config)
    with suppress(KeyboardInterrupt), announce(folders, url, is_preview=reload):
        server.run([listener.dup()])  # it closes its own; new requests queue on ours meanwhile
        if server.is_upgraded:
            listener.set_inheritable(True)
            restart(str(listener.fileno()))


def _listen(bind: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in bind else socket.AF_INET
    try:
        return socket.create_server((bind, port), family=family, backlog=1024)
    except OSError as error:
        raise WrongSetup(f"Cannot listen on {bind}:{port}: {error}. Try another --port.") from None
