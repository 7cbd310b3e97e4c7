"""Deploying after each build, behind the deliveries and the pages."""

import logging

from pagehook.content.folders import Folders
from pagehook.content.settings import CurrentSettings, DeploySettings
from pagehook.server import side_jobs
from pagehook.server.chore import Chore
from pagehook.server.notifier import Notifier
from pagehook.server.side_process import SideProcess
from pagehook.site.results import Report

log = logging.getLogger("pagehook")


class Deployer:
    def __init__(self, folders: Folders, settings: CurrentSettings, notifier: Notifier) -> None:
        self._folders = folders
        self._settings = settings
        self._notifier = notifier
        self._process = SideProcess(niceness=10)
        self._asked_for: tuple[str, DeploySettings] | None = None
        self._foreign: list[str] = []
        self.chore = Chore("The deploy", self._deploy, patient=True, on_failure=self._failed)
        self.start = self.chore.start

    def stop(self) -> None:
        self.chore.stop()
        self._process.stop()

    @property
    def is_on(self) -> bool:
        return self._settings.get().deploy.is_set

    def built(self, report: Report) -> None:
        """The first build after a start counts as a change, which catches the target up."""
        wanted = (report.edition, self._settings.get().deploy)
        if wanted != self._asked_for:
            self._asked_for = wanted
            self.chore.nudge()

    def _deploy(self) -> None:
        if self._asked_for is None or not self.is_on:
            return
        changes = self._process.call(side_jobs.deploy, self._folders, self._settings.get())
        fields = {
            "event": "deploy",
            "sent": len(changes.uploads),
            "deleted": len(changes.deletions),
        }
        log.info("Deployed: %s", changes.summary(), extra={"fields": fields})
        if changes.foreign and changes.foreign != self._foreign:
            log.warning(
                "Not ours, so left alone at the target: %s", ", ".join(changes.foreign[:20])
            )
        self._foreign = changes.foreign
        self._notifier.all_clear("deploy")

    def _failed(self, reason: str) -> None:
        if self.chore.failures > 1:  # a single failure is the network's ordinary weather
            self._notifier.trouble("deploy", "", f"The deploy is failing: {reason}")
