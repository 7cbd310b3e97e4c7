"""What every kind of output is rendered with: the settings, the theme and a reader of the site."""

from functools import cached_property, lru_cache, partial
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from weakref import proxy

import msgspec
from markupsafe import Markup

from pagehook.content.model.markup import with_attributes, with_urls
from pagehook.content.model.record import Record
from pagehook.content.sources import read_article
from pagehook.project.addresses import encoded_url, host_of_link, is_linkable, is_under, is_web_url
from pagehook.project.folders import Folders
from pagehook.project.problems import Problem
from pagehook.project.settings import AuthorSettings, LinkSettings
from pagehook.site.covers import picture
from pagehook.site.html.links import file_href, follow, in_language
from pagehook.site.html.sanitise import Sanitiser
from pagehook.site.latest import latest_pages
from pagehook.site.plan import lists
from pagehook.site.plan.addresses import feed_address, search_address
from pagehook.site.plan.claims import Claim, Hub, Label, Page
from pagehook.site.plan.hubs import category_name
from pagehook.site.plan.labels import author_at
from pagehook.site.reader import SiteReader
from pagehook.site.theme import locales, variables
from pagehook.site.theme.files import Theme
from pagehook.site.theme.settings import static_name

if TYPE_CHECKING:
    from pagehook.site.theme.templates import Templates

_TYPES_IN_NAVIGATION = 6


class NotYetError(Exception):
    """An output must wait for a later build, and keeps its file until then."""


class Notes(msgspec.Struct):
    """What rendering one output found out, besides its bytes."""

    claims: list[Claim] = []
    problems: list[Problem] = []
    outdated: list[str] = []  # files that no longer match their card
    deferred: list[str] = []  # sources that a live build leaves to the background
    unfit: bytes | None = None  # what must not stay as its last good file


class Renderer:
    def __init__(self, folders: Folders, theme: Theme, reader: SiteReader, *, defers: bool) -> None:
        self.folders = folders
        self.theme = theme
        self.settings = theme.settings
        self.reader = reader
        self.defers = defers
        self.href = lru_cache(maxsize=5000)(self.settings.href)  # most are asked for many times
        self.notes = Notes()
        self.sanitiser = Sanitiser()
        self.bytes_read = 0  # of sources
        self._loaded: tuple[str, Record] | None = None

    @cached_property
    def _templates(self) -> "Templates":
        from pagehook.site.theme.templates import templates_for  # only pages need Jinja

        return templates_for(self.folders.cache, self.theme)

    def record(self, page: Page) -> Record:
        """The article behind a page. Its languages are rendered in a row, and share one read."""
        if self._loaded is None or self._loaded[0] != page.digest:
            record = read_article(self.folders, page.source, page.files, page.digest, self._count)
            if record is None:
                self.notes.outdated += page.files
                raise NotYetError
            self._loaded = (page.digest, record)
        return self._loaded[1]

    def _count(self, size: int) -> None:
        self.bytes_read += size

    def render(self, template: str, lang: str, **given: Any) -> bytes:
        given |= self.reader.remembering(("variables", lang), self._variables, lang)
        return self._templates.render(template, given)

    def _variables(self, lang: str) -> dict[str, object]:
        """What every template gets."""
        site = self.site(lang)
        return {
            "site": site,
            "t": site.strings,
            "partial": partial(self._partial, site),
            "latest": partial(self._latest, lang),
        }

    def _latest(
        self,
        lang: str,
        n: int,
        type: str | variables.Link | None = None,
        category: str | variables.Link | None = None,
        tag: str | variables.Link | None = None,
        author: str | variables.Link | variables.Author | None = None,
    ) -> list[variables.Teaser]:
        pages = latest_pages(
            self.reader,
            self.settings,
            lang,
            n,
            kind=type.key if isinstance(type, variables.HubLink) else _name(type),
            category=_name(category),
            tag=_name(tag),
            author=author.name if isinstance(author, variables.Author) else _name(author),
        )
        return list(map(self.teaser, pages))

    def _partial(self, site: variables.Site, name: str) -> Markup:
        return self.reader.remembering(
            ("partial", site.lang, name), self._render_partial, site, name
        )

    def _render_partial(self, site: variables.Site, name: str) -> Markup:
        return Markup(self.render(name, site.lang).decode())

    def strings(self, lang: str) -> SimpleNamespace:
        return self.reader.remembering(("strings", lang), locales.strings_for, self.theme, lang)

    def site(self, lang: str) -> variables.Site:
        return self.reader.remembering(("site", lang), self._site, lang)

    def _site(self, lang: str) -> variables.Site:
        settings, given = self.settings, self.settings.theme
        has_home = settings.is_reachable("")
        home = settings.generated("", lang) if has_home else ""
        if given.navigation is None:
            types = self.reader.first(lists.sections(lang, ""), Hub, _TYPES_IN_NAVIGATION)
            navigation = [self.hub_link(hub) for hub in types if settings.is_reachable(hub.path)]
        else:
            navigation = [self._configured_link(link, lang) for link in given.navigation]
        call = None
        if given.call_to_action:
            link = self._configured_link(given.call_to_action, lang)
            text = settings.worded(given.call_to_action.text, lang)
            call = variables.CallToAction(text, link.label, link.href)
        author_link = LinkSettings(label=given.author, url=given.author_url)
        return variables.Site(
            title=settings.worded(settings.title, lang),
            description=settings.worded(settings.description, lang),
            url=settings.url(home),
            home=settings.href(home),
            lang=lang,
            language_name=locales.language_name(lang),
            dir=locales.direction(lang),
            locale=locales.open_graph_locale(lang),
            strings=self.strings(lang),
            navigation=navigation,
            logo=self._image(given.logo),
            logo_dark=self._image(given.logo_dark),
            wordmark=self._image(given.wordmark),
            wordmark_dark=self._image(given.wordmark_dark),
            share_image=self.absolute(self._image(given.share_image)),
            accent=given.accent,
            author=self._configured_link(author_link, lang) if given.author else None,
            call_to_action=call,
            footer=settings.worded(given.footer, lang),
            footer_links=[self._configured_link(link, lang) for link in given.footer_links],
            head=Markup(self._with_prefixes(given.head)),
            search=settings.href(search_address(settings, lang)) if settings.search else "",
            feed=settings.href(feed_address(settings, lang, "")) if has_home else "",
        )

    def _image(self, given: str) -> str:
        address = self.theme.assets.get(static_name(given))
        return self.settings.href(address) if address else self.file_href(given) or given

    def _configured_link(self, link: LinkSettings, lang: str) -> variables.Link:
        href = self.mended(link.url, lang) or encoded_url(link.url)
        return variables.Link(self.settings.worded(link.label, lang), href)

    def mended(self, link: str, lang: str) -> str | None:
        """Where a link should point now: "" if its page is gone, None if it was never ours."""
        href = self.page_href(link, lang)
        return self.file_href(link) if href is None else href

    def page_href(self, link: str, lang: str) -> str | None:
        reader = self.reader
        host = "" if link[:1] == "/" else host_of_link(link)
        if host and host != self.settings.own_host and not reader.has_names_on(host):
            return None
        destination = reader.remembering(("link", link), follow, reader, self.settings, link)
        if destination is None or destination.page is None:
            return destination and destination.location
        href = self.href(in_language(self.reader, destination.page, lang))
        return href + encoded_url(destination.suffix) if destination.suffix else href

    def file_href(self, link: str) -> str | None:
        """Under a sub-path, the href of a link to a feed or other file of ours that lacks it."""
        reader, settings = self.reader, self.settings
        if not settings.prefix:
            return None
        return reader.remembering(("file", link), file_href, reader, settings, link)

    def _with_prefixes(self, html: str) -> str:
        def prefixed(name: str, value: str) -> str | None:
            return with_urls(name, value, lambda link: self.file_href(link) or link)

        return with_attributes(html, prefixed) if self.settings.prefix else html

    def outside_link(self, label: str, url: str, lang: str) -> variables.Link:
        """A delivered URL is linked only if it is http(s) or a site path."""
        url = url.strip()
        href = self.mended(url, lang) if is_linkable(url) else ""
        return variables.Link(label.strip() or url, encoded_url(url) if href is None else href)

    def absolute(self, href: str) -> str:
        return self.settings.origin + href if href.startswith("/") else href

    def hub_link(self, hub: Hub) -> variables.Link:
        return variables.HubLink(
            self.hub_name(hub),
            self.settings.href(hub.address),
            key=hub.type_key,
            description=self.hub_description(hub),
            # The reader remembers such links, and the collector cannot see through them.
            _count=partial(SiteReader.count, proxy(self.reader), lists.pages(hub.lang, hub.path)),
        )

    def type_link(self, lang: str, root: str) -> variables.Link | None:
        return self.reader.remembering(("type", lang, root), self._type_link, lang, root)

    def _type_link(self, lang: str, root: str) -> variables.Link | None:
        hub = self.reader.hub(lang, root) if root else None
        return self.hub_link(hub) if hub and hub.type_key else None

    def hub_description(self, hub: Hub) -> str:
        settings = self.settings
        if not hub.path:
            return settings.worded(settings.description, hub.lang)
        configured = settings.type_with_path(hub.path)
        return settings.worded(configured.description, hub.lang) if configured else ""

    def hub_name(self, hub: Hub) -> str:
        return hub.name or str(getattr(self.strings(hub.lang), hub.kind, ""))

    def label_link(self, label: Label, lang: str) -> variables.Link:
        return variables.Link(label.name, self.href(self.settings.generated(label.path, lang)))

    def author(self, label: Label, lang: str) -> variables.Author:
        given = author_at(label.path, self.settings) or AuthorSettings()
        return variables.Author(
            name=label.name,
            href=self.label_link(label, lang).href,
            bio=self.settings.worded(given.bio, lang),
            picture=self._image(given.picture),
            links=[self._author_link(link, lang) for link in given.links],
        )

    def _author_link(self, link: LinkSettings | str, lang: str) -> variables.Link:
        if not isinstance(link, str):
            return self._configured_link(link, lang)
        if is_linkable(link):
            return self.site_link(link, lang)
        return variables.Link(link.partition(":")[2], encoded_url(link))  # mailto: or tel:

    def site_link(self, url: str, lang: str) -> variables.Link:
        """Labelled with its host, which is what tells a reader whom they would be trusting."""
        try:
            host = urlsplit(url).netloc.removeprefix("www.") if is_web_url(url) else ""
        except ValueError:
            host = ""
        return self.outside_link(host, url, lang)

    def trail(self, lang: str, path: str) -> list[variables.Link]:
        """Breadcrumbs from the home page down to a hub."""
        return self.reader.remembering(("trail", lang, path), self._trail, lang, path)

    def _trail(self, lang: str, path: str) -> list[variables.Link]:
        hub = self.reader.hub(lang, path)
        if hub is None or hub.parent is None or is_under(hub.parent, path):
            return [variables.Link(self.strings(lang).home, self.site(lang).home)]
        above = self.trail(lang, hub.parent)
        return [*above, self.hub_link(hub)] if self.settings.is_reachable(path) else above

    def translations(self, addresses: dict[str, str], current: str) -> list[variables.Translation]:
        if len(addresses) < 2:
            return []
        origin, href = self.settings.origin, self.href
        return [
            variables.Translation(
                lang,
                locales.language_name(lang),
                link := href(address),
                origin + link,
                lang == current,
            )
            for lang, address in addresses.items()
        ]

    def category(self, page: Page) -> str:
        if not page.category or not self.settings.categories:
            return page.category
        return category_name(self.settings, page.category, page.lang)

    def teaser(self, page: Page) -> variables.Teaser:
        """Neighbours are rendered together, and show the same ones."""
        return self.reader.remembering(page.address, self.new_teaser, page)

    def new_teaser(self, page: Page) -> variables.Teaser:
        teaser = variables.Teaser(
            title=page.title,
            href=self.settings.href(page.address),
            summary=page.summary,
            published=date_of(page.published, page.lang),
            category=self.category(page),
            cover=picture(self.reader, self.settings, page.cover, "") if page.cover else None,
            minutes=page.minutes,
            type=self.type_link(page.lang, page.root),
        )
        if page.tags or page.authors:
            teaser.tags = [self.label_link(tag, page.lang) for tag in page.tags]
            teaser.authors = [self.label_link(author, page.lang) for author in page.authors]
        return teaser


def _name(given: str | variables.Link | None) -> str:
    return given.label if isinstance(given, variables.Link) else str(given or "")


@lru_cache(maxsize=20_000)
def date_of(moment: str, lang: str) -> variables.Date | None:
    if not moment:
        return None
    return variables.Date(moment, locales.day_label(moment[:10], lang))
