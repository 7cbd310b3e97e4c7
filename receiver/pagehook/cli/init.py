from pathlib import Path

import click

from pagehook.admin.new_site import create_site
from pagehook.project.folders import Folders
from pagehook.project.routes import DELIVERY_PATH

_NEXT_STEPS = """\
Created a site in {folder}.

See it work, with no account:
  cd {folder}
  pagehook serve
  pagehook send article      (in another terminal)

Connect AutoPSEO:
  1. Put `pagehook serve` behind HTTPS on a public host name.
  2. On the property's Content page, under "Where articles are published", enter
       Webhook address on your site:  https://<that host>{path}
       Your site's address:           {base_url}
  3. Choose "Save and send a test". This first ping fails: you have no secret yet.
  4. Copy the "Signing secret" into .env as AUTOPSEO_SECRET. No restart is needed.
  5. Choose "Send a test". Every command should show as Connected.

For Ghost, or anything else that can POST, add a [senders.NAME] table to pagehook.toml."""


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--base-url", required=True, metavar="URL", help="Such as https://example.com")
@click.option("--title", default="", help="The site's name [default: its host name]")
def command(folder: Path, base_url: str, title: str) -> None:
    """Start an empty site in DIR."""
    settings = create_site(Folders(folder), base_url, title)
    click.echo(_NEXT_STEPS.format(folder=folder, path=DELIVERY_PATH, base_url=settings.base_url))
