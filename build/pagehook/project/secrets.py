"""The signing secrets, from the environment or .env."""

import io
import os
from functools import lru_cache

from dotenv import dotenv_values

from pagehook.project.documents import decode_text
from pagehook.project.folders import Folders
from pagehook.project.problems import ContentError, SetupError
from pagehook.system.durable import read_if_present

DELIVERY_SECRET = "AUTOPSEO_SECRET"
ALERT_SECRET = "AUTOPSEO_WEBHOOK_SECRET"
_PASTED = " “”„‘’\u200b\ufeff"  # what a mail or a word processor puts around a secret


@lru_cache(maxsize=1)
def _parse(data: bytes) -> dict[str, str | None]:
    try:
        return dotenv_values(stream=io.StringIO(decode_text(data), None), interpolate=False)
    except ContentError as error:
        raise SetupError(str(error.problem(".env"))) from None


def read_secret(folders: Folders, name: str) -> str:
    """Read afresh on each call: a new secret kills the old one at once. "" if there is none."""
    value = os.environ.get(name) or _parse(read_if_present(folders.env) or b"").get(name)
    return (value or "").strip().strip(_PASTED)


def lacking_secret(name: str) -> str:
    return f"{name} is not set. Give the site's .env file a line like {name}=secret."


def create_env_file(folders: Folders) -> bool:
    """Write a .env with a random secret that only its owner can read, unless there is one."""
    if folders.env.exists():
        return False
    folders.env.touch(0o600)
    folders.env.write_text(
        "# A change to this file needs no restart.\n"
        "\n"
        "# Each [senders.NAME] table in pagehook.toml has a secret. For [senders.writer]:\n"
        "# PAGEHOOK_WRITER_SECRET=\n"
        "\n"
        "# `pagehook send` signs with this. For AutoPSEO, replace it with the signing secret\n"
        "# on its Content page. If you have only other senders, delete it.\n"
        f"{DELIVERY_SECRET}=whsec_{os.urandom(24).hex()}\n"
        "\n"
        "# The secret of AutoPSEO's outbound webhook, if it sends alerts and reports here.\n"
        f"# {ALERT_SECRET}=\n"
    )
    return True
