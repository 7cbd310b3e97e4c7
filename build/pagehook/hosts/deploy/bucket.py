"""S3 and what is compatible with it, such as R2."""

import hashlib
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta
from email.utils import parsedate_to_datetime
from functools import cached_property, partial
from typing import Any
from urllib.parse import urljoin, urlsplit

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from pagehook.hosts import is_public
from pagehook.hosts.deploy.manifest import MANIFEST_FILE, DeployError, FileState
from pagehook.hosts.deploy.snapshot import Snapshot
from pagehook.hosts.deploy.target import FileByFile
from pagehook.hosts.rules import cache_control, content_type
from pagehook.hosts.s3 import bucket_of, files_of, key_prefix, keys_of
from pagehook.hosts.stubs import stub_page
from pagehook.system.digests import digest

_LIST_FROM = 300  # new files; for fewer, asking about each is less work than listing the bucket
_REDIRECT_BYTES = 1900  # S3 allows an object 2 KB of such metadata
_KEY_BYTES = 1024
_WRITE_SECONDS = 1.05  # R2 allows one write a second to a key


class BucketTarget(FileByFile):
    threads = 16

    def __init__(self, snapshot: Snapshot) -> None:
        settings = snapshot.settings
        self._bucket, self._prefix = bucket_of(settings) or "", key_prefix(settings)
        super().__init__(snapshot)
        config = Config(
            max_pool_connections=self.threads,
            retries={"mode": "standard", "total_max_attempts": 3},
            connect_timeout=10,
            # Not every compatible store takes the newer checksums.
            request_checksum_calculation="when_required",
        )
        endpoint = settings.deploy.endpoint_url or None
        with self._explained():
            self._s3 = boto3.Session().client("s3", endpoint_url=endpoint, config=config)
        host = urlsplit(self._s3.meta.endpoint_url).hostname or ""
        is_r2 = host.endswith(".r2.cloudflarestorage.com") or self._s3.meta.region_name == "auto"
        self._takes_redirects = not is_r2
        self._is_paced = not host.endswith(".amazonaws.com")
        self._manifest_written_at = -_WRITE_SECONDS

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (BotoCoreError, ClientError, ValueError) as error:
            raise DeployError(f"s3://{self._bucket}: {error}") from None

    def _ask(self, operation: str, key: str, tolerated: Collection[int] = (), **more: Any) -> Any:
        """None if it fails with one of the tolerated statuses."""
        with self._explained():
            try:
                return getattr(self._s3, operation)(Bucket=self._bucket, Key=key, **more)
            except ClientError as error:
                if error.response["ResponseMetadata"]["HTTPStatusCode"] not in tolerated:
                    raise
        return None

    def _keys(self, file: str) -> list[str]:
        return keys_of(file, self._prefix)

    @cached_property
    def _stubs(self) -> dict[str, bytes]:
        """For each redirect that has no stub page in the output, where any name is not safe."""
        snapshot, settings = self.snapshot, self.settings
        return {
            file: stub_page(urljoin(settings.origin, location), settings.default_language)
            for file, location in snapshot.redirects.items()
            if file not in snapshot.files and len(self._keys(file)[0].encode()) <= _KEY_BYTES
        }

    @cached_property
    def wanted(self) -> dict[str, FileState]:
        stubs = {file: FileState(digest(data), "", False) for file, data in self._stubs.items()}
        return {file: e for file, e in (stubs | self.snapshot.files).items() if is_public(file)}

    def read(self, file: str) -> bytes:
        return self._stubs.get(file) or super().read(file)

    def fetch(self, file: str) -> bytes | None:
        found = self._ask("get_object", self._keys(file)[0], tolerated=[404])
        if found is None:
            return None
        if file == MANIFEST_FILE:
            date = found["ResponseMetadata"]["HTTPHeaders"].get("date")
            age = parsedate_to_datetime(date) - found["LastModified"] if date else timedelta()
            if age < timedelta(seconds=3):  # both are in whole seconds
                self._manifest_written_at = time.monotonic()
        with self._explained(), found["Body"] as body:
            # A page's key has no extension, so it may as well be someone's film.
            is_page = found.get("ContentType", "").startswith("text/html")
            return body.read() if is_page or not file.endswith(".html") else None

    def size_of(self, file: str) -> int | None:
        found = self._ask("head_object", self._prefix + file, tolerated=[404])
        return found["ContentLength"] if found else None

    def put_record(self, file: str, data: bytes) -> None:
        """It is written first and last in a deploy, so its pace is that of every other key."""
        key = self._prefix + file
        if self._is_paced:
            time.sleep(max(0, self._manifest_written_at + _WRITE_SECONDS - time.monotonic()))
        try:
            self._ask("put_object", key, Body=data, CacheControl="no-store")
        finally:
            self._manifest_written_at = time.monotonic()

    def foreign(self, new: Collection[str]) -> set[str]:
        files = {key: file for file in new for key in self._keys(file)}
        tags = self._tags if len(files) >= _LIST_FROM else dict(self.each([*files], self._tag))
        return {
            file
            for key, file in files.items()
            if (tag := tags.get(key))
            and tag.strip('"') != hashlib.md5(self.read(file), usedforsecurity=False).hexdigest()
        }

    def _tag(self, key: str) -> str:
        found = self._ask("head_object", key, tolerated=[404])
        return found["ETag"] if found else ""

    @cached_property
    def _tags(self) -> dict[str, str]:
        with self._explained():
            pages = self._s3.get_paginator("list_objects_v2").paginate(
                Bucket=self._bucket, Prefix=self._prefix.removesuffix("/")
            )
            return {item["Key"]: item["ETag"] for item in pages.search("Contents") if item}

    def listing(self) -> list[str]:
        return [file for key in self._tags for file in files_of(key, self._prefix)]

    def put(self, file: str, data: bytes) -> None:
        """Where the store takes no redirect, the stub page does the work alone."""
        location = "" if file in self.scrubbed else self.snapshot.redirects.get(file, "")
        kind, caching = content_type(file), cache_control(file)
        for key in self._keys(file):
            put = partial(
                self._ask, "put_object", key, Body=data, ContentType=kind, CacheControl=caching
            )
            if self._takes_redirects and 0 < len(location) <= _REDIRECT_BYTES:
                if put(WebsiteRedirectLocation=location, tolerated=[400, 501]):
                    continue
                self._takes_redirects = False
                time.sleep(_WRITE_SECONDS)
            put()

    def delete(self, file: str) -> None:
        for key in self._keys(file):
            self._ask("delete_object", key)
