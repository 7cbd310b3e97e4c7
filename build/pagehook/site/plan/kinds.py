"""What a kind of output tells the planner: when it is wanted, and how it is rendered."""

from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar, cast

import msgspec

from pagehook.content.model.cards import MediaCard
from pagehook.project.settings import Settings
from pagehook.site.plan.articles import Placement
from pagehook.site.plan.buckets import Buckets
from pagehook.site.plan.claims import Claim
from pagehook.site.plan.hubs import HubContents

T = TypeVar("T")
Steps = Generator[None, None, T]  # pauses between the steps of its work, then gives the result


def at_once(steps: Steps[T]) -> T:
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return cast(T, end.value)


class Kind(msgspec.Struct, frozen=True):
    """With none of the optional functions, its claims come from rendering another output."""

    claim: type[Claim]
    render: Callable[[Any, Any], bytes | Steps[bytes] | None]  # given the renderer and the claim
    of_site: Callable[[Settings], Sequence[Claim]] | None = None
    of_article: Callable[[Settings, Placement], Sequence[Claim]] | None = None
    of_media: Callable[[str, MediaCard], Sequence[Claim]] | None = None
    of_hub: Callable[[Settings, HubContents], Sequence[Claim]] | None = None
    of_list: Callable[[Settings, str], Buckets | None] | None = None
