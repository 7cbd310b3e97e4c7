"""Files that are copied or resized rather than rendered."""

from hashlib import sha256
from pathlib import Path

from pagehook.content.problems import ContentError
from pagehook.site.claims import CoverInUse, Media, MediaCopy, Static
from pagehook.site.covers import copies, resize_memo, resized_copy
from pagehook.site.studio import NotYetError, Studio


def render_static(studio: Studio, claim: Static) -> bytes:
    return Path(claim.path).read_bytes() if claim.text is None else claim.text


def claim_cover_sizes(studio: Studio, claim: CoverInUse) -> None:
    if media := studio.view.named(Media, claim.address):
        studio.notes.claims += copies(media, studio.settings)


def render_media_copy(studio: Studio, claim: MediaCopy) -> bytes:
    path = studio.folders.content / claim.source
    data = path.read_bytes() if path.exists() else b""
    if sha256(data).hexdigest() != claim.digest:
        studio.notes.outdated.append(claim.source)
        raise NotYetError
    if not claim.width:
        return data
    extension = claim.address.rpartition(".")[2]
    size = (claim.digest, claim.width, extension)
    if studio.hurry and resize_memo(studio.folders.cache, *size).recall() is None:
        studio.notes.slow.append(claim.source)
        raise NotYetError
    try:
        return resized_copy(studio.folders.cache, data, *size)
    except ContentError as error:
        error.file = f"content/{claim.source}"
        raise
