"""Telling an image by its bytes, whatever its name, and stripping it."""

import binascii
import re
from base64 import b64decode, b64encode
from collections.abc import Callable

from pagehook.content.formats.metadata import boxes, tiff, web
from pagehook.content.formats.metadata.reader import MalformedError
from pagehook.project.problems import ContentError


def _refuse(_: bytes) -> bytes:
    raise MalformedError("is a camera raw or Photoshop file")


_FORMATS: dict[bytes, Callable[[bytes], bytes]] = {
    rb"\xff\xd8\xff": web.strip_jpeg,
    rb"\x89PNG\r\n\x1a\n": web.strip_png,
    rb"RIFF....WEBP": web.strip_webp,
    rb"GIF8[79]a": web.strip_gif,
    rb"\0\0\0.ftyp(?:....){0,16}?(?:avi[fs]|hei[cxms]|hev[cxms]|mif[12]|msf1)": boxes.strip_heif,
    rb"\0\0\0\x0c(?:JXL |jP  )\r\n\x87\n": boxes.strip_boxed_jpeg,
    rb"II\*\0....CR\x02|IIR[OS]\x08\0|MMOR\0|IIU\0|II\x1a\0\0\0HEAP|\0\0\0.ftypcrx ": _refuse,
    rb"FUJIFILMCCD-RAW|FOVb.\0|\0MRM|8BPS\0": _refuse,
    rb"II[*+]\0|MM\0[*+]": tiff.strip_tiff,
    rb"\0\0[\1\2]\0[^\0]\0": web.strip_icon,
}
_LINE_BREAK = re.compile(r"\s|&#(?:1[03]|x[AaDd]);")
_DATA_URL = re.compile(
    rf"(data:image/[\w.+-]+;base64,)((?:[A-Za-z0-9+/=]++|{_LINE_BREAK.pattern})++)", re.IGNORECASE
)


def stripped(data: bytes) -> bytes:
    """An image without its metadata. Any other file, and an image with none, stays as it is."""
    for signature, strip in _FORMATS.items():
        if re.match(signature, data, re.DOTALL):
            try:
                return strip(data)
            except MalformedError as error:
                raise _unpublishable(str(error)) from None
    return data


def with_images_stripped(text: str) -> str:
    """The same for each image in a `data:` URL."""
    return _DATA_URL.sub(_stripped_url, text)


def _stripped_url(url: re.Match[str]) -> str:
    digits = _LINE_BREAK.sub("", url[2]).rstrip("=")
    try:
        data = b64decode(digits + "=" * (-len(digits) % 4), validate=True)
    except binascii.Error:
        raise _unpublishable("is not valid base64") from None
    clean = stripped(data)
    return url[0] if clean == data else url[1] + b64encode(clean).decode()


def _unpublishable(reason: str) -> ContentError:
    return ContentError(
        f"the image {reason}, so location and camera data cannot be taken out of it, and it is "
        "not published; export it again as a JPEG, PNG or WebP"
    )
