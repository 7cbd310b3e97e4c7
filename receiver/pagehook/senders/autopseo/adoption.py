"""articles.adopted: the platform takes over pages that the site wrote."""

import msgspec

from pagehook.content.changes.articles import Adopt
from pagehook.content.changes.door import Door
from pagehook.content.model.article import Camel
from pagehook.content.model.cards import Adoption
from pagehook.content.model.schedule import build_time
from pagehook.content.model.visibility import is_offered
from pagehook.content.store import Store
from pagehook.project.addresses import clean_path
from pagehook.project.documents import Document
from pagehook.project.problems import ContentError
from pagehook.project.settings import Settings
from pagehook.senders.autopseo.payloads import request_of
from pagehook.senders.events import Answer


class _Offer(Camel):
    external_id: str = ""
    article_id: str | int = ""
    path: str = ""


class _AdoptionRequest(msgspec.Struct):
    articles: list[_Offer]


def adopt(body: Document, door: Door) -> Answer:
    adopted, refused = [], []
    new: dict[str, Adoption] = {}
    with door.locked():
        for offer in request_of(body, _AdoptionRequest).articles:
            try:
                adoption = _consider(offer, door.store, door.settings)
                if adoption and new.setdefault(adoption.article_id, adoption) != adoption:
                    raise ContentError("Another page in this request has that articleId.")
                adopted.append(offer.external_id)
            except ContentError as error:
                refused.append({"externalId": offer.external_id, "reason": str(error)})
        for adoption in new.values():
            door.apply(Adopt(adoption))
    outcome = f"{len(adopted)} adopted, {len(refused)} refused"
    return Answer(200, {"ok": True, "adopted": adopted, "refused": refused}, outcome)


def _consider(offer: _Offer, store: Store, settings: Settings) -> Adoption | None:
    """The mapping to store, or None if it holds already."""
    article_id = str(offer.article_id)
    pages = store.with_external_id(offer.external_id)
    if not article_id:
        raise ContentError("The articleId is missing.")
    if len(pages) != 1:
        raise ContentError(f"The site has {len(pages) or 'no'} pages with this externalId.")
    source, card = pages[0]
    if article_id == (card.id if card.delivery else store.owner_of(card.id)):
        return None
    if card.delivery:
        raise ContentError(f"The page is already managed as {card.id}.")
    if not settings.adopt:
        raise ContentError("The site does not allow adoption (adopt = false).")
    if not is_offered(card, settings, build_time()):
        raise ContentError("The page is not live, not managed, or outside any content type.")
    holder = store.find(article_id)
    if holder and holder.source != source:
        raise ContentError("Another page has that articleId.")
    return Adoption(article_id, offer.external_id, clean_path(offer.path or card.path))
