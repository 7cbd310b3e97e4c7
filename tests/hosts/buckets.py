"""moto's S3 server, in a process of its own."""

import re
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import unquote

import boto3

from support import eventually, free_port, is_listening


class Bucket:
    def __init__(self, port, log):
        self.endpoint, self._log, self._seen = f"http://127.0.0.1:{port}", log, 0
        self.s3 = boto3.Session().client("s3", endpoint_url=self.endpoint)
        self.s3.create_bucket(Bucket="site")
        self.settings = (
            f'host = "s3"\n[deploy]\ntarget = "s3://site"\nendpoint_url = "{self.endpoint}"\n'
        )

    def head(self, key):
        return self.s3.head_object(Bucket="site", Key=key)

    def read(self, key):
        return self.s3.get_object(Bucket="site", Key=key)["Body"].read()

    def text(self, key):
        return self.read(key).decode(errors="replace")

    def listing(self):
        pages = self.s3.get_paginator("list_objects_v2").paginate(Bucket="site")
        return {item["Key"] for page in pages for item in page.get("Contents", [])}

    def requests(self):
        """The method and target of each request since the last call."""
        found = re.findall(r"(GET|PUT|HEAD|POST|DELETE) /site/?(\S*) HTTP", self._log.read_text())
        new, self._seen = found[self._seen :], len(found)
        return [(method, unquote(target)) for method, target in new]


@contextmanager
def served_bucket(tmp_path, monkeypatch):
    for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY"):
        monkeypatch.setenv(f"AWS_{name}", "testing")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    port, log = free_port(), tmp_path / "s3.log"
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]

    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as server:
        try:
            eventually(lambda: is_listening(port), 60)
            yield Bucket(port, log)
        finally:
            server.kill()
