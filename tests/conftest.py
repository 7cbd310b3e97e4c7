import os

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("support")

from support import Server, Site, chromium  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

for name in ("AUTOPSEO_SECRET", "AUTOPSEO_WEBHOOK_SECRET", "VISUAL"):
    os.environ.pop(name, None)


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path / "site")


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def serve():
    servers = []

    def start(site, *arguments, **options):
        servers.append(Server(site.root if isinstance(site, Site) else site, *arguments, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
        assert "Traceback" not in server.log, server.log
