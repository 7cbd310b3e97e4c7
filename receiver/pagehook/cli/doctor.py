import re
import sys

import click

from pagehook.admin.diagnosis import diagnose
from pagehook.cli.client import SigningClient, webhook_url
from pagehook.cli.options import echo_json, echo_line, json_option, port_option, site_option
from pagehook.cli.probes import check_address, check_content_apis, check_receiver, check_sender
from pagehook.project.expectations import uses_autopseo
from pagehook.project.folders import Folders
from pagehook.project.problems import printable
from pagehook.project.routes import DELIVERY_PATH
from pagehook.project.secrets import read_secret
from pagehook.project.settings import load_settings
from pagehook.senders.table import senders_of

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


@click.command("doctor")
@site_option
@click.argument("url", required=False)
@port_option
@json_option
def command(folders: Folders, url: str | None, port: int | None, as_json: bool) -> None:
    """Check the settings, secrets and permissions, then ping and test the local receiver, or the
    one at URL, as each sender would.
    """
    settings = load_settings(folders)
    findings = list(diagnose(folders, settings))
    if url and uses_autopseo(folders, settings):
        findings += check_address(webhook_url(folders, url, port, DELIVERY_PATH))
    # The address of one hook also says where the others are.
    base = webhook_url(folders, url and re.sub("/hooks/[^/]+/?$", "", url), port, "").rstrip("/")
    for sender in senders_of(settings).values():
        if sender.secret and (secret := read_secret(folders, sender.secret)):
            is_named = url and not (sender.name or "/hooks/" in url)
            target = (
                webhook_url(folders, url, port, sender.path) if is_named else base + sender.path
            )
            client = SigningClient(target, sender, secret)
            findings += (
                check_sender(client, sender) if sender.name else check_receiver(client, settings)
            )
    findings += check_content_apis(folders, settings)
    if as_json:
        echo_json(findings)
    else:
        for finding in findings:
            result = click.style(f"{finding.result:8}", fg=_COLOURS[finding.result])
            click.echo(result + printable(f"{finding.check:20} {finding.detail}".rstrip()))
            if finding.fix:
                echo_line(f"        → {finding.fix}")
    sys.exit(1 if any(finding.is_failing for finding in findings) else 0)
