"""A site as its generator published it, in terms that are the same for every generator.

An address here is decoded, is relative to the old base URL, and keeps its final slash or `.html`.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple
from urllib.parse import quote, unquote

from pagehook.admin.importing.headers import Header
from pagehook.admin.importing.values import Table
from pagehook.project.addresses import split_link

ListKind = Literal["home", "section", "terms", "tag", "category", "author"]


@dataclass(eq=False)
class OldPage:
    file: str
    header: Header
    original: str  # its text as it was written
    line: int  # on which that starts
    values: Table  # its front matter, with what the site's defaults add
    name: str  # wanted in content/pages/, without language and extension
    lang: str
    markup: str = "md"  # or "html", or the extension of a format that we cannot read
    body: str = ""  # in our Markdown
    key: str = ""  # which translations share
    address: str = ""
    is_list: bool = False  # it introduces a section or the site
    title: str = ""
    date: str = ""
    updated: str = ""
    starts: str = ""
    ends: str = ""
    canonical: str = ""  # the address of the page whose text it shows
    cover: str = ""  # the name of one of its resources, where the front matter names none
    draft: bool = False
    is_due: bool = True
    tags: list[str] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    authors: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    members: list[tuple[str, str]] = field(default_factory=list)  # a list's titles and addresses
    resources: dict[str, str] = field(default_factory=dict)  # files, by their names beside it

    @property
    def is_public(self) -> bool:
        return self.is_due and not self.draft

    @property
    def section(self) -> str:
        return self.name.partition("/")[0] if "/" in self.name else ""

    def line_at(self, offset: int) -> int:
        return self.line + self.original.count("\n", 0, offset) if offset >= 0 else 0


class OldList(NamedTuple):
    """A list of pages that the generator made."""

    kind: ListKind
    name: str  # of the folder or term
    lang: str
    addresses: list[str]  # its own, and those of its later pages
    feeds: list[str]


class OldSection(NamedTuple):
    address: str  # of its list, without a language
    permalink: str  # in our notation; "" if it had none, or we have no such notation


class MenuEntry(NamedTuple):
    labels: dict[str, str]  # by language
    url: str


@dataclass
class OldSite:
    generator: str
    settings_file: str
    base_url: str
    lang: str
    timezone: str = ""
    language_folders: dict[str, str] = field(default_factory=dict)
    titles: dict[str, str] = field(default_factory=dict)  # by language
    descriptions: dict[str, str] = field(default_factory=dict)
    has_emoji: bool = False  # whether :tada: stood for one
    author: str = ""
    footer: str = ""
    navigation: list[MenuEntry] = field(default_factory=list)
    footer_links: list[MenuEntry] = field(default_factory=list)
    authors: dict[str, Table] = field(default_factory=dict)
    sections: dict[str, OldSection] = field(default_factory=dict)  # by folder
    pages: list[OldPage] = field(default_factory=list)
    lists: list[OldList] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # published as they are, by address
    spare_files: dict[str, str] = field(default_factory=dict)  # only if a page refers to them
    made_files: dict[str, str] = field(default_factory=dict)  # their texts, by address
    redirects: dict[str, str] = field(default_factory=dict)
    shortcodes: dict[str, str] = field(default_factory=dict)  # Jinja, by name

    @cached_property
    def prefix(self) -> str:
        return unquote(split_link(self.base_url).path).rstrip("/")

    def href(self, address: str) -> str:
        return link_to(self.prefix + address)


def site_language(tag: str) -> str:
    """Articles are delivered in `en`, and should share their lists with those in `en-US`."""
    return tag if tag.startswith(("pt", "zh", "sr")) else tag.partition("-")[0]


def link_to(path: str) -> str:
    """Readable, but with nothing in it that would end a link in Markdown or HTML."""
    return "".join(quote(char) if char in " \"'#%()<>?[\\]`" else char for char in path)
