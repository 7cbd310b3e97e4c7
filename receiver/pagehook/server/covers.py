"""Copying covers from the vendor's host to content/media/, behind the pages."""

import logging
import time
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple

from pagehook.content.model.article import Cover
from pagehook.content.model.cards import ArticleCard, HeldCard
from pagehook.content.store import Store
from pagehook.project import limits
from pagehook.project.journal import Entry, Journal
from pagehook.project.problems import ContentError
from pagehook.project.settings import CurrentSettings
from pagehook.system.tasks import Backlog

if TYPE_CHECKING:
    import httpx2

log = logging.getLogger("pagehook")

DOWNLOAD_SECONDS = 30
_REDIRECTS = 3


def download(url: str, origins: list[str], seconds: float = DOWNLOAD_SECONDS) -> bytes:
    import httpx2

    deadline = time.monotonic() + seconds
    try:
        allowed = {(o.scheme, o.host, o.port) for o in map(httpx2.URL, origins)}
        target = httpx2.URL(url)
        for _ in range(1 + _REDIRECTS):
            if (target.scheme, target.host, target.port) not in allowed:
                origin = f"{target.scheme}://{target.netloc.decode()}"
                raise ContentError(f"{origin} is not among the cover_origins in pagehook.toml")
            with _client().stream("GET", target, timeout=seconds) as response:
                if response.has_redirect_location:
                    target = target.join(response.headers["location"])
                    continue
                if response.status_code != 200:
                    raise ContentError(f"its host answered {response.status_code}")
                data = bytearray()
                for chunk in response.iter_raw():  # raw, so that no small body inflates
                    data += chunk
                    if len(data) > limits.IMAGE_BYTES:
                        raise ContentError(
                            f"it is larger than {limits.IMAGE_BYTES // limits.MIB} MiB"
                        )
                    if time.monotonic() > deadline:
                        raise ContentError(f"it took more than {seconds:g} s")
                return bytes(data)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise ContentError(f"it could not be fetched: {error or type(error).__name__}") from None
    raise ContentError("its host redirects too often")


@cache
def _client() -> "httpx2.Client":
    import httpx2

    return httpx2.Client(headers={"Accept-Encoding": "identity"})


class _Download(NamedTuple):
    article: str
    path: str
    cover: Cover
    origins: list[str]


class CoverFetcher(Backlog[_Download]):
    """What is missing follows from the content, so a restart forgets nothing."""

    title = "Copying covers"
    at_once = 4
    retry_seconds = (2, 6 * 3600)

    def __init__(
        self, store: Store, settings: CurrentSettings, on_copied: Callable[[], None]
    ) -> None:
        super().__init__()
        self._store = store
        self._settings = settings
        self._on_copied = on_copied
        self._origins: list[str] = []
        self.before_storing: Callable[[bytes], None] = lambda image: None

    def wanted(self) -> list[str]:
        self._origins = self._settings.get().cover_origins
        self._store.catalogue.database.follow()
        return self._store.catalogue.lacking("cover:", "media:")

    def version_of(self, source: str) -> _Download | None:
        card = self._store.catalogue.card(source)
        card = card.article if isinstance(card, HeldCard) else card  # its link may not last
        if isinstance(card, ArticleCard) and card.cover:
            return _Download(card.id, card.path, card.cover, self._origins)
        return None

    def work_on(self, source: str, wanted: _Download) -> None:
        from pagehook.content.formats.images import extension_of

        cover, store = wanted.cover, self._store
        store.catalogue.database.follow()
        if store.catalogue.named(f"media:{cover.media}"):
            return  # another article has the same one
        if not cover.media:
            raise ContentError("its sha256 is not 64 hex digits")
        data = download(cover.url, wanted.origins)
        if sha256(data).hexdigest() != cover.media:
            raise ContentError("its SHA-256 is not the one that was delivered")
        extension = extension_of(data)
        self.before_storing(data)
        store.folders.require_content()
        store.write(f"media/{cover.media}.{extension}", data)
        self._on_copied()

    def ended(self, wanted: _Download, reason: str, *, is_news: bool) -> None:
        if not is_news:
            return
        outcome = "failed" if reason else "copied"
        entry = Entry("cover", outcome, article=wanted.article, path=wanted.path, detail=reason)
        Journal(self._store.folders).add(entry)
        level = logging.WARNING if reason else logging.INFO
        log.log(level, "%s", entry.summary(), extra={"fields": entry})
