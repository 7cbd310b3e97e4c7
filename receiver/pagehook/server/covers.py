"""Copying covers and other files from their senders to content/media/, behind the pages."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple

from pagehook.content.model.cards import ArticleCard, HeldCard
from pagehook.content.model.remote_files import REMOTE_IMAGES
from pagehook.content.store import Store
from pagehook.project import limits
from pagehook.project.current_settings import CurrentSettings
from pagehook.project.journal import Entry, Journal
from pagehook.project.problems import ContentError
from pagehook.project.settings import Settings
from pagehook.system.tasks import Backlog

if TYPE_CHECKING:
    import httpx2

log = logging.getLogger("pagehook")

DOWNLOAD_SECONDS = 30
_REDIRECTS = 3


def download(
    url: str,
    origins: list[str],
    seconds: float = DOWNLOAD_SECONDS,
    *,
    most: int = limits.IMAGE_BYTES,
    setting: str = "cover_origins",
) -> bytes:
    import httpx2

    deadline = time.monotonic() + seconds
    try:
        allowed = {(o.scheme, o.host, o.port) for o in map(httpx2.URL, origins)}
        target = httpx2.URL(url)
        for _ in range(1 + _REDIRECTS):
            if (target.scheme, target.host, target.port) not in allowed:
                origin = f"{target.scheme}://{target.netloc.decode()}"
                raise ContentError(f"{origin} is not among the {setting} in pagehook.toml")
            with _client().stream("GET", target, timeout=seconds) as response:
                if response.has_redirect_location:
                    target = target.join(response.headers["location"])
                    continue
                if response.status_code != 200:
                    raise ContentError(f"its host answered {response.status_code}")
                data = bytearray()
                for chunk in response.iter_raw():  # raw, so that no small body inflates
                    data += chunk
                    if len(data) > most:
                        raise ContentError(f"it is larger than {most // limits.MIB} MiB")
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
    sender: str
    files: dict[str, str]  # the URL of each, by its name among the site's media
    origins: list[str]


def _download_for(store: Store, settings: Settings, source: str) -> _Download | None:
    card = store.catalogue.card(source)
    card = card.article if isinstance(card, HeldCard) else card  # its link may not last
    if not isinstance(card, ArticleCard):
        return None
    if card.remote_files:
        given = settings.senders.get(card.sender)
        origins = given.all_origins() if given else []
        return _Download(card.id, card.path, card.sender, card.remote_files, origins)
    files = {card.cover.media: card.cover.url} if card.cover else {}
    return _Download(card.id, card.path, "", files, settings.cover_origins) if files else None


def _copy_all(
    store: Store,
    wanted: _Download,
    before_cover: Callable[[bytes], None],
    after: Callable[[], None],
) -> None:
    """One that fails stops no other."""
    faults = []
    for name, url in wanted.files.items():
        store.catalogue.database.follow()
        if store.catalogue.named(f"media:{name}"):
            continue  # another article may have the same one
        try:
            file, data = _remote_file(wanted, name) if wanted.sender else _cover(wanted, name)
        except ContentError as error:
            faults.append(f"{url[:200]}: {error}" if wanted.sender else str(error))
            continue
        if not wanted.sender:
            before_cover(data)
        store.folders.require_content()
        store.write(file, data)
        after()
    if faults:
        raise ContentError("; ".join(faults[:3]))


def _cover(wanted: _Download, name: str) -> tuple[str, bytes]:
    from pagehook.content.formats.images import extension_of

    if not name or name.startswith("/"):
        raise ContentError("its sha256 is not 64 hex digits")
    data = download(wanted.files[name], wanted.origins)
    if sha256(data).hexdigest() != name:
        raise ContentError("its SHA-256 is not the one that was delivered")
    return f"media/{name}.{extension_of(data)}", data


def _remote_file(wanted: _Download, path: str) -> tuple[str, bytes]:
    from pagehook.content.formats.images import extension_of

    fetch = partial(download, wanted.files[path], wanted.origins)
    setting = f"origins of [senders.{wanted.sender}]"
    if path.rpartition(".")[2] in REMOTE_IMAGES:
        extension_of(data := fetch(setting=setting))
    else:
        data = fetch(10 * DOWNLOAD_SECONDS, most=limits.REMOTE_FILE_BYTES, setting=setting)
    return path[1:], data


def copy_missing(store: Store, settings: Settings, sender: str) -> list[str]:
    """Now, for one sender's articles. The result is what failed."""

    def copy(source: str) -> str:
        wanted = _download_for(store, settings, source)
        try:
            if wanted and wanted.sender == sender:
                _copy_all(store, wanted, lambda image: None, lambda: None)
        except ContentError as error:
            return f"content/{source}: {error}"
        return ""

    with ThreadPoolExecutor(CoverFetcher.at_once) as pool:
        sources = sorted(set(store.catalogue.lacking("cover:", "media:")))
        return [fault for fault in pool.map(copy, sources) if fault]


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
        self._current = settings.get()
        self.before_storing: Callable[[bytes], None] = lambda image: None

    def wanted(self) -> list[str]:
        self._current = self._settings.get()
        self._store.catalogue.database.follow()
        return self._store.catalogue.lacking("cover:", "media:")

    def version_of(self, source: str) -> _Download | None:
        return _download_for(self._store, self._current, source)

    def work_on(self, source: str, wanted: _Download) -> None:
        _copy_all(self._store, wanted, self.before_storing, self._on_copied)

    def ended(self, wanted: _Download, reason: str, *, is_news: bool) -> None:
        if not is_news:
            return
        outcome = "failed" if reason else "copied"
        entry = Entry("cover", outcome, article=wanted.article, path=wanted.path, detail=reason)
        Journal(self._store.folders).add(entry)
        level = logging.WARNING if reason else logging.INFO
        log.log(level, "%s", entry.summary(), extra={"fields": entry})
