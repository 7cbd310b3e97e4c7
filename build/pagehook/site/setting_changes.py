"""Settings whose change moves pages: what they were at the last build, and before that."""

from contextlib import suppress

import msgspec

from pagehook.content.model.article import Camel
from pagehook.content.model.record import FORMAT, decode_versioned
from pagehook.project.documents import encode_document
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError, Problem, SetupError
from pagehook.project.settings import Settings
from pagehook.system.durable import read_if_present, write_durably

_FORMER = ".former-settings.json"  # in content/, because redirects follow from it
_LAST_BUILD = "last-build.json"  # in private/


class _Former(Camel, omit_defaults=False):
    default_languages: list[str] = []
    format: int = FORMAT


class _LastBuild(Camel):
    root: str
    default_language: str
    output: str


def settings_before(folders: Folders, settings: Settings) -> Settings:
    """These settings, but with the last build's default language and output folder."""
    try:
        last = msgspec.json.decode((folders.private / _LAST_BUILD).read_bytes(), type=_LastBuild)
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        return settings
    # A copy of a site must not empty the output folder of its original.
    output = last.output if last.root == str(folders.root) else settings.output
    return msgspec.structs.replace(settings, default_language=last.default_language, output=output)


def former_languages(folders: Folders, settings: Settings) -> list[str]:
    try:
        data = read_if_present(folders.content / _FORMER) or b"{}"
        noted = decode_versioned(data, _Former).default_languages
    except ContentError as error:
        raise SetupError(str(error.problem(f"content/{_FORMER}"))) from None
    languages = dict.fromkeys([*noted, settings_before(folders, settings).default_language])
    return [lang for lang in languages if lang != settings.default_language]


def note_settings(folders: Folders, before: Settings, settings: Settings) -> list[Problem]:
    """Record the settings of this build, and say what their change does."""
    messages = []
    old, new = before.default_language, settings.default_language
    with suppress(OSError):  # a read-only copy of the site still builds
        if old != new:
            messages.append(
                f"default_language was {old}, so hubs and feeds have moved, and their old "
                f"addresses redirect. Pages that name no `lang` now count as {new}"
            )
            former = _Former(former_languages(folders, settings))
            write_durably(folders.content / _FORMER, encode_document(former))
        last = _LastBuild(str(folders.root), new, settings.output)
        write_durably(folders.private / _LAST_BUILD, encode_document(last))
    if before.output != settings.output:
        messages.append(
            f"output was {before.output}, so the site has moved from there to {settings.output}; "
            "point your web server at that"
        )
    return [Problem("pagehook.toml", message, warning=True) for message in messages]
