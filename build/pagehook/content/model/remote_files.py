"""The files that are copied from a sender. Each has the same path on the site and in content/."""

import re

REMOTE_FOLDER = "/media/"
REMOTE_IMAGES = ("jpg", "jpeg", "png", "webp", "gif", "avif")
# None of these can run a script on the site's origin, as HTML or SVG could.
REMOTE_OTHERS = frozenset(
    "csv doc docx epub ics json key m4a mov mp3 mp4 odp ods odt oga ogg ogv pdf ppt pptx txt wav "  # noqa: SIM905
    "webm xls xlsx zip".split()
)


def remote_files_in(given: object) -> dict[str, str] | None:
    """The URL of each path. Someone may have edited the list, and each path becomes a file."""
    kinds = "|".join([*REMOTE_IMAGES, *sorted(REMOTE_OTHERS)])
    pattern = rf"{REMOTE_FOLDER}[0-9a-f]{{12}}/[a-z0-9-]{{1,60}}\.(?:{kinds})"
    files = given.items() if isinstance(given, dict) else ()
    return {p: url for p, url in files if isinstance(url, str) and re.fullmatch(pattern, p)} or None
