"""Caddy. Rules are in a `map`, because its path matcher ignores case and has wildcards."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from pagehook.hosts.rules import (
    ASSETS,
    HOST_CONFIG,
    IMMUTABLE,
    RAW_PATH,
    REVALIDATE,
    SECURITY_HEADERS,
    Host,
    Rule,
    config_file,
    error_folders,
    folder_pattern,
    lines,
    literal_pattern,
)
from pagehook.hosts.spellings import exact_rules, html_patterns, in_turn
from pagehook.project.addresses import SPELLINGS
from pagehook.project.settings import Settings

_RULES = 30_000  # Caddy tries them in turn
_SPECIAL = re.compile(r'["\\{}`$]')  # quotes, placeholders and environment variables


def _entry(settings: Settings, rule: Rule) -> str:
    path = rule.path(settings)
    source = f"~^{literal_pattern(path)}$" if _SPECIAL.search(path) else path
    kind = "gone" if not rule.location else "moved" if rule.keeps_query else "fixed"
    return f'\t\t"{source}" {kind} "{rule.location.replace("$", "%24") or "none"}"'


def _redirects(settings: Settings) -> Iterator[str]:
    """For each spelling, to the page that has another. {path} is decoded, so they use the URI."""
    page = ("page", ".html", ".html" if settings.ending else "{pagehook_html}")
    index = ("index", "/index.html", "/")
    for number, ending in enumerate(SPELLINGS):
        requested = rf"^({RAW_PATH}){literal_pattern(ending)}(\?.*)?$"
        for kind, file, own in in_turn(settings, ending, page, index):
            name = f"{kind}{number}"
            yield f"""\
	@{name} {{
		vars {{pagehook_ending}} "{ending or "none"}"
		vars_regexp {name} {{http.request.orig_uri}} "{requested}"
		not file {{pagehook_own}}
		file {{pagehook_page}}{file}
	}}
	redir @{name} {{http.regexp.{name}.1}}{own}{{http.regexp.{name}.2}} 301"""


def _own_files(settings: Settings) -> str:
    """The file that has a path as its own address, by whether the path matches `html_patterns`."""
    return lines(
        f'\t\t"~(?s)^(?:{pattern})$" "{file}"'
        for pattern, file in (
            (r"(?:\.html)?(/.*)?/|", "${1}/index.html"),
            (r"\.html(/.*)", "${1}"),
            (r".*/index\.html", "/.none"),
            *([] if settings.ending else [(r".*\.html", "/.none")]),
            ("(.*)", "${1}" if settings.ending else "${1}.html"),
        )
    )


def _caddyfile(settings: Settings, rules: list[Rule]) -> str:
    prefix = unquote(settings.prefix)
    entries = lines(_entry(settings, rule) for rule in exact_rules(settings, rules)[:_RULES])
    strip = f'\turi strip_prefix "{prefix}"\n' if prefix else ""
    security = lines(f'\t\t{name} "{value}"' for name, value in SECURITY_HEADERS.items())
    html = lines(f'\t\t"~^{pattern}$" .html' for pattern in html_patterns(settings, rules, _RULES))
    errors = lines(
        f'\t\t\t"~{folder_pattern(settings, folder)}" "{folder}/404.html"'
        for folder in error_folders(rules)
    )
    return config_file(f"""\
@pagehook_site path_regexp "^{literal_pattern(prefix)}(/|$)"
route @pagehook_site {{
	map {{path}} {{pagehook_rule}} {{pagehook_to}} {{
{entries}		default none none
	}}
	@gone vars {{pagehook_rule}} gone
	error @gone 410
	@with_query expression `{{pagehook_rule}} == "moved" && {{query}} != ""`
	redir @with_query {{pagehook_to}}?{{query}} 301
	@moved vars {{pagehook_rule}} moved fixed
	redir @moved {{pagehook_to}} 301
	@hidden {{
		path_regexp "/\\."
		not path_regexp "/\\.well-known/[^.]"
	}}
	error @hidden 404
{strip}	map {{path}} {{pagehook_html}} {{
{html}		default ""
	}}
	map {{path}} {{pagehook_page}} {{pagehook_ending}} {{
		"~(?s)^(.*?)({"|".join(map(literal_pattern, SPELLINGS[1:]))})$" "${{1}}" "${{2}}"
		"~(?s)^(.*)$" "${{1}}" none
	}}
	map {{pagehook_html}}{{path}} {{pagehook_own}} {{
{_own_files(settings)}	}}
{lines(_redirects(settings))}	@not_there {{
		path_regexp "(/|\\.html)$"
		not file {{pagehook_own}}
	}}
	error @not_there 404
	try_files {{pagehook_own}} {{path}}
	header {{
{security}		Cache-Control "{REVALIDATE}"
	}}
	@fingerprinted {{
		path_regexp "/{ASSETS}/"
		file
	}}
	header @fingerprinted Cache-Control "{IMMUTABLE}"
	file_server {{
		disable_canonical_uris
	}}
}}
handle_errors {{
	@pagehook_missing expression `{{http.error.status_code}} in [404, 410]`
	route @pagehook_missing {{
		map {{http.request.orig_uri.path}} {{pagehook_errors}} {{
{errors}			default /404.html
		}}
		rewrite * {{pagehook_errors}}
		file_server
	}}
}}""")


HOST = Host({f"{HOST_CONFIG}Caddyfile": _caddyfile})
