"""Telling our own files by their names and bytes, for when the record of them is lost."""

import re
from collections.abc import Callable
from functools import partial
from html import unescape

import msgspec

from pagehook.hosts import host_files
from pagehook.hosts.rules import ASSETS, NOTICE, SEARCH
from pagehook.hosts.stubs import stub_page
from pagehook.project.addresses import ERROR_PAGE, address_of_exact_file
from pagehook.project.documents import Document
from pagehook.project.settings import Settings

FRAME = 'id="ph-main"'  # the bundled base.html has it
_CANONICAL = re.compile(r"<link\s(?=[^>]*\brel=[\"']?canonical\b)[^>]*\bhref=[\"']?([^\s\">]+)")
_SHARED_AS = re.compile(r'<meta property="og:url" content="([^"]*)">')
_STUB = re.compile(r'.*\n<html lang="(?P<lang>[\w-]+)">\n.*\n<title>(?P<url>.*)</title>')
_XML = '<?xml version="1.0" encoding="UTF-8"?>\n'
_SITEMAP = (
    r'<{root} xmlns="http://www\.sitemaps\.org/schemas/sitemap/0\.9">\n(?:{line}\n)*</{root}>\n'
)


def is_in_our_folders(file: str, settings: Settings) -> bool:
    """The name alone settles it. Another site's folders, further down, are not ours."""
    folder = settings.shared_folder
    return f"/{file}".startswith((f"{folder}/{ASSETS}/", f"{folder}/{SEARCH}/"))


def may_be_made_here(file: str, settings: Settings) -> bool:
    """False if the name rules it out, so that the file need not be read."""
    return is_in_our_folders(file, settings) or _test_for(file, settings) is not None


def is_made_here(file: str, data: bytes, settings: Settings) -> bool:
    """Whether Pagehook wrote this file, at this place, for this site. In doubt it did not."""
    if is_in_our_folders(file, settings):
        return True
    test = _test_for(file, settings)
    return test is not None and test(data.decode(errors="replace"))


def _test_for(file: str, settings: Settings) -> Callable[[str], bool] | None:
    address, shared = f"/{file}", settings.shared_folder
    if file.endswith(".html"):
        return partial(_is_page, file, settings)
    if address.endswith("/feed.xml"):
        return partial(_is_feed, file, settings)
    if re.fullmatch(rf"{re.escape(shared)}/sitemap(-0[0-7]*)?\.xml", address):
        return partial(_is_sitemap, file, settings)
    if address == settings.indexnow_address:
        return lambda text: bool(text) and text == settings.indexnow_key
    if address in (f"{shared}/llms.txt", "/robots.txt"):
        return partial(_names_our_sitemap, file, settings)
    return partial(_is_host_file, file) if file in host_files() else None


def canonical_of(page: str) -> set[str]:
    return {unescape(url).rstrip("'") for url in _CANONICAL.findall(page)}


def _is_page(file: str, settings: Settings, text: str) -> bool:
    stub = _STUB.match(text)
    if stub and text.encode() == stub_page(unescape(stub["url"]), stub["lang"]):
        return True
    has_our_frame = FRAME in text
    canonical = canonical_of(text)
    if f"/{file}".endswith(ERROR_PAGE):
        return has_our_frame and not canonical
    if address := address_of_exact_file(file):
        own = {settings.url(address), settings.url(f"/{file}")}
    else:
        own = {settings.base_url, f"{settings.base_url}/"}
    # Someone who starts from a copy of our page changes the first of these, if any.
    urls = canonical.union(map(unescape, _SHARED_AS.findall(text)))
    is_at_home = len(urls) == 1 and canonical == urls <= own
    return is_at_home and (has_our_frame or f"/{ASSETS}/" in text)


def _is_feed(file: str, settings: Settings, text: str) -> bool:
    head = r'<feed xmlns="http://www\.w3\.org/2005/Atom" xml:lang="[\w-]+">\n'
    own = re.escape(settings.url(f"/{file}"))
    return re.match(f"{re.escape(_XML)}{head}<id>{own}</id>\n<title>", text) is not None


def _is_sitemap(file: str, settings: Settings, text: str) -> bool:
    site = re.escape(settings.base_url)
    if file.endswith("sitemap.xml"):
        line = rf"<sitemap><loc>{site}[^<]*/sitemap-0[0-7]*\.xml</loc></sitemap>"
        pattern = _SITEMAP.format(root="sitemapindex", line=line)
    else:
        line = f"<url><loc>{site}[^<]*</loc>(?:<lastmod>[^<]*</lastmod>)?</url>"
        pattern = _SITEMAP.format(root="urlset", line=line)
    return re.fullmatch(re.escape(_XML) + pattern, text) is not None


def _names_our_sitemap(file: str, settings: Settings, text: str) -> bool:
    if file == "robots.txt":
        return text == f"User-agent: *\nAllow: /\n\nSitemap: {settings.url('/sitemap.xml')}\n"
    sitemap = settings.url(f"{settings.shared_folder}/sitemap.xml")
    return text.endswith(f"\n\n## Optional\n\n- [Sitemap]({sitemap})\n")


def _is_host_file(file: str, text: str) -> bool:
    try:
        return host_files()[file].wrote_json(msgspec.json.decode(text, type=Document))
    except msgspec.DecodeError:
        return text.startswith(f"{NOTICE}\n")
