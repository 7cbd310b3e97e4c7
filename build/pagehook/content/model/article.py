"""The article, as the platform sends it and as the builder reads it."""

import re
from typing import Any

import msgspec

from pagehook.content.html.signs import paywall_at
from pagehook.content.model.shortcodes import MARK
from pagehook.project import limits
from pagehook.project.addresses import address_of, clean_path, is_under, spelt, written_address
from pagehook.project.languages import fallbacks, language_tag
from pagehook.project.problems import ContentError
from pagehook.project.settings import Settings


class Camel(msgspec.Struct, rename="camel", omit_defaults=True):
    """A JSON object whose keys are in the platform's spelling."""


class Location(Camel):
    """Where a page is or was: a path, and the language of the text there."""

    path: str
    lang: str = ""  # "" stands for the site's default language
    translated: bool = False
    alias: bool = False  # an address from another system, so taken to the letter
    ending: str = ""  # only if a person wrote one; otherwise the site's style decides
    whole: bool = False  # the path of a translation that gets no language prefix

    def address(self, settings: Settings) -> str:
        if self.alias:
            return self.path
        address = written_address(self.path) if self.ending else address_of(self.path)
        if self.translated and not self.whole:
            address = settings.translated(address, self.lang)
        return spelt(address, self.ending or settings.ending)


class Section(Camel):
    heading: str = ""
    body_html: str = ""
    heading_html: str = ""  # only if the heading has links or emphasis
    anchor: str = ""  # only if its author chose one


def has_shortcodes(sections: list[Section]) -> bool:
    return any(MARK in s.body_html or MARK in s.heading_html for s in sections)


class Question(Camel):
    q: str = ""
    a: str = ""


class Citation(Camel):
    title: str = ""
    url: str = ""


class Copy(Camel):
    title: str = ""
    meta_description: str = ""
    h1: str = ""
    direct_answer: str = ""
    key_takeaways: list[str] = []
    sections: list[Section] = []
    faq: list[Question] = []
    sources: list[Citation] = []
    aliases: list[str] = []
    draft: bool = False  # of a translation

    def public_sections(self) -> list[Section]:
        """A paywall mark hides the rest of its section, which the repair cuts, and all after it."""
        for count, section in enumerate(self.sections, 1):
            if paywall_at(section.body_html) is not None:
                return self.sections[:count]
        return self.sections

    def has_body(self) -> bool:
        return bool(self.direct_answer or self.key_takeaways or self.faq) or any(
            section.body_html.strip() for section in self.sections
        )


class ContentType(Camel):
    key: str = ""
    name: str = ""
    path: str = ""


class Cover(Camel):
    url: str = ""
    sha256: str = ""
    alt: str = ""

    @property
    def media(self) -> str:
        """The name of the image among the site's media; "" if there can be none."""
        if re.fullmatch("[0-9a-fA-F]{64}", self.sha256):
            return self.sha256.lower()
        return self.url if self.url.startswith("/") else ""


class Article(Camel):
    id: str | int = ""
    path: str = ""
    type: ContentType | str = ""
    lang: str = ""
    url: str = ""
    category: str = ""
    date_published: str = ""
    date_modified: str = ""
    copy: Copy = msgspec.field(default_factory=Copy)
    translations: dict[str, Copy] = {}
    cover: Any = None  # read leniently, because a bad cover never fails its article
    remote_files: Any = None  # the URL that each is copied from, by its path
    aliases: list[str] = []
    draft: bool = False
    managed: bool = True

    def __post_init__(self) -> None:
        if len(self.translations) >= limits.LANGUAGES:
            raise ContentError(f"the article has more than {limits.LANGUAGES} languages")
        if not self.path:
            raise ContentError('the article has no "path", such as /answers/my-article')
        self.path = clean_path(self.path)
        self.lang = language_tag(self.lang) or ""

    def content_type(self, *, is_page: bool = False) -> ContentType:
        """The article's type, whose path is an address; "" for a page outside any type.

        A page's permalink may put it anywhere, so its type holds wherever that is.
        """
        given = self.type if isinstance(self.type, ContentType) else ContentType(self.type)
        path = without_language(self.path, self.lang) if is_page else self.path
        root = (is_page and _type_address(given.path)) or type_root(path, given.path)
        return ContentType(given.key, given.name.strip(), root)

    def translations_by_tag(self) -> dict[str | None, Copy]:
        return {language_tag(tag): self.translations[tag] for tag in sorted(self.translations)}

    def editions(self) -> list[tuple[Location, Copy]]:
        return [
            (location, copy) for location, copy in self.editions_with_drafts() if not copy.draft
        ]

    def editions_with_drafts(self, *, even_empty: bool = False) -> list[tuple[Location, Copy]]:
        """The original, then each translation that has a valid language and a body of its own."""
        return [(Location(self.path, self.lang), self.copy)] + [
            (Location(self.path, tag, translated=True), copy)
            for tag, copy in self.translations_by_tag().items()
            if tag and tag != self.lang and (even_empty or copy.has_body())
        ]

    def alias_locations(self) -> list[Location]:
        by_language = {self.lang: self.aliases}
        for tag, copy in self.translations.items():
            if copy.aliases and not copy.draft:
                by_language[language_tag(tag) or ""] = copy.aliases
        return [
            Location(clean_path(alias), lang, alias=True)
            for lang, aliases in by_language.items()
            for alias in aliases
        ]


def distinct(locations: list[Location]) -> list[Location]:
    return list({msgspec.structs.astuple(location): location for location in locations}.values())


def without_language(path: str, lang: str) -> str:
    """A page that has no original in another language may still be in its language's folder."""
    folder, slash, rest = path[1:].partition("/")
    tag = language_tag(folder)
    return slash + rest if tag and lang and tag in fallbacks(lang) else path


def type_root(path: str, type_path: str) -> str:
    """The address of the type that a path lies in: the one given, or else its first folder."""
    address, root = address_of(path), _type_address(type_path)
    if not root or not is_under(address, root):
        root = "/" + address[1:].partition("/")[0]
    return root if address.startswith(f"{root}/") else ""


def _type_address(type_path: str) -> str:
    try:
        return address_of(clean_path(type_path.partition("{")[0])) if type_path else ""
    except ContentError:
        return ""
