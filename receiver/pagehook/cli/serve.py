import asyncio
import logging
import socket
import sys
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import click
import uvicorn
from starlette.applications import Starlette

from pagehook.cli.options import WrongSetup, site_option
from pagehook.project.expectations import uses_autopseo
from pagehook.project.folders import Folders
from pagehook.project.routes import DEFAULT_PORT, DELIVERY_PATH, DESK_PORT, JOIN_PATH, announce
from pagehook.project.settings import load_settings
from pagehook.server.app import create_app
from pagehook.server.logs import configure_logging
from pagehook.server.service import Service
from pagehook.server.upgrades import BUILDER_MODULES, restart, take_handover
from pagehook.system.files import replace_file
from pagehook.system.users import user_name

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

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
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=DEFAULT_PORT,
    show_default=True,
    envvar="PORT",
    show_envvar=True,
)
@click.option("--bind", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--no-build", is_flag=True, help="Run the receiver alone.")
@click.option(
    "--reload",
    is_flag=True,
    help="Preview, with drafts: the browser follows edits. Nothing is sent.",
)
@click.option("--desk", is_flag=True, help=f"Run the editors' desk too, on port {DESK_PORT}.")
@click.option("--desk-port", type=click.IntRange(0, 65535), help="The same, on this port.")
@click.option("--desk-bind", default="127.0.0.1", show_default=True, help="The desk's address.")
@click.option("--log-format", type=click.Choice(["plain", "json"]), default="plain")
def command(
    folders: Folders,
    port: int,
    bind: str,
    no_build: bool,
    reload: bool,
    desk: bool,
    desk_port: int | None,
    desk_bind: str,
    log_format: str,
) -> None:
    """Receive deliveries, rebuild on every change and serve the site."""
    settings = load_settings(folders)
    folders.require_content()
    inherited = take_handover(*([] if no_build else BUILDER_MODULES))
    configure_logging(log_format)
    listener = socket.socket(fileno=int(inherited)) if inherited else _listen(bind, port)
    listener.set_inheritable(False)
    url = _url_of(listener)
    paths = [DELIVERY_PATH] if uses_autopseo(folders, settings) else []
    paths += [f"/hooks/{name}" for name in settings.senders]
    site = "" if no_build else f"; the site is at {url}{settings.href('')}"
    site += ". This is a preview: it does not deploy, back up or notify" if reload else ""
    logging.getLogger("pagehook").info(
        "Receiving at %s%s", ", ".join(url + path for path in paths), site
    )

    def stop_for_upgrade() -> None:
        server.is_upgraded = server.should_exit = True

    service = Service(folders, build=not no_build, preview=reload, on_upgraded=stop_for_upgrade)
    if desk or desk_port is not None:
        number = DESK_PORT if desk_port is None else desk_port
        if number == listener.getsockname()[1]:
            raise WrongSetup("The desk needs a port of its own. Give another --desk-port.")
        _add_desk(service, _listen(desk_bind, number, "--desk-port"), log_format)
    server = _Server(_config(create_app(service)))
    with suppress(KeyboardInterrupt), announce(folders, url, is_preview=reload):
        server.run([listener.dup()])  # it closes its own; new requests queue on ours meanwhile
        if server.is_upgraded:
            listener.set_inheritable(True)
            restart(str(listener.fileno()))


def _add_desk(service: Service, listener: socket.socket, log_format: str) -> None:
    from pagehook.admin.access import Passes
    from pagehook.server.companion import Companion

    folders, url = service.receiver.folders, _url_of(listener)
    service.add(Companion(partial(_serve_desk, folders, listener, log_format), service))
    with suppress(OSError):
        replace_file(str(folders.desk_url), url.encode())
    url = service.receiver.settings.get().desk_url or url
    logging.getLogger("pagehook").info(
        "The desk is at %s; `pagehook desk invite NAME` lets someone in", url
    )
    # Never into a log, where others may read it.
    if sys.stdout.isatty() and (token := Passes(folders).invite_first(user_name())):
        click.echo(f"\n  Sign in to the desk: {url}{JOIN_PATH}{token}\n")


def _serve_desk(
    folders: Folders, listener: socket.socket, log_format: str, connection: "Connection"
) -> None:
    from pagehook.desk.app import desk_app
    from pagehook.server.companion import RemoteService

    configure_logging(log_format)
    uvicorn.Server(_config(desk_app(folders, RemoteService(connection)))).run([listener])


def _config(app: Starlette) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )


def _url_of(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def _listen(bind: str, port: int, option: str = "--port") -> socket.socket:
    family = socket.AF_INET6 if ":" in bind else socket.AF_INET
    try:
        return socket.create_server((bind, port), family=family, backlog=1024)
    except OSError as error:
        raise WrongSetup(
            f"Cannot listen on {bind}:{port}: {error}. Try another {option}."
        ) from None
