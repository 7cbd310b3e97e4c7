"""One module per host, with its redirect and header files and its limits; and deploys.

A new host is a module here with a `HOST`, and its name in `settings.HostName`.
"""

from functools import cache
from importlib import import_module
from typing import get_args

from pagehook.hosts.rules import HOST_CONFIG, Host
from pagehook.project.addresses import bare, exact_file, page_file, page_files, spelt
from pagehook.project.settings import HostName, Settings

_module = cache(import_module)


def host_of(settings: Settings) -> Host:
    host: Host = _module(f"{__name__}.{settings.host}").HOST
    return host


def stored_page(address: str, settings: Settings) -> str:
    """The name that a page's file has in the output."""
    return host_of(settings).stored(page_file(address))


def stored_pages(address: str, settings: Settings) -> set[str]:
    """The names that it may have at a target, whatever the style was when it was sent."""
    files = (*page_files(address), exact_file(spelt(bare(address), ".html")))
    return set(map(host_of(settings).stored, files))


@cache
def host_files() -> dict[str, Host]:
    """Those of every host, since the site may have had another."""
    hosts = (_module(f"{__name__}.{name}").HOST for name in get_args(HostName))
    return {file: host for host in hosts for file in host.files}


def is_public(file: str) -> bool:
    """False for what is there for the host or for us, and not for readers."""
    if file in host_files() or file.startswith(HOST_CONFIG):
        return False
    return all(part and (part[0] != "." or part == ".well-known") for part in file.split("/"))
