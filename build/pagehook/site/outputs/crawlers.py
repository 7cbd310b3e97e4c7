"""robots.txt, llms.txt and the IndexNow key."""

import re

from pagehook.project.settings import Settings
from pagehook.site.plan import lists
from pagehook.site.plan.claims import Generated, Hub, Page
from pagehook.site.plan.kinds import Kind
from pagehook.site.renderer import Renderer

_TYPES, _ARTICLES_PER_TYPE = 20, 50


class Robots(Generated):
    pass


class IndexNowKey(Generated):
    pass


class Llms(Generated):
    pass


def _robots_of(settings: Settings) -> list[Robots]:
    return [] if settings.proxied_paths else [Robots("/robots.txt")]


def _key_of(settings: Settings) -> list[IndexNowKey]:
    return [IndexNowKey(settings.indexnow_address)] if settings.indexnow_key else []


def _render_robots(renderer: Renderer, claim: Robots) -> bytes:
    return f"User-agent: *\nAllow: /\n\nSitemap: {renderer.settings.url('/sitemap.xml')}\n".encode()


def robots_advice(settings: Settings) -> str:
    """What the owner must do by hand where the top of the domain is not ours; else ""."""
    if not settings.prefix and not settings.proxied_paths:
        return ""
    sitemap = settings.url(f"{settings.shared_folder}/sitemap.xml")
    return (
        f"Crawlers read only {settings.origin}/robots.txt, which is outside this site. "
        f"See that it has the line: Sitemap: {sitemap}"
    )


def _render_key(renderer: Renderer, claim: IndexNowKey) -> bytes:
    return renderer.settings.indexnow_key.encode()


def _text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>]|&(?=#?\w+;)", r"\\\g<0>", " ".join(text.split()))


def _render_llms(renderer: Renderer, claim: Llms) -> bytes:
    settings, reader = renderer.settings, renderer.reader
    lang = settings.default_language
    site = renderer.site(lang)

    def item(name: str, address: str, note: str = "") -> str:
        url = settings.url(address).replace("(", "%28").replace(")", "%29")
        return f"- [{_text(name)}]({url})" + (f": {_text(note)}" if note else "")

    def section(name: str, pages: list[Page], *more: str) -> list[str]:
        items = [item(page.title, page.address, page.summary) for page in pages if not page.noindex]
        items += more
        return ["", f"## {_text(name)}", "", *items] if items else []

    lines = [f"# {_text(site.title)}"]
    if site.description:
        lines += ["", f"> {_text(site.description)}"]
    for hub in reader.first(lists.sections(lang, ""), Hub, _TYPES):
        if settings.is_reachable(hub.path):
            pages = reader.newest(lists.pages(lang, hub.path), _ARTICLES_PER_TYPE)
            lines += section(hub.name, pages, item(hub.name, hub.address))
    lines += section(
        site.strings.more_pages, reader.newest(lists.pages(lang, ""), _ARTICLES_PER_TYPE)
    )
    lines += section("Optional", [], item("Sitemap", f"{settings.shared_folder}/sitemap.xml"))
    return "\n".join([*lines, ""]).encode()


KINDS = [
    Kind(Robots, _render_robots, of_site=_robots_of),
    Kind(IndexNowKey, _render_key, of_site=_key_of),
    Kind(Llms, _render_llms, of_site=lambda settings: [Llms(f"{settings.shared_folder}/llms.txt")]),
]
