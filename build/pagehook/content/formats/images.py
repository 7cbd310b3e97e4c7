"""Reading and resizing raster images."""

import io
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags, Image, ImageChops, ImageOps

from pagehook.content.formats.metadata.strip import stripped
from pagehook.project import limits
from pagehook.project.problems import ContentError

EXTENSIONS = {"JPEG": "jpg", "PNG": "png", "WEBP": "webp", "GIF": "gif", "AVIF": "avif"}
_SPACES = {"1": "L", "L": "L", "LA": "L", "CMYK": "CMYK"}  # any other mode is RGB
_PROFILE_SPACES = {"RGB": b"RGB ", "L": b"GRAY", "CMYK": b"CMYK"}
_SCREEN_GAMMA = 1 / 2.2
_WEBP_SIDE = 16383  # the most that it holds
_AFTER_PIXELS = 20  # bytes of a PNG: its last chunk's name and checksum, and the end mark

Size = tuple[int, str]  # the width and the extension of a copy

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
    except (OSError, SyntaxError, ValueError, RuntimeError, EOFError):
        raise ContentError("this is not a whole JPEG, PNG, WebP, GIF or AVIF image") from None


def _upright_size(image: Image.Image, exif: Image.Exif | None = None) -> tuple[int, int]:
    """As the reader sees it: a phone stores an upright photo on its side."""
    exif = image.getexif() if exif is None else exif
    on_its_side = exif.get(ExifTags.Base.Orientation, 1) in (5, 6, 7, 8)
    return (image.height, image.width) if on_its_side else image.size


def dimensions(file: Path) -> tuple[int, int]:
    with _opened(file) as image:
        if image.format == "PNG" and _ends_with_pixels(file.read_bytes()):
            # A PNG's own method decodes all its pixels, to look for an orientation after them.
            exif = Image.Image.getexif(image)
            image.verify()
            return _upright_size(image, exif)
        return _upright_size(image)


def _ends_with_pixels(png: bytes) -> bool:
    last = png.rfind(b"IDAT")
    return last + int.from_bytes(png[last - 4 : last]) + _AFTER_PIXELS == len(png)


def extension_of(data: bytes) -> str:
    """Decode the whole image, to be sure that it is one."""
    with _opened(io.BytesIO(data)) as image:
        image.draft(None, (1, 1))
        image.load()
        return EXTENSIONS.get(image.format or "", "jpg")


def resized(data: bytes, sizes_for: Callable[[int], Iterable[Size]]) -> dict[Size, bytes]:
    """The copies keep the colour profile, and no other metadata."""
    with _opened(io.BytesIO(data)) as original:
        full_width, full_height = _upright_size(original)
        sizes = list(sizes_for(full_width))
        image, profile = _decoded(original, data, max(width for width, _ in sizes))
    copies = {}
    for width, extension in sizes:
        height = max(1, round(full_height * width / full_width))
        copy = image.resize((width, height), Image.Resampling.BICUBIC, reducing_gap=2)
        copies[width, extension] = _encoded(copy, extension, profile)
    return copies


class LighterCopies(NamedTuple):
    width: int  # of the original; 0 if it cannot be read
    height: int
    copies: dict[int, bytes]  # WebP, by width
    needs_original: bool = False  # it is sharper than the widest of them, and worth its bytes


def lighter_copies(data: bytes, widths_for: Callable[[int], list[int]]) -> LighterCopies:
    """Only those that have fewer bytes than every wider one. An animation gets none."""
    full_width = full_height = 0
    try:
        with _opened(io.BytesIO(data)) as original:
            full_width, full_height = _upright_size(original)
            is_lossy = original.format in ("JPEG", "MPO", "AVIF")
            # A phone's second picture, such as a depth map, is no animation.
            if getattr(original, "is_animated", False) and original.format != "MPO":
                return LighterCopies(full_width, full_height, {})
            widths = widths_for(full_width)
            image, profile = _decoded(original, data, max(widths))
        to_beat = len(stripped(data))
    except ContentError:
        return LighterCopies(full_width, full_height, {})
    is_flat = _is_flat(image)
    is_exact = is_flat and not is_lossy
    quality = 50 if is_exact else 92 if is_flat else 80  # without loss, it stands for effort
    copies = {}
    for width in sorted(widths, reverse=True):
        height = max(1, round(full_height * width / full_width))
        if height <= _WEBP_SIDE:
            copy, file = image.resize((width, height), Image.Resampling.BICUBIC), io.BytesIO()
            copy.save(
                file, "WEBP", lossless=is_exact, quality=quality, method=1, icc_profile=profile
            )
            image = image if is_flat else copy  # a photo's next size is made quicker from this
            if file.tell() < to_beat:
                copies[width], to_beat = file.getvalue(), file.tell()
    sharpest = full_width if is_exact else max(widths)
    return LighterCopies(full_width, full_height, copies, sharpest not in copies)


def _is_flat(image: Image.Image) -> bool:
    """In a screenshot or a diagram, unlike a photo, most pixels are the same as the next."""
    rows = image.resize((image.width, min(image.height, 100)), Image.Resampling.NEAREST)
    steps = ImageChops.difference(rows, ImageChops.offset(rows, 1, 0))
    greys = steps.point([0, *[255] * 255] * len(steps.mode)).convert("L")
    return greys.histogram()[0] > rows.width * rows.height / 2


def _decoded(original: Image.Image, data: bytes, widest: int) -> tuple[Image.Image, bytes | None]:
    """Upright, at least so wide, and without metadata; and its colour profile."""
    full_width, full_height = _upright_size(original)
    shorter_side = max(1, min(full_width, full_height) * widest // full_width)
    original.draft(None, (shorter_side, shorter_side))  # JPEG can decode at a fraction
    is_deep = original.format == "PNG" and data[24] == 16
    ImageOps.exif_transpose(original, in_place=True)
    image, profile = _in_screen_colours(_in_eight_bits(original) if is_deep else original)
    image.info.clear()
    return image, profile


def _in_eight_bits(image: Image.Image) -> Image.Image:
    """Pillow clips 16-bit greys to white, and leaves a PNG's transparent colour in 16 bits."""
    transparent = image.info.pop("transparency", None)
    if image.mode.startswith("I"):
        greys = image.convert("I")
        image = greys.point([round(grey / 257) for grey in range(65536)], "L")
        if transparent is not None:
            image.putalpha(greys.point([0 if g == transparent else 255 for g in range(65536)], "L"))
    elif transparent is not None:
        image.info["transparency"] = tuple(value >> 8 for value in transparent)
    return image


def _in_screen_colours(image: Image.Image) -> tuple[Image.Image, bytes | None]:
    """As RGB or RGBA, with the profile that goes with that."""
    profile = image.info.get("icc_profile") or b""
    result = image.convert("RGBA" if image.has_transparency_data else "RGB")
    space = _SPACES.get(image.mode, "RGB")
    fits = profile[16:20] == _PROFILE_SPACES[space]
    if fits and space == "RGB":
        return result, profile
    gamma = None if "srgb" in image.info else image.info.get("gamma")
    if fits:
        from PIL import ImageCms

        with suppress(ImageCms.PyCMSError):  # browsers too pass over a profile that is unusable
            source, screen = image.convert(space), ImageCms.createProfile("sRGB")
            shown = ImageCms.profileToProfile(source, io.BytesIO(profile), screen, outputMode="RGB")
            if shown and result.mode == "RGBA":
                shown.putalpha(result.getchannel("A"))
            return shown or result, None
    elif gamma:
        curve = [round(255 * (value / 255) ** (_SCREEN_GAMMA / gamma)) for value in range(256)]
        result = result.point([*curve, *curve, *curve, *range(256)][: 256 * len(result.mode)])
    return result, None


def _encoded(image: Image.Image, extension: str, profile: bytes | None) -> bytes:
    image.thumbnail((_WEBP_SIDE, _WEBP_SIDE))
    if extension == "jpg" and image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    result = io.BytesIO()
    kind = "JPEG" if extension == "jpg" else "WEBP"
    image.save(result, kind, quality=80, method=1, icc_profile=profile)
    return result.getvalue()
