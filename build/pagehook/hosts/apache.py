"""Apache, through .htaccess, so that it works on shared hosting and needs no reload."""

import re
from collections.abc import Iterator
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
    error_folders,
    folder_pattern,
    literal_pattern,
)
from pagehook.hosts.spellings import former_endings, html_patterns, in_turn
from pagehook.project.addresses import SPELLINGS
from pagehook.project.settings import Settings

_RULES = 2500  # Apache reads this file again for every request
_LINE_BYTES = 8000


def _rule(settings: Settings, rule: Rule) -> str:
    target = re.sub(r"[%$]", r"\\\g<0>", rule.location)  # or `%1` and `$1` are back-references
    answer = f"{target} [R=301,NE,L]" if rule.location else "- [G]"
    endings = "|".join(map(re.escape, former_endings(settings, rule)))
    return rf"RewriteRule ^{literal_pattern(rule.address[1:])}(?:{endings})\z {answer}"


def _pages(settings: Settings) -> Iterator[str]:
    """Serve the file whose own address this is, or else redirect from the request's own text."""
    file, is_html = "%{REQUEST_FILENAME}%{PATH_INFO}", "RewriteCond %{ENV:PAGEHOOK_HTML} ."
    yield from (f"RewriteCond {file}index.html -f", "RewriteRule ^(.+/)$ $1index.html [END]")
    if settings.ending:
        yield from (f"RewriteCond {file} -f", r"RewriteRule (?<!/index)\.html\z - [END]")
    else:
        yield from ("RewriteCond %{ENV:PAGEHOOK_HTML} !.", f"RewriteCond {file}.html -f")
        yield "RewriteRule ^(.*[^/])$ $1.html [END]"
    yield from (rf"{is_html} [OR]", rf"RewriteCond {file} !\.html\z", f"RewriteCond {file} -f")
    yield "RewriteRule ^ - [END]"
    page = (".html", ".html" if settings.ending else "%{ENV:PAGEHOOK_HTML}")
    index = ("/index.html", "/")
    for ending in reversed(SPELLINGS):
        pattern = re.escape(ending)
        for name, own in in_turn(settings, ending, page, index):
            yield rf"RewriteCond {file} ^(.+){pattern}\z"
            yield f"RewriteCond %1{name} -f"
            yield rf"RewriteCond %{{THE_REQUEST}} ^\S+\s+({RAW_PATH}){pattern}[?\s]"
            yield rf"RewriteRule {pattern}\z %1{own} [R=301,NE,L]"
        if ending:  # or the next spelling would take this one's ending for a part of the name
            yield rf"RewriteRule {pattern}\z - [R=404]"


def _error_pages(settings: Settings, rules: list[Rule]) -> Iterator[str]:
    def documents(folder: str) -> list[str]:
        page = settings.href(f"{folder}/404.html")
        return [f"ErrorDocument {status} {page}" for status in (404, 410)]

    yield from documents("")
    for folder in reversed(error_folders(rules)):
        yield f'<If "%{{REQUEST_URI}} =~ m#{folder_pattern(settings, folder)}#">'
        yield from (*documents(folder), "</If>")


def _htaccess(settings: Settings, rules: list[Rule]) -> str:
    prefix = unquote(settings.prefix)
    mount = literal_pattern(prefix)
    # `/a.html` goes before `/a`, which matches that too.
    former = sorted(by_need(rules)[:_RULES], key=lambda rule: not rule.address.endswith(".html"))
    written = (_rule(settings, rule) for rule in former)
    home = re.sub(r"[%$]", r"\\\g<0>", settings.href(""))
    return config_file(
        "Options -Indexes -MultiViews",
        "DirectorySlash Off",  # or a page that is also a folder is redirected to the folder
        "AddDefaultCharset utf-8",
        "<IfModule mod_mime.c>",
        (f'AddType "{kind}" .{extension}' for extension, kind in TYPES.items()),
        "</IfModule>",
        _error_pages(settings, rules),
        "<IfModule mod_headers.c>",
        (f'Header always set {name} "{value}"' for name, value in SECURITY_HEADERS.items()),
        f'Header set Cache-Control "{REVALIDATE}"',
        f'Header set Cache-Control "{IMMUTABLE}" "expr=%{{REQUEST_URI}} =~ m#/{ASSETS}/#"',
        "</IfModule>",
        "RewriteEngine On",
        "RewriteOptions AllowNoSlash",
        f"RewriteBase {prefix}/",
        (line for line in written if len(line.encode()) < _LINE_BYTES),
        r"RewriteRule (^|/)\.(?!well-known/) - [R=404]",
        rf"RewriteCond %{{REQUEST_URI}} ^{mount}(/index\.html){'?' if settings.ending else ''}\z",
        f"RewriteRule ^ {home} [R=301,NE,L]",
        rf"RewriteCond %{{REQUEST_URI}} ^{mount}/?\z",
        "RewriteRule ^ index.html [END]",
        (
            rf"RewriteCond %{{REQUEST_URI}} ^{mount}{pattern}\z"
            "\nRewriteRule ^ - [E=PAGEHOOK_HTML:.html]"
            for pattern in html_patterns(settings, rules, _RULES)
        ),
        _pages(settings),
        "RewriteCond %{REQUEST_FILENAME} -d",
        "RewriteRule ^ - [R=404]",
    )


HOST = Host({".htaccess": _htaccess})
