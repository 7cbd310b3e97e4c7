"""The sitemap index and its shards."""

from pagehook.project.settings import Settings
from pagehook.site.plan import lists
from pagehook.site.plan.buckets import Buckets
from pagehook.site.plan.claims import Claim, Generated
from pagehook.site.plan.kinds import Kind
from pagehook.site.renderer import Renderer

_URLS = 1000  # in a shard: far inside the format's limits, and quick to write again
_LONGEST_URL = 2047  # the format's limit


class SitemapIndex(Generated):
    pass


class Sitemap(Generated):
    prefix: str


def _address(settings: Settings, prefix: str) -> str:
    return f"{settings.shared_folder}/sitemap-0{prefix}.xml"


def _index_of(settings: Settings) -> list[SitemapIndex]:
    return [SitemapIndex(f"{settings.shared_folder}/sitemap.xml")]


def _shards_of(settings: Settings, name: str) -> Buckets | None:
    def claims(prefix: str, leaf: bool) -> list[Claim]:
        return [Sitemap(_address(settings, prefix), prefix)] if leaf else []

    return Buckets(lambda _: _URLS, lambda n: n + 1, claims) if name == lists.SITEMAP else None


def _document(root: str, lines: list[str]) -> bytes:
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n{"".join(lines)}</{root}>\n'
    ).encode()


def _render_index(renderer: Renderer, claim: SitemapIndex) -> bytes:
    settings = renderer.settings
    shards = sorted(prefix for prefix, leaf in renderer.reader.buckets(lists.SITEMAP) if leaf)
    urls = [settings.url(_address(settings, prefix)) for prefix in shards]
    return _document("sitemapindex", [f"<sitemap><loc>{url}</loc></sitemap>\n" for url in urls])


def _render_shard(renderer: Renderer, claim: Sitemap) -> bytes:
    """URLs of addresses hold nothing that XML escapes. Hubs have no true `lastmod`, so none."""
    lines = []
    for place in renderer.reader.places(lists.SITEMAP, claim.prefix):
        _, modified, address = place.split(" ", 2)
        url = renderer.settings.url(address)
        lastmod = modified and f"<lastmod>{modified.removesuffix('T00:00:00+00:00')}</lastmod>"
        if len(url) <= _LONGEST_URL:
            lines.append(f"<url><loc>{url}</loc>{lastmod}</url>\n")
    return _document("urlset", lines)


KINDS = [
    Kind(SitemapIndex, _render_index, of_site=_index_of),
    Kind(Sitemap, _render_shard, of_list=_shards_of),
]
