"""One article in the site's theme, whether or not it is public. Nothing is written to the output.

The last build's plan takes it in, in memory only, so its links and neighbours are the real ones.
"""

from collections.abc import Generator, Iterable
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from pagehook.content.catalogue import Catalogue
from pagehook.content.model.cards import ArticleCard, DraftFileCard, MediaCard, article_card
from pagehook.content.model.record import Record
from pagehook.content.model.schedule import build_time
from pagehook.project.problems import ContentError
from pagehook.site import covers
from pagehook.site.built import BuiltSite
from pagehook.site.images import ImageCopy
from pagehook.site.outputs.kinds import KINDS
from pagehook.site.plan.claims import Claim, Media, MediaCopy, Page, Static, file_key
from pagehook.site.plan.kinds import at_once
from pagehook.site.plan.plan import Plan
from pagehook.site.plan.planner import Planner
from pagehook.site.reader import SiteReader
from pagehook.site.renderer import NotYetError, Renderer
from pagehook.site.theme.files import Theme

C = TypeVar("C", bound=Claim)

_RENDERERS = {kind.claim: kind.render for kind in KINDS}
_FILES = (Static, MediaCopy, ImageCopy)


class Previewed(NamedTuple):
    html: bytes
    files: list[Claim]  # that it refers to, and that may not be public either


class _ReaderOfDrafts(SiteReader):
    """It finds images that no build has planned."""

    catalogue: Catalogue

    def named(self, kind: type[C], address: str) -> C | None:
        found = super().named(kind, address)
        if found or kind is not Media:
            return found
        source = f"pages{address}"
        cards = [*self.catalogue.named(f"media:{address}"), (source, self.catalogue.card(source))]
        for source, card in cards:
            media = card.media if isinstance(card, DraftFileCard) else card
            if isinstance(media, MediaCard):
                claim = Media(media.name, source, media.digest, media.width, media.height)
                return claim if isinstance(claim, kind) else None
        return None


class _RendererOfDraft(Renderer):
    draft: Record

    def record(self, page: Page) -> Record:
        return self.draft if page.digest == "" else super().record(page)


class Previewer:
    def __init__(self, catalogue: Catalogue, theme: Theme) -> None:
        self._catalogue = catalogue
        self._theme = theme
        self._built = BuiltSite(catalogue.folders)

    def page(self, source: str, record: Record, lang: str = "") -> Previewed:
        """ContentError if the text or a template is at fault."""
        with self._built.at_one_moment():
            plan = self._built.mending(lambda: self._built.records.plan)
            pages = self._planned(plan, source, _as_if_public(source, record))
            page = next((page for page in pages if page.lang == lang), pages[0])
            renderer = self._renderer(plan)
            renderer.draft = record
            html = _rendered(renderer, page)
            files = [claim for claim in renderer.notes.claims if isinstance(claim, _FILES)]
            if cover := page.cover and renderer.reader.named(Media, page.cover):
                files += covers.copies(cover, self._theme.settings)
        return Previewed(html, [*files])

    def file(self, address: str, unpublished: Iterable[Claim]) -> bytes | None:
        """A style sheet, image or the like, by its address."""
        key = file_key(address.removeprefix("/"))
        with self._built.at_one_moment():
            known = (c for c in (*unpublished, *self._theme.static_claims) if c.key() == key)
            claim = next(known, None) or self._built.winner(key)
            return _rendered(self._renderer(Plan()), claim) if isinstance(claim, _FILES) else None

    def _planned(self, plan: Plan, source: str, card: ArticleCard) -> list[Page]:
        planner = Planner(plan, KINDS, self._theme.settings, build_time())
        planner.plan_site()
        planner.plan_cards({source: card})
        planner.settle(has_readers=False)
        claims = (
            c for k in plan.owners.get(source) or [] for c in (plan.winner(k), *plan.losers(k))
        )
        if pages := [c for c in claims if isinstance(c, Page) and c.source == source]:
            return pages
        raise ContentError(f"{card.path or '/'} is outside proxied_paths, so it has no page")

    def _renderer(self, plan: Plan) -> _RendererOfDraft:
        reader = _ReaderOfDrafts(plan, self._theme.settings)
        reader.catalogue = self._catalogue
        return _RendererOfDraft(self._catalogue.folders, self._theme, reader, defers=False)


def _as_if_public(source: str, record: Record) -> ArticleCard:
    if books := record.bookkeeping:
        record = Record(record.document, replace(books, unpublished=False, review=None))
    card = article_card(source, record, files=[], digest="", moves=None, edited=False)
    editions = [replace(edition, draft=False, schedule=None) for edition in card.editions]
    return replace(card, draft=False, editions=editions)


def _rendered(renderer: Renderer, claim: Claim) -> bytes:
    try:
        content = _RENDERERS[type(claim)](renderer, claim)
        return at_once(content) if isinstance(content, Generator) else content or b""
    except NotYetError:
        raise ContentError("one of its files is changing just now; try again") from None
