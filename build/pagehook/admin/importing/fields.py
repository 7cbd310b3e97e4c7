"""Front matter that means to us what it meant to the old site, with as few changes as will do."""

import re
from datetime import datetime
from typing import Any

from pagehook.admin.importing.headers import rewritten
from pagehook.admin.importing.old_site import OldPage
from pagehook.admin.importing.source_folder import SourceFolder
from pagehook.admin.importing.values import Table, is_off, is_on, text_of, texts_of
from pagehook.content.formats.page_fields import FrontMatter, field_name
from pagehook.content.model.dates import parse_moment
from pagehook.content.model.markers import Marks, read_marker
from pagehook.content.model.page_names import date_and_slug
from pagehook.content.model.spelling import plain_name
from pagehook.project.addresses import slug_of

_SHARED = ("title", "description", "slug", "cover_alt")  # which mean the same everywhere
_WORKED_OUT = ("path", "aliases", "tags", "category", "authors", "lang")  # and then replaced
_UNLISTED = ("hidden", "unlisted", "private", "ishidden", "isprivate")


def old_key(key: str) -> str:
    return f"old_{key}"


def keep_locked_private(page: OldPage, source: SourceFolder) -> None:
    """The generator published these, but left it to the theme to hide or encrypt them."""
    for key, value in page.values.items() if page.is_public else ():
        name = plain_name(key)
        if (name == "password" and text_of(value) and not is_off(value)) or (
            name == "draft" and is_on(value)
        ):
            message = "The old site had a page here, but its front matter says that it is private"
            source.note(f"{message}; it is a draft", page.file, page.header.line_of(key))
            page.draft = True


def title_of(page: OldPage) -> str:
    name = re.sub(r"(?:^|/)_?index$", "", page.name).rpartition("/")[2]
    words = re.sub(r"[-_]+", " ", date_and_slug(f"pages/{name}.md")[1]).strip()
    return page.title or words[:1].upper() + words[1:]


class HeaderChanges:
    """To one page's front matter."""

    def __init__(self, page: OldPage, source: SourceFolder, now: datetime) -> None:
        self._page = page
        self._source = source
        self._now = now
        self.renamed: dict[str, str] = {}
        self.added: Table = {}
        self._keys: dict[str, list[str]] = {}  # by the field that we would read them as
        for key in page.header.values:
            self._keys.setdefault(field_name(key), []).append(key)

    def header(self) -> str:
        return rewritten(self._page.header, self.renamed, self.added)

    def keys_of(self, field: str) -> list[str]:
        return self._keys.get(field, [])

    def set(self, field: str, value: Any, *, is_implied: bool = False) -> None:
        """Leave what the author wrote if it says the same."""
        keys, values = self.keys_of(field), self._page.header.values
        wanted = texts_of(value)
        if len(keys) == 1 and texts_of(values[keys[0]]) == wanted:
            return
        for key in keys:
            if values[key] not in (None, "", []) or (wanted and key == field):
                is_lossless = field in _WORKED_OUT and {*texts_of(values[key])} <= {*wanted}
                is_lossless = (is_lossless or field in ("aliases", "tags")) and not isinstance(
                    values[key], dict
                )
                self.renamed[key] = "" if is_lossless or not values[key] else old_key(key)
        if wanted and (keys or not is_implied):
            self.added[field] = value

    def set_aside(self, keys: list[str]) -> None:
        self.renamed |= {key: old_key(key) for key in keys}

    def drop(self, field: str) -> None:
        self.renamed |= dict.fromkeys(self.keys_of(field), "")

    def set_words(self, site_title: str) -> None:
        page = self._page
        has_heading = page.markup == "md" and re.match(r"\s*# +\S", page.body)
        title = page.title or ("" if has_heading else title_of(page) or site_title)
        self.set("title", title)
        for key in self.keys_of("description"):
            if isinstance(page.header.values[key], dict | list):
                self.renamed[key] = old_key(key)
        if not self.keys_of("description") and (
            subtitle := text_of(page.header.values.get("subtitle"))
        ):
            self.added["description"] = subtitle
        for field, keys in self._keys.items():
            is_ours_only = field in FrontMatter.__struct_fields__ and field not in (
                *_SHARED,
                *_WORKED_OUT,
                "date",
                "updated",
                "cover",
            )
            if is_ours_only or field == "cascade":
                self.set_aside(keys)

    def set_terms(self) -> None:
        page = self._page
        tags: dict[str, str] = {}
        for name in page.tags:
            tags.setdefault(slug_of(name), name)
        self.set("tags", list(tags.values()))
        if any("," in name for name in page.tags) and "tags" not in self.added:
            self.drop("tags")
            self.added["tags"] = page.tags
        given = [texts_of(page.header.values[key]) for key in self.keys_of("category")]
        if given != [page.categories]:
            self.set("category", page.categories[0] if page.categories else "")
        if page.authors and not any(map(page.header.values.get, self.keys_of("authors"))):
            self.set("authors", page.authors)

    def set_publication(self, file: str) -> None:
        page, values = self._page, self._page.header.values
        marks = Marks()
        for key, value in values.items():
            if field_name(key) == "date" or not (found := read_marker(key, _as_read(value))):
                continue
            dates = {*found.starts, *found.ends} - {page.starts, page.ends}
            if found.fault or dates or ((found.draft or found.needs_date) and not page.draft):
                self.renamed[key] = old_key(key)
                self._note_unlisted(key, found)
            else:
                marks |= found
        date = page.date
        if (
            page.is_public
            and (moment := parse_moment(date))
            and moment > self._now
            and date != page.starts
        ):
            date = ""  # it would hold back a page that was out
        self.set("date", date, is_implied=date == date_and_slug(file)[0] or date in marks.starts)
        self.set("updated", page.updated if parse_moment(page.updated) else "")
        if page.starts not in ("", date, *marks.starts):
            self.added["publishDate"] = page.starts
        if page.ends not in ("", *marks.ends):
            self.added["expiryDate"] = page.ends
        if page.draft and not marks.draft:
            self.drop("draft")
            self.added["draft"] = True

    def _note_unlisted(self, key: str, found: Marks) -> None:
        page = self._page
        if found.draft and page.is_public:
            message = "It was public, but a key may have kept it out of lists, which it is now in"
            self._source.note(message, page.file, page.header.line_of(key))
            if plain_name(key) in _UNLISTED:
                self.set("noindex", True)


def _as_read(value: Any, depth: int = 3) -> Any:
    """Our own reader gives texts, lists and tables."""
    if isinstance(value, dict) and depth:
        return {text_of(key): _as_read(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list) and depth:
        return [_as_read(item, depth - 1) for item in value[:50]]
    return text_of(value)
