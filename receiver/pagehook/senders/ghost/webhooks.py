"""Ghost's webhooks. None names its event, so the state of the post decides."""

import hmac
import re
import time
from collections.abc import Iterator
from functools import partial

from pagehook.content.changes.articles import Withdraw
from pagehook.content.changes.door import Door, Stamp
from pagehook.project.documents import Document
from pagehook.project.problems import ContentError
from pagehook.project.senders import GhostSettings, id_of, secret_of
from pagehook.senders.events import Answer, Event, Post, Sender, forged, is_same
from pagehook.senders.ghost.posts import change_of, is_public, stamp_of
from pagehook.senders.items import Item, answer_for, ignored, own_ping
from pagehook.system.clock import now
from pagehook.system.digests import digest

_HEADER = "x-ghost-signature"
_SIGNATURE = re.compile(r"\s*sha256=([0-9a-f]{64}),\s*t=([0-9]{1,15})\s*")
_TOLERANCE_SECONDS = 300


def sender(name: str, given: GhostSettings) -> Sender:
    return Sender(
        f"/hooks/{name}",
        lambda headers: bool(_SIGNATURE.fullmatch(headers.get(_HEADER, ""))),
        partial(_verify, secret_of(name)),
        partial(_event_of, name, given),
        secret=secret_of(name),
        name=name,
        sign=_sign,
        sample=partial(_sample, given),
    )


def _mac(secret: str, body: bytes, milliseconds: str) -> str:
    return hmac.new(secret.encode(), body + milliseconds.encode(), "sha256").hexdigest()


def _sign(secret: str, body: bytes) -> dict[str, str]:
    milliseconds = str(time.time_ns() // 1_000_000)
    return {_HEADER: f"sha256={_mac(secret, body, milliseconds)}, t={milliseconds}"}


def _verify(secret_name: str, post: Post) -> None:
    secret = post.secret(secret_name)
    if not (signed := _SIGNATURE.fullmatch(post.headers.get(_HEADER, ""))):
        raise forged("the X-Ghost-Signature header is missing; give the webhook a secret in Ghost")
    if not is_same(signed[1], _mac(secret, post.body, signed[2])):
        raise forged(f"the signature was not made with this receiver's {secret_name}")
    if (skew := abs(post.arrived - int(signed[2]) / 1000)) > _TOLERANCE_SECONDS:
        raise forged(f"the timestamp is {skew:.0f} s from this receiver's clock")


def _event_of(name: str, given: GhostSettings, post: Post) -> Event:
    body, delivery = post.document(), digest(post.body)
    if ping := own_ping(name, body):
        return ping
    kind = next((kind for kind in ("post", "page") if isinstance(body.get(kind), dict)), "")
    sides = (body[kind].get(key) if kind else None for key in ("current", "previous"))
    current, previous = (side if isinstance(side, dict) else {} for side in sides)
    if not (its_id := current.get("id") or previous.get("id")):
        return ignored(name, delivery, "it is about no post or page")
    signed = _SIGNATURE.fullmatch(post.headers.get(_HEADER, ""))
    milliseconds = int(signed[2]) if signed else int(post.arrived * 1000)  # a replay has none
    article_id = id_of(name, str(its_id))

    def items(door: Door) -> Iterator[Item]:
        try:
            if current.get("id"):
                stamp = stamp_of(current, milliseconds)
                change = change_of(
                    name, given, door.settings, current, stamp, is_page=kind == "page"
                )
            else:
                change = Withdraw(article_id, _deleted(previous, milliseconds), sender=name)
            yield Item(article_id, change)
        except ContentError as error:
            yield Item(article_id, None, str(error))

    def respond(door: Door) -> Answer:
        return answer_for(items(door), door)

    command = f"{kind}.{'published' if is_public(current) else 'unpublished'}"
    return Event(command, "write", respond, id=delivery, article=article_id, sender=name)


def _deleted(previous: Document, milliseconds: int) -> Stamp:
    """After all that was ever said of it."""
    return max(stamp_of({}, milliseconds), stamp_of(previous, milliseconds))


def _sample(given: GhostSettings, publishes: bool) -> Document:
    post = {
        "id": "pagehook-sample",
        "url": f"{given.origin}/hello-pagehook/",
        "title": "Hello from Pagehook",
        "html": "<p>This page arrived as a webhook of Ghost's would.</p>",
        "status": "published" if publishes else "draft",
        "visibility": "public",
    }
    return {
        "post": {"current": post | {"updated_at": now(), "published_at": now()}, "previous": {}}
    }
