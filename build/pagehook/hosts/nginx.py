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
    error_folders,
    folder_pattern,
    literal_pattern,
)
from pagehook.hosts.spellings import exact_rules, html_patterns, in_turn
from pagehook.project.addresses import SPELLINGS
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


def _if(condition: str, *actions: str) -> str:
    return f"if ({condition}) {{ {' '.join(f'{action};' for action in actions)} }}"


def _pages(settings: Settings, ending: str) -> list[str]:
    """The inside of the location for one spelling: serve the page if it is its own, or redirect."""
    page, index = "$pagehook_page.html", "$pagehook_page/index.html"
    has_page, has_index = (f"-f $document_root{file}" for file in (page, index))
    if ending == "/":
        serve = [_if(has_index, f"rewrite ^ {index} break")]
    elif ending:
        is_own = ending == ".html" and settings.ending
        serve = [
            'set $pagehook_file "";',
            _if("$pagehook_html", f"set $pagehook_file $pagehook_page{ending}"),
            _if("-f $document_root$pagehook_file", "rewrite ^ $pagehook_file break"),
        ]
        serve = [_if(has_page, f"rewrite ^ {page} break")] if is_own else serve
    else:
        serve = [_if("-f $document_root$pagehook_page", "rewrite ^ $pagehook_page break")]
        if not settings.ending:
            serve[:0] = [
                f"set $pagehook_file {page};",
                _if("$pagehook_html", 'set $pagehook_file ""'),
                _if("-f $document_root$pagehook_file", "rewrite ^ $pagehook_file break"),
            ]
    own = ".html" if settings.ending else "$pagehook_html"
    redirects = [
        _if(has_page, f"return 301 $pagehook_path{own}$is_args$args"),
        _if(has_index, "return 301 $pagehook_path/$is_args$args"),
    ]
    # $uri is decoded, so a redirect is made from the request's own text.
    requested = rf"^(?<pagehook_path>{RAW_PATH}){literal_pattern(ending)}(?:\?|\z)"
    return [
        *serve,
        _if(f"$request_uri !~ {_quoted(requested)}", "return 404"),
        *in_turn(settings, ending, *redirects),
        "return 404;",
    ]


def _files(settings: Settings, cache: str, patterns: list[str]) -> list[str]:
    """The inside of a location that serves the output."""
    mount = literal_pattern(unquote(settings.prefix))
    types = " ".join(f'"{kind}" {extension};' for extension, kind in TYPES.items())
    hidden = _quoted(rf"^{mount}(/.*)?/\.(?!well-known/)")

    def spelling(ending: str, pattern: str, *first: str) -> list[str]:
        match = rf"(?s)^{mount}(?<pagehook_page>{pattern}){literal_pattern(ending)}\z"
        return _block(f"~ {_quoted(match)}", *first, *_pages(settings, ending))

    return [
        *(f'add_header {name} "{value}" always;' for name, value in SECURITY_HEADERS.items()),
        f'add_header Cache-Control "{cache}";',
        "charset utf-8;",
        *patterns,
        f"location ~ {hidden} {{ return 404; }}",
        *(line for ending in reversed(SPELLINGS[1:]) for line in spelling(ending, ".*")),
        # `types` replaces the owner's list, which must still apply to every other extension.
        *spelling("", rf".*\.(?i:{'|'.join(TYPES)})", f"types {{ {types} }}"),
        # Not in a pattern of its own, which would hide those of the owner's locations.
        _if("$uri ~ " + _quoted(rf"(?s)^{mount}(?<pagehook_page>.*)")),
        *_pages(settings, ""),
    ]


def _server(settings: Settings, rules: list[Rule]) -> str:
    prefix = unquote(settings.prefix)
    written = (_location(settings, rule) for rule in exact_rules(settings, rules))
    locations = list(filter(None, written))[:_RULES]
    # Patterns inside a location are tried before those outside it.
    patterns = [line for line in locations if line.startswith("location ~")]
    mount = literal_pattern(prefix)
    home = _block(f"= {_quoted(prefix)}", f"rewrite ^ {_quoted(f'{prefix}/')} last;")
    return config_file(
        "absolute_redirect off;",
        f"set $pagehook_errors {_quoted(prefix)};",
        (
            _if(
                f"$uri ~ {_quoted(folder_pattern(settings, folder))}",
                f"set $pagehook_errors {_quoted(prefix + folder)}",
            )
            for folder in reversed(error_folders(rules))
        ),
        "error_page 404 410 $pagehook_errors/404.html;",
        'set $pagehook_html "";',
        (
            _if("$uri ~ " + _quoted(rf"^{mount}{pattern}\z"), "set $pagehook_html .html")
            for pattern in html_patterns(settings, rules, _RULES)
        ),
        (line for line in locations if line.startswith("location =")),
        home if prefix and not settings.ending else [],
        _block(_quoted(f"{unquote(assets_path(settings))}/"), *_files(settings, IMMUTABLE, [])),
        _block(_quoted(f"{prefix}/"), *_files(settings, REVALIDATE, patterns)),
    )


def _http(settings: Settings, rules: list[Rule]) -> str:
    return config_file("# This site needs nothing in the http block; see nginx-server.conf.")


HOST = Host({f"{HOST_CONFIG}nginx-http.conf": _http, f"{HOST_CONFIG}nginx-server.conf": _server})
