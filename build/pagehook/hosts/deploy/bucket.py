"""S3 and what is compatible with it, such as R2."""

import hashlib
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from pagehook.content.digests import digest
from pagehook.content.settings import Settings
from pagehook.hosts.deploy.manifest import MANIFEST_FILE, DeployError, Entry, Snapshot
from pagehook.hosts.deploy.target import FileByFile
from pagehook.hosts.rules import cache_control, content_type, is_public
from pagehook.hosts.s3 import key_prefix, keys_of

_LIST_FROM = 300  # new files; for fewer, asking about each is less work than listing the bucket
_REDIRECT_BYTES = 1900  # S3 allows an object 2 KB of such metadata
_KEY_BYTES = 1024


class BucketTarget(FileByFile):
    def __init__(self, snapshot: Snapshot, settings: Settings) -> None:
        super().__init__(snapshot)
        self._bucket = settings.deploy.target.removeprefix("s3://").partition("/")[0]
        self._prefix = key_prefix(settings)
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

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (BotoCoreError, ClientError, ValueError) as error:
            raise DeployError(f"s3://{self._bucket}: {error}") from None

    def _keys(self, file: str) -> list[str]:
        return keys_of(file, self._prefix)

    def wanted(self) -> dict[str, Entry]:
        """Also an empty object for each redirect that has no stub page."""
        bare = {
            file: Entry(digest(location.encode()), "", is_article=False)
            for file, location in self.snapshot.redirects.items()
            if len(self._keys(file)[0].encode()) <= _KEY_BYTES
        }
        return {
            file: entry for file, entry in (bare | self.snapshot.files).items() if is_public(file)
        }

    def read(self, file: str) -> tuple[bytes, str]:
        if file in self.snapshot.files:
            return super().read(file)
        return b"", digest(self.snapshot.redirects[file].encode())

    def read_manifest(self) -> bytes | None:
        with self._explained():
            try:
                found = self._s3.get_object(Bucket=self._bucket, Key=self._prefix + MANIFEST_FILE)
            except self._s3.exceptions.NoSuchKey:
                return None
            return found["Body"].read()

    def write_manifest(self, data: bytes) -> None:
        key = self._prefix + MANIFEST_FILE
        with self._explained():
            self._s3.put_object(Bucket=self._bucket, Key=key, Body=data, CacheControl="no-store")

    def foreign(self, new: Collection[str]) -> set[str]:
        files = {key: file for file in new for key in self._keys(file)}
        with self._explained(), ThreadPoolExecutor(self.threads) as pool:
            tags = self._list() if len(files) >= _LIST_FROM else None
            found = map(tags.get, files) if tags is not None else pool.map(self._tag, files)
            present = [(file, tag) for file, tag in zip(files.values(), found, strict=True) if tag]
        return {
            file
            for file, tag in present
            if tag.strip('"') != hashlib.md5(self.read(file)[0], usedforsecurity=False).hexdigest()
        }

    def _list(self) -> dict[str, str]:
        pages = self._s3.get_paginator("list_objects_v2").paginate(
            Bucket=self._bucket, Prefix=self._prefix.removesuffix("/")
        )
        return {item["Key"]: item["ETag"] for page in pages for item in page.get("Contents", [])}

    def _tag(self, key: str) -> str | None:
        try:
            return self._s3.head_object(Bucket=self._bucket, Key=key)["ETag"]
        except ClientError as error:
            if error.response["ResponseMetadata"]["HTTPStatusCode"] == 404:
                return None
            raise

    def put(self, file: str, data: bytes) -> None:
        headers: dict[str, Any] = {
            "ContentType": content_type(file),
            "CacheControl": cache_control(file),
        }
        if 0 < len(location := self.snapshot.redirects.get(file, "")) <= _REDIRECT_BYTES:
            headers["WebsiteRedirectLocation"] = location
        with self._explained():
            for key in self._keys(file):
                self._s3.put_object(Bucket=self._bucket, Key=key, Body=data, **headers)

    def delete(self, file: str) -> None:
        with self._explained():
            for key in self._keys(file):
                self._s3.delete_object(Bucket=self._bucket, Key=key)
