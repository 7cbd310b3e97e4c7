"""Against moto's S3 server, in a process of its own."""

import json
import os
import re
import shutil
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import pytest
from buckets import served_bucket

from pagehook.hosts.deploy.manifest import MANIFEST_FILE, DeployError, Manifest, hashed_name
from pagehook.hosts.rules import content_type
from pagehook.project.addresses import ENDINGS, bare
from pagehook.project.settings import load_settings
from pagehook.site.publish import publish, take_snapshot
from support import CHECKOUT, PAGEHOOK, article, eventually, tree


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    with served_bucket(tmp_path, monkeypatch) as served:
        yield served


@pytest.fixture
def deploy(site, monkeypatch):
    """Without the pauses that R2 needs."""
    monkeypatch.setattr("pagehook.hosts.deploy.bucket._WRITE_SECONDS", 0)

    def run(*, is_broken=False):
        site.restart()
        assert bool(site.builder.build().errors) == is_broken
        return publish(site.folders, load_settings(site.folders))

    return run


@pytest.mark.parametrize("prefix", ["", "news/"])
def test_keys_types_cache_headers_redirects_and_ownership(site, bucket, deploy, prefix):
    site.configure(
        f'{bucket.settings}[redirects]\n"/a b.php" = "/answers"', f"https://example.com/{prefix}"
    )
    bucket.s3.put_object(Bucket="site", Key=f"{prefix}robots.txt", Body=b"Mine")
    site.publish(article(path="/answers/old"))
    site.update(article(path="/answers/日本"))
    site.publish(article("two"))
    deploy()
    page = bucket.head(f"{prefix}answers/日本")
    assert page["ContentType"] == "text/html; charset=utf-8"
    assert "must-revalidate" in page["CacheControl"]
    [style] = (key for key in bucket.listing() if key.endswith(".css"))
    assert "immutable" in bucket.head(style)["CacheControl"]
    for key, target in {"answers/old": "answers/%E6%97%A5%E6%9C%AC", "a b.php": "answers"}.items():
        assert bucket.head(prefix + key)["WebsiteRedirectLocation"] == f"/{prefix}{target}"
    assert {
        f"{prefix}index.html",
        f"{prefix}404.html",
        prefix[:-1] or "answers",
    } <= bucket.listing()

    site.unpublish(article("two"))
    site.update(article(path="/answers/old"))
    for folder in (".pagehook", "site_output", "private"):
        shutil.rmtree(site.root / folder)
    assert deploy().deletions == ["answers/two.html"]
    assert f"{prefix}answers/two" not in bucket.listing()
    assert "WebsiteRedirectLocation" not in bucket.head(f"{prefix}answers/old")
    assert bucket.head(f"{prefix}robots.txt")["ContentLength"] == 4


def test_each_style_has_its_keys_and_the_earlier_ones_redirect(site, bucket, deploy):
    def key_of(address):
        return address[1:] + ("index.html" if address.endswith("/") else "")

    def location(address):
        return bucket.head(key_of(address)).get("WebsiteRedirectLocation")

    for path in ("/answers/old", "/answers/one"):
        site.update(article(path=path))
    site.publish(article("secret", title="Hush hush"))
    site.write("templates/static/proof.html", "Proof")
    kept = ("/2019/dated.html", "/folder/")
    for number, path in enumerate(kept):
        site.page(f"{number}.md", f"---\npath: {path}\n---\n# Kept\nText")
    used = set()
    for style in ("plain", "html", "slash", "plain"):
        site.configure(f'url_style = "{style}"\n{bucket.settings}')
        assert deploy().foreign == []
        used.add(ending := ENDINGS[style])
        for own in (f"/answers/one{ending}", f"/answers{ending}", *kept):
            assert f'rel="canonical" href="https://example.com{own}"' in bucket.text(key_of(own))
            assert location(own) is None
            for old in {bare(own) + each for each in used} - {own}:
                assert location(old) == own
                assert "<h1" not in bucket.text(key_of(old))
        assert {location(f"/answers/old{each}") for each in used} == {f"/answers/one{ending}"}
        assert (bucket.text("proof.html"), location("/proof")) == ("Proof", "/proof.html")
        assert deploy().uploads == []

    site.unpublish(article("secret"))
    (site.root / "content/pages/1.md").unlink()
    site.page("0.md", f"---\npath: {kept[0]}\ndraft: true\n---\n# Kept\nText")
    bucket.s3.delete_object(Bucket="site", Key=MANIFEST_FILE)
    for folder in (".pagehook", "site_output", "private"):
        shutil.rmtree(site.root / folder)
    assert deploy().foreign == []
    assert [key for key in bucket.listing() if re.search("secret|dated|folder", key)] == []


@pytest.fixture
def r2(bucket):
    """The same bucket, behind the two rules in which R2 differs. It notes each breach."""
    written, breaches = {}, []

    class Front(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"  # or boto3 waits a second for each "100 Continue"

        def relay(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            status, headers, data = 501, {"content-length": "0"}, b""
            if "x-amz-website-redirect-location" in self.headers:
                breaches.append("redirect header")
            else:
                if self.command in ("PUT", "DELETE"):
                    if time.monotonic() < written.get(self.path, -1) + 1:
                        breaches.append(f"too soon: {self.path}")
                    written[self.path] = time.monotonic()
                answer = client.request(
                    self.command, self.path, content=body, headers=dict(self.headers)
                )
                status, headers, data = answer.status_code, answer.headers, answer.content
            self.send_response_only(status)
            for name, value in headers.items():
                self.send_header(name, re.sub("(?<=GMT), .*", "", value))
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_HEAD = do_PUT = do_DELETE = relay

    with (
        httpx2.Client(base_url=bucket.endpoint, trust_env=False) as client,
        ThreadingHTTPServer(("127.0.0.1", 0), Front) as server,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        front = f"http://127.0.0.1:{server.server_port}"
        yield bucket.settings.replace(bucket.endpoint, front), breaches
        server.shutdown()


@pytest.mark.parametrize("region", ["auto", "us-east-1"])
def test_a_store_without_website_redirects_gets_stub_pages_at_its_pace(site, bucket, r2, region):
    settings, breaches = r2
    redirects = '"/a b.php" = "/answers"\n"/old/post/" = "/answers"'
    site.configure(f'{settings}purge = "true"\n[redirects]\n{redirects}')
    for name in ("one", "two"):
        site.publish(article(name))
        site.run("deploy", env={"AWS_DEFAULT_REGION": region})
    for key in ("a b.php", "old/post", "old/post/index.html"):
        assert 'content="0; url=https://example.com/answers"' in bucket.text(key)
    assert set(breaches) == (set() if region == "auto" else {"redirect header"})


def test_an_old_or_lost_record_in_a_bucket_strands_nothing(site, bucket, deploy):
    fixture = CHECKOUT / "tests/fixtures/deploy-record-1"
    shutil.copytree(fixture / "content", site.root / "content", dirs_exist_ok=True)
    for file, data in (tree(fixture / "live") | {"mine.html": b"Mine"}).items():
        key = file if file in ("index.html", "404.html") else file.removesuffix(".html")
        bucket.s3.put_object(Bucket="site", Key=key, Body=data, ContentType=content_type(file))
    site.configure(bucket.settings)
    site.publish(article("three"))
    (site.root / "content/articles/two.json").unlink()
    deploy()
    assert bucket.listing().isdisjoint({"answers/two", ".pagehook-deploy.gz"})

    bucket.s3.delete_object(Bucket="site", Key=MANIFEST_FILE)
    site.unpublish(article("three"))
    for folder in (".pagehook", "site_output", "private"):
        shutil.rmtree(site.root / folder)
    site.write("templates/base.html", "{{ nothing }}")
    assert deploy(is_broken=True).foreign == []
    assert [key for key in bucket.listing() if "three" in key + bucket.text(key)] == []
    assert "Title one" in bucket.text("answers")
    assert bucket.text("mine") == "Mine"


def test_a_missing_bucket_is_named(site, bucket, deploy):
    site.configure(bucket.settings.replace("s3://site", "s3://none"))
    with pytest.raises(DeployError, match=r"s3://none: .*NoSuchBucket"):
        deploy()


def test_a_deploy_killed_outright_resumes(site, bucket):
    site.configure(bucket.settings)
    for number in range(200):
        site.write(f"content/articles/a{number}.json", article(f"a{number}", de=True))
    with subprocess.Popen([*PAGEHOOK, "deploy"], cwd=site.root) as deploying:
        eventually(lambda: any(key.startswith("answers/a") for _, key in bucket.requests()), 60)
        deploying.kill()
    assert "sitemap.xml" not in bucket.listing()
    sent = min(key for key in bucket.listing() if key.startswith("answers/a"))
    (site.root / f"content/articles/{sent.removeprefix('answers/')}.json").unlink()
    site.run("deploy")
    pages = {str(p.relative_to(site.output))[:-5] for p in site.output.rglob("answers/a*.html")}
    assert {key for key in bucket.listing() if re.search(r"answers/a[^/]*$", key)} == pages
    assert sent not in pages


def test_one_new_article_among_15000_pages_sends_only_its_changes_and_lists_nothing(site, bucket):
    site.configure(bucket.settings)
    for number in range(7500):
        item = article(f"a{number}", de=True, datePublished=f"2025-{number % 12 + 1:02}-01")
        site.write(f"content/articles/a{number}.json", item)
    site.run("build")
    if os.environ.get("PAGEHOOK_FULL_UPLOAD"):
        subprocess.run([*PAGEHOOK, "deploy"], cwd=site.root, check=True)
    else:  # moto takes minutes over the first upload, so leave just the record that it would
        files = take_snapshot(site.folders, site.receiver.settings.get()).files
        record = Manifest({hashed_name(file): files[file] for file in files if file[0] != "@"})
        record.version = 2
        bucket.s3.put_object(Bucket="site", Key=MANIFEST_FILE, Body=record.encode())
        site.run("deploy")
    site.publish(article("new", de=True))
    written = json.loads(site.run("build", "--json").stdout)["written"]
    bucket.requests()
    site.run("deploy")
    requests = bucket.requests()
    uploads = [key for method, key in requests if method == "PUT" and key != MANIFEST_FILE]
    assert len(uploads) == len(set(uploads)) == written < 30
    assert {"answers/new", "de/answers/new", "answers"} <= set(uploads)
    assert [key for method, key in requests if method == "GET"] == [MANIFEST_FILE]
    assert len(requests) < written + 10
    assert bucket.head(MANIFEST_FILE)["ContentLength"] < 2000
