"""nginx. Rules are exact locations: a `map` ignores case, and needs hash sizes that would clash
with the owner's own.
"""

from urllib.parse import unquote

from pagehook.hosts.rules import (
    HOST_CONFIG,
    IMMUTABLE,
    RAW_PATH,
    REVALIDATE,
    SECURITY_HEADERS,
    TYPES,
    Host,
    Rule,
    assets_path,
    config_file,
    literal_pattern,
    with_slashes,
)
from pagehook.project.settings import Settings

_RULES = 30_000  # each takes nginx a few KB of memory
_WORD_BYTES = 4000  # of a 4,096-byte buffer
_EXACT_BYTES = 255  # older releases count a location's length in one byte


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _location(settings: Settings, rule: Rule) -> str | None:
    path = rule.path(settings)
    is_short = len(path.encode()) <= _EXACT_BYTES
    match = f"= {_quoted(path)}" if is_short else "~ " + _quoted(rf"^{literal_pattern(path)}\z")
    target = rule.location.replace("$", "%24") + ("$is_args$args" if rule.keeps_query else "")
    answer = f"301 {_quoted(target)}" if rule.location else "410"
    if max(len(match.encode()), len(answer)) > _WORD_BYTES:
        return None
    return f"location {match} {{ return {answer}; }}"


def _block(match: str, *body: str) -> list[str]:
    return [f"location {match} {{", *(f"    {line}" for line in body), "}"]


def _if_requested(ending: str) -> str:
    """$uri is decoded, so a redirect is made from the request's own text."""
    pattern = rf"^(?<pagehook_path>{RAW_PATH}){ending}(?:\?|\z)"
    return f"if ($request_uri !~ {_quoted(pattern)}) {{ return 404; }}"


def _files(prefix: str, cache: str, patterns: list[str]) -> list[str]:
    """The inside of a location that serves the output."""
    mount = literal_pattern(prefix)
    strip = ["rewrite " + _quoted(rf"(?s)^{mount}(/.*)\z") + " $1 break;"] if prefix else []
    serve = [*strip, "try_files $uri.html $uri @pagehook_folder;"]
    types = " ".join(f'"{kind}" {extension};' for extension, kind in TYPES.items())
    index = _quoted(f"{prefix}$pagehook_page/index.html")
    hidden = _quoted(rf"^{mount}(/.*)?/\.(?!well-known/)")
    return [
        *(f'add_header {name} "{value}" always;' for name, value in SECURITY_HEADERS.items()),
        f'add_header Cache-Control "{cache}";',
        "charset utf-8;",
        *patterns,
        f"location ~ {hidden} {{ return 404; }}",
        *_block(
            "~ " + _quoted(rf"(?s)^{mount}(?<pagehook_page>.*)/\z"),
            f"if (-f $document_root$pagehook_page/index.html) {{ rewrite ^ {index} last; }}",
            "if (!-f $document_root$pagehook_page.html) { return 404; }",
            _if_requested("/"),
            "return 301 $pagehook_path$is_args$args;",
        ),
        # `types` replaces the owner's list, which must still apply to every other extension.
        *_block("~* " + _quoted(rf"\.({'|'.join(TYPES)})\z"), f"types {{ {types} }}", *serve),
        *serve,
    ]


def _server(settings: Settings, rules: list[Rule]) -> str:
    prefix = unquote(settings.prefix)
    written = (_location(settings, rule) for rule in with_slashes(rules))
    locations = list(filter(None, written))[:_RULES]
    # Patterns inside a location are tried before those outside it.
    patterns = [line for line in locations if line.startswith("location ~")]
    home = _block(f"= {_quoted(prefix)}", f"rewrite ^ {_quoted(f'{prefix}/index.html')} last;")
    return config_file(
        "absolute_redirect off;",
        f"error_page 404 410 {_quoted(f'{prefix}/404.html')};",
        (line for line in locations if line.startswith("location =")),
        home if prefix else [],
        _block(_quoted(f"{unquote(assets_path(settings))}/"), *_files(prefix, IMMUTABLE, [])),
        _block(_quoted(f"{prefix}/"), *_files(prefix, REVALIDATE, patterns)),
        _block(
            "@pagehook_folder",
            "if (!-f $document_root$uri/index.html) { return 404; }",
            _if_requested(""),
            "return 301 $pagehook_path/$is_args$args;",
        ),
    )


def _http(settings: Settings, rules: list[Rule]) -> str:
    return config_file("# This site needs nothing in the http block; see nginx-server.conf.")


HOST = Host({f"{HOST_CONFIG}nginx-http.conf": _http, f"{HOST_CONFIG}nginx-server.conf": _server})
