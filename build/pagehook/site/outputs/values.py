"""What the hub of a typed path's value, such as a company, shows about it."""

from pagehook.content.model.dates import iso_moment
from pagehook.project.addresses import is_web_url
from pagehook.site.plan.claims import ValueDetails
from pagehook.site.renderer import Renderer, date_of
from pagehook.site.theme import structured, variables


def links_of(renderer: Renderer, details: ValueDetails, lang: str) -> list[variables.Link]:
    urls = dict.fromkeys((details.value.url, *details.value.same_as))
    return [link for url in urls if (link := renderer.site_link(url, lang)).href]


def facts_of(renderer: Renderer, details: ValueDetails, lang: str) -> list[variables.ShownFact]:
    return [
        variables.ShownFact(
            fact.text,
            renderer.site_link(fact.source, lang) if fact.source else None,
            date_of(iso_moment(fact.last_verified), lang),
            fact.tier,
        )
        for fact in details.value.facts
        if fact.text
    ]


def organization_at(renderer: Renderer, path: str) -> structured.Node | None:
    details = renderer.reader.named(ValueDetails, path)
    if details is None:
        return None
    value = details.value
    node = {
        "@type": "Organization",
        "name": value.name or value.value,
        "alternateName": value.aliases,
        "description": value.description,
        "url": is_web_url(value.url) and value.url,
        "sameAs": [url for url in value.same_as if is_web_url(url)],
    }
    return {key: item for key, item in node.items() if item}
