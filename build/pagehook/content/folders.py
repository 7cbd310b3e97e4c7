"""Where things are in a site folder."""

from pathlib import Path

from pagehook.content.problems import SetupError


class Folders:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.settings = self.root / "pagehook.toml"
        self.env = self.root / ".env"
        self.content = self.root / "content"
        self.templates = self.root / "templates"
        self.host_config = self.root / "host_config"
        self.private = self.root / "private"
        self.cache = self.root / ".pagehook"
        self.local_url = self.private / "local-url"  # where `serve` last listened
        self.deployed_edition = self.private / "deployed-edition"
        # Locks are not in the cache folder, which may be deleted while one is held.
        self.store_lock = self.private / "store.lock"
        self.build_lock = self.private / "build.lock"
        self.deploy_lock = self.private / "deploy.lock"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Folders) and other.root == self.root

    def __hash__(self) -> int:
        return hash(self.root)

    def require_content(self) -> None:
        # An unmounted disk must not look like a site whose every article was deleted.
        if not self.content.is_dir():
            raise SetupError(
                f"{self.content} is missing. Restore it, or create it to start an empty site."
            )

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
