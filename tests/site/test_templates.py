"""What a site's own templates can do."""

import re
import shutil

import pytest

from support import CHECKOUT, article, copy, parse, text_of

GUIDES = {"key": "howto", "name": "Guides", "path": "/guides"}
NEWEST = "{% for teaser in latest(ARGUMENTS) %}[{{ teaser.title }}]{% endfor %}"


def on_day(number, **fields):
    day = f"2026-{1 + number // 28:02}-{1 + number % 28:02}"
    return article(f"a{number}", title=f"T{number}", datePublished=day, **fields)


def guide(number, **fields):
    return on_day(number, path=f"/guides/a{number}", type=GUIDES, **fields)


def listed(site, address):
    return re.findall(r"\[(.*?)\]", site.html(address).partition("<main")[2])


@pytest.mark.parametrize(
    ("arguments", "titles"),
    [
        ("3", ["T5", "T4", "T3"]),
        ("0", []),
        ("9, type='howto'", ["T5", "T2"]),
        ("9, type='guides'", ["T5", "T2"]),
        ("9, type='none'", []),
        ("9, category='green TEA'", ["T2", "T1"]),
        ("9, category='Green tea', type='answers'", ["T1"]),
        ("9, tag='hot'", ["T5", "T4", "T3", "T1"]),
        ("1, tag='Hot', category='Green tea'", ["T1"]),
        ("9, tag='Hot', author='Editors'", ["T3"]),
    ],
)
def test_latest_gives_the_newest_that_meet_every_condition(site, arguments, titles):
    site.publish(on_day(1, category="Green tea", tags=["Hot"]))
    site.publish(guide(2, category="Green tea", author="Editors"))
    site.publish(on_day(3, tags=["Hot"], author="Editors"))
    site.publish(on_day(4, tags=["Hot"]))
    site.publish(guide(5, tags=["Hot"]))
    site.page("answers/draft.md", "---\ndraft: true\ndate: 2026-05-05\ntags: [Hot]\n---\n# Draft")
    site.write("templates/404.html", "<main>" + NEWEST.replace("ARGUMENTS", arguments))
    site.build()
    assert listed(site, "/404") == titles


@pytest.mark.parametrize("count", ["-1", "'5'", "5000"])
def test_latest_names_a_wrong_count(site, count):
    site.write("templates/404.html", "\n" + NEWEST.replace("ARGUMENTS", count))
    [error] = site.build(errors=1).errors
    assert (error.file, error.line) == ("templates/404.html", 2) and "latest()" in error.message


@pytest.mark.parametrize(
    "files",
    [
        {"footer.html": NEWEST.replace("ARGUMENTS", "3")},
        {
            "lists.html": "{% set all = latest(3) %}"
            "{% macro show() %}{% for t in all %}[{{ t.title }}]{% endfor %}{% endmacro %}",
            "footer.html": '{% from "lists.html" import show %}{{ show() }}',
        },
    ],
)
def test_a_site_wide_list_follows_changes_and_only_its_own(site, files):
    for name, text in files.items():
        site.write(f"templates/{name}", text)
    for number in range(30):
        site.publish(on_day(number, de=True))
    site.build()
    site.publish(on_day(40))
    site.build()
    assert listed(site, "/answers/a0") == ["T40", "T29", "T28"]
    assert listed(site, "/de/answers/a0") == ["Titel a29", "Titel a28", "Titel a27"]
    site.unpublish(on_day(29))
    site.build()
    assert listed(site, "/answers/a0") == ["T40", "T28", "T27"]
    site.update(on_day(3), copy=copy("Changed"))
    assert site.build().rendered < 25
    site.assert_equals_clean_build()


def test_a_type_has_its_own_templates_and_a_page_its_layout(site):
    site.write("templates/howto/article.html", "Guide {{ article.type.key }}")
    site.write("templates/howto/hub.html", "Hub {{ listing.name }}")
    site.write("templates/wide.html", "Wide {{ article.heading }}")
    site.publish(guide(1, category="Tea"))
    site.publish(on_day(2))
    site.page("guides/own.md", "---\nlayout: wide\n---\n# Own")
    site.page("guides/own.de.md", "# Eigen")
    site.build()
    assert site.html("/guides/a1") == "Guide howto"
    assert (site.html("/guides"), site.html("/guides/category/tea")) == ("Hub Guides", "Hub Tea")
    assert (site.html("/guides/own"), site.html("/de/guides/own")) == ("Wide Own", "Wide Eigen")
    assert "<h1>T2</h1>" in site.html("/answers/a2") and "<h1" in site.html("/answers")
    (site.root / "templates/howto/article.html").unlink()
    site.build()
    site.assert_equals_clean_build()


@pytest.mark.parametrize(
    "layout", ["post", "home", "base", "missing", "../x", "default/hub", "shortcodes/figure", "[a]"]
)
def test_any_other_layout_is_the_usual_one(site, layout):
    site.page("a.md", f"---\nlayout: {layout}\n---\n# Own\nText")
    site.build()
    assert "<h1>Own</h1>" in site.html("/a")
    said = site.run("check", expect=0 if layout == "post" else 1)
    assert ("has the usual layout" in said.stdout + said.stderr) == (layout != "post")


def test_params_are_the_other_keys_and_stay_text(site):
    shown = "{{ article.params.subtitle }}|{{ article.params.code }}|{{ article.params.level + 1 }}"
    shown += "|{{ 'on' if article.params.toc }}|{{ article.params.none.deeper or 'none' }}"
    site.write("templates/article.html", shown + "|{{ article.params | sort | join(',') }}")
    site.page(
        "a.md", "---\ntitle: A\nsubtitle: <b>\ncode: 007\ntoc: false\nparams: {level: 2}\n---"
    )
    site.page("a.de.md", '+++\ntitle = "B"\nsubtitle = "zwei"\ntoc = true\n+++')
    site.publish(article(subtitle="sent", params={"level": 5}))
    site.build()
    assert site.html("/a") == "&lt;b&gt;|007|3||none|code,level,subtitle,toc"
    assert site.html("/de/a") == "zwei|007|3|on|none|code,level,subtitle,toc"
    assert site.html("/answers/one") == "sent||6||none|level,subtitle"


def test_params_are_not_exported_and_outlast_an_adoption(site):
    site.configure("adopt = true")
    site.write("templates/wide.html", "Wide {{ article.heading }} {{ article.params.note }}")
    site.page("answers/own.md", "---\nlayout: wide\nnote: ours\n---\n# Own\nText")
    site.page("answers/own.de.md", "---\nnote: ours\n---\n# Eigen\nText")
    [item] = site.reread("/answers/own")
    assert "ours" not in str(item)
    site.page("answers/own.md", "---\nlayout: wide\nnote: changed\n---\n# Own\nText")
    assert site.reread("/answers/own")[0]["version"] == item["version"]
    site.update(article("own", id=item["externalId"], title="New"), basedOn=item["version"])
    site.build()
    assert site.html("/answers/own") == "Wide New changed"


@pytest.mark.parametrize(
    ("body", "minutes"),
    [
        ("<p>Short.</p>", 1),
        (f"<p>{'word ' * 1150}</p>", 5),
        (f"<p>{'слово ' * 1150}</p>", 5),
        (f"<p>{'字' * 2070}</p>", 5),
        ("<p>" + '<span style="color: red; font: a b c d">word</span>\n' * 1150 + "</p>", 5),
        ("<ul>\n" + "  <li>word</li>\n" * 1150 + "</ul>", 5),
        (f"<p>{'字' * 23}</p>\n" * 86, 5),
    ],
    ids=["short", "english", "russian", "chinese", "markup", "lines", "chinese lines"],
)
def test_reading_time_counts_words_in_any_script(site, body, minutes):
    site.write("templates/article.html", "{{ article.minutes }} {{ latest(1)[0].minutes }}")
    site.publish(article(body=body))
    site.build()
    assert site.html("/answers/one") == f"{minutes} {minutes}"
    site.edit(category="Edited")
    site.build()
    assert site.html("/answers/one") == f"{minutes} {minutes}"


def test_an_article_alone_in_its_category_or_type_has_related_ones(site):
    site.write(
        "templates/article.html", "<main>" + NEWEST.replace("latest(ARGUMENTS)", "article.related")
    )
    site.publish(on_day(1, category="Alone"))
    site.publish(guide(2))
    site.build()
    assert listed(site, "/answers/a1") == ["T2"]
    for number in (3, 4):
        site.publish(on_day(number, category="Other"))
    site.build()
    assert listed(site, "/answers/a1") == ["T4", "T3"]
    assert listed(site, "/guides/a2") == ["T4", "T3", "T1"]
    site.assert_equals_clean_build()


def test_featured_articles_follow_their_pages(site):
    site.configure('[theme]\nfeatured = ["/answers/a2", "/answers/a1", "/nowhere"]')
    site.write(
        "templates/home.html", "<main>" + NEWEST.replace("latest(ARGUMENTS)", "listing.featured")
    )
    site.publish(on_day(1, de=True))
    site.publish(on_day(2))
    site.build()
    assert (listed(site, ""), listed(site, "/de")) == (["T2", "T1"], ["Titel a1"])
    site.update(on_day(2), path="/answers/moved", copy=copy("Moved"))
    site.unpublish(on_day(1))
    site.build()
    assert listed(site, "") == ["Moved"]
    site.assert_equals_clean_build()
    said = site.run("check", expect=1)
    assert "featured: /nowhere is not a live article" in said.stdout + said.stderr


@pytest.mark.parametrize("cache_lost", [False, True])
def test_an_archive_keeps_its_addresses_as_it_grows_and_shrinks(site, monkeypatch, cache_lost):
    monkeypatch.setattr("pagehook.site.outputs.archives._PAGES", 30)
    monkeypatch.setattr("pagehook.site.plan.lists.HUB_CHILDREN", 2)
    items, ever = [on_day(number, category=f"C{number // 20}") for number in range(60)], set()
    for some in (items[:25], items[25:]):
        for item in some:
            site.publish(item)
        site.build()
        ever |= {page.stem for page in site.output.glob("answers/archive/*.html")}
    assert ever == {"2026", "2026-01", "2026-02", "2026-03"}
    months = ["/answers/archive/2026-03", "/answers/archive/2026-02", "/answers/archive/2026-01"]
    assert {*months} <= {*site.links("/answers/archive/2026")}
    if cache_lost:
        shutil.rmtree(site.root / ".pagehook")
        site.restart()
    for item in items[1:28] + items[29:]:
        site.unpublish(item)
    site.build()
    left = {page.stem for page in site.output.glob("answers/archive/*.html")}
    assert left == ever - {"2026-03"} and site.has("/answers/all-topics")
    assert "/answers/a0" in site.links("/answers/archive/2026-01")
    site.assert_equals_clean_build()


def test_older_and_newer_lead_through_every_article(site, monkeypatch):
    monkeypatch.setattr("pagehook.site.outputs.archives._PAGES", 30)
    steps = "{{ listing.count }} {{ listing.newer and listing.newer.href }} "
    steps += "{{ listing.older and listing.older.href }}"
    for name in ("home", "hub", "archive"):
        site.write(f"templates/{name}.html", steps)
    for number in range(60):
        site.publish(on_day(number))
    site.build()
    month = "/answers/archive/2026-0{}".format
    assert site.html("") == site.html("/answers") == f"60 None {month(2)}"
    assert site.html(month(2)) == f"28 {month(3)} {month(1)}"
    assert site.html(month(1)) == f"28 {month(2)} None"


def test_check_names_types_and_categories_without_a_translation(site):
    site.publish(article(de=True, category="Tea"))
    site.publish(article("two", category="English only"))
    said = site.run("check", expect=1)
    lines = [line for line in (said.stdout + said.stderr).splitlines() if "translated" in line]
    assert len(lines) == 2 and "category 'Tea' is not translated into de" in lines[0]
    assert "[types.answers]" in lines[1]
    site.configure(
        '[types.answers]\nname = { de = "Antworten" }\n[categories]\ntea = { de = "Tee" }'
    )
    said = site.run("check", expect=1)
    assert "translated" not in said.stdout + said.stderr


def test_each_language_has_its_404_page(site):
    site.configure('host = "netlify"')
    site.publish(article(de=True))
    site.build()
    assert "Seite nicht gefunden" in site.read("de/404.html")
    assert "/de/* /de/404.html 404" in site.read("_redirects")
    site.unpublish(article())
    site.build()
    assert "de/404" not in site.read("_redirects") and not (site.output / "de/404.html").exists()


def test_the_recipes_in_the_manual_work(site):
    recipes = (CHECKOUT / "docs/templates.md").read_text().partition("## Recipes")[2]
    found = re.findall(r"(?s)`(templates/[\w/.]+)`.*?```jinja\n(.*?)```", recipes)[:3]
    site.publish(on_day(1))
    site.page("guides/own.md", "---\nlevel: hard\n---\n# Own\nText")
    for name, text in found[:2]:
        site.write(name, text)
    site.build()
    assert "Level: hard" in site.html("/guides/own") and "Level" not in site.html("/answers/a1")
    assert "/answers/a1" in site.links("/guides/own", "aside")
    site.write(*found[2])
    site.build()
    assert text_of(parse(site.html("/answers/a1")).find(".//nav")) == "Example"


def test_a_new_article_is_written_before_the_pages_that_only_list_it(site):
    site.write("templates/footer.html", NEWEST.replace("ARGUMENTS", "3"))
    for number in range(220):
        site.write(f"content/articles/a{number}.json", on_day(number))
    site.build()
    site.publish(on_day(230))
    site.build()
    by_time = sorted(site.output.glob("answers/a[0-9]*.html"), key=lambda f: f.stat().st_mtime_ns)
    assert (site.output / "answers/a230.html").stat().st_mtime_ns == by_time[0].stat().st_mtime_ns
    assert listed(site, "/answers/a0") == ["T230", "T219", "T218"]


def test_a_summary_has_neither_the_title_of_an_alert_nor_the_parts_of_a_formula(site):
    site.write("templates/article.html", "{{ page.description }}")
    site.page(
        "a.md", "# A\n> [!NOTE]\n> Half <math><mfrac><mn>1</mn><mn>2</mn></mfrac></math> a cup."
    )
    site.build()
    assert site.html("/a") == "Half a cup."


@pytest.mark.parametrize(
    ("template", "shown"),
    [
        ("{{ {'a': '<'}.a }}", "&lt;"),
        ("{{ site.nothing is defined }}|{{ site.nothing | default('none') }}", "False|none"),
        ("{{ {'class': 1}.class }}", "1"),
        ("{% autoescape false %}{{ '<' }}{% endautoescape %}{{ '<' }}", "<&lt;"),
        ("{% set text %}<b>{{ '<' }}{% endset %}{{ text }}{{ 1, 2 }}", "<b>&lt;(1, 2)"),
    ],
)
def test_the_short_cuts_in_compiling_change_no_result(site, template, shown):
    site.write("templates/404.html", template)
    site.build()
    assert site.html("/404") == shown


def test_a_mistake_inside_a_run_of_text_has_its_own_line(site):
    site.write("templates/404.html", "{{ site.title }}\n\n{{ site.nothing }}\n{{ site.lang }}")
    [error] = site.build(errors=1).errors
    assert (error.file, error.line) == ("templates/404.html", 3)
