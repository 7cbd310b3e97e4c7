"""Storing one sender's new articles together: they share the lock and the waits for the disk."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

from pagehook.content.readings import NewArticle
from pagehook.content.store import Store


@dataclass(frozen=True)
class FirstWrite:
    """The write of an article of which nothing is stored. It bears on no other such write."""

    store: Store
    file: str
    article: NewArticle
    finish: Callable[[], None]

    def __call__(self) -> None:
        self.store.create({self.file: self.article})
        self.finish()


class WriteGroup:
    """No outcome holds until the group is stored, and none at all if it `has_failed`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = ExitStack()
        self._new: dict[str, FirstWrite] = {}
        self.has_failed = False

    @property
    def is_open(self) -> bool:
        return bool(self._new)

    def takes(self, write: Callable[[], None]) -> bool:
        if not isinstance(write, FirstWrite) or write.file in self._new:
            return False
        if not self._new:
            self._lock.enter_context(self._store.locked())
        self._new[write.file] = write
        return True

    def store(self) -> None:
        new, self._new = self._new, {}
        if new:
            try:
                with self._lock:
                    self._store.create({file: write.article for file, write in new.items()})
                    for write in new.values():
                        write.finish()
            except BaseException:
                self.has_failed = True
                raise
