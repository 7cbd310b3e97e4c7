"""Single values of pagehook.toml: their clean form, or what is wrong with them."""

import re
from contextlib import suppress
from urllib.parse import urlsplit

from pagehook.project.addresses import address_of, clean_path, encoded, is_linkable, is_web_url
from pagehook.project.languages import language_tag
from pagehook.project.problems import ContentError, did_you_mean

PERMALINK_PARTS = ("year", "month", "day", "category", "slug")


def clean_folder(path: str) -> str:
    return address_of(clean_path(path))


def clean_language_folder(given: tuple[str, str]) -> tuple[str, str]:
    tag, folder = language_tag(given[0]), given[1].strip("/")
    if tag is None or not re.fullmatch(r"[A-Za-z][\w-]{0,30}", folder, re.ASCII):
        raise ContentError('language_folders should look like { pt-BR = "pt-br" }')
    return tag, folder


def require_choice(name: str, given: str, choices: tuple[str, ...]) -> None:
    if given not in choices:
        raise ContentError(
            f"{name} {given!r} is unknown.{did_you_mean(given, choices)} "
            f"Choose from {', '.join(choices)}."
        )


def check_wording(name: str, wording: str | dict[str, str]) -> None:
    for key in wording if isinstance(wording, dict) else ():
        if language_tag(key) is None:
            raise ContentError(f"{name} has a text for {key!r}, which is not like en or pt-BR")


def check_redirect(source: str, target: str) -> None:
    if not clean_path(source) or not is_linkable(target):
        raise ContentError(
            f"the redirect {source!r} = {target!r} should lead from a path "
            "to a path or an http(s) URL"
        )
    if re.search(r"/\*$|/:\w+(?:/|$)|\?\w+=", source):
        raise ContentError(
            f"the redirect {source!r} would never match. "
            "Give each old path a line of its own, with no wildcard, placeholder or query"
        )


def check_permalink(key: str, permalink: str) -> None:
    fixed = re.sub(rf"\{{(?:{'|'.join(PERMALINK_PARTS)})\}}", "x", permalink)
    if "{slug}" not in permalink or re.search("[{}:?#]", fixed) or not clean_path(fixed):
        raise ContentError(
            f"the permalink {permalink!r} of [types.{key}] should look like "
            "/{year}/{month}/{slug}. It needs {slug}, and may have {year}, {month}, {day} "
            "and {category}"
        )


def known_zone(text: str) -> str:
    from zoneinfo import ZoneInfo, available_timezones

    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(text).key
    zones = {zone.lower(): zone for zone in available_timezones()}
    if zone := zones.get(text.strip().lower().replace(" ", "_")):
        return zone
    hint = did_you_mean(text, [*zones.values()])
    raise ContentError(f"timezone {text!r} is not like Europe/Berlin or UTC.{hint}")


def clean_base_url(text: str) -> str:
    text = text.strip()
    with suppress(ValueError, ContentError):
        url = urlsplit(text)
        host, path = url.netloc.lower().encode("idna").decode(), clean_path(url.path or "/")
        is_plain = re.fullmatch(r"[a-z0-9._:\[\]-]+", host) and not (url.query or url.fragment)
        if is_web_url(text) and is_plain and path == address_of(path):
            return f"{url.scheme}://{host}{encoded(path)}"
    raise ContentError(
        f"base_url {text!r} should look like https://example.com or https://example.com/news"
    )


def clean_desk_url(text: str, site: str) -> str:
    """As a browser names it in an Origin header."""
    with suppress(ContentError):
        url = re.sub(r"^(https:.*):443$|^(http:.*):80$", r"\1\2", clean_base_url(text))
        if url.count("/") == 2 and url != site:
            return url
    raise ContentError(
        f"desk_url {text!r} should look like https://desk.example.com. It needs a host of its "
        "own, without a path: on the site's host, the site's scripts would have its rights"
    )
