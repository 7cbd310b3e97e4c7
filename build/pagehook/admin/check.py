"""Auditing the built site. Each finding names the source that its owner would edit."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import partial
from html import unescape
from typing import NamedTuple
from urllib.parse import unquote

from pagehook.admin.link_targets import LinkTargets, anchors_in, read_page, site_path
from pagehook.admin.naming import lost_featured, untranslated_names
from pagehook.admin.translations import file_of_language, old_translations
from pagehook.content.catalogue import Catalogue, Progress
from pagehook.content.sources import parse_record, read_texts
from pagehook.content.topics import read_topics
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError, Problem
from pagehook.project.settings import Settings, load_settings
from pagehook.site.builder import Builder
from pagehook.site.built import BuiltSite
from pagehook.site.disk.output import Output
from pagehook.site.html.removals import removed_from
from pagehook.site.html.shortcodes import unknown_shortcodes
from pagehook.site.outputs.articles import copy_of
from pagehook.site.outputs.crawlers import robots_advice
from pagehook.site.plan.claims import Listing, Page, Redirect
from pagehook.site.reader import SiteReader
from pagehook.site.theme.choice import for_layout
from pagehook.site.theme.files import load_theme
from pagehook.system.workers import available_workers, batched, spread

_BATCH = 200
_USUAL_LAYOUTS = ("default", "page", "post", "single")  # other generators' names for article.html
# In text and in attribute values `<` is escaped, so this matches only real tags.
_REFERENCE = re.compile(
    r'<(?:a|link|img|script|source|track|video|audio)\b[^<>]*? (?:href|src)="([^"]*)"'
)
_TITLE = re.compile(r"<title>([^<]*)</title>")
_DESCRIPTION = re.compile(r'<meta name="description" content="([^"]*)"')


class Audit(NamedTuple):
    problems: list[Problem]  # the build's come first
    advice: str  # what the owner must do outside the site, if anything

    @property
    def is_failing(self) -> bool:
        return bool(self.problems)


class _Examined(NamedTuple):
    source: str
    address: str
    lang: str
    texts: dict[str, str]  # the title and the description, which no other page should have
    targets: set[str]  # decoded paths relative to base_url, with any fragment
    faults: list[str]
    shortcodes: list[Problem]  # those without a template


def check(folders: Folders, progress: Progress = lambda phase, done, total: None) -> Audit:
    """Build, then read every page."""
    report = Builder(folders, progress=progress).build()
    settings, built = load_settings(folders), BuiltSite(folders)
    targets, pages = LinkTargets(Output(folders, settings), settings, built.rules()), built.pages()
    problems = {*read_topics(folders)[1], *_dead_redirects(built, targets)}
    problems.update(old_translations(Catalogue(folders), settings))
    reader = SiteReader(built.records.plan, settings)
    problems.update(untranslated_names(reader, settings, pages), lost_featured(reader, settings))
    sharers: defaultdict[tuple[str, str, str], list[tuple[str, str]]] = defaultdict(list)
    workers = available_workers() if len(pages) > _BATCH else 1
    work = partial(_examine_batch, folders, settings, set(load_theme(folders).templates))
    for number, batch in enumerate(spread(work, batched(pages, _BATCH), workers), 1):
        for page in batch:
            problems.update(page.shortcodes)
            broken = [f"links to {t}, {fault}" for t in page.targets if (fault := targets.fault(t))]
            for fault in page.faults + broken:
                problems.add(Problem(page.source, f"{page.address or '/'} {fault}"))
            for field, text in page.texts.items():
                sharers[field, page.lang, text].append((page.source, page.address))
        progress("Checking", min(number * _BATCH, len(pages)), len(pages))
    for (field, _, _), places in sharers.items():
        (_, first), *others = sorted(places)
        problems.update(
            Problem(source, f"duplicate {field}: {address or '/'} has the same as {first or '/'}")
            for source, address in others
        )
    return Audit(report.problems + sorted(problems), robots_advice(settings))


def _dead_redirects(built: BuiltSite, targets: LinkTargets) -> Iterator[Problem]:
    settings = targets.settings
    for rule in targets.rules:
        redirect = built.winner(Redirect.key_of(rule.address))
        if not isinstance(redirect, Redirect) or not redirect.target:
            continue
        target = site_path(rule.location, settings.url(rule.address), settings)
        fault = targets.fault(target) if target else ""
        if fault or not rule.location:
            yield Problem(
                f"content/{redirect.source}" if redirect.source else "pagehook.toml",
                f"the redirect from {rule.address} leads to {redirect.target}, "
                + (fault or "which is gone or leads back here"),
            )


def _examine_batch(
    folders: Folders, settings: Settings, templates: Container[str], pages: Sequence[Page | Listing]
) -> list[_Examined]:
    output = Output(folders, settings)
    return [
        _examine(folders, settings, templates, page, read_page(output, output.stored(page.file())))
        for page in pages
    ]


def _examine(
    folders: Folders, settings: Settings, templates: Container[str], page: Page | Listing, html: str
) -> _Examined:
    source, faults, texts = "templates", list[str](), {}
    unknown: list[Problem] = []
    if isinstance(page, Page):
        source = file_of_language(page.files, page.source, page.lang)
        faults, unknown = _source_faults(folders, page, source, templates)
    for field, pattern in (("title", _TITLE), ("description", _DESCRIPTION)):
        found = pattern.search(html)
        if not (text := found and found[1].strip()):
            faults.append(f"has no {field}")
        elif _is_indexed(page):  # search engines compare no others
            texts[field] = text
    anchors, url, targets = anchors_in(html) | {"", "top"}, settings.url(page.address), set()
    for href in set(_REFERENCE.findall(html)):
        if href.startswith("#"):
            if unquote(unescape(href[1:])) not in anchors:
                faults.append(f"links to {href}, but has no such anchor")
        elif target := site_path(unescape(href), url, settings):
            targets.add(target)
    return _Examined(source, page.address, page.lang, texts, targets, faults, unknown)


def _is_indexed(page: Page | Listing) -> bool:
    return page.lang not in page.unindexed if isinstance(page, Page) else page.indexable


def _source_faults(
    folders: Folders, page: Page, file: str, templates: Container[str]
) -> tuple[list[str], list[Problem]]:
    try:
        record = parse_record(folders, page.source, read_texts(folders, page.files))
        copy = copy_of(record, page)
    except (ContentError, OSError, KeyError):
        return [], []  # the build has reported it
    removed = sorted({item for part in copy.sections for item in removed_from(part.body_html)})
    faults = [f"lost this to the sanitiser: {', '.join(removed)}"] if removed else []
    if not page.summary:
        faults.append("has no description, and no text to make one from")
    layout = record.params(page.lang).get("layout")
    if layout and layout not in _USUAL_LAYOUTS and not for_layout(templates, layout):
        faults.append(f"has the usual layout, since you have added no templates/{layout}.html")
    return faults, unknown_shortcodes(copy, file, templates)
