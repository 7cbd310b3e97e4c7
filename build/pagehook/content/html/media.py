"""Images, players and embeds, with the addresses that a script would have given them."""

import re
from html import escape

from pagehook.content.html.allowed import VIDEO_LINK
from pagehook.content.html.srcset import candidates
from pagehook.content.html.styles import Style
from pagehook.content.html.tree import GAP, Element, link
from pagehook.content.html.videos import Video, video_at

_LAZY = (
    *("data-lazy-src", "data-src", "data-original", "data-lazy", "data-lazyload", "data-echo"),
    *("data-orig-src", "data-cfsrc", "data-ezsrc", "data-actualsrc", "nitro-lazy-src"),
)
_LAZY_BACKGROUNDS = ("data-bg", "data-background-image", "data-bg-image", "data-back")
_PLACEHOLDER = re.compile(
    r"(?i)^$|^data:image/svg|^data:.{0,400}$|spacergif"
    r"|\b(?:blank|spacer|placeholder|lazy|lazy_placeholder|lazyload|1x1|pixel|trans|transparent"
    r"|grey|loading)\.(?:gif|png|svg|jpg)\b"
)
_CSS_URL = re.compile(r"""url\(\s*+["']?([^"'()]++)["')]""")
_SIZE = re.compile(r"(\d+)(?:\.\d+)?(?:px|(%))")
LITE_PLAYERS = {"lite-youtube": "https://youtu.be/", "lite-vimeo": "https://vimeo.com/"}


def _is_placeholder(url: str) -> bool:
    return _PLACEHOLDER.search(url[:2000]) is not None


def _largest(srcset: str) -> str:
    sizes = {url: size.partition(".")[0].rstrip("wx").zfill(9) for url, size in candidates(srcset)}
    return max(sizes, key=sizes.__getitem__, default="")


def _address(attrs: dict[str, str]) -> str:
    """Where both are there, `src` is a stand-in, which may be a small copy of the real thing."""
    for name in _LAZY:
        if (url := attrs.get(name, "").strip()) and not url.startswith(("data:", "{")):
            return url
    src = attrs.get("src", "").strip()
    if _is_placeholder(src):
        for name, value in attrs.items():
            url = _largest(value) if name.endswith("srcset") else value
            if name.endswith(("srcset", "-src")) and not _is_placeholder(url):
                return url
    return src


def mend_image(image: Element, style: Style) -> None:
    attrs = image.attrs
    url, alt = _address(attrs), attrs.get("alt", "")
    if not url and "v:shapes" in attrs and re.fullmatch(r"https?://\S+", alt):
        url, alt = alt, ""  # Word points at its own copy, and notes where that came from
    classes = image.classes()
    if alt and ("wp-smiley" in classes or ("emoji" in classes and not alt.isascii())):
        image.replace(escape(alt, quote=False))
        return
    if attrs.get("width") in ("0", "1") and attrs.get("height") in ("0", "1"):
        if url == attrs.get("src") and not _is_placeholder(url):
            image.remove()  # it is there to count readers
            return
        del attrs["width"], attrs["height"]
    if url != attrs.get("src") or _is_placeholder(attrs.get("srcset", "")):
        attrs.pop("srcset", None)  # a lazy loader's stand-in
    attrs.update(src=url, alt=alt)
    if "width" not in attrs and "height" not in attrs:
        for name in ("width", "height"):
            if size := _SIZE.fullmatch(style.get(name, "")):
                attrs[name] = size[1] + (size[2] or "")


def mend_picture(picture: Element, _: Style) -> None:
    """A source for another screen stays. One in another format is the same image again."""
    image = picture.find("img")
    for source in [element for element in picture.elements() if element.tag == "source"]:
        srcset = source.attrs.get("data-srcset") or source.attrs.get("srcset", "")
        if image and _is_placeholder(_address(image.attrs)) and srcset:
            image.attrs["src"] = _largest(srcset)
        if "media" in source.attrs and not _is_placeholder(srcset):
            source.attrs["srcset"] = srcset
        else:
            source.remove()
    if not picture.find("source"):
        picture.unwrap()


def mend_player(player: Element, _: Style) -> None:
    attrs = player.attrs
    if "srcset" not in attrs and (url := _address(attrs)):
        attrs["src"] = url
    if not _is_placeholder(poster := attrs.get("data-poster") or attrs.get("poster", "")):
        attrs["poster"] = poster
    else:
        attrs.pop("poster", None)


def link_to_embed(embed: Element) -> bool:
    """A page makes no outside requests, but the reader can still get there. Is it a video?"""
    attrs = embed.attrs
    url, title = _address(attrs) or attrs.get("data", ""), attrs.get("title", "").strip()
    if site := LITE_PLAYERS.get(embed.tag):
        url = f"{site}{attrs.get('videoid', '')}?{attrs.get('params', '')}"
    # Lazy loaders and consent banners each have their own name for the address.
    others = (value for name, value in attrs.items() if "src" in name and name != "srcdoc")
    if video := next(filter(None, map(video_at, (url, *others))), None):
        is_stock = title.lower() in ("youtube video player", "vimeo-player")
        embed.replace(_video_link(video, "" if is_stock else title))
    elif not url or url.startswith("data:") or site:
        embed.replace(*(embed.children if embed.tag == "object" or site else ()))
    else:
        embed.replace(link(url, title))
    return video is not None


def link_or_video(url: str) -> Element:
    """For an address that WordPress would show a player for, if it knew one."""
    return _video_link(video) if (video := video_at(url)) else link(url)


def _video_link(video: Video, title: str = "") -> Element:
    element = link(video.url, title)
    element.add_class(VIDEO_LINK)
    return element


def show_background(block: Element, style: Style) -> None:
    """The picture behind a cover becomes the picture above its text."""
    lazy = next(filter(None, map(block.attrs.get, _LAZY_BACKGROUNDS)), "")
    if not (css := lazy or style.get("background-image") or style.get("background")):
        return
    url = found[1].strip() if (found := _CSS_URL.search(css)) else lazy
    if not re.search(r"^(?!data:).*[/.]", url):
        return
    if not (image := block.find("img")) or _name(_address(image.attrs)) != _name(url):
        alt = block.attrs.get("aria-label", "")
        block.children.insert(0, Element("img", {"src": url, "alt": alt}, []))


def _name(url: str) -> str:
    """What the copies of one image, in other sizes and formats, have in common."""
    path, _, query = url[:2000].partition("?")
    name, dot, _ = path.rpartition("/")[2].partition(".")
    return re.sub(r"-\d+x\d+$", "", name) if dot else name + query


def show_twins_once(root: Element) -> None:
    """A lazy loader puts a plain copy of each image in a `noscript` beside it."""
    spare = {
        node
        for element in root.elements()
        if element.tag == "noscript"
        for node in element.elements()
    }
    shown = [
        node
        for node in root.nodes()
        if (node.strip() if isinstance(node, str) else node.tag == "img")
    ]
    links = {e.attrs.get("href") for e in root.elements() if e.tag == "a" and e not in spare}
    for index, image in enumerate(shown):
        if isinstance(image, str) or image not in spare:
            continue
        url = image.attrs["src"]
        twins = [
            twin
            for twin in shown[max(index - 2, 0) : index][::-1] + shown[index + 1 : index + 2]
            if isinstance(twin, Element) and twin.tag and twin not in spare
        ]
        same = [twin for twin in twins if _name(twin.attrs["src"]) == _name(url)]
        blank = [twin for twin in twins[:1] if _is_placeholder(twin.attrs["src"])]
        if same:
            same[0].attrs["src"] = url
            image.remove()
        if blank and blank != same[:1]:
            blank[0].remove()
    for element in spare:
        if element.tag == "a" and element.attrs.get("href") in links and not element.find("img"):
            element.remove()
    for element in spare:
        if element.tag == "noscript":
            text = element.text()
            if len(text) < 300 and "javascript" in text.lower() and not element.find("a", "img"):
                element.remove()  # a plea to turn scripts on
            else:
                element.replace(GAP, *element.children, GAP)
