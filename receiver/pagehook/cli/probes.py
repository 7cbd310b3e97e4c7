"""Trying a receiver from outside, as its senders would."""

import ipaddress
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from email.utils import parsedate_to_datetime
from urllib.parse import urljoin, urlsplit

import httpx2

from pagehook.admin.diagnosis import PASTE_SECRET, Finding
from pagehook.cli.client import NO_ANSWER, SigningClient, envelope
from pagehook.cli.samples import command_samples
from pagehook.project import limits
from pagehook.project.documents import Document, decode_document
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError, SetupError
from pagehook.project.routes import DELIVERY_PATH
from pagehook.project.secrets import read_secret
from pagehook.project.senders import GhostSettings, content_key_of
from pagehook.project.settings import Settings
from pagehook.senders.events import Sender
from pagehook.senders.ghost.content_api import ContentApi, ListingError
from pagehook.senders.items import PING

_SKEW_SECONDS = 60
_START = "Start `pagehook serve`, or check the address, its DNS and its certificate"
_SET_CLOCK = "Set the clock that is wrong: timedatectl set-ntp true"


def check_address(url: str) -> Iterator[Finding]:
    host = urlsplit(url).hostname or ""
    is_public = "." in host and not host.endswith((".local", ".internal", ".localhost"))
    with suppress(ValueError):
        is_public = not ipaddress.ip_address(host)
    if not (is_public and url.startswith("https://")):
        detail = "AutoPSEO takes only HTTPS on a public host name"
        yield Finding("warning", "address", detail, "Put a proxy in front; see docs/hosting.md")


def check_receiver(client: SigningClient, settings: Settings) -> Iterator[Finding]:
    try:
        response = client.post(envelope(settings, "ping"))
        yield (ping := _judge_ping(client.url, response))
        if not ping.is_failing:
            yield from _check_clock(response)
            for command, sample in command_samples().items():
                yield _test(client, settings, command, sample)
            yield _check_body_limit(client, settings)
    except NO_ANSWER as error:
        yield Finding("failed", "receiver", f"no answer from {client.url}: {error}", _START)


def check_sender(client: SigningClient, sender: Sender) -> Iterator[Finding]:
    check = f"{sender.name}: ping"
    try:
        response = client.post(PING)
    except NO_ANSWER as error:
        yield Finding("failed", check, f"no answer from {client.url}: {error}", _START)
    except SetupError as error:
        yield Finding("failed", check, str(error), f"Mend {sender.secret} in .env")
    else:
        answer = _answer(response)
        detail = _with_details(f"{client.url} answered {response.status_code}", answer)
        if answer.get("sender") == sender.name:
            yield Finding("ok", check, client.url)
        elif answer.get("error") in ("bad_signature", "no_secret"):
            yield Finding(
                "failed",
                check,
                detail,
                f"Give the receiver this {sender.secret}, and a right clock",
            )
        else:
            yield Finding(
                "failed", check, detail, f"Proxy {sender.path} to `pagehook serve`, with no login"
            )


def check_content_apis(folders: Folders, settings: Settings) -> Iterator[Finding]:
    for name, given in settings.senders.items():
        if not isinstance(given, GhostSettings):
            continue
        check, fix = (
            f"{name}: sync",
            f"Put the integration's Content API key in .env as {content_key_of(name)}",
        )
        if not (key := read_secret(folders, content_key_of(name))):
            yield Finding("warning", check, "without a key, a lost webhook is never made good", fix)
            continue
        try:
            with closing(ContentApi(given.origin, key)) as api:
                next(api.listing("posts", per_request=1))
            yield Finding("ok", check, given.origin)
        except ListingError as error:
            yield Finding("failed", check, str(error), f"Check its origin. {fix}")


def _answer(response: httpx2.Response) -> Document:
    try:
        return decode_document(response.content)
    except ContentError:
        return {}


def _with_details(head: object, answer: Document) -> str:
    return " ".join(map(str, [head, *(answer.get("details") or [])]))


def _judge_ping(url: str, response: httpx2.Response) -> Finding:
    answer = _answer(response)
    detail = _with_details(f"{url} answered {response.status_code}", answer)
    if response.is_success and "autopseo" in answer:
        return Finding("ok", "ping", url)
    if response.has_redirect_location:
        final = urljoin(url, response.headers["location"])
        fix = f"AutoPSEO follows no redirect. Give it the final address: {final}"
    elif answer.get("error") == "bad_signature" and "clock" in detail:
        fix = _SET_CLOCK
    elif answer.get("error") in ("bad_signature", "no_secret"):
        fix = f"{PASTE_SECRET}, here and on the receiver. One in the environment beats .env"
    else:
        fix = f"Something else answered. Proxy {DELIVERY_PATH} to `pagehook serve`, with no login"
    return Finding("failed", "ping", detail, fix)


def _check_clock(response: httpx2.Response) -> Iterator[Finding]:
    with suppress(KeyError, ValueError):
        skew = abs(parsedate_to_datetime(response.headers["date"]).timestamp() - time.time())
        if skew > _SKEW_SECONDS:
            detail = f"the receiver's is {skew:.0f} s from ours"
            yield Finding("warning", "clock", detail, _SET_CLOCK)


def _test(client: SigningClient, settings: Settings, command: str, sample: Document) -> Finding:
    response = client.post(envelope(settings, "test", test={"event": command} | sample))
    answer = _answer(response)
    error = answer.get("error")
    if answer.get("test") == command and error not in ("unknown_event", "unavailable"):
        return Finding("ok", command, "connected")
    detail = _with_details(error or response.status_code, answer)
    return Finding("failed", command, detail, "See the receiver's log, and `pagehook status`")


def _check_body_limit(client: SigningClient, settings: Settings) -> Finding:
    """A proxy's own limit would refuse a long article, and a 413 is final."""
    response = client.post(envelope(settings, "ping", padding=" " * 2 * limits.MIB))
    if response.is_success:
        return Finding("ok", "long deliveries", "2 MiB gets through")
    fix = "Raise the proxy's limit; in nginx, client_max_body_size 8m"
    return Finding("failed", "long deliveries", f"2 MiB got {response.status_code}", fix)
