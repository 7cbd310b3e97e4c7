"""What a screen is given: the desk's shared parts, and one signed-in person's request."""

from collections import OrderedDict
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, Protocol
from urllib.parse import urlencode

import jinja2
from markupsafe import Markup
from starlette.datastructures import ImmutableMultiDict
from starlette.responses import HTMLResponse, RedirectResponse, Response

from pagehook.admin import edit
from pagehook.admin.access import Passes
from pagehook.admin.edit import OpenArticle
from pagehook.admin.finder import ArticleFinder
from pagehook.admin.locate import OpenSite
from pagehook.admin.waiting import in_zone
from pagehook.content.store import Store
from pagehook.desk.guard import DeniedError, csrf_token
from pagehook.project.current_settings import CurrentSettings
from pagehook.project.folders import Folders
from pagehook.project.senders import AUTOPSEO, SITE
from pagehook.project.settings import Settings
from pagehook.site.previews import Previewed
from pagehook.site.report import counted
from pagehook.site.theme import locales


class Serving(Protocol):
    """What only the running service can do."""

    def changed(self) -> None: ...

    def retry(self, part: str) -> bool: ...

    def replay(self, kept: str, overwrite: bool) -> str: ...


class Message(NamedTuple):
    text: str
    is_error: bool = False


def link(path: str, /, **query: object) -> str:
    given = {name: value for name, value in query.items() if value}
    return f"{path}?{urlencode(given, safe='/')}" if given else path


def sentence(text: object) -> str:
    words = str(text).strip()
    first = words[:1] if words.startswith("content/") else words[:1].upper()
    return first + words[1:] + ("" if words.endswith((".", "?", "!")) else ".")


def sender_name(name: str) -> str:
    return {SITE: "Written here", AUTOPSEO: "AutoPSEO"}.get(name, name)


@jinja2.pass_context
def _moment(context: jinja2.runtime.Context, given: str, with_time: bool = True) -> Markup:
    if not given:
        return Markup()
    moment, settings = datetime.fromisoformat(given), context["settings"]
    # A day is shown as it was written.
    moment = in_zone(moment, settings.timezone) if moment.tzinfo and with_time else moment
    label = f"{moment.day} {moment:%b %Y}" + (f", {moment:%H:%M}" if with_time else "")
    return Markup('<time datetime="{}">{}</time>').format(moment.isoformat("T", "seconds"), label)


class Desk:
    def __init__(self, folders: Folders, serving: Serving) -> None:
        self.folders = folders
        self.serving = serving
        self.settings = CurrentSettings(folders)
        self.store = Store(folders)
        self.passes = Passes(folders)
        self.finder = ArticleFinder()
        self.messages: dict[str, list[Message]] = {}  # for the next page of each session
        self.previews: OrderedDict[str, Previewed] = OrderedDict()  # the last few
        self._templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._templates.globals |= {"link": link, "counted": counted}
        self._templates.filters |= {
            "moment": _moment,
            "sentence": sentence,
            "sender": sender_name,
            "language": locales.language_name,
            "direction": locales.direction,
        }

    def render(self, template: str, settings: Settings, **given: Any) -> str:
        title = settings.worded(settings.title, settings.default_language)
        shared = {"settings": settings, "site_title": title, "person": "", "messages": []}
        return self._templates.get_template(template).render(shared | given)


@dataclass
class Visit:
    desk: Desk
    site: OpenSite
    session: str
    values: ImmutableMultiDict[str, str]  # of the query, or of the form that was posted
    local_url: str  # of the site as `serve` has it, if this browser can reach that

    def __getitem__(self, name: str) -> str:
        return self.values.get(name, "")

    def page(self, template: str, status: int = 200, **given: Any) -> Response:
        self.desk.finder.follow(self.site)
        html = self.desk.render(
            template,
            self.site.settings,
            person=self.site.person,
            csrf=csrf_token(self.session),
            messages=self.desk.messages.pop(self.session, []),
            waiting=self.desk.finder.waiting(),
            **given,
        )
        return HTMLResponse(html, status)

    def say(self, text: object, *, is_error: bool = False) -> None:
        self.desk.messages.setdefault(self.session, []).append(Message(sentence(text), is_error))

    def done(self, text: str, to: str) -> Response:
        self.say(text)
        return RedirectResponse(to, 303)

    def opened(self) -> OpenArticle:
        """The article whose file the request names."""
        if opened := edit.open_file(self.site, self["file"]):
            return opened
        raise DeniedError(404, "No such article", "It may have been moved, or decided on.")
