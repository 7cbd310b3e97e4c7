"""Reading a `srcset`, whose addresses may hold commas."""

import re


def candidates(srcset: str) -> list[tuple[str, str]]:
    """Each address, with its width or density if it has one."""
    found = re.findall(r"([^\s,]\S*+)(?:(?<=,)|\s*+([\d.]++[wx])?[^,]*+)", srcset)
    return [(url.rstrip(","), size) for url, size in found]
