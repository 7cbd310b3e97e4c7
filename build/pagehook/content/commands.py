"""Running the owner's own commands from the settings."""

import os
import signal
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pagehook.content.settings import Command


class CommandError(OSError):
    pass


def run_command(
    command: Command,
    folder: Path,
    *,
    stdin: bytes = b"",
    variables: Mapping[str, str] | None = None,
    seconds: float,
) -> None:
    """Data goes by standard input and by files, never into the command line."""
    environment = {name: text for name, text in os.environ.items() if "AUTOPSEO" not in name}
    with subprocess.Popen(
        command,
        shell=isinstance(command, str),
        cwd=folder,
        env=environment | dict(variables or {}),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        try:
            printed, _ = process.communicate(stdin, seconds)
        except BaseException as error:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            if isinstance(error, subprocess.TimeoutExpired):
                raise CommandError(f"the command did not finish in {seconds:.0f} s") from None
            raise
    if process.returncode:
        tail = printed.decode(errors="replace").strip()[-500:]
        raise CommandError(f"the command exited with {process.returncode}: {tail}")
