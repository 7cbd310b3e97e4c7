"""The filters that Jekyll adds to Liquid."""

import json
import re
from collections.abc import Callable, Mapping
from functools import cache
from html import escape
from typing import Any
from urllib.parse import quote, quote_plus

from liquid import RenderContext, is_undefined
from liquid.filter import with_context
from markdown_it import MarkdownIt

from pagehook.admin.importing.jekyll.addresses import slugify
from pagehook.admin.importing.jekyll.syntax import made_strict
from pagehook.admin.importing.old_site import OldSite
from pagehook.admin.importing.values import dig, number_of, text_of, texts_of
from pagehook.content.model.dates import parse_moment
from pagehook.project.addresses import is_relative


@cache
def _markdown() -> MarkdownIt:
    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def markdownify(text: Any) -> str:
    return str(_markdown().render(text_of(text)))


def _items(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return list(value) if isinstance(value, list | tuple | range) else []


def _property(item: Any, name: Any) -> Any:
    return dig(item, *text_of(name).split("."))


def _where(items: Any, name: Any, wanted: Any = None) -> list[Any]:
    return [i for i in _items(items) if text_of(wanted) in (texts_of(_property(i, name)) or [""])]


def _sort(items: Any, name: Any = None, nils: str = "first") -> list[Any]:
    def key(item: Any) -> tuple[bool, int, str]:
        value = _property(item, name) if name else item[0] if isinstance(item, tuple) else item
        return (value is None) == (nils == "last"), number_of(value), text_of(value)

    return sorted(items.items() if isinstance(items, dict) else _items(items), key=key)


def _groups(items: Any, name_of: Callable[[Any], str]) -> list[dict[str, Any]]:
    groups: dict[str, list[Any]] = {}
    for item in _items(items):
        groups.setdefault(name_of(item), []).append(item)
    return [{"name": name, "items": each, "size": len(each)} for name, each in groups.items()]


def _for_each(source: str, variable: str, context: RenderContext) -> Callable[[Any], str]:
    template = context.env.from_string(made_strict(source, 0))

    def render(item: Any) -> str:
        buffer = context.get_buffer()
        template.render_with_context(context, buffer, {variable: item})
        return buffer.getvalue()

    return render


@with_context
def _where_exp(items: Any, variable: str, test: str, *, context: RenderContext) -> list[Any]:
    return [
        *filter(_for_each(f"{{% if {test} %}}1{{% endif %}}", variable, context), _items(items))
    ]


@with_context
def _group_by_exp(items: Any, variable: str, value: str, *, context: RenderContext) -> list[Any]:
    return _groups(items, _for_each(f"{{{{ {value} }}}}", variable, context))


def _dated(layout: str) -> Callable[..., str]:
    def formatted(value: Any, *_: Any) -> str:
        moment = parse_moment(text_of(value))
        return moment.strftime(layout) if moment else text_of(value)

    return formatted


def _sentence(items: Any, word: str = "and") -> str:
    *others, last = texts_of(_items(items)) or [""]
    return f"{', '.join(others)}{',' * (len(others) > 1)} {word} {last}" if others else last


def _as_json(value: Any) -> str:
    def plain(other: Any) -> Any:
        return dict(other) if isinstance(other, Mapping) and not is_undefined(other) else None

    return json.dumps(value, ensure_ascii=False, default=plain)


def origin_of(site: OldSite) -> str:
    return "".join(re.findall(r"^https?://[^/]+", site.base_url))


def jekyll_filters(site: OldSite) -> dict[str, Callable[..., Any]]:
    def below(start: str) -> Callable[[Any], str]:
        def url(value: Any) -> str:
            link = text_of(value).replace(" ", "%20")
            is_ours = is_relative(link) or (link[:1] in "/#" and link[:2] != "//")
            return f"{start}/{link.lstrip('/')}" if is_ours else link

        return url

    return {
        "relative_url": below(site.prefix),
        "absolute_url": below(origin_of(site) + site.prefix),
        "markdownify": markdownify,
        "smartify": text_of,
        "slugify": lambda value, mode="default": slugify(text_of(value), mode),
        "xml_escape": lambda value: escape(text_of(value)),
        "cgi_escape": lambda value: quote_plus(text_of(value)),
        "uri_escape": lambda value: quote(text_of(value), safe="/:?#[]@!$&'()*+,;=%"),
        "normalize_whitespace": lambda value: " ".join(text_of(value).split()),
        "number_of_words": lambda value, *_: len(text_of(value).split()),
        "to_integer": number_of,
        "jsonify": _as_json,
        "inspect": _as_json,
        "array_to_sentence_string": _sentence,
        "date_to_string": _dated("%d %b %Y"),
        "date_to_long_string": _dated("%d %B %Y"),
        "date_to_xmlschema": _dated("%Y-%m-%dT%H:%M:%S%z"),
        "date_to_rfc822": _dated("%a, %d %b %Y %H:%M:%S %z"),
        "where": _where,
        "where_exp": _where_exp,
        "find": lambda *args: next(iter(_where(*args)), None),
        "find_exp": with_context(lambda *a, **named: next(iter(_where_exp(*a, **named)), None)),
        "group_by": lambda items, name: _groups(items, lambda item: text_of(_property(item, name))),
        "group_by_exp": _group_by_exp,
        "sort": _sort,
        "push": lambda items, item: [*_items(items), item],
        "unshift": lambda items, item: [item, *_items(items)],
        "pop": lambda items: _items(items)[:-1],
        "shift": lambda items: _items(items)[1:],
    }
