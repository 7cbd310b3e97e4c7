"""Taking what was withdrawn out of a last good file, which cannot be rendered again for now."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from urllib.parse import unquote

from pagehook.content.model.cards import ArticleCard
from pagehook.content.model.visibility import live_editions
from pagehook.project.addresses import bare, served_at, stem_of
from pagehook.project.settings import Settings

SCRUBBED = (".html", ".xml", ".txt")  # the files that may name a page
_URL = re.compile(
    r"""(?:\b(?:href|src|srcset|content)=(?:["']|&quot;)?|<loc>|]\()([^\s"'<>?#&]+)"""
)
_XML_ITEM = re.compile(r"<entry>.*?</entry>\n|.*?\n", re.DOTALL)


class Trace(NamedTuple):
    """What would give a page away."""

    addresses: list[str]
    texts: list[str]  # its title, then its summary


def traces_of(card: ArticleCard, settings: Settings, now: datetime) -> list[Trace]:
    """One for each edition that is not live."""
    public = live_editions(card, settings, now)
    traces = []
    for edition in card.editions:
        if edition not in public:
            former = [s for s in card.former if not public or s.lang == edition.location.lang]
            addresses = [location.address(settings) for location in (edition.location, *former)]
            traces.append(Trace(addresses, [edition.title, edition.summary]))
    return traces


def scrub(file: str, data: bytes, traces: Sequence[Trace], settings: Settings) -> bytes | None:
    """The file without links, teasers and images of what is withdrawn; None if it must go."""
    if not file.endswith(SCRUBBED):
        return data
    text = data.decode(errors="surrogateescape")
    gone = {served_at(bare(a), settings.host) for trace in traces for a in trace.addresses if a}

    def refers_to_gone(part: str) -> bool:
        return not gone.isdisjoint(referred_to(part, settings))

    if file.endswith(".html"):
        from pagehook.hosts.teasers import without_teasers  # few builds need an HTML parser

        titles = [trace.texts[0] for trace in traces if trace.texts and trace.texts[0]]
        texts = {words for trace in traces for words in trace.texts if words}
        scrubbed = without_teasers(text, refers_to_gone, titles, texts)
    else:  # a feed, a sitemap or llms.txt
        items = _XML_ITEM.findall(text) if text.endswith("\n") else [text]
        scrubbed = "".join(item for item in items if not refers_to_gone(item))
    return data if scrubbed == text else scrubbed.encode(errors="surrogateescape") or None


def referred_to(text: str, settings: Settings) -> set[str]:
    """The bare addresses on this site that a page, feed or sitemap names."""
    return {_address(url.removesuffix("):"), settings) for url in set(_URL.findall(text))}


def _address(url: str, settings: Settings) -> str:
    path = url.removeprefix(settings.origin).removeprefix(settings.prefix)
    return stem_of(unquote(path.removesuffix(")")))
