"""Two texts of an article, line by line."""

import difflib

from pagehook.project.documents import Document, encode_document

Side = tuple[str, Document | bytes]  # what to call it, and an article or a page's file


def changed_lines(before: Side, after: Side) -> list[str]:
    old, new = (_lines(text) for _, text in (before, after))
    return list(difflib.unified_diff(old, new, before[0], after[0], lineterm=""))


def _lines(text: Document | bytes) -> list[str]:
    if isinstance(text, bytes):
        return text.decode("utf-8-sig", errors="replace").splitlines()
    # One line per paragraph, or a changed word would hide in a whole section.
    return encode_document(text).decode().replace("><", ">\n<").split("\n") if text else []
