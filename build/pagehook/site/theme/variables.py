"""Everything that a template can see. docs/templates.md describes each field."""

from collections.abc import Callable, Sequence
from types import SimpleNamespace

import msgspec
from markupsafe import Markup


class Shown(msgspec.Struct, gc=False):
    pass


class Link(Shown):
    label: str
    href: str


class HubLink(Link):
    key: str
    description: str
    _count: Callable[[], int]

    @property
    def count(self) -> int:
        """Asked only when it is shown, since it changes with every article."""
        return self._count()


class CallToAction(Shown):
    text: str
    label: str
    href: str


class Date(Shown):
    iso: str
    label: str


class Picture(Shown):
    src: str
    srcset: str
    width: int
    height: int
    alt: str
    share_url: str
    share_width: int
    share_height: int


class Author(Shown):
    name: str
    href: str
    bio: str
    picture: str
    links: list[Link]


class Site(Shown):
    title: str
    description: str
    url: str
    home: str
    lang: str
    language_name: str
    dir: str
    locale: str
    strings: SimpleNamespace
    navigation: list[Link]
    logo: str
    logo_dark: str
    wordmark: str
    wordmark_dark: str
    share_image: str
    accent: str
    author: Link | None
    call_to_action: CallToAction | None
    footer: str
    footer_links: list[Link]
    head: Markup
    search: str
    feed: str


class Translation(Shown):
    lang: str
    name: str
    href: str
    url: str
    current: bool


class ShownPage(Shown):
    kind: str
    title: str
    description: str
    url: str
    noindex: bool = False
    translations: list[Translation] = []
    alternates: list[Translation] = []
    default_url: str = ""
    breadcrumbs: list[Link] = []
    feed: Link | None = None
    image: Picture | None = None
    structured_data: Markup = Markup()


class Teaser(Shown):
    title: str
    href: str
    summary: str
    published: Date | None
    category: str
    cover: Picture | None
    minutes: int
    type: Link | None
    tags: Sequence[Link] = ()
    authors: Sequence[Link] = ()


class ShownSection(Shown):
    heading: str
    anchor: str
    html: Markup
    heading_html: str  # Markup if the heading has any, or else its text


class ShownQuestion(Shown):
    question: str
    answer: str


class Params(dict[str, object]):
    def __missing__(self, key: str) -> object:
        """Few pages have any one key, so lacking it is no mistake of a template's."""
        from jinja2 import ChainableUndefined

        return ChainableUndefined(name=key)


class ShownArticle(Shown):
    title: str
    heading: str
    direct_answer: str
    takeaways: list[str]
    sections: list[ShownSection]
    contents: list[Link]
    faq: list[ShownQuestion]
    sources: list[Link]
    cover: Picture | None
    published: Date | None
    modified: Date | None
    type: Link | None
    category: Link | None
    tags: list[Link]
    authors: list[Author]
    related: list[Teaser]
    minutes: int
    params: Params
    _read_fields: Callable[[], dict[str, object]]

    @property
    def fields(self) -> dict[str, object]:
        """Few templates ask, so the stored article is decoded only for those."""
        return self._read_fields()


class ShownFact(Shown):
    text: str
    source: Link | None
    verified: Date | None
    tier: str


class ShownListing(Shown):
    name: str
    description: str = ""
    articles: list[Teaser] = []
    pages: list[Link] = []
    sections: list[Link] = []
    categories: list[Link] = []
    directory: str = ""
    archives: list[Link] = []
    also_known_as: list[str] = []
    links: list[Link] = []
    facts: list[ShownFact] = []
    takes: dict[str, list[str]] = {}
    author: Author | None = None
    type: Link | None = None
    count: int = 0
    featured: list[Teaser] = []
    older: Link | None = None
    newer: Link | None = None
    all_tags: str = ""
