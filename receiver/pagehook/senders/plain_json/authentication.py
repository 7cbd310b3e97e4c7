"""The ways in which a sender of plain JSON may prove who it is."""

import hmac
import re
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from standardwebhooks import Webhook, WebhookVerificationError
from standardwebhooks.webhooks import EmptyWebhookSecretError

from pagehook.project.senders import JsonSettings
from pagehook.senders.events import Post, RefusalError, Signer, forged, is_same

_LONG_ENOUGH = 27  # characters of base64, with the prefix: 16 bytes


class Scheme(NamedTuple):
    looks_signed: Callable[[Mapping[str, str]], bool]
    verify: Callable[[Post, str], None]  # given the name of the secret
    sign: Signer


def scheme_of(given: JsonSettings) -> Scheme:
    if given.auth == "bearer":
        return Scheme(lambda headers: "authorization" in headers, _verify_bearer, _bearer)
    if given.auth == "hmac-sha256":
        header = given.header.lower()
        verify, sign = partial(_verify_hmac, header), partial(_hmac, header)
        return Scheme(lambda headers: header in headers, verify, sign)
    return Scheme(lambda headers: "webhook-signature" in headers, _verify_standard, _standard)


def _bearer(secret: str, body: bytes) -> dict[str, str]:
    return {"authorization": f"Bearer {secret}"}


def _verify_bearer(post: Post, name: str) -> None:
    secret = post.secret(name)
    scheme, _, token = post.headers.get("authorization", "").strip().partition(" ")
    if scheme.lower() != "bearer":
        raise forged("the Authorization header should be: Bearer <token>")
    if not is_same(token.strip(), secret):
        raise forged(f"the token is not this receiver's {name}")


def _hmac(header: str, secret: str, body: bytes) -> dict[str, str]:
    return {header: hmac.new(secret.encode(), body, "sha256").hexdigest()}


def _verify_hmac(header: str, post: Post, name: str) -> None:
    expected = _hmac(header, post.secret(name), post.body)[header]
    if not (given := post.headers.get(header, "").strip().lower()):
        raise forged(f"the {header} header is missing")
    if not is_same(given.removeprefix("sha256="), expected):
        raise forged(f"the signature was not made with this receiver's {name}")


def _webhook(secret: str) -> Webhook:
    """The library skips what is no base64, and would take such a secret for a much shorter one."""
    is_base64 = re.fullmatch("(?:whsec_)?[A-Za-z0-9+/]+=*", secret)
    with suppress(ValueError, EmptyWebhookSecretError):
        if is_base64 or len(re.findall("[A-Za-z0-9]", secret)) >= _LONG_ENOUGH:
            return Webhook(secret)
    raise RefusalError(503, "no_secret", "A Standard Webhooks secret is whsec_ and then base64.")


def _standard(secret: str, body: bytes) -> dict[str, str]:
    name, moment = f"msg_{uuid.uuid4().hex}", datetime.now(UTC)
    return {
        "webhook-id": name,
        "webhook-timestamp": str(int(moment.timestamp())),
        "webhook-signature": _webhook(secret).sign(name, moment, body),
    }


def _verify_standard(post: Post, name: str) -> None:
    webhook = _webhook(post.secret(name))
    try:
        webhook.verify(post.body, dict(post.headers), json_parse=False)
    except WebhookVerificationError as error:
        raise forged(f"{str(error).lower()} (Standard Webhooks, with {name})") from None
