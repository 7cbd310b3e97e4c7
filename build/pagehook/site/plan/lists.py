"""The ordered lists that pages belong to, and the place of an article in them."""

from datetime import datetime
from typing import NamedTuple

from pagehook.system.digests import scatter

LANGUAGES = "languages"  # the home of each language
RULES = "rules"  # every redirect and withdrawn address
SITEMAP = "sitemap"
LIST_TOPIC, END_TOPIC = "list:", "end:"  # how those topics begin

HUB_PAGES = 24  # a hub shows this many, and links to an archive once there are more
HUB_CHILDREN = 60
NEIGHBOURS = 2  # related articles on each side
ENDS = (3, 5, 10, 25, 100)  # a reader of so many newest members is woken by only those
UNDATED = "0000"
YEAR, MONTH, DAY = 4, 6, 8  # the length of those prefixes of a place


def pages(lang: str, path: str) -> str:
    """The articles under a hub. For the home page: those that are under no other."""
    return f"pages|{lang}|{path}"


def latest(lang: str) -> str:
    return f"latest|{lang}|"


def sections(lang: str, path: str) -> str:
    return f"sections|{lang}|{path}"


def categories(lang: str, path: str) -> str:
    return f"categories|{lang}|{path}"


def search(lang: str) -> str:
    """The documents of the search index. No hub depends on them, so the name has no language."""
    return f"search||{lang}"


def value(path: str) -> str:
    return f"value||{path}"


def in_sitemap(order: str, modified: str, address: str) -> tuple[str, str]:
    """The place has all that a sitemap shows, so that it need not look up the whole site."""
    return SITEMAP, f"{order} {modified} {address}"


class ListName(NamedTuple):
    kind: str
    lang: str
    path: str


def parts(name: str) -> ListName:
    kind, _, rest = name.partition("|")
    lang, _, path = rest.partition("|")
    return ListName(kind, lang, path)


def list_topic(name: str) -> str:
    return LIST_TOPIC + name


def end_topic(name: str, count: int) -> str:
    """The newest members of a list, at least so many."""
    topics = (f"{END_TOPIC}{name}:{size}" for size in ENDS if size >= count)
    return next(topics, list_topic(name))


def neighbours_topic(name: str, place: str) -> str:
    return f"near:{name}:{place}"


def place_of(published: str, arrived: str, source: str) -> str:
    """Sorts by the day as written, then the time, then a hash; its prefixes name buckets."""
    if not published:
        return f"{UNDATED}0000{0:016o}{scatter(source)}"
    # The platform gives only a day, so the order of arrival decides within it.
    moment = arrived if arrived and "T00:00:00+00:00" in published else published
    milliseconds = max(0, int(datetime.fromisoformat(moment).timestamp() * 1000))
    return f"{published[:10].replace('-', '')}{milliseconds:016o}{scatter(source)}"
