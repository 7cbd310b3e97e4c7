"""What can be wrong with a site, in words for its owner."""

import msgspec


class Problem(msgspec.Struct, frozen=True, order=True):
    file: str
    message: str
    line: int = 0
    warning: bool = False

    def __str__(self) -> str:
        where = f"{self.file}:{self.line}" if self.line else self.file
        return printable(f"{where}: {self.message}" if where else self.message)


class SetupError(Exception):
    """The settings or the site folder are wrong, so nothing can run."""


class ContentError(Exception):
    """One file or one delivery is unusable."""

    def __init__(self, message: str, line: int = 0, file: str = "") -> None:
        super().__init__(message)
        self.line = line
        self.file = file
        # Languages that the broken text may mean to keep private; "" stands for them all.
        self.withheld: frozenset[str] = frozenset()

    def problem(self, file: str) -> Problem:
        return Problem(self.file or file, str(self), self.line)


def printable(text: str) -> str:
    """Keep other people's text from forging a log line or driving a terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def did_you_mean(word: str, known: tuple[str, ...] | list[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(word.lower(), known, n=1)
    return f" Did you mean {close[0]!r}?" if close else ""
