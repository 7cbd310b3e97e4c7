"""The old site's title, menus and authors, as settings."""

import re
from html import unescape

from pagehook.admin.importing.new_site import NewSite
from pagehook.admin.importing.old_site import MenuEntry, OldSite
from pagehook.admin.importing.values import Table
from pagehook.project.addresses import is_linkable, is_under
from pagehook.project.settings import Wording


def add_wordings(old: OldSite, site: NewSite) -> None:
    file = site.file
    file.add(["title"], _wording(old.titles), replace=not site.has_title)
    file.add(["description"], _wording(old.descriptions))
    if not site.own_pages:  # which would get a byline that is not theirs
        file.add(["theme", "author"], _plain(old.author))
    file.add(["theme", "footer"], "" if "{" in old.footer else _plain(old.footer))
    file.add(["theme", "navigation"], _links(old.navigation, old.prefix, site.shift))
    file.add(["theme", "footer_links"], _links(old.footer_links, old.prefix, site.shift))
    for key, author in old.authors.items():
        if "bio" in author:
            author["bio"] = _plain(author["bio"])
        if "picture" in author:
            author["picture"] = f"{site.shift}/{author['picture']}"[1:]
        file.add(["authors", key], author)


def _links(entries: list[MenuEntry], prefix: str, shift: str) -> list[Table]:
    links = []
    for labels, url in entries:
        if not re.match(r"[a-z]+:|//", url):
            path = f"/{url.lstrip('/')}"
            url = shift + (path.removeprefix(prefix) if is_under(path, prefix) else path) or "/"
        if (label := _wording(labels)) and (is_linkable(url) or url.startswith("mailto:")):
            links.append({"label": label, "url": url})
    return links


def _wording(texts: dict[str, str]) -> Wording:
    plain = {lang: text for lang in texts if (text := _plain(texts[lang]))}
    first = next(iter(plain.values()), "")
    others = {lang: text for lang, text in plain.items() if text != first}
    return {next(iter(plain)): first} | others if others else first


def _plain(text: str) -> str:
    """Themes let these be HTML or Markdown."""
    text = re.sub(r"\[([^\[\]]*+)\]\([^()]*+\)|<[^<>]*+>", r"\1", text)
    return " ".join(unescape(text).split())
