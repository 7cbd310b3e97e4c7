"""For senders that deliver each language of an article by itself, and in any order."""

from dataclasses import dataclass
from functools import partial

from pagehook.content.changes.articles import Publish, Withdraw
from pagehook.content.changes.door import Decision, Stamp, Verdict
from pagehook.content.changes.step import Step, valid_id
from pagehook.content.delivered import delivered_text
from pagehook.content.held import find_held
from pagehook.content.model.record import Record
from pagehook.content.model.switches import without_switches
from pagehook.content.store import Store, UnreadableError
from pagehook.project.documents import Document, encode_document
from pagehook.project.settings import Settings

_TAKEDOWN = "*"  # among the languages' times: that of the last takedown of them all
_OF_A_LANGUAGE = ("tags", "authors", "publishDate", "expiryDate")
_FILES = "remoteFiles"


def _step(store: Store, settings: Settings, article_id: str) -> Step:
    stored = store.find(article_id)
    return Step(store, settings, article_id, stored, find_held(store, article_id, stored))


def _as_sent(step: Step) -> Document:
    """All that was delivered since the last takedown; with corrections only if that is lost."""
    last = step.stored.record if step.stored else None
    last = step.held.record if step.held and step.held.is_waiting else last
    if last is None or last.unpublished or last.bookkeeping is None:
        return {}
    return delivered_text(step.store.folders, last) or without_switches(last.document)


def _placed(step: Step, stamp: Stamp, lang: str) -> Stamp | None:
    """Its place in the article's order; None if it is a repeat, or late for its own language."""
    books, verdict = step.books, stamp.repeat_or_late(step.books)
    last = max(books.languages.get(lang, ""), books.languages.get(_TAKEDOWN, ""))
    if verdict is Verdict.REPEAT or stamp.occurred_at < last:
        return None
    if stamp.occurred_at >= books.occurred_at:
        return stamp._replace(rev=books.rev if stamp.occurred_at == books.occurred_at else 0)
    if stamp.occurred_at == last:
        return None
    return Stamp(books.occurred_at, books.rev + 1, stamp.delivery)


def _passed_over(step: Step, stamp: Stamp) -> Decision:
    decision = step.unless_newer(stamp) or step.unless_newer(Stamp(""))
    if decision is None:
        raise UnreadableError(f"content/{step.file}: its _pagehook has lost its times")
    return decision


def _languages(document: Document, default: str) -> dict[str, Document]:
    """Each as a document of its own, the original first."""
    if not document:
        return {}
    shared = {key: value for key, value in document.items() if key != "translations"}
    found = {document.get("lang") or default: shared}
    for lang, copy in (document.get("translations") or {}).items():
        own = {key: copy[key] for key in _OF_A_LANGUAGE if key in copy}
        text = {key: value for key, value in copy.items() if key not in own}
        found[lang] = own | {"lang": lang, "copy": text}
    return found


def _joined(texts: dict[str, Document], default: str) -> Document:
    """The site's language is the original; failing that, the one that came first."""
    original = default if "path" in texts.get(default, {}) else next(iter(texts))
    document = {key: value for key, value in texts[original].items() if key != _FILES}
    if translations := {
        lang: text["copy"] | {key: text[key] for key in _OF_A_LANGUAGE if key in text}
        for lang, text in sorted(texts.items())
        if lang != original
    }:
        document["translations"] = translations
    written = encode_document(document).decode()
    files = {path: url for text in texts.values() for path, url in text.get(_FILES, {}).items()}
    used = {path: url for path, url in files.items() if path in written}
    return document | ({_FILES: used} if used else {})


@dataclass(frozen=True)
class PublishLanguage:
    """The document has one language. The article's others stay."""

    document: Document
    stamp: Stamp
    sender: str

    def decide(self, store: Store, settings: Settings) -> Decision:
        default = settings.default_language
        lang = self.document.get("lang") or default
        step = _step(store, settings, valid_id(self.document.get("id")))
        if not (stamp := _placed(step, self.stamp, lang)):
            return _passed_over(step, self.stamp)
        document = _joined(_languages(_as_sent(step), default) | {lang: self.document}, default)
        times = {lang: self.stamp.occurred_at}
        return Publish(document, stamp, sender=self.sender, times=times).decide(store, settings)


@dataclass(frozen=True)
class WithdrawLanguage:
    """One language; or the whole article, if `lang` is the site's own or empty."""

    id: str
    lang: str
    stamp: Stamp
    sender: str

    def decide(self, store: Store, settings: Settings) -> Decision:
        default = settings.default_language
        lang = _TAKEDOWN if self.lang in ("", default) else self.lang
        withdraw = partial(
            Withdraw, self.id, sender=self.sender, times={lang: self.stamp.occurred_at}
        )
        try:
            step = _step(store, settings, valid_id(self.id))
        except UnreadableError:  # a takedown does not wait for it, so all of it goes
            return withdraw(self.stamp).decide(store, settings)
        if not (stamp := _placed(step, self.stamp, default if lang == _TAKEDOWN else lang)):
            return _passed_over(step, self.stamp)
        rest = _without(_as_sent(step), lang)
        if lang == _TAKEDOWN or not rest:
            return withdraw(stamp).decide(store, settings)
        live = step.stored.record if step.stored and not step.stored.record.unpublished else None
        if live is None or live.bookkeeping is None:
            times = {lang: self.stamp.occurred_at}
            return Publish(rest, stamp, sender=self.sender, times=times).decide(store, settings)
        if _without(live.document, lang):
            outcome, write = self._withdraw_from(live, step, stamp)
        else:
            outcome, write = withdraw(stamp).decide(store, settings)

        def write_and_hold() -> None:
            """What was held of the other languages goes on waiting."""
            write()
            again = stamp._replace(rev=stamp.rev + 1)
            Publish(rest, again, sender=self.sender).decide(store, settings).write()

        return Decision(outcome, write_and_hold if step.held and step.held.is_waiting else write)

    def _withdraw_from(self, live: Record, step: Step, stamp: Stamp) -> Decision:
        """At once, and from a corrected text too."""
        books, delivered = step.books, delivered_text(step.store.folders, live)
        sent = Record(rest) if delivered and (rest := _without(delivered, self.lang)) else None
        books.advance(*stamp)
        books.languages = books.languages | {self.lang: self.stamp.occurred_at}
        books.version = sent.version if sent else books.version
        return step.to(_without(live.document, self.lang), Verdict.STORED, sent)


def _without(document: Document, lang: str) -> Document:
    """Empty if no language is left. A translation takes the place of its original."""
    rest = {key: value for key, value in document.items() if key != "translations"}
    others = {tag: c for tag, c in (document.get("translations") or {}).items() if tag != lang}
    if document.get("lang") == lang:
        if not others:
            return {}
        heir = min(others)
        rest |= {"lang": heir, "copy": others.pop(heir)}
    return rest | ({"translations": others} if others else {})
