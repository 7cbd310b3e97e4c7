"""Article pages."""

from datetime import datetime
from functools import partial
from typing import NamedTuple

from pagehook.content.model.article import Copy
from pagehook.content.model.cards import ArticleCard, Edition
from pagehook.content.model.dates import in_zone, zone_named
from pagehook.content.model.record import Record
from pagehook.content.model.summaries import heading_of
from pagehook.content.model.traits import Traits
from pagehook.project.addresses import bare, split_ending
from pagehook.project.problems import Problem
from pagehook.project.settings import Settings
from pagehook.site.covers import picture
from pagehook.site.html.body import sections_of
from pagehook.site.html.links import names_of, outside_location
from pagehook.site.html.page_links import Links
from pagehook.site.outputs.hubs import feed_link, hub_versions, listing_of
from pagehook.site.plan import lists
from pagehook.site.plan.articles import Placement
from pagehook.site.plan.claims import Claim, Listing, Media, Page, Stub, Twin
from pagehook.site.plan.kinds import Kind, Steps
from pagehook.site.plan.labels import authors_of, tags_of
from pagehook.site.reader import UNUSUAL, SiteReader
from pagehook.site.renderer import Renderer, date_of
from pagehook.site.theme import structured, variables
from pagehook.site.theme.choice import for_layout, for_type
from pagehook.site.theme.hreflang import alternates_among
from pagehook.system.digests import digest

_CONTENTS_FROM = 3  # headings


def _pages_of(settings: Settings, article: Placement) -> list[Claim]:
    card, delivery = article.card, article.card.delivery
    versions = {lang: e.location.address(settings) for lang, e in article.editions.items()}
    arrived = delivery.first_occurred_at if delivery else ""
    published, modified = (in_zone(m, settings.timezone) for m in (card.published, card.modified))
    place = lists.place_of(published, arrived, article.source)
    # A sender's ids are unique anywhere; the name of a file is so only on this site.
    is_own = delivery is None or delivery.external_id
    scope = settings.base_url.partition(":")[2] if is_own else ""
    uid = digest(f"{scope}{card.external_id}".encode())
    pages = [
        Page(
            address=versions[lang],
            lang=lang,
            title=edition.title,
            summary=edition.summary,
            published=published,
            modified=modified,
            cover=card.cover.media if card.cover else "",
            category=card.category,
            root=article.root,
            type_name=card.type.name,
            type_key=card.type.key,
            minutes=edition.minutes,
            hubs=article.hubs,
            place=place,
            uid=uid,
            versions=versions,
            source=article.source,
            files=card.files,
            digest=card.digest,
            occurred_at=delivery.occurred_at if delivery else "",
        )
        for lang, edition in article.editions.items()
    ]
    twins = []
    for page, edition in zip(pages, article.editions.values(), strict=True):
        if edition.traits:
            _add_traits(page, edition, edition.traits, settings)
        if edition.modified or edition.corrected:
            page.modified = last_modified(card, edition, settings.timezone)
        if edition.location.ending:
            twin = Twin(page.address, settings.ending)
            twins += [twin] if twin.key() != page.key() else []
    if unindexed := [page.lang for page in pages if page.noindex or page.canonical]:
        for page in pages:
            page.unindexed = tuple(unindexed)
    return [*pages, *twins]


def _add_traits(page: Page, edition: Edition, traits: Traits, settings: Settings) -> None:
    page.tags, page.authors = tags_of(edition, settings), authors_of(edition, settings, page.lang)
    page.noindex = traits.noindex
    names = (split_ending(name or "/")[0] for name in names_of(traits.canonical, settings))
    if (bare(page.address) or "/") not in names:
        page.canonical = traits.canonical


def last_modified(card: ArticleCard, edition: Edition, zone: str) -> str:
    given = in_zone(edition.modified or card.modified, zone)
    if not edition.corrected:
        return given
    corrected = datetime.fromisoformat(edition.corrected).astimezone(zone_named(zone))
    return given if given and datetime.fromisoformat(given) > corrected else corrected.isoformat()


class _Surroundings(NamedTuple):
    """What all the articles of one language, folder and category share."""

    trail: list[variables.Link]
    type: variables.Link | None
    category: variables.Link | None
    feed: variables.Link | None


def _surroundings(renderer: Renderer, page: Page) -> _Surroundings:
    settings, lang = renderer.settings, page.lang
    folders = page.hubs[:-1] if page.category else page.hubs
    category = None
    if page.category and page.hubs and settings.is_reachable(page.hubs[-1]):
        address = settings.generated(page.hubs[-1], lang)
        category = variables.Link(renderer.category(page), settings.href(address))
    return _Surroundings(
        trail=renderer.trail(lang, folders[-1]) if folders else [],
        type=renderer.type_link(lang, page.root),
        category=category,
        feed=feed_link(renderer, lang, page.root),
    )


def copy_of(record: Record, page: Page) -> Copy:
    if not page.translation:
        return record.article.copy
    return record.article.translations_by_tag()[page.lang]


def _render(renderer: Renderer, page: Page) -> Steps[bytes]:
    settings, reader, lang = renderer.settings, renderer.reader, page.lang
    record = renderer.record(page)
    copy = copy_of(record, page)
    yield
    links = Links(renderer, page)
    sections = yield from sections_of(renderer, page, copy, links)
    params = variables.Params(record.params("" if copy is record.article.copy else lang))
    if params and page.source.startswith("pages/"):
        _publish_attachments(links, params.get("attachments"))
    yield
    related = [renderer.teaser(other) for other in _related(reader, page)]
    yield
    shared = (lang, page.root, page.category, *page.hubs)
    around = reader.remembering(("surroundings", shared), _surroundings, renderer, page)
    article = _article(renderer, page, record, sections, around, params, related)
    yield
    url, trail = settings.url(page.address), around.trail
    if page.canonical:
        own = renderer.mended(page.canonical, "")
        url = renderer.absolute(own or outside_location(page.canonical, settings))
    versions = {tag: found for tag in page.versions if (found := reader.version(page, tag))}
    translations = renderer.translations(versions, lang)
    alternates = translations
    if page.unindexed:
        alternates = [other for other in translations if other.lang not in page.unindexed]
    alternates = alternates_among(alternates, lang)
    listing = None
    if displaced := _displaced_listing(renderer, page):
        listing = listing_of(renderer, displaced)
        if displaced.kind == "hub":  # or a home page of one's own would hide the other languages
            translations = renderer.translations(
                hub_versions(renderer, displaced)[0] | versions, lang
            )
    yield
    description = copy.meta_description.strip() or page.summary or page.title
    shown = variables.ShownPage(
        kind="article",
        title=article.title,
        description=description,
        url=url,
        noindex=page.noindex,
        translations=translations,
        alternates=alternates,
        default_url=alternates[0].url if alternates else "",
        breadcrumbs=trail,
        feed=around.feed,
        image=article.cover,
        structured_data=structured.script(
            structured.article(renderer, page, article, description, url),
            structured.breadcrumbs(renderer, trail, article.heading, url),
            structured.faq(article.faq),
        ),
    )
    yield
    templates, key = renderer.theme.templates, getattr(around.type, "key", "")
    if layout := params.get("layout"):
        reader.note(UNUSUAL)
    template = for_layout(templates, layout) or for_type(templates, key, "article.html")
    html = renderer.render(template, lang, page=shown, article=article, listing=listing)
    if settings.search:
        from pagehook.site.search_document import searchable

        yield
        return searchable(html, page, article, renderer)
    return html


def _article(
    renderer: Renderer,
    page: Page,
    record: Record,
    sections: list[variables.ShownSection],
    around: _Surroundings,
    params: variables.Params,
    related: list[variables.Teaser],
) -> variables.ShownArticle:
    reader, lang, copy = renderer.reader, page.lang, copy_of(record, page)
    heading = heading_of(copy, record.article.copy)
    contents = [variables.Link(s.heading, f"#{s.anchor}") for s in sections if s.heading]
    cover = None
    if page.cover and record.cover:
        is_original = copy is record.article.copy
        alt = (is_original and record.cover.alt) or heading
        cover = picture(reader, renderer.settings, page.cover, alt)
        media = reader.named(Media, page.cover) if cover is None else None
        is_own = page.cover.startswith("/") and not record.article.remote_files
        if cover is None and is_own and not (media and media.width):
            message = f"the cover content/pages{page.cover} is missing, or is not a raster image"
            renderer.notes.problems.append(Problem(f"content/{page.source}", message, warning=True))
    is_revised = page.modified[:10] > page.published[:10]
    return variables.ShownArticle(
        title=copy.title.strip() or heading,
        heading=heading,
        direct_answer=copy.direct_answer.strip(),
        takeaways=[takeaway for takeaway in copy.key_takeaways if takeaway.strip()],
        sections=sections,
        contents=contents if len(contents) >= _CONTENTS_FROM else [],
        faq=[
            variables.ShownQuestion(entry.q, entry.a) for entry in copy.faq if entry.q and entry.a
        ],
        sources=[
            renderer.outside_link(source.title, source.url, lang)
            for source in copy.sources
            if source.title or source.url
        ],
        cover=cover,
        published=date_of(page.published, lang),
        modified=date_of(page.modified, lang) if is_revised else None,
        type=around.type,
        category=around.category,
        tags=[renderer.label_link(tag, lang) for tag in page.tags],
        authors=[renderer.author(author, lang) for author in page.authors],
        related=related,
        minutes=page.minutes,
        params=params,
        _read_fields=record.document.copy
        if page.notice
        else partial(record.public_fields, page.versions),
    )


def _publish_attachments(links: Links, attachments: object) -> None:
    for link in attachments if isinstance(attachments, list) else ():
        if isinstance(link, str):
            links.attachment(link)


def _related(reader: SiteReader, page: Page) -> list[Page]:
    """Its neighbours in its category; while they are too few, in each wider list."""
    if not (page.hubs and page.hubs[-1]):
        return []
    related = reader.neighbours(lists.pages(page.lang, page.hubs[-1]), page.place)
    if len(related) < lists.NEIGHBOURS:
        wider = [lists.pages(page.lang, hub) for hub in reversed(page.hubs[:-1]) if hub]
        for name in (*wider, lists.latest(page.lang)):
            related += [each for each in reader.neighbours(name, page.place) if each not in related]
            if len(related) >= lists.NEIGHBOURS:
                break
    return related[: 2 * lists.NEIGHBOURS]


def _displaced_listing(renderer: Renderer, page: Page) -> Listing | None:
    """An article shows the list whose address it took, and reports anything else that lost."""
    listing = None
    for loser in renderer.reader.displaced_by(page):
        if isinstance(loser, Listing) and listing is None:
            listing = loser
        elif not isinstance(loser, Stub | Twin):
            file = f"content/{loser.source}" if isinstance(loser, Page) else ""
            message = (
                f"clash: {loser.address} is not published, because content/{page.source} "
                "has that address; change the path of one of them"
            )
            renderer.notes.problems.append(Problem(file, message, warning=True))
    return listing


KINDS = [Kind(Page, _render, of_article=_pages_of)]
