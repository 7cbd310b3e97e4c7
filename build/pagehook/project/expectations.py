"""Which secrets a site needs."""

from pagehook.project.folders import Folders
from pagehook.project.secrets import DELIVERY_SECRET, read_secret
from pagehook.project.senders import GhostSettings, content_key_of, secret_of
from pagehook.project.settings import Settings


def expects_autopseo(folders: Folders) -> bool:
    """The site has its secret, or has heard from it."""
    return bool(read_secret(folders, DELIVERY_SECRET)) or folders.property_id.exists()


def uses_autopseo(folders: Folders, settings: Settings) -> bool:
    """Without another sender, it is the one that commands mean."""
    return not settings.senders or expects_autopseo(folders)


def needed_secrets(folders: Folders, settings: Settings) -> list[str]:
    """Those of [senders]. Ghost can do without webhooks, if its Content API can be read."""
    return [
        secret_of(name)
        for name, given in settings.senders.items()
        if not (isinstance(given, GhostSettings) and read_secret(folders, content_key_of(name)))
    ]
