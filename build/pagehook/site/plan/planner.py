"""From changed cards to changed claims, and on to everything that those affect."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime

import msgspec

from pagehook.content.model.cards import ArticleCard, Card, DraftFileCard, MediaCard, ValueCard
from pagehook.hosts.traces import Trace, traces_of
from pagehook.project.settings import Settings
from pagehook.site.plan import former, lists
from pagehook.site.plan.articles import place_article, root_of
from pagehook.site.plan.claims import Claim, Media, Page, ValueDetails
from pagehook.site.plan.drafts import reveal
from pagehook.site.plan.hubs import contents_of
from pagehook.site.plan.kinds import Kind
from pagehook.site.plan.ordered import Member
from pagehook.site.plan.plan import Plan
from pagehook.site.plan.schedules import due_of, last_change


class Planner(msgspec.Struct):
    plan: Plan
    kinds: Sequence[Kind]
    settings: Settings
    now: datetime
    former_settings: Sequence[Settings] = ()  # that gave other addresses, oldest first
    shows_drafts: bool = False

    def plan_site(self) -> None:
        """Claim what every site has, whatever its content."""
        claims = [c for kind in self.kinds if kind.of_site for c in kind.of_site(self.settings)]
        self.plan.restate({"settings": self._with_former(claims, self.settings.default_language)})
        self._plan_hubs([(self.settings.default_language, "")])

    def plan_cards(self, cards: Mapping[str, Card | None]) -> None:
        """None stands for a source that is gone."""
        plan, summary = self.plan, self.plan.summary
        claims = {source: self._claims_of(source, card) for source, card in cards.items()}
        earlier = len(plan.lost_pages)
        plan.restate(claims)
        summary.withdrawn += [
            Trace([page.address], [page.title, page.summary])
            for page in plan.lost_pages[earlier:]
            if page.source in claims
            and not any(isinstance(c, Page) and c.lang == page.lang for c in claims[page.source])
        ]

    def _claims_of(self, source: str, card: Card | None) -> list[Claim]:
        settings = self.settings
        self.plan.summary.due.pop(source, None)
        if isinstance(card, ArticleCard):
            return self._claims_of_article(source, card)
        if isinstance(card, DraftFileCard) and self.shows_drafts:
            card = card.media
        if isinstance(card, MediaCard):
            more = (c for kind in self.kinds if kind.of_media for c in kind.of_media(source, card))
            return [Media(card.name, source, card.digest, card.width, card.height), *more]
        if isinstance(card, ValueCard) and not card.removed:
            root = root_of(card.address, card.type.path, settings) or card.address
            return [ValueDetails(card.address, root, card.type.name, card.type.key, card.value)]
        return []

    def _claims_of_article(self, source: str, card: ArticleCard) -> list[Claim]:
        settings, now = self.settings, self.now
        if any(edition.schedule for edition in card.editions):
            self._note_schedule(source, card)
        revealed = reveal(source, card, now, settings.timezone) if self.shows_drafts else None
        card = revealed.card if revealed else card
        placed = place_article(source, card, settings, now, self.former_settings)
        if placed.hidden:
            self.plan.summary.withdrawn += traces_of(card, settings, now)
        made = (kind.of_article(settings, placed) for kind in self.kinds if kind.of_article)
        claims = [claim for some in made for claim in some]
        if revealed:
            revealed.mark(claims)
        return claims + former.old_spellings(claims, settings, self.former_settings)

    def _note_schedule(self, source: str, card: ArticleCard) -> None:
        summary, zone = self.plan.summary, self.settings.timezone
        summary.passed = max(summary.passed, last_change(card, zone, self.now))
        if due := due_of(source, card, zone, self.now):
            summary.due[source] = due

    def settle(self, *, has_readers: bool = True) -> None:
        """Lists make hubs and archives, which are in lists themselves; go on until all is still."""
        plan = self.plan
        while plan.moves:
            moves, hubs = dict(plan.moves), set()
            plan.moves.clear()
            for name, changes in moves.items():
                plan.lists.update(name, changes)
            for name, changes in moves.items():
                plan.touched.add(lists.list_topic(name))
                hubs.update(self._hubs_of(name))
                self._plan_buckets(name, changes)
                kind, _, path = lists.parts(name)
                if kind == "search":
                    plan.summary.search.follow(plan.lists, path, changes)
                if has_readers and kind in ("pages", "latest"):
                    plan.touch_around(name, {place for place, _ in changes})
            self._plan_hubs(hubs)

    def _hubs_of(self, name: str) -> list[tuple[str, str]]:
        """The language and path of each hub that a list bears on."""
        kind, lang, path = lists.parts(name)
        if kind != "value":
            return [(lang, path)] if lang else []
        homes = self.plan.lists.span(lists.LANGUAGES, 0, self.plan.lists.count(lists.LANGUAGES))
        return [(tag, path) for tag in (self.settings.default_language, *(tag for tag, _ in homes))]

    def _plan_buckets(self, name: str, changes: Collection[Member]) -> None:
        for kind in self.kinds:
            if buckets := kind.of_list and kind.of_list(self.settings, name):
                places = (place for place, _ in changes)  # a new list needs none
                changed, lang = buckets.settle(self.plan, name, places), lists.parts(name).lang
                self.plan.restate({o: self._with_former(c, lang) for o, c in changed.items()})

    def _plan_hubs(self, hubs: Iterable[tuple[str, str]]) -> None:
        restated = {}
        for lang, path in hubs:
            claims: list[Claim] = []
            if contents := contents_of(self.plan, self.settings, lang, path):
                made = (kind.of_hub(self.settings, contents) for kind in self.kinds if kind.of_hub)
                claims = [contents.hub, *(claim for some in made for claim in some)]
            restated[f"hub:{lang}:{path}"] = self._with_former(claims, lang)
        self.plan.restate(restated)

    def _with_former(self, claims: list[Claim], lang: str) -> list[Claim]:
        """Add the addresses that these generated files had under earlier settings."""
        if not (self.former_settings and lang):
            return claims
        moved = former.moved(claims, lang, self.settings, self.former_settings)
        return claims + moved + former.old_spellings(claims, self.settings, self.former_settings)
