"""Netlify. A file would hide a rule, so each rule is forced past its stub page."""

from collections import Counter
from collections.abc import Iterable

from pagehook.content.settings import Settings
from pagehook.hosts.redirects_file import headers, literal_location, mount, source_of
from pagehook.hosts.rules import NOTICE, Host, Limit, Rule, by_need, lines

_RULES = 10_000  # Netlify has no fixed cap, but advises against more
_FILES_PER_FOLDER = 54_000


def _redirects(settings: Settings, rules: list[Rule]) -> str:
    written = [
        f"{source} {literal_location(rule)} 301!" if rule.location else f"{source} /404.html 410!"
        for rule in by_need(rules)
        # Netlify sends mixed case to lower case, so a rule between the two would loop.
        if not rule.shadowed and (source := source_of(settings, rule))
    ]
    return lines(NOTICE, written[:_RULES], mount(settings))


def _too_many(files: Iterable[str], count: int) -> str:
    [(folder, most)] = Counter(file.rpartition("/")[0] for file in files).most_common(1)
    if most <= _FILES_PER_FOLDER:
        return ""
    return (
        f"has {most:,} files in {folder}/, and Netlify takes {_FILES_PER_FOLDER:,} per folder; "
        "spread the articles over more content types, turn search off, or deploy to S3"
    )


HOST = Host({"_redirects": _redirects, "_headers": headers}, Limit(_FILES_PER_FOLDER, _too_many))
