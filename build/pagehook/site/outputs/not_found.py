"""The page for unknown and withdrawn addresses: one at the top, and one in each language folder."""

from pagehook.hosts.rules import Rule
from pagehook.project.addresses import ERROR_PAGE
from pagehook.project.settings import Settings
from pagehook.site.plan.addresses import error_folders_of
from pagehook.site.plan.claims import Claim, Generated, Membership
from pagehook.site.plan.hubs import HubContents
from pagehook.site.plan.kinds import Kind
from pagehook.site.renderer import Renderer
from pagehook.site.theme.variables import ShownPage
from pagehook.system.digests import digest

_FOLDERS = "not-found"  # a list


class NotFound(Generated):
    language: str  # not `lang`, since no former address of this page needs a redirect


class ErrorFolder(Claim):
    """One with a 404 page of ours, or the owner's file in its place."""

    def memberships(self) -> list[Membership]:
        return [(_FOLDERS, digest(self.address.encode()))]


def _at_the_top(settings: Settings) -> list[NotFound]:
    return [NotFound(ERROR_PAGE, settings.default_language)]


def _of_home(settings: Settings, contents: HubContents) -> list[Claim]:
    lang = contents.hub.lang
    folders = [] if contents.hub.path else error_folders_of(settings, lang)
    return [
        *(NotFound(folder + ERROR_PAGE, lang) for folder in folders),
        *map(ErrorFolder, folders),
    ]


def rules_for_hosts(renderer: Renderer) -> list[Rule]:
    folders = renderer.reader.first(_FOLDERS, ErrorFolder)
    return [Rule(folder.address, "", kind="errors") for folder in folders]


def _render(renderer: Renderer, claim: NotFound) -> bytes:
    site = renderer.site(claim.language)
    title = f"{site.strings.not_found} – {site.title}"
    page = ShownPage("404", title, site.strings.not_found_text, url="", noindex=True)
    return renderer.render("404.html", site.lang, page=page)


KINDS = [
    Kind(NotFound, _render, of_site=_at_the_top, of_hub=_of_home),
    Kind(ErrorFolder, lambda renderer, claim: None),
]
