"""A Hugo site, read as Hugo would publish it."""

import re
from datetime import datetime
from html import escape

from pagehook.admin.importing.fields import keep_locked_private
from pagehook.admin.importing.hugo import addresses
from pagehook.admin.importing.hugo.config import HugoConfig
from pagehook.admin.importing.hugo.content import HugoTree, describe
from pagehook.admin.importing.hugo.lists import add_lists, classify
from pagehook.admin.importing.hugo.markup import with_options, with_title_kept
from pagehook.admin.importing.hugo.menus import add_menus
from pagehook.admin.importing.hugo.references import References
from pagehook.admin.importing.hugo.resources import add_files, cover_of
from pagehook.admin.importing.hugo.shortcodes import HugoShortcodes
from pagehook.admin.importing.old_site import OldPage, OldSite
from pagehook.admin.importing.people import add_authors
from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.admin.importing.values import (
    Table,
    dig,
    first_text,
    is_on,
    known_zone,
    table_of,
    text_of,
)
from pagehook.content.catalogue import Progress
from pagehook.content.model.dates import zone_named
from pagehook.project.addresses import is_web_url
from pagehook.project.problems import SetupError


def read_hugo(source: SourceFolder, now: datetime, progress: Progress) -> OldSite:
    config = HugoConfig(source)
    if "base_url" in config.values:
        raise SetupError(f"{source.root} is a Zola site; only Hugo and Jekyll can be imported.")
    site = _site_of(config)
    tree = HugoTree(source, config, progress)
    nodes = [(node, node.page) for node in (*tree.nodes.values(), *tree.parts) if node.page]
    for node, page in nodes:
        describe(node, page, zone_named(site.timezone), now)
        if page.is_due and not node.was_built and is_on(config.values.get("builddrafts")):
            source.note("It is still a draft, although buildDrafts published it", page.file)
        was_public = page.is_public
        keep_locked_private(page, source)
        node.was_built &= page.is_public == was_public
    for node in tree.parts:
        if node.page:
            node.page.draft, node.page.key = True, node.page.file
    members = classify(tree)
    for node in (*tree.nodes.values(), *tree.parts):
        node.address = addresses.address_in(tree, node)
    add_files(site, config, tree)
    references = References(tree, list(config.languages))
    shortcodes = HugoShortcodes(source, config, site, references)
    for done, (node, page) in enumerate(nodes, 1):
        progress("Converting", done, len(nodes))
        page.address, page.aliases = node.address, addresses.aliases_of(tree, node)
        page.body = shortcodes.converted(node, page)
        if page.markup == "md":
            page.body = with_options(page.body, node.language.config, site)
            page.body = page.body if page.is_list else with_title_kept(page.body, page.title)
        page.body = page.body if page.body.strip() else _link_of(page) or page.body
        page.cover = cover_of(page)
        site.pages.append(page)
    shortcodes.write_templates()
    add_lists(site, tree, members, paginates=shortcodes.paginates)
    add_menus(site, config, tree, references)
    add_authors(site, _people(source, config))
    if len(config.languages) > 1 and not config.default.prefix:
        site.redirects[f"/{config.default.key}/"] = "/"
    for language in config.languages.values():
        if len(config.languages) > 1 and not language.disabled:
            site.redirects[f"/{language.key}/sitemap.xml"] = "/sitemap.xml"
    return site


def _link_of(page: OldPage) -> str:
    """Themes let a page without text stand for one somewhere else."""
    url = first_text(page.values, "externallink", "externalurl", "external_link", "external_url")
    return f'<a href="{escape(url)}">{escape(url)}</a>\n' if is_web_url(url) else ""


def _site_of(config: HugoConfig) -> OldSite:
    values = config.default.config
    site = OldSite("Hugo", config.file, text_of(values.get("baseurl")), config.default.tag)
    site.timezone = known_zone(values.get("timezone"))
    site.author = first_text(values, "params.author.name", "params.author", "author.name", "author")
    site.has_emoji = is_on(values.get("enableemoji"))
    site.footer = first_text(values, "copyright", "params.copyright", "params.footer")
    for language in config.languages.values():
        if not language.disabled:
            if language.prefix:
                site.language_folders[language.tag] = language.key
            site.titles[language.tag] = first_text(language.config, "title", "params.title")
            names = ("params.description", "description", "params.subtitle")
            site.descriptions[language.tag] = first_text(language.config, *names)
    return site


def _people(source: SourceFolder, config: HugoConfig) -> Table:
    people = table_of(dig(config.values, "params", "authors"))
    for name, file, _ in config.files("data"):
        if found := re.fullmatch(r"authors(?:/(.+))?\.(?:ya?ml|json|toml)", name):
            with source.reading(file, "Its authors were not imported"):
                people |= {found[1]: source.data(file)} if found[1] else table_of(source.data(file))
    return people
