"""Where an article stands on the site."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from pagehook.content.model.article import type_root, without_language
from pagehook.content.model.cards import ArticleCard, Edition
from pagehook.content.model.visibility import live_editions
from pagehook.project.addresses import address_of, is_under, parent_of, slug_of, written_address
from pagehook.project.settings import Settings
from pagehook.site.plan.labels import authors_of, tags_of


class Placement(NamedTuple):
    source: str
    card: ArticleCard
    address: str  # bare
    editions: dict[str, Edition]  # the live ones, by language, the original first
    hidden: list[Edition]
    root: str  # the address of its content type; "" if it has none
    hubs: list[str]  # from the type down, then the category
    former_settings: Sequence[Settings]

    def labels(self, settings: Settings) -> set[str]:
        """The paths of the hubs of its tags and authors, in any language, hidden or not."""
        lang = settings.default_language
        return {
            label.path
            for edition in self.card.editions
            for label in tags_of(edition, settings) + authors_of(edition, settings, lang)
        }


def place_article(
    source: str,
    card: ArticleCard,
    settings: Settings,
    now: datetime,
    former: Sequence[Settings] = (),
) -> Placement:
    editions: dict[str, Edition] = {}
    public = live_editions(card, settings, now)
    for edition in public:
        lang = edition.location.lang or _unnamed_language(card, settings, former)
        editions.setdefault(lang, edition)
    address = address_of(card.path)
    is_page = source.startswith("pages/") or bool(card.delivery and card.delivery.external_id)
    filed, root = address, card.type.path
    if is_page:
        filed, root = _outside_language_folder(address, root, card.editions[0], settings)
    if is_under(filed, root):
        root = root_of(filed, root, settings)
    configured = settings.type_with_path(root) if is_page and card.type.key else None
    # The folders in a permalink, such as a year, are no hubs.
    is_flat = (configured and configured.permalink) or not filed.startswith(f"{root}/")
    hubs = [root if is_flat else parent_of(filed)]
    while len(hubs[0]) > len(root):
        hubs.insert(0, parent_of(hubs[0]))
    if card.category:
        hubs.append(f"{root}/category/{slug_of(card.category)}")
    hidden = [edition for edition in card.editions if edition not in public]
    return Placement(
        source,
        card,
        written_address(card.path) if card.editions[0].location.ending else address,
        editions,
        hidden,
        root,
        hubs=hubs if filed else [],
        former_settings=former,
    )


def _outside_language_folder(
    address: str, root: str, original: Edition, settings: Settings
) -> tuple[str, str]:
    """The address and the type's, of a page whose own path starts with its language's folder."""
    lang = original.location.lang or settings.default_language
    folder = f"/{settings.language_folder(lang)}"
    if lang in settings.language_folders and is_under(address, folder):
        filed = address.removeprefix(folder)
        return filed, type_root(filed, "") if root == folder else root
    return without_language(address, original.location.lang), root


def root_of(address: str, given: str, settings: Settings) -> str:
    configured = settings.type_at(address)
    if configured and configured[1].path != address:
        return configured[1].path
    return given


def _unnamed_language(card: ArticleCard, settings: Settings, former: Sequence[Settings]) -> str:
    """An article that names none is not in a new default language that it was translated into."""
    choices = [each.default_language for each in (settings, *reversed(former))]
    translated = {edition.location.lang for edition in card.editions}
    return next((lang for lang in choices if lang not in translated), choices[0])
