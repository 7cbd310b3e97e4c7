"""What the name of a page's file says: its page, its language, its date and its path."""

import re
from functools import lru_cache

from pagehook.content.model.dates import parse_moment
from pagehook.project.languages import language_tag

Texts = dict[str, bytes]  # the files of one source, by name

# How front matter starts: with a fence, or as a JSON object, which no shortcode or Liquid tag does.
FRONT_MATTER = re.compile(
    r"""\s*?^(?:
        (?P<fence>---|\+\+\+|;;;)[ \t]*+(?P<syntax>(?i:ya?ml|toml|json|js|javascript))?[ \t]*\n
        | (?=\{\s*+"[^"\n]*+"\s*+:)
    )""",
    re.MULTILINE | re.VERBOSE,
)
_PAGE = re.compile(r"(.+?)(?:\.([A-Za-z0-9_-]+))?(\.(?:md|markdown|html?))", re.IGNORECASE)
_DATED = re.compile(r"(\d{4}-\d\d?-\d\d?)(?:[-_](.+))?")


@lru_cache(maxsize=1024)
def _known_language(suffix: str) -> str | None:
    from babel.localedata import exists

    tag = language_tag(suffix)
    return tag if tag and exists(tag.partition("-")[0]) else None


@lru_cache(maxsize=1024)  # reading a page asks a dozen times
def split_page_name(file: str) -> tuple[str, str] | None:
    """`pages/a.de.md` is (`pages/a.md`, `de`); `pages/node.js.md` has no language."""
    match = _PAGE.fullmatch(file) if file.startswith("pages/") else None
    if match is None:
        return None
    lang = _known_language(match[2]) if match[2] else None
    return (match[1] + match[3], lang) if lang else (file, "")


def split_markdown_name(file: str) -> tuple[str, str] | None:
    return None if is_html(file) else split_page_name(file)


def is_html(file: str) -> bool:
    """Such a file is a page only if it has front matter."""
    return file.lower().endswith((".html", ".htm"))


def page_path(source: str) -> str:
    """The path that a page's file stands for, and by which other files link to it."""
    stem = source.removeprefix("pages").rpartition(".")[0]
    return re.sub(r"\s+", "-", re.sub("/_?index$", "", stem)) or "/"


def date_and_slug(source: str) -> tuple[str, str]:
    """`2019-04-25-recipe.md` has both, and so has a folder of that name with an `index.md`."""
    name = page_path(source).rpartition("/")[2]
    dated = _DATED.fullmatch(name)
    if dated is None or (day := parse_moment(dated[1])) is None:
        return "", name
    return day.date().isoformat(), dated[2] or name
