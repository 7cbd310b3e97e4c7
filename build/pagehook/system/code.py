"""A fingerprint of the code that makes the output: our own, the libraries' and Python's."""

import os
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from pagehook.system.digests import digest
from pagehook.system.files import read_bytes, walk

_LIBRARY = re.compile(
    r"(babel|bleach|jinja2|linkify_it_py|markdown_it_py|markupsafe|mdit_py_plugins|mdurl|msgspec"
    r"|nh3|pagefind\w*|pillow|pygments|pyyaml|tzdata)(?:-.+)?\.(dist|egg)-info",
    re.IGNORECASE,
)
_HEAD_BYTES = 300  # of a library's metadata, which starts with its name and version


@cache
def code_stamp() -> str:
    """No other code reads this code's cache, but the same code does, wherever it is installed."""
    package = str(Path(__file__).parents[1])
    parts = [repr((sys.implementation.cache_tag, sorted(_libraries().items()))).encode()]
    for name in sorted(name for name, _ in walk(package, "__pycache__".__eq__)):
        if name.endswith(".py"):
            parts += [name.encode(), read_bytes(f"{package}/{name}")]
    return digest(b"\0".join(parts), 7)


def _libraries() -> dict[str, tuple[str, bytes]]:
    """importlib.metadata would take ten times as long as all of the stamp."""
    found: dict[str, tuple[str, bytes]] = {}
    for folder in sys.path:
        with suppress(OSError):
            for name in sorted(os.listdir(folder or ".")):
                if library := name.endswith("-info") and _LIBRARY.fullmatch(name):
                    metadata = "METADATA" if library[2] == "dist" else "PKG-INFO"
                    head = _head(os.path.join(folder, name, metadata))
                    found.setdefault(library[1].lower(), (name, head))
    return found


def _head(path: str) -> bytes:
    with suppress(OSError), open(path, "rb", buffering=0) as file:
        return file.read(_HEAD_BYTES)
    return b""
