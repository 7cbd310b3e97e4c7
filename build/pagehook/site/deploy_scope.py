"""The part of the site that may differ from the target, going by where the last deploy ended."""

from collections.abc import Iterable
from datetime import datetime
from functools import cached_property

import msgspec

from pagehook.content.catalogue import Catalogue
from pagehook.content.model.cards import Card
from pagehook.hosts import host_of, stored_pages
from pagehook.hosts.deploy.snapshot import BeyondScopeError, Bookmark, Scope
from pagehook.hosts.s3 import bucket_of
from pagehook.project.addresses import bare, bare_address_of_file, exact_file
from pagehook.project.settings import Settings
from pagehook.site.built import BuiltSite
from pagehook.site.deploy_contents import written_addresses
from pagehook.site.plan.claims import Redirect, RedirectRule, file_key, mark_of
from pagehook.system.digests import digest

_MOST_OUTPUTS = 10_000  # for more, reading everything is about as quick as asking for each


def bookmark_of(
    built: BuiltSite, catalogue: Catalogue, settings: Iterable[Settings], now: datetime
) -> Bookmark:
    """Cards that are not built yet will be looked at again."""
    return Bookmark(
        basis=digest(msgspec.json.encode((catalogue.identity(), *settings))),
        change=built.ledger.last_change(),
        serial=built.built_up_to(catalogue),
        now=now.timestamp(),
        due={source: due.at.timestamp() for source, due in built.records.plan.summary.due.items()},
    )


class ChangedPart:
    """Raises `BeyondScopeError` if the ledger cannot tell what has changed."""

    def __init__(
        self,
        built: BuiltSite,
        catalogue: Catalogue,
        settings: Settings,
        last: Bookmark,
        current: Bookmark,
    ) -> None:
        self._plan, self._catalogue, self._settings = built.records.plan, catalogue, settings
        self._last, is_bucket = last, bucket_of(settings) is not None
        is_renamed = is_bucket and host_of(settings).stored is not str  # unlike its redirects
        changes = built.ledger.changes_after(last.change)
        if changes is None or last.basis != current.basis or current.now < last.now or is_renamed:
            raise BeyondScopeError
        self.cards: dict[str, Card | None] = {
            source: catalogue.card(source) for source, at in last.due.items() if at <= current.now
        }
        self.cards |= {source: card for _, source, card in catalogue.changed_cards(last.serial, -1)}
        keys, files = changes
        if len(keys) > _MOST_OUTPUTS:
            raise BeyondScopeError
        stored = host_of(settings).stored
        file_keys = [key for key in keys if key.startswith("/")]
        files.update(last.unsent, (each.file for each in built.ledger.files(file_keys).values()))
        files.update(stored(claim.file() or "") for _, claim in built.ledger.file_claims(file_keys))
        self.files = files  # as the target names them
        if is_bucket:
            addresses = {key.partition(":")[2] for key in keys if not key.startswith("/")}
            addresses.update(written_addresses(self.cards.values(), settings))
            self.files = files | self._spellings(addresses.union(f"/{file}" for file in files))
            files = self.files | self._spellings(self._addresses)
        self.keys = {file_key(file) for file in files}  # of the outputs that bear on those files

    def scope(self) -> Scope:
        return Scope(self._last, self.files, set(map(mark_of, self.cards)))

    def _spellings(self, addresses: set[str]) -> set[str]:
        """In a bucket, a page or a redirect decides what is at each spelling of its address."""
        stems = {*map(bare, addresses), *(bare_address_of_file(each[1:]) for each in addresses)}
        pages = (stored_pages(stem, self._settings) for stem in stems)
        return set(map(exact_file, addresses)).union(*pages)

    @cached_property
    def _addresses(self) -> set[str]:
        """Those from which a redirect could be in one of the files."""
        own = {f"/{file}".removesuffix(".html") for file in self.files}
        stems = set(map(bare_address_of_file, self.files))
        return own | stems | {f"{stem}.html" for stem in stems}

    def rules(self) -> list[RedirectRule]:
        keys = [RedirectRule.key_of(address) for address in self._addresses]
        self._plan.slots.prefetch(keys)
        return [rule for rule in map(self._plan.winner, keys) if isinstance(rule, RedirectRule)]

    def cards_that_left(self) -> list[Card | None]:
        """Those of the articles that once were at one of the files."""
        keys = [Redirect.key_of(address) for address in self._addresses]
        self._plan.slots.prefetch(keys)
        claims = (c for key in keys for c in (self._plan.winner(key), *self._plan.losers(key)))
        sources = {claim.source for claim in claims if isinstance(claim, Redirect)}
        return [self._catalogue.card(source) for source in sources]
