"""From a payload to its items."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from typing import Any

from pagehook.content.changes.door import Door, Stamp
from pagehook.project import limits
from pagehook.project.documents import Document
from pagehook.project.problems import ContentError
from pagehook.project.senders import JsonSettings, id_of, secret_of
from pagehook.project.settings import Settings
from pagehook.senders.events import Answer, Event, Post, RefusalError, Sender
from pagehook.senders.items import Item, answer_for, ignored, own_ping
from pagehook.senders.plain_json import authentication
from pagehook.senders.plain_json.articles import change_of
from pagehook.senders.plain_json.mapping import MappedItem, is_true, keys_of, moment_of, search
from pagehook.system.clock import instant, now
from pagehook.system.digests import digest


def sender(name: str, given: JsonSettings) -> Sender:
    scheme = authentication.scheme_of(given)
    return Sender(
        f"/hooks/{name}",
        scheme.looks_signed,
        lambda post: scheme.verify(post, secret_of(name)),
        partial(_event_of, name, given),
        secret=secret_of(name),
        name=name,
        sign=scheme.sign,
        sample=partial(_sample, given),
    )


def _event_of(name: str, given: JsonSettings, post: Post) -> Event:
    payload = post.json()
    if ping := own_ping(name, payload):
        return ping
    delivery = digest(post.body)  # the same for a retry, and for a replay

    def refuse(reason: str, door: Door) -> Answer:
        raise RefusalError(422, "wrong_mapping", reason)

    try:
        withdraws = is_true(search(given.withdraw_if, payload))
        publishes = is_true(search(given.publish_if, payload))
    except ContentError as error:
        return Event("other.event", "read", partial(refuse, str(error)), id=delivery, sender=name)
    if not (withdraws or publishes):
        why = f"neither publish_if nor withdraw_if holds; {keys_of(payload)}"
        return ignored(name, delivery, why)

    def respond(door: Door) -> Answer:
        return answer_for(_items(name, given, door.settings, post, payload, withdraws), door)

    command = "article.unpublished" if withdraws else "article.published"
    return Event(command, "write", respond, id=delivery, sender=name)


def _items(
    name: str, given: JsonSettings, settings: Settings, post: Post, payload: Any, withdraws: bool
) -> Iterator[Item]:
    try:
        found = search(given.items, payload)
    except ContentError as error:
        raise RefusalError(422, "wrong_mapping", f"items: {error}") from None
    if not isinstance(found, dict | list):
        reason = f"items ({given.items}) finds no article in the payload; {keys_of(payload)}"
        raise RefusalError(422, "wrong_mapping", reason)
    entries = found if isinstance(found, list) else [found]
    if len(entries) > limits.BATCH:
        raise RefusalError(422, "too_many", f"A batch may have {limits.BATCH:,} articles.")
    sent_at = moment_of(payload.get("timestamp")) if isinstance(payload, dict) else None
    arrived, delivery = datetime.fromtimestamp(post.arrived, UTC), digest(post.body)

    def item(number: int, entry: object) -> Item:
        article_id = ""
        try:
            fields = MappedItem(entry, given)
            article_id = id_of(name, fields.id())
            stamp = Stamp(instant(sent_at or arrived), 0, f"{delivery}-{number}")
            change = change_of(name, given, settings, fields, stamp, withdraws=withdraws)
        except ContentError as error:
            return Item(article_id, None, str(error), number)
        return Item(article_id, change, "", number)

    # Originals first, so that no translation is briefly live at their address.
    def is_translation(pair: tuple[int, Any]) -> bool:
        try:
            return MappedItem(pair[1], given).lang() not in ("", settings.default_language)
        except ContentError:
            return False

    return (item(*pair) for pair in sorted(enumerate(entries), key=is_translation))


def _sample(given: JsonSettings, publishes: bool) -> Document | None:
    own = JsonSettings()
    if any(getattr(given, key) != getattr(own, key) for key in ("items", "fields", "publish_if")):
        return None
    data = {"id": "pagehook-sample", "slug": "hello-pagehook", "title": "Hello from Pagehook"}
    data["markdown"] = "This page arrived as a webhook, from `pagehook send`."
    event = "article.published" if publishes else "article.unpublished"
    return {"type": event, "timestamp": now(), "data": data}
