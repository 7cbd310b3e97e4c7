"""Following pagehook.toml while a program runs."""

from pagehook.project.folders import Folders
from pagehook.project.problems import SetupError
from pagehook.project.settings import Settings, load_settings, parse_settings
from pagehook.system.files import is_settled, stamp_of


class CurrentSettings:
    """The settings of a running program: edits apply at once, and a broken edit is passed over."""

    def __init__(self, folders: Folders) -> None:
        self._path = folders.settings
        self._settings = load_settings(folders)
        self._data = b""
        self._stamp: int | None = None

    def get(self) -> Settings:
        try:
            if stamp_of(stat := self._path.stat()) != self._stamp:
                is_final, data = is_settled(stat), self._path.read_bytes()
                if data != self._data:
                    self._data = data
                    self._settings = parse_settings(data)
                self._stamp = stamp_of(stat) if is_final else None
        except OSError:
            pass  # an editor is replacing the file
        except SetupError as error:
            import logging  # a build has no other use for it

            logging.getLogger("pagehook").error("%s The last good settings still apply.", error)
        return self._settings
