"""Jekyll knows no languages. Sites name one in front matter, or use one of two plug-ins."""

import re
from collections import Counter
from dataclasses import replace

from pagehook.admin.importing.jekyll import addresses
from pagehook.admin.importing.jekyll.config import JekyllConfig
from pagehook.admin.importing.jekyll.documents import JekyllDocument
from pagehook.admin.importing.old_site import OldPage, OldSite
from pagehook.admin.importing.values import dig, first_text, text_of

_TRANSLATES = re.compile(r"\{%-?\s*+(?:t|tf|translate|translate_file)\s")
_KEYS = ("lang-ref", "translation_key", "page_id", "ref")  # which translations share


def with_languages(
    documents: list[JekyllDocument], config: JekyllConfig, site: OldSite
) -> list[JekyllDocument]:
    if config.has_i18n_folder:
        documents = [each for document in documents for each in _editions(document, config, site)]
    if config.language_folders:
        site.language_folders = {
            lang: folder[1:] for lang, folder in config.language_folders.items() if folder
        }
        for document in documents:
            _move_to_folder(document.page, config)
        return documents
    if not config.lang and documents:
        site.lang = Counter(each.page.lang for each in documents).most_common(1)[0][0]
    for document in documents:
        _find_folder(document.page, site)
    own = [each.page.address for each in documents if each.page.lang == site.lang]
    folder = f"/{site.language_folders.get(site.lang)}/"
    if 2 * sum(address.startswith(folder) for address in own) <= len(own):
        site.language_folders.pop(site.lang, None)
    return documents


def _find_folder(page: OldPage, site: OldSite) -> None:
    """Translations share a key in their front matter, or an address but for the language."""
    spellings = re.escape(page.lang).replace("\\-", "[-_]")
    folder = re.match(f"(?i)/({spellings})/", page.address)
    page.key = first_text(page.values, *_KEYS) or page.address[folder.end(1) if folder else 0 :]
    if folder:
        site.language_folders.setdefault(page.lang, folder[1])
        page.categories = [name for name in page.categories if name != folder[1]]


def _move_to_folder(page: OldPage, config: JekyllConfig) -> None:
    """The plug-ins build the whole site once for each language."""
    if not config.has_i18n_folder:  # Polyglot takes the language out of /de/a/ and /a.de.html
        names = "|".join(map(re.escape, config.languages.values()))
        page.address = re.sub(f"/(?:{names})/", "/", page.address)
        if not page.values.get("permalink"):
            page.address = re.sub(rf"\.(?:{names})(?=\.html$|/$)", "", page.address)
            page.address = addresses.expanded(page.address, {})
    page.key = page.key or first_text(page.values, *_KEYS) or page.address
    folder = config.language_folders.get(page.lang, f"/{page.lang}")
    page.address, page.aliases = folder + page.address, [folder + each for each in page.aliases]


def _editions(
    document: JekyllDocument, config: JekyllConfig, site: OldSite
) -> list[JekyllDocument]:
    """With `_i18n/`, a page is a frame for texts in every language."""
    page, editions = document.page, []
    if document.collection == "posts" or not document.is_page:
        return [document]
    for lang, name in config.languages.items():
        own = text_of(page.values.get(f"permalink_{name}"))
        if lang == site.lang or own or _TRANSLATES.search(page.original):
            edition = replace(page, lang=lang, key=page.address, tags=[*page.tags])
            edition.address = addresses.expanded(own, {}) if own else page.address
            edition.title = translated(page.title, lang, config) or page.title
            editions.append(replace(document, page=edition))
    return editions


def translated(key: str, lang: str, config: JekyllConfig) -> str:
    texts = (
        dig(config.translations.get(each), *key.split("."))
        for each in (lang, config.default_language)
    )
    return next(filter(None, map(text_of, texts)), "")


def shown_in(lang: str, documents: list[JekyllDocument]) -> list[JekyllDocument]:
    """Those that a plug-in builds for one language: a translation, or else its original."""
    chosen: dict[str, JekyllDocument] = {}
    for document in documents:
        page = document.page
        if page.is_public and (page.lang == lang or page.key not in chosen):
            chosen[page.key] = document
    return list(chosen.values())


def add_fallbacks(site: OldSite, config: JekyllConfig) -> None:
    """A page without a translation, and every list and feed, was in each language's folder too."""
    folders = config.language_folders
    if not folders:
        return
    groups: dict[str, dict[str, str]] = {}
    for page in site.pages:
        if page.is_public:
            groups.setdefault(page.key, {})[page.lang] = page.address
    for group in groups.values():
        original = group.get(site.lang) or next(iter(group.values()))
        for lang, address in group.items():
            path = address.removeprefix(folders.get(lang, f"/{lang}"))
            for other, folder in folders.items():
                site.redirects.setdefault(folder + path, group.get(other, original))
    site.lists = [
        each._replace(
            lang=lang,
            addresses=[folder + address for address in each.addresses],
            feeds=[folder + address for address in each.feeds],
        )
        for each in site.lists
        for lang, folder in folders.items()
    ]
