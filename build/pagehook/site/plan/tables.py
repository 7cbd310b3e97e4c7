"""Typed tables in memory, which read through to whatever stored them and know what changed."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

V = TypeVar("V")

_ROWS_IN_MEMORY = 25_000
_SHARE_ONCE_TOO_MANY = 5  # a table that does not fit gains little from holding more than a fifth


class Table(Generic[V]):
    def __init__(
        self,
        load: Callable[[Sequence[str]], Iterable[tuple[str, V]]] = lambda keys: (),
        *,
        is_whole: bool = True,
    ) -> None:
        """While a table `is_whole`, a key that is not in memory is nowhere."""
        self._load = load
        self.reads_through = not is_whole
        self._capacity = _ROWS_IN_MEMORY
        self._rows: dict[str, V | None] = {}
        self._changed: dict[str, V | None] = {}

    def get(self, key: str) -> V | None:
        if self.reads_through and key not in self._rows:
            self.prefetch([key])
        return self._rows.get(key)

    def prefetch(self, keys: Iterable[str]) -> None:
        """Load these rows at once, rather than one by one."""
        if self.reads_through and (missing := [key for key in keys if key not in self._rows]):
            self._rows.update(dict.fromkeys(missing))
            self._rows.update(self._load(missing))

    def hold_all(self, stored: Sequence[str]) -> None:
        """Load every row, if they fit: then a miss costs no look-up in the store."""
        if len(stored) <= _ROWS_IN_MEMORY:
            self.prefetch(stored)
            self.reads_through = False

    def set(self, key: str, value: V | None) -> None:
        """None deletes the row."""
        self._rows[key] = self._changed[key] = value

    def take_changes(self, keys: Iterable[str] | None = None) -> dict[str, V | None]:
        """The rows to store: all that were set, or only those with these keys."""
        changed = self._changed
        if keys is None:
            self._changed = {}
            return changed
        taken = {key: changed.pop(key) for key in keys if key in changed}
        if len(changed) > _ROWS_IN_MEMORY:  # to forget these later, we would copy all the others
            self.reads_through = True
            for key in taken:
                del self._rows[key]
        return taken

    def fits(self) -> bool:
        return len(self._rows) <= self._capacity

    def trim(self) -> bool:
        """Forget what is stored already, if that is much."""
        is_much = len(self._rows) - len(self._changed) > self._capacity
        if is_much:
            self.hold_few()
        return is_much

    def hold_few(self) -> None:
        self._capacity = _ROWS_IN_MEMORY // _SHARE_ONCE_TOO_MANY
        self.forget()

    def forget(self) -> None:
        self._rows, self.reads_through = dict(self._changed), True
