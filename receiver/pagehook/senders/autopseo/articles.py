"""article.published, article.updated and article.unpublished."""

from pagehook.content.changes.articles import Publish, Withdraw
from pagehook.content.changes.door import Door, Outcome, Verdict
from pagehook.project.documents import Document
from pagehook.senders.autopseo.payloads import part_of, stamp_of
from pagehook.senders.events import Answer, RefusalError, accepted, stored_answer

_INVALID = "invalid_article"
_WAY_OUT = "Read it again with site.export, and base the update on that version."


def publish(body: Document, door: Door) -> Answer:
    article = part_of(body, "article", invalid=_INVALID)
    stamp = stamp_of(body, article.get("rev"))
    outcome = door.apply(Publish(article, stamp, based_on=_text(article.get("basedOn"))))
    return _answer(outcome)._replace(has_cover=bool(article.get("cover")))


def unpublish(body: Document, door: Door) -> Answer:
    article = part_of(body, "article", invalid=_INVALID)
    path, langs = article.get("path"), article.get("langs")
    change = Withdraw(
        article.get("id", ""),
        stamp_of(body, article.get("rev")),
        redirect_to=_text(article.get("redirectTo")),
        path=path if isinstance(path, str) else None,
        lang=_text(article.get("lang")),
        langs=[_text(tag) for tag in langs] if isinstance(langs, list) else [],
    )
    return _answer(door.apply(change))


def _text(given: object) -> str:
    return given if isinstance(given, str) else ""


def _answer(outcome: Outcome) -> Answer:
    if outcome.verdict is Verdict.CONFLICT:
        raise RefusalError(409, "conflict", f"{outcome.reason} {_WAY_OUT}")
    accepted(outcome, invalid=_INVALID)
    return stored_answer(outcome, {"urls": outcome.urls, "version": outcome.version})
