"""A live build leaves slow work to the background, but only once for each version of a source.

The background merely fills the cache. If the result is not there afterwards, for whatever
reason, the build does the work itself. So the two cannot hand a source back and forth.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pagehook.site.renderer import NotYetError, Renderer
from pagehook.system.memo import Memo

_REDEEMED = b"redeemed "


class Ticket:
    """Both sides write the same file: a ticket that cannot be redeemed cannot be issued."""

    def __init__(self, cache: Path, source: str, job: str = "") -> None:
        self._memo = Memo(cache, f"ticket{job} {source}", "")

    def is_open(self) -> bool:
        return not (self._memo.recall() or _REDEEMED).startswith(_REDEEMED)

    def issue(self, version: str) -> bool:
        wanted = version.encode()
        return self._memo.recall() != _REDEEMED + wanted and self._memo.write(wanted)

    @contextmanager
    def redeemed(self) -> Iterator[None]:
        version = (self._memo.recall() or b"").removeprefix(_REDEEMED)
        yield
        self._memo.write(_REDEEMED + version)


def defer(renderer: Renderer, source: str, version: str, job: str = "") -> None:
    """Call this before slow work that the cache lacks. If it returns, do the work."""
    if renderer.defers and Ticket(renderer.folders.cache, source, job).issue(version):
        renderer.notes.deferred.append(source)
        raise NotYetError
