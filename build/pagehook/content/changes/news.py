"""Telling `notify` that an article is held, or has been published."""

from typing import Literal
from urllib.parse import urlencode

from pagehook.content.model.record import Record
from pagehook.content.model.summaries import TEASER_CHARACTERS, heading_of
from pagehook.content.model.visibility import url_of
from pagehook.project.folders import Folders
from pagehook.project.notices import Notices
from pagehook.project.settings import Settings
from pagehook.system.clock import now

_WORDS = {"held": "waits for review", "published": "is published"}


def tell_of(
    kind: Literal["held", "published"], record: Record, folders: Folders, settings: Settings
) -> None:
    article, notices = record.article, Notices(folders, lambda: bool(settings.notify))
    title = heading_of(article.copy, article.copy)[:TEASER_CHARACTERS]
    fields = {"article": record.id, "path": article.path, "title": title}
    if kind == "published":
        fields["url"] = url_of(record, settings)
    elif settings.desk_url:
        fields["url"] = f"{settings.desk_url}/review?{urlencode({'id': record.id})}"
    text = f"“{title}” {_WORDS[kind]}: {fields.get('url') or article.path}"
    notices.post(kind, now() + record.id, fields | {"text": text}, is_event=True)
