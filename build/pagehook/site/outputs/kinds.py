"""Every kind of output. A new one is a module here with its `KINDS`, and a line in this list."""

from pagehook.site.outputs import (
    articles,
    crawlers,
    feeds,
    hubs,
    media,
    not_found,
    redirects,
    search_page,
    sitemaps,
    strays,
    unreachable,
)

KINDS = (
    *redirects.KINDS,
    *articles.KINDS,
    *hubs.KINDS,
    *feeds.KINDS,
    *sitemaps.KINDS,
    *crawlers.KINDS,
    *media.KINDS,
    *not_found.KINDS,
    *search_page.KINDS,
    *strays.KINDS,
    *unreachable.KINDS,
)
