"""Former addresses: a rule for the host, and a stub page for wherever rules do not reach."""

import re
from collections.abc import Iterator, Sequence

from pagehook.content.model.article import Location
from pagehook.hosts import host_of, is_public, rules
from pagehook.hosts.stubs import stub_page
from pagehook.project.addresses import (
    RENAMED,
    SPELLINGS,
    bare,
    clean_path,
    encoded_url,
    ending_of,
    page_file,
    stem_of,
)
from pagehook.project.settings import Settings
from pagehook.site.html.links import Destination, follow, in_language, link_name, outside_location
from pagehook.site.outputs.not_found import NotFound, rules_for_hosts
from pagehook.site.plan import lists
from pagehook.site.plan.articles import Placement
from pagehook.site.plan.claims import (
    Claim,
    File,
    Html,
    Membership,
    Pointer,
    Redirect,
    RedirectRule,
    Stub,
    Turn,
    Twin,
    file_key,
)
from pagehook.site.plan.former import OldSpelling, is_page, spellings
from pagehook.site.plan.kinds import Kind
from pagehook.site.renderer import NotYetError, Renderer
from pagehook.system.digests import digest

_RENAMED_FOLDER = re.compile(rf".*/{RENAMED}[^/]+/")
_OWN_ADDRESSES = "own-addresses"  # a list
_HOME_MADE, _WITHDRAWN, _MOVED, _CONFIGURED = "0123"  # the precedence of redirects


class HostFile(File):
    def turn(self) -> Turn:
        return Turn.AFTER_REDIRECTS


class OwnAddress(Claim):
    """That of a page or file, where the style alone would lead a host to redirect it."""

    def memberships(self) -> list[Membership]:
        return [(_OWN_ADDRESSES, digest(self.address.encode()))]


def _configured(settings: Settings) -> list[Redirect]:
    return [
        Redirect(clean_path(source), target, precedence=_CONFIGURED)
        for source, target in settings.redirects.items()
    ]


def _other_names(settings: Settings, article: Placement) -> list[Claim]:
    card, delivery, source = article.card, article.card.delivery, article.source
    claims: list[Claim] = [
        Pointer(name, article.address)
        for text in card.link_names
        if (name := link_name(text, settings)) and name != article.address
    ]
    # A link to a page that is not out becomes plain text.
    claims += [
        Redirect(hidden, "", precedence=_HOME_MADE, public=False, source=source)
        for edition in article.hidden
        if (hidden := bare(edition.location.address(settings)))
    ]
    if article.editions:
        locations, target = card.former, article.address or "/"
    else:
        locations = card.former + card.locations()
        target = delivery.redirect_to if delivery and card.unpublished else ""
    precedence = _MOVED if target else _WITHDRAWN if delivery else _HOME_MADE
    if article.former_settings:  # other proxied paths gave its translations other addresses
        locations = locations + [edition.location for edition in article.editions.values()]
    live = {bare(edition.location.address(settings)) for edition in article.editions.values()}
    if not host_of(settings).redirects_spellings:
        claims += [
            OldSpelling(old, source)
            for location in card.former
            if location.ending and bare(old := location.address(settings)) in live
        ]
    return claims + [
        Redirect(
            former,
            target,
            lang=location.lang or settings.default_language,
            precedence=precedence + (delivery.occurred_at if delivery else ""),
            public=bool(target or (delivery and settings.is_reachable(bare(former)))),
            source=source,
        )
        for location in locations
        for former in _former_addresses(location, settings, article.former_settings, live)
    ]


def _former_addresses(
    location: Location, settings: Settings, former: Sequence[Settings], live: set[str]
) -> list[str]:
    if location.alias:
        return [location.path] if location.path else []
    addresses = dict.fromkeys(location.address(each) for each in (settings, *former))
    return [
        name
        for address in addresses
        if address and (location.ending or bare(address) not in live)
        for name in spellings(address, settings, former)
    ]


def _host_files(settings: Settings) -> list[HostFile]:
    return [HostFile(f"/{file}") for file in host_of(settings).files]


def _resolve(renderer: Renderer, redirect: Redirect) -> None:
    reader, host, address = renderer.reader, host_of(renderer.settings), redirect.address
    stem = address.removesuffix(".html")
    files = (page_file(stem), address[1:], f"{address[1:]}/index.html")
    occupants = {
        host.stored(occupant.file() or "")
        for file in files
        if (occupant := reader.claim(file_key(file))) and not isinstance(occupant, Stub | Twin)
    }
    if not occupants.isdisjoint(map(host.stored, files)) or not redirect.public:
        return
    location = _location(renderer, redirect) if redirect.target else ""
    renderer.notes.claims.append(RedirectRule(address, location, shadowed=bool(occupants)))
    if location and rules.can_stub(address):
        has_folder = host.needs_folder_stubs and stem == address and not occupants
        names = [renderer.settings.spelt(stem), *([f"{stem}/"] if has_folder else [])]
        names = [address] if stem != address and host.needs_folder_stubs else names
        url = renderer.absolute(location)
        renderer.notes.claims += [Stub(name, url, redirect.source) for name in dict.fromkeys(names)]


def _resolve_spelling(renderer: Renderer, old: OldSpelling) -> None:
    settings, page = renderer.settings, renderer.reader.at(old.address)
    if page is None or not is_page(page) or page.file() == page_file(old.address):
        return
    if isinstance(page, Html) and renderer.reader.has_failed(page):
        raise NotYetError  # its last good page is in that file
    if host_of(settings).needs_folder_stubs:
        renderer.notes.claims.append(Stub(old.address, settings.url(page.address), old.source))
    elif ending_of(old.address) != "/":  # which the host takes off itself
        rule = RedirectRule(old.address, settings.href(page.address), shadowed=False)
        renderer.notes.claims.append(rule)


def place(renderer: Renderer, claim: Claim, file: str, stored: str) -> None:
    """Claim the rules that lead to a file, given the name under which the host needs it."""
    if stored != file and (renamed := _RENAMED_FOLDER.match(f"/{stored}")):
        # Its final slash tells it from a former address.
        renderer.notes.claims.append(RedirectRule(renamed[0], "", shadowed=False))
    if addresses := _unusual(claim, file, renderer.settings):
        renderer.notes.claims += map(OwnAddress, addresses)


def _unusual(claim: Claim, file: str, settings: Settings) -> list[str]:
    """A file's addresses, unless a host can tell them from the style."""
    address = claim.address
    if is_page(claim):
        # To a pattern, `/v1.2` looks like a file.
        is_dotted = settings.ending and "." in bare(address).rpartition("/")[2]
        is_unusual = address and (ending_of(address) != settings.ending or is_dotted)
        return [address] if is_unusual and not isinstance(claim, Stub) else []
    if file in ("404.html", "index.html") or isinstance(claim, NotFound) or not is_public(file):
        return []
    if file.endswith("/index.html"):
        return [address, address.removesuffix("index.html")]
    looks_like_page = settings.ending and "." not in file.rpartition("/")[2]
    return [address] if looks_like_page or file.endswith(".html") else []


def _location(renderer: Renderer, redirect: Redirect) -> str:
    """Where the whole chain ends, so that readers get there in one hop; "" if that is gone."""
    reader, settings = renderer.reader, renderer.settings
    destination = follow(reader, settings, redirect.target)
    destination = destination or Destination(location=outside_location(redirect.target, settings))
    page = destination.page
    if page is None:
        return destination.location
    if reader.has_failed(page):
        raise NotYetError  # the old page is better than a redirect to nothing
    address = in_language(reader, page, redirect.lang) if redirect.lang else page.address
    return settings.href(address) + encoded_url(destination.suffix)


def _render_stub(renderer: Renderer, stub: Stub) -> bytes:
    return stub_page(stub.url, renderer.settings.default_language)


def _own_rules(renderer: Renderer, former: set[str]) -> Iterator[rules.Rule]:
    """The unusual addresses, and those of their other spellings that nothing else has."""
    reader, settings = renderer.reader, renderer.settings
    addresses = sorted(own.address for own in reader.first(_OWN_ADDRESSES, OwnAddress))
    taken = former.union(addresses)
    for address in addresses:
        href, stem = settings.href(address), stem_of(address)
        yield rules.Rule(address, href, kind="own")
        page = reader.at(stem)
        if page and is_page(page) and not isinstance(page, Stub) and page.address != address:
            continue
        others = [stem + ending for ending in SPELLINGS if stem + ending not in taken]
        taken.update(others)
        yield from (rules.Rule(other, href, kind="spelling") for other in others)


def _render_host_file(renderer: Renderer, claim: HostFile) -> bytes:
    settings = renderer.settings
    found = [
        rules.Rule(rule.address[:-1], "", kind="renamed")
        if rule.address.endswith("/")
        else rules.Rule(rule.address, rule.location, rule.shadowed)
        for rule in renderer.reader.first(lists.RULES, RedirectRule)
    ]
    found += _own_rules(renderer, {rule.address for rule in found})
    found += rules_for_hosts(renderer)
    return host_of(settings).files[claim.file()](settings, sorted(found)).encode()


KINDS = [
    Kind(Redirect, _resolve, of_site=_configured, of_article=_other_names),
    Kind(OldSpelling, _resolve_spelling),
    Kind(OwnAddress, lambda renderer, claim: None),
    Kind(Stub, _render_stub),
    Kind(HostFile, _render_host_file, of_site=_host_files),
]
