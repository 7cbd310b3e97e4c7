"""Settings whose change moves pages: what they were at the last build, and before that."""

from contextlib import suppress
from functools import partial
from typing import TypeVar

import msgspec

from pagehook.content.model.article import Camel
from pagehook.content.model.bookkeeping import FORMAT, decode_versioned
from pagehook.project.documents import encode_document
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError, Problem, SetupError
from pagehook.project.settings import Settings
from pagehook.system.durable import read_if_present, write_durably

T = TypeVar("T")

_FORMER = ".former-settings.json"  # in content/, because redirects follow from it
_LAST_BUILD = "last-build.json"  # in private/


class _Former(Camel, omit_defaults=False):
    """Each list is oldest first. It may end in today's value, for a clone to know it by."""

    default_languages: list[str] = []
    url_styles: list[str] = []
    proxied_paths: list[list[str]] = []
    language_folders: list[dict[str, str]] = []
    format: int = FORMAT


class _LastBuild(Camel):
    root: str
    default_language: str
    output: str
    url_style: str = "plain"
    proxied_paths: list[str] | None = None
    language_folders: dict[str, str] = {}


def settings_before(folders: Folders, settings: Settings) -> Settings:
    """These settings, but with the last build's addresses and output folder."""
    try:
        last = msgspec.json.decode((folders.private / _LAST_BUILD).read_bytes(), type=_LastBuild)
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        return settings
    return msgspec.structs.replace(
        settings,
        default_language=last.default_language,
        # A copy of a site must not empty the output folder of its original.
        output=last.output if last.root == str(folders.root) else settings.output,
        url_style=last.url_style,
        language_folders=last.language_folders,
        proxied_paths=settings.proxied_paths if last.proxied_paths is None else last.proxied_paths,
    )


def _noted(folders: Folders) -> _Former:
    try:
        return decode_versioned(read_if_present(folders.content / _FORMER) or b"{}", _Former)
    except ContentError as error:
        raise SetupError(str(error.problem(f"content/{_FORMER}"))) from None


def _others(values: list[T], current: T) -> list[T]:
    return [value for at, value in enumerate(values) if value not in (current, *values[:at])]


def _former(noted: _Former, before: Settings, settings: Settings) -> _Former:
    return _Former(
        _others([*noted.default_languages, before.default_language], settings.default_language),
        _others([*noted.url_styles, before.url_style], settings.url_style),
        _others([*noted.proxied_paths, before.proxied_paths], settings.proxied_paths),
        _others([*noted.language_folders, before.language_folders], settings.language_folders),
    )


def former_settings(folders: Folders, settings: Settings) -> list[Settings]:
    """These settings, with each earlier value that gave pages other addresses."""
    former = _former(_noted(folders), settings_before(folders, settings), settings)
    vary = partial(msgspec.structs.replace, settings)
    try:
        moved = [
            vary(default_language=lang, proxied_paths=paths, language_folders=names)
            for lang in (*former.default_languages, settings.default_language)
            for paths in (*former.proxied_paths, settings.proxied_paths)
            for names in (*former.language_folders, settings.language_folders)
        ]
        return [vary(url_style=style) for style in former.url_styles] + moved[:-1]
    except ContentError as error:
        raise SetupError(str(error.problem(f"content/{_FORMER}"))) from None


def note_settings(folders: Folders, before: Settings, settings: Settings) -> list[Problem]:
    """Record the settings of this build, and say what their change does."""
    messages = []
    old, new = before.default_language, settings.default_language
    if old != new:
        messages.append(
            f"default_language was {old}, so hubs and feeds have moved, and their old "
            f"addresses redirect. Pages that name no `lang` now count as {new}"
        )
    noted = _noted(folders)
    former = _former(noted, before, settings)
    former.url_styles += [settings.url_style] if settings.ending else []
    former.proxied_paths += [settings.proxied_paths] if settings.proxied_paths else []
    former.language_folders += [settings.language_folders] if settings.language_folders else []
    last = _LastBuild(
        root=str(folders.root),
        default_language=new,
        output=settings.output,
        url_style=settings.url_style,
        proxied_paths=settings.proxied_paths,
        language_folders=settings.language_folders,
    )
    with suppress(OSError):  # a read-only copy of the site still builds
        if former != noted:
            write_durably(folders.content / _FORMER, encode_document(former))
        write_durably(folders.private / _LAST_BUILD, encode_document(last))
    if before.output != settings.output:
        messages.append(
            f"output was {before.output}, so the site has moved from there to {settings.output}; "
            "point your web server at that"
        )
    return [Problem("pagehook.toml", message, warning=True) for message in messages]
