import logging
import socket
from contextlib import suppress

import click
import uvicorn

from pagehook.cli.options import WrongSetup, site_option
from pagehook.content.folders import Folders
from pagehook.content.settings import load_settings
from pagehook.protocol.routes import DEFAULT_PORT, DELIVERY_PATH
from pagehook.server.app import create_app
from pagehook.server.logs import configure_logging

_SHUTDOWN_SECONDS = 10  # as long as the platform waits for an answer


@click.command("serve")
@site_option
@click.option("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True)
@click.option("--bind", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--no-build", is_flag=True, help="Run the receiver alone.")
@click.option("--reload", is_flag=True, help="Refresh the browser and show build errors in it.")
@click.option("--log-format", type=click.Choice(["plain", "json"]), default="plain")
def command(
    folders: Folders, port: int, bind: str, no_build: bool, reload: bool, log_format: str
) -> None:
    """Receive deliveries, rebuild on every change and serve the site."""
    settings = load_settings(folders)
    folders.require_content()
    configure_logging(log_format)
    family = socket.AF_INET6 if ":" in bind else socket.AF_INET
    try:
        listener = socket.create_server((bind, port), family=family, backlog=1024)
    except OSError as error:
        raise WrongSetup(f"Cannot listen on {bind}:{port}: {error}. Try another --port.") from None
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(bind, bind)
    url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    with suppress(OSError):  # lets `send` and `doctor` find us on any port
        folders.private.mkdir(exist_ok=True)
        folders.local_url.write_text(url)
    site = "" if no_build else f"; the site is at {url}{settings.href('')}"
    logging.getLogger("pagehook").info("Receiving at %s%s%s", url, DELIVERY_PATH, site)
    config = uvicorn.Config(
        create_app(folders, build=not no_build, reload=reload),
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
