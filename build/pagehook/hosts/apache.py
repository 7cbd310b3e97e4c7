"""Apache, through .htaccess, so that it works on shared hosting and needs no reload."""

import re
from urllib.parse import unquote

from pagehook.hosts.rules import (
    ASSETS,
    IMMUTABLE,
    RAW_PATH,
    REVALIDATE,
    SECURITY_HEADERS,
    TYPES,
    Host,
    Rule,
    by_need,
    config_file,
    literal_pattern,
)
from pagehook.project.settings import Settings

_RULES = 2500  # Apache reads this file again for every request
_LINE_BYTES = 8000


def _rule(rule: Rule) -> str:
    target = re.sub(r"[%$]", r"\\\g<0>", rule.location)  # or `%1` and `$1` are back-references
    answer = f"{target} [R=301,NE,L]" if rule.location else "- [G]"
    return rf"RewriteRule ^{literal_pattern(rule.address[1:])}/?\z {answer}"


def _htaccess(settings: Settings, rules: list[Rule]) -> str:
    prefix = unquote(settings.prefix)
    written = (line for line in map(_rule, by_need(rules)) if len(line.encode()) < _LINE_BYTES)
    return config_file(
        "Options -Indexes -MultiViews",
        "DirectorySlash Off",  # or a page that is also a folder is redirected to the folder
        "AddDefaultCharset utf-8",
        "<IfModule mod_mime.c>",
        (f'AddType "{kind}" .{extension}' for extension, kind in TYPES.items()),
        "</IfModule>",
        (f"ErrorDocument {status} {settings.prefix}/404.html" for status in (404, 410)),
        "<IfModule mod_headers.c>",
        (f'Header always set {name} "{value}"' for name, value in SECURITY_HEADERS.items()),
        f'Header set Cache-Control "{REVALIDATE}"',
        f'Header set Cache-Control "{IMMUTABLE}" "expr=%{{REQUEST_URI}} =~ m#/{ASSETS}/#"',
        "</IfModule>",
        "RewriteEngine On",
        "RewriteOptions AllowNoSlash",
        f"RewriteBase {prefix}/",
        list(written)[:_RULES],
        r"RewriteRule (^|/)\.(?!well-known/) - [R=404]",
        rf"RewriteCond %{{REQUEST_URI}} ^{literal_pattern(prefix)}/?\z",
        "RewriteRule ^ index.html [END]",
        "RewriteCond %{REQUEST_FILENAME}.html -f",
        "RewriteRule ^(.*[^/])$ $1.html [END]",
        "RewriteCond %{REQUEST_FILENAME}%{PATH_INFO}/index.html -f",
        rf"RewriteCond %{{THE_REQUEST}} ^\S+\s+({RAW_PATH})[?\s]",
        "RewriteRule [^/]$ %1/ [R=301,NE,L]",
        "RewriteCond %{REQUEST_FILENAME}%{PATH_INFO}index.html -f",
        "RewriteRule ^(.+/)$ $1index.html [END]",
        "RewriteCond %{REQUEST_FILENAME}%{PATH_INFO} ^(.+)/$",
        "RewriteCond %1.html -f",
        rf"RewriteCond %{{THE_REQUEST}} ^\S+\s+({RAW_PATH})/[?\s]",
        "RewriteRule /$ %1 [R=301,NE,L]",
        "RewriteCond %{REQUEST_FILENAME} -d",
        "RewriteRule ^ - [R=404]",
    )


HOST = Host({".htaccess": _htaccess})
