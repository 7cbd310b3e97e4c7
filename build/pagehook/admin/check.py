"""Auditing the built site. Each finding names the source that its owner would edit."""

from collections.abc import Iterator
from typing import NamedTuple

from pagehook.admin.check_pages import Examiner, source_to_edit
from pagehook.admin.link_targets import LinkTargets, site_path
from pagehook.admin.naming import lost_featured, untranslated_names
from pagehook.admin.translations import old_translations
from pagehook.content.catalogue import Catalogue, Progress
from pagehook.content.topics import read_topics
from pagehook.project.folders import Folders
from pagehook.project.problems import Problem
from pagehook.project.settings import load_settings
from pagehook.site.builder import Builder
from pagehook.site.built import BuiltSite
from pagehook.site.disk.output import Output
from pagehook.site.outputs.crawlers import robots_advice
from pagehook.site.plan.claims import Listing, Page, Redirect
from pagehook.site.reader import SiteReader
from pagehook.site.theme.files import load_theme
from pagehook.system.workers import available_workers, batched, spread

_BATCH = 200

_Text = tuple[str, str, str]  # the field, its language and what it says


class Audit(NamedTuple):
    problems: list[Problem]  # the build's come first
    advice: str  # what the owner must do outside the site, if anything

    @property
    def is_failing(self) -> bool:
        return bool(self.problems)


def check(folders: Folders, progress: Progress = lambda phase, done, total: None) -> Audit:
    """Build, then read every page."""
    report = Builder(folders, progress=progress).build()
    settings, built = load_settings(folders), BuiltSite(folders)
    targets, pages = LinkTargets(Output(folders, settings), settings, built.rules()), built.pages()
    problems = {*read_topics(folders)[1], *_dead_redirects(built, targets)}
    problems.update(old_translations(Catalogue(folders), settings))
    reader = SiteReader(built.records.plan, settings)
    problems.update(untranslated_names(reader, settings, pages), lost_featured(reader, settings))
    problems.update(_in_pages(folders, targets, pages, built.unusual(), progress))
    return Audit(report.problems + sorted(problems), robots_advice(settings))


def _in_pages(
    folders: Folders,
    targets: LinkTargets,
    pages: list[Page | Listing],
    unusual: set[str],
    progress: Progress,
) -> Iterator[Problem]:
    templates = set(load_theme(folders).templates)
    sound = targets.sound_links(page.address for page in pages)
    examiner = Examiner(folders, targets.settings, templates, sound, unusual)
    batches = batched(sorted(pages, key=lambda page: page.origin()), _BATCH)
    workers = min(len(batches), available_workers())
    results = spread(examiner.examine, batches, max(workers, 1))
    firsts: dict[_Text, Page | Listing] = {}
    sharers: dict[_Text, list[Page | Listing]] = {}
    for number, (examined, batch) in enumerate(zip(results, batches, strict=True), 1):
        for page, found in zip(batch, examined, strict=True):
            yield from found.shortcodes
            broken = [f"links to {t}, {why}" for t in found.targets if (why := targets.fault(t))]
            for fault in found.faults + broken:
                yield Problem(source_to_edit(page), f"{page.address or '/'} {fault}")
            for field, text in found.texts.items():
                if (first := firsts.setdefault((field, page.lang, text), page)) is not page:
                    sharers.setdefault((field, page.lang, text), [first]).append(page)
        progress("Checking", min(number * _BATCH, len(pages)), len(pages))
    for (field, _, _), same in sharers.items():
        yield from _duplicates(field, same)


def _duplicates(field: str, pages: list[Page | Listing]) -> Iterator[Problem]:
    (_, first), *others = sorted((source_to_edit(page), page.address) for page in pages)
    for source, address in others:
        yield Problem(source, f"duplicate {field}: {address or '/'} has the same as {first or '/'}")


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
