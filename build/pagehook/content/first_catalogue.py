"""Where the pages were in release 0.1.0, which kept that only in its catalogue.

It ignored `url` and a translation's `path`, and spelt some paths differently. So those pages
move on upgrading, and the address book has to know from where.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from pagehook.content.model.article import Location


class _FirstEdition(msgspec.Struct, array_like=True):
    location: Location


class _FirstCard(msgspec.Struct, array_like=True, tag="ArticleCard", tag_field="card"):
    id: str
    files: Any
    digest: Any
    path: Any
    type: Any
    category: Any
    published: Any
    modified: Any
    editions: list[_FirstEdition]
    former: Any
    cover: Any
    link_names: Any
    draft: bool


def public_pages(cards: Iterable[tuple[str, bytes]]) -> Iterator[tuple[str, str, list[Location]]]:
    """The source, id and locations of each."""
    decode = msgspec.msgpack.Decoder(_FirstCard).decode
    for source, data in cards:
        try:
            card = decode(data)
        except msgspec.DecodeError:  # an image's
            continue
        if not card.draft:
            yield source, card.id, [edition.location for edition in card.editions]
