"""The record of what has been deployed."""

import gzip
import zlib
from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from pagehook.system.digests import digest

MANIFEST_FILE = ".pagehook-deploy"
FIRST_MANIFEST_FILE = ".pagehook-deploy.gz"  # version 1, which named each file
VERSION = 2
UNKNOWN = "?"  # begins the mark of a page whose source we cannot tell


class DeployError(Exception):
    pass


class FileState(msgspec.Struct, array_like=True, frozen=True, gc=False):
    digest: str  # "" while an upload or deletion may or may not have happened
    mark: str  # stands for the file's source
    is_article: bool


class SourceState(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """A source, as it was last deployed."""

    digest: str  # "" once it is deleted
    event: str  # the platform's newest about it, in text order; "" for the site's own
    is_public: bool
    hidden: int  # how many of its editions are not public
    aliases: list[str] = []  # marks by which it is known again after a move or an adoption
    order: int = 0  # rises with each change to any source
    earlier: list[str] = []  # the digests that this one replaced


class SiteCopy(msgspec.Struct, frozen=True):
    """The copy of the site that last changed the target."""

    place: str = ""
    commit: str = ""  # only of a fresh clone
    committed_at: int = 0


class _Heading(msgspec.Struct):
    version: int = 1


class Manifest(msgspec.Struct):
    files: dict[str, FileState] = {}
    unpurged: list[str] = []
    sources: dict[str, SourceState] = {}  # by mark
    deployer: SiteCopy = SiteCopy()
    scrubbed: str = ""  # stands for what was last taken out of the kept files
    unsettled_since: int = 0  # the output may have changed under a command since then, in ns
    has_predecessor: bool = False  # the target may still have the record of version 1
    version: int = VERSION

    def encode(self, compression: int = 1) -> bytes:
        return gzip.compress(msgspec.json.encode(self), compression, mtime=0)

    @classmethod
    def decode(cls, data: bytes | None) -> "Manifest | None":
        """None if it is missing or damaged."""
        try:
            text = gzip.decompress(data or b"")
            version = msgspec.json.decode(text, type=_Heading).version
            if version > VERSION:
                raise DeployError("the target was deployed by a newer Pagehook; upgrade this one")
            manifest = msgspec.json.decode(text, type=cls)
        except (OSError, EOFError, zlib.error, msgspec.DecodeError, UnicodeDecodeError):
            return None
        manifest.version = version
        return None if "/../" in "/".join(["", *manifest.files, ""]) else manifest

    def copy(self) -> "Manifest":
        return replace(self, files=dict(self.files), sources=dict(self.sources))

    def renamed(self, rename: Callable[[str], str | None]) -> "Manifest":
        """A file that gets no name is forgotten."""
        files = {name: state for file, state in self.files.items() if (name := rename(file))}
        return replace(self, files=files, unpurged=[*filter(None, map(rename, self.unpurged))])


def hashed_name(file: str) -> str:
    """Fit for a target, where anyone may read it. No file's own name begins with a slash."""
    return "/" + digest(file.encode(errors="surrogateescape"), 20)
