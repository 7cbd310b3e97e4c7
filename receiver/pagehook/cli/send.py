import sys
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import click

from pagehook.cli.client import NO_ANSWER, SigningClient, envelope, webhook_url
from pagehook.cli.options import SiteProblem, WrongSetup, echo_line, port_option, site_option
from pagehook.cli.samples import sample_article
from pagehook.project.documents import Document, decode_document
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError
from pagehook.project.secrets import DELIVERY_SECRET, create_env_file, read_secret
from pagehook.project.settings import Settings, load_settings


@click.command("send")
@site_option
@click.argument("what", default="article", metavar="[ping|article|unpublish|FILE]")
@port_option
@click.option("--url", help="A receiver elsewhere.")
def command(folders: Folders, what: str, port: int | None, url: str | None) -> None:
    """Sign and post a ping, the sample article, its takedown, or a JSON file.

    A file holds a whole delivery, such as one in private/refused/, or just an article.
    """
    settings = load_settings(folders)
    body = _body(what, settings)
    if not read_secret(folders, DELIVERY_SECRET) and create_env_file(folders):
        click.echo("Wrote a random secret to .env.", err=True)
    secret = read_secret(folders, DELIVERY_SECRET)
    if not secret:
        raise WrongSetup(f"{DELIVERY_SECRET} is not set. Put it in {folders.env}.")
    client = SigningClient(webhook_url(folders, url, port), secret)
    try:
        response = client.post(body)
    except NO_ANSWER as error:
        hint = "Is `pagehook serve` running?"
        raise SiteProblem(f"No answer from {client.url}: {error}. {hint}") from None
    echo_line(f"{response.status_code} {response.text}")
    if response.is_success and body["event"] in ("article.published", "article.updated"):
        page = (url := response.json().get("url")) and (urlsplit(url).path or "/")
        unreachable = "It is stored, but has no page: its path is outside proxied_paths."
        is_held = settings.review and response.json().get("urls") == []
        where = "Once approved with `pagehook review`" if is_held else "The page"
        click.echo(f"{where}: {urljoin(client.url, page)}" if page else unreachable)
    sys.exit(0 if response.is_success else 1)


def _body(what: str, settings: Settings) -> Document:
    if what == "ping":
        return envelope(settings, "ping")
    if what in ("article", "unpublish"):
        event = "article.published" if what == "article" else "article.unpublished"
        return envelope(settings, event, article=sample_article())
    try:
        document = decode_document(Path(what).read_bytes())
    except OSError as error:
        hint = "Send ping, article, unpublish or a file."
        raise WrongSetup(f"{what}: {error.strerror}. {hint}") from None
    except ContentError as error:
        raise WrongSetup(str(error.problem(what))) from None
    if "event" in document or "article" in document:
        return envelope(settings, "article.published") | document
    return envelope(settings, "article.published", article=document)
