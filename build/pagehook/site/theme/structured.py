"""JSON-LD."""

from datetime import datetime
from typing import Any

import msgspec
from markupsafe import Markup

from pagehook.project.addresses import is_web_url
from pagehook.site.plan.claims import Page
from pagehook.site.renderer import Renderer
from pagehook.site.theme import variables

Node = dict[str, Any]


def script(*nodes: Node | None) -> Markup:
    """JSON for a script element, where only `<` could end it or open a comment."""
    graph = [{key: item for key, item in node.items() if item} for node in nodes if node]
    text = msgspec.json.encode({"@context": "https://schema.org", "@graph": graph})
    return Markup(text.replace(b"<", b"\\u003c").decode())


def breadcrumbs(
    renderer: Renderer, trail: list[variables.Link], name: str, url: str
) -> Node | None:
    if not trail:
        return None
    steps = [(link.label, renderer.absolute(link.href)) for link in trail] + [(name, url)]
    return {
        "@type": "BreadcrumbList",
        "itemListElement": [
            {"@type": "ListItem", "position": position, "name": label, "item": item}
            for position, (label, item) in enumerate(steps, 1)
        ],
    }


def person(renderer: Renderer, author: variables.Author) -> Node:
    node = {
        "@type": "Person",
        "name": author.name,
        "url": renderer.absolute(author.href),
        "description": author.bio,
        "image": renderer.absolute(author.picture),
        "sameAs": [link.href for link in author.links if is_web_url(link.href)],
    }
    return {key: item for key, item in node.items() if item}


def article(
    renderer: Renderer, page: Page, shown: variables.ShownArticle, description: str, url: str
) -> Node:
    site = renderer.site(page.lang)
    publisher = {"@type": "Organization", "name": site.title, "url": site.url}
    author: Node | list[Node] = publisher
    if shown.authors:
        people = [person(renderer, each) for each in shown.authors]
        author = people if people[1:] else people[0]
    elif site.author:
        url_of_author = {"url": renderer.absolute(site.author.href)} if site.author.href else {}
        author = {"@type": "Person", "name": site.author.label} | url_of_author
    modified = page.modified
    if modified != page.published and page.published and not shown.modified:
        modified = max(page.published, modified, key=datetime.fromisoformat)
    return {
        "@type": "Article" if shown.type or shown.published else "WebPage",
        "headline": shown.heading,
        "description": description,
        "inLanguage": page.lang,
        "url": url,
        "mainEntityOfPage": url,
        "datePublished": shown.published and shown.published.iso,
        "dateModified": modified,
        "articleSection": shown.category and shown.category.label,
        "keywords": shown.tags and [tag.label for tag in shown.tags],
        "image": shown.cover and shown.cover.share_url,
        "author": author,
        "publisher": publisher,
    }


def faq(questions: list[variables.ShownQuestion]) -> Node | None:
    entities = [
        {
            "@type": "Question",
            "name": entry.question,
            "acceptedAnswer": {"@type": "Answer", "text": entry.answer},
        }
        for entry in questions
    ]
    return {"@type": "FAQPage", "mainEntity": entities} if entities else None
