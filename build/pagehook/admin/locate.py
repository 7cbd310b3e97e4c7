"""Opening a site, and finding the article that a person means by a URL, path, file or id."""

import logging
from typing import NamedTuple

from pagehook.content.model.cards import ArticleCard
from pagehook.content.model.record import Record, article_file, held_file
from pagehook.content.restoration import log_all
from pagehook.content.sources import source_of
from pagehook.content.store import Store
from pagehook.project.addresses import address_of, is_under, split_ending
from pagehook.project.folders import Folders
from pagehook.project.journal import Entry, Journal
from pagehook.project.languages import language_tag
from pagehook.project.problems import ContentError, SetupError
from pagehook.project.settings import Settings, load_settings
from pagehook.site.html.links import names_of
from pagehook.system.users import user_name
from pagehook.system.workers import available_workers


class OpenSite(NamedTuple):
    """A process whose watcher keeps the store current can make one without `open_site`."""

    settings: Settings
    store: Store
    person: str = ""  # who is at work

    def log(self, event: str, outcome: str, record: Record, detail: str = "") -> None:
        self.note(Entry(event, outcome, article=record.id, path=record.article.path, detail=detail))

    def note(self, entry: Entry) -> None:
        """Under the person's name, in the journal and the log."""
        entry.by = self.person
        Journal(self.store.folders).add(entry)
        logging.getLogger("pagehook").info("%s", entry.summary(), extra={"fields": entry})

    def require_inside(self, file: str) -> None:
        """For those who may see content/, and nothing that a link in it leads to."""
        content = self.store.folders.content
        if not (content / file).resolve().is_relative_to(content.resolve()):
            raise ContentError(f"content/{file} is a link to a file outside content/")


class Located(NamedTuple):
    source: str
    lang: str = ""  # if the address was a translation's


def open_site(folders: Folders) -> OpenSite:
    """Catch up with whatever has changed in content/."""
    settings, store = load_settings(folders), Store(folders)
    store.catalogue.database.mending(lambda: store.catalogue.scan(available_workers()))
    log_all(store.restore_acknowledged())
    return OpenSite(settings, store, user_name())


def paths_meant(name: str, settings: Settings) -> list[str]:
    """Any host will do: it may be the local preview, or the vendor's copy."""
    path = "/" + name.partition("://")[2].partition("/")[2] if "://" in name else name
    return names_of("/" + split_ending(path)[0].lstrip("/"), settings)


def locate(site: OpenSite, name: str) -> Located | None:
    settings, store = site.settings, site.store
    adoption = store.adoption(name)
    by_id = store.with_external_id(adoption.external_id if adoption else name)
    by_file = source_of(name.rpartition("content/")[2]) or ""
    for source in (article_file(name), *(source for source, _ in by_id), by_file):
        if store.catalogue.files_of(source):
            return Located(source)
    for path in paths_meant(name, settings):
        for plain, lang in ((path, ""), *_without_language(path, settings)):
            cards = [(s, card) for s, card in store.ever_at(plain) if isinstance(card, ArticleCard)]
            if cards:
                source, card = max(cards, key=lambda item: _precedence(item[1], plain))
                own = (e.location.lang for e in card.editions[1:] if e.location.path == plain)
                return Located(source, lang if lang or card.path == plain else next(own, ""))
    source = locate_held(site, name)
    return Located(source) if source else None


def locate_held(site: OpenSite, name: str) -> str:
    """The source of a delivery in content/held/, by its own address, file or id."""
    catalogue = site.store.catalogue
    for source in (held_file(name), name.rpartition("content/")[2]):
        if source.startswith("held/") and catalogue.files_of(source):
            return source
    found = {
        source
        for path in paths_meant(name, site.settings)
        for plain, _ in ((path, ""), *_without_language(path, site.settings))
        for source, _ in catalogue.named(f"held-at:{address_of(plain).lower()}")
    }
    if len(found) > 1:
        files = ", ".join(f"content/{source}" for source in sorted(found))
        raise SetupError(f"Several deliveries are held for {name}; name one of these: {files}")
    return found.pop() if found else ""


def _without_language(path: str, settings: Settings) -> list[tuple[str, str]]:
    folder = next((folder for folder in settings.proxied_paths if is_under(path, folder)), "")
    tag, slash, rest = path[len(folder) + 1 :].partition("/")
    renamed = {name: lang for lang, name in settings.language_folders.items()}
    lang = renamed.get(tag) or language_tag(tag)
    return [(folder + slash + rest, lang)] if lang else []


def _precedence(card: ArticleCard, path: str) -> tuple[bool, bool, str]:
    is_there = any(address_of(e.location.path) == address_of(path) for e in card.editions)
    return is_there, card.live, card.delivery.occurred_at if card.delivery else ""
