"""What an editor changed in an article's form. Whatever it does not name stays byte for byte."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import msgspec

from pagehook.admin.blocks import edited_html
from pagehook.content.html.signs import paywall_at
from pagehook.content.model.spelling import plain_name
from pagehook.content.model.traits import SPELLINGS
from pagehook.project.addresses import bare, clean_path, is_linkable, split_ending
from pagehook.project.documents import Document
from pagehook.project.problems import ContentError

_TEXTS = ("title", "h1", "metaDescription", "directAnswer")
_ENTRY_KEYS = {
    "keyTakeaways": ("text",),
    "sections": ("heading", "bodyHtml"),
    "faq": ("q", "a"),
    "sources": ("title", "url"),
}


class EntryChange(msgspec.Struct):
    was: int | None = None  # its place in the list that was shown; None if it is new
    fields: dict[str, str] = {}


class CopyChange(msgspec.Struct):
    fields: dict[str, str] = {}  # "titles" sets both `title` and `h1`
    lists: dict[str, list[EntryChange]] = {}


class FormChanges(msgspec.Struct):
    fields: dict[str, str] = {}  # "path" and "category"; or the "text" of a page's file
    copies: dict[str, CopyChange] = {}  # by the key of each translation; "" is the original


def changed_document(document: Document, changes: FormChanges) -> Document:
    document = deepcopy(document)
    if (path := changes.fields.get("path")) is not None:
        document["path"] = typed_path(path)
    if (category := changes.fields.get("category")) is not None:
        document["category"] = category.strip()
    for tag, change in changes.copies.items():
        copy = (document.get("translations") or {}).get(tag) if tag else document.get("copy")
        if not isinstance(copy, dict):
            raise ContentError(f"the article has no text in {tag or 'its own language'}")
        _change_copy(copy, change)
        if (tags := change.fields.get("tags")) is not None:
            _set_tags([copy] if tag else [copy, document], tags)
    return document


def typed_path(typed: str) -> str:
    """With the ending that it was given."""
    typed = "-".join(typed.split())
    path, ending = split_ending(typed)
    if "?" in typed or "#" in typed or not bare(clean_path(path or "/")):
        raise ContentError("an address should look like /answers/my-article")
    return clean_path(path) + ending


def _change_copy(copy: Document, change: CopyChange) -> None:
    fields, had_paywall = dict(change.fields), _has_paywall(copy)
    if "titles" in fields:
        names = [name for name in ("title", "h1") if copy.get(name)] or ["title"]
        fields |= dict.fromkeys(names, fields["titles"])
    copy |= {key: fields[key].strip() for key in _TEXTS if key in fields}
    for name, entries in change.lists.items():
        if name in _ENTRY_KEYS:
            before = copy.get(name) or []
            shown = [entry for entry in before if entry is not None]
            after = [made for each in entries if (made := _entry(name, shown, each)) is not None]
            if after != shown:
                copy[name] = after
    if had_paywall and not _has_paywall(copy):
        raise ContentError("the members-only mark is gone, so the text below it would be public")


def _has_paywall(copy: Document) -> bool:
    bodies = (each.get("bodyHtml") or "" for each in copy.get("sections") or [] if each)
    return any(paywall_at(body) is not None for body in bodies)


def _entry(name: str, shown: list[Any], change: EntryChange) -> Any:
    """None for one that was left empty."""
    if change.was is not None and not 0 <= change.was < len(shown):
        raise ContentError("the form does not belong to this text; open the article again")
    keys, old = _ENTRY_KEYS[name], None if change.was is None else shown[change.was]
    if old is not None and not change.fields:
        return old
    if name == "keyTakeaways":
        return change.fields.get("text", "").strip() or None
    entry: Document = dict(old or dict.fromkeys(keys, ""))
    for key in keys:
        if (typed := change.fields.get(key)) is not None:
            entry[key] = _READERS.get(key, _text)(entry.get(key) or "", typed)
    if "heading" in change.fields:
        entry.pop("headingHtml", None)
    if name == "faq" and bool(entry.get("q")) != bool(entry.get("a")):
        raise ContentError(f"{entry.get('q') or entry['a']!r} needs both a question and an answer")
    return entry if any(entry.get(key) for key in keys) else None


def _text(before: str, typed: str) -> str:
    return typed.strip()


def _url(before: str, typed: str) -> str:
    url = typed.strip()
    if url and not is_linkable(url):
        raise ContentError(f"the source {url!r} should start with https:// or /")
    return url


_READERS: dict[str, Callable[[str, str], str]] = {"bodyHtml": edited_html, "url": _url}


def _set_tags(parts: list[Document], typed: str) -> None:
    """In the last of the parts. A tag that stays keeps whatever came with its name."""
    before: list[Any] = []
    for part in parts:
        for key in [key for key in part if SPELLINGS.get(plain_name(key)) == "tags"]:
            value = part[key] if part is parts[-1] and key == "tags" else part.pop(key)
            before += value if isinstance(value, list) else []
    known = {str(tag.get("name")): tag for tag in before if isinstance(tag, dict)}
    names = (name.strip() for name in typed.replace("，", ",").replace("،", ",").split(","))
    parts[-1]["tags"] = [known.get(name, name) for name in dict.fromkeys(names) if name]
