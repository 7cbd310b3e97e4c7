"""Vercel. Its redirects cannot answer 410, so a withdrawn page is a 404."""

import re
from collections.abc import Iterable

from pagehook.hosts.redirects_file import literal_location
from pagehook.hosts.rules import (
    ASSETS,
    IMMUTABLE,
    SECURITY_HEADERS,
    Host,
    Limit,
    Rule,
    assets_path,
    by_need,
    config_file,
    error_folders,
    literal_pattern,
)
from pagehook.hosts.spellings import PROOF_PATTERN, former_endings, home_rules
from pagehook.project.addresses import SPELLINGS, encoded, stem_of
from pagehook.project.documents import Document, encode_document
from pagehook.project.settings import Settings

_RULES = 2000  # of 2,048 routes, some of which go to clean URLs and headers
_CHARACTERS = 4096
_UPLOADED_FILES = 15_000
# What the CLI leaves out in any letter case, apart from hidden files.
_SKIPPED = ("node_modules", "venv", "CVS", "__pycache__", "npm-debug.log", "config.gypi")
# For each spelling, the other file that its page may be in.
_OTHER_FILES = (
    (r"(.+){.html}", "/index.html"),
    ("(.+)/", ".html"),
    (r"((?!.*(?:\.html|/)$).+)", ".html"),
)


def _literal(path: str) -> str:
    """A source is a path-to-regexp pattern."""
    return re.sub(r"[:*?+(){}]", r"\\\g<0>", path)


def _destination(rule: Rule) -> str:
    """That is a pattern too, and one stray bracket would fail the whole deployment."""
    path, mark, query = literal_location(rule).partition("?")
    location = path.replace("+", "%2B") + mark + query.replace("+", "%20")
    return re.sub(r"[$()*]", lambda char: f"%{ord(char[0]):X}", location)


def _redirect(source: str, destination: str) -> Document:
    return {"source": source, "destination": destination, "statusCode": 301}


def _former(settings: Settings, rule: Rule) -> Document:
    endings = former_endings(settings, rule)
    choice = "|".join(re.escape(ending) for ending in endings if ending)
    source = _literal(settings.href(rule.address))
    if choice:
        source += f"{{({choice})}}?" if "" in endings else f"{{({choice})}}"
    return _redirect(source, _destination(rule))


def _spellings(settings: Settings, rules: list[Rule]) -> list[Document]:
    """In place of `trailingSlash`, which comes before our rules and spares no page."""
    mount = _literal(settings.prefix)
    others = home_rules(settings) + [rule for rule in rules if rule.kind == "spelling"]
    redirects = [
        _redirect(mount + _literal(encoded(rule.address)), _destination(rule))
        for rule in others[: _RULES // 2]
    ]
    owns = [rule.address for rule in rules if rule.kind == "own"]
    for ending in SPELLINGS:
        hrefs = (settings.href(own) for own in owns if own.removeprefix(stem_of(own)) == ending)
        spared = [literal_pattern(href.removeprefix(f"{settings.prefix}/")) for href in hrefs]
        spared += {"": [r".*\.[^/]*", ".*/"], ".html": [r".*/index\.html", PROOF_PATTERN[1:]]}.get(
            ending, []
        )
        unless = f"(?!(?:{'|'.join(spared)})$)" if spared else ""
        # With too many to spare, every page answers in this spelling as well.
        if ending != settings.ending and len(unless) <= _CHARACTERS // 2:
            source = rf"{mount}/:path({unless}[^/\\].*){{{ending}}}".removesuffix("{}")
            redirects.append(_redirect(source, f"{mount}/:path{settings.ending}"))
    return redirects


def _rewrites(settings: Settings, rules: list[Rule], has_clean_urls: bool) -> list[Document]:
    """They apply to a path that is no file, and each in turn until one is."""
    mount = _literal(settings.prefix)
    pairs = [(mount, "/"), (f"{mount}/:path(.*)", "/:path")] if mount else []
    if not has_clean_urls:
        pairs += [
            (f"{start}/:path{source}", f"/:path{file}")
            for source, file in _OTHER_FILES
            for start in dict.fromkeys((mount, ""))
        ]
    errors: list[Document] = [
        {
            "source": f"{start}{_literal(folder)}/(.*)",
            "destination": f"{folder}/404{'' if has_clean_urls else '.html'}",
            "statusCode": 404,
        }
        for folder in map(encoded, error_folders(rules))
        for start in dict.fromkeys((mount, ""))
    ]
    return [*({"source": source, "destination": file} for source, file in pairs), *errors]


def _config(settings: Settings, rules: list[Rule]) -> str:
    former = [rule for rule in by_need(rules) if rule.location]
    spellings = _spellings(settings, rules)
    # `/a.html` goes before `/a`, which matches that too.
    former = sorted(
        former[: _RULES - len(spellings)], key=lambda r: not r.address.endswith(".html")
    )
    redirects = [
        redirect
        for redirect in (_former(settings, rule) for rule in former)
        if max(len(redirect["source"]), len(redirect["destination"])) <= _CHARACTERS
    ]
    # Clean URLs come before every rule, and take `.html` off every path.
    has_clean_urls = not (settings.ending or any(r.address.endswith(".html") for r in rules))
    by_source = {
        "/(.*)": SECURITY_HEADERS,
        f"{_literal(assets_path(settings))}/(.*)": {"Cache-Control": IMMUTABLE},
    }
    config: Document = {
        "outputDirectory": ".",  # or a folder named public would become the whole site
        "cleanUrls": has_clean_urls,
        "redirects": redirects + spellings,
        "headers": [
            {"source": source, "headers": [{"key": k, "value": v} for k, v in headers.items()]}
            for source, headers in by_source.items()
        ],
    }
    if rewrites := _rewrites(settings, rules, has_clean_urls):
        config["rewrites"] = rewrites
    return encode_document(config).decode()


def _ignore(settings: Settings, rules: list[Rule]) -> str:
    return config_file(f"!{name}" for name in _SKIPPED)


def _too_many(files: Iterable[str], count: int) -> str:
    return (
        f"has {count:,} files, and Vercel's CLI uploads {_UPLOADED_FILES:,} at most; "
        "deploy with `vercel deploy --archive=tgz`"
    )


def _wrote(config: Document) -> bool:
    keys = config.keys() - {"rewrites", "trailingSlash", "outputDirectory"}
    signs = (f"/{ASSETS}/(.*)", *SECURITY_HEADERS)
    has_signs = all(sign in str(config.get("headers")) for sign in signs)
    return has_signs and keys == {"cleanUrls", "redirects", "headers"}


HOST = Host(
    {"vercel.json": _config, ".vercelignore": _ignore},
    Limit(_UPLOADED_FILES, _too_many),
    wrote_json=_wrote,
)
