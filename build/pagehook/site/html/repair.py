"""The step before nh3, for the bodies that need it. Its results are cached."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from pagehook.content.html.signs import needs_rewriting
from pagehook.content.model.article import Section
from pagehook.content.model.page_names import split_markdown_name
from pagehook.system.digests import digest
from pagehook.system.memo import Memo

_SLOW_TO_REPAIR = 1500  # tags; about 50 ms


class Repaired(msgspec.Struct, array_like=True, gc=False):
    html: str  # ready for nh3
    losses: set[str] | None = None  # what a reader would miss; None if it needed no repair


_decode = msgspec.msgpack.Decoder(list[Repaired]).decode


def repaired(html: str, source: str = "") -> Repaired:
    if not needs_rewriting(html):
        return Repaired(html)
    from pagehook.content.html.repair import Repair  # slow to import

    repair = Repair(html, rendered=split_markdown_name(source) is not None)
    return Repaired(repair.html, repair.losses)


def repaired_bodies(
    cache: Path,
    source: str,
    translation: str,
    sections: list[Section],
    before_slow_work: Callable[[], None] = lambda: None,
) -> list[Repaired]:
    bodies = [section.body_html for section in sections]
    if not any(map(needs_rewriting, bodies)):
        return [*map(Repaired, bodies)]

    def repair_all() -> bytes:
        if sum(body.count("<") + len(body) // 100 for body in bodies) > _SLOW_TO_REPAIR:
            before_slow_work()
        return msgspec.msgpack.encode([repaired(body, source) for body in bodies])

    memo = Memo(cache, f"bodies {translation} {source}", digest(msgspec.msgpack.encode(bodies)))
    return _decode(memo.get(repair_all))
