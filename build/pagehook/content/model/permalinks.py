"""The rule by which a content type gives its pages their paths."""

from typing import NamedTuple

import msgspec

from pagehook.content.model.dates import iso_moment
from pagehook.content.model.page_names import page_path
from pagehook.project.addresses import is_under, slug_of


class Permalink(msgspec.Struct, frozen=True):
    key: str  # of the type
    root: str  # and its address
    pattern: str

    def folder_of(self, source: str) -> str:
        """The type's folder, by either of its names, if this page lies in it; else ""."""
        folders = (self.root, f"/{self.key}")
        return next((folder for folder in folders if is_under(page_path(source), folder)), "")

    def path(self, slug: str, date: str, category: str) -> str | None:
        """None if it needs a date, and there is none."""
        day = iso_moment(date)
        if not day and any(f"{{{part}}}" in self.pattern for part in ("year", "month", "day")):
            return None
        name = category.strip() and slug_of(category)
        path = self.pattern.format(
            year=day[:4], month=day[5:7], day=day[8:10], category=name, slug=slug
        )
        return "/" + path.lstrip("/")


class Naming(NamedTuple):
    """What decides a page's path, besides its own files."""

    rule: Permalink | None = None
    keeps_date: bool = False  # of its file's name, because another page has the slug


def permalink_among(rules: list[Permalink], source: str) -> Permalink | None:
    """That of the innermost folder."""
    fitting = [rule for rule in rules if rule.folder_of(source)]
    return max(fitting, key=lambda rule: len(rule.folder_of(source)), default=None)
