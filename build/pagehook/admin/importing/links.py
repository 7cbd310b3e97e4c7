"""Links. The old site's started from a page's address, and ours start from its file."""

import posixpath
import re
from urllib.parse import unquote

from pagehook.admin.importing.code import CodeMap, outside_code
from pagehook.admin.importing.old_site import OldPage, OldSite, link_to
from pagehook.project.addresses import bare, is_relative, is_under, split_link

_LINK = re.compile(
    r"""(?P<markdown>\]\(\s*+|^[ ]{0,3}\[(?!\^)[^\]\n]{1,999}+\]:[ \t]*+)
        (?:<(?P<angled>[^<>\n]++)>|(?P<bare>(?:[^\s()<]|\([^\s()]*+\))++))
    | (?P<html>\s(?:href|src|poster|link|image|url)=["'])(?P<quoted>[^"'<>\n]++)(?=["'])
    | (?<=[\s=])(?P<argument>"[^"<>\n]{1,999}\.\w{2,5}(?=")|(?<==)/[^\s"<>]++)""",
    re.MULTILINE | re.VERBOSE,
)
_MARKDOWN_FILE = re.compile(r"(?i)\.(?:md|markdown)$")


class OldLinks:
    def __init__(self, old: OldSite, prefix: str) -> None:
        """`prefix` is what the old site's addresses start with on the new host."""
        self._old = old
        self.prefix = prefix
        self._pages = {bare(page.address).lower() for page in old.pages}
        self._by_file = {file: address for address, file in (old.spare_files | old.files).items()}
        self._by_file |= {page.file: page.address for page in old.pages}
        self.used_spares: dict[str, str] = {}  # files that only a link publishes, by address
        self._by_name = {(page.lang, page.name): page.address for page in old.pages}

    def mended(self, page: OldPage, beside: dict[str, str]) -> str:
        text = page.body

        def mend(found: re.Match[str]) -> str:
            argument = (found["argument"] or "").lstrip('"')
            link = found["angled"] or found["bare"] or found["quoted"] or argument
            # What a shortcode does with its arguments is unknown, so those change only if found.
            before = text[max(0, found.start() - 500) : found.start()]
            is_argument = before.rfind("{{<") > before.rfind(">}}")
            if (found["markdown"] and page.markup == "html") or (argument and not is_argument):
                return found[0]
            new = self._mended(page, link, beside, must_exist=is_argument)
            return found[0][: found[0].rindex(link)] + new + ">" * bool(found["angled"])

        return outside_code(_LINK, mend, text, is_html=page.markup == "html")

    def linked_files(self, page: OldPage) -> set[str]:
        """Those beside it that Markdown's own links name, and which a build therefore publishes."""
        code = CodeMap(page.body)
        links = _LINK.finditer(page.body) if page.resources and page.markup == "md" else ()
        return {
            posixpath.normpath(unquote(split_link(found["angled"] or found["bare"]).path))
            for found in links
            if found[0].startswith("](") and not code.holds(found.start())
        }

    def file_of(self, page: OldPage, link: str) -> str:
        """The old site's file that a link in front matter names; "" if there is none."""
        path = unquote(split_link(link).path)
        files = self._old.files
        if path in page.resources or "//" in link:
            return page.resources.get(link, "")
        found = (files.get(a) or self._old.spare_files.get(a) for a in self._meanings(page, path))
        return next(filter(None, found), "")

    def address_of(self, file: str) -> str:
        return self._by_file[file]

    def _from_file(self, page: OldPage, path: str) -> str | None:
        return self._by_file.get(posixpath.normpath(posixpath.join(page.file, "..", path)))

    def _meanings(self, page: OldPage, path: str) -> list[str]:
        """The addresses that a path may stand for, starting with what a browser made of it."""
        old = self._old
        if path.startswith("/"):
            is_below = is_under(path, old.prefix)
            return [path.removeprefix(old.prefix) or "/", path] if is_below else [path]
        folder = page.address.rpartition("/")[0]
        joined = posixpath.normpath(f"{folder}/{path}")
        joined += "/" * (re.search(r"(?:^|/)\.{0,2}$", path) is not None and joined != "/")
        from_file = self._from_file(page, path)
        return [joined, *filter(None, [from_file]), posixpath.normpath(f"/{path}")]

    def _mended(self, page: OldPage, link: str, beside: dict[str, str], *, must_exist: bool) -> str:
        old = self._old
        _, written, suffix = split_link(link)
        if "{{" in link or not (is_relative(link) or re.match("/(?!/)", link)):
            return link
        path = unquote(written)
        name = posixpath.normpath(path)
        if name in beside and page.resources.get(name, beside[name]) == beside[name]:
            return link
        meanings = self._meanings(page, path)
        if _MARKDOWN_FILE.search(path):
            stem = _MARKDOWN_FILE.sub("", posixpath.join(f"/{posixpath.dirname(page.name)}", path))
            found = self._by_name.get((page.lang, posixpath.normpath(stem)[1:]))
            meanings[:0] = filter(None, [found, self._from_file(page, path)])
        address = next(filter(self._exists, meanings), None)
        if address in old.spare_files and address not in old.files and page.is_public:
            self.used_spares[address] = old.spare_files[address]
        if address is None:
            if must_exist or (path[0] == "/" and not is_under(path, old.prefix)):
                return link
            address = meanings[0]
        return link if self.prefix + address == path else link_to(self.prefix + address) + suffix

    def _exists(self, address: str) -> bool:
        old = self._old
        return (
            address in old.files
            or address in old.spare_files
            or bare(address).lower() in self._pages
        )
