"""Posting to a receiver as a sender does."""

import uuid
from urllib.parse import urlsplit

import httpx2
import msgspec

from pagehook.project.documents import Document
from pagehook.project.folders import Folders
from pagehook.project.problems import SetupError
from pagehook.project.routes import DEFAULT_PORT
from pagehook.project.settings import Settings
from pagehook.senders.events import RefusalError, Sender
from pagehook.system.clock import now

NO_ANSWER = (httpx2.HTTPError, httpx2.InvalidURL)
_ANSWER_SECONDS = 10


def webhook_url(folders: Folders, url: str | None, port: int | None, path: str) -> str:
    if url is None:
        url = f"http://127.0.0.1:{port or DEFAULT_PORT}"
        if port is None and folders.local_url.is_file():
            url = folders.local_url.read_text() or url
    url = url if "://" in url else f"https://{url}"
    return url if urlsplit(url).path.strip("/") else url.rstrip("/") + path


def envelope(settings: Settings, event: str, **payload: object) -> Document:
    site = {"propertyId": "local", "domain": urlsplit(settings.base_url).hostname}
    head = {"id": str(uuid.uuid4()), "event": event, "occurredAt": now(), "site": site}
    return head | {"sender": "pagehook"} | payload


class SigningClient:
    def __init__(self, url: str, sender: Sender, secret: str) -> None:
        self.url = url
        self._sign = sender.sign
        self._secret = secret
        is_local = urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1")
        self._client = httpx2.Client(timeout=_ANSWER_SECONDS, trust_env=not is_local)

    def post(self, body: Document | bytes) -> httpx2.Response:
        data = body if isinstance(body, bytes) else msgspec.json.encode(body)
        try:
            headers = self._sign(self._secret, data) | {"content-type": "application/json"}
        except RefusalError as error:
            raise SetupError(str(error)) from None
        return self._client.post(self.url, content=data, headers=headers)
