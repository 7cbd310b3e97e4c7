"""Layouts are the old theme's, but some pages have little that is not in theirs."""

import re
from functools import cache

from pagehook.admin.importing.jekyll import themes
from pagehook.admin.importing.jekyll.config import JekyllConfig
from pagehook.admin.importing.jekyll.expansion import Liquid
from pagehook.admin.importing.old_site import OldPage
from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.admin.importing.values import text_of

WHOLE_PAGE = re.compile(r"<(?:!doctype|html|body)\b", re.IGNORECASE)
_FRAME = re.compile(r"<(nav|footer|script|style|svg)\b(?:(?!<\1\b).)*?</\1>", re.DOTALL)
_SHOWN_ANYWAY = ("title", "description", "subtitle", "excerpt", "layout", "permalink")


class JekyllLayouts:
    def __init__(self, source: SourceFolder, config: JekyllConfig) -> None:
        self._source = source
        self._folder = config.file_of(text_of(config.values.get("layouts_dir")) or "_layouts")
        self._named = cache(self._read)

    def of(self, page: OldPage) -> Liquid:
        """Without a text if it is the frame of every page."""
        return self._named(text_of(page.values.get("layout")))

    def _read(self, name: str) -> Liquid:
        file = f"{self._folder}/{name}.html"
        if ".." in name or not self._source.has_file(file):
            return Liquid("", "", 0)
        _, text, line = self._source.page(file) or (None, "", 0)
        return Liquid("" if WHOLE_PAGE.search(text) else text, file, line)

    def list_below(self, page: OldPage) -> Liquid:
        """The list that a layout of its name shows, whether that is the site's or a gem's."""
        name = text_of(page.values.get("layout"))
        name = "posts" if name == "archive" and not page.original.strip() else name
        return Liquid(themes.LAYOUTS.get(name, ""), "", 0)

    def says_more(self, page: OldPage) -> bool:
        """Whether the page has no text, or less than its layout takes from its front matter."""
        layout, own = self.of(page), page.original.strip()
        keys = {*re.findall(r"\bpage\.(\w+)", layout.text)}.difference(_SHOWN_ANYWAY)
        words = [text for key in keys if " " in (text := text_of(page.header.values.get(key)))]
        return bool(layout.text) and (not own or sum(map(len, words)) > max(len(own), 80))


def without_frame(html: str) -> str:
    return re.sub(r"\n(?:[ \t]*+\n){2,}+", "\n\n", _FRAME.sub("", html))
