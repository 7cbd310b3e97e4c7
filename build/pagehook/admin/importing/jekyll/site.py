"""A Jekyll site, read as Jekyll would publish it."""

import re
from collections import Counter
from datetime import datetime
from functools import cache, partial

from pagehook.admin.importing.jekyll import languages, lists, themes
from pagehook.admin.importing.jekyll.addresses import our_permalink
from pagehook.admin.importing.jekyll.config import JekyllConfig
from pagehook.admin.importing.jekyll.documents import JekyllDocument, JekyllFiles
from pagehook.admin.importing.jekyll.expansion import Liquid
from pagehook.admin.importing.jekyll.filters import markdownify
from pagehook.admin.importing.jekyll.kramdown import from_kramdown
from pagehook.admin.importing.jekyll.layouts import WHOLE_PAGE, JekyllLayouts, without_frame
from pagehook.admin.importing.jekyll.tags import JekyllTags
from pagehook.admin.importing.jekyll.variables import (
    DataFiles,
    PageVariables,
    SiteVariables,
    site_variables,
)
from pagehook.admin.importing.markup import TEX_TEMPLATE
from pagehook.admin.importing.old_site import OldList, OldPage, OldSection, OldSite
from pagehook.admin.importing.people import add_authors
from pagehook.admin.importing.sharing import shared
from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.admin.importing.values import Table, first_text, is_off, is_on, table_of, texts_of
from pagehook.content.catalogue import Progress
from pagehook.project.addresses import bare, is_linkable, parent_of

_LISTS_POSTS = re.compile(r"\b(?:site|paginator)\.(?:posts|tags|categories)\b")
_FEED = re.compile(r"\s*+(?:<\?[^<>]*+>\s*+)*+<(?:rss|feed)\b")
_NO_POSTS: Table = {"posts": [], "categories": {}, "tags": {}}
_PLAIN_PAGES = ("pages", "tabs")  # collections that are no kind of article
_BLOG_NAMES = ("/blog", "/posts", "/news", "/articles", "/writing", "/archive", "/archives")


def read_jekyll(source: SourceFolder, now: datetime, progress: Progress) -> OldSite:
    config = JekyllConfig(source)
    values = config.values
    site = OldSite("Jekyll", config.file, config.base_url, config.default_language, config.timezone)
    documents = JekyllFiles(source, config, site, now).read(progress)
    documents = languages.with_languages(documents, config, site)
    site.titles = {site.lang: first_text(values, "title", "name")}
    site.descriptions = {site.lang: first_text(values, "description", "tagline", "subtitle")}
    site.author = first_text(values, "author.name", "author", "social.name")
    site.has_emoji = config.has_plugin("jemoji")
    converter = _Converter(source, config, site, documents, now)
    _add_sections(site, config, documents, converter.blog)
    for done, document in enumerate(documents, 1):
        progress("Converting", done, len(documents))
        label = document.collection
        if label in ("", "posts") or is_on(config.collections[label].get("output")):
            converter.add(document)
        else:
            message = "A collection without `output` is only in the pages that showed it"
            source.note(message, config.file_of(f"./{config.collections_dir}/_{label}"))
    converter.finish_posts(progress)
    converter.tags.write_templates()
    lists.add_lists(site, config, documents)
    languages.add_fallbacks(site, config)
    variables = converter.variables_in(site.lang)
    own = [each for each in documents if each.page.lang == site.lang]
    site.navigation = lists.navigation(site, variables, own)
    add_authors(site, table_of(values.get("authors")) | table_of(variables["data"].get("authors")))
    for file in source.files(config.file_of("_plugins")):
        source.note("A plug-in was not run, so any pages that it made are missing", file)
    return site


def _add_sections(
    site: OldSite, config: JekyllConfig, documents: list[JekyllDocument], blog: str
) -> None:
    for label in config.collections:
        inside = [each for each in documents if each.collection == label]
        for document in inside if label != "posts" else ():
            name = document.page.name[1:]
            document.page.name = name.partition("/")[2] if label in _PLAIN_PAGES else name
        for template, _ in Counter(each.template for each in inside).most_common(1):
            permalink = our_permalink(template, label)
            if not any(each.page.categories for each in inside):
                permalink = permalink.replace("/{category}", "")
            address = (blog or parent_of(permalink.partition("{")[0])) if label == "posts" else ""
            if label == "posts" or (
                label not in _PLAIN_PAGES and is_on(config.collections[label].get("output"))
            ):
                site.sections[label] = OldSection(address, permalink)


def _redirect_of(page: OldPage) -> str:
    """Without the plug-in, sites have a layout that sends the reader on."""
    values = page.values
    if "redirect_to" in values:
        return "".join(texts_of(values["redirect_to"])[:1])
    has_layout = re.search("redirect|forward", first_text(values, "layout"))
    names = "redirect(?![_-]from)|target|destination|url$" if has_layout else "redirect$"
    targets = (first_text(values, key) for key in values if re.match(names, key))
    is_only_that = has_layout or not page.original.strip()
    return next((each for each in targets if is_only_that and is_linkable(each)), "")


class _Converter:
    def __init__(
        self,
        source: SourceFolder,
        config: JekyllConfig,
        site: OldSite,
        documents: list[JekyllDocument],
        now: datetime,
    ) -> None:
        self._source = source
        self._config = config
        self._site = site
        self._documents = documents
        self._now = now
        self._data = DataFiles(source, config)
        self._posts: list[OldPage] = []  # whose bodies are still kramdown
        self.variables_in = cache(self._variables_in)
        self.tags = JekyllTags(source, config, site, documents)
        self._layouts = JekyllLayouts(source, config)
        paginated = parent_of(bare(first_text(config.values, "paginate_path").rstrip("/")))
        names = [name for name in (*_BLOG_NAMES, paginated) if name not in ("", "/")]
        listings = {
            bare(page.address)
            for page in (each.page for each in documents if each.is_page)
            if bare(page.address) in names and page.is_public
            for layout in (self._layouts.of(page), self._layouts.list_below(page))
            if _LISTS_POSTS.search(page.original + layout.text)
        }
        self.blog = next((name for name in names if name in listings), "")

    def _variables_in(self, lang: str) -> Table:
        """`site`, which a plug-in for languages makes anew for each."""
        config, site = self._config, self._site
        if not config.languages:
            return site_variables(self._data, config, site, self._documents, self._now)
        name = config.languages.get(lang, lang)
        own = [
            table_of(self._data.get(each)) for each in (name, config.languages.get(site.lang, ""))
        ]
        documents = languages.shown_in(lang, self._documents)
        variables = site_variables(
            dict(self._data) | own[1] | own[0], config, site, documents, self._now
        )
        return variables | {"lang": name, "active_lang": name}

    def add(self, document: JekyllDocument) -> None:
        page, site = document.page, self._site
        if target := _redirect_of(page):
            for address in (page.address, *page.aliases) if page.is_public else ():
                site.redirects[address] = target
        elif self._is_feed(document):
            if page.is_public:
                site.lists.append(OldList("home", "", page.lang, [], [page.address]))
        elif not document.is_page or (page.markup == "html" and WHOLE_PAGE.search(page.original)):
            if page.is_public:
                self._add_file(document)
        elif bare(page.address) not in ("/404", f"/{site.language_folders.get(page.lang)}/404"):
            self._add_page(document)

    def _is_feed(self, document: JekyllDocument) -> bool:
        page = document.page
        if not document.is_page:
            text = self.tags.with_includes(page.original) + self._layouts.of(page).text
            return re.search(r"<(?:rss|feed)\b|jsonfeed\.org", text) is not None
        is_bare = page.markup == "html" and not document.collection
        return is_bare and _FEED.match(self.tags.with_includes(page.original)) is not None

    def _expanded(self, document: JekyllDocument, liquid: Liquid, content: str = "") -> str:
        page = document.page
        if is_off(page.values.get("render_with_liquid")) or "{" not in liquid.text:
            return liquid.text
        site = SiteVariables(
            self.variables_in(page.lang if self._config.languages else self._site.lang)
        )
        if page.is_list:  # our own list is shown there, and it keeps up with new posts
            site.update({"tags": {}} if bare(page.address).endswith("/tags") else _NO_POSTS)
        variables = {
            "site": site,
            "page": PageVariables(document),
            "paginator": {"posts": self._paginated(document, site)},
            "content": content,
            "jekyll": {"environment": "production"},
        }
        text = self.tags.expanded(document, liquid, variables)
        is_paginated = "paginator.posts" in liquid.text and not page.is_list
        if (site.listed_posts or is_paginated) and page.is_public:
            found = _LISTS_POSTS.search(page.original)
            message = "A list of posts is now fixed text, which new ones do not join"
            self._source.note(message, page.file, page.line_at(found.start() if found else -1))
        return text

    def _paginated(self, document: JekyllDocument, site: Table) -> object:
        """All of them, since its later pages redirect to it."""
        settings = lists.pagination_of(document, self._config)
        if not settings or document.page.is_list:
            return site.get("posts")
        chosen = lists.paginated(settings, self._documents)
        chosen.sort(key=lambda each: each.moment or self._now, reverse=True)
        return [*map(PageVariables, chosen)]

    def _add_page(self, document: JekyllDocument) -> None:
        page = document.page
        home = f"/{self._site.language_folders.get(page.lang, '')}".rstrip("/")
        page.is_list = bare(page.address) in (home, self.blog or home, f"{home}/tags")
        body = self._expanded(document, Liquid(page.original, page.file, page.line))
        self._site.pages.append(page)
        is_post = document.collection == "posts"
        if is_post and page.markup == "md":
            page.body = body
            self._posts.append(page)
            return
        if page.markup == "md":
            body = from_kramdown(body, self._config)
        self._finish(page, body if page.is_list or is_post else self._with_layout(document, body))

    def finish_posts(self, progress: Progress) -> None:
        """They are most of a site, and no layout waits for them."""
        texts = [page.body for page in self._posts]
        bodies = shared(partial(from_kramdown, config=self._config), texts)
        for done, (page, (_, body)) in enumerate(zip(self._posts, bodies, strict=True), 1):
            progress("Converting posts", done, len(texts))
            self._finish(page, body)

    def _finish(self, page: OldPage, body: str) -> None:
        page.body = body
        themes.settle_images(page, self._config, self._site)
        if "{{< tex >}}" in body:
            self._site.shortcodes["tex"] = TEX_TEMPLATE

    def _with_layout(self, document: JekyllDocument, body: str) -> str:
        page = document.page
        if self._layouts.says_more(page):
            content = markdownify(body) if page.markup == "md" else body
            page.markup = "html"
            return without_frame(self._expanded(document, self._layouts.of(page), content))
        if (below := self._layouts.list_below(page)).text and not _LISTS_POSTS.search(
            page.original
        ):
            return f"{body.rstrip()}\n\n{self._expanded(document, below)}"
        return body

    def _add_file(self, document: JekyllDocument) -> None:
        page, site = document.page, self._site
        layout = self._layouts.of(page) if not document.is_page else Liquid("", "", 0)
        if "<urlset" in page.original:
            site.redirects[page.address] = "/sitemap.xml"
        elif page.markup not in ("scss", "sass", "coffee"):
            file = page.address + "index.html" * page.address.endswith("/")
            file += ".html" * (document.is_page and not file.endswith(".html"))
            page.markup = "text"
            text = self._expanded(document, Liquid(page.original, page.file, page.line))
            site.made_files[file] = self._expanded(document, layout, text) if layout.text else text
