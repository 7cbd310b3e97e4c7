"""The addresses of what the site generates."""

from pagehook.project.settings import Settings
from pagehook.site.plan.lists import MONTH, UNDATED, YEAR
from pagehook.system.digests import digest

MOVED_FILES = "ph-files"
# What the shared folder holds, and so moves with it.
SHARED = ("search", "tags", "authors", "sitemap.xml", "llms.txt")


def attachment_address(settings: Settings, name: str) -> str:
    """Of a file in content/pages/. It moves only if no reader could reach it where it is."""
    return name if settings.is_reachable(name) else f"{settings.shared_folder}/{MOVED_FILES}{name}"


def archive_address(settings: Settings, lang: str, path: str, prefix: str) -> str:
    period = "undated" if prefix.startswith(UNDATED) else prefix[:YEAR]
    parts = (period, prefix[YEAR:MONTH], digest(prefix.encode(), 8) if prefix[MONTH:] else "")
    return settings.generated(f"{path}/archive/{'-'.join(filter(None, parts))}", lang)


def directory_address(settings: Settings, lang: str, path: str) -> str:
    return settings.generated(f"{path}/all-topics", lang)


def feed_address(settings: Settings, lang: str, path: str) -> str:
    return settings.localised(f"{path}/feed.xml", lang)


def error_folders_of(settings: Settings, lang: str) -> list[str]:
    """Those in which a language has a 404 page of its own."""
    paths = settings.proxied_paths or [""]
    return [settings.translated(path, lang) for path in paths if settings.is_prefixed(lang)]


def search_address(settings: Settings, lang: str) -> str:
    return settings.generated(f"{settings.shared_folder}/search", lang)
