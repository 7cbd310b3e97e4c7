"""The search page of each language, and the list of the shards that it searches."""

from pagehook.hosts.rules import SEARCH
from pagehook.project.addresses import page_file
from pagehook.project.settings import Settings
from pagehook.site.plan.addresses import search_address
from pagehook.site.plan.claims import Generated, Turn
from pagehook.site.plan.hubs import HubContents
from pagehook.site.plan.kinds import Kind
from pagehook.site.renderer import Renderer
from pagehook.site.theme.variables import ShownPage


class SearchPage(Generated):
    lang: str

    def file(self) -> str:
        return page_file(self.address)


class ShardList(Generated):
    text: bytes

    def turn(self) -> Turn:
        return Turn.AFTER_REDIRECTS  # and so after all the files of its shards


def _of_home(settings: Settings, contents: HubContents) -> list[SearchPage]:
    hub = contents.hub
    if hub.path or not settings.search:
        return []
    return [SearchPage(search_address(settings, hub.lang), hub.lang)]


def _render(renderer: Renderer, claim: SearchPage) -> bytes:
    settings, site = renderer.settings, renderer.site(claim.lang)
    url = settings.url(search_address(settings, claim.lang))
    title = f"{site.strings.search} – {site.title}"
    page = ShownPage("search", title, title, url, noindex=True)
    index = settings.href(f"{settings.shared_folder}/{SEARCH}")
    return renderer.render("search.html", claim.lang, page=page, index=index, base=settings.prefix)


KINDS = [
    Kind(SearchPage, _render, of_hub=_of_home),
    Kind(ShardList, lambda renderer, claim: claim.text),
]
