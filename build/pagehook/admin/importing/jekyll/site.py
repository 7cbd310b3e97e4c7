"""A Jekyll site, read as Jekyll would publish it."""

import re
from collections import Counter
from datetime import datetime

from pagehook.admin.importing.jekyll import lists
from pagehook.admin.importing.jekyll.addresses import our_permalink
from pagehook.admin.importing.jekyll.config import JekyllConfig
from pagehook.admin.importing.jekyll.documents import JekyllDocument, JekyllFiles
from pagehook.admin.importing.jekyll.expansion import Liquid
from pagehook.admin.importing.jekyll.filters import markdownify
from pagehook.admin.importing.jekyll.kramdown import from_kramdown
from pagehook.admin.importing.jekyll.layouts import WHOLE_PAGE, JekyllLayouts, without_frame
from pagehook.admin.importing.jekyll.tags import JekyllTags
from pagehook.admin.importing.jekyll.variables import PageVariables, SiteVariables, site_variables
from pagehook.admin.importing.old_site import OldList, OldPage, OldSection, OldSite, site_language
from pagehook.admin.importing.people import add_authors
from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.admin.importing.values import (
    Table,
    first_text,
    is_off,
    is_on,
    table_of,
    texts_of,
)
from pagehook.content.catalogue import Progress
from pagehook.project.addresses import bare, parent_of

_LISTS_POSTS = re.compile(r"\b(?:site|paginator)\.(?:posts|tags|categories)\b")
_NO_POSTS: Table = {"posts": [], "categories": {}, "tags": {}}
_BLOG_NAMES = ("/blog", "/posts", "/news", "/articles", "/writing", "/archive", "/archives")


def read_jekyll(source: SourceFolder, now: datetime, progress: Progress) -> OldSite:
    config = JekyllConfig(source)
    values = config.values
    site = OldSite(
        "Jekyll", config.file, config.base_url, site_language(config.lang) or "en", config.timezone
    )
    site.titles = {site.lang: first_text(values, "title", "name")}
    site.descriptions = {site.lang: first_text(values, "description", "tagline", "subtitle")}
    site.author = first_text(values, "author.name", "author", "social.name")
    documents = JekyllFiles(source, config, site, now).read(progress)
    site.has_emoji = config.has_plugin("jemoji")
    if not config.lang and documents:
        site.lang = Counter(each.page.lang for each in documents).most_common(1)[0][0]
    for document in documents:
        _set_language(document.page, config, site)
    own = [each.page.address for each in documents if each.page.lang == site.lang]
    folder = f"/{site.language_folders.get(site.lang)}/"
    if 2 * sum(address.startswith(folder) for address in own) <= len(own):
        site.language_folders.pop(site.lang, None)
    variables = site_variables(source, config, site, documents, now)
    converter = _Converter(source, config, site, documents, variables)
    _add_sections(site, config, documents, converter.blog)
    for done, document in enumerate(documents, 1):
        progress("Converting", done, len(documents))
        collection = config.collections.get(document.collection, {})
        if document.collection in ("", "posts") or is_on(collection.get("output")):
            converter.add(document)
    converter.tags.write_templates()
    lists.add_lists(site, config, documents)
    site.navigation = lists.navigation(site, variables, documents)
    add_authors(site, table_of(values.get("authors")) | table_of(variables["data"].get("authors")))
    for file in source.files(config.file_of("_plugins")):
        source.note("A plug-in was not run, so any pages that it made are missing", file)
    return site


def _set_language(page: OldPage, config: JekyllConfig, site: OldSite) -> None:
    """Translations share a key in their front matter, or an address but for the language."""
    if config.has_plugin("polyglot") and page.lang != site.lang:
        spelt = [
            t for t in texts_of(config.values.get("languages")) if t.lower() == page.lang.lower()
        ]
        page.address = f"/{(spelt or [page.lang])[0]}{page.address}"
    shared = first_text(page.values, "lang-ref", "translation_key", "page_id", "ref")
    folder = re.escape(page.lang).replace("\\-", "[-_]")
    prefix = re.match(f"(?i)/({folder})/", page.address)
    page.key = shared or page.address[prefix.end(1) if prefix else 0 :]
    if prefix:
        site.language_folders.setdefault(page.lang, prefix[1])


def _add_sections(
    site: OldSite, config: JekyllConfig, documents: list[JekyllDocument], blog: str
) -> None:
    for label in config.collections:
        inside = [each for each in documents if each.collection == label]
        for document in inside if label != "posts" else ():
            document.page.name = document.page.name[1:].removeprefix("pages/")
        for template, _ in Counter(each.template for each in inside).most_common(1):
            permalink = our_permalink(template, label)
            if not any(each.page.categories for each in inside):
                permalink = permalink.replace("/{category}", "")
            address = (blog or parent_of(permalink.partition("{")[0])) if label == "posts" else ""
            if label == "posts" or (
                label != "pages" and is_on(config.collections[label].get("output"))
            ):
                site.sections[label] = OldSection(address, permalink)


class _Converter:
    def __init__(
        self,
        source: SourceFolder,
        config: JekyllConfig,
        site: OldSite,
        documents: list[JekyllDocument],
        variables: Table,
    ) -> None:
        self._source = source
        self._config = config
        self._site = site
        self._variables = variables
        self.tags = JekyllTags(source, config, site, documents)
        self._layouts = JekyllLayouts(source, config)
        listings = {
            bare(each.page.address)
            for each in documents
            if bare(each.page.address) in _BLOG_NAMES and each.page.is_public
            if _LISTS_POSTS.search(each.page.original + self._layouts.of(each.page).text)
        }
        self.blog = next((name for name in _BLOG_NAMES if name in listings), "")

    def add(self, document: JekyllDocument) -> None:
        page, site = document.page, self._site
        if targets := texts_of(page.values.get("redirect_to")):
            for address in (page.address, *page.aliases) if page.is_public else ():
                site.redirects[address] = targets[0]
        elif not document.is_page or (page.markup == "html" and WHOLE_PAGE.search(page.original)):
            if page.is_public:
                self._add_file(document)
        elif bare(page.address) != "/404":
            self._add_page(document)

    def _expanded(self, document: JekyllDocument, liquid: Liquid, content: str = "") -> str:
        page, site = document.page, SiteVariables(self._variables)
        if is_off(page.values.get("render_with_liquid")) or "{" not in liquid.text:
            return liquid.text
        if page.is_list:  # our own list is shown there, and it keeps up with new posts
            site.update({"tags": {}} if page.address.startswith("/tags") else _NO_POSTS)
        variables = {
            "site": site,
            "page": PageVariables(document),
            "paginator": {"posts": site.get("posts")},
            "content": content,
            "jekyll": {"environment": "production"},
        }
        text = self.tags.expanded(document, liquid, variables)
        if site.listed_posts and page.is_public and document.is_page:
            found = _LISTS_POSTS.search(page.original)
            message = "A list of posts is now fixed text, which new ones do not join"
            self._source.note(message, page.file, page.line_at(found.start() if found else -1))
        return text

    def _add_page(self, document: JekyllDocument) -> None:
        page = document.page
        home = f"/{self._site.language_folders.get(page.lang, '')}".rstrip("/")
        page.is_list = bare(page.address) in (home, self.blog or home, "/tags")
        body = self._expanded(document, Liquid(page.original, page.file, page.line))
        if page.markup == "md":
            body = from_kramdown(body, has_tight_headings=self._config.has_tight_headings)
        is_told_by_layout = not page.is_list and document.collection != "posts"
        if is_told_by_layout and self._layouts.says_more(page):
            layout = self._layouts.of(page)
            content = markdownify(body) if page.markup == "md" else body
            page.markup = "html" if layout.file else "md"
            body = without_frame(self._expanded(document, layout, content))
        page.body = body
        self._site.pages.append(page)

    def _add_file(self, document: JekyllDocument) -> None:
        page, site = document.page, self._site
        if re.search(r"<(?:rss|feed)\b|jsonfeed\.org", page.original):
            site.lists.append(OldList("home", "", page.lang, [], [page.address]))
        elif "<urlset" in page.original:
            site.redirects[page.address] = "/sitemap.xml"
        elif page.markup not in ("scss", "sass", "coffee"):
            file = page.address + "index.html" * page.address.endswith("/")
            file += ".html" * (document.is_page and not file.endswith(".html"))
            page.markup = "text"
            site.made_files[file] = self._expanded(
                document, Liquid(page.original, page.file, page.line)
            )
