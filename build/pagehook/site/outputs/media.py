"""Files that are copied or resized rather than rendered. No image keeps its metadata."""

from hashlib import sha256
from pathlib import Path

from pagehook.project.problems import ContentError
from pagehook.project.settings import Settings
from pagehook.site import covers, images
from pagehook.site.deferral import defer
from pagehook.site.images import ImageCopy, ImageInUse
from pagehook.site.plan.articles import Placement
from pagehook.site.plan.claims import Claim, ImageSizes, Media, MediaCopy, Static, Turn
from pagehook.site.plan.kinds import Kind
from pagehook.site.renderer import NotYetError, Renderer
from pagehook.system.durable import read_if_present

_MAY_EMBED_IMAGES = (".svg", ".css")


class CoverInUse(Claim):
    """Rendering it decodes the cover, and leaves all its copies in the cache."""

    def turn(self) -> Turn:
        return Turn.FIRST


def _cover_of(settings: Settings, article: Placement) -> list[CoverInUse]:
    cover = article.card.cover
    return [CoverInUse(cover.media)] if cover and cover.media and article.editions else []


def _render_static(renderer: Renderer, claim: Static) -> bytes:
    path, root = Path(claim.path), renderer.folders.root
    data = path.read_bytes() if claim.text is None else claim.text
    label = path.relative_to(root) if path.is_relative_to(root) else path
    return _publishable(renderer, claim.file(), data, str(label))


def _claim_sizes(renderer: Renderer, claim: CoverInUse) -> None:
    media = renderer.reader.named(Media, claim.address)
    if media is None or not media.width:
        return
    if covers.whole_memo(renderer.folders.cache, media.digest).recall() is None:
        data = _read(renderer, media)
        defer(renderer, media.source, media.digest)
        try:
            covers.prepare_sizes(renderer.folders.cache, data)
        except ContentError as error:
            renderer.notes.problems.append(error.problem(f"content/{media.source}"))
            renderer.notes.claims.append(covers.unusable(media))
            return
    renderer.notes.claims += covers.copies(media, renderer.settings)


def _render_copy(renderer: Renderer, claim: MediaCopy) -> bytes:
    label = f"content/{claim.source}"
    if not claim.width:
        return _publishable(renderer, claim.file(), _read(renderer, claim), label)
    size = (claim.width, claim.address.rpartition(".")[2])
    if copy := covers.resize_memo(renderer.folders.cache, claim.digest, size).recall():
        return copy
    data = _read(renderer, claim)
    defer(renderer, claim.source, claim.digest)
    try:
        return covers.prepare_sizes(renderer.folders.cache, data)[size]
    except ContentError as error:
        error.file = label
        raise


def _claim_image_sizes(renderer: Renderer, image: ImageInUse) -> None:
    sizes = images.known_sizes(renderer.folders.cache, image.digest)
    renderer.notes.claims.append(sizes or _make_copies(renderer, image)[0])


def _render_image_copy(renderer: Renderer, claim: ImageCopy) -> bytes:
    copy = images.copy_memo(renderer.folders.cache, claim.image.digest, claim.width).recall()
    return copy or _make_copies(renderer, claim.image)[1][claim.width]


def _make_copies(renderer: Renderer, image: ImageInUse) -> tuple[ImageSizes, dict[int, bytes]]:
    data = _read(renderer, image)
    defer(renderer, image.source, image.digest, images.JOB)
    return images.prepare_copies(renderer.folders.cache, data)


def _read(renderer: Renderer, media: Media | MediaCopy | ImageInUse) -> bytes:
    data = read_if_present(renderer.folders.content / media.source) or b""
    if sha256(data).hexdigest() != media.digest:
        if not Path(media.source).is_absolute():  # a static file has no card
            renderer.notes.outdated.append(media.source)
        raise NotYetError
    return data


def _publishable(renderer: Renderer, file: str, data: bytes, label: str) -> bytes:
    from pagehook.content.formats.metadata.strip import stripped, with_images_stripped

    try:
        if file.lower().endswith(_MAY_EMBED_IMAGES) and b";base64," in data:
            return with_images_stripped(stripped(data).decode("latin-1")).encode("latin-1")
        return stripped(data)
    except ContentError as error:
        # An earlier release published it as it is, and that is no good file to fall back on.
        renderer.notes.unfit = data
        error.file = label
        raise


KINDS = [
    Kind(Static, _render_static),
    Kind(CoverInUse, _claim_sizes, of_article=_cover_of),
    Kind(MediaCopy, _render_copy),
    Kind(ImageInUse, _claim_image_sizes),
    Kind(ImageCopy, _render_image_copy),
]
