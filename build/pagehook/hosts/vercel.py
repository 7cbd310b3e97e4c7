"""Vercel. Its redirects cannot answer 410, so a withdrawn page is a 404."""

import re
from collections.abc import Iterable

from pagehook.content.documents import Document, encode_document
from pagehook.content.settings import Settings
from pagehook.hosts.redirects_file import literal_location
from pagehook.hosts.rules import (
    IMMUTABLE,
    SECURITY_HEADERS,
    Host,
    Limit,
    Rule,
    assets_path,
    by_need,
)

_RULES = 2000  # of 2,048 routes, some of which go to clean URLs and headers
_CHARACTERS = 4096
_UPLOADED_FILES = 15_000


def _literal(path: str) -> str:
    """A source is a path-to-regexp pattern."""
    return re.sub(r"[:*?+(){}]", r"\\\g<0>", path)


def _destination(rule: Rule) -> str:
    """That is a pattern too, and one stray bracket would fail the whole deployment."""
    path, mark, query = literal_location(rule).partition("?")
    location = path.replace("+", "%2B") + mark + query.replace("+", "%20")
    return re.sub(r"[$()*]", lambda char: f"%{ord(char[0]):X}", location)


def _config(settings: Settings, rules: list[Rule]) -> str:
    pairs = (
        (_literal(settings.href(rule.address)), _destination(rule))
        for rule in by_need(rules)
        if rule.location
    )
    redirects = [
        {"source": source, "destination": destination, "statusCode": 301}
        for source, destination in pairs
        if max(len(source), len(destination)) <= _CHARACTERS
    ]
    by_source = {
        "/(.*)": SECURITY_HEADERS,
        f"{_literal(assets_path(settings))}/(.*)": {"Cache-Control": IMMUTABLE},
    }
    config: Document = {
        "cleanUrls": True,
        "trailingSlash": False,
        "redirects": redirects[:_RULES],
        "headers": [
            {"source": source, "headers": [{"key": k, "value": v} for k, v in headers.items()]}
            for source, headers in by_source.items()
        ],
    }
    if prefix := _literal(settings.prefix):
        config["rewrites"] = [
            {"source": prefix, "destination": "/"},
            {"source": f"{prefix}/:path+", "destination": "/:path+"},
        ]
    return encode_document(config).decode()


def _too_many(files: Iterable[str], count: int) -> str:
    return (
        f"has {count:,} files, and Vercel's CLI uploads {_UPLOADED_FILES:,} at most; "
        "deploy with `vercel deploy --archive=tgz`"
    )


HOST = Host({"vercel.json": _config}, Limit(_UPLOADED_FILES, _too_many))
