"""Cloudflare Pages and Workers static assets. They have no 410, so a withdrawn page is a 404."""

from collections import Counter
from collections.abc import Iterable, Iterator

from pagehook.hosts.redirects_file import headers, literal_location, source_of
from pagehook.hosts.rules import Host, Limit, Rule, config_file
from pagehook.hosts.spellings import PROOFS, home_rules, in_each_spelling
from pagehook.project.addresses import (
    RENAMED,
    SPELLINGS,
    address_of_exact_file,
    as_named,
    encoded,
    page_file,
    stem_of,
)
from pagehook.project.settings import Settings

_RULES = 2000
_UNUSUAL = 1000  # of them, for addresses that do not follow the style
_CROWDED_FOLDERS = 20  # each takes 3 of the 100 patterns
_FEW_RENAMED = 5  # each may take 5
_LINE_CHARACTERS = 1000
_FREE_FILES, _PAID_FILES = 20_000, 100_000
# What wrangler leaves out. Its other names begin with `.` or `_`, as no page's address does.
_SKIPPED_AT_TOP, _SKIPPED = "functions", "node_modules"


def _stored(file: str) -> str:
    if _SKIPPED not in file and not file.startswith(_SKIPPED_AT_TOP):
        return file
    *folders, name = file.split("/")
    folders = [
        RENAMED + folder
        if folder == _SKIPPED or (folder, depth) == (_SKIPPED_AT_TOP, 0)
        else folder
        for depth, folder in enumerate(folders)
    ]
    return "/".join([*folders, name])


def _shape(folder: str) -> str:
    """One pattern for all such folders, since only 100 rules may be patterns."""
    names = enumerate(folder.split("/")[1:])
    return "".join(f"/{name}" if name.startswith(RENAMED) else f"/:p{n}_" for n, name in names)


def _respell(settings: Settings, ending: str) -> list[str]:
    """Cloudflare's own redirects would lose the sub-path, name the stored folder and decode."""
    # A pattern that began with `/*` could redirect to `//`, which is another host.
    starts = {f"{settings.prefix}/:a/*": f"{settings.prefix}/:a/:splat"}
    starts[f"{settings.prefix}/:a"] = f"{settings.prefix}/:a"
    return [f"{start}{ending} {to}{settings.ending} 301" for start, to in starts.items()]


def _patterns(settings: Settings, rules: list[Rule], spared: set[str]) -> list[str]:
    """Redirect every ending but the style's and the spared ones, and lead the rest to files."""
    shapes = {_shape(rule.address) for rule in rules if rule.kind == "renamed"}
    ordered = sorted(shapes, key=lambda s: (s.count("/"), s.count(RENAMED), s), reverse=True)
    prefix, redirected = settings.prefix, set(SPELLINGS) - {settings.ending, *spared}

    def rewrites(tails: dict[str, str]) -> Iterator[str]:
        for shape in (*ordered, ""):
            for tail, stored in tails.items():
                yield f"{prefix}{as_named(shape)}{tail} {shape}{stored} 200"

    patterns = [f"{prefix}/{name}:a.html /{name}:a 200" for name in PROOFS]
    for ending in reversed(SPELLINGS[1:]):
        if ending in redirected:
            patterns += _respell(settings, ending)
        elif ending == "/index.html":
            patterns += rewrites({"/index.html": "/", "/*/index.html": "/:splat/"})
    patterns += rewrites({"/*.html": "/:splat"})
    if "" in redirected:  # a pattern cannot see the files, so what has a dot counts as one
        patterns += rewrites({"/*.:x": "/:splat.:x", "/": "/", "/*/": "/:splat/"})
        return patterns + _respell(settings, "")
    return [*patterns, *rewrites({"/*": "/:splat"})] if prefix or shapes else patterns


def _exact(settings: Settings, rules: Iterable[Rule]) -> list[str]:
    written = (
        f"{source} {_answer(rule)}"
        for rule in rules
        if rule.location.startswith(("/", "https://")) and (source := source_of(settings, rule))
    )
    return [line for line in written if len(line) <= _LINE_CHARACTERS]


def _answer(rule: Rule) -> str:
    if rule.kind != "own":
        return f"{literal_location(rule)} 301"
    is_page = rule.address.endswith(SPELLINGS[1:])
    file = _stored(page_file(rule.address) if is_page else rule.address[1:])
    return f"{encoded(address_of_exact_file(file))} 200"


def _top_folder(rule: Rule) -> str:
    return rule.address[: max(0, rule.address.find("/", 1))]


def _crowded(unusual: list[Rule], rules: list[Rule]) -> list[str]:
    """The folders with too many pages to have rules, where Cloudflare's own redirects apply."""
    if sum(rule.kind == "renamed" for rule in rules) > _FEW_RENAMED:
        return []
    renamed = {as_named(_top_folder(r) or r.address) for r in rules if r.kind == "renamed"}
    counts = Counter(
        f for f in map(_top_folder, unusual) if f and f not in renamed and "*" not in f
    )
    folders, left = [], len(unusual)
    for folder, count in counts.most_common(_CROWDED_FOLDERS):
        if left > _UNUSUAL:
            folders.append(folder)
            left -= count
    return folders if left <= _UNUSUAL else []


def _redirects(settings: Settings, rules: list[Rule]) -> str:
    prefix = settings.prefix
    homes = [f"{prefix}/", *([] if settings.ending else [prefix])] if prefix else []
    first = _exact(settings, home_rules(settings)) + [f"{home} / 200" for home in homes]
    former = _exact(settings, in_each_spelling(settings, rules))
    unusual = [rule for rule in rules if rule.kind in ("own", "spelling")]
    folders = _crowded(unusual, rules)
    unusual = [rule for rule in unusual if _top_folder(rule) not in folders]
    exact, spared = _exact(settings, unusual), set()
    if len(exact) < len(unusual) or len(exact) > _UNUSUAL:
        # No pattern may then take such an address away, or lead back to it.
        owns = (rule.address for rule in unusual if rule.kind == "own")
        spared = {"", *(address.removeprefix(stem_of(address)) for address in owns)}
        exact, former = [], former + _exact(settings, (r for r in unusual if r.kind != "own"))
    patterns = [
        f"{prefix}{folder}/*{tail} {folder}/:splat{stored} 200"
        for folder in map(encoded, folders)
        for tail, stored in (("/index.html", "/"), (".html", ""), ("", ""))
    ]
    patterns += _patterns(settings, rules, spared)
    # Patterns go last, because every rule after one counts as a pattern too.
    return config_file((first + exact + former)[: _RULES - len(patterns)], patterns)


def _too_many(files: Iterable[str], count: int) -> str:
    if count > _PAID_FILES:
        return (
            f"has {count:,} files, and Cloudflare takes {_PAID_FILES:,} at most; "
            "turn search off, or deploy to R2 or S3 instead"
        )
    return (
        f"has {count:,} files, and Cloudflare's free plan takes {_FREE_FILES:,}; on a paid "
        "plan set PAGES_WRANGLER_MAJOR_VERSION=4, or else turn search off or deploy to R2 or S3"
    )


HOST = Host(
    {"_redirects": _redirects, "_headers": headers}, Limit(_FREE_FILES, _too_many), stored=_stored
)
