"""Names in the settings and in pages that lead nowhere, or that a language lacks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from pagehook.project.addresses import slug_of
from pagehook.project.languages import fallbacks, language_tag
from pagehook.project.problems import Problem
from pagehook.project.settings import Settings, Wording
from pagehook.site.html.links import follow
from pagehook.site.plan.claims import Hub, Listing, Page
from pagehook.site.reader import SiteReader


def untranslated_names(
    reader: SiteReader, settings: Settings, pages: Iterable[Page | Listing]
) -> Iterator[Problem]:
    """Types and categories that translations show under the name which their original gave."""
    lacking: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    categories = {slug_of(key): name for key, name in settings.categories.items()}
    seen = set()
    for page in (page for page in pages if isinstance(page, Page)):
        original, filed = next(iter(page.versions)), (page.lang, page.root, page.category)
        if filed in seen or page.lang == original:
            continue
        if fallbacks(page.lang)[-1] == fallbacks(original)[-1]:
            continue
        seen.add(filed)
        configured = settings.type_with_path(page.root)
        hub = reader.named(Hub, f"{page.lang}:{page.root}") if page.root else None
        if hub and not _has(configured.name if configured else "", page.lang):
            lacking[f"the type {hub.name!r}", f"`name` under [types.{hub.type_key}]"].add(page.lang)
        if page.category and not _has(categories.get(slug_of(page.category), ""), page.lang):
            lacking[f"the category {page.category!r}", "it under [categories]"].add(page.lang)
    for (what, where), langs in lacking.items():
        tags = sorted(langs)
        example = f'{{ {tags[0]} = "…" }}'
        message = f"{what} is not translated into {', '.join(tags)}; set {where}, like {example}"
        yield Problem("pagehook.toml", message)


def _has(wording: Wording, lang: str) -> bool:
    tags = {language_tag(tag) for tag in wording} if isinstance(wording, dict) else set()
    return not tags.isdisjoint(fallbacks(lang))


def lost_featured(reader: SiteReader, settings: Settings) -> Iterator[Problem]:
    for link in settings.theme.featured:
        found = follow(reader, settings, link)
        if not (found and isinstance(found.page, Page)):
            yield Problem("pagehook.toml", f"featured: {link} is not a live article")
