"""Where a link or a former address really leads."""

from typing import NamedTuple
from urllib.parse import unquote

from pagehook.project.addresses import (
    address_of,
    bare,
    clean_path,
    encoded_url,
    is_ordinary,
    is_under,
    page_files,
    split_ending,
    split_link,
    written_address,
)
from pagehook.project.problems import ContentError
from pagehook.project.settings import Settings
from pagehook.site.plan.claims import (
    File,
    Generated,
    Html,
    Listing,
    Page,
    Pointer,
    Redirect,
    file_key,
)
from pagehook.site.reader import SiteReader


class Destination(NamedTuple):
    """A live page, or else a location that is not ours; with neither, the page is gone."""

    page: Html | None = None
    location: str = ""
    suffix: str = ""  # the query and fragment


def link_name(link: str, settings: Settings) -> str | None:
    """The path that a link has on this site, or else its host and path; None for other links."""
    host, path, _ = split_link(link)
    if not (host or path) or path[:1] not in ("/", ""):
        return None
    try:
        path = clean_path(path or "/")
    except ContentError:
        return None
    if host and host == settings.own_host:
        prefix = unquote(settings.prefix)
        return path.removeprefix(prefix) if is_under(path, prefix) else host + path
    return host + path


def names_of(link: str, settings: Settings) -> list[str]:
    """Under a sub-path, a link may or may not have the prefix already."""
    name = link_name(link, settings)
    if name is None:
        return []
    prefix = settings.prefix and unquote(settings.prefix)
    if prefix and link.lstrip().startswith("/") and is_under(name, prefix):
        return [name, name.removeprefix(prefix)]
    return [name]


def follow(reader: SiteReader, settings: Settings, link: str) -> Destination | None:
    """Follow a link through every redirect. None if it names nothing that was ever ours."""
    if not settings.prefix and is_ordinary(link) and (page := reader.live(link)):
        return Destination(page)
    seen = set()
    suffix = ""
    while link not in seen:
        seen.add(link)
        suffix = suffix or split_link(link).suffix
        step = None
        for name in names_of(link, settings):
            step = step or _step(reader, settings, name)
        if isinstance(step, Html):
            return Destination(step, suffix=suffix)
        if step is None:
            return Destination(location=outside_location(link, settings)) if len(seen) > 1 else None
        if not step.target and isinstance(step, Redirect):
            break
        link = step.target or "/"
    return Destination()


def _step(reader: SiteReader, settings: Settings, name: str) -> Html | Redirect | Pointer | None:
    if name and not name.startswith("/"):
        return reader.named(Pointer, name)
    if isinstance(reader.claim(name.lower()) if "." in name else None, File):
        return None  # a feed or other file of ours, which beats a redirect as a page does
    address = address_of(name)
    if name != address and (path := split_ending(name)[0].rstrip("/")) != name:
        # With an ending it is a page's other spelling, unless something has exactly this name.
        return (
            reader.live(address)
            or reader.live(address_of(path))
            or reader.named(Redirect, address)
            or reader.named(Redirect, name)
            or reader.named(Pointer, name)
            or _step(reader, settings, path)
        )
    return (
        (reader.live(written_address(name)) if name != address else None)
        or reader.live(address)
        or reader.named(Redirect, address)
        or (reader.named(Redirect, name) if name != address else None)
        or reader.named(Pointer, name)
        or _served_at(reader, settings, address)
    )


def _served_at(reader: SiteReader, settings: Settings, address: str) -> Page | Listing | None:
    """The page that the host has at this address, though its own is in another case."""
    page = reader.at(address)
    if not isinstance(page, Page | Listing):
        return None
    return page if settings.href(bare(page.address)) == settings.href(address) else None


def file_at(reader: SiteReader, settings: Settings, href: str) -> File | None:
    """The feed, search page or other file of ours that a request for this href is answered with."""
    name, prefix = link_name(href, settings), unquote(settings.prefix)
    if href.startswith("/") and name and name.startswith("/"):
        name = name.removeprefix(prefix) if is_under(name, prefix) else None
    if not (name and name.startswith("/") and settings.is_reachable(name)):
        return None
    for file in (name[1:], *page_files(split_ending(name)[0])):
        if isinstance(claim := reader.claim(file_key(file)), File) and claim.file() == file:
            return claim
    return None


def file_href(reader: SiteReader, settings: Settings, link: str) -> str | None:
    """Of a path that leads to a file of ours only once it has the sub-path before it."""
    if link[:1] != "/" or link[:2] == "//" or file_at(reader, settings, link):
        return None
    href = settings.prefix + encoded_url(link)
    if (claim := file_at(reader, settings, href)) is None:
        return None
    is_as_named = claim.address == f"/{claim.file()}" and not isinstance(claim, Generated)
    return href if is_as_named else settings.href(claim.address) + split_link(href).suffix


def outside_location(target: str, settings: Settings) -> str:
    """A redirect's target that is none of our pages. Its paths are relative to base_url."""
    location = encoded_url(target)
    if target.startswith("/") and not is_under(split_link(location).path, settings.prefix):
        return settings.prefix + location
    return location


def in_language(reader: SiteReader, page: Html, lang: str) -> str:
    """The address of a page in a language where that exists. A link to a translation stays."""
    if isinstance(page, Page) and page.address == next(iter(page.versions.values())):
        return reader.version(page, lang) or page.address
    if isinstance(page, Listing) and page.kind == "hub" and page.lang == reader.default_language:
        hub = reader.hub(lang, page.path)
        return hub.address if hub else page.address
    return page.address
