"""The shards that Pagefind has made, as they wait in the cache for a build to publish them."""

import os
from pathlib import Path

import msgspec

from pagehook.project.folders import Folders
from pagehook.site.plan.shards import Shard
from pagehook.system.code import code_stamp
from pagehook.system.files import replace_file

ENGINE = "pagefind.js"  # in each shard's folder
_SHARDS, _FILES = "shards", "files"


class IndexFile(msgspec.Struct, array_like=True):
    name: str
    digest: str
    # For the file that holds one page's text: the key and the digest of its `SearchDocument`.
    document: str = ""
    text: str = ""


class MadeShard(msgspec.Struct, array_like=True):
    shard: Shard
    version: str  # of its files
    pages: int
    has_stemmer: bool
    engine: str  # the digest of Pagefind's script
    takedown: str  # the last one before its pages were read
    code: str
    is_exact: bool  # no page in the output differed from what the build wrote

    def is_current(self, wanted: Shard | None) -> bool:
        return self.shard == wanted and self.code == code_stamp()


class ShardCache:
    """Only the holder of the build lock changes it."""

    def __init__(self, folders: Folders) -> None:
        self.folder = folders.build_cache / "search"

    def shards(self) -> dict[str, MadeShard]:
        """By folder. One that is lost or damaged is simply not there."""
        try:
            present = set(os.listdir(self.folder))
            made = msgspec.json.decode((self.folder / _SHARDS).read_bytes(), type=list[MadeShard])
        except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
            return {}
        return {each.shard.folder: each for each in made if each.shard.folder in present}

    def files(self, folder: str) -> list[IndexFile]:
        try:
            data = (self.folder / folder / _FILES).read_bytes()
            return msgspec.json.decode(data, type=list[IndexFile])
        except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
            return []

    def keep(self, made: list[MadeShard]) -> None:
        replace_file(f"{self.folder}/{_SHARDS}", msgspec.json.encode(made))

    def replace(self, kept: list[MadeShard], new: list[MadeShard], work: Path) -> None:
        """Take the new ones from their folders in `work`, and leave all that is not kept there."""
        self.keep(kept)  # first, so that a crash leaves no shard under another's description
        for name in set(os.listdir(self.folder)) - {_SHARDS, *(m.shard.folder for m in kept)}:
            (self.folder / name).rename(work / f"old.{name}")
        for made in new:
            (work / made.shard.folder).rename(self.folder / made.shard.folder)
        self.keep(kept + new)


def write_files(folder: Path, files: list[IndexFile]) -> bytes:
    (folder / _FILES).write_bytes(listing := msgspec.json.encode(files))
    return listing
