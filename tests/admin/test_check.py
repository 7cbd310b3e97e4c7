import gzip
import json
import shutil

from pagehook.admin import check_pages
from pagehook.admin.check import check
from support import article, copy


def test_check_names_each_fault_with_its_source(site):
    site.configure('[redirects]\n"/old" = "/nowhere"')
    links = (
        "/missing",
        "/answers/twin#nope",
        "#absent",
        "/answers/twin#first",
        "https://example.org/x",
    )
    site.publish(article(body="".join(f'<a href="{link}">Word</a>' for link in links)))
    site.publish(article("twin", title="Title one", body="<p>Other</p>"))
    risky = '<p onclick="x()">A <a href="javascript:x()">b</a></p><script>x()</script><h1>Kept</h1>'
    site.publish(article("risky", body=risky))
    site.publish(article("loser", path="/answers/bare"))
    site.publish(article("bare", copy=copy("Bare", sections=[])))
    site.unpublish(article("gone"), redirectTo="/answers/gone")
    site.page("about.md", "# About\nText")
    site.page("about.de.md", "# Über\nText ![Bild](fehlt.png)")
    site.write("content/topics.csv", "keyword,status\na,maybe")
    found = json.loads(site.run("check", "--json", expect=1).stdout)["problems"]
    expected = [
        ("articles/loser.json", "clash"),
        ("articles/bare.json", "no description"),
        ("articles/gone.json", "leads to /answers/gone"),
        ("articles/one.json", "#absent"),
        ("articles/one.json", "/answers/twin#nope, but"),
        ("articles/one.json", "/missing, which does not exist"),
        ("articles/risky.json", "sanitiser: <a href>, <p onclick>, <script>"),
        ("articles/twin.json", "duplicate title"),
        ("pages/about.de.md", "/fehlt.png"),
        ("topics.csv", "status"),
        ("pagehook.toml", "leads to /nowhere"),
    ]
    assert len(found) == len(expected), found
    for problem, (file, words) in zip(found, expected, strict=True):
        assert problem["file"].endswith(file)
        assert words in problem["message"]


def test_findings_follow_an_edit_and_are_the_same_in_a_fresh_clone(site, monkeypatch):
    def findings():
        return [problem.message for problem in check(site.folders).problems]

    monkeypatch.setattr("pagehook.admin.check._BATCH", 2)  # which parts an article's languages
    site.publish(article("two", de=True, title="Two"))
    site.publish(article(body='<center onclick="x()"><a href="/answers/two">A</a></center>'))
    assert "/answers/one lost this to the sanitiser: <div onclick>" in findings()
    site.update(article(body='<form><a href="https://example.com/de/answers/two#no">A</a></form>'))
    after_edit = findings()
    assert [message for message in after_edit if message.startswith("/answers/one")] == [
        "/answers/one links to /de/answers/two#no, but that page has no such anchor",
        "/answers/one lost this to the sanitiser: <form>",
    ]
    for folder in (".pagehook", "site_output", "private"):
        shutil.rmtree(site.root / folder)
    assert findings() == after_edit


def test_html_that_the_build_refuses_is_one_finding(site):
    site.page("deep.md", "# Deep\nText")
    site.build()
    site.page("deep.md", f"# Deep\nText\n\n{'<table><td>' * 90}<center>A")
    messages = [problem.message for problem in check(site.folders).problems]
    assert ["nested more than" in message for message in messages].count(True) == 1


def test_repeated_findings_are_grouped(site):
    for number in range(40):
        body = f'<a href="/nowhere">Word</a> <a href="/missing-{number}">{number}</a>'
        site.publish(article(f"n{number}", body=body))
    lines = site.run("check", expect=1).stdout.splitlines()
    assert "/nowhere, which does not exist (and 39 more with the same cause)" in lines[0]
    assert lines[10:] == ["… and 31 more of this kind", "Found 80 problems. --all lists each one."]
    assert len(site.run("check", "--all", expect=1).stdout.splitlines()) == 81


KEPT = ["/", "/answers/one/", "/answers/caf%C3%A9", "/old.html", "/feed.xml"]
LOST = ["/answers/gone", "/dead", "/missing?a=1&b=2", "/?p=12", "/Answers/one"]


def sitemap(paths, root="urlset", item="url"):
    urls = (f"https://old.example.org{path}".replace("&", "&amp;") for path in paths)
    items = "".join(f"<{item}><loc>\n{url}\n</loc></{item}>" for url in urls)
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{items}</{root}>'


def test_check_against_lists_each_address_that_would_be_lost(site):
    site.configure('host = "nginx"\n[redirects]\n"/old.html" = "/answers/one"\n"/dead" = "/no"')
    site.publish(article(body='<a href="/broken">Word</a>'))
    site.publish(article("café"))
    site.unpublish(article("gone"))
    urls = [f"https://old.example.org{path}" for path in KEPT + LOST]
    site.write("old/de/sitemap.xml.gz", gzip.compress(sitemap(KEPT + LOST).encode()))
    lists = {
        "plain.xml": "\n" + sitemap(KEPT + LOST),
        "sitemap.xml": sitemap(["/de/sitemap.xml.gz"], "sitemapindex", "sitemap"),
        "urls.txt": "\ufeff# Ours\r\n" + "\r\n\r\n".join(f" {url}" for url in urls),
        "table.csv": "path,permalink\n" + "".join(f'a.md,"{url}"\n' for url in urls),
    }
    for name, text in lists.items():
        done = site.run("check", "--against", site.write(f"old/{name}", text), expect=1)
        *lost, summary = done.stdout.splitlines()
        assert [line.split()[0] for line in lost] == urls[len(KEPT) :], name
        assert summary == "Of 10 old addresses, 5 work (1 by a redirect) and 5 would be lost."
    site.run("check", "--against", site.write("old/paths", "\n".join(KEPT)))


def test_a_list_that_cannot_be_read_is_no_success(site):
    index = sitemap(["/part.xml"], "sitemapindex", "sitemap")
    cases = {"": "no address", "<urlset": "cannot be read", "/a\nwords": ":2", index: "part.xml"}
    for text, words in cases.items():
        assert words in site.run("check", "--against", site.write("old", text), expect=2).stderr


def test_an_unknown_shortcode_is_named_with_its_line(site):
    site.page("a.md", "---\ntitle: A\n---\nText `{{< code >}}`\n\n{{< chart >}}")
    site.page("b.html", "---\ntitle: B\n---\n<p>More</p>\n{{< map >}}")
    output = site.run("check", expect=1).stdout
    assert "a.md:6: the shortcode chart" in output
    assert "b.html:5: the shortcode map" in output
    assert "shortcode code" not in output


def test_only_sources_with_more_than_plain_text_are_read_again(site, monkeypatch):
    site.publish(article("plain", body='<p>See <a href="/answers/odd">this</a>.</p>'))
    site.publish(article("odd", body='<p><a href="javascript:x()">A plain paragraph</a></p>'))
    site.publish(article("laid", layout="wide"))
    read, read_article = [], check_pages.read_article

    def noting(folders, source, *more):
        read.append(source)
        return read_article(folders, source, *more)

    monkeypatch.setattr(check_pages, "read_article", noting)
    assert [problem.message for problem in check(site.folders).problems] == [
        "/answers/laid has the usual layout, since you have added no templates/wide.html",
        "/answers/odd lost this to the sanitiser: <a href>",
    ]
    assert read == ["articles/laid.json", "articles/odd.json"]
