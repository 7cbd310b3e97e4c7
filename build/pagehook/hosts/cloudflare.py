"""Cloudflare Pages and Workers static assets. They have no 410, so a withdrawn page is a 404."""

from collections.abc import Iterable

from pagehook.content.settings import Settings
from pagehook.hosts.redirects_file import headers, literal_location, mount, source_of
from pagehook.hosts.rules import NOTICE, Host, Limit, Rule, by_need, lines

_RULES = 1999  # of 2,000; a sub-path needs one
_LINE_CHARACTERS = 1000
_FREE_FILES, _PAID_FILES = 20_000, 100_000


def _redirects(settings: Settings, rules: list[Rule]) -> str:
    candidates = (
        f"{source} {literal_location(rule)} 301"
        for rule in by_need(rules)
        if rule.location.startswith(("/", "https://")) and (source := source_of(settings, rule))
    )
    fitting = [line for line in candidates if len(line) <= _LINE_CHARACTERS]
    return lines(NOTICE, fitting[:_RULES], mount(settings))


def _too_many(files: Iterable[str], count: int) -> str:
    if count > _PAID_FILES:
        return (
            f"has {count:,} files, and Cloudflare takes {_PAID_FILES:,} at most; "
            "turn search off, or deploy to R2 or S3 instead"
        )
    return (
        f"has {count:,} files, and Cloudflare's free plan takes {_FREE_FILES:,}; on a paid "
        "plan set PAGES_WRANGLER_MAJOR_VERSION=4, or else turn search off or deploy to R2 or S3"
    )


HOST = Host({"_redirects": _redirects, "_headers": headers}, Limit(_FREE_FILES, _too_many))
