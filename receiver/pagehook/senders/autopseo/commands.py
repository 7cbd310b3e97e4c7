"""From a signed delivery to its event: the commands that this site handles, ping and test."""

from collections.abc import Callable
from functools import partial

from pagehook.content.changes.door import Door
from pagehook.project.documents import Document
from pagehook.project.limits import ID_CHARACTERS
from pagehook.project.routes import DELIVERY_PATH
from pagehook.project.secrets import DELIVERY_SECRET
from pagehook.senders.autopseo import adoption, articles, export, handover, paths
from pagehook.senders.autopseo.payloads import delivery_of
from pagehook.senders.autopseo.signatures import headers_for, looks_signed, verify_delivery
from pagehook.senders.events import Access, Answer, Event, Post, RefusalError, Sender

_TEST = 'choose "Send a test" on its Content page.'
_SHORTEST_PROPERTY = 8  # a shorter id could be guessed

HANDLERS: dict[str, tuple[Access, Callable[[Document, Door], Answer]]] = {
    "article.published": ("write", articles.publish),
    "article.updated": ("write", articles.publish),
    "article.unpublished": ("write", articles.unpublish),
    "path.add": ("write", paths.add),
    "path.remove": ("write", paths.remove),
    "path.check": ("read", paths.check),
    "site.export": ("read", export.export),
    "articles.adopted": ("write", adoption.adopt),
    "site.handover": ("write", handover.hand_over),
}


def event_of(post: Post) -> Event:
    body = post.document()
    if body.get("event") == "ping":
        # One from `send` or `doctor` says nothing of whether the platform can reach us.
        return Event("ping", "none", _ping, is_journaled=body.get("sender") != "pagehook")
    return _test(body) if body.get("event") == "test" else _command(body)


SENDER = Sender(
    DELIVERY_PATH,
    looks_signed,
    verify_delivery,
    event_of,
    secret=DELIVERY_SECRET,
    sign=headers_for,
    when_refused="AutoPSEO's requests get 401: {reason}. Mend that, then " + _TEST,
    when_silent="AutoPSEO has sent nothing since {day}. After a failed ping it stops: " + _TEST,
)


def _command(body: Document) -> Event:
    command = str(body.get("event"))
    access, handler = HANDLERS.get(command, ("none", _unknown))
    subject = body.get("article") or body.get("path")
    subject = subject if isinstance(subject, dict) else {}
    site = body.get("site")
    site_id = str(site.get("propertyId") or "") if isinstance(site, dict) else ""
    return Event(
        command,
        access,
        respond=partial(handler, body),
        id=delivery_of(body),
        article=str(subject.get("id") or "")[:ID_CHARACTERS],
        path=str(subject.get("path") or "")[:ID_CHARACTERS],
        site_id=site_id if len(site_id) >= _SHORTEST_PROPERTY else "",
    )


def _unknown(body: Document, door: Door) -> Answer:
    raise RefusalError(400, "unknown_event", f"{str(body.get('event'))!r} is not handled here.")


def _test(body: Document) -> Event:
    """Rehearse a sample command. Whatever its verdict, the test itself succeeds."""
    sample = body["test"] if isinstance(body.get("test"), dict) else {}
    tested, command = _command(body | {"event": ""} | sample), sample.get("event")

    def reword(answer: Answer) -> Answer:
        result: Document = {"ok": True} if answer.status == 200 else {"ok": False} | answer.body
        outcome = result.get("error", "ok")
        return Answer(200, {"test": command} | result, outcome, detail=str(command)[:100])

    access: Access = "read" if tested.writes else tested.access
    return Event("test", access, tested.respond, is_journaled=False, reword=reword)


def _ping(door: Door) -> Answer:
    """One failed ping stops all deliveries, so this waits for nothing and cannot fail."""
    settings = door.settings
    abilities: Document = {
        "version": 1,
        "events": list(HANDLERS),
        "covers": bool(settings.cover_origins),
        "export": list(export.KINDS),
    }
    if settings.adopt:
        abilities["adopt"] = True
    if writers := handover.writers(door.store.folders, settings):
        writer = "autopseo" if "autopseo" in writers.values() else "site"
        abilities |= {"handover": True, "types": sorted(writers), "writer": writer}
    if settings.indexnow_key:
        location = settings.url(settings.indexnow_address)
        abilities["indexNow"] = {"key": settings.indexnow_key, "keyLocation": location}
    return Answer(200, {"ok": True, "autopseo": abilities}, "ok")
