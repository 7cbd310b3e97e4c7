"""The blocks and cards of WordPress, Ghost, Substack and Medium, which only a class names."""

import re
from collections.abc import Callable
from contextlib import suppress
from html import escape

import msgspec

from pagehook.content.html.signs import paywall_at
from pagehook.content.html.tree import Element, is_space

_MEMBERS_CARD = re.compile(
    r"(?s)<!--kg-gated-block:begin nonMember:false.*?(?:<!--kg-gated-block:end-->|\Z)"
)
_OUR_CLASSES = {
    "alignleft": "align-left float-left pull-left",
    "alignright": "align-right float-right pull-right",
    "aligncenter": "align-center",
    "gallery": "wp-block-gallery blocks-gallery-grid kg-gallery-row sectionLayout--outsetRow",
    "columns": "wp-block-columns wp-block-media-text",
    "box": "wp-block-cover wp-block-cover-image kg-callout-card kg-bookmark-card kg-file-card "
    "kg-audio-card kg-product-card kg-header-card kg-cta-card graf--mixtapeEmbed",
    "link-button": "wp-block-button__link kg-btn kg-product-card-button "
    "kg-header-card-button kg-cta-button",
    "verse": "wp-block-verse",
    "footnotes": "wp-block-footnotes",
}
_TAGS = {
    "figure": "wp-caption gallery-item",
    "figcaption": "wp-caption-text wp-caption-dd gallery-caption",
    "div": "wp-caption-dt gallery-icon",
    "p": "wp-block-file wp-block-button",
    "details": "kg-toggle-card",
    "summary": "kg-toggle-heading",
    "span": "kg-callout-text",
}
_ALIGNMENTS = {
    "center": "has-text-align-center text-center kg-align-center ql-align-center",
    "right": "has-text-align-right text-right ql-align-right",
}
# Controls that need their maker's scripts, and decoration.
_CHROME = (
    "kg-audio-player kg-audio-hide kg-video-overlay kg-video-player-container kg-file-card-icon "
    "kg-toggle-card-icon kg-bookmark-icon wp-block-spacer wp-block-cover__background "
    "wp-block-file__embed lightbox-trigger mejs-controls mejs-layers mejs-offscreen "
    "image-link-expand MathJax_Preview rouge-gutter linenos lnt"
)
_FOR_SCREEN_READERS = "screen-reader-text sr-only visually-hidden visuallyhidden element-invisible"
SIGN_UP_FORMS = frozenset(("kg-signup-card", "subscription-widget-wrap", "subscription-widget"))

Rule = Callable[[Element, Element], None]  # given an element and its parent


def public_part(html: str, losses: set[str]) -> str:
    public = _MEMBERS_CARD.sub("", html) if "kg-gated" in html else html
    public = public[: paywall_at(public)]
    if len(public) < len(html):
        losses.add("text for members only")
    return public


def _for_screen_readers(element: Element, parent: Element) -> None:
    """Where it is all that a link says, the icon beside it is gone, so it has to show."""
    alone = parent.tag == "a" and len(parent.children) < 10 and not parent.find("img")
    if not (alone and parent.text().strip() == element.text().strip()):
        element.remove()


def _media_last(block: Element, _: Element) -> None:
    block.children.sort(key=lambda node: getattr(node, "tag", "") == "figure")


def _star(star: Element, _: Element) -> None:
    star.replace("★" if "kg-product-card-rating-active" in star.classes() else "☆")


def _video(card: Element, _: Element) -> None:
    for name in ("data-kg-thumbnail", "data-kg-custom-thumbnail"):
        if "/" in card.attrs.get(name, "") and (video := card.find("video")):
            video.attrs["poster"] = card.attrs[name]


def _thumbnail(element: Element, _: Element) -> None:
    if not element.attrs.get("src"):
        element.remove()
    else:
        element.attrs.update(alt="", width="96")


def _bookmark_thumbnail(holder: Element, _: Element) -> None:
    if image := holder.find("img"):
        image.attrs = {"src": image.attrs.get("src", ""), "width": "160"}


def _strong(element: Element, _: Element) -> None:
    element.children = [Element("strong", {}, element.children)]


def _emoji(element: Element, _: Element) -> None:
    element.replace(*element.children, " ")


def _download_button(button: Element, _: Element) -> None:
    button.replace(" ", Element("a", button.attrs | {"class": "link-button"}, button.children))


def _parted(element: Element, _: Element) -> None:
    parts = [node for node in element.children if not is_space(node)]
    parts = [part for part in parts if getattr(part, "tag", "") != "img"]
    element.children = [node for part in parts for node in (" · ", part)][1:]
    for part in parts:
        if isinstance(part, Element):
            part.tag = "span"


def _raised(element: Element, _: Element) -> None:
    """Word nests two of these for one mark."""
    for inner in element.elements():
        if inner is not element:
            inner.attrs.pop("class", None)
    if not element.find("sup"):
        element.children = [Element("sup", {}, element.children)]


class _Image(msgspec.Struct):
    src: str


class _Gallery(msgspec.Struct):
    images: list[_Image] = []
    caption: str = ""


class _SubstackCard(msgspec.Struct, rename="camel"):
    gallery: _Gallery | None = None
    persistent_expression: str = ""


def _from_data(element: Element, _: Element) -> None:
    """Substack exports these empty, with their content as JSON in an attribute."""
    with suppress(msgspec.DecodeError):
        card = msgspec.json.decode(element.attrs.get("data-attrs", ""), type=_SubstackCard)
        if card.gallery and not element.find("img"):
            gallery = Element("figure", {"class": "gallery"}, [])
            gallery.children += [Element("img", {"src": i.src}, []) for i in card.gallery.images]
            if card.gallery.caption:
                gallery.children.append(Element("figcaption", {}, [escape(card.gallery.caption)]))
            element.replace(gallery)
        elif card.persistent_expression and not element.children:
            element.children = [Element("code", {}, [escape(card.persistent_expression)])]


def _class_rule(name: str) -> Rule:
    return lambda element, _: element.add_class(name)


def _tag_rule(tag: str) -> Rule:
    return lambda element, _: setattr(element, "tag", tag)


def _alignment_rule(side: str) -> Rule:
    return lambda element, _: element.attrs.update(align=side)


_RULES: list[tuple[str, Rule]] = [
    *((theirs, _class_rule(ours)) for ours, theirs in _OUR_CLASSES.items()),
    *((theirs, _tag_rule(tag)) for tag, theirs in _TAGS.items()),
    *((theirs, _alignment_rule(side)) for side, theirs in _ALIGNMENTS.items()),
    (_CHROME, lambda element, _: element.remove()),
    (_FOR_SCREEN_READERS, _for_screen_readers),
    ("kg-product-card-rating-star", _star),
    ("has-media-on-the-right", _media_last),
    ("kg-video-card", _video),
    ("kg-audio-thumbnail", _thumbnail),
    ("kg-bookmark-thumbnail", _bookmark_thumbnail),
    ("kg-bookmark-title kg-file-card-title kg-audio-title", _strong),
    ("kg-bookmark-metadata kg-file-card-metadata", _parted),
    ("kg-callout-emoji", _emoji),
    ("wp-block-file__button", _download_button),
    ("MsoFootnoteReference MsoEndnoteReference", _raised),
    ("image-gallery-embed latex-rendered", _from_data),
]
RULES = {name: rule for names, rule in _RULES for name in names.split()}
