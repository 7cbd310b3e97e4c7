"""Reading and resizing raster images."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import ExifTags, Image, ImageOps

from pagehook.content import limits
from pagehook.content.problems import ContentError

EXTENSIONS = {"JPEG": "jpg", "PNG": "png", "WEBP": "webp", "GIF": "gif", "AVIF": "avif"}

warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # our own limit is lower


@contextmanager
def _opened(file: Path | io.BytesIO) -> Iterator[Image.Image]:
    too_large = f"the image has more than {limits.IMAGE_PIXELS:,} pixels"
    try:
        with Image.open(file, formats=list(EXTENSIONS)) as image:
            if image.width * image.height > limits.IMAGE_PIXELS:
                raise ContentError(too_large)
            yield image
    except Image.DecompressionBombError:
        raise ContentError(too_large) from None
    except (OSError, SyntaxError, ValueError):
        raise ContentError("this is not a whole JPEG, PNG, WebP, GIF or AVIF image") from None


def _upright_size(image: Image.Image) -> tuple[int, int]:
    """As the reader sees it: a phone stores an upright photo on its side."""
    on_its_side = image.getexif().get(ExifTags.Base.Orientation, 1) in (5, 6, 7, 8)
    return (image.height, image.width) if on_its_side else image.size


def dimensions(file: Path | io.BytesIO) -> tuple[int, int]:
    with _opened(file) as image:
        return _upright_size(image)


def extension_of(data: bytes) -> str:
    """Decode the whole image, to be sure that it is one."""
    with _opened(io.BytesIO(data)) as image:
        image.load()
        return EXTENSIONS.get(image.format or "", "jpg")


def resized(data: bytes, width: int, extension: str) -> bytes:
    with _opened(io.BytesIO(data)) as original:
        full_width, full_height = _upright_size(original)
        shorter_side = max(1, min(full_width, full_height) * width // full_width)
        original.draft(
            None, (shorter_side, shorter_side)
        )  # JPEG can decode at a fraction of its size
        image = ImageOps.exif_transpose(original)
        profile = image.info.get("icc_profile") if image.mode.startswith("RGB") else None
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    height = max(1, round(full_height * width / full_width))
    image = image.resize((width, height), Image.Resampling.BICUBIC, reducing_gap=2)
    image.thumbnail((16383, 16383))  # the most that WebP holds
    if extension == "jpg" and image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    result = io.BytesIO()
    kind = "JPEG" if extension == "jpg" else "WEBP"
    image.save(result, kind, quality=80, method=1, icc_profile=profile)
    return result.getvalue()
