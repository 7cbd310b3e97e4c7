"""What stays, in the output and at the deploy target, although nothing claims it now."""

from contextlib import suppress
from datetime import datetime
from pathlib import PurePosixPath

from pagehook.content.catalogue import Catalogue
from pagehook.content.model.cards import ArticleCard, MediaCard
from pagehook.content.model.visibility import live_editions
from pagehook.content.sources import read_texts
from pagehook.hosts.rules import ASSETS, is_shared_asset
from pagehook.project.addresses import as_named, bare, bare_address_of_file
from pagehook.project.problems import ContentError
from pagehook.project.settings import Settings
from pagehook.site.disk.records import Records
from pagehook.site.plan.claims import mark_of


class Spared:
    """The last good pages of broken sources, and the styles and images that they need."""

    def __init__(self) -> None:
        self.sources: dict[str, set[str]] = {}  # by mark, each with its languages that must go
        self._covers: set[str] = set()
        self._hidden: set[str] = set()  # addresses, as a translation's may not show its language

    @classmethod
    def of(
        cls, catalogue: Catalogue, records: Records, settings: Settings, now: datetime
    ) -> "Spared":
        spared, withheld, unread = cls(), catalogue.withheld(), b""
        for source in catalogue.broken().keys() | records.failed_sources():
            card, hidden = catalogue.card(source), set(withheld.get(source, ()))
            if isinstance(card, ArticleCard):
                public = live_editions(card, settings, now)
                hidden |= (
                    {e.location.lang for e in card.editions if e not in public} if public else {""}
                )
                locations = (e.location for e in card.editions if e.location.lang in hidden)
                spared._hidden.update(bare(each.address(settings)).lower() for each in locations)
            if "" in hidden:
                continue
            spared.sources[mark_of(source)] = {lang.lower() for lang in hidden}
            if card is None:
                with suppress(OSError, ContentError):
                    unread += read_texts(catalogue.folders, [source])[source]
        # Without a card, only the broken text itself tells which cover is its own.
        for _, source, media in catalogue.starting("media:") if unread else ():
            if isinstance(media, MediaCard) and (
                media.digest.encode() in unread or PurePosixPath(source).name.encode() in unread
            ):
                spared._covers.add(media.digest[:20])
        return spared

    def covers(self, file: str, mark: str) -> bool:
        folder, _, name = file.rpartition("/")
        if f"/{folder}".endswith(f"/{ASSETS}/covers"):
            return name.partition("-")[0] in self._covers
        if is_shared_asset(file):
            return bool(self.sources)
        hidden = self.sources.get(mark)
        if not hidden:
            return hidden is not None
        # An image may be a hidden translation's alone.
        address = as_named(bare_address_of_file(file)).lower()
        is_hidden = address in self._hidden or not hidden.isdisjoint(address.split("/"))
        return file.endswith(".html") and not is_hidden
