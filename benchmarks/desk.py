"""An editor at the desk."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from threading import Event, Thread
from urllib.parse import urlencode, urlsplit

from benchmarks.processes import Client, wait_for
from pagehook.admin.access import Passes
from pagehook.content.model.record import article_file
from pagehook.project.documents import Document
from pagehook.project.folders import Folders
from pagehook.project.routes import JOIN_PATH


class Editor:
    def __init__(self, root: Path) -> None:
        folders = Folders(root)
        port = urlsplit(folders.desk_url.read_text()).port or 0
        connection = HTTPConnection("127.0.0.1", port)
        connection.request("POST", JOIN_PATH + Passes(folders).invite("Benchmark", by=""))
        self._headers = {"Cookie": connection.getresponse().headers["Set-Cookie"].split(";")[0]}
        self._client = Client(port)
        self._csrf = self.request("/csrf").decode()

    def request(self, path: str, **form: str) -> bytes:
        body = urlencode(form | {"csrf": self._csrf}).encode() if form else None
        status, answer = self._client.request(path, body, self._headers)
        if status != 200:
            raise RuntimeError(f"{path}: {status} {answer[:500]!r}")
        return answer

    def seconds(self, path: str) -> float:
        started = time.perf_counter()
        self.request(path)
        return time.perf_counter() - started

    def retitle(self, site: Client, article: Document) -> tuple[float, float]:
        """The seconds until the save is answered, and until readers are served it."""
        file = article_file(article["id"])
        [start] = re.findall('data-start="(.*?)"', self.request(f"/edit?file={file}").decode())
        changes = {"copies": {"": {"fields": {"titles": "Retitled"}}}}
        submission = json.dumps({"file": file, "start": start, "base": start, "changes": changes})
        started = time.perf_counter()
        self.request("/edit", submission=submission)
        answered = time.perf_counter() - started
        wait_for(lambda: b"Retitled" in site.request(article["path"])[1])
        served = time.perf_counter() - started
        site.wait_until_idle()
        time.sleep(0.15)
        return answered, served

    @contextmanager
    def searching(self) -> Iterator[None]:
        """Without a pause, as no person could."""
        done = Event()

        def search() -> None:
            while not done.is_set():
                self.request("/articles?q=er+in")

        thread = Thread(target=search)
        thread.start()
        yield
        done.set()
        thread.join()
