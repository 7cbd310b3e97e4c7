"""For senders of plain articles: applying each item of a post, and answering for them all."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pagehook.content.changes.door import Change, Door
from pagehook.content.store import UnreadableError
from pagehook.project.documents import Document
from pagehook.senders.events import (
    Answer,
    Event,
    ItemAnswer,
    RefusalError,
    accepted,
    stored_answer,
)

PING = {"pagehook": "ping"}  # from `send` and `doctor`


class Item(NamedTuple):
    article: str  # its id, if it has one
    change: Change | None
    fault: str = ""  # why there is no change
    number: int = 0  # in its batch


def own_ping(name: str, payload: object) -> Event | None:
    answer = Answer(200, {"ok": True, "sender": name}, "ok")
    ping = Event("ping", "none", lambda door: answer, sender=name, is_journaled=False)
    return ping if payload == PING else None


def ignored(name: str, delivery: str, why: str) -> Event:
    answer = Answer(200, {"ok": True, "ignored": why}, "ignored", why)
    return Event("other.event", "none", lambda door: answer, id=delivery, sender=name)


def apply(item: Item, door: Door) -> ItemAnswer:
    """A fault of one item, or of its stored file, stops no other."""
    path = str(getattr(item.change, "document", {}).get("path", ""))
    try:
        if item.change is None:
            raise RefusalError(422, "invalid_article", item.fault)
        outcome = accepted(door.apply(item.change), invalid="invalid_article")
        answer = stored_answer(outcome, {"outcome": outcome.verdict})
        if not path:
            answer.body.pop("url", None)
    except RefusalError as refusal:
        answer = refusal.answer
    except UnreadableError as error:
        answer = RefusalError(503, "unavailable", str(error)).answer._replace(obstacle=error)
    return ItemAnswer(item.article, path, answer)


def _each_applied(items: Iterable[Item], door: Door) -> Iterator[tuple[int, ItemAnswer]]:
    for count, item in enumerate(items):
        if count:
            door.give_way()
        yield item.number, apply(item, door)


def answer_for(items: Iterable[Item], door: Door) -> Answer:
    """Only if every item is stored is it a success. A retry repeats none that is."""
    done = sorted(_each_applied(items, door), key=lambda pair: pair[0])
    parts = [part for _, part in done]
    listed: list[Document] = [
        {"item": number + 1, "id": part.article.partition(":")[2]} | part.answer.body
        for number, part in done
    ]
    failed = [each for each in listed if "error" in each]
    worst = max((part.answer for part in parts), key=lambda answer: answer.status, default=None)
    if worst and not parts[1:]:
        body = worst.body
    elif worst and failed:
        details = [
            f"item {each['item']}, id {each['id']!r}: {each['details'][0]}" for each in failed
        ]
        body = {"error": worst.body["error"], "details": details, "items": listed}
    else:
        body = {"ok": True, "items": listed}
    detail = "; ".join(body["details"])[:500] if failed else ""
    answer = (worst or Answer(200, {}, "empty"))._replace(body=body, detail=detail)
    return answer._replace(items=parts, has_cover=True)
