"""Real web servers on loopback, each set up as docs/hosting.md says."""

import http.client
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

from support import (
    CHECKOUT,
    PAGEHOOK,
    eventually,
    free_port,
    is_listening,
    node_package,
    program,
    require,
)


def _nginx(site, work, port, prefix):
    temporary = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (work / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid {work}/pid; error_log stderr; events {{}}
        http {{
            types {{ text/html html; text/csv csv; }} access_log off;
            {" ".join(f"{name}_temp_path {work};" for name in temporary)}
            map $http_upgrade $the_owners_own {{ default 1; }}
            include {site.root}/host_config/nginx-http.conf;
            server {{
                listen 127.0.0.1:{port}; root {site.output};
                include {site.root}/host_config/nginx-server.conf;
                location ~ ^/hooks/ {{ return 204; }}
            }}
        }}""")
    return [program("nginx"), "-e", "stderr", "-c", work / "nginx.conf"]


def _caddy(site, work, port, prefix):
    (work / "Caddyfile").write_text(f"""{{
            admin off
            auto_https off
        }}
        http://:{port} {{
            bind 127.0.0.1
            root * {site.output}
            import {site.root}/host_config/Caddyfile
        }}""")
    return [program("caddy"), "run", "--config", work / "Caddyfile"]


def _apache(site, work, port, prefix):
    modules = ("mpm_event", "authz_core", "alias", "dir", "mime", "rewrite", "headers")
    loads = (f"LoadModule {name}_module /usr/lib/apache2/modules/mod_{name}.so" for name in modules)
    mount = f"DocumentRoot {work}\nAlias {prefix} {site.output}" if prefix else ""
    user = "User www-data\nGroup www-data" if os.geteuid() == 0 else ""
    (work / "types").write_text("text/html html\ntext/csv csv\n")
    (work / "httpd.conf").write_text(f"""
        {os.linesep.join(loads)}
        ServerName localhost
        Listen 127.0.0.1:{port}
        PidFile {work}/pid
        ErrorLog {work}/log
        TypesConfig {work}/types
        {user}
        {mount or f"DocumentRoot {site.output}"}
        <Directory {site.output}>
            AllowOverride All
            Require all granted
        </Directory>""")
    return [program("apache2"), "-d", work, "-f", work / "httpd.conf", "-DFOREGROUND"]


def _cloudflare(site, work, port, prefix):
    wrangler = node_package("wrangler") / "bin/wrangler.js"
    options = f"--ip 127.0.0.1 --port {port} --inspector-port {free_port()}"
    options += " --compatibility-date 2025-09-01"
    return ["node", wrangler, "pages", "dev", site.output, *options.split()]


def _pagehook(site, work, port, prefix):
    return [*PAGEHOOK, "serve", "--site", site.root, "--port", port]


COMMANDS = {
    "portable": _pagehook,
    "nginx": _nginx,
    "caddy": _caddy,
    "apache": _apache,
    "cloudflare": _cloudflare,
}


@contextmanager
def web_server(host, site, prefix="", command_of=None):
    work, port = site.root.with_name("server"), free_port()
    work.mkdir(exist_ok=True)
    environment = os.environ | {
        "XDG_CONFIG_HOME": str(work),
        "XDG_DATA_HOME": str(work),
        "NODE_ENV": "test",  # or wrangler downloads sample request data
        "WRANGLER_SEND_METRICS": "false",
    }
    command = [str(part) for part in (command_of or COMMANDS[host])(site, work, port, prefix)]
    with (work / "log").open("a") as log:
        process = subprocess.Popen(
            command, cwd=work, env=environment, stdout=log, stderr=log, start_new_session=True
        )

    def is_up():
        assert process.poll() is None, (work / "log").read_text()
        return is_listening(port)

    try:
        eventually(is_up, 90)
        yield port
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def ask(port, path):
    """The status, location, body and headers of the answer."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request("GET", path or "/")
    response = connection.getresponse()
    location = response.getheader("Location", "").removeprefix(f"http://127.0.0.1:{port}")
    return response.status, location, response.read().decode(), response.headers


def in_own_network(script, *arguments):
    """Run a script in a network with nothing but loopback, because wrangler calls home."""
    node_package("wrangler")
    unshare = [program("unshare"), "-n" if os.geteuid() == 0 else "-rn"]
    require(subprocess.run([*unshare, "true"]).returncode == 0, "a network namespace")
    inside = ["sh", "-c", f'{program("ip")} link set lo up && exec "$@"', "sh", sys.executable]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(CHECKOUT / "tests"), *sys.path])}
    command = [*unshare, *inside, script, *arguments]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr
