"""Which secrets a site needs."""

from pagehook.project.folders import Folders
from pagehook.project.secrets import DELIVERY_SECRET, read_secret
from pagehook.project.senders import GhostSettings, content_key_of, secret_of
from pagehook.project.settings import Settings


def uses_autopseo(folders: Folders, settings: Settings) -> bool:
    """A site with other senders does only if it has the secret, or has heard from AutoPSEO."""
    if not settings.senders or read_secret(folders, DELIVERY_SECRET):
        return True
    return folders.property_id.exists()


def needed_secrets(folders: Folders, settings: Settings) -> list[str]:
    """Ghost can do without webhooks, if its Content API can be read."""
    return [
        *([DELIVERY_SECRET] if uses_autopseo(folders, settings) else []),
        *(
            secret_of(name)
            for name, given in settings.senders.items()
            if not (isinstance(given, GhostSettings) and read_secret(folders, content_key_of(name)))
        ),
    ]
