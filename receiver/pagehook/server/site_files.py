"""Serving the output as a CDN would: clean URLs, real redirects, and nothing else on the disk."""

import sqlite3
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate
from stat import S_ISREG
from typing import TypeVar
from urllib.parse import unquote

import msgspec
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import FileResponse, RedirectResponse, Response
from starlette.staticfiles import StaticFiles

from pagehook.hosts import host_of, is_public
from pagehook.hosts.rules import SECURITY_HEADERS, cache_control, can_stub, content_type
from pagehook.hosts.spellings import in_turn
from pagehook.project.addresses import (
    address_of_exact_file,
    bare,
    encoded_url,
    is_under,
    page_file,
    page_files,
    served_at,
    stem_of,
)
from pagehook.project.current_settings import CurrentSettings
from pagehook.project.folders import Folders
from pagehook.project.limits import PATH_SEGMENTS
from pagehook.project.problems import SetupError
from pagehook.project.settings import Settings
from pagehook.site.built import BuiltSite
from pagehook.site.plan.claims import Claim, Page, RedirectRule, Stub, file_key
from pagehook.site.plan.former import is_page

T = TypeVar("T")

_READ_AT_ONCE = 512 * 1024  # up to here, a thread would cost more than the read
_DEEPEST = PATH_SEGMENTS + 2  # with a language's folder


class SiteFiles:
    def __init__(
        self,
        folders: Folders,
        settings: CurrentSettings,
        decorate: Callable[[bytes, str], bytes] | None = None,
        published: "SiteFiles | None" = None,
    ) -> None:
        """`decorate` gets a page and its notice. A preview shows `published` foreign files too."""
        self._published = published
        self._folders = folders
        self._settings = settings
        self._decorate = decorate
        self._built = BuiltSite(folders)
        self._static = lru_cache(1)(self._static_files)

    async def respond(self, request: Request) -> Response:
        settings = self._settings.get()
        path = unicodedata.normalize("NFC", request.scope["path"])
        prefix = unquote(settings.prefix)
        if not is_under(path, prefix):
            if path == "/":
                return RedirectResponse(settings.href(""), 302)
            return self._error(settings, 404)
        given = path.removeprefix(prefix)
        if "//" in given:
            return self._error(settings, 404, given)
        query = encoded_url(request.scope["query_string"].decode("latin-1"))
        if rule := self._rule(settings, given):
            return (
                _moved(rule.location, query) if rule.location else self._error(settings, 410, given)
            )
        elsewhere = None
        for file, addresses in self._places(settings, given):
            if response := self._file(settings, file, request.headers):
                if not addresses:
                    return elsewhere or response
                if given in (served_at(address, settings.host) for address in addresses):
                    return response
                elsewhere = elsewhere or _moved(settings.href(addresses[0]), query)
        return elsewhere or self._error(settings, 404, given)

    def _places(self, settings: Settings, given: str) -> Iterator[tuple[str, list[str]]]:
        """The files that a path may stand for, and the addresses of each; a stub has none."""
        stem = stem_of(given)
        if not stem:  # in the plain style, a proxy may add the slash to a sub-path
            yield page_file(""), ["/"] if settings.ending else ["", "/"]
            return
        stubs = []
        files = in_turn(settings, given[len(stem) :], *page_files(stem))
        for file in files if stem == bare(stem) else ():
            claim, named = self._winner(file_key(file)), f"/{file}"
            if isinstance(claim, Stub):
                stubs.append(file)
            elif claim and is_page(claim):
                yield file, [claim.address]
            elif claim and not named.endswith("/index.html"):
                yield file, [named]
            else:  # also what the last build knows nothing of
                yield file, [address_of_exact_file(file), named]
        if given == stem:
            yield given[1:], [given]
        yield from ((file, []) for file in stubs)

    def _rule(self, settings: Settings, given: str) -> RedirectRule | None:
        stem = stem_of(given)
        names = [given.removesuffix("/"), *([stem] if can_stub(stem) else [])]
        for name in dict.fromkeys(names):
            rule = self._winner(RedirectRule.key_of(name))
            if isinstance(rule, RedirectRule) and rule.location != settings.href(given):
                return rule
        return None

    def _winner(self, key: str) -> Claim | None:
        return self._look_up(self._built.winner, key)

    def _look_up(self, find: Callable[[str], T], key: str) -> T | None:
        # Without the cache, the pages are still served and the stub pages still redirect.
        with suppress(sqlite3.Error, OSError, UnicodeError, msgspec.DecodeError):
            if self._built.database.path.exists():
                self._built.database.follow()
                return find(key)
        return None

    def _error(self, settings: Settings, status: int, path: str = "") -> Response:
        """The nearest 404 page at or above a path, which is that of its language."""
        folders = [*accumulate(f"{name}/" for name in stem_of(path).split("/")[1:_DEEPEST])]
        pages = (self._file(settings, f"{f}404.html", Headers()) for f in (*folders[::-1], ""))
        response = next(filter(None, pages), None) or self._html(b"Not found\n", {})
        response.status_code = status
        return response

    def _static_files(self, output: str) -> StaticFiles:
        return StaticFiles(directory=self._folders.destination(output, "output"), check_dir=False)

    def _file(self, settings: Settings, file: str, asked: Headers) -> Response | None:
        response = self._read(settings, file, asked)
        if response is None and self._published:
            return self._published.foreign_file(settings, file, asked)
        return response

    def foreign_file(self, settings: Settings, file: str, asked: Headers) -> Response | None:
        """One that no build wrote."""
        is_ours = self._look_up(self._built.ledger.has_file, file_key(file))
        return None if is_ours else self._read(settings, file, asked)

    def _read(self, settings: Settings, file: str, asked: Headers) -> Response | None:
        if not is_public(file):
            return None
        is_html = file.endswith(".html")
        with suppress(OSError, ValueError, SetupError):
            static = self._static(settings.output)
            path, stat = static.lookup_path(host_of(settings).stored(file))
            if stat is None or not S_ISREG(stat.st_mode):
                return None
            headers = SECURITY_HEADERS | {"Cache-Control": cache_control(file)}
            # Starlette's own tag would not tell apart two builds within one tick of the clock.
            headers["ETag"] = f'"{stat.st_mtime_ns:x}-{stat.st_size:x}-{stat.st_ino:x}"'
            if static.is_not_modified(Headers(headers), asked) and not self._decorate:
                return Response(status_code=304, headers=headers)
            if not is_html and (stat.st_size > _READ_AT_ONCE or "range" in asked):
                return FileResponse(path, headers=headers, media_type=content_type(file))
            with open(path, "rb") as opened:
                data = opened.read()
            if is_html:
                return self._html(data, headers, file)
            return Response(data, headers=headers, media_type=content_type(file))
        return None

    def _html(self, data: bytes, headers: dict[str, str], file: str = "") -> Response:
        if self._decorate:
            page = self._winner(file_key(file))
            data = self._decorate(data, page.notice if isinstance(page, Page) else "")
        return Response(data, headers=headers, media_type="text/html")


def _moved(location: str, query: str) -> Response:
    target, mark, fragment = location.partition("#")
    if query and "?" not in target:
        target += f"?{query}"
    return Response(status_code=301, headers={"Location": target + mark + fragment})
