"""The names and addresses of this machine."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit


def is_this_machine(host: str) -> bool:
    """Any other name may be a stranger's, pointed at this machine."""
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        return f".{name}".endswith(".localhost") or is_loopback(name)
    return False


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        address = ip_address(host)
        return (getattr(address, "ipv4_mapped", None) or address).is_loopback
    return False
