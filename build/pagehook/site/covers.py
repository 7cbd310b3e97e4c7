"""Covers in responsive sizes."""

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from pagehook.hosts.rules import ASSETS
from pagehook.project.settings import Settings
from pagehook.site.plan.claims import Media, MediaCopy
from pagehook.site.reader import SiteReader
from pagehook.site.theme.variables import Picture
from pagehook.system.memo import Memo

WIDTHS = (480, 960, 1536)
_SHARE_WIDTH = 1200  # as a JPEG, which every link preview can show


def sizes(width: int) -> Iterator[tuple[int, str]]:
    """The width and format of each copy, the one for link previews last. None is enlarged."""
    yield from ((size, "webp") for size in sorted({min(size, width) for size in WIDTHS}))
    yield min(_SHARE_WIDTH, width), "jpg"


def copies(media: Media, settings: Settings) -> list[MediaCopy]:
    return [
        MediaCopy(
            f"{settings.shared_folder}/{ASSETS}/covers/{media.digest[:20]}-{width}.{extension}",
            media.source,
            media.digest,
            width,
        )
        for width, extension in sizes(media.width)
    ]


def whole_memo(cache: Path, digest: str) -> Memo:
    """Is there once the image has been decoded to its end, and its copies made."""
    return Memo(cache, f"whole {digest}", "")


def resize_memo(cache: Path, digest: str, size: tuple[int, str]) -> Memo:
    width, extension = size
    return Memo(cache, f"{digest}-{width}.{extension}", "")


def prepare_sizes(cache: Path, data: bytes) -> dict[tuple[int, str], bytes]:
    from pagehook.content.formats.images import resized

    digest = sha256(data).hexdigest()
    made = resized(data, sizes)
    for size, copy in made.items():
        resize_memo(cache, digest, size).write(copy)
    whole_memo(cache, digest).write(b"")
    return made


def unusable(media: Media) -> Media:
    """The claim by which pages learn that this cover has no copies."""
    return Media(f"unusable:{media.address}", media.source, media.digest, 0, 0)


def _usable(reader: SiteReader, name: str) -> Media | None:
    media = reader.named(Media, name)
    if media is None or not media.width:
        return None
    return media if reader.claim(unusable(media).key()) is None else None


def picture(reader: SiteReader, settings: Settings, name: str, alt: str) -> Picture | None:
    """None until the image has been copied to content/media/, and if it cannot be decoded."""
    media = reader.remembering(("media", name), _usable, reader, name) if name else None
    if media is None:
        return None
    *shown, share = copies(media, settings)
    return Picture(
        src=settings.href(shown[-1].address),
        srcset=", ".join(f"{settings.href(copy.address)} {copy.width}w" for copy in shown),
        width=shown[-1].width,
        height=max(1, round(media.height * shown[-1].width / media.width)),
        alt=alt,
        share_url=settings.url(share.address),
        share_width=share.width,
        share_height=max(1, round(media.height * share.width / media.width)),
    )
