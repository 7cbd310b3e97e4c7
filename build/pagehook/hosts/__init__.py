"""One module per host, with its redirect and header files and its limits; and deploys."""

from importlib import import_module

from pagehook.content.settings import Settings
from pagehook.hosts.rules import Host


def host_of(settings: Settings) -> Host:
    """A new host is a module here with a `HOST`, and its name in `settings.HostName`."""
    host: Host = import_module(f"{__name__}.{settings.host}").HOST
    return host
