"""Former addresses: a rule for the host, and a stub page for wherever rules do not reach."""

from html import escape

from pagehook.content.addresses import encoded_url, page_file
from pagehook.hosts import host_of, rules
from pagehook.site import lists
from pagehook.site.claims import HostFile, Redirect, Rule, Stub, file_key
from pagehook.site.links import Destination, follow, in_language, outside_location
from pagehook.site.studio import NotYetError, Studio


def resolve_redirect(studio: Studio, redirect: Redirect) -> None:
    view, address = studio.view, redirect.address
    stem = address.removesuffix(".html")
    occupants = [
        occupant.file()
        for file in (page_file(stem), address[1:])
        if (occupant := view.claim(file_key(file))) and not isinstance(occupant, Stub)
    ]
    if page_file(stem) in occupants or address[1:] in occupants or not redirect.public:
        return
    location = _location(studio, redirect) if redirect.target else ""
    studio.notes.claims.append(Rule(address, location, shadowed=bool(occupants)))
    if location and rules.can_stub(address):
        studio.notes.claims.append(Stub(stem, studio.absolute(location), redirect.source))


def _location(studio: Studio, redirect: Redirect) -> str:
    """Where the whole chain ends, so that readers get there in one hop; "" if that is gone."""
    view, settings = studio.view, studio.settings
    destination = follow(view, settings, redirect.target)
    destination = destination or Destination(location=outside_location(redirect.target, settings))
    page = destination.page
    if page is None:
        return destination.location
    if view.has_failed(page):
        raise NotYetError  # the old page is better than a redirect to nothing
    address = in_language(view, page, redirect.lang) if redirect.lang else page.address
    return settings.href(address) + encoded_url(destination.suffix)


def render_stub(studio: Studio, stub: Stub) -> bytes:
    url = escape(stub.url)
    return (
        f'<!doctype html>\n<html lang="{studio.settings.default_language}">\n'
        f'<meta charset="utf-8">\n<title>{url}</title>\n'
        f'<meta http-equiv="refresh" content="0; url={url}">\n'
        f'<link rel="canonical" href="{url}">\n<a href="{url}">{url}</a>\n</html>\n'
    ).encode()


def render_host_file(studio: Studio, claim: HostFile) -> bytes:
    found = sorted(
        rules.Rule(rule.address, rule.location, rule.shadowed)
        for rule in studio.view.first(lists.RULES, Rule)
    )
    write = host_of(studio.settings).files[claim.file()]
    return write(studio.settings, found).encode()
