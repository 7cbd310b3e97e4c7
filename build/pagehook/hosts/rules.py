"""What every host is asked to do, whatever its syntax."""

import re
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple
from urllib.parse import unquote

from pagehook.project.addresses import address_of
from pagehook.project.documents import Document
from pagehook.project.settings import Settings

SEARCH = "ph-search"
SEARCH_ENTRY = "pagefind-entry.json"  # names the other files of the index, so it comes after them
ASSETS = "ph-assets"  # only fingerprinted files go here, so hosts may cache them for ever
IMAGES = f"{ASSETS}/images"  # copies of those in pages' texts
MANIFEST = ".pagehook-files/"  # the record of which files in the output are ours
HOST_CONFIG = "@host_config/"  # marks a file that goes there, and not into the public output

IMMUTABLE = "public, max-age=31536000, immutable"
REVALIDATE = "public, max-age=0, must-revalidate"
# Nothing here can break a script or an embed that the owner adds to the theme.
SECURITY_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "strict-origin-when-cross-origin",
    "Content-Security-Policy": "base-uri 'self'; object-src 'none'; frame-ancestors 'self'",
}
# Stated here, because what the system knows of these differs from machine to machine.
TYPES = {
    "html": "text/html; charset=utf-8",
    "css": "text/css; charset=utf-8",
    "js": "text/javascript; charset=utf-8",
    "txt": "text/plain; charset=utf-8",
    "xml": "application/xml",
    "mjs": "text/javascript; charset=utf-8",
    "json": "application/json",
    "webmanifest": "application/manifest+json",
    "wasm": "application/wasm",
    "pdf": "application/pdf",
    "jpg": "image/jpeg",
    "jpeg": "image/jpeg",
    "svg": "image/svg+xml",
    "ico": "image/vnd.microsoft.icon",
    "mp3": "audio/mpeg",
    **{name: f"image/{name}" for name in ("avif", "gif", "png", "webp")},
    **{name: f"font/{name}" for name in ("otf", "ttf", "woff", "woff2")},
    **{name: f"video/{name}" for name in ("mp4", "webm")},
}
NOTICE = "# Written by Pagehook. Every build replaces this file."
# A path as it was requested, still encoded. It cannot begin as another host's URL does.
RAW_PATH = r"(?:/[^/\x5c?\x00-\x20]+)+"


class Rule(NamedTuple):
    address: str  # decoded, and relative to base_url
    location: str  # encoded, and ready for the Location header; "" for a withdrawn page
    shadowed: bool = False  # a live page differs from it only in case
    # Besides former addresses: one that must answer as it is, though the style would not spell it
    # so; another spelling of such an address; a folder that is renamed; one with its own 404 page.
    kind: Literal["former", "own", "spelling", "renamed", "errors"] = "former"

    def path(self, settings: Settings) -> str:
        """The decoded path of the request."""
        return unquote(settings.prefix) + self.address

    @property
    def keeps_query(self) -> bool:
        """Whether the request's query can simply follow the location."""
        return "?" not in self.location and "#" not in self.location


class Limit(NamedTuple):
    files: int
    check: Callable[[Iterable[str], int], str]  # for a site with more: what to tell its owner


class Host(NamedTuple):
    files: dict[str, Callable[[Settings, list[Rule]], str]]
    limit: Limit | None = None
    stored: Callable[[str], str] = str  # the name that a file must have in the output
    needs_folder_stubs: bool = False  # it has no rules, so nothing else may answer `/old/`
    redirects_spellings: bool = True  # of a live page's address, by itself or by our rules
    # Of a JSON file, which cannot begin with the notice: whether it is one that we wrote.
    wrote_json: Callable[[Document], bool] = lambda config: False


def assets_path(settings: Settings) -> str:
    return settings.href(f"{settings.shared_folder}/{ASSETS}")


def by_need(rules: list[Rule]) -> list[Rule]:
    """Former addresses, for when rules run out: first those without a stub page, last the 410s."""
    former = (rule for rule in rules if rule.kind == "former")
    return sorted(former, key=lambda r: (not r.location, not r.shadowed and can_stub(r.address)))


def error_folders(rules: list[Rule]) -> list[str]:
    """Those that have a 404 page of their own, each before the ones that it is in."""
    return sorted((rule.address for rule in rules if rule.kind == "errors"), reverse=True)


def folder_pattern(settings: Settings, folder: str) -> str:
    """For the decoded path of a request at or below a folder."""
    return f"^{literal_pattern(unquote(settings.prefix) + folder)}(/|$)"


def can_stub(address: str) -> bool:
    """An alias may be any path, but a file is safe only at one that needs no remapping."""
    stem = address.removesuffix(".html")
    return bool(stem) and stem == address_of(stem)


def literal_pattern(text: str) -> str:
    """A regular expression for exactly this text, with nothing that a config file minds."""
    return re.sub(r"[^A-Za-z0-9/_\x80-\U0010ffff-]", lambda char: rf"\x{ord(char[0]):02x}", text)


def lines(*parts: str | Iterable[str]) -> str:
    flat = (line for part in parts for line in ([part] if isinstance(part, str) else part))
    return "".join(f"{line}\n" for line in flat)


def config_file(*parts: str | Iterable[str]) -> str:
    return lines(NOTICE, *parts)


def is_in(folder: str, file: str) -> bool:
    """At any depth, since a site may keep its shared files beneath a path."""
    return f"/{folder}/" in f"/{file}"


def is_shared_asset(file: str) -> bool:
    """Any page may need it. The copies of an image in a text come and go with their page."""
    return is_in(ASSETS, file) and not is_in(IMAGES, file)


def cache_control(file: str) -> str:
    return IMMUTABLE if is_in(ASSETS, file) else REVALIDATE


def content_type(file: str) -> str:
    if file.endswith("feed.xml"):
        return "application/atom+xml"
    if known := TYPES.get(file.rpartition(".")[2].lower()):
        return known
    import mimetypes

    return mimetypes.guess_type(file)[0] or "application/octet-stream"
