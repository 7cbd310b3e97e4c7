"""Holding HTML to the allow-list. nh3 always has the last word."""

import re
import weakref
from collections.abc import Callable

import nh3

from pagehook.content.html.allowed import ATTRIBUTES, CLASSES, DROPPED_WHOLE, SCHEMES, TAGS
from pagehook.content.html.srcset import candidates
from pagehook.project.problems import ContentError

THEME_ID_PREFIX = "ph-"
# One per tag: nh3 adds several in no fixed order, and output must be reproducible.
_ADDED = {
    "img": {"loading": "lazy"},
    "input": {"disabled": ""},
    "audio": {"controls": ""},
    "video": {"controls": ""},
    "pre": {"tabindex": "0"},  # these scroll sideways, so the keyboard must reach them
    "table": {"tabindex": "0"},
}
_SCHEME = re.compile(r"([^/?#:]*):")
_INLINE_IMAGE = re.compile(r"data:image/(?:png|jpeg|gif|webp|avif);base64,[A-Za-z0-9+/=\s]*")
_TOKENS = {
    "class": re.compile(CLASSES),
    "rel": re.compile(r"nofollow|sponsored|ugc"),
}
_ALIGNMENT = re.compile(r"(?:^|;)\s*text-align:\s*(left|center|right|justify|start|end)\b")
_BARE_LINK = re.compile(r"<a>(.*?)</a>", re.DOTALL)
_LINK_START = '<a href="'
# It reads the same in HTML as decoded, and nh3 finds no fault with it.
_TAME_URL = re.compile(
    r"(?:https?://(?:[a-z0-9]++[.-])++(?<!-)[a-z]++(?=/|\Z)|/(?!/))[A-Za-z0-9/._~%?=#-]*+"
)

Mend = Callable[[str, str], str | None]  # from an attribute's name and URL to the URL to use


def _as_it_is(_: str, url: str) -> str:
    return url


def with_links_mended(simple_html: str, mend: Mend) -> str | None:
    """None if a link needs the care that `Sanitiser.clean` takes."""
    if '"' not in simple_html:
        return simple_html
    parts = simple_html.split(_LINK_START)
    for number in range(1, len(parts)):
        link, _, rest = parts[number].partition('"')
        url = _TAME_URL.fullmatch(link) and mend("href", link)
        if not (url and _TAME_URL.fullmatch(url)):
            return None
        parts[number] = f'{url}"{rest}'
    return _LINK_START.join(parts)


class Sanitiser:
    def __init__(self) -> None:
        self.ids: set[str] = set()
        self.faults: list[str] = []
        self.is_plain = True  # the page has had no attribute so far but links to other pages
        self._mend: Mend = _as_it_is
        self._error: Exception | None = None
        # The collector cannot see into a Cleaner, so a cycle through one would never be freed.
        weak = weakref.proxy(self)
        self._clean = nh3.Cleaner(
            tags=TAGS,
            attributes=ATTRIBUTES,
            attribute_filter=lambda tag, name, value: weak._filter(tag, name, value),
            link_rel=None,
            url_schemes=SCHEMES | {"data"},
            filter_style_properties={"text-align"},
            clean_content_tags=DROPPED_WHOLE,
            tag_attribute_values={"input": {"type": {"checkbox"}}},
            set_tag_attribute_values=_ADDED,
        ).clean
        # For what `with_links_mended` gives. It never calls back, and so is quicker.
        self.clean_mended = nh3.Cleaner(
            tags=TAGS,
            attributes={"*": set(), "a": {"href"}},
            clean_content_tags=set(),
            link_rel=None,
            url_schemes=SCHEMES,
        ).clean

    def begin_page(self) -> None:
        self.ids, self.faults, self.is_plain = set(), [], True

    def clean(self, html: str, mend: Mend = _as_it_is) -> str:
        self._mend = mend
        try:
            cleaned = self._clean(html)
        finally:
            self._mend = _as_it_is  # it refers to the whole build
        if error := self._error:
            self._error = None
            raise error
        return _BARE_LINK.sub(r"\1", cleaned) if "<a>" in cleaned else cleaned

    def _filter(self, tag: str, name: str, value: str) -> str | None:
        if name != "href" or value.startswith("#"):  # nh3 asks about those that it adds too
            self.is_plain = False
        if name in ("href", "src", "poster"):
            scheme = _SCHEME.match(value)
            try:
                if scheme and scheme[1].strip().lower() not in SCHEMES:
                    return self._inline_image(value) if tag == "img" else None
                return self._mend(name, value)
            except Exception as error:  # nh3 would swallow it, and silently drop the link
                self._error = error
                return None
        if name == "srcset":
            return self._sources(value)
        if name == "style":
            return f"text-align:{side[1]}" if (side := _ALIGNMENT.search(value)) else None
        if name == "id":
            if value in self.ids or value.startswith(THEME_ID_PREFIX) or len(value.split()) != 1:
                return None
            self.ids.add(value)
        elif allowed := _TOKENS.get(name):
            return " ".join(filter(allowed.fullmatch, value.split())) or None
        return value

    def _sources(self, srcset: str) -> str | None:
        """Each address is checked and mended as a `src` is."""
        kept = []
        for url, size in candidates(srcset):
            if (mended := self._filter("source", "src", url)) and len(mended.split()) == 1:
                kept.append(f"{mended.strip(',')} {size}".strip())
        return ", ".join(kept) or None

    def _inline_image(self, url: str) -> str | None:
        if not _INLINE_IMAGE.fullmatch(url):
            return None
        from pagehook.content.formats.metadata.strip import with_images_stripped

        try:
            return with_images_stripped(url)
        except ContentError as error:
            self.faults.append(f"in a data: URL, {error}")
            return None
