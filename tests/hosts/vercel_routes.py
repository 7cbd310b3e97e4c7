"""Answering as Vercel would, by the routes that its own library makes of vercel.json."""

import json
import re
import subprocess
from email.message import Message
from urllib.parse import unquote

from support import CHECKOUT, node_package

_SCRIPT = """import utils from "@vercel/routing-utils"; import fs from "fs";
    const config = JSON.parse(fs.readFileSync(process.argv[1]));
    const { routes, error } = utils.getTransformedRoutes(config);
    if (error) throw error;
    console.log(JSON.stringify(routes));"""


class VercelRoutes:
    def __init__(self, output):
        node_package("@vercel/routing-utils")
        command = ["node", "--input-type=module", "-e", _SCRIPT, output / "vercel.json"]
        self._routes = json.loads(subprocess.check_output(command, cwd=CHECKOUT / "tests"))
        self._output = output
        self._is_clean = json.loads((output / "vercel.json").read_text())["cleanUrls"]

    def _file(self, path):
        names = [path, f"{path}/index.html", *([f"{path}.html"] if self._is_clean else [])]
        files = (self._output / unquote(name).lstrip("/") for name in names)
        return next((file for file in files if file.is_file()), None)

    def get(self, request):
        path, mark, query = request.partition("?")
        headers, file = Message(), None
        for route in self._routes:
            if route.get("handle") == "filesystem":
                file = self._file(path)
            elif not file and (found := re.match(route["src"], path)):
                target = route.get("dest") or route["headers"].get("Location", "")
                target = found.expand(re.sub(r"\$(\d)", r"\\g<\1>", target))
                if "dest" in route and "status" in route:
                    return route["status"], "", self._file(target).read_text(), headers
                if "status" in route:
                    return route["status"], target + mark + query, "", headers
                for name, value in route.get("headers", {}).items():
                    headers[name] = value
                file = target and self._file(target)
        file = file or self._file(path)
        headers["Content-Type"] = "text/html"
        return 200 if file else 404, "", (file or self._output / "404.html").read_text(), headers
