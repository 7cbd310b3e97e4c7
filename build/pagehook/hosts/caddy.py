"""Caddy. Rules are in a `map`, because its path matcher ignores case and has wildcards."""

import re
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
    lines,
    literal_pattern,
    with_slashes,
)
from pagehook.project.settings import Settings

_RULES = 30_000  # Caddy tries them in turn
_SPECIAL = re.compile(r'["\\{}`$]')  # quotes, placeholders and environment variables


def _entry(settings: Settings, rule: Rule) -> str:
    path = rule.path(settings)
    source = f"~^{literal_pattern(path)}$" if _SPECIAL.search(path) else path
    kind = "gone" if not rule.location else "moved" if rule.keeps_query else "fixed"
    return f'\t\t"{source}" {kind} "{rule.location.replace("$", "%24") or "none"}"'


def _caddyfile(settings: Settings, rules: list[Rule]) -> str:
    prefix = unquote(settings.prefix)
    entries = lines(_entry(settings, rule) for rule in with_slashes(rules)[:_RULES])
    strip = f'\turi strip_prefix "{prefix}"\n' if prefix else ""
    security = lines(f'\t\t{name} "{value}"' for name, value in SECURITY_HEADERS.items())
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
{strip}	map {{path}} {{pagehook_page}} {{
		"~(?s)^(/.+)/$" "${{1}}"
		default /.none
	}}
	@page_with_slash {{
		vars_regexp page {{http.request.orig_uri}} "^({RAW_PATH})/(\\?.*)?$"
		file {{pagehook_page}}.html
		not file {{path}}index.html
	}}
	redir @page_with_slash {{http.regexp.page.1}}{{http.regexp.page.2}} 301
	@folder_without_slash {{
		vars_regexp folder {{http.request.orig_uri}} "^({RAW_PATH})(\\?.*)?$"
		path_regexp "^/."
		file {{path}}/index.html
		not file {{path}}.html
	}}
	redir @folder_without_slash {{http.regexp.folder.1}}/{{http.regexp.folder.2}} 301
	@no_index {{
		path_regexp "./$"
		not file {{path}}index.html
	}}
	error @no_index 404
	try_files {{path}}.html {{path}}/index.html {{path}}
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
		rewrite * /404.html
		file_server
	}}
}}""")


HOST = Host({f"{HOST_CONFIG}Caddyfile": _caddyfile})
