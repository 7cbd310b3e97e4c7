"""Making the site agree with Ghost, whose webhooks get lost. It is also how old posts arrive."""

import time
from collections import Counter
from contextlib import closing
from typing import NamedTuple

import msgspec

from pagehook.content.changes.articles import Publish, Withdraw
from pagehook.content.changes.door import Door, Stamp
from pagehook.content.model.bookkeeping import Bookkeeping
from pagehook.content.model.cards import ArticleCard, HeldCard
from pagehook.content.model.record import Record, article_file, held_file
from pagehook.content.store import Store
from pagehook.project.journal import Entry, Journal
from pagehook.project.problems import ContentError, SetupError
from pagehook.project.secrets import lacking_secret, read_secret
from pagehook.project.senders import GhostSettings, content_key_of, id_of
from pagehook.project.settings import Settings
from pagehook.senders.ghost.content_api import RESOURCES, ContentApi, ListingError
from pagehook.senders.ghost.posts import change_of, stamp_of
from pagehook.senders.items import Item, apply


class Synced(msgspec.Struct):
    sender: str
    outcomes: Counter[str] = msgspec.field(default_factory=Counter)
    errors: list[str] = []

    @property
    def has_changed(self) -> bool:
        return bool(self.outcomes.keys() - {"unchanged", "late", "repeat"})

    def summary(self) -> str:
        counts = ", ".join(f"{n:,} {outcome}" for outcome, n in sorted(self.outcomes.items()))
        return f"{self.sender}: {counts or 'no posts'}"


class _Known(NamedTuple):
    """The last that we heard of an article that is not withdrawn."""

    books: Bookkeeping
    resource: str


def sync(store: Store, settings: Settings, name: str, *, force: bool = False) -> Synced:
    """The catalogue must be current. `force` believes a listing that is suddenly empty."""
    given = settings.senders.get(name)
    if not isinstance(given, GhostSettings):
        raise SetupError(f'pagehook.toml has no [senders.{name}] with kind = "ghost".')
    if not (key := read_secret(store.folders, content_key_of(name))):
        raise SetupError(lacking_secret(content_key_of(name)))
    with closing(ContentApi(given.origin, key)) as api:
        run = _Run(Door(store, settings), name, given, api)
        try:
            listed = {resource: run.take(resource) for resource in RESOURCES}
            run.withdraw_the_rest(listed, force=force)
        except ListingError as error:
            run.result.errors.append(f"{error}. Nothing was taken down for being absent")
    return run.result


class _Run:
    def __init__(self, door: Door, name: str, given: GhostSettings, api: ContentApi) -> None:
        self._door = door
        self._name = name
        self._given = given
        self._api = api
        self.result = Synced(name)
        # Whatever a webhook has said since this moment is newer than what we read.
        self._started = time.time_ns() // 1_000_000
        cards = (card for _, card in door.store.catalogue.named(f"from:{name}"))
        ids = (c.article.id if isinstance(c, HeldCard) else getattr(c, "id", "") for c in cards)
        self._before = {each: known for each in ids if (known := self._known(each))}

    def _known(self, article_id: str) -> _Known | None:
        catalogue = self._door.store.catalogue
        held, live = (catalogue.card(file(article_id)) for file in (held_file, article_file))
        cards = (held.article if isinstance(held, HeldCard) else None, live)
        heard = [(c.delivery, c) for c in cards if isinstance(c, ArticleCard) and c.delivery]
        if not heard:
            return None
        books, card = max(heard, key=lambda pair: (pair[0].occurred_at, pair[0].rev))
        return None if books.unpublished else _Known(books, "posts" if card.type.key else "pages")

    def take(self, resource: str) -> set[str]:
        listed = set()
        for posts in self._api.listing(resource):
            for post in posts:
                listed.add(article_id := id_of(self._name, post["id"]))
                try:
                    change = change_of(
                        self._name,
                        self._given,
                        self._door.settings,
                        {"status": "published"} | post,
                        stamp_of(post, self._started),
                        is_page=resource == "pages",
                    )
                except ContentError as error:
                    self._apply(Item(article_id, None, str(error)))
                    continue
                known = self._before.get(article_id)
                if isinstance(change, Withdraw) and not known:
                    continue
                version = Record(change.document).version if isinstance(change, Publish) else ""
                if known and known.books.version == version:
                    self.result.outcomes["unchanged"] += 1
                else:
                    self._apply(Item(article_id, change))
        return listed

    def withdraw_the_rest(self, listed: dict[str, set[str]], *, force: bool) -> None:
        everything = set().union(*listed.values())
        absent = {each: known for each, known in self._before.items() if each not in everything}
        for resource, found in listed.items():
            count = sum(known.resource == resource for known in absent.values())
            # A site's only page may well go, while its posts are all there.
            if not (found or force) and count > (1 if everything else 0):
                raise ListingError(
                    f"Ghost lists no {resource}, and the site has {count:,}. If that is right, "
                    f"run: pagehook sync {self._name} --force"
                )
        gone = [each for each in absent if not self._api.has(each.partition(":")[2])]
        for article_id in gone:
            books = absent[article_id].books
            stamp = Stamp(books.occurred_at, max(self._started, books.rev + 1), "sync")
            if self._known(article_id) == absent[article_id]:  # or a webhook has spoken since
                self._apply(Item(article_id, Withdraw(article_id, stamp, sender=self._name)))

    def _apply(self, item: Item) -> None:
        article, path, answer = apply(item, self._door)
        self._door.give_way()
        if answer.status != 200:
            self.result.errors.append(f"{path or article}: {answer.detail}")
            return
        self.result.outcomes[answer.outcome] += 1
        if answer.outcome not in ("late", "repeat"):
            entry = Entry(
                "post.synced", answer.outcome, article=article, path=path, sender=self._name
            )
            Journal(self._door.store.folders).add(entry)
