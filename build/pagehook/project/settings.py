"""pagehook.toml."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any, Literal, get_args
from urllib.parse import urlsplit

import msgspec

from pagehook.project import setting_checks
from pagehook.project.addresses import (
    ENDINGS,
    encoded,
    is_under,
    served_at,
    slug_of,
    spelt,
)
from pagehook.project.documents import convert, decode_toml
from pagehook.project.folders import Folders
from pagehook.project.languages import fallbacks, language_tag
from pagehook.project.problems import ContentError, SetupError
from pagehook.project.senders import SenderSettings, check_senders, require_kinds

HostName = Literal[
    "portable", "cloudflare", "netlify", "vercel", "github", "s3", "nginx", "caddy", "apache"
]
Wording = str | dict[str, str]  # one text for every language, or one per language
Command = str | list[str]  # a line for the shell, or a program and its arguments


class SettingsTable(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class LinkSettings(SettingsTable):
    label: Wording
    url: str


class CallToActionSettings(LinkSettings):
    text: Wording = ""


class ThemeSettings(SettingsTable):
    logo: str = ""
    logo_dark: str = ""
    wordmark: str = ""
    wordmark_dark: str = ""
    share_image: str = ""
    accent: str = ""
    navigation: list[LinkSettings] | None = None
    featured: list[str] = []
    footer: Wording = ""
    footer_links: list[LinkSettings] = []
    author: str = ""
    author_url: str = ""
    call_to_action: CallToActionSettings | None = None
    head: str = ""

    def __post_init__(self) -> None:
        if not re.fullmatch("(#[0-9a-fA-F]{3}|#[0-9a-fA-F]{6})?", self.accent):
            raise ContentError(f'accent {self.accent!r} should be a colour like "#ff6600"')


class TypeSettings(SettingsTable):
    path: str = ""
    name: Wording = ""
    description: Wording = ""
    pattern: str = ""
    permalink: str = ""
    allow: dict[str, list[str]] = {}
    deny: dict[str, list[str]] = {}


class AuthorSettings(SettingsTable):
    name: Wording = ""
    bio: Wording = ""
    picture: str = ""
    links: list[LinkSettings | str] = []


class DeploySettings(SettingsTable):
    target: str = ""
    endpoint_url: str = ""
    command: Command = ""
    purge: Command = ""

    @property
    def is_set(self) -> bool:
        return bool(self.target or self.command)


class ProfileSettings(SettingsTable, omit_defaults=True):
    languages: list[str] = []
    categories: list[str] = []
    format: Any = None
    brand_terms: list[str] = []
    synonyms: Any = None
    noise: list[str] = []
    on_topic: list[str] = []
    off_topic: list[str] = []


class Settings(SettingsTable, dict=True):
    base_url: str
    title: Wording = ""
    description: Wording = ""
    default_language: str = "en"
    language_folders: dict[str, str] = {}
    host: str = "portable"
    url_style: str = "plain"
    adopt: bool = False
    review: bool | list[str] = False
    history: Annotated[int, msgspec.Meta(ge=0)] = 20
    desk_url: str = ""
    search: bool = False
    output: str = "site_output"
    indexnow_key: str = ""
    cover_origins: list[str] = msgspec.field(default_factory=lambda: ["https://app.autopseo.com"])
    proxied_paths: list[str] = []
    timezone: str = ""
    backup: Command = ""
    notify: Command = ""
    notify_published: bool = False
    silence_days: Annotated[float, msgspec.Meta(ge=0)] = 14
    theme: ThemeSettings = msgspec.field(default_factory=ThemeSettings)
    types: dict[str, TypeSettings] = {}
    categories: dict[str, Wording] = {}
    authors: dict[str, AuthorSettings] = {}
    redirects: dict[str, str] = {}
    senders: dict[str, SenderSettings] = {}
    deploy: DeploySettings = msgspec.field(default_factory=DeploySettings)
    profile: ProfileSettings = msgspec.field(default_factory=ProfileSettings)

    def __post_init__(self) -> None:
        self.base_url = setting_checks.clean_base_url(self.base_url)
        self.title = self.title or urlsplit(self.base_url).netloc
        self.desk_url = self.desk_url and setting_checks.clean_desk_url(self.desk_url, self.origin)
        tag = language_tag(self.default_language)
        if tag is None:
            raise ContentError(
                f"default_language {self.default_language!r} is not like en or pt-BR"
            )
        self.default_language = tag
        self.language_folders = dict(
            map(setting_checks.clean_language_folder, self.language_folders.items())
        )
        if len({*map(str.lower, self.language_folders.values())}) < len(self.language_folders):
            raise ContentError("language_folders gives two languages the same folder")
        if self.timezone:
            self.timezone = setting_checks.known_zone(self.timezone)
        setting_checks.require_choice("host", self.host, get_args(HostName))
        setting_checks.require_choice("url_style", self.url_style, tuple(ENDINGS))
        if not re.fullmatch("([A-Za-z0-9-]{8,128})?", self.indexnow_key):
            raise ContentError("indexnow_key should be 8 to 128 letters, digits or hyphens")
        if isinstance(self.review, list):  # ["answers, guides"] must not mean that nothing is held
            self.review = [name.strip() for item in self.review for name in item.split(",")]
        self.proxied_paths = [
            setting_checks.clean_folder(path.removesuffix("*")) for path in self.proxied_paths
        ]
        for key, kind in self.types.items():
            kind.path = setting_checks.clean_folder(
                kind.path or kind.pattern.partition("{")[0] or key
            )
            if kind.permalink:
                setting_checks.check_permalink(key, kind.permalink)
        for source, target in self.redirects.items():
            setting_checks.check_redirect(source, target)
        for name, wording in self._wordings():
            setting_checks.check_wording(name, wording)
        check_senders(self.senders)
        if self.deploy.target and self.deploy.command:
            raise ContentError("[deploy] takes a target or a command, not both")

    def _wordings(self) -> Iterator[tuple[str, Wording]]:
        theme = self.theme
        yield from (("title", self.title), ("description", self.description))
        yield "footer", theme.footer
        yield from self.categories.items()
        for link in (*(theme.navigation or ()), *theme.footer_links):
            yield "label", link.label
        if call := theme.call_to_action:
            yield from (("label", call.label), ("text", call.text))
        for kind in self.types.values():
            yield from (("name", kind.name), ("description", kind.description))
        for author in self.authors.values():
            yield from (("name", author.name), ("bio", author.bio))

    @cached_property
    def prefix(self) -> str:
        """The encoded sub-path of base_url, or ""."""
        return urlsplit(self.base_url).path

    @cached_property
    def origin(self) -> str:
        return self.base_url.removesuffix(self.prefix)

    @cached_property
    def own_host(self) -> str:
        return self.origin.partition("//")[2]

    @cached_property
    def shared_folder(self) -> str:
        """Where files that belong to no content type go: assets, sitemaps, the IndexNow key."""
        return self.proxied_paths[0] if self.proxied_paths else ""

    @property
    def indexnow_address(self) -> str:
        return f"{self.shared_folder}/{self.indexnow_key}.txt"

    @cached_property
    def ending(self) -> str:
        return ENDINGS[self.url_style]

    @cached_property
    def author_keys(self) -> dict[str, str]:
        """The key of each author, by the slug of that key and of each of their names."""
        keys: dict[str, str] = {}
        for key, author in self.authors.items():
            names = [author.name] if isinstance(author.name, str) else author.name.values()
            keys |= {slug_of(name): key for name in names if name}
        return keys | {slug_of(key): key for key in self.authors}

    def spelt(self, address: str) -> str:
        """A bare address, in the site's style."""
        return spelt(address, self.ending)

    def href(self, address: str) -> str:
        if not address:
            return f"{self.prefix}/" if self.ending or not self.prefix else self.prefix
        return f"{self.prefix}{encoded(served_at(address, self.host))}"

    def url(self, address: str) -> str:
        return f"{self.origin}{self.href(address)}"

    def language_folder(self, lang: str) -> str:
        return self.language_folders.get(lang, lang)

    def translated(self, address: str, lang: str) -> str:
        name = self.language_folder(lang)
        for folder in self.proxied_paths:
            if is_under(address, folder):
                return f"{folder}/{name}{address.removeprefix(folder)}"
        return f"/{name}{address}"

    def untranslated(self, address: str, lang: str) -> str:
        folder = next((f for f in self.proxied_paths if is_under(address, f)), "")
        return folder + address.removeprefix(f"{folder}/{self.language_folder(lang)}")

    def is_reachable(self, address: str) -> bool:
        """Beside an existing site, addresses outside the proxied paths never reach us."""
        return not self.proxied_paths or any(is_under(address, f) for f in self.proxied_paths)

    def localised(self, address: str, lang: str) -> str:
        return self.translated(address, lang) if self.is_prefixed(lang) else address

    def is_prefixed(self, lang: str) -> bool:
        """Whether what the site generates in this language is in a folder of its own."""
        return lang != self.default_language or lang in self.language_folders

    def generated(self, path: str, lang: str) -> str:
        """The address of a page that the site makes itself, such as a hub."""
        return self.spelt(self.localised(path, lang))

    def type_at(self, address: str) -> tuple[str, TypeSettings] | None:
        """The configured content type that an address belongs to."""
        owners = [item for item in self.types.items() if is_under(address, item[1].path)]
        return max(owners, key=lambda item: len(item[1].path), default=None)

    def type_with_path(self, path: str) -> TypeSettings | None:
        """The content type that is configured at exactly this path."""
        return next((kind for kind in self.types.values() if kind.path == path), None)

    def worded(self, wording: Wording, lang: str, otherwise: str = "") -> str:
        """The text for a language; failing that `otherwise`, then any text there is."""
        if isinstance(wording, str):
            return wording or otherwise
        by_tag = {language_tag(tag): text for tag, text in wording.items()}
        choices = [by_tag.get(tag) for tag in fallbacks(lang)]
        choices += [otherwise, by_tag.get(self.default_language), *wording.values()]
        return next(filter(None, choices), "")


def parse_settings(data: bytes) -> Settings:
    try:
        document = decode_toml(data)
        try:
            return convert(document, Settings)
        except ContentError:
            from pagehook.project.unknown_keys import refuse_unknown_keys  # slow to import

            require_kinds(document.get("senders"))
            refuse_unknown_keys(document, Settings)
            raise
    except ContentError as error:
        raise SetupError(f"pagehook.toml: {error}") from None


def load_settings(folders: Folders) -> Settings:
    try:
        return parse_settings(folders.settings.read_bytes())
    except FileNotFoundError:
        raise SetupError(
            f"There is no pagehook.toml in {folders.root}. Pass --site DIR, "
            "or start a site with: pagehook init DIR --base-url https://example.com"
        ) from None
