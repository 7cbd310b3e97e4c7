"""Layouts are the old theme's, but some pages have little that is not in theirs."""

import re
from functools import cache

from pagehook.admin.importing.jekyll.config import JekyllConfig
from pagehook.admin.importing.jekyll.expansion import Liquid
from pagehook.admin.importing.old_site import OldPage
from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.admin.importing.values import text_of

WHOLE_PAGE = re.compile(r"<(?:!doctype|html|body)\b", re.IGNORECASE)
_FRAME = re.compile(r"<(nav|footer|script|style|svg)\b(?:(?!<\1\b).)*?</\1>", re.DOTALL)
_SHOWN_ANYWAY = ("title", "description", "subtitle", "excerpt", "layout", "permalink")
_LIST = (
    "{% for post in POSTS %}"
    "- [{{ post.title | escape }}]({{ post.url | relative_url }})\n"
    "{% endfor %}"
)
_BY_TERM = (
    "{% assign a = site.KIND | sort %}{% for term in a %}\n## {{ term[0] }}\n\nLIST{% endfor %}"
)
# What the layouts of these names show, in the themes that come as a gem.
_THEME_LAYOUTS = {
    **dict.fromkeys(("archive", "archives", "posts", "home"), _LIST.replace("POSTS", "site.posts")),
    "tag": _LIST.replace("POSTS", "site.tags[page.taxonomy]"),
    "category": _LIST.replace("POSTS", "site.categories[page.taxonomy]"),
    "collection": _LIST.replace("POSTS", "site[page.collection]"),
} | {
    kind: _BY_TERM.replace("KIND", kind).replace("LIST", _LIST.replace("POSTS", "term[1]"))
    for kind in ("tags", "categories")
}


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
            return Liquid(_THEME_LAYOUTS.get(name, ""), "", 0)
        _, text, line = self._source.page(file) or (None, "", 0)
        return Liquid("" if WHOLE_PAGE.search(text) else text, file, line)

    def says_more(self, page: OldPage) -> bool:
        """Whether the page has no text, or less than its layout takes from its front matter."""
        layout, own = self.of(page), page.original.strip()
        keys = {*re.findall(r"\bpage\.(\w+)", layout.text)}.difference(_SHOWN_ANYWAY)
        words = [text for key in keys if " " in (text := text_of(page.header.values.get(key)))]
        return bool(layout.text) and (not own or sum(map(len, words)) > max(len(own), 80))


def without_frame(html: str) -> str:
    return re.sub(r"\n(?:[ \t]*+\n){2,}+", "\n\n", _FRAME.sub("", html))
