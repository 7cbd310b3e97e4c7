"""A real `serve --desk`, and people at it."""

import json
import re
from base64 import b64encode

import httpx2

from pagehook.admin.access import Passes
from support import free_port, parse


class Desk:
    def __init__(self, site, serve, *arguments):
        self.site, self.port = site, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.server = serve(site, "--desk-port", str(self.port), *arguments)

    def link(self, name="Day desk"):
        return f"{self.url}/join/{Passes(self.site.folders).invite(name, by='owner')}"

    def client(self):
        return httpx2.Client(base_url=self.url, timeout=30, trust_env=False, verify=False)

    def editor(self, name="Day desk"):
        return Editor(self.client(), self.link(name))


class Editor:
    """Without a browser."""

    def __init__(self, client, link):
        self.client = client
        assert client.post(link).status_code == 303
        self.csrf = client.get("/csrf").text

    def get(self, path, **query):
        return self.client.get(path, params=query)

    def post(self, path, headers=None, **fields):
        return self.client.post(path, data={"csrf": self.csrf} | fields, headers=headers)

    def does(self, path, **fields):
        """What the next page says about it."""
        answer = self.post(path, **fields)
        assert answer.status_code == 303, answer.text
        page = parse(self.client.get(answer.headers["location"]).text)
        said = (p for p in page.iterfind(".//main/p") if p.get("role"))
        return " ".join("".join(p.itertext()) for p in said)

    def open(self, file):
        html = self.get("/edit", file=file).text
        start, token = re.search(r'data-start="(.*?)" data-token="(.*?)"', html).groups()
        return {"file": file, "start": start, "base": start, "token": token}

    def save(self, opened, changes, **more):
        submission = json.dumps(opened | {"changes": changes} | more)
        headers = {"accept": "application/json"}
        return self.post("/edit", headers, file=opened["file"], submission=submission)


def made_up(file, text=b""):
    start = b64encode(text).decode()
    return {"file": file, "start": start, "base": start}
