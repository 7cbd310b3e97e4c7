"""Covers in responsive sizes."""

import io
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from pagehook.content.memo import Memo
from pagehook.content.settings import Settings
from pagehook.site.claims import Media, MediaCopy
from pagehook.site.context import Picture
from pagehook.site.view import View

_WIDTHS = (480, 960, 1536)
_SHARE_WIDTH = 1200  # as a JPEG, which every link preview can show


def sizes(width: int) -> Iterator[tuple[int, str]]:
    """The width and format of each copy, the one for link previews last. None is enlarged."""
    yield from ((size, "webp") for size in sorted({min(size, width) for size in _WIDTHS}))
    yield min(_SHARE_WIDTH, width), "jpg"


def copies(media: Media, settings: Settings) -> list[MediaCopy]:
    return [
        MediaCopy(
            media.variant(settings.shared_folder, width, extension),
            media.source,
            media.digest,
            width,
        )
        for width, extension in (sizes(media.width) if media.width else ())
    ]


def resize_memo(cache: Path, digest: str, width: int, extension: str) -> Memo:
    return Memo(cache, f"{digest}-{width}.{extension}", "")


def resized_copy(cache: Path, data: bytes, digest: str, width: int, extension: str) -> bytes:
    def resize() -> bytes:
        from pagehook.content.images import resized

        return resized(data, width, extension)

    return resize_memo(cache, digest, width, extension).get(resize)


def prepare_sizes(cache: Path, data: bytes) -> None:
    from pagehook.content.images import dimensions

    digest = sha256(data).hexdigest()
    for width, extension in sizes(dimensions(io.BytesIO(data))[0]):
        resized_copy(cache, data, digest, width, extension)


def picture(view: View, settings: Settings, name: str, alt: str) -> Picture | None:
    """None until the image has been copied to content/media/."""
    media = view.remembering(("media", name), view.named, Media, name) if name else None
    if media is None or not media.width:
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
