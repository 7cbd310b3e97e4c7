"""A mistake under [theme] or [authors] costs only the link or image that it is in."""

from collections.abc import Container

from pagehook.project.addresses import is_linkable
from pagehook.project.problems import Problem
from pagehook.project.settings import Settings

_IMAGES = ("logo", "logo_dark", "wordmark", "wordmark_dark", "share_image")


def static_name(given: str) -> str:
    return given.lstrip("/").removeprefix("templates/").removeprefix("static/")


def images_in(settings: Settings) -> list[str]:
    pictures = [author.picture for author in settings.authors.values()]
    return [getattr(settings.theme, name) for name in _IMAGES] + pictures


def leave_out_unusable(settings: Settings, static_files: Container[str]) -> list[Problem]:
    theme, messages = settings.theme, []

    def is_usable(url: str) -> bool:
        if not url or is_linkable(url) or url.startswith(("mailto:", "tel:")):
            return True
        messages.append(f"the link {url!r} is left out; it should start with / or https://")
        return False

    def image(given: str) -> str:
        if not given or static_name(given) in static_files or is_linkable(given):
            return given
        messages.append(f"templates/static/{static_name(given)} is missing")
        return ""

    if theme.navigation:
        theme.navigation = [link for link in theme.navigation if is_usable(link.url)]
    theme.footer_links = [link for link in theme.footer_links if is_usable(link.url)]
    if theme.call_to_action and not is_usable(theme.call_to_action.url):
        theme.call_to_action = None
    if not is_usable(theme.author_url):
        theme.author_url = ""
    for name in _IMAGES:
        setattr(theme, name, image(getattr(theme, name)))
    for author in settings.authors.values():
        author.picture = image(author.picture)
        author.links = [
            link for link in author.links if is_usable(link if isinstance(link, str) else link.url)
        ]
    return [Problem("pagehook.toml", message) for message in messages]
