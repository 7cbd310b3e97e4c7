"""Atom feeds of the newest articles, per language, content type, tag and author."""

import re
import sqlite3
from datetime import datetime
from html import escape

import msgspec
from markupsafe import Markup

from pagehook.project.settings import Settings
from pagehook.site.html.body import sections_of
from pagehook.site.html.page_links import Links
from pagehook.site.outputs.articles import copy_of
from pagehook.site.plan import lists
from pagehook.site.plan.addresses import feed_address
from pagehook.site.plan.claims import Generated, Page
from pagehook.site.plan.hubs import HubContents
from pagehook.site.plan.kinds import Kind, at_once
from pagehook.site.plan.plan import whole_topic
from pagehook.site.renderer import Renderer
from pagehook.system.digests import digest
from pagehook.system.memo import Memo

_ENTRIES = 15
_CONTENT_CHARACTERS = 100_000  # a longer article appears with its summary only
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Feed(Generated):
    lang: str
    path: str


def _feed_of(settings: Settings, contents: HubContents) -> list[Feed]:
    hub = contents.hub
    if hub.path != hub.root or not settings.is_reachable(hub.path):
        return []
    return [Feed(feed_address(settings, hub.lang, hub.path), hub.lang, hub.path)]


def _urn(name: str) -> str:
    """An id that survives a change of address."""
    text = digest(name.encode())
    return f"urn:uuid:{text[:8]}-{text[8:12]}-8{text[13:16]}-8{text[17:20]}-{text[20:]}"


def _xml(text: str) -> str:
    return escape(text if text.isprintable() else _NOT_XML.sub("", text))


def _render(renderer: Renderer, claim: Feed) -> bytes:
    settings, reader, lang = renderer.settings, renderer.reader, claim.lang
    site, hub = renderer.site(lang), reader.hub(lang, claim.path)
    name = lists.pages(lang, claim.path) if claim.path else lists.latest(lang)
    newest = reader.newest(name, _ENTRIES)
    for page in newest:
        reader.note(whole_topic(page.key()))
    pages = [page for page in newest if page.modified]
    updated = max((page.modified for page in pages), key=datetime.fromisoformat, default="")
    # An article may be in a hundred feeds of tags, which therefore only point to it.
    is_whole = not (hub and hub.kind in ("tag", "author"))
    entries = [_entry(renderer, page, _text(renderer, page) if is_whole else "") for page in pages]
    title = f"{hub.name} – {site.title}" if hub and claim.path else site.title
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="{lang}">\n'
        f"<id>{settings.url(claim.address)}</id>\n<title>{_xml(title)}</title>\n"
        f"<updated>{updated or '1970-01-01T00:00:00Z'}</updated>\n"
        f"<author><name>{_xml(site.author.label if site.author else site.title)}</name></author>\n"
        f'<link rel="self" type="application/atom+xml" href="{settings.url(claim.address)}"/>\n'
        f'<link type="text/html" href="{settings.url(hub.address if hub else "")}"/>\n'
        f"{''.join(entries)}</feed>\n"
    ).encode()


def _text(renderer: Renderer, page: Page) -> str:
    try:
        return renderer.reader.remembering(("entry", page.address), _content, renderer, page)
    except sqlite3.Error:
        raise
    except Exception:  # its own page reports why; it must not hold up the takedown of another
        return ""


def _entry(renderer: Renderer, page: Page, content: str) -> str:
    settings = renderer.settings
    terms = dict.fromkeys([renderer.category(page), *(tag.name for tag in page.tags)])
    parts = [
        f"<id>{_urn(page.uid + page.lang)}</id>",
        f"<title>{_xml(page.title)}</title>",
        f'<link type="text/html" href="{settings.url(page.address)}"/>',
        page.published and f"<published>{page.published}</published>",
        f"<updated>{page.modified}</updated>",
        *(
            f"<author><name>{_xml(author.name)}</name>"
            f"<uri>{settings.url(settings.generated(author.path, page.lang))}</uri></author>"
            for author in page.authors
        ),
        *(f'<category term="{_xml(term)}"/>' for term in terms if term),
        page.summary and f"<summary>{_xml(page.summary)}</summary>",
        content and f'<content type="html">{content}</content>',
    ]
    return "<entry>\n" + "\n".join(filter(None, parts)) + "\n</entry>\n"


class _Content(msgspec.Struct):
    links: list[tuple[str, str, str | None]]
    xml: str


def _content(renderer: Renderer, page: Page) -> str:
    """Every delivery renders its feeds again, so keep each entry while its links stay the same."""
    links = Links(renderer, page, absolute=True)
    inputs = f"{page.digest}{page.lang}{renderer.theme.render_digest}"  # for the theme's strings
    memo = Memo(renderer.folders.cache, f"feed {page.address}", inputs)
    if kept := memo.recall():
        content = msgspec.msgpack.decode(kept, type=_Content)
        if all(links.mend(attribute, link) == url for attribute, link, url in content.links):
            return content.xml
    links = Links(renderer, page, absolute=True)
    copy, html = copy_of(renderer.record(page), page), []
    if sum(len(section.body_html) for section in copy.sections) <= _CONTENT_CHARACTERS:
        html.append(copy.direct_answer and f"<p>{escape(copy.direct_answer)}</p>")
        for section in at_once(sections_of(renderer, page, copy, links)):
            heading = section.heading_html
            heading = heading if isinstance(heading, Markup) else escape(heading)
            html += [heading and f"<h2>{heading}</h2>", section.html]
    content = _Content(links.mended, _xml("".join(html)))
    memo.write(msgspec.msgpack.encode(content))
    return content.xml


KINDS = [Kind(Feed, _render, of_hub=_feed_of)]
