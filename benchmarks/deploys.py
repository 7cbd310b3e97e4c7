"""The goals for `deploy` and `check`, which share one large site."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING
from unittest.mock import patch

import boto3

from benchmarks import corpus
from benchmarks.bench import BUILD, NEW, Bench
from benchmarks.goals import within
from benchmarks.processes import PAGEHOOK, Client, serving, timed, wait_for
from pagehook.hosts.deploy.manifest import MANIFEST_FILE, Manifest, hashed_name
from pagehook.project.folders import Folders
from pagehook.project.settings import load_settings
from pagehook.site.publish import take_snapshot
from pagehook.system.files import walk
from pagehook.system.workers import available_workers, batched, spread

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

SMALL, LARGE = 1500, 90_000  # pages
_DEPLOY = (PAGEHOOK, "deploy")
# It exits 1 for its findings, and a crash must not pass for a quick run.
_CHECK = ("sh", "-c", '"$0" check | grep ^Found', PAGEHOOK)
_FOLDER = '[deploy]\ntarget = "live"'
_S3_PAUSE = 3.1  # any sooner, and a deploy waits out R2's limit of one write a second to a key
_ACCOUNT = {
    "AWS_ACCESS_KEY_ID": "testing",
    "AWS_SECRET_ACCESS_KEY": "testing",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}
_numbers = count(NEW)


def deploys(bench: Bench) -> None:
    small, large = sites = [_site(bench, pages) for pages in (SMALL, LARGE)]
    time.sleep(2)  # a build reads very new files twice
    cold = bench.cold_build(large)
    within(f"`check`, {LARGE:,} pages", timed(_CHECK, large), "cold", cold, 0.25)

    def after_one_more(command: tuple[str, str]) -> float:
        corpus.store(large, bench.corpus.newest(next(_numbers)))
        return timed(command, large)

    for site in sites:
        timed(_DEPLOY, site)
    build, _, deploy = bench.alternating(
        lambda _: after_one_more(BUILD),
        lambda _: timed(_DEPLOY, large),  # so that the next has just its own article to send
        lambda _: after_one_more(_DEPLOY),
    )
    within(f"`deploy` of one article, {LARGE:,} pages", deploy, "its `build`", build, 1.3)
    _flat("a folder", *(_until_deployed(bench, s, partial(_in_folder, s), 9, 0.1) for s in sites))

    with _s3() as s3:
        for site in sites:
            endpoint = f'endpoint_url = "{s3.meta.endpoint_url}"'
            corpus.start_site(site, f'[deploy]\ntarget = "s3://{site.name}"\n{endpoint}')
        _check_fresh_clone(bench.make_cold(large))
        timed(BUILD, small)
        _flat("S3", *(_until_in_bucket(bench, site, s3) for site in sites))
    bench.discard(*sites)


def _site(bench: Bench, pages: int) -> Path:
    root, numbers = bench.work / f"deploys-{pages}", range(pages // len(bench.corpus.languages))
    corpus.start_site(root, _FOLDER)
    list(spread(partial(_store, root, bench.corpus), batched(numbers, 500), available_workers()))
    return root


def _store(root: Path, articles: corpus.Corpus, numbers: Sequence[int]) -> None:
    for number in numbers:
        corpus.store(root, articles.article(number))


def _check_fresh_clone(site: Path) -> None:
    """It has to build first, which counts as over when the last file is written."""
    seconds, ended_at = timed(_CHECK, site), time.time()
    added = ended_at - max(stat.st_mtime for _, stat in walk(str(site / "site_output")))
    within("`check` in a fresh clone, after its build", added, "that build", seconds - added, 0.25)


def _flat(target: str, small: float, large: float) -> None:
    work = f"POST until page and hub are in {target}, {LARGE:,} pages"
    within(work, large, f"{SMALL:,} pages", small, 1.5)


def _until_deployed(
    bench: Bench, site: Path, read: Callable[[str], bytes], runs: int, pause: float
) -> float:
    def wait_until_done() -> None:
        wait_for(lambda: b'"deploy":{"state":"ok"' in client.request("/healthz")[1], 0.01)

    def one_more() -> float:
        wait_until_done()
        time.sleep(pause)
        article = bench.corpus.newest(next(_numbers))
        path, hub = article["path"], article["type"]["path"]
        started = time.perf_counter()
        client.send("article.published", article=article)
        wait_for(lambda: read(path) and path.encode() in read(hub), 0.005)
        return time.perf_counter() - started

    with serving(site) as (client, _):
        seconds = median(one_more() for _ in range(runs))
        wait_until_done()
    return seconds


def _in_folder(site: Path, path: str) -> bytes:
    file = site / f"live{path}.html"
    return file.read_bytes() if file.exists() else b""


def _until_in_bucket(bench: Bench, site: Path, s3: "S3Client") -> float:
    """moto would take many minutes over the first upload, so it gets just the record of one."""

    def read(path: str) -> bytes:
        try:
            return s3.get_object(Bucket=site.name, Key=path[1:])["Body"].read()
        except s3.exceptions.NoSuchKey:
            return b""

    folders = Folders(site)
    files = take_snapshot(folders, load_settings(folders)).files
    record = Manifest({hashed_name(file): state for file, state in files.items()})
    s3.create_bucket(Bucket=site.name)
    s3.put_object(Bucket=site.name, Key=MANIFEST_FILE, Body=record.encode())
    return _until_deployed(bench, site, read, 3, _S3_PAUSE)


@contextmanager
def _s3() -> Iterator["S3Client"]:
    """A client of moto's server, which runs on this machine."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with (
        patch.dict(os.environ, _ACCOUNT),
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server,
    ):
        try:
            wait_for(lambda: Client(port).request("/")[0], 0.1, 60)
            yield boto3.Session().client("s3", endpoint_url=f"http://127.0.0.1:{port}")
        finally:
            server.kill()
