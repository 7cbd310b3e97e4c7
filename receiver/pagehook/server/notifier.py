"""Handing notices to the owner's `notify` command, each until it has been taken once."""

from datetime import UTC, datetime, timedelta

from pagehook.content.commands import run_command
from pagehook.content.folders import Folders
from pagehook.content.journal import Journal
from pagehook.content.notices import Notices
from pagehook.content.settings import CurrentSettings
from pagehook.server.chore import Chore

_COMMAND_SECONDS = 60
_CHECK_SECONDS = 3600


class Notifier:
    def __init__(self, folders: Folders, settings: CurrentSettings) -> None:
        self._folders = folders
        self._settings = settings
        self._notices = Notices(folders)
        self._chore = Chore("The notify command", self._tell, patient=True)
        self.start, self.nudge, self.stop = self._chore.start, self._chore.nudge, self._chore.stop

    def trouble(self, kind: str, subject: str, text: str) -> None:
        if self._settings.get().notify:
            self._notices.post(kind, subject, {"text": text})
            self.nudge()

    def all_clear(self, kind: str) -> None:
        if self._settings.get().notify:
            self._notices.resolve(kind)

    def _tell(self) -> float:
        settings = self._settings.get()
        if settings.notify:
            self._check_silence(settings.silence_days)
            for file in self._notices.waiting():
                notice, root = file.read_bytes(), self._folders.root
                run_command(settings.notify, root, stdin=notice, seconds=_COMMAND_SECONDS)
                self._notices.mark_told(file)
        return _CHECK_SECONDS

    def _check_silence(self, days: float) -> None:
        last = Journal(self._folders).last_contact() if days else None
        if last and datetime.fromisoformat(last.time) < datetime.now(UTC) - timedelta(days):
            text = (
                f"AutoPSEO has sent nothing since {last.time[:10]}. After a failed ping it stops: "
                'choose "Send a test" on its Content page.'
            )
            self._notices.post("silence", last.time, {"text": text})
