"""The two signature schemes. Neither ever stands in for the other."""

import hmac
import re
import time
from collections.abc import Mapping

from pagehook.project.secrets import ALERT_SECRET, DELIVERY_SECRET
from pagehook.senders.events import Post, forged, is_same

SIGNATURE_HEADER = "x-autopseo-signature"
TIMESTAMP_HEADER = "x-autopseo-timestamp"
TOLERANCE_SECONDS = 300


def looks_signed(headers: Mapping[str, str]) -> bool:
    signature = headers.get(SIGNATURE_HEADER, "").strip()
    return bool(re.fullmatch("sha256=[0-9a-f]{64}", signature, re.IGNORECASE))


def sign(secret: str, message: bytes) -> str:
    return "sha256=" + hmac.new(secret.encode(), message, "sha256").hexdigest()


def sign_delivery(secret: str, timestamp: str, body: bytes) -> str:
    return sign(secret, f"{timestamp}.".encode() + body)


def headers_for(secret: str, body: bytes) -> dict[str, str]:
    timestamp = str(int(time.time()))
    return {TIMESTAMP_HEADER: timestamp, SIGNATURE_HEADER: sign_delivery(secret, timestamp, body)}


def verify_delivery(post: Post) -> None:
    secret, timestamp = post.secret(DELIVERY_SECRET), post.headers.get(TIMESTAMP_HEADER, "")
    if not re.fullmatch("[0-9]{1,15}", timestamp):
        raise forged("the X-AutoPSEO-Timestamp header should be Unix seconds")
    _compare(post, sign_delivery(secret, timestamp, post.body), DELIVERY_SECRET)
    if (skew := abs(post.arrived - int(timestamp))) > TOLERANCE_SECONDS:
        raise forged(f"the timestamp is {skew:.0f} s from this receiver's clock")


def verify_alert(post: Post) -> None:
    _compare(post, sign(post.secret(ALERT_SECRET), post.body), ALERT_SECRET)


def _compare(post: Post, expected: str, secret_name: str) -> None:
    if not (given := post.headers.get(SIGNATURE_HEADER)):
        raise forged("the X-AutoPSEO-Signature header is missing")
    if not is_same(given.strip().lower(), expected):
        raise forged(f"the signature was not made with this receiver's {secret_name}")
