"""Running outside commands: each has a time limit, and ends when we do."""

import logging
import os
import re
import select
import selectors
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

GRACE_SECONDS = 1  # between SIGTERM and SIGKILL, in which git can remove its lock files
_LINGER_SECONDS = 2  # for what a finished command has left running
_TAIL_BYTES = 500
# Reads a process group's id, and ends that group if its input closes with no further line.
_GUARD = (
    "read group && ! read released && kill -TERM -$group && "
    f"sleep {GRACE_SECONDS} && kill -KILL -$group"
)

_SECRET = re.compile("AUTOPSEO|^PAGEHOOK_.+_(?:SECRET|CONTENT_KEY)$")  # no command is given these


class CommandError(OSError):
    pass


def run_command(
    command: str | list[str],
    folder: Path,
    *,
    stdin: bytes = b"",
    variables: Mapping[str, str] | None = None,
    seconds: float,
    may_prompt: bool = True,
) -> None:
    """Data goes by standard input and by files, never into the command line.

    One that `may_prompt` gets a session with no terminal. There, Linux ignores our niceness.
    """
    environment = {name: text for name, text in os.environ.items() if not _SECRET.search(name)}
    with _guard() as guard:
        process = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=folder,
            env=environment | dict(variables or {}),
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=may_prompt,
            process_group=None if may_prompt else 0,
        )
        try:
            guard.write(b"%d\n" % process.pid)
            printed = _converse(process, stdin, seconds).decode(errors="replace").strip()
            code = process.poll()
        finally:
            _end_group(process)
    if code != 0:
        ending = f"did not finish in {seconds:g} s" if code is None else f"exited with {code}"
        raise CommandError(f"the command {ending}: {printed}".removesuffix(": "))


@contextmanager
def _guard() -> Iterator[IO[bytes]]:
    """No code of ours runs after SIGKILL, so a shell watches a pipe that closes with us."""
    with subprocess.Popen(
        _GUARD,
        shell=True,
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as guard:
        assert guard.stdin
        try:
            yield guard.stdin
        finally:
            guard.kill()


def _converse(process: subprocess.Popen[bytes], data: bytes, seconds: float) -> bytes:
    """Feed the command until it exits or its time is up, and return the end of its output."""
    assert process.stdin and process.stdout
    deadline, unsent, tail = time.monotonic() + seconds, memoryview(data), b""
    with selectors.DefaultSelector() as pipes:
        pipes.register(process.stdin, selectors.EVENT_WRITE)
        pipes.register(process.stdout, selectors.EVENT_READ)
        while pipes.get_map() and time.monotonic() < deadline:
            if process.poll() is not None:  # its children may hold the pipes for ever
                deadline = min(deadline, time.monotonic() + _LINGER_SECONDS)
            for key, _ in pipes.select(0.1):
                if key.fileobj is process.stdout:
                    chunk = os.read(key.fd, 65536)
                    tail = (tail + chunk)[-_TAIL_BYTES:]
                    if not chunk:
                        pipes.unregister(process.stdout)
                    continue
                try:
                    unsent = unsent[os.write(key.fd, unsent[: select.PIPE_BUF]) :]
                except BrokenPipeError:
                    unsent = unsent[:0]
                if not unsent:
                    pipes.unregister(process.stdin)
                    process.stdin.close()
        if pipes.get_map() and process.poll() is not None and _signal_group(process, 0):
            logging.getLogger("pagehook").warning(
                "A command left work in the background, which is now ended. Have it `wait`."
            )
    with suppress(subprocess.TimeoutExpired):
        process.wait(max(0, deadline - time.monotonic()))
    return tail


def _signal_group(process: subprocess.Popen[bytes], number: int) -> bool:
    """Whether anyone was there to get it."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)
        return True
    return False


def _end_group(process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + GRACE_SECONDS
    _signal_group(process, signal.SIGTERM)
    while process.poll() is None or _signal_group(process, 0):
        if time.monotonic() > deadline:
            _signal_group(process, signal.SIGKILL)
            break
        time.sleep(0.01)
    for pipe in filter(None, (process.stdin, process.stdout)):
        pipe.close()
    with suppress(subprocess.TimeoutExpired):  # one that is stuck in the kernel, or under sudo
        process.wait(GRACE_SECONDS)
