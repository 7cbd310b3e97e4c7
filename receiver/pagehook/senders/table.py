"""Every sender of a site. A new kind is a module with a `sender`, and a line in `_configured`."""

from pagehook.project.senders import GhostSettings, SenderSettings
from pagehook.project.settings import Settings
from pagehook.senders.autopseo import alerts, commands
from pagehook.senders.events import Sender

BUILT_IN = {"delivery": commands.SENDER, "alert": alerts.SENDER}


def _configured(name: str, given: SenderSettings) -> Sender:
    """Imports are local, so that a site pays only for the kinds that it has."""
    if isinstance(given, GhostSettings):
        from pagehook.senders.ghost.webhooks import sender as ghost_sender

        return ghost_sender(name, given)
    from pagehook.senders.plain_json.webhooks import sender as json_sender

    return json_sender(name, given)


def senders_of(settings: Settings) -> dict[str, Sender]:
    """The journal lists strangers under these names."""
    return BUILT_IN | {name: _configured(name, given) for name, given in settings.senders.items()}
