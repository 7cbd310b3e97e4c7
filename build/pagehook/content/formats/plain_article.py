"""An article as most senders have it, a title and one body, made into our record."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote, urljoin, urlsplit

import msgspec

from pagehook.content.html.cards import public_part
from pagehook.content.html.outermost import outermost_parts
from pagehook.content.model.article import Copy, Section
from pagehook.content.model.dates import iso_moment
from pagehook.content.model.html_limits import check_html
from pagehook.content.model.markup import (
    attributes_of,
    name_of,
    tags_in,
    with_attributes,
    with_tags,
    words_in,
)
from pagehook.content.model.remote_files import REMOTE_FOLDER, REMOTE_IMAGES, REMOTE_OTHERS
from pagehook.project import limits
from pagehook.project.addresses import address_of, clean_path, is_web_url
from pagehook.project.documents import Document
from pagehook.project.problems import ContentError
from pagehook.project.settings import Settings
from pagehook.system.digests import digest

_IMAGE_ATTRIBUTES = ("poster", "data-kg-thumbnail", "data-kg-custom-thumbnail")


@dataclass
class PlainArticle:
    id: str
    path: str
    title: str
    html: str
    type: str = ""  # its key; "" for a page outside any type
    lang: str = ""
    search_title: str = ""
    description: str = ""
    lead: str = ""
    date: str = ""
    updated: str = ""
    category: str = ""
    cover: str = ""  # its URL
    cover_alt: str = ""
    more: Document = field(default_factory=dict)  # tags, authors, params and the like


def type_path(key: str, settings: Settings) -> str:
    configured = settings.types.get(key)
    return configured.path if configured else address_of(clean_path(key))


def html_of_markdown(text: str) -> str:
    """Without shortcodes, which are for the site's own pages."""
    from pagehook.content.formats.markdown_parser import Markdown  # slow to import

    if len(text.encode(errors="replace")) > limits.MARKDOWN_BYTES:
        raise ContentError(f"the Markdown is over {limits.MARKDOWN_BYTES:,} bytes")
    return Markdown(text).to_html(text)


def document_of(
    article: PlainArticle,
    settings: Settings,
    origins: list[str],
    mend: Callable[[str], str] = lambda link: link,
) -> Document:
    """Files at the `origins` get addresses on this site. `mend` is given every other link."""
    check_html([article.html])
    files = _Files(origins, mend)
    html = files.in_html(public_part(article.html, set()))
    title = " ".join(article.title.split())
    copy = Copy(
        title=article.search_title.strip() or title,
        h1=title,
        meta_description=article.description.strip(),
        direct_answer=article.lead.strip(),
        sections=list(_sections(html, title)),
    )
    cover = files.cover(article.cover)
    document = {
        "id": article.id,
        "path": clean_path(article.path) or "/",
        "type": article.type and {"key": article.type, "path": type_path(article.type, settings)},
        "lang": article.lang,
        "datePublished": iso_moment(article.date) or article.date,
        "dateModified": iso_moment(article.updated) or article.updated,
        "category": article.category,
        "copy": msgspec.to_builtins(copy),
        "cover": cover and {"url": cover, "alt": article.cover_alt},
        **article.more,
        "remoteFiles": files.found,
    }
    return {key: value for key, value in document.items() if value}


def _sections(html: str, title: str) -> Iterator[Section]:
    """One for each outermost h1 or h2. An opening one that repeats the title is left out."""
    parts: list[tuple[Section, list[str]]] = [(Section(), [])]
    for number, part in enumerate(outermost_parts(html)):
        heading = re.fullmatch(r"(?is)\s*(<h[12]\b[^<>]*>)(.*)</h[12]>\s*", part)
        words = " ".join(words_in(heading[2]).split()) if heading else ""
        if not (heading and words):
            parts[-1][1].append(part)
        elif number or words.casefold() != title.casefold():
            anchor = unquote(attributes_of(next(tags_in(heading[1]))).get("id", ""))
            parts.append((Section(words, "", heading[2] if "<" in heading[2] else "", anchor), []))
    for section, body in parts:
        if section.heading or body:
            yield msgspec.structs.replace(section, body_html="".join(body))


def _origin(url: str) -> tuple[str, str, int] | None:
    with suppress(ValueError):
        parts = urlsplit(url)
        return parts.scheme, parts.hostname or "", parts.port or {"http": 80}.get(parts.scheme, 443)
    return None


class _Files:
    def __init__(self, origins: list[str], mend: Callable[[str], str]) -> None:
        self._origins = set(map(_origin, origins)) - {None}
        self._mend = mend
        self.found: dict[str, str] = {}  # the URL of each, by its path on this site

    def cover(self, url: str) -> str:
        """From any origin: the copy then fails with the reason, as a delivered cover's does."""
        return self._path(url, is_image=True) if is_web_url(url) else ""

    def _path(self, url: str, *, is_image: bool) -> str:
        """Empty for a kind of file that is not copied."""
        name = unquote(re.split("[?#]", url)[0].rpartition("/")[2])
        stem, _, extension = name.lower().rpartition(".")
        if extension not in REMOTE_IMAGES and (is_image or extension not in REMOTE_OTHERS):
            if not is_image or extension == "svg":
                return ""
            stem, extension = name.lower(), "jpg"
        stem = re.sub("[^a-z0-9]+", "-", stem)[:60].strip("-") or "file"
        url = url.partition("#")[0]
        path = f"{REMOTE_FOLDER}{digest(url.encode(errors='replace'), 12)}/{stem}.{extension}"
        self.found[path] = url
        if len(self.found) > limits.REMOTE_FILES:
            raise ContentError(f"the article has over {limits.REMOTE_FILES:,} images and files")
        return path

    def _copied(self, url: str, *, is_image: bool) -> str:
        url = urljoin("https:", url) if url.startswith("//") else url
        return self._path(url, is_image=is_image) if _origin(url) in self._origins else ""

    def in_html(self, html: str) -> str:
        return with_tags(html, self._in_tag) if self._origins else html

    def _in_tag(self, tag: re.Match[str]) -> str:
        is_img = name_of(tag) == "img"
        source = attributes_of(tag).get("src", "").strip() if is_img else ""
        is_copied = bool(source and self._copied(source, is_image=True))

        def changed(name: str, value: str) -> str | None:
            if name in ("srcset", "sizes") and is_copied:
                return None  # the site makes sizes of its own
            if name not in ("src", "href", *_IMAGE_ATTRIBUTES):
                return value
            url, is_image = value.strip(), is_img or name in _IMAGE_ATTRIBUTES
            if path := self._copied(url, is_image=is_image):
                return path + "".join(url.partition("#")[1:])
            return self._mend(value) if name == "href" else value

        return with_attributes(tag[0], changed) if "=" in tag[0] else tag[0]
