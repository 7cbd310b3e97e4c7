"""Auditing the built site. Each finding names the source that its owner would edit."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial
from html import unescape
from typing import NamedTuple
from urllib.parse import unquote, urljoin

from pagehook.content.catalogue import Progress
from pagehook.content.sources import parse_record, read_texts, split_page_name
from pagehook.content.topics import read_topics
from pagehook.project.addresses import is_under, page_file
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError, Problem
from pagehook.project.settings import Settings, load_settings
from pagehook.site.builder import Builder
from pagehook.site.built import BuiltSite
from pagehook.site.disk.output import Output
from pagehook.site.html.removals import removed_from
from pagehook.site.outputs.articles import copy_of
from pagehook.site.outputs.crawlers import robots_advice
from pagehook.site.plan.addresses import is_ours
from pagehook.site.plan.claims import Listing, Page, Redirect, RedirectRule
from pagehook.system.workers import available_workers, batched, spread

_BATCH = 200
# In text and in attribute values `<` is escaped, so this matches only real tags.
_REFERENCE = re.compile(
    r'<(?:a|link|img|script|source|video|audio)\b[^<>]*? (?:href|src)="([^"]*)"'
)
_ID = re.compile(r' id="([^"]*)"')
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


def check(folders: Folders, progress: Progress = lambda phase, done, total: None) -> Audit:
    """Build, then read every page."""
    report = Builder(folders, progress=progress).build()
    settings, built = load_settings(folders), BuiltSite(folders)
    targets, pages = _Targets(Output(folders, settings), settings, built.rules()), built.pages()
    problems = {*read_topics(folders)[1], *_dead_redirects(built, targets)}
    sharers: defaultdict[tuple[str, str, str], list[tuple[str, str]]] = defaultdict(list)
    workers = available_workers() if len(pages) > _BATCH else 1
    work = partial(_examine_batch, folders, settings)
    for number, batch in enumerate(spread(work, batched(pages, _BATCH), workers), 1):
        for page in batch:
            broken = [f"links to {t}, {fault}" for t in page.targets if (fault := targets.fault(t))]
            for fault in page.faults + broken:
                problems.add(Problem(page.source, f"{page.address or '/'} {fault}"))
            for field, text in page.texts.items():
                sharers[field, page.lang, text].append((page.source, page.address))
        progress("Checking", min(number * _BATCH, len(pages)), len(pages))
    for (field, _, _), places in sharers.items():
        (_, first), *others = sorted(places)
        problems.update(
            Problem(source, f"duplicate {field}: {address} has the same as {first or '/'}")
            for source, address in others
        )
    return Audit(report.problems + sorted(problems), robots_advice(settings))


class _Targets:
    """What links can lead to."""

    def __init__(self, output: Output, settings: Settings, rules: list[RedirectRule]) -> None:
        self.settings = settings
        self.rules = rules
        self.fault = cache(self._fault)
        self._served = {settings.href(rule.address): rule for rule in rules}
        self._stored = output.stored
        self._anchors_of = lru_cache(1000)(lambda file: _anchors(_read(output, file)))
        self._files = {file for file, _ in output.files()}

    def _fault(self, target: str) -> str:
        path, _, fragment = target.partition("#")
        address = path.removesuffix("/")
        if rule := self._served.get(self.settings.href(address)):
            return "" if rule.location else "which was withdrawn"
        for file in map(self._stored, (page_file(address), path[1:], f"{address}/index.html"[1:])):
            if file in self._files:
                if not fragment or not file.endswith(".html") or fragment == "top":
                    return ""
                has_anchor = fragment in self._anchors_of(file)
                return "" if has_anchor else "but that page has no such anchor"
        return "which does not exist" if is_ours(address, self.settings) else ""


def _read(output: Output, file: str) -> str:
    with open(output.path(file), encoding="utf-8", errors="replace") as page:
        return page.read()


def _anchors(html: str) -> set[str]:
    return set(map(unescape, _ID.findall(html)))


def _site_path(href: str, base: str, settings: Settings) -> str | None:
    """None for a link that leaves the site."""
    if not href.startswith("/") or href.startswith("//"):
        try:
            href = urljoin(base, href)
        except ValueError:
            return None
        if not f"{href}/".startswith(f"{settings.origin}/"):
            return None
        href = href.removeprefix(settings.origin)
    path, mark, fragment = href.partition("#")
    path = path.partition("?")[0]
    if not is_under(path, settings.prefix):
        return None
    return unquote(path.removeprefix(settings.prefix) + mark + fragment)


def _dead_redirects(built: BuiltSite, targets: _Targets) -> Iterator[Problem]:
    settings = targets.settings
    for rule in targets.rules:
        redirect = built.winner(Redirect.key_of(rule.address))
        if not isinstance(redirect, Redirect) or not redirect.target:
            continue
        target = _site_path(rule.location, settings.url(rule.address), settings)
        fault = targets.fault(target) if target else ""
        if fault or not rule.location:
            yield Problem(
                f"content/{redirect.source}" if redirect.source else "pagehook.toml",
                f"the redirect from {rule.address} leads to {redirect.target}, "
                + (fault or "which is gone or leads back here"),
            )


def _examine_batch(
    folders: Folders, settings: Settings, pages: Sequence[Page | Listing]
) -> list[_Examined]:
    output = Output(folders, settings)
    return [
        _examine(folders, settings, page, _read(output, output.stored(page.file())))
        for page in pages
    ]


def _examine(folders: Folders, settings: Settings, page: Page | Listing, html: str) -> _Examined:
    source, faults, texts = "templates", [], {}
    if isinstance(page, Page):
        own_files = (f for f in page.files if split_page_name(f) == (page.source, page.lang))
        source = f"content/{next(own_files, page.source)}"
        faults = _source_faults(folders, page)
    for field, pattern in (("title", _TITLE), ("description", _DESCRIPTION)):
        found = pattern.search(html)
        if not (text := found and found[1].strip()):
            faults.append(f"has no {field}")
        elif isinstance(page, Page) or page.indexable:  # search engines compare no others
            texts[field] = text
    anchors, url, targets = _anchors(html) | {"", "top"}, settings.url(page.address), set()
    for href in set(_REFERENCE.findall(html)):
        if href.startswith("#"):
            if unquote(unescape(href[1:])) not in anchors:
                faults.append(f"links to {href}, but has no such anchor")
        elif target := _site_path(unescape(href), url, settings):
            targets.add(target)
    return _Examined(source, page.address, page.lang, texts=texts, targets=targets, faults=faults)


def _source_faults(folders: Folders, page: Page) -> list[str]:
    try:
        copy = copy_of(parse_record(folders, page.source, read_texts(folders, page.files)), page)
    except (ContentError, OSError, KeyError):
        return []  # the build has reported it
    removed = sorted({item for part in copy.sections for item in removed_from(part.body_html)})
    faults = [f"lost this to the sanitiser: {', '.join(removed)}"] if removed else []
    return faults if page.summary else [*faults, "has no description, and no text to make one from"]
