"""What hosts share in leading the other spellings of an address to a page's own.

a/b/index.html is always at `/a/b/`. The style says where a/b.html is, but for the rules of the
kind "own".
"""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from pagehook.hosts.rules import Rule, by_need, can_stub, literal_pattern
from pagehook.project.addresses import SPELLINGS, bare, split_link
from pagehook.project.settings import Settings

T = TypeVar("T")

# These begin the names of files that prove who owns a site. Their readers follow no redirect, and
# people drop them straight into the output.
PROOFS = ("google", "yandex_", "baidu_verify_", "naver", "pinterest-")
PROOF_PATTERN = rf"/(?:{'|'.join(PROOFS)})[^/]*\.html"
_PATTERN_BYTES = 3000  # nginx reads a word of 4,096 at most


def former_endings(settings: Settings, rule: Rule) -> list[str]:
    """Those that a former address is redirected with, the most needed first."""
    is_page = rule.address == bare(rule.address) and can_stub(rule.address)
    endings = dict.fromkeys((settings.ending, *SPELLINGS) if is_page else ("", "/"))
    href, target = settings.href(rule.address), split_link(rule.location).path
    is_here = rule.location.startswith(("/", f"{settings.origin}/"))
    return [ending for ending in endings if not (is_here and href + ending == target)]


def in_each_spelling(settings: Settings, rules: list[Rule]) -> list[Rule]:
    """Former addresses by need, then their other spellings, which can do with two hops."""
    former = by_need(rules)
    written = {rule.address for rule in former}
    spelt = [
        (need, rule._replace(address=rule.address + ending))
        for rule in former
        for need, ending in enumerate(former_endings(settings, rule))
        if not ending or rule.address + ending not in written
    ]
    return [rule for _, rule in sorted(spelt, key=lambda pair: pair[0])]


def home_rules(settings: Settings) -> list[Rule]:
    """In the plain style a proxy may add the slash to a sub-path, so there it answers with both."""
    if settings.proxied_paths:  # the home page is not ours
        return []
    others = ["/index.html", *([""] if settings.prefix and settings.ending else [])]
    return [Rule(address, settings.href(""), kind="spelling") for address in others]


def exact_rules(settings: Settings, rules: list[Rule]) -> list[Rule]:
    """All that a server needs which sees its files."""
    return home_rules(settings) + in_each_spelling(settings, rules)


def in_turn(settings: Settings, ending: str, page: T, index: T) -> tuple[T, T]:
    """Which of a/b.html and a/b/index.html a spelling leads to first, should there be both."""
    return (index, page) if "/" in (settings.ending, ending[:1]) else (page, index)


def html_patterns(settings: Settings, rules: list[Rule], most: int) -> list[str]:
    """For a server that sees its files: the paths, less the sub-path, whose page is at `.html`.

    If there are too many to name, such a file answers both with and without it.
    """
    ending = "/index.html" if settings.ending else ".html"
    own = [bare(r.address) for r in rules if r.kind == "own" and r.address.endswith(ending)]
    if len(own) > most:
        return [r".*\.html"]
    endings = "|".join(map(literal_pattern, SPELLINGS))
    named = (f"(?:{some})(?:{endings})" for some in _alternatives(map(literal_pattern, own)))
    return [rf"(?:.*/404\.html|{PROOF_PATTERN})", *named]


def _alternatives(patterns: Iterable[str]) -> Iterator[str]:
    some: list[str] = []
    size = 0
    for pattern in patterns:
        length = len(pattern.encode()) + pattern.count("\\") + 1
        if some and size + length > _PATTERN_BYTES:
            yield "|".join(some)
            some, size = [], 0
        some.append(pattern)
        size += length
    if some:
        yield "|".join(some)
