"""The files of a Jekyll site: posts, the pages of collections, other pages, and the rest."""

import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from html import unescape
from urllib.parse import unquote

from pagehook.admin.importing.fields import keep_locked_private
from pagehook.admin.importing.jekyll import addresses
from pagehook.admin.importing.jekyll.config import JekyllConfig
from pagehook.admin.importing.old_site import OldPage, OldSite
from pagehook.admin.importing.people import names_in
from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.admin.importing.values import (
    Table,
    Timestamp,
    dig,
    first_text,
    is_off,
    is_on,
    merged,
    text_of,
    texts_of,
)
from pagehook.content.catalogue import Progress
from pagehook.content.model.dates import parse_moment
from pagehook.project.problems import ContentError

_DATED = re.compile(r"(\d{2,4})(-\d\d?-\d\d?)-(.*)")
_POSTS = re.compile(r"(?:(.*?)/)?_(posts|drafts)/(.+)")
_FRONT_MATTER = re.compile(rb"(?:\xef\xbb\xbf)?---[ \t]*\r?\n")
_TITLE_MARKUP = re.compile(r"</?(?:code|em|i|b|strong|span|small|su[bp]|br|wbr)(?: [^<>]*+|/)?>")
_MARKUPS = ("md", "html", "textile", "adoc", "asciidoc", "org")
_NO_HTML = re.compile(r"\.(?:txt|xml|json|js|css|rss|atom|ics|webmanifest)$")
_NO_PAGES = ("readme", "license", "licence", "copying", "code_of_conduct", "contributing")
_NO_PAGES_EITHER = ("issue_template", "pull_request_template")


@dataclass(eq=False)
class JekyllDocument:
    page: OldPage
    name: str  # of its file, as Jekyll's `link` has it
    collection: str  # "" if it is in none
    template: str = ""
    moment: datetime | None = None
    slug: str = ""
    categories: list[str] = field(default_factory=list)  # of which one may be its language

    @property
    def is_page(self) -> bool:
        """Feeds and style sheets may have front matter too."""
        return self.page.markup in _MARKUPS and not _NO_HTML.search(self.page.address)


class JekyllFiles:
    def __init__(
        self, source: SourceFolder, config: JekyllConfig, site: OldSite, now: datetime
    ) -> None:
        self._source = source
        self._config = config
        self._site = site
        self._now = now
        self._beside: set[str] = set()  # the other files among posts and drafts

    def read(self, progress: Progress) -> list[JekyllDocument]:
        files = list(dict.fromkeys(self._config.files()))
        documents: list[JekyllDocument] = []
        for done, file in enumerate(files, 1):
            progress("Reading", done, len(files))
            try:
                documents += filter(None, [self._read(file)])
            except ContentError as error:
                self._source.fail(file, error)
        for document in documents if self._beside else ():
            self._add_resources(document)
        return documents

    def _add_resources(self, document: JekyllDocument) -> None:
        """Jekyll publishes no file from among the posts, unless a plug-in does."""
        page = document.page
        if document.collection == "posts" and (page.draft or self._config.has_plugin("postfiles")):
            folder = posixpath.dirname(page.file)
            for word in re.findall(r"[^\s\"'()<>=]++", page.header.text + page.original):
                name = posixpath.normpath(unquote(word))
                if f"{folder}/{name}" in self._beside:
                    page.resources[name] = f"{folder}/{name}"

    def _read(self, file: str) -> JekyllDocument | None:
        config = self._config
        name = config.name_of(file)
        inside = name.removeprefix(f"{config.collections_dir}/")
        top, _, rest = inside.partition("/")
        if top == "_i18n" and config.has_i18n_folder:
            return self._translated_post(file, inside)
        if posts := _POSTS.fullmatch(inside):
            return self._post(file, inside, posts[1] or "", posts[3], is_draft=posts[2] == "drafts")
        has_front_matter = _FRONT_MATTER.match(self._source.read(file, 80)) is not None
        if top[0] == "_" and top[1:] in config.collections and rest:
            if has_front_matter:
                return self._in_collection(file, inside, top[1:], rest)
            if is_on(config.collections[top[1:]].get("output")):
                path, extension = posixpath.splitext(rest)
                parts = {"collection": top[1:], "path": path, "output_ext": "", "title": ""}
                parts["name"] = posixpath.basename(path)
                url = addresses.expanded(addresses.template_of(config, top[1:], {}), parts)
                self._site.files[url.rstrip("/") + extension] = file
            return None
        if not has_front_matter and not is_off(config.defaults(name, "").get("published")):
            self._site.files[f"/{name}"] = file
        return self._page(file, name, has_front_matter=has_front_matter)

    def _markup(self, file: str) -> str:
        extension = posixpath.splitext(file)[1][1:].lower()
        return (
            "md" if extension in self._config.markdown else re.sub("^x?html?$", "html", extension)
        )

    def _document(self, file: str, name: str, collection: str, kind: str) -> JekyllDocument | None:
        if (read := self._source.page(file)) is None:
            return None
        defaults = self._config.defaults(name, kind)
        values = merged(defaults, read[0].values)
        lang = self._language(name, values)
        page = OldPage(file, *read, values, posixpath.splitext(name)[0], lang, self._markup(file))
        page.title = unescape(_TITLE_MARKUP.sub("", text_of(values.get("title"))))  # it was HTML
        page.draft = kind == "drafts" or is_off(values.get("published"))
        page.tags = _names(values, "tag", "tags")
        inherited = _names(defaults, "category", "categories") if "categories" in defaults else []
        page.categories = list(dict.fromkeys(inherited + _names(values, "category", "categories")))
        page.authors = names_in(values.get("authors") or values.get("author"))
        page.aliases = [
            addresses.expanded(alias, {}) for alias in texts_of(values.get("redirect_from"))
        ]
        page.updated = first_text(values, "last_modified_at")
        keep_locked_private(page, self._source)
        document = JekyllDocument(page, name, collection, categories=page.categories)
        document.template = addresses.template_of(self._config, collection, values)
        self._set_date(document, values.get("date"))
        return document

    def _language(self, name: str, values: Table) -> str:
        config = self._config
        if lang := config.language_of(first_text(values, "lang", "locale", "language")):
            return lang
        is_in_path = is_on(config.values.get("lang_from_path")) or name.startswith("_i18n/")
        parts = re.split("[/.]", name) if is_in_path else []
        named = (lang for lang, spelt in config.languages.items() if spelt in parts)
        return next(named, config.default_language)

    def _set_date(self, document: JekyllDocument, value: object) -> None:
        """Jekyll shows a time in the site's zone. To YAML, one that names no zone is in UTC."""
        text, zone = text_of(value), self._config.zone
        is_utc = isinstance(value, Timestamp) and ":" in text
        written = parse_moment(text, UTC if is_utc else zone) or _loose_moment(text)
        if written:
            document.moment = moment = written.replace(tzinfo=written.tzinfo or zone).astimezone(
                zone
            )
            is_as_shown = moment.date() == written.date() and parse_moment(text, zone) == moment
            document.page.date = text if is_as_shown else moment.isoformat()

    def _translated_post(self, file: str, name: str) -> JekyllDocument | None:
        posts = _POSTS.fullmatch(name)
        if posts and posts[1].removeprefix("_i18n/") in self._config.languages.values():
            return self._post(file, name, "", posts[3], is_draft=posts[2] == "drafts")
        return None

    def _post(
        self, file: str, name: str, above: str, path: str, *, is_draft: bool
    ) -> JekyllDocument | None:
        wanted = "/".join(filter(None, ("posts", above, path)))
        if self._markup(file) not in _MARKUPS:
            self._beside.add(file)
            return None
        document = self._document(file, name, "posts", "drafts" if is_draft else "posts")
        if document is None:
            return None
        page = document.page
        page.name = posixpath.splitext(wanted)[0]
        page.categories = list(dict.fromkeys([*filter(None, above.split("/")), *page.categories]))
        if not is_draft and not _DATED.fullmatch(posixpath.basename(page.name)):
            self._source.note(
                "Jekyll left out a post with no date in its name; it is a draft", file
            )
            page.draft = True
        self._place(document, posixpath.splitext(path)[0])
        return document

    def _in_collection(self, file: str, name: str, label: str, path: str) -> JekyllDocument | None:
        if document := self._document(file, name, label, label):
            self._place(document, posixpath.splitext(path)[0])
        return document

    def _place(self, document: JekyllDocument, path: str) -> None:
        page, slug = document.page, posixpath.basename(path)
        document.categories = page.categories
        if dated := _DATED.fullmatch(slug):
            slug = dated[3]
            if document.moment is None:
                self._set_date(document, ("20" + dated[1])[-4:] + dated[2])
        if document.moment is None and document.collection == "posts":
            # A draft, whose address then follows the date that its author gives it.
            self._set_date(document, self._now.astimezone(self._config.zone).date())
        page.title = page.title or " ".join(map(str.capitalize, slug.rstrip(".").split("-")))
        document.slug = text_of(page.values.get("slug")) or slug.rstrip(".")
        moment = document.moment or self._now

        def address(moment: datetime) -> str:
            label, categories = document.collection, page.categories
            parts = addresses.document_parts(
                label, path.rstrip("."), document.slug, categories, moment
            )
            return addresses.expanded(document.template, parts)

        page.address = address(moment)
        written = _loose_moment(text_of(page.values.get("date")))
        if written and not self._config.timezone and written.date() != moment.date():
            page.aliases.append(address(written))  # if it was built in its author's zone
        if not is_on(self._config.values.get("future")):
            page.starts, page.is_due = page.date, moment <= self._now

    def _page(self, file: str, name: str, *, has_front_matter: bool) -> JekyllDocument | None:
        config = self._config
        folder, stem = posixpath.split(posixpath.splitext(name)[0])
        is_index = stem == "index"
        if not has_front_matter:
            if self._markup(file) != "md" or not config.has_plugin("optional-front-matter"):
                return None
            if stem.lower() == "readme" and config.has_plugin("readme-index"):
                indexes = (
                    f"{posixpath.dirname(file) or '.'}/index.{e}"
                    for e in ("html", *config.markdown)
                )
                is_index = not any(map(self._source.has_file, indexes))
            if not is_index and name.lower().rpartition(".")[0] in _NO_PAGES + _NO_PAGES_EITHER:
                return None
        if (document := self._document(file, name, "", "pages")) is None:
            return None
        page, extension = document.page, ".html"
        if not document.is_page:
            extension = posixpath.splitext(name)[1]
        if not text_of(page.values.get("permalink")):
            if not document.is_page:
                document.template = "/:path/:basename:output_ext"
            elif is_index:
                document.template, page.name = "/:path/", f"{folder}/index".lstrip("/")
        parts = {"path": folder, "basename": stem, "output_ext": extension}
        page.address = addresses.expanded(document.template, parts)
        page.name = "index" if page.address == "/" else re.sub("^_?pages/", "", page.name)
        return document


def _names(values: Table, one: str, several: str) -> list[str]:
    many = dig(values, several)
    names = many.split() if isinstance(many, str) else texts_of(many)
    return list(dict.fromkeys(names + texts_of(values.get(one))))


def _loose_moment(text: str) -> datetime | None:
    """Ruby reads more than we do, such as 2019-04-25 09:00:00 PST, or an offset of +800."""
    found = re.match(r"(\d{4})-(\d\d?)-(\d\d?)(?:[T ]+(\d\d?):(\d\d?)(?::(\d\d?))?)?", text)
    with suppress(ValueError):
        if found and found[1] > "1000":
            return datetime.strptime(" ".join(found.groups("0")), "%Y %m %d %H %M %S")
    return None
