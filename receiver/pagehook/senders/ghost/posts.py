"""From a post or page of Ghost's to a change. Its webhook and its Content API give the same one."""

import re
from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote

import msgspec

from pagehook.content.changes.articles import Publish, Withdraw
from pagehook.content.changes.door import Stamp
from pagehook.content.formats.plain_article import PlainArticle, document_of
from pagehook.content.html.cards import public_part
from pagehook.content.model.dates import parse_moment
from pagehook.content.model.markup import words_in
from pagehook.project.addresses import is_under, split_ending, split_link
from pagehook.project.documents import Document, convert, without_nulls
from pagehook.project.senders import GhostSettings, id_of
from pagehook.project.settings import Settings
from pagehook.system.clock import instant

_FOR_TEMPLATES = ("featured", "og_title", "og_description", "twitter_title", "twitter_description")
# A webhook has more of these than the Content API.
_COMMENT = r"(?<!\s)\s*+(?:<!--kg-[^<>]*+>\s*+)++"
_UPLOADS = r"(?:/[\w-]+){0,3}/content/(?:images|media|files)/"
_NO_ROUTE = "/404|/p/[0-9a-f-]{36}"  # what Ghost calls a post that its router does not know
_HUBS = {"tag": "tags", "author": "authors"}


class _Named(msgspec.Struct):
    name: str = ""
    visibility: str = "public"


class _GhostPost(msgspec.Struct):
    """Only what a page needs. E-mail addresses and revisions are not among it."""

    url: str
    title: str
    slug: str = ""
    html: str = ""
    custom_excerpt: str = ""
    meta_title: str = ""
    meta_description: str = ""
    canonical_url: str = ""
    feature_image: str = ""
    feature_image_alt: str = ""
    feature_image_caption: str = ""
    published_at: str = ""
    updated_at: str = ""
    tags: list[_Named] = []
    authors: list[_Named] = []


def is_public(post: Document) -> bool:
    return post.get("status") == "published" and post.get("visibility") == "public"


def stamp_of(post: Document, milliseconds: int) -> Stamp:
    """`updated_at` is in whole seconds, and stays the same when only the tags change."""
    moment = parse_moment(str(post.get("updated_at")))
    moment = moment or datetime.fromtimestamp(milliseconds / 1000, UTC)
    return Stamp(instant(moment), milliseconds, str(milliseconds))


def change_of(
    name: str,
    given: GhostSettings,
    settings: Settings,
    post: Document,
    stamp: Stamp,
    *,
    is_page: bool,
) -> Publish | Withdraw:
    article_id = id_of(name, str(post["id"]))
    if not is_public(post):
        return Withdraw(article_id, stamp, sender=name)
    return Publish(_document(article_id, given, settings, post, is_page), stamp, sender=name)


def _document(
    article_id: str, given: GhostSettings, settings: Settings, raw: Document, is_page: bool
) -> Document:
    post = convert(
        without_nulls({key: raw.get(key) for key in _GhostPost.__struct_fields__}), _GhostPost
    )
    addresses = _GhostAddresses(given, settings, post.url)
    path = addresses.path_of(post.url)
    params: dict[str, Any] = {key: raw[key] for key in _FOR_TEMPLATES if raw.get(key)}
    if caption := words_in(post.feature_image_caption).strip():
        params["cover_caption"] = caption
    article = PlainArticle(
        article_id,
        f"/{post.slug}" if post.slug and re.fullmatch(_NO_ROUTE, path) else path,
        post.title,
        addresses.at_origin(re.sub(_COMMENT, "", public_part(post.html, set())).strip()),
        type="" if is_page else given.type,
        search_title=post.meta_title,
        description=post.meta_description or post.custom_excerpt,
        lead=post.custom_excerpt,
        date="" if is_page else _in_utc(post.published_at),
        updated=_in_utc(post.updated_at),
        cover=addresses.at_origin(post.feature_image),
        cover_alt=post.feature_image_alt,
        more={
            "tags": [tag.name for tag in post.tags if tag.visibility == "public" and tag.name],
            "authors": [author.name for author in post.authors if author.name],
            "canonical": addresses.mended(addresses.at_origin(post.canonical_url)),
            "params": params,
        },
    )
    return document_of(article, settings, given.all_origins(), addresses.mended)


def _in_utc(text: str) -> str:
    """The Content API writes the site's offset, and a webhook none."""
    return instant(moment) if (moment := parse_moment(text)) else ""


class _GhostAddresses:
    """Ghost may call itself by another name than the one that we reach it under."""

    def __init__(self, given: GhostSettings, settings: Settings, url: str) -> None:
        self._settings = settings
        self._origin = given.origin.removesuffix(split_link(given.origin).path)
        hosts = {split_link(given.origin).host, split_link(url).host} - {""}
        own = rf"(?:https?:)?//(?:{'|'.join(map(re.escape, hosts))})|__GHOST_URL__"
        self._uploads = re.compile(rf"(?i)(?<![^\"'(,\s=])(?:{own})(?={_UPLOADS})")
        self._hosts = hosts
        names = "|".join(re.escape(host.partition(":")[0].removeprefix("www.")) for host in hosts)
        self._tracking = re.compile(rf"([?&])ref=(?:{names})(?:&|(?=#)|$)")

    def at_origin(self, text: str) -> str:
        """Each address of an upload, as we can fetch it."""
        return self._uploads.sub(lambda _: self._origin, text) if "/content/" in text else text

    def path_of(self, url: str) -> str:
        path, prefix = (
            split_ending(unquote(split_link(url).path))[0],
            unquote(self._settings.prefix),
        )
        return (path.removeprefix(prefix) if is_under(path, prefix) else path) or "/"

    def mended(self, link: str) -> str:
        """One to Ghost leads to this site, and one elsewhere loses the mark that names Ghost."""
        link, tracked = self._tracking.subn(r"\1", link)
        link = re.sub(r"[?&](?=#|$)", "", link) if tracked else link
        host, path, suffix = split_link(link)
        if host not in self._hosts and not (path.startswith("/") and not host):
            return link
        path = self.path_of(link)
        folder, _, rest = path[1:].partition("/")
        if folder in _HUBS and rest:
            path = f"{self._settings.shared_folder}/{_HUBS[folder]}/{rest}"
        return ("/feed.xml" if path == "/rss" else path) + suffix
