"""The site that an import adds to: what is its owner's, and which settings it needs."""

from collections import Counter
from functools import cached_property
from urllib.parse import unquote, urlsplit

from pagehook.admin.importing.carried import Carried
from pagehook.admin.importing.old_site import OldSite
from pagehook.admin.importing.settings_file import SettingsFile
from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.admin.locate import open_site
from pagehook.admin.new_site import local_zone
from pagehook.content.model.cards import ArticleCard
from pagehook.content.model.page_names import split_page_name
from pagehook.content.store import Store
from pagehook.project.addresses import ENDINGS, bare, ending_of, is_under
from pagehook.project.folders import Folders
from pagehook.project.settings import Settings
from pagehook.system.files import walk


class NewSite:
    def __init__(
        self, folders: Folders, source: SourceFolder, old: OldSite, carried: Carried
    ) -> None:
        self._folders = folders
        self._source = source
        self._old = old
        self.file = SettingsFile(folders, carried.settings)
        names = (f"content/{name}" for name, _ in walk(str(folders.content), follow_links=True))
        self.own_files = {
            name.removeprefix("content/") for name in names if name not in carried.files
        }
        self.own_pages = {
            name for name in self.own_files if name.startswith("articles/") or split_page_name(name)
        }
        self.folders_of_sections: dict[str, str] = {}  # those that cannot keep their name
        self.has_title = self.settings.title != urlsplit(self.settings.base_url).netloc
        self._set_addresses()
        self.shift = self._shift()

    @property
    def settings(self) -> Settings:
        return self.file.settings

    @cached_property
    def _store(self) -> Store:
        return open_site(self._folders).store

    def is_taken(self, address: str) -> bool:
        """By a page that the site had before."""
        if not self.own_pages:
            return False
        path, settings = bare(address), self.settings
        paths = {path, f"/{path[1:].partition('/')[2]}".rstrip("/")}  # a translation's original
        return any(
            bare(location.address(settings)).lower() == path.lower()
            for each in paths
            for source, card in self._store.ever_at(each)
            if source in self.own_pages and isinstance(card, ArticleCard) and card.live
            for location in card.locations()
        )

    def _set_addresses(self) -> None:
        """These settings would move the pages of a site that has any."""
        old, file, before = self._old, self.file, self.settings
        if self.own_pages:
            return
        if before.timezone in ("", local_zone()):  # as `init` left it
            file.add(["timezone"], old.timezone, replace=True)
        if old.lang != "en":
            file.add(["default_language"], old.lang)
        if folders := self._language_folders():
            file.add(["language_folders"], folders)
        endings = Counter(ending_of(page.address) for page in old.pages if page.address != "/")
        # A path can be written with an ending whatever the style, but not without one.
        if endings and endings[""] * 200 < endings.total():
            ending = endings.most_common(1)[0][0]
            file.add(["url_style"], next(style for style in ENDINGS if ENDINGS[style] == ending))

    def _language_folders(self) -> dict[str, str]:
        folders = self._old.language_folders
        return {tag: name for tag, name in folders.items() if name != tag or tag == self._old.lang}

    def _shift(self) -> str:
        """The folder that keeps the old addresses, on a site that starts above the old one."""
        old, prefix = self._old, unquote(self.settings.prefix)
        hosts = [
            urlsplit(url).netloc.lower().removeprefix("www.")
            for url in (old.base_url, self.settings.base_url)
        ]
        if hosts[0] == hosts[1] and is_under(old.prefix, prefix):
            return old.prefix.removeprefix(prefix)
        if old.prefix != prefix:
            message = f"The old addresses began with {old.prefix}/, but base_url has {prefix}/"
            self._source.note(
                f"{message}; change it, or redirect them at the old host", "pagehook.toml"
            )
        return ""
