"""Giving the site's own images in a text their size, and copies for a browser to pick from."""

import re
from html import escape

from pagehook.content.model.markup import attributes_of, name_of, with_tags
from pagehook.site.images import ImageCopy, ImageInUse, copy_address, known_sizes
from pagehook.site.plan.claims import ImageSizes, Page
from pagehook.site.renderer import Renderer

_COLUMN = 768  # pixels: the widest that a theme is likely to show an image in the text


def with_sizes(html: str, renderer: Renderer, page: Page, own: dict[str, ImageInUse]) -> str:
    """`own` has the images by the URL that the text has for each."""

    def sized(tag: re.Match[str]) -> str:
        given = attributes_of(tag) if name_of(tag) == "img" else {}
        image = own.get(given.get("src", ""))
        sizes = image and _sizes_of(renderer, image)
        if not (image and sizes and sizes.width):
            return tag[0]
        added = _dimensions(given, sizes)
        if sizes.widths and "srcset" not in given:
            width = (given | added).get("width", "")
            shown = min(_pixels(width) or sizes.width, _COLUMN)
            added["srcset"] = _srcset(renderer, page, image, sizes, given["src"])
            added["sizes"] = f"(min-width: {shown}px) {shown}px, 100vw"
        if "fetchpriority" not in given:
            added["loading"] = "lazy"
        new = (f' {name}="{escape(value)}"' for name, value in added.items() if name not in given)
        return f"<img{''.join(new)}{tag['attributes']}>"

    return with_tags(html, sized)


def _sizes_of(renderer: Renderer, image: ImageInUse) -> ImageSizes | None:
    """The cache only spares the page a second writing."""
    renderer.notes.claims.append(image)
    planned = renderer.reader.named(ImageSizes, image.digest)
    return planned or known_sizes(renderer.folders.cache, image.digest)


def _pixels(length: str) -> int:
    found = re.fullmatch(r"\s*([0-9]{1,5})(?:px)?\s*", length)
    return int(found[1]) if found else 0


def _dimensions(given: dict[str, str], sizes: ImageSizes) -> dict[str, str]:
    """What the author gave stays, and decides the other."""
    if "width" not in given and "height" not in given:
        return {"width": str(sizes.width), "height": str(sizes.height)}
    if width := _pixels(given.get("width", "")):
        return {"height": str(max(1, round(width * sizes.height / sizes.width)))}
    if height := _pixels(given.get("height", "")):
        return {"width": str(max(1, round(height * sizes.width / sizes.height)))}
    return {}


def _srcset(renderer: Renderer, page: Page, image: ImageInUse, sizes: ImageSizes, src: str) -> str:
    settings, offers = renderer.settings, []
    for width in sizes.widths:
        address = copy_address(image, width, settings)
        renderer.notes.claims.append(ImageCopy(address, image, width, page.source))
        offers.append(f"{settings.href(address)} {width}w")
    if sizes.needs_original:
        offers.append(f"{src.rstrip(',')} {sizes.width}w")
    return ", ".join(offers)
