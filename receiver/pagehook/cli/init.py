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

Then bring in your own articles:
  Markdown             Make content/pages/, and save it there.
  Hugo or Jekyll       pagehook import ../old-site
  Ghost, or any JSON   Add [senders.NAME] to pagehook.toml; it posts to /hooks/NAME.
  AutoPSEO             Give it https://<your receiver>{path}, and put
                       its signing secret in .env as AUTOPSEO_SECRET.

docs/getting-started.md has each step. `pagehook doctor` checks the result."""


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--base-url", required=True, metavar="URL", help="Such as https://example.com")
@click.option("--title", default="", help="The site's name [default: its host name]")
def command(folder: Path, base_url: str, title: str) -> None:
    """Start an empty site in DIR."""
    create_site(Folders(folder), base_url, title)
    click.echo(_NEXT_STEPS.format(folder=folder, path=DELIVERY_PATH))
