"""Each address style, and each change of it, in the output and at deploy targets."""

import shutil
from itertools import permutations

import pytest
from test_withdrawals import (
    FOLDER,
    MIRROR,
    assert_follows,
    assert_gone,
    both,
    commit_and_clone,
    deploy,
    forget,
    live,
    lose,
    refused,
)

from pagehook.project.addresses import ENDINGS, page_file
from support import article, tree

CHANGES = list(permutations(ENDINGS, 2))
SECRET = article("secret", title="Hush hush", de=True, category="Whispers")
OWN = "---\ntitle: {}\npath: {}\ntags: [{}]\nauthors: [{}]\n{}\n---\nText\n"
KEPT = {"yearly": "/2019/yearly.html", "folder": "/folder/", "copied": "/copied"}
HIDDEN = ("Hush hush", "Titel secret", "secret", "yearly", "folder", "copied", "hispers")
each_style = pytest.mark.parametrize("style", ENDINGS)


def restyle(site, style, settings=""):
    site.configure(f'url_style = "{style}"\n{settings}')


def write_own(site, more=""):
    for name, path in KEPT.items():
        canonical = "canonical: https://example.org/first\n" if name == "copied" else ""
        site.page(f"{name}.md", OWN.format(name, path, f"{name}s", f"{name}er", canonical + more))


def fill(site, style, settings=""):
    restyle(site, style, settings)
    for number in range(8):
        site.publish(article(f"a{number}"))
    site.publish(SECRET)
    write_own(site)


def withdraw(site):
    site.unpublish(SECRET)
    write_own(site, "draft: true")


@pytest.mark.parametrize("host", ["github", "netlify", "nginx"])
def test_after_each_change_the_old_addresses_lead_on_and_the_output_is_as_if_clean(site, host):
    fill(site, "plain", f'host = "{host}"')
    site.build()
    before = "plain"
    for style in ("slash", "html", "plain", "html", "slash", "plain"):
        restyle(site, style, f'host = "{host}"')
        site.build()
        site.assert_equals_clean_build()
        old, new = (f"/answers/a1{ENDINGS[each]}" for each in (before, style))
        assert f'rel="canonical" href="https://example.com{new}"' in site.read(page_file(new))
        if page_file(old) != page_file(new):
            if host == "github" and before != "plain":
                assert f'content="0; url=https://example.com{new}"' in site.read(page_file(old))
            elif host != "github":  # with both files, Netlify would redirect to the wrong one
                assert not (site.output / page_file(old)).exists()
        if (host, before, style) == ("netlify", "html", "slash"):
            assert site.redirects()[old] == new
        before = style


@pytest.mark.parametrize("host", ["github", "nginx"])
def test_a_change_of_style_under_a_broken_template_keeps_the_last_good_pages(site, host):
    fill(site, "html", f'host = "{host}"')
    site.build()
    page = site.read("answers/a1.html")
    site.write("templates/article.html", "{% if %}")
    restyle(site, "slash", f'host = "{host}"')
    assert site.builder.build().errors
    assert site.read("answers/a1.html") == page
    (site.root / "templates/article.html").unlink()
    site.build()
    site.assert_equals_clean_build()


def test_a_page_that_loses_its_own_ending_is_still_found_without_rules(site):
    site.configure('host = "github"')
    for path in ("/about/", "/about.html"):
        site.page("about.md", f"---\npath: {path}\n---\n# About\nText")
        site.build()
    assert 'content="0; url=https://example.com/about.html"' in site.read("about/index.html")
    site.assert_equals_clean_build()


@each_style
@pytest.mark.parametrize("trouble", ["template", "record"])
def test_what_is_withdrawn_leaves_the_output(site, style, trouble):
    fill(site, style, 'host = "nginx"')
    site.build()
    withdraw(site)
    if trouble == "template":
        site.write("templates/base.html", "{% if %}")
    else:
        shutil.rmtree(site.output / ".pagehook-files")
        forget(site, ".pagehook")
    site.builder.build()
    files = {name: data for name, data in tree(site.output).items() if name[0] != "."}
    assert [name for name, data in files.items() for w in HIDDEN if w in f"{name}{data}"] == []
    assert "Title a1" in site.read(page_file(f"/answers{ENDINGS[style]}"))


def test_a_draft_translation_at_a_path_of_its_own_is_no_last_good_page(site):
    site.page("about.md", "# About\nText")
    site.page("about.de.md", "---\npath: /ueber-uns/\n---\n# Über uns\nText")
    site.build()
    assert "Über uns" in site.read("ueber-uns/index.html")
    site.write("templates/article.html", "{% if %}")
    site.page("about.de.md", "---\npath: /ueber-uns/\ndraft: true\n---\n# Über uns\nText")
    assert site.builder.build().errors
    assert [name for name, data in tree(site.output).items() if "Über".encode() in data] == []
    assert site.has("/about") and site.redirects()["/ueber-uns"] == "/about"


@both
@pytest.mark.parametrize(("before", "style"), CHANGES)
def test_a_change_passes_the_guards_and_leaves_nothing_behind(site, settings, before, style):
    fill(site, before, settings)
    deploy(site)
    withdraw(site)
    restyle(site, style, settings)
    deploy(site)
    assert_follows(site)
    assert_gone(site, *HIDDEN)


@both
def test_a_change_hides_no_loss(site, settings):
    fill(site, "plain", settings)
    deploy(site)
    lose(site, 7)
    restyle(site, "slash", settings)
    assert "7 of the site's 12 articles" in refused(site)
    assert b"Title a1" in live(site)["answers/a1.html"]


@pytest.mark.parametrize(("before", "style"), [*CHANGES[::2], ("slash", "slash")])
def test_with_every_record_lost_a_takedown_still_leaves_the_target(site, before, style):
    fill(site, before, FOLDER)
    deploy(site)
    (site.root / "../live/.pagehook-deploy").unlink()
    forget(site)
    withdraw(site)
    restyle(site, style, FOLDER)
    assert deploy(site).foreign == []
    assert_follows(site)


@each_style
def test_pages_that_stay_at_a_target_lose_their_links_to_a_takedown(site, style):
    fill(site, style, FOLDER)
    deploy(site)
    forget(site)
    withdraw(site)
    site.write("templates/base.html", "{% if %}")
    site.builder.build()
    site.run("deploy", expect=1)
    assert_gone(site, *HIDDEN)
    assert b"Title a1" in live(site)[page_file(f"/answers{ENDINGS[style]}")]


def test_a_fresh_clone_tells_a_command_to_remove_the_files_of_an_earlier_style(site):
    settings = f'host = "nginx"\n{MIRROR}'
    fill(site, "slash", settings)
    deploy(site)
    sent = live(site).keys()
    withdraw(site)
    restyle(site, "html", settings)
    site.build()
    clone = commit_and_clone(site, "clone")
    deploy(clone)
    assert sent - live(clone).keys() <= set((clone.root / "removed").read_text().split())


def test_the_purge_command_gets_each_address_that_a_cdn_may_hold(site):
    def purged():
        deploy(site)
        urls = (site.root / "purged").read_text().split()
        return {url.removeprefix("https://example.com") for url in urls}

    settings = f'{FOLDER}purge = "cat > purged"'
    fill(site, "slash", settings)
    assert {"/", "/answers/a1/", "/2019/yearly.html", "/folder/", "/sitemap.xml"} <= purged()
    withdraw(site)
    assert {"/answers/secret/", "/2019/yearly.html", "/folder/"} <= purged()
    restyle(site, "html", settings)
    assert {"/answers/a1/", "/answers/a1.html"} <= purged()
    restyle(site, "plain", settings)
    assert {"/answers/a1", "/answers/a1.html"} <= purged()
