"""Reading Ghost's Content API, which has only what is published."""

from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote

import httpx2

from pagehook.project import limits
from pagehook.project.documents import Document, decode_document
from pagehook.project.problems import ContentError

RESOURCES = ("posts", "pages")
_PER_REQUEST = 100  # the most that Ghost 6 gives
_SECONDS = 60
_ANSWER_BYTES = 256 * limits.MIB
_WANTED = {"include": "tags,authors", "formats": "html"}


class ListingError(Exception):
    """Its words never have the key, which is in the URL."""


class ContentApi:
    def __init__(self, origin: str, key: str) -> None:
        self._origin = origin
        self._key = key
        self._client = httpx2.Client(timeout=_SECONDS)

    def close(self) -> None:
        self._client.close()

    def _get(self, path: str, **query: str | int) -> Document | None:
        """None for 404."""
        url, data = f"{self._origin}/ghost/api/content/{path}/", bytearray()
        try:
            with self._client.stream("GET", url, params=query | {"key": self._key}) as response:
                for chunk in response.iter_bytes():
                    data += chunk
                    if len(data) > _ANSWER_BYTES:
                        raise ListingError(f"{url} answers with over {_ANSWER_BYTES:,} bytes")
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            reason = str(error).replace(self._key, "…") or type(error).__name__
            raise ListingError(f"{self._origin} does not answer: {reason}") from None
        if response.status_code == 404:
            return None
        if response.has_redirect_location:
            target = response.headers["location"].partition("/ghost/api/")[0].partition("?")[0]
            raise ListingError(f"{self._origin} redirects to {target}; make that the origin")
        if response.status_code in (401, 403):
            raise ListingError(f"{self._origin} does not accept the Content API key")
        with suppress(ContentError):
            if response.status_code == 200:
                return decode_document(bytes(data))
        raise ListingError(f"{url} answered {response.status_code}, and no JSON listing")

    def listing(self, resource: str, per_request: int = _PER_REQUEST) -> Iterator[list[Document]]:
        """ListingError, after what there was, if that was not all of it."""
        number, seen = 1, set[str]()
        while True:
            answer = self._get(resource, limit=per_request, page=number, order="id asc", **_WANTED)
            posts = _posts_in(answer, resource)
            try:
                pagination = (answer or {})["meta"]["pagination"]
                following, total = pagination["next"], int(pagination["total"])
            except (KeyError, TypeError, ValueError):
                posts = None
            if posts is None:
                raise ListingError(f"{self._origin} gave no listing of {resource}; is it Ghost?")
            before = len(seen)
            seen.update(post["id"] for post in posts)
            yield posts
            if not following or len(seen) == before:
                break
            number += 1
        if len(seen) < total:
            raise ListingError(f"the listing has only {len(seen):,} of {total:,} {resource}")

    def has(self, its_id: str) -> bool:
        """A listing in pages can miss a post, if another comes or goes while it is read."""
        for resource in RESOURCES:
            if (answer := self._get(f"{resource}/{quote(its_id, safe='')}", fields="id")) is None:
                continue
            posts = _posts_in(answer, resource)
            if posts is None or any(post["id"] == its_id for post in posts):
                return True
        return False


def _posts_in(answer: Document | None, resource: str) -> list[Document] | None:
    posts = (answer or {}).get(resource)
    is_valid = isinstance(posts, list) and all(
        isinstance(post, dict) and isinstance(post.get("id"), str) for post in posts
    )
    return posts if is_valid else None
