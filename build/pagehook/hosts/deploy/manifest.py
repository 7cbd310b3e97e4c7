"""What is to be deployed, and the record, kept at the target, of what has been."""

import gzip
import zlib
from collections.abc import Callable
from typing import NamedTuple

import msgspec

from pagehook.content.record import FORMAT

MANIFEST_FILE = ".pagehook-deploy.gz"


class DeployError(Exception):
    pass


class Entry(msgspec.Struct, array_like=True, gc=False):
    digest: str  # "" while an upload or deletion may or may not have happened
    mark: str  # stands for the file's source
    is_article: bool


class Snapshot(NamedTuple):
    """The built site."""

    edition: str
    files: dict[str, Entry]
    redirects: dict[str, str]  # by the file that has, or would have, the stub page
    path: Callable[[str], str]
    is_spared: Callable[[str, str], bool]  # by file and mark: keep it, though it is not built now
    is_incomplete: bool  # something broken has no last good page in this output


class Manifest(msgspec.Struct):
    files: dict[str, Entry] = {}
    unpurged: list[str] = []
    format: int = FORMAT

    def encode(self) -> bytes:
        return gzip.compress(msgspec.json.encode(self), compresslevel=1, mtime=0)

    @classmethod
    def decode(cls, data: bytes) -> "Manifest":
        try:
            manifest = msgspec.json.decode(gzip.decompress(data), type=cls)
        except (OSError, EOFError, zlib.error, msgspec.DecodeError):
            manifest = None
        if manifest is None or any("/../" in f"/{file}/" for file in manifest.files):
            raise DeployError(
                f"{MANIFEST_FILE} at the target is damaged; delete it and deploy again"
            )
        if manifest.format > FORMAT:
            raise DeployError("the target was deployed by a newer Pagehook; upgrade this one")
        return manifest
