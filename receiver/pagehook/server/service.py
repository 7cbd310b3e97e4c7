"""Everything that `serve` runs, and how one part's news reaches the next."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from pagehook.project.folders import Folders, PreviewFolders
from pagehook.project.notices import mute_notices
from pagehook.senders.events import Answer
from pagehook.senders.receiver import Receiver
from pagehook.server.backup import BackupTask
from pagehook.server.covers import CoverFetcher
from pagehook.server.health import Health
from pagehook.server.notifier import Notifier, SilenceCheck
from pagehook.server.reception import Reception
from pagehook.server.syncing import SyncTask
from pagehook.server.upgrades import Upgrades
from pagehook.server.versions import VersionKeeper
from pagehook.server.watcher import Watcher
from pagehook.system.tasks import Task

if TYPE_CHECKING:
    from pagehook.server.live import LiveBuilder


class Service:
    def __init__(
        self,
        folders: Folders,
        *,
        build: bool = True,
        preview: bool = False,
        watch: bool = True,
        on_upgraded: Callable[[], None] | None = None,
    ) -> None:
        """Nothing leaves a `preview`: it has no deployer, backup, sync or notices."""
        if preview:
            mute_notices()
        self.receiver = receiver = Receiver(folders)
        settings = receiver.settings
        self.health = health = Health(None if preview else receiver.journal, receiver.notices)
        self.reception = Reception(receiver, health, needs_secret=not preview)
        self._covers = CoverFetcher(receiver.store, settings, self.changed)
        self._backup: BackupTask | None = None
        self._keeper: VersionKeeper | None = None
        self.builder: LiveBuilder | None = None
        self.drafts_builder: LiveBuilder | None = None
        self._builders: list[LiveBuilder] = []
        self._retried: dict[str, Task] = {"covers": self._covers, "receiver": self.reception}
        # They start in this order, and stop in the other.
        self._tasks: list[Task | Watcher] = [Watcher(folders, self.changed)] if watch else []
        self._tasks.append(self._covers)
        self._started: list[Task | Watcher] = []
        if build:
            self._add_builder(folders, preview=preview)
        if not preview:
            self._backup = BackupTask(folders, settings, health)
            self._keeper = VersionKeeper(receiver.store, settings)
            self._retried["notify"] = notifier = Notifier(folders, settings, health)
            self._tasks += [
                notifier,
                SilenceCheck(receiver.journal, settings, health),
                self._backup,
                self._keeper,
                SyncTask(folders, settings, health, self.stored_elsewhere),
            ]
        if on_upgraded:
            self._tasks.append(Upgrades(health, on_upgraded))

    def _add_builder(self, folders: Folders, *, preview: bool) -> None:
        """Imports are local, so that the receiver alone loads none of the builder."""
        from pagehook.server import deployer, jobs, live

        settings, on_built = self.receiver.settings, None
        if preview:  # its troubles are shown in the browser, and are not the site's
            apart = Health(None, self.receiver.notices)
            self.drafts_builder = live.LiveBuilder(PreviewFolders(folders.root), apart)
        else:
            deploy = deployer.DeployTask(folders, settings, self.health)
            on_built = deploy.built
            self._tasks.append(deploy)
        self.builder = live.LiveBuilder(folders, self.health, on_built, after=self.drafts_builder)
        self._tasks[:0] = self._builders = [*filter(None, (self.drafts_builder, self.builder))]
        self.health.part("search", lambda: settings.get().search)
        self._covers.before_storing = partial(jobs.resize_cover, folders)  # so that no page waits

    def add(self, task: Task) -> None:
        self._tasks.append(task)

    def start(self) -> None:
        self.start_receiving()
        self.start_background()

    def start_receiving(self, *more: Task) -> None:
        self.receiver.start_scan()
        self._start([self.reception, self.health, *more])

    def start_background(self) -> None:
        self._start(self._tasks)

    def _start(self, tasks: Sequence[Task | Watcher]) -> None:
        for task in tasks:
            self._started.append(task)
            task.start()

    def stop(self) -> None:
        while self._started:
            self._started.pop().stop()

    def stored_elsewhere(self) -> None:
        """By another process."""
        self.answered(Answer(200, {}, changed=True, has_cover=True, noticed=True))

    def answered(self, answer: Answer) -> None:
        if answer.changed:
            self.changed()
        if answer.has_cover:
            self._covers.nudge()
        if answer.noticed:
            self.health.on_notice()

    def retry(self, part: str) -> bool:
        """End its back-off. False if nothing here does that work."""
        task = self._retried.get(part) or self.health.task_of(part)
        if task:
            self.changed(look=True)
            task.retry_now()
        return task is not None

    def replay(self, kept: str, overwrite: bool) -> str:
        """Why it was refused again; "" if it was not."""
        answer = self.receiver.replay(kept, overwrite=overwrite)
        self.answered(answer)
        return "" if answer.status < 300 else answer.detail

    def changed(self, look: bool = False) -> None:
        """`look` if more than content may have changed."""
        for builder in self._builders:
            builder.nudge(look)
        if self._backup:
            self._backup.changed(look)
        if self._keeper:
            self._keeper.nudge()
        if look:
            self._covers.nudge()
