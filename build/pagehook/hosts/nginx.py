"""nginx. Rules are exact locations: a `map` ignores case, and needs hash sizes that would clash
with the owner's own.
"""

from urllib.parse import unquote

from pagehook.content.settings import Settings
from pagehook.hosts.rules import (
    HOST_CONFIG,
    IMMUTABLE,
    NOTICE,
    REVALIDATE,
    SECURITY_HEADERS,
    Host,
    Rule,
    assets_path,
    by_need,
    lines,
    literal_pattern,
)

_RULES = 30_000  # each takes nginx a few KB of memory
_WORD_BYTES = 4000  # of a 4,096-byte buffer
_EXACT_BYTES = 255  # older releases count a location's length in one byte


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _location(settings: Settings, rule: Rule) -> str | None:
    path = rule.path(settings)
    is_short = len(path.encode()) <= _EXACT_BYTES
    match = f"= {_quoted(path)}" if is_short else "~ " + _quoted(rf"^{literal_pattern(path)}\z")
    target = rule.location.replace("$", "%24") + "$is_args$args" * rule.keeps_query
    answer = f"301 {_quoted(target)}" if rule.location else "410"
    if max(len(match.encode()), len(answer)) > _WORD_BYTES:
        return None
    return f"location {match} {{ return {answer}; }}"


def _files(match: str, prefix: str, cache: str, tried: str) -> list[str]:
    strip = _quoted(rf"(?s)^{literal_pattern(prefix)}(/.*)\z")
    return [
        f"location {match} {{",
        *[f"    rewrite {strip} $1 break;"] * bool(prefix),
        *(f'    add_header {name} "{value}" always;' for name, value in SECURITY_HEADERS.items()),
        f'    add_header Cache-Control "{cache}";',
        "    charset utf-8;",
        f"    try_files {tried} =404;",
        "}",
    ]


def _server(settings: Settings, rules: list[Rule]) -> str:
    prefix = unquote(settings.prefix)
    hidden = rf"^{literal_pattern(prefix)}(/.*)?/\.(?!well-known/)"
    locations = filter(None, (_location(settings, rule) for rule in by_need(rules)))
    return lines(
        NOTICE,
        "absolute_redirect off;",
        f"error_page 404 410 {_quoted(f'{prefix}/404.html')};",
        list(locations)[:_RULES],
        f"location ~ {_quoted(hidden)} {{ return 404; }}",
        _files(f"= {_quoted(prefix)}", "", REVALIDATE, "/index.html") if prefix else [],
        _files(_quoted(f"{unquote(assets_path(settings))}/"), prefix, IMMUTABLE, "$uri"),
        _files(_quoted(f"{prefix}/"), prefix, REVALIDATE, "$uri.html $uri ${uri}index.html"),
    )


def _http(settings: Settings, rules: list[Rule]) -> str:
    return lines(NOTICE, "# This site needs nothing in the http block; see nginx-server.conf.")


HOST = Host({f"{HOST_CONFIG}nginx-http.conf": _http, f"{HOST_CONFIG}nginx-server.conf": _server})
