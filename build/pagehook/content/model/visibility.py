"""Which editions of an article readers get, and why not the others."""

from datetime import datetime
from enum import Enum, auto

from pagehook.content.model.article import Location
from pagehook.content.model.cards import ArticleCard, Edition
from pagehook.content.model.record import Record
from pagehook.project.addresses import bare
from pagehook.project.settings import Settings


class Hidden(Enum):
    DRAFT = auto()
    SCHEDULED = auto()
    EXPIRED = auto()


def why_hidden(
    card: ArticleCard, edition: Edition, now: datetime, zone: str
) -> tuple[Hidden, datetime | None]:
    """Of one that is not public, with when it comes or went. It also waits for its original."""
    if card.draft or edition.draft:
        return Hidden.DRAFT, None
    starts = []
    for each in (card.editions[0], edition):
        if each.schedule and not each.schedule.is_due(now, zone):
            start, end = each.schedule.start(zone), each.schedule.end(zone)
            if end and (end <= now or (start and end <= start)):
                return Hidden.EXPIRED, end
            if start and not each.draft:
                starts.append(start)
    return (Hidden.SCHEDULED, max(starts)) if starts else (Hidden.DRAFT, None)


def why_unreachable(location: Location, original: Location, settings: Settings) -> str:
    """With the fix; "" if the proxy passes it on. No translation goes without its original."""
    for each in (location, original) if settings.proxied_paths else ():
        address = bare(each.address(settings))
        if settings.is_reachable(address):
            continue
        if not address:
            return "the home page is the other site's while proxied_paths is set; move this page"
        folder = "/" + address.split("/")[1]
        return (
            f"{address} is outside proxied_paths, so no reader can reach it. Add {folder} to "
            f"proxied_paths and to your proxy, or move the page below {settings.shared_folder}"
        )
    return ""


def live_editions(card: ArticleCard, settings: Settings, now: datetime) -> list[Edition]:
    """Those that are public, and that readers can reach."""
    public = card.public_editions(now, settings.timezone)
    if not settings.proxied_paths:
        return public
    return [e for e in public if not why_unreachable(e.location, public[0].location, settings)]


def url_of(record: Record, settings: Settings) -> str:
    """Where it is or will be; "" if no reader could reach it there."""
    address = record.editions()[0][0].address(settings)
    return settings.url(address) if settings.is_reachable(bare(address)) else ""


def is_offered(card: ArticleCard, settings: Settings, now: datetime) -> bool:
    """Whether the platform may learn of it."""
    return card.exportable and bool(live_editions(card, settings, now))
