"""Which of the theme's files a site has made its own, and making one its own."""

import shutil
from typing import Literal

from pagehook.project.folders import Folders
from pagehook.project.problems import SetupError, did_you_mean
from pagehook.site.theme.files import bundled_theme, theme_files


def theme_origins(folders: Folders) -> dict[str, Literal["bundled", "overridden", "yours"]]:
    bundled = theme_files(bundled_theme())
    own = {} if folders.templates == bundled_theme() else theme_files(folders.templates)
    return {
        name: "bundled" if name not in own else "overridden" if name in bundled else "yours"
        for name in sorted(bundled | own)
    }


def override(folders: Folders, file: str) -> str:
    """Copy a bundled file, named with or without its folder, to templates/; return its name."""
    bundled, wanted = list(theme_files(bundled_theme())), file.removeprefix("templates/")
    name = next((name for name in bundled if wanted in (name, name.split("/")[-1])), None)
    if name is None:
        raise SetupError(f"The theme has no {file}.{did_you_mean(file, bundled)}")
    target = folders.templates / name
    if target.exists():
        raise SetupError(f"templates/{name} exists already. Edit it, or delete it to start again.")
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(bundled_theme() / name, target)
    return name
