"""The links in one page's text, and the files that it publishes by referring to them."""

import re
from hashlib import file_digest
from urllib.parse import urljoin

from pagehook.project.addresses import encoded, encoded_url, is_relative, split_link
from pagehook.site.html.links import file_at, names_of
from pagehook.site.images import ImageInUse
from pagehook.site.plan.addresses import attachment_address
from pagehook.site.plan.claims import Media, MediaCopy, Page, Static
from pagehook.site.renderer import Renderer

_HAS_EXTENSION = re.compile(r"\.[^/.?#]++(?:$|[?#])")
_RASTER = r"(?i)\.(?:jpe?g|png|webp|gif|avif)(?:$|[?#])"


class Links:
    def __init__(self, renderer: Renderer, page: Page, *, absolute: bool = False) -> None:
        self._renderer = renderer
        self._page = page
        self.is_for_feed = absolute
        self.images: dict[str, ImageInUse] = {}  # the site's own, by the URL that each was given
        self.mended: list[tuple[str, str, str | None]] = []

    def mend(self, attribute: str, link: str) -> str | None:
        url = self._mend(attribute, link)
        self.mended.append((attribute, link, url))
        return url

    def forbid_reuse(self) -> None:
        """For a text that depends on more than its links: note a result that no mending repeats."""
        self.mended.append(("src", "", None))

    def _mend(self, attribute: str, link: str) -> str | None:
        renderer, page = self._renderer, self._page
        link = target = link.strip()
        if is_relative(link):
            target = _joined(encoded(next(iter(page.versions.values()))), link)
        has_extension = _HAS_EXTENSION.search(target)
        mended = self.attachment(target) if has_extension else None
        if mended is None and attribute == "href":
            mended = renderer.page_href(target, page.lang)
            if mended == "":
                return None
        if mended is None and not has_extension and target.startswith("/"):
            mended = self.attachment(target)  # such as a Makefile
        if mended is None:  # only now, or a page would find its own attachment and not claim it
            mended = renderer.file_href(target)
        url = mended or (encoded_url(link) if " " in link else link)
        if not self.is_for_feed:
            if has_extension and url not in self.images and re.search(_RASTER, url):
                self._note_static_image(url)
            return url
        return (
            renderer.absolute(url) if mended else _joined(renderer.settings.url(page.address), url)
        )

    def attachment(self, link: str) -> str | None:
        """A file beside the Markdown pages is published for as long as a page refers to it."""
        renderer = self._renderer
        for name in names_of(link, renderer.settings):
            if name.startswith("/") and (media := renderer.reader.named(Media, name)):
                address = attachment_address(renderer.settings, name)
                href = renderer.settings.href(address) + encoded_url(split_link(link).suffix)
                if self.is_for_feed:
                    return href
                copy = MediaCopy(address, media.source, media.digest, 0, self._page.source)
                renderer.notes.claims.append(copy)
                if media.width:
                    self.images[href] = ImageInUse(name, media.source, media.digest)
                return href
        return None

    def _note_static_image(self, url: str) -> None:
        reader = self._renderer.reader
        if isinstance(file := file_at(reader, self._renderer.settings, url), Static):
            image = reader.remembering(("static image", file.address), _static_image, file)
            self.images |= {url: image} if image else {}


def _static_image(file: Static) -> ImageInUse | None:
    try:
        with open(file.path, "rb") as opened:
            return ImageInUse(file.address, file.path, file_digest(opened, "sha256").hexdigest())
    except OSError:
        return None  # its own output reports why


def _joined(base: str, link: str) -> str:
    try:
        return urljoin(base, link)
    except ValueError:  # such as http://[
        return link
