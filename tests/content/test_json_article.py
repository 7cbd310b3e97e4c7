"""The short cuts for delivered articles agree with the long way."""

import json
import os
from unittest.mock import Mock

import msgspec
import pytest

from pagehook.content import store
from pagehook.content.delivered import delivered_text
from pagehook.content.formats.json_article import decode_outline, decode_record
from pagehook.content.model.cards import article_card
from pagehook.content.sources import read_article
from pagehook.project.documents import decode_document
from pagehook.project.problems import ContentError
from pagehook.system.durable import create_durably
from support import article, copy

SOURCE = "articles/one.json"
FULL = copy(metaDescription="Größe", directAnswer="Yes", faq=[{"q": "Q", "a": 'A "b"'}])


def stored(site):
    return (site.folders.content / SOURCE).read_bytes()


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"copy": FULL, "translations": {"de": FULL, "fr": {"title": "Vide"}, "x!": FULL}},
        {"cover": None, "category": None, "extra": [{"a": {"b": 1}}]},
        {"copy": FULL | {"h1": None}},
        {"translations": {"de": FULL | {"private": True}}},
        {"translations": {"de": FULL | {"draft": True}}},
        {"build": [{"render": "never"}]},
    ],
)
def test_a_delivery_reads_the_same_either_way(site, fields):
    site.publish(article() | fields)
    card, record = site.receiver.store.catalogue.card(SOURCE), decode_record(SOURCE, stored(site))
    same = {"files": card.files, "digest": card.digest, "moves": [], "edited": record.edited}
    assert msgspec.to_builtins(card) == msgspec.to_builtins(
        msgspec.convert(msgspec.to_builtins(article_card(SOURCE, record, **same)), type(card))
    )
    catalogue = site.receiver.store.catalogue
    serial = catalogue.serial()  # of a card that was made from memory
    catalogue.refresh([SOURCE])
    assert catalogue.serial() == serial
    again = read_article(site.folders, SOURCE, card.files, card.digest)
    assert msgspec.to_builtins(again.article.editions()) == msgspec.to_builtins(
        record.article.editions()
    )
    assert again.public_fields(["en"]) == record.public_fields(["en"])
    assert (again.live, again.cover) == (record.live, record.cover)


def test_any_edit_is_read_the_long_way(site):
    site.publish(article(copy=FULL))
    card = site.receiver.store.catalogue.card(SOURCE)
    assert decode_outline(stored(site))
    site.edit(text="Other")
    assert decode_outline(stored(site)) is None
    assert read_article(site.folders, SOURCE, card.files, card.digest) is None


def test_a_file_that_is_saved_just_after_its_first_delivery_is_read_as_saved(site, monkeypatch):
    def create_and_save(files):
        create_durably(files)
        site.write(f"content/{SOURCE}", stored(site).replace(b"Title one", b"Saved"))

    monkeypatch.setattr(store, "create_durably", create_and_save)
    site.publish(article())
    card = site.receiver.store.catalogue.card(SOURCE)
    assert (card.editions[0].title, card.edited) == ("Saved", True)


@pytest.mark.parametrize("has_links", [True, False])
def test_the_first_delivered_text_outlasts_edits_and_later_deliveries(site, monkeypatch, has_links):
    if not has_links:
        monkeypatch.setattr(os, "link", Mock(side_effect=PermissionError))
    texts = [article(name, body=body) for name, body in (("zero", "Other"), ("one", "First"))]
    for text in texts:
        site.publish(text)
    site.edit(text="Corrected")
    corrected = site.receiver.store.read(SOURCE).record
    assert delivered_text(site.folders, corrected) == texts[1]
    site.accepted("article.updated", article=article(body="Second", basedOn=corrected.version))
    assert delivered_text(site.folders, corrected) == texts[1]


@pytest.mark.parametrize("mistake", ['"b" 2', '"b": NaN', '"b": "open'])
def test_a_syntax_error_has_its_line(mistake):
    with pytest.raises(ContentError, match="malformed") as raised:
        decode_document(f'{{\n"a": {json.dumps("NaN")},\n{mistake}\n\n}}'.encode())
    assert raised.value.line == 3
