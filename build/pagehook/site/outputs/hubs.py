"""Home pages, hubs, archives and directories."""

from pagehook.project.settings import Settings
from pagehook.site.html.links import follow
from pagehook.site.outputs import archives, values
from pagehook.site.plan import lists
from pagehook.site.plan.addresses import directory_address, feed_address
from pagehook.site.plan.claims import Claim, Hub, Label, Listing, Page, Stub, ValueDetails
from pagehook.site.plan.hubs import HubContents
from pagehook.site.plan.kinds import Kind, Steps
from pagehook.site.plan.labels import author_at
from pagehook.site.renderer import Renderer
from pagehook.site.theme import structured, variables
from pagehook.site.theme.choice import for_type
from pagehook.site.theme.hreflang import alternates_among

_THIN_BELOW = 3


def _listings_of(settings: Settings, contents: HubContents) -> list[Claim]:
    hub, details = contents.hub, contents.details
    if not settings.is_reachable(hub.path):
        return []
    is_described = bool(details and (details.value.description or details.value.facts))
    author = author_at(hub.path, settings) if hub.kind == "author" else None
    indexable = (
        not hub.path
        or bool(author and author.bio)
        or (is_described and hub.lang == settings.default_language)
        or max(contents.articles, contents.sections) >= _THIN_BELOW
    )
    listings: list[Claim] = [Listing(hub.address, "hub", hub.lang, hub.path, indexable=indexable)]
    if hub.address and not hub.path and hub.lang == settings.default_language:
        listings.append(Stub("", settings.url(hub.address), ""))  # it has a language folder too
    if contents.has_directory:
        address = directory_address(settings, hub.lang, hub.path)
        listings.append(Listing(address, "directory", hub.lang, hub.path))
    return listings


def feed_link(renderer: Renderer, lang: str, root: str) -> variables.Link | None:
    hub = renderer.reader.hub(lang, root) if root and renderer.settings.is_reachable(root) else None
    address = feed_address(renderer.settings, lang, root)
    return variables.Link(hub.name, renderer.settings.href(address)) if hub else None


def _render(renderer: Renderer, claim: Listing) -> Steps[bytes]:
    settings, lang = renderer.settings, claim.lang
    site, hub, listing = renderer.site(lang), _hub_of(renderer, claim), listing_of(renderer, claim)
    yield
    is_hub = claim.kind == "hub"
    kind = "home" if is_hub and not claim.path else claim.kind
    trail = renderer.trail(lang, claim.path)
    trail = trail[:-1] if is_hub else trail
    names = [listing.name, *(link.label for link in reversed(trail[1:]) if is_hub)]
    title = " – ".join(names if kind == "home" else [*names, site.title])
    fallback = site.strings.home_description if kind == "home" else site.strings.hub_description
    about = " – ".join(names)
    description = listing.description or fallback.replace("{name}", about).replace(
        "{site}", site.title
    )
    url = settings.url(claim.address)
    versions, paired = hub_versions(renderer, claim) if is_hub else ({}, set())
    translations = renderer.translations(versions, lang)
    alternates = alternates_among([other for other in translations if other.lang in paired], lang)
    default = versions.get(settings.default_language)
    defaults = [o for o in alternates if default is not None and o.href == settings.href(default)]
    node = {
        "@type": "WebSite" if kind == "home" else "CollectionPage",
        "name": listing.name,
        "description": description,
        "url": url,
        "inLanguage": lang,
        "about": is_hub and values.organization_at(renderer, claim.path),
    }
    if listing.author:
        node |= {"@type": "ProfilePage", "mainEntity": structured.person(renderer, listing.author)}
    page = variables.ShownPage(
        kind=kind,
        title=title,
        description=description,
        url=url,
        noindex=not claim.indexable,
        translations=translations,
        alternates=alternates,
        default_url=(defaults or alternates)[0].url if alternates else "",
        breadcrumbs=trail,
        feed=feed_link(renderer, lang, hub.root),
        structured_data=structured.script(
            node, structured.breadcrumbs(renderer, trail, listing.name, url)
        ),
    )
    yield
    template = for_type(renderer.theme.templates, hub.type_key, f"{kind}.html")
    html = renderer.render(template, lang, page=page, listing=listing)
    yield
    return html


def _hub_of(renderer: Renderer, claim: Listing) -> Hub:
    hub = renderer.reader.hub(claim.lang, claim.path)
    if hub is None:
        raise LookupError(f"{claim.address} was planned without its hub")
    return hub


def hub_versions(renderer: Renderer, claim: Listing) -> tuple[dict[str, str], set[str]]:
    """The same hub in each language, and those of them that search engines may pair with it."""
    reader, versions, paired = renderer.reader, {}, set()
    for home in reader.first(lists.LANGUAGES, Hub):
        if hub := reader.hub(home.lang, claim.path):
            versions[hub.lang] = hub.address
            other = reader.live(hub.address)
            if claim.indexable and isinstance(other, Listing) and other.indexable:
                paired.add(hub.lang)
    return versions, paired


def listing_of(renderer: Renderer, claim: Listing) -> variables.ShownListing:
    hub = _hub_of(renderer, claim)
    if claim.kind == "archive":
        return archives.listing_of(renderer, hub, claim.bucket)
    reader, settings, lang = renderer.reader, renderer.settings, hub.lang
    most = lists.HUB_CHILDREN + 1 if claim.kind == "hub" else None
    sections, categories = (
        [renderer.hub_link(child) for child in reader.first(name(lang, hub.path), Hub, most)]
        for name in (lists.sections, lists.categories)
    )
    if claim.kind == "directory":
        name = f"{renderer.hub_name(hub)}: {renderer.strings(lang).all_topics}"
        return variables.ShownListing(name, sections=sections, categories=categories)
    members = lists.pages(lang, hub.path)
    listed = members if hub.path else lists.latest(lang)
    articles = reader.newest(listed, lists.HUB_PAGES + 1)
    following = articles.pop() if len(articles) > lists.HUB_PAGES else None
    tags = None if hub.path else reader.hub(lang, f"{settings.shared_folder}/tags")
    shown = {settings.href(page.address) for page in articles} | {link.href for link in sections}
    loose = [] if hub.path else reader.newest(members, lists.HUB_PAGES)
    plain_pages = sorted((page.title, settings.href(page.address)) for page in loose)
    directory = directory_address(settings, lang, hub.path)
    details = reader.named(ValueDetails, hub.path)
    author = renderer.author(Label(hub.name, hub.path), lang) if hub.kind == "author" else None
    described = author.bio if author else details and details.value.description
    links = values.links_of(renderer, details, lang) if details else []
    return variables.ShownListing(
        name=renderer.hub_name(hub),
        description=described or renderer.hub_description(hub),
        articles=[renderer.teaser(page) for page in articles if page.address],
        pages=[variables.Link(title, href) for title, href in plain_pages if href not in shown],
        sections=sections[: lists.HUB_CHILDREN],
        categories=categories[: lists.HUB_CHILDREN],
        directory=settings.href(directory) if most in (len(sections), len(categories)) else "",
        archives=archives.periods(renderer, hub),
        also_known_as=details.value.aliases if details else [],
        links=author.links if author else links,
        facts=values.facts_of(renderer, details, lang) if details else [],
        takes=details.value.takes if details else {},
        author=author,
        type=renderer.type_link(lang, hub.root),
        count=reader.count(listed),
        featured=[] if hub.path else _featured(renderer, lang),
        older=archives.link_to_page(renderer, hub, following) if following else None,
        all_tags=settings.href(tags.address) if tags else "",
    )


def _featured(renderer: Renderer, lang: str) -> list[variables.Teaser]:
    """Those that are live in this language."""
    reader, settings, teasers = renderer.reader, renderer.settings, {}
    for link in settings.theme.featured:
        found = follow(reader, settings, link)
        if found and isinstance(found.page, Page):
            address = reader.version(found.page, lang)
            if page := None if address is None else reader.whole(address):
                teasers[page.address] = renderer.teaser(page)
    return list(teasers.values())


KINDS = [Kind(Listing, _render, of_hub=_listings_of, of_list=archives.buckets_of)]
