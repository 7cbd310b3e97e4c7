"""The site as one output may see it. Every look-up is recorded, misses included."""

from collections.abc import Callable, Container, Hashable
from typing import Any, TypeVar
from zlib import crc32

from pagehook.project.addresses import bare, spelt
from pagehook.project.settings import Settings
from pagehook.site.plan import lists
from pagehook.site.plan.buckets import bucket_topic, shape_topic
from pagehook.site.plan.claims import Claim, Html, Hub, Page, Stub, Twin, page_key
from pagehook.site.plan.plan import Plan, host_topic, whole_topic

T = TypeVar("T")
C = TypeVar("C", bound=Claim)

# A topic that never changes. `check` reads again only the sources of the pages that note it.
UNUSUAL = "unusual"
_REMEMBERED = 5000  # bounds a worker's memory on a large site


def token(topic: str) -> str:
    """A collision only costs a needless render."""
    return f"{crc32(topic.encode()):x}"


class SiteReader:
    def __init__(self, plan: Plan, settings: Settings, unbuilt: Container[str] = ()) -> None:
        self.plan = plan
        self.default_language = settings.default_language
        self._ending = settings.ending
        self._unbuilt = unbuilt
        self._memory: dict[Hashable, tuple[Any, list[str]]] = {}
        self.reads: list[str] = []

    def note(self, topic: str) -> None:
        self.reads.append(token(topic))

    def remembering(self, key: Hashable, compute: Callable[..., T], *arguments: Any) -> T:
        """Compute once for many outputs, and charge each of them with what was read."""
        if known := self._memory.get(key):
            self.reads += known[1]
            return known[0]  # type: ignore[no-any-return]
        start = len(self.reads)
        value = compute(*arguments)
        if len(self._memory) > _REMEMBERED:
            self._memory.clear()
        self._memory[key] = (value, self.reads[start:])
        return value

    def claim(self, key: str) -> Claim | None:
        """The winner of a key. Only its `face` may be used."""
        self.reads.append(token(key))
        return self.plan.winner(key)

    def named(self, kind: type[C], address: str) -> C | None:
        claim = self.claim(kind.key_of(address))
        return claim if isinstance(claim, kind) else None

    def has_names_on(self, host: str) -> bool:
        """Whether a link to another site may mean one of our articles."""
        self.note(host_topic(host))
        return host in self.plan.summary.hosts

    def at(self, address: str) -> Claim | None:
        """What has this address, whatever the ending or the letter case of either."""
        claim = self.claim(page_key(spelt(bare(address), self._ending)))
        return self.claim(page_key(claim.address)) if isinstance(claim, Twin) else claim

    def live(self, address: str) -> Html | None:
        """The page at this address, whatever the ending of either."""
        claim = self.at(address)
        if not isinstance(claim, Html) or isinstance(claim, Stub):
            return None
        return claim if bare(claim.address) == bare(address) else None

    def hub(self, lang: str, path: str) -> Hub | None:
        return self.remembering(("hub", lang, path), self.named, Hub, f"{lang}:{path}")

    def version(self, page: Page, lang: str) -> str | None:
        """The address of an article in a language, unless another article has taken it."""
        address = page.versions.get(lang)
        if address is None or address == page.address:
            return address
        key = page_key(address)
        if key not in self.plan.summary.contested:
            self.reads.append(token(key))
            return address
        holder = self.claim(key)
        return address if isinstance(holder, Page) and holder.source == page.source else None

    def displaced_by(self, page: Page) -> list[Claim]:
        if not self.plan.summary.contested:
            return []
        twin = Twin(page.address, self._ending)
        has_twin = twin.key() != page.key() and self.plan.winner(twin.key()) == twin
        return self.plan.losers(page.key()) + (self.plan.losers(twin.key()) if has_twin else [])

    def has_failed(self, claim: Html) -> bool:
        """Whether a page could not be rendered and has no earlier file to fall back on."""
        return claim.key() in self._unbuilt

    def first(self, name: str, kind: type[T], count: int | None = None) -> list[T]:
        self.note(lists.list_topic(name))
        return [claim for claim in self.plan.first(name, count) if isinstance(claim, kind)]

    def newest(self, name: str, count: int) -> list[Page]:
        self.note(lists.end_topic(name, count))
        claims = self.plan.last(name, count) if count else []
        return [claim for claim in claims if isinstance(claim, Page)]

    def count(self, name: str) -> int:
        self.note(lists.list_topic(name))
        return self.plan.lists.count(name)

    def whole(self, address: str) -> Page | None:
        """An article's page, with more than its face."""
        page = self.live(address)
        if not isinstance(page, Page):
            return None
        self.note(whole_topic(page.key()))
        return page

    def neighbours(self, name: str, place: str) -> list[Page]:
        self.note(lists.neighbours_topic(name, place))
        members = reversed(self.plan.lists.around(name, place, lists.NEIGHBOURS))
        return [claim for claim in self.plan.winners(members) if isinstance(claim, Page)]

    def bucket(self, name: str, prefix: str) -> list[Claim]:
        self.note(bucket_topic(name, prefix))
        return self.plan.last(name, prefix=prefix)

    def places(self, name: str, prefix: str) -> list[str]:
        """Of the members of a bucket, last first."""
        self.note(bucket_topic(name, prefix))
        return self.plan.places(name, prefix)

    def buckets(self, name: str, prefix: str = "") -> list[tuple[str, bool]]:
        """Each bucket at or below a prefix, last first, and whether it is a leaf."""
        self.note(shape_topic(name, prefix))
        shape = self.plan.buckets.get(name) or {}
        return sorted((item for item in shape.items() if item[0].startswith(prefix)), reverse=True)
