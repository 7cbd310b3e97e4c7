"""Where an article stands on the site."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from pagehook.content.model.cards import ArticleCard, Edition
from pagehook.project.addresses import address_of, is_under, parent_of, slug_of
from pagehook.project.settings import Settings


class Placement(NamedTuple):
    source: str
    card: ArticleCard
    address: str  # bare
    editions: dict[str, Edition]  # the public ones, by language, the original first
    hidden: list[Edition]
    root: str  # the address of its content type; "" if it has none
    hubs: list[str]  # from the type down, then the category
    former_settings: Sequence[Settings]


def place_article(
    source: str,
    card: ArticleCard,
    settings: Settings,
    now: datetime,
    former: Sequence[Settings] = (),
) -> Placement:
    editions: dict[str, Edition] = {}
    public = card.public_editions(now, settings.timezone)
    for edition in public:
        lang = edition.location.lang or _unnamed_language(card, settings, former)
        editions.setdefault(lang, edition)
    address = address_of(card.path)
    root = card.type.path
    if is_under(address, root):
        root = root_of(address, root, settings)
    hubs = [root if _is_placed_by_rule(address, root, card, settings) else parent_of(address)]
    while len(hubs[0]) > len(root):
        hubs.insert(0, parent_of(hubs[0]))
    if card.category:
        hubs.append(f"{root}/category/{slug_of(card.category)}")
    hidden = [edition for edition in card.editions if edition not in public]
    return Placement(
        source,
        card,
        address,
        editions,
        hidden,
        root,
        hubs=hubs if address else [],
        former_settings=former,
    )


def _is_placed_by_rule(address: str, root: str, card: ArticleCard, settings: Settings) -> bool:
    """Then the folders in its address, such as a year, are no hubs."""
    if not address.startswith(f"{root}/"):
        return True
    configured = settings.types and settings.type_with_path(root)
    is_page = card.delivery is None or bool(card.delivery.external_id)
    return bool(configured and configured.permalink and is_page and card.type.key)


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
