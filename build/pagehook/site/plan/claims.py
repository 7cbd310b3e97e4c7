"""Claims: everything that wants a file in the output, or a name that pages can look up.

Claims with the same key compete, and the highest rank wins. Keys of files start with "/" and
ignore case, because some disks and hosts do.
"""

from enum import IntEnum
from typing import Literal, NamedTuple

import msgspec

from pagehook.content.model.values import Value
from pagehook.hosts.rules import SEARCH_ENTRY
from pagehook.project.addresses import as_named, bare, page_file, spelt
from pagehook.site.plan import lists
from pagehook.system.digests import digest, scatter

Membership = tuple[str, str]  # a list, and the place in it


class Turn(IntEnum):
    """When a claim is rendered: what a reader waits for comes first."""

    NEVER = 0
    FIRST = 1
    SOON = 2
    LATER = 3
    # These get rounds of their own, because they depend on what earlier ones wrote or yielded.
    AFTER_PAGES = 4
    AFTER_REDIRECTS = 5


def file_key(file: str) -> str:
    return as_named(f"/{file.lower()}")


def page_key(address: str) -> str:
    return file_key(page_file(address))


def mark_of(source: str) -> str:
    """Stands for a source in the output folder, where its name is nobody's business."""
    return scatter(source)


class Claim(msgspec.Struct, array_like=True, tag=True, gc=False):
    address: str

    @classmethod
    def key_of(cls, address: str) -> str:
        return f"{cls.__name__}:{address}"

    def key(self) -> str:
        file = self.file()
        return file_key(file) if file else self.key_of(self.address)

    def file(self) -> str | None:
        return None

    def turn(self) -> Turn:
        return Turn.NEVER

    def order(self) -> str:
        """Outputs that look at the same things are rendered together."""
        return ""

    def rank(self) -> str:
        return "2"

    def origin(self) -> str:
        """The source whose failure should leave this claim's last good file in place."""
        return ""

    def face(self) -> object:
        """What other pages can learn by looking this claim up."""
        return self

    def listed_as(self) -> object:
        """What lists can show of this claim."""
        return self

    def memberships(self) -> list[Membership]:
        return []


class Html(Claim):
    def file(self) -> str:
        return page_file(self.address)


class File(Claim):
    def turn(self) -> Turn:
        return Turn.LATER

    def file(self) -> str:
        return self.address[1:]


class Label(NamedTuple):
    """A tag or an author of a page."""

    name: str
    path: str  # of its hub


class Page(Html):
    """One language of an article."""

    lang: str
    title: str
    summary: str
    published: str
    modified: str
    cover: str
    category: str
    root: str  # the address of its content type; "" if it has none
    type_name: str
    type_key: str
    minutes: int
    hubs: list[str]  # from the type down, then the category
    place: str
    uid: str
    versions: dict[str, str]  # the address in each language, the original first
    source: str
    files: list[str]
    digest: str
    occurred_at: str
    tags: tuple[Label, ...] = ()
    authors: tuple[Label, ...] = ()
    noindex: bool = False
    canonical: str = ""  # only if that is another page
    unindexed: tuple[str, ...] = ()  # the languages of the versions that have either of those
    notice: str = ""  # in a preview, why readers do not see it yet

    @property
    def translation(self) -> str:
        """Its language, unless it is the original."""
        return "" if self.lang == next(iter(self.versions)) else self.lang

    def turn(self) -> Turn:
        return Turn.FIRST

    def order(self) -> str:
        return f"{self.hubs[-1:]}{self.place}"

    def rank(self) -> str:
        return "6" if self.notice else f"5{self.occurred_at}"

    def origin(self) -> str:
        return self.source

    def face(self) -> object:
        return self.address, self.source, self.versions

    def listed_as(self) -> object:
        teaser = (self.address, self.title, self.summary, self.published, self.cover, self.minutes)
        filed = (self.category, self.root, self.type_name, self.type_key, self.hubs)
        return teaser, self.lang, filed, self.tags, self.authors, self.noindex

    def memberships(self) -> list[Membership]:
        names = [lists.pages(self.lang, hub) for hub in self.hubs]
        if self.root or self.published:
            names.append(lists.latest(self.lang))
        if self.tags or self.authors:
            names += [lists.pages(self.lang, label.path) for label in self.tags + self.authors]
        memberships = [(name, self.place) for name in names]
        if self.lang not in self.unindexed:
            # The end of the place is a hash of the source, so all its languages share a sitemap.
            order = self.place[-20:] + self.lang
            memberships.append(lists.in_sitemap(order, self.modified, self.address))
        return memberships


class Twin(Claim):
    """Holds the key that a page would have in the site's style, if its own ending gives it another.

    So links find the page, and no hub is published beside it.
    """

    style_ending: str

    def key(self) -> str:
        return page_key(spelt(bare(self.address), self.style_ending))

    def rank(self) -> str:
        return "3~"  # above whatever is generated


class Hub(Claim):
    """A hub as other pages see it. It exists even when an article has taken its address."""

    lang: str
    path: str  # the address that it has in the default language
    name: str
    root: str
    parent: str | None  # None for the home page
    # "tags" and "authors" list the hubs of each one, and get their names from the theme.
    kind: Literal["folder", "category", "tag", "author", "tags", "authors"] = "folder"
    type_name: str = ""  # as delivered, for a type whose only members are values
    type_key: str = ""  # of the type that it is, or is in

    def key(self) -> str:
        return self.key_of(f"{self.lang}:{self.path}")

    def memberships(self) -> list[Membership]:
        if self.parent is None:
            return [(lists.LANGUAGES, self.lang)]
        if self.kind in ("tags", "authors"):
            return []  # they are no content types
        siblings = lists.categories if self.kind == "category" else lists.sections
        return [(siblings(self.lang, self.parent), f"{self.name.lower()}\t{self.path}")]


class Listing(Html):
    """The page of a hub, of one part of its archive, or of all its sections and categories."""

    kind: str  # "hub", "archive" or "directory"
    lang: str
    path: str
    bucket: str = ""
    indexable: bool = False

    def turn(self) -> Turn:
        return Turn.SOON if self.kind == "hub" else Turn.LATER

    def order(self) -> str:
        """The archives of a type and of its categories list the same pages in the same month."""
        top = self.path[1:].partition("/")[0]
        return f"{top} {self.lang} {self.bucket[: lists.MONTH]}{self.path}"

    def rank(self) -> str:
        return "3" if self.kind == "hub" else "2"

    def face(self) -> object:
        return self.address, self.kind, self.lang, self.path, self.indexable

    def memberships(self) -> list[Membership]:
        return [lists.in_sitemap(scatter(self.address), "", self.address)] if self.indexable else []


class Generated(File):
    """A file made from the site as a whole: a feed, a sitemap, a 404 page."""

    def rank(self) -> str:
        return "3"


class Static(File):
    """A copy of a file from the theme or the search index."""

    path: str
    version: str
    text: bytes | None = None  # for styles and scripts, whose name depends on it

    def turn(self) -> Turn:
        return Turn.AFTER_PAGES if self.address.endswith(SEARCH_ENTRY) else Turn.LATER

    def rank(self) -> str:
        return "4"


class Media(Claim):
    """An image or other file in content/. It is published only while a page uses it."""

    source: str
    digest: str
    width: int
    height: int


class MediaCopy(File):
    source: str
    digest: str
    width: int = 0  # 0 copies the file as it is
    page_source: str = ""

    def origin(self) -> str:
        return self.page_source


class ImageSizes(Claim):
    """The copies that an image has for a page's text. Its address is the image's digest."""

    width: int  # 0 if it cannot be read
    height: int
    widths: list[int]
    needs_original: bool  # as the sharpest that is on offer


class SearchDocument(Claim):
    """What the search index should hold of a page. Its address is the page's key."""

    lang: str
    arrival: str  # the page's place, without its day
    text: str  # a digest

    def memberships(self) -> list[Membership]:
        return [(lists.search(self.lang), f"{self.arrival} {self.text}")]


class ValueDetails(Claim):
    root: str
    type_name: str
    type_key: str
    value: Value

    def memberships(self) -> list[Membership]:
        return [(lists.value(self.address), "")]


class Pointer(Claim):
    """Another name that links use for an article."""

    target: str

    def host(self) -> str:
        return self.address.partition("/")[0]


class Redirect(Claim):
    """A former address. Rendering it finds where it ends, and yields a Rule and a Stub."""

    target: str  # a path or URL; "" if the page is gone
    lang: str = ""
    precedence: str = ""
    public: bool = True  # a draft that was never out leaves no rule to give its address away
    source: str = ""

    def turn(self) -> Turn:
        return Turn.AFTER_PAGES

    def rank(self) -> str:
        return self.precedence

    def face(self) -> object:
        return self.target, self.lang


class RedirectRule(Claim):
    location: str  # as it goes in the Location header; "" for a 410
    shadowed: bool  # a live page differs from this address only in case

    def memberships(self) -> list[Membership]:
        return [(lists.RULES, digest(self.address.encode()))]


class Stub(Html):
    url: str
    source: str

    def turn(self) -> Turn:
        return Turn.LATER

    def rank(self) -> str:
        return "1"

    def origin(self) -> str:
        return self.source

    def face(self) -> object:
        return None


# Looked up, but never rendered.
NAMES = (Twin, Hub, Media, ImageSizes, SearchDocument, ValueDetails, Pointer, RedirectRule)
