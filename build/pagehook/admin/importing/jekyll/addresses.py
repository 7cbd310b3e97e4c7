"""Where Jekyll publishes a page."""

import posixpath
import re
import unicodedata
from datetime import datetime
from urllib.parse import unquote

from pagehook.admin.importing.jekyll.config import JekyllConfig
from pagehook.admin.importing.values import Table, text_of

_STYLES = {
    "date": "/:categories/:year/:month/:day/:title:output_ext",
    "pretty": "/:categories/:year/:month/:day/:title/",
    "ordinal": "/:categories/:year/:y_day/:title:output_ext",
    "weekdate": "/:categories/:year/W:week/:short_day/:title:output_ext",
    "none": "/:categories/:title:output_ext",
}
_DATE_PARTS = {"year": "%Y", "month": "%m", "day": "%d", "hour": "%H", "minute": "%M"} | {
    "second": "%S",
    "i_day": "%-d",
    "i_month": "%-m",
    "short_month": "%b",
    "long_month": "%B",
    "short_year": "%y",
    "w_year": "%G",
    "week": "%V",
    "w_day": "%u",
    "short_day": "%a",
    "long_day": "%A",
    "y_day": "%j",
}
_OUR_PARTS = {part: f"{{{part}}}" for part in ("year", "month", "day")} | {
    **dict.fromkeys(("title", "slug", "name"), "{slug}"),
    **dict.fromkeys(("categories", "slugified_categories"), "{category}"),
    "output_ext": ".html",
}


def slugify(text: str, mode: str = "default", *, cased: bool = False) -> str:
    if mode == "latin":
        text = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()

    def is_kept(char: str) -> bool:
        if mode == "raw" or (mode == "ascii" and not char.isascii()):
            return mode == "raw" and not char.isspace()
        is_word = unicodedata.category(char).startswith(("L", "M", "Nd"))
        return is_word or (mode == "pretty" and char in "._~!$&'()+,;=@")

    slug = "-".join("".join(char if is_kept(char) else " " for char in text).split())
    return slug if cased else slug.lower()


def template_of(config: JekyllConfig, collection: str, values: Table) -> str:
    """For a page that is in no collection, `collection` is ""."""
    style = text_of(config.values.get("permalink")) or "date"
    own = text_of(values.get("permalink"))
    if own := own or text_of(config.collections.get(collection, {}).get("permalink")):
        return own
    if collection == "posts":
        return _STYLES.get(style, style)
    ending = re.search("(?:/|:output_ext|)$", _STYLES.get(style, style))
    return ("/:collection/:path" if collection else "/:path/:basename") + (
        ending[0] if ending else ""
    )


def our_permalink(template: str, collection: str) -> str:
    """In our notation; "" if we lack one of its placeholders."""
    parts = _OUR_PARTS | {"collection": collection}
    pattern = re.sub(":([a-z_]+)", lambda part: parts.get(part[1], ":"), template)
    return f"/{pattern.lstrip('/')}" if "{slug}" in pattern and ":" not in pattern else ""


def document_parts(
    collection: str, path: str, slug: str, categories: list[str], moment: datetime
) -> dict[str, str]:
    """`path` is inside the collection, and has no extension."""
    return {name: moment.strftime(code) for name, code in _DATE_PARTS.items()} | {
        "collection": collection,
        "path": path,
        "name": slugify(posixpath.basename(path)),
        "title": slugify(slug, "pretty", cased=True),
        "slug": slugify(slug),
        "categories": "/".join(dict.fromkeys(name.lower() for name in categories)),
        "slugified_categories": "/".join(dict.fromkeys(map(slugify, categories))),
        "output_ext": ".html",
    }


def expanded(template: str, parts: dict[str, str]) -> str:
    names = "|".join(sorted(parts, key=len, reverse=True)) or "(?!)"
    url = re.sub(f":({names})", lambda part: parts[part[1]], unquote(template))
    url = re.sub("/+", "/", f"/{url}".replace("..", "/").replace("./", ""))
    return re.sub(r"(?<=/)index(?:\.html)?$", "", url)
