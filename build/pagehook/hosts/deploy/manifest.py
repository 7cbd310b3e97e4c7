"""The record of what has been deployed."""

import gzip
import zlib
from collections.abc import Callable
from typing import NamedTuple, Self, TypeVar

import msgspec
from msgspec.structs import replace

from pagehook.system.digests import digest

MANIFEST_FILE = ".pagehook-deploy"
FIRST_MANIFEST_FILE = ".pagehook-deploy.gz"  # version 1, which named each file
VERSION = 3
UNKNOWN = "?"  # begins the mark of a page whose source we cannot tell


V = TypeVar("V")


class DeployError(Exception):
    pass


def refuse_newer(version: int) -> None:
    if version > VERSION:
        raise DeployError("the target was deployed by a newer Pagehook; upgrade this one")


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

    def encode(self) -> bytes:
        return gzip.compress(msgspec.json.encode(self), 1, mtime=0)

    @classmethod
    def decode(cls, data: bytes | None) -> Self | None:
        """None if it is missing or damaged."""
        try:
            text = gzip.decompress(data or b"")
            version = msgspec.json.decode(text, type=_Heading).version
            refuse_newer(version)
            manifest = msgspec.json.decode(text, type=cls)
        except (OSError, EOFError, zlib.error, msgspec.DecodeError, UnicodeDecodeError):
            return None
        manifest.version = version
        return manifest if manifest.stays_inside() else None

    def stays_inside(self) -> bool:
        return "/../" not in "/".join(["", *self.files, ""])

    def copy(self) -> "Manifest":
        return replace(self, files=dict(self.files), sources=dict(self.sources))

    def renamed(self, rename: Callable[[str], str | None]) -> "Manifest":
        """A file that gets no name is forgotten."""
        files = {name: state for file, state in self.files.items() if (name := rename(file))}
        return replace(self, files=files, unpurged=[*filter(None, map(rename, self.unpurged))])

    def since(self, before: "Manifest") -> "EntryChanges":
        return EntryChanges(
            _differing(self.files, before.files),
            _differing(self.sources, before.sources),
            gone_files=before.files.keys() - self.files.keys(),
            gone_sources=before.sources.keys() - self.sources.keys(),
        )


class EntryChanges(NamedTuple):
    """Between the entries of two records."""

    files: dict[str, FileState]
    sources: dict[str, SourceState]
    gone_files: set[str]
    gone_sources: set[str]

    @property
    def size(self) -> int:
        return len(self.files) + len(self.sources) + len(self.gone_files) + len(self.gone_sources)

    def onto(self, manifest: Manifest) -> Manifest:
        return replace(
            manifest,
            files=_without(manifest.files, self.gone_files) | self.files,
            sources=_without(manifest.sources, self.gone_sources) | self.sources,
        )

    def then(self, later: "EntryChanges") -> "EntryChanges":
        both = later.onto(Manifest(self.files, sources=self.sources))
        return EntryChanges(
            both.files,
            both.sources,
            gone_files=self.gone_files.difference(later.files) | later.gone_files,
            gone_sources=self.gone_sources.difference(later.sources) | later.gone_sources,
        )

    def renamed(self, rename: Callable[[str], str]) -> "EntryChanges":
        files = {rename(file): state for file, state in self.files.items()}
        return self._replace(files=files, gone_files=set(map(rename, self.gone_files)))


def _differing(entries: dict[str, V], before: dict[str, V]) -> dict[str, V]:
    return {key: state for key, state in entries.items() if state != before.get(key)}


def _without(entries: dict[str, V], keys: set[str]) -> dict[str, V]:
    return {key: state for key, state in entries.items() if key not in keys} if keys else entries


def hashed_name(file: str) -> str:
    """Fit for a target, where anyone may read it. No file's own name begins with a slash."""
    return "/" + digest(file.encode(errors="surrogateescape"), 20)
