import http.client
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import quote, unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from vercel_routes import VercelRoutes

from pagehook.hosts import cloudflare, host_of, netlify, vercel
from pagehook.hosts.rules import Limit, Rule
from pagehook.project.addresses import clean_path, encoded_url
from pagehook.project.problems import ContentError
from pagehook.project.settings import Settings
from pagehook.site.builder import Builder
from pagehook.site.disk.output import Output
from support import CHECKOUT, Site, article, node_package, program
from web_servers import web_server

AWKWARD = st.text("aB1/ .*:$%{}\\\"'`#?&;+()[]|^~<>!@=é字🎉\u00a0", min_size=1, max_size=12)


@st.composite
def awkward_rules(draw):
    rules = {}
    for number, (source, target) in enumerate(
        draw(st.lists(st.tuples(AWKWARD, AWKWARD), min_size=60))
    ):
        try:
            address = clean_path(f"/r{number}{source}")
        except ContentError:
            continue
        rules[address] = Rule(address, encoded_url(f"https://example.org/{target}x"))
    return sorted(rules.values())


def node(script, *arguments):
    command = ["node", "--input-type=module", "-e", script, *map(str, arguments)]
    done = subprocess.run(command, cwd=CHECKOUT / "tests", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def same_url(first, second):
    """Each host needs a character or two more encoded than a URL does."""
    plain = [re.sub("%24|%3A", lambda m: "$:"[m[0] == "%3A"], url) for url in (first, second)]
    return plain[0] == plain[1]


@pytest.mark.parametrize("host", ["nginx", "caddy", "apache"])
@settings(max_examples=4, phases=["generate"])
@given(awkward_rules())
def test_any_rule_matches_its_path_and_no_other_on_a_real_server(host, rules):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        site = Site(Path(folder) / "site", f'host = "{host}"')
        site.build()
        given_settings = Settings(base_url="https://example.com", host=host)
        for file, write in host_of(given_settings).files.items():
            text = write(given_settings, rules).encode()
            Output(site.folders, given_settings).write(file, text)
        with web_server(host, site) as port:
            for rule in rules:
                for suffix, status in (("", 301), ("/", 301), ("z", 404), ("z/", 404)):
                    connection = http.client.HTTPConnection("127.0.0.1", port)
                    connection.request("GET", quote(rule.address + suffix))
                    response = connection.getresponse()
                    assert response.status == status, rule
                    assert status == 404 or same_url(response.getheader("Location"), rule.location)


@pytest.mark.parametrize("prefix", ["", "/news"])
@settings(max_examples=3, phases=["generate"])
@given(rules=awkward_rules())
def test_netlifys_parser_reads_each_rule_as_a_literal(tmp_path, prefix, rules):
    node_package("@netlify/redirect-parser")
    site = Settings(base_url=f"https://example.com{prefix}")
    file = tmp_path / "_redirects"
    file.write_text(netlify.HOST.files["_redirects"](site, [*rules, Rule("/gone", "")]))
    script = """import { parseAllRedirects } from "@netlify/redirect-parser";
        const options = { redirectsFiles: [process.argv[1]], minimal: true };
        const parsed = await parseAllRedirects(options);
        console.log(JSON.stringify({ ...parsed, errors: parsed.errors.map(String) }));"""
    parsed = node(script, file)
    assert parsed["errors"] == []
    by_source = {redirect["from"]: redirect for redirect in parsed["redirects"]}
    for rule in (rule for rule in rules if "*" not in rule.address):
        redirect = by_source.pop(site.href(rule.address))
        assert (redirect["status"], redirect["force"]) == (301, True)
        assert same_url(redirect["to"], rule.location)
        assert ":" not in redirect["from"] + redirect["to"].removeprefix("https:")
    assert by_source.pop(f"{prefix}/gone")["status"] == 410
    patterns = [source for source in by_source if not source.endswith(".html")]
    assert patterns == ([prefix, f"{prefix}/*"] if prefix else [])


@pytest.mark.parametrize("prefix", ["", "/news"])
@settings(max_examples=3, phases=["generate"])
@given(rules=awkward_rules())
def test_vercels_parser_turns_each_rule_into_an_exact_route(tmp_path, prefix, rules):
    node_package("@vercel/routing-utils")
    site = Settings(base_url=f"https://example.com{prefix}")
    file = tmp_path / "vercel.json"
    file.write_text(vercel.HOST.files["vercel.json"](site, rules))
    script = """import utils from "@vercel/routing-utils"; import fs from "fs";
        const config = JSON.parse(fs.readFileSync(process.argv[1]));
        console.log(JSON.stringify(utils.getTransformedRoutes(config)));"""
    parsed = node(script, file)
    assert parsed["error"] is None
    routes = [route for route in parsed["routes"] if route.get("status") == 301]
    for rule in rules:
        [route] = (route for route in routes if re.match(route["src"], site.href(rule.address)))
        assert re.match(route["src"], site.href(rule.address) + "/")
        assert not re.match(route["src"], site.href(rule.address) + "z")
        paths = {re.split("[?#]", url)[0] for url in (route["headers"]["Location"], rule.location)}
        assert len(set(map(unquote, paths))) == 1


@pytest.mark.parametrize("prefix", ["", "/news"])
def test_vercels_clean_urls_serve_a_site_in_which_nothing_ends_in_html(site, prefix):
    old = '[redirects]\n"/old/" = "/answers/one"\n"/a.b" = "https://example.com/a.b/"'
    site.configure(f'host = "vercel"\n{old}', f"https://example.com{prefix}")
    site.publish(article())
    site.build()
    assert json.loads(site.read("vercel.json"))["cleanUrls"]
    get = VercelRoutes(site.output).get
    assert "<h1>Title one" in get(f"{prefix}/answers/one")[2]
    for path in ("/old", "/old/", "/answers/one/", "/answers/one.html", "/answers/one/index.html"):
        assert get(prefix + path)[1] == f"{prefix}/answers/one"
    assert [get(path)[1] for path in ("/", "//example.org/", "/\\example.org/")] == [""] * 3


def test_vercel_is_told_to_upload_and_serve_every_folder(site):
    site.configure('host = "vercel"')
    names = ("node_modules", "venv", "cvs", "public")
    for name in names:
        url = site.publish(article(name, path=f"/{name}/one"))["url"]
        assert url == f"https://example.com/{name}/one"
    site.build()
    assert json.loads(site.read("vercel.json"))["outputDirectory"] == "."
    # Its CLI puts our lines after its own, and reads both as git does, in any letter case.
    site.write("site_output/.gitignore", "node_modules\nvenv\nCVS\n" + site.read(".vercelignore"))
    subprocess.run([program("git"), "init", "-q"], cwd=site.output, check=True)
    listing = ["git", "-c", "core.ignoreCase", "ls-files", "--others", "--exclude-standard"]
    uploaded = subprocess.check_output(listing, cwd=site.output, text=True).split()
    assert {f"{name}/one.html" for name in names} <= set(uploaded)


@pytest.mark.parametrize("host", ["github", "portable"])
def test_without_rules_an_old_address_has_a_stub_with_and_without_a_slash(site, host):
    site.configure(f'host = "{host}"\n[redirects]\n"/old/" = "/answers/one"\n"/demo" = "/"')
    site.write("templates/static/demo/index.html", "Demo")
    site.publish(article(aliases=["/2020/one/"]))
    site.build()
    for file in ("old.html", "old/index.html", "2020/one.html", "2020/one/index.html"):
        assert 'content="0; url=https://example.com/answers/one"' in site.read(file)
    assert (site.read("demo/index.html"), site.has("/demo")) == ("Demo", False)
    site.publish(article("new", path="/old"))
    site.build()
    assert not (site.output / "old").exists()  # a host might prefer it to the page
    site.assert_equals_clean_build()


def test_past_cloudflares_rule_count_the_rest_are_stub_pages(site):
    table = "".join(f'"/old/{number}" = "/answers/one"\n' for number in range(2500))
    site.configure(f'host = "cloudflare"\n[redirects]\n{table}')
    site.publish(article())
    site.build()
    assert 1990 < len(site.redirects()) <= 2000
    assert not any(re.fullmatch(r"/old/\d+/", source) for source in site.redirects())
    stub = 'content="0; url=https://example.com/answers/one"'
    rest = {f"/old/{number}" for number in range(2500)} - site.redirects().keys()
    assert all(stub in site.html(address) for address in rest)


def test_too_many_pages_with_their_own_ending_leave_cloudflare_no_pattern_against_it():
    site = Settings(base_url="https://example.com", url_style="slash")
    rules = [Rule(f"/{number}.html", f"/{number}.html", kind="own") for number in range(1500)]
    lines = cloudflare.HOST.files["_redirects"](site, rules).splitlines()
    moved = [line.split()[0] for line in lines if line.endswith(" 301")]
    assert moved == ["/index.html", "/:a/*/index.html", "/:a/index.html"]
    assert "/*.html /:splat 200" in lines


def test_passing_a_hosts_file_limit_is_reported_with_the_way_out(site, monkeypatch):
    host = cloudflare.HOST._replace(limit=Limit(5, cloudflare.HOST.limit.check))
    monkeypatch.setattr(cloudflare, "HOST", host)
    site.configure('host = "cloudflare"')
    [warning] = site.build().problems
    assert "PAGES_WRANGLER_MAJOR_VERSION" in warning.message


def test_a_live_build_does_not_count_the_files_again_for_each_article(site, monkeypatch):
    counts = []

    def check(files, count):
        counts.append(count)
        return "too many"

    monkeypatch.setattr(netlify, "HOST", netlify.HOST._replace(limit=Limit(5, check)))
    site.configure('host = "netlify"')
    for number in range(150):
        site.write(f"content/articles/a{number}.json", article(f"a{number}"))
    builder = Builder(site.folders, workers=1, live=True)
    builder.build()
    for name, checks in (("b", 1), ("c", 2)):
        site.publish(article(name))
        assert [problem.message for problem in builder.build().problems] == ["too many"]
        assert len(counts) == checks


def test_netlifys_limit_is_per_folder():
    check = netlify.HOST.limit.check
    assert check([f"{n % 2}/{n}" for n in range(60_000)], 60_000) == ""
    assert "60,000 files in answers/" in check([f"answers/{n}" for n in range(60_000)], 60_000)


def test_changing_the_host_leaves_only_its_own_files(site):
    for host in ("nginx", "netlify", "vercel", "s3", "github"):
        site.configure(f'host = "{host}"')
        site.build()
        site.assert_equals_clean_build()
    assert (site.output / ".nojekyll").exists()
    assert not (site.root / "host_config").exists()
