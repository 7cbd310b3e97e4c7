"""An article's tags and authors, and what it tells search engines.

They are read leniently, from front matter and JSON alike: no article is refused over them.
"""

import re
from functools import lru_cache
from typing import Any

import msgspec

from pagehook.content.model.spelling import plain_name, switch_of
from pagehook.project import limits
from pagehook.project.addresses import is_linkable, slug_of
from pagehook.project.documents import Document

# Each key without case, "_" or "-", and what it sets.
SPELLINGS = {
    **dict.fromkeys(("tags", "tag"), "tags"),
    **dict.fromkeys(("authors", "author"), "authors"),
    **dict.fromkeys(("noindex", "robotsnoindex", "robots"), "noindex"),
    **dict.fromkeys(("canonical", "canonicalurl"), "canonical"),
}
_NAME_CHARACTERS = 200
_COMMA = re.compile("[,，、،]")  # also as Chinese, Japanese and Arabic keyboards type it


class Traits(msgspec.Struct, array_like=True, frozen=True, gc=False):
    tags: tuple[str, ...] = ()
    authors: tuple[str, ...] = ()
    noindex: bool = False
    canonical: str = ""


NO_TRAITS = Traits()


def passed_on(original: Traits) -> Traits:
    """A translation has its original's, unless it says otherwise; but it is no copy of that."""
    return msgspec.structs.replace(original, canonical="")


@lru_cache(maxsize=256)
def _trait_keys(keys: tuple[str, ...]) -> list[str]:
    return [key for key in keys if plain_name(key) in SPELLINGS]  # one sender's are all the same


def trait_fields(part: Document) -> Document:
    keys = _trait_keys(tuple(part))
    # An outline has left the objects in its lists undecoded.
    return {key: msgspec.json.decode(msgspec.json.encode(part[key])) for key in keys}


def read_traits(fields: Document, above: Traits, oddities: list[str]) -> Traits:
    """What an edition says of itself; failing that, what stands `above` it."""
    found: dict[str, Any] = {}
    for key, value in fields.items():
        name = SPELLINGS[plain_name(key)]
        if value in (None, "", []):
            continue
        if name == "noindex":
            found[name] = found.get(name) or _forbids_indexing(key, value, oddities)
        elif name == "canonical":
            if isinstance(value, str) and is_linkable(value.strip()):
                found[name] = value.strip()
            elif switch_of(value) is None:
                oddities.append(f"{key} is ignored; write a URL, or a path that starts with /")
        else:
            # "Doe, Jo" is one author, unless the key says that there are several.
            is_list = name == "tags" or plain_name(key) == "authors"
            names = _names(_COMMA.split(value) if isinstance(value, str) and is_list else value)
            by_slug: dict[str, str] = {}
            for each in (*found.get(name, ()), *names):
                by_slug.setdefault(slug_of(each), each)
            found[name] = tuple(by_slug.values())[: limits.TAGS]
            if len(by_slug) > limits.TAGS:
                oddities.append(f"only the first {limits.TAGS} {name} are shown")
    return msgspec.structs.replace(above, **found) if found else above


def _names(value: Any) -> list[str]:
    names = []
    for entry in value if isinstance(value, list) else [value]:
        name = entry.get("name") or entry.get("slug") if isinstance(entry, dict) else entry
        if type(name) in (str, int, float) and name not in ("true", "false"):
            printable = "".join(char for char in " ".join(str(name).split()) if char >= " ")
            names += [printable[:_NAME_CHARACTERS].strip()] if printable else []
    return names


def _forbids_indexing(key: str, value: Any, oddities: list[str]) -> bool:
    if (switch := switch_of(value)) is not None:
        return switch is not (plain_name(key) == "robots")
    if plain_name(key) == "robots":
        return "noindex" in str(value).lower() or str(value).strip().lower() == "none"
    oddities.append(f"{key} is taken as true; write true or false")
    return True
