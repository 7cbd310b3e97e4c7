"""Where things are in a site folder."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pagehook.project.problems import SetupError
from pagehook.system.files import is_litter, why_unreadable

LOST_AND_FOUND = "lost+found"  # at the top of a mounted disk


class Folders:
    is_preview = False

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.settings = self.root / "pagehook.toml"
        self.env = self.root / ".env"
        self.content = self.root / "content"
        self.templates = self.root / "templates"
        self.host_config = self.root / "host_config"
        self.private = self.root / "private"
        self.cache = self.root / ".pagehook"
        # For whatever follows from the plan or the output, which a preview must not share.
        self.build_cache = self.cache
        self.local_url = self.private / "local-url"  # where `serve` last listened
        self.desk_url = self.private / "desk-url"
        self.property_id = self.private / "property-id"  # AutoPSEO's name for the site
        self.deployed_at = self.private / "deployed-edition"
        self.acknowledged = self.private / "acknowledged"
        self.delivered = self.private / "delivered"
        self.seen = self.private / "seen"
        self.had_content = self.private / "had-content"
        self.catalogue = self.cache / "catalogue.sqlite"
        # Locks are not in the cache folder, which may be deleted while one is held.
        self.store_lock = self.private / "store.lock"
        self.build_lock = self.private / "build.lock"
        self.leader_lock = self.private / "leader.lock"
        self.deploy_lock = self.private / "deploy.lock"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Folders) and other.build_cache == self.build_cache

    def __hash__(self) -> int:
        return hash(self.build_cache)

    def require_content(self, *traces: Callable[[], bool]) -> None:
        # An unmounted disk must not look like a site whose every article was deleted.
        try:
            # Look twice, because the evidence may be that of a first delivery just now.
            if not (self._is_empty() and self._was_a_site(*traces) and self._is_empty()):
                return
            state = "is empty, but this site had content"
        except (FileNotFoundError, NotADirectoryError):
            state = "is missing"
        except OSError as error:
            raise SetupError(f"{self.content} {why_unreadable(error)}.") from None
        raise SetupError(
            f"{self.content} {state}. Mount or restore it. "
            "To start an empty site on purpose, create content/pages/."
        )

    def _is_empty(self) -> bool:
        with os.scandir(self.content) as entries:
            return all(is_litter(entry.name) or entry.name == LOST_AND_FOUND for entry in entries)

    def _was_a_site(self, *traces: Callable[[], bool]) -> bool:
        from pagehook.project import evidence  # seldom needed, and slow to import

        # The first release left no marker, and private/ may be lost, so other traces count too.
        return (
            self.had_content.exists()
            or self.delivered.exists()
            or any(trace() for trace in traces)
            or evidence.output_has_articles(self.settings)
        )

    def note_content(self) -> None:
        """From now on, an empty content folder is an accident."""
        with suppress(OSError):
            if not self.had_content.exists():
                self.private.mkdir(exist_ok=True)
                self.had_content.touch()

    def destination(self, name: str, setting: str, *others: Path) -> Path:
        """Resolve a folder that we will write into, refusing one that overlaps the sources."""
        folder = (self.root / Path(name).expanduser()).resolve()
        ours = (self.content, self.templates, self.private, self.cache, self.host_config)
        for source in (*ours, *others):
            real = source.resolve()
            if real.is_relative_to(folder) or folder.is_relative_to(real):
                raise SetupError(
                    f"pagehook.toml: {setting} = {name!r} overlaps {source.name}/. "
                    "Choose a folder of its own."
                )
        return folder


class PreviewFolders(Folders):
    """The same sources, built with their drafts into a place that nothing publishes."""

    is_preview = True

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.build_cache = self.cache / "preview"
        self.host_config = self.build_cache / "host_config"
        self.build_lock = self.private / "preview.lock"

    def destination(self, name: str, setting: str, *others: Path) -> Path:
        return self.build_cache / "output"
