"""The site's own images in a page's text, in responsive sizes.

Which copies are worth having is known only once they are made. So a page that finds none claims
an `ImageInUse`, shows the original, and is rendered again when that has yielded `ImageSizes`.
"""

from hashlib import sha256
from pathlib import Path

import msgspec

from pagehook.hosts.rules import IMAGES
from pagehook.project.settings import Settings
from pagehook.site.covers import WIDTHS
from pagehook.site.plan.claims import Claim, File, ImageSizes, Turn
from pagehook.system.digests import digest
from pagehook.system.memo import Memo

JOB = "sizes"  # for a ticket


class ImageInUse(Claim):
    """Its address is that of the original."""

    source: str  # in content/, or else a full path
    digest: str

    def key(self) -> str:
        return self.key_of(f"{self.digest} {self.source}")

    def turn(self) -> Turn:
        return Turn.LATER

    def name(self) -> str:
        """Begins those of its copies. Two files with the same bytes each have their own."""
        return digest(f"{self.digest}{self.address}".encode(), 20)


class ImageCopy(File):
    image: ImageInUse
    width: int
    page_source: str

    def turn(self) -> Turn:
        return Turn.FIRST  # before the page that offers it, since a browser tries no other

    def origin(self) -> str:
        return self.page_source


def copy_address(image: ImageInUse, width: int, settings: Settings) -> str:
    return f"{settings.shared_folder}/{IMAGES}/{image.name()}-{width}.webp"


def widths_for(width: int) -> list[int]:
    """Of the copies that an image may get. None is enlarged."""
    return sorted({min(size, width) for size in WIDTHS})


def copy_memo(cache: Path, image_digest: str, width: int) -> Memo:
    return Memo(cache, f"image {image_digest} {width}", "")


def _sizes_memo(cache: Path, image_digest: str) -> Memo:
    return Memo(cache, f"image {image_digest}", "")


def known_sizes(cache: Path, image_digest: str) -> ImageSizes | None:
    kept = _sizes_memo(cache, image_digest).recall()
    return msgspec.msgpack.decode(kept, type=ImageSizes) if kept else None


def prepare_copies(cache: Path, data: bytes) -> tuple[ImageSizes, dict[int, bytes]]:
    from pagehook.content.formats.images import lighter_copies

    made, name = lighter_copies(data, widths_for), sha256(data).hexdigest()
    for width, copy in made.copies.items():
        copy_memo(cache, name, width).write(copy)
    sizes = ImageSizes(name, made.width, made.height, sorted(made.copies), made.needs_original)
    _sizes_memo(cache, name).write(msgspec.msgpack.encode(sizes))
    return sizes, made.copies
