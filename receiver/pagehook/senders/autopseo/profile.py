"""What the site tells the platform about itself: the settings, completed from the content."""

from pagehook.content.model.cards import ArticleCard
from pagehook.content.model.schedule import build_time
from pagehook.content.model.visibility import live_editions
from pagehook.content.store import Store
from pagehook.project.addresses import slug_of
from pagehook.project.documents import Document
from pagehook.project.settings import Settings
from pagehook.senders.autopseo.export_item import type_key


def profile(store: Store, settings: Settings) -> Document:
    given, default = settings.profile, settings.default_language
    types = {
        key: {"key": key, "name": settings.worded(kind.name, default, ""), "path": kind.path}
        for key, kind in settings.types.items()
    }
    languages: set[str] = set()
    categories: dict[str, str] = {}
    now = build_time()
    for _, _, card in store.catalogue.starting("export:"):
        if isinstance(card, ArticleCard) and (public := live_editions(card, settings, now)):
            key = type_key(card.type, settings)
            kind = types.setdefault(key, {"key": key, "name": "", "path": card.type.path})
            kind["name"] = kind["name"] or card.type.name
            languages.update(edition.location.lang or default for edition in public)
            if card.category:
                categories.setdefault(slug_of(card.category), card.category)
    rules = {
        "brandTerms": given.brand_terms,
        "synonyms": given.synonyms,
        "noise": given.noise,
        "onTopic": given.on_topic,
        "offTopic": given.off_topic,
    }
    fields = {
        "types": [kind | {"name": kind["name"] or key.capitalize()} for key, kind in types.items()],
        "languages": given.languages or [default, *sorted(languages - {default})],
        "categories": given.categories or sorted(categories.values()),
        "rules": {name: rule for name, rule in rules.items() if rule},
        "format": given.format,
    }
    return {name: value for name, value in fields.items() if value}
