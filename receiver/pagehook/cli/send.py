import os
import sys
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import click
import msgspec

from pagehook.cli.client import NO_ANSWER, SigningClient, envelope, webhook_url
from pagehook.cli.options import SiteProblem, WrongSetup, echo_line, port_option, site_option
from pagehook.cli.samples import sample_article
from pagehook.project.documents import Document, decode_document
from pagehook.project.expectations import uses_autopseo
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError
from pagehook.project.secrets import create_env_file, lacking_secret, read_secret
from pagehook.project.senders import AUTOPSEO
from pagehook.project.settings import Settings, load_settings
from pagehook.senders.events import Sender
from pagehook.senders.items import PING
from pagehook.senders.receiver import sender_of_kept
from pagehook.senders.table import senders_of


@click.command("send")
@site_option
@click.argument("what", default="article", metavar="[ping|article|unpublish|FILE]")
@port_option
@click.option("--url", help="A receiver elsewhere.")
@click.option("--sender", "name", metavar="NAME", help="One of [senders], or autopseo.")
def command(
    folders: Folders, what: str, port: int | None, url: str | None, name: str | None
) -> None:
    """Sign and post a ping, the sample article, its takedown, or a JSON file.

    FILE is what the sender would post, such as a body in private/refused/. For AutoPSEO, an
    article alone will do.
    """
    settings = load_settings(folders)
    sender = _sender(folders, settings, name or sender_of_kept(os.path.abspath(what)))
    body = _own_body(what, sender) if sender.name else _body(what, settings)
    if not (sender.name or read_secret(folders, sender.secret)) and create_env_file(folders):
        click.echo("Wrote a random secret to .env.", err=True)
    if not (secret := read_secret(folders, sender.secret)):
        raise WrongSetup(lacking_secret(sender.secret))
    client = SigningClient(webhook_url(folders, url, port, sender.path), sender, secret)
    try:
        response = client.post(body)
    except NO_ANSWER as error:
        hint = "Is `pagehook serve` running?"
        raise SiteProblem(f"No answer from {client.url}: {error}. {hint}") from None
    echo_line(f"{response.status_code} {response.text}")
    if response.is_success and _is_article(body, response.text):
        answer = response.json()
        page = (url := answer.get("url")) and (urlsplit(url).path or "/")
        unreachable = "It is stored, but has no page: its path is outside proxied_paths."
        is_held = answer.get("outcome") == "held" or (settings.review and answer.get("urls") == [])
        where = "Once approved with `pagehook review`" if is_held else "The page"
        click.echo(f"{where}: {urljoin(client.url, page)}" if page else unreachable)
    sys.exit(0 if response.is_success else 1)


def _is_article(body: Document | bytes, answer: str) -> bool:
    if isinstance(body, bytes):
        return answer.startswith('{"ok":true,"url":')
    return body["event"] in ("article.published", "article.updated")


def _sender(folders: Folders, settings: Settings, name: str) -> Sender:
    """Unless one is named: AutoPSEO, or else the site's only sender."""
    senders = senders_of(settings)
    if name in settings.senders:
        return senders[name]
    if name == AUTOPSEO or (name == "delivery" and uses_autopseo(folders, settings)):
        return senders["delivery"]
    if name == "delivery" and len(settings.senders) == 1:
        return senders[next(iter(settings.senders))]
    raise WrongSetup(f"Give --sender, with one of: {', '.join([*settings.senders, AUTOPSEO])}.")


def _own_body(what: str, sender: Sender) -> bytes:
    if what not in ("ping", "article", "unpublish"):
        return _read(what)
    if sample := PING if what == "ping" else sender.sample(what == "article"):
        return msgspec.json.encode(sample)
    raise WrongSetup(f"[senders.{sender.name}] has a mapping, so send a file with its payload.")


def _read(file: str) -> bytes:
    try:
        return Path(file).read_bytes()
    except OSError as error:
        hint = "Send ping, article, unpublish or a file."
        raise WrongSetup(f"{file}: {error.strerror}. {hint}") from None


def _body(what: str, settings: Settings) -> Document:
    if what == "ping":
        return envelope(settings, "ping")
    if what in ("article", "unpublish"):
        event = "article.published" if what == "article" else "article.unpublished"
        return envelope(settings, event, article=sample_article())
    try:
        document = decode_document(_read(what))
    except ContentError as error:
        raise WrongSetup(str(error.problem(what))) from None
    if "event" in document or "article" in document:
        return envelope(settings, "article.published") | document
    return envelope(settings, "article.published", article=document)
