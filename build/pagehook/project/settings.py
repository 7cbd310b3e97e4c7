"""pagehook.toml."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Annotated, Any, Literal, get_args
from urllib.parse import urlsplit

import msgspec
from msgspec.inspect import DictType, ListType, StructType, Type, UnionType, type_info

from pagehook.project.addresses import (
    ENDINGS,
    address_of,
    clean_path,
    encoded,
    is_linkable,
    is_under,
    is_web_url,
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
PERMALINK_PARTS = ("year", "month", "day", "category", "slug")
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
        self.base_url = _clean_base_url(self.base_url)
        self.title = self.title or urlsplit(self.base_url).netloc
        self.desk_url = self.desk_url and _clean_desk_url(self.desk_url, self.origin)
        tag = language_tag(self.default_language)
        if tag is None:
            raise ContentError(
                f"default_language {self.default_language!r} is not like en or pt-BR"
            )
        self.default_language = tag
        self.language_folders = dict(map(_language_folder, self.language_folders.items()))
        if len({*map(str.lower, self.language_folders.values())}) < len(self.language_folders):
            raise ContentError("language_folders gives two languages the same folder")
        if self.timezone:
            self.timezone = _known_zone(self.timezone)
        _require_choice("host", self.host, get_args(HostName))
        _require_choice("url_style", self.url_style, tuple(ENDINGS))
        if not re.fullmatch("([A-Za-z0-9-]{8,128})?", self.indexnow_key):
            raise ContentError("indexnow_key should be 8 to 128 letters, digits or hyphens")
        if isinstance(self.review, list):  # ["answers, guides"] must not mean that nothing is held
            self.review = [name.strip() for item in self.review for name in item.split(",")]
        self.proxied_paths = [_folder(path.removesuffix("*")) for path in self.proxied_paths]
        for key, kind in self.types.items():
            kind.path = _folder(kind.path or kind.pattern.partition("{")[0] or key)
            if kind.permalink:
                _check_permalink(key, kind.permalink)
        for source, target in self.redirects.items():
            _check_redirect(source, target)
        for name, wording in self._wordings():
            _check_wording(name, wording)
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


def _folder(path: str) -> str:
    return address_of(clean_path(path))


def _language_folder(given: tuple[str, str]) -> tuple[str, str]:
    tag, folder = language_tag(given[0]), given[1].strip("/")
    if tag is None or not re.fullmatch(r"[A-Za-z][\w-]{0,30}", folder, re.ASCII):
        raise ContentError('language_folders should look like { pt-BR = "pt-br" }')
    return tag, folder


def _require_choice(name: str, given: str, choices: tuple[str, ...]) -> None:
    if given not in choices:
        raise ContentError(
            f"{name} {given!r} is unknown.{did_you_mean(given, choices)} "
            f"Choose from {', '.join(choices)}."
        )


def _check_wording(name: str, wording: Wording) -> None:
    for key in wording if isinstance(wording, dict) else ():
        if language_tag(key) is None:
            raise ContentError(f"{name} has a text for {key!r}, which is not like en or pt-BR")


def _check_redirect(source: str, target: str) -> None:
    if not clean_path(source) or not is_linkable(target):
        raise ContentError(
            f"the redirect {source!r} = {target!r} should lead from a path "
            "to a path or an http(s) URL"
        )
    if re.search(r"/\*$|/:\w+(?:/|$)|\?\w+=", source):
        raise ContentError(
            f"the redirect {source!r} would never match. "
            "Give each old path a line of its own, with no wildcard, placeholder or query"
        )


def _check_permalink(key: str, permalink: str) -> None:
    fixed = re.sub(rf"\{{(?:{'|'.join(PERMALINK_PARTS)})\}}", "x", permalink)
    if "{slug}" not in permalink or re.search("[{}:?#]", fixed) or not clean_path(fixed):
        raise ContentError(
            f"the permalink {permalink!r} of [types.{key}] should look like "
            "/{year}/{month}/{slug}. It needs {slug}, and may have {year}, {month}, {day} "
            "and {category}"
        )


def _known_zone(text: str) -> str:
    from zoneinfo import ZoneInfo, available_timezones

    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(text).key
    zones = {zone.lower(): zone for zone in available_timezones()}
    if zone := zones.get(text.strip().lower().replace(" ", "_")):
        return zone
    hint = did_you_mean(text, [*zones.values()])
    raise ContentError(f"timezone {text!r} is not like Europe/Berlin or UTC.{hint}")


def _clean_base_url(text: str) -> str:
    text = text.strip()
    with suppress(ValueError, ContentError):
        url = urlsplit(text)
        host, path = url.netloc.lower().encode("idna").decode(), clean_path(url.path or "/")
        is_plain = re.fullmatch(r"[a-z0-9._:\[\]-]+", host) and not (url.query or url.fragment)
        if is_web_url(text) and is_plain and path == address_of(path):
            return f"{url.scheme}://{host}{encoded(path)}"
    raise ContentError(
        f"base_url {text!r} should look like https://example.com or https://example.com/news"
    )


def _clean_desk_url(text: str, site: str) -> str:
    """As a browser names it in an Origin header."""
    with suppress(ContentError):
        url = re.sub(r"^(https:.*):443$|^(http:.*):80$", r"\1\2", _clean_base_url(text))
        if url.count("/") == 2 and url != site:
            return url
    raise ContentError(
        f"desk_url {text!r} should look like https://desk.example.com. It needs a host of its "
        "own, without a path: on the site's host, the site's scripts would have its rights"
    )


def did_you_mean(word: str, known: tuple[str, ...] | list[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(word.lower(), known, n=1)
    return f" Did you mean {close[0]!r}?" if close else ""


def _refuse_unknown_keys(value: Any, kind: Type, table: str = "") -> None:
    if isinstance(kind, UnionType):
        for choice in kind.types:
            _refuse_unknown_keys(value, choice, table)
    elif isinstance(kind, ListType) and isinstance(value, list):
        for number, item in enumerate(value):
            _refuse_unknown_keys(item, kind.item_type, f"{table}[{number}]")
    elif isinstance(kind, DictType) and isinstance(value, dict):
        for key, item in value.items():
            _refuse_unknown_keys(item, kind.value_type, f"{table}.{key}")
    elif isinstance(kind, StructType) and isinstance(value, dict):
        if kind.tag_field and value.get(kind.tag_field) != kind.tag:
            return
        known = {field.name: field.type for field in kind.fields}
        value = {key: item for key, item in value.items() if key != kind.tag_field}
        for key, item in value.items():
            if key not in known:
                raise _unknown(key, table, [*known])
            _refuse_unknown_keys(item, known[key], f"{table}.{key}".removeprefix("."))


def _unknown(key: str, table: str, known: list[str]) -> ContentError:
    if key in Settings.__struct_fields__:
        return ContentError(
            f"{key!r} is not a setting of [{table}]. Move it above the first [table] line."
        )
    where = f" in [{table}]" if table else ""
    return ContentError(f"unknown setting {key!r}{where}.{did_you_mean(key, known)}")


def parse_settings(data: bytes) -> Settings:
    try:
        document = decode_toml(data)
        try:
            return convert(document, Settings)
        except ContentError:
            require_kinds(document.get("senders"))
            _refuse_unknown_keys(document, type_info(Settings))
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
