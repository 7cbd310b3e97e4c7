"""Everything but content that the output depends on: the settings and the theme's files."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from pagehook.hosts.rules import ASSETS
from pagehook.project.addresses import encoded
from pagehook.project.folders import Folders
from pagehook.project.problems import Problem
from pagehook.project.settings import Settings, load_settings
from pagehook.site.plan.claims import Static
from pagehook.site.setting_changes import former_settings
from pagehook.site.theme.reach import named_assets, planned_settings
from pagehook.site.theme.settings import leave_out_unusable
from pagehook.system.digests import digest
from pagehook.system.files import is_litter, stamp_of, walk

BUNDLED_PREFIX = "default/"  # lets an override extend the file that it replaces
_STATIC = "static/"
_CSS_REFERENCE = re.compile(rb"""(url\(\s*['"]?|@import\s+['"])(?![\w+.-]+:|[/#'"])([^'")?#\s]+)""")


def bundled_theme() -> Path:
    package = Path(__file__).parents[2]
    installed = package / "templates"
    return installed if installed.is_dir() else package.parents[1] / "templates"


def _is_skipped(name: str) -> bool:
    return is_litter(name) and name not in (".well-known", ".htaccess", ".nojekyll")


def theme_files(
    folder: Path, on_unreadable: Callable[[str, str], None] = lambda name, reason: None
) -> dict[str, int]:
    files = walk(str(folder), _is_skipped, follow_links=True, on_unreadable=on_unreadable)
    return {name: stamp_of(stat) for name, stat in sorted(files)}


@dataclass(frozen=True)
class Theme:
    """Templates are held in memory, so that a build uses exactly what it fingerprinted."""

    settings: Settings = field(compare=False)
    templates: dict[str, bytes] = field(compare=False)
    assets: dict[str, str] = field(compare=False)  # the address of each static file
    static_claims: list[Static] = field(compare=False)
    former_settings: list[Settings] = field(compare=False)  # that gave other addresses
    problems: list[Problem] = field(compare=False)
    settings_digest: str  # another one needs a new plan
    render_digest: str  # another one renders everything
    fingerprint: str


def load_theme(folders: Folders) -> Theme:
    settings = load_settings(folders)
    bundled = bundled_theme()
    templates: dict[str, bytes] = {}
    statics: dict[str, tuple[Path, int]] = {}
    unreadable: dict[str, str] = {}
    for folder in dict.fromkeys((bundled, folders.templates)):
        for name, stamp in theme_files(folder, unreadable.__setitem__).items():
            if name.startswith(_STATIC):
                statics[name.removeprefix(_STATIC)] = (folder / name, stamp)
            else:
                templates[name] = (folder / name).read_bytes()
                if folder == bundled:
                    templates[BUNDLED_PREFIX + name] = templates[name]
    assets, claims = {}, []
    for name, (path, stamp) in statics.items():
        is_bundled = path.is_relative_to(bundled)
        if is_bundled and name == "search.js" and not settings.search:
            continue
        assets[name] = f"{settings.shared_folder}/{name}"
        is_code = path.suffix in (".css", ".js")
        if not (is_code and is_bundled):
            claims.append(Static(assets[name], str(path), str(stamp)))
        if is_code:
            claims.append(_fingerprinted(name, path, settings))
            assets[name] = claims[-1].address
    problems = leave_out_unusable(settings, assets)
    problems += [Problem(f"templates/{name}", reason) for name, reason in unreadable.items()]
    former = former_settings(folders, settings)
    settings_digest = _digest_of([planned_settings(each) for each in (settings, *former)])
    render_digest = _digest_of(
        settings_digest, templates, named_assets(settings, templates, assets)
    )
    return Theme(
        settings=settings,
        templates=templates,
        assets=assets,
        static_claims=claims,
        former_settings=former,
        problems=problems,
        settings_digest=settings_digest,
        render_digest=render_digest,
        fingerprint=_digest_of(render_digest, settings, assets),
    )


def _digest_of(*values: object) -> str:
    return digest(msgspec.msgpack.encode(values))


def _fingerprinted(name: str, path: Path, settings: Settings) -> Static:
    text = path.read_bytes()
    if path.suffix == ".css":
        # The copy lives in another folder, so what it refers to needs a full path.
        folder = settings.prefix + encoded(posixpath.dirname(f"{settings.shared_folder}/{name}"))
        text = _CSS_REFERENCE.sub(
            lambda found: found[1] + posixpath.normpath(posixpath.join(folder.encode(), found[2])),
            text,
        )
    version = digest(text, 12)
    address = f"{settings.shared_folder}/{ASSETS}/{path.stem}.{version}{path.suffix}"
    return Static(address, str(path), version, text)
