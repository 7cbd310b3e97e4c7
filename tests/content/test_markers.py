"""Every way of saying "not for publishing", "not yet" and "no longer"."""

import json
from datetime import UTC, datetime

import pytest

from support import article, copy, image, tree

HIDING = [
    *("draft: true", "DRAFT: Yes", "is_draft: 1", "draft: true # soon", "drafts: on"),
    *("published: false", "Publish: no", "public: false", "render: false", "permalink: false"),
    *("private: true", "hidden: true", "unlisted: true", "headless: true", "password: sesame"),
    *("status: Draft", "Status: hidden", "status: skip", "status: future", "status: [draft]"),
    *("visibility: private", "post-status: in review", "eleventyExcludeFromCollections: true"),
    *("_build: {render: never}", "build:\n  Render: link", "eleventyComputed: {permalink: false}"),
    *("date: 2099-01-01", "publishDate: 2099-01-01", "pubDate: 'Jul 08 2099'"),
    *("published: 2099-01-01", "expiryDate: 2001-01-01", "unpublish_date: 2001-01-01 09:00"),
    *("draft: true\ndraft: false", "draft: false\npublished: false", "x: &x {draft: y}\n<<: *x"),
    "date: 2099-01-01\ndate: 2001-01-01",
]
SHOWING = [
    *("draft: false", "draft:", "published: true", "published: 2001-01-01", "hide: [toc]"),
    *("status: published", "status: stable", "state: Ohio", "visibility: public", "build: 1234"),
    *("manager: Ada", "manager: true", "craft: true", "publisher: Acme", "drift: 5 mm"),
    *("expiryDate: 2099-01-01", "expires: never", "status: future\ndate: 2001-01-01"),
    *("# draft: true", "params: {status: draft}", "pubDate: Fri, 8 Jul 2022 09:00:00 GMT"),
]
UNREADABLE = [
    *("draft: maybe", "darft: true", "pubished: false", "status: darft", "staus: draft"),
    *("date: 01/02/2099", "publishDate: soon", "expiryDate: 2001-13-45", "published: [no]"),
]


def page(front="", title="Secret"):
    return f"---\ntitle: {title}\n{front}\n---\nText"


def own(name, **fields):
    return {"path": f"/answers/{name}", "copy": copy("Secret")} | fields


def leaks(site, word=b"Secret"):
    return [name for name, data in tree(site.output).items() if word in data]


def live(site, cases, lang=""):
    return [case for number, case in enumerate(cases) if site.has(f"{lang}/answers/p{number}")]


def write_pages(site, texts, suffix="md"):
    for number, text in enumerate(texts):
        site.write(f"content/pages/answers/p{number}.{suffix}", text)


def test_markers_in_front_matter_hide_a_page_or_one_translation(site):
    write_pages(site, map(page, HIDING))
    site.build()
    assert (live(site, HIDING), leaks(site)) == ([], [])
    write_pages(site, [page(title="Open")] * len(HIDING))
    write_pages(site, map(page, HIDING), "de.md")
    site.build()
    assert (live(site, HIDING), live(site, HIDING, "/de"), leaks(site)) == (HIDING, [], [])


def test_ordinary_keys_and_values_hide_nothing(site):
    write_pages(site, map(page, SHOWING))
    site.build()
    assert live(site, SHOWING) == SHOWING


def test_a_marker_that_cannot_be_read_is_an_error_and_takes_the_page_down(site):
    write_pages(site, [page()] * len(UNREADABLE))
    site.write("content/articles/own.json", own("own"))
    site.build()
    write_pages(site, map(page, UNREADABLE))
    site.write("content/articles/own.json", own("own", datePublished="next week"))
    errors = site.build(errors=len(UNREADABLE) + 1).errors
    assert {error.line for error in errors if error.file.endswith(".md")} == {3}
    assert leaks(site) == []


def test_names_of_files_and_folders_are_markers(site):
    hidden = ["_drafts/a", "answers/Drafts/b/index", "answers/_c", "_notes/d", "answers/e.draft"]
    for name in [*hidden, "answers/2099-01-01-f", "answers/2099-01-01-g/index"]:
        site.page(f"{name}.md", page())
    site.page("_drafts/scrap.md", "Secret, and with no title yet")
    site.write("content/articles/_drafts/h.json", own("h"))
    site.page("_drafts/plan.jpg", image())
    shown = ["answers/_index", "_posts/2001-01-01-i", "answers/drafts", "answers/j_k"]
    for number, name in enumerate(shown):
        site.page(f"{name}.md", page(title=f"Open{number}") + " ![](/_drafts/plan.jpg)")
    site.build()
    assert leaks(site) == []
    assert all(leaks(site, f"<h1>Open{number}".encode()) for number in range(len(shown)))
    assert not list(site.output.rglob("*.jpg"))


def test_markers_in_json_hide_an_article_or_one_translation(site):
    cases = [{"Draft": True}, {"draft": "yes"}, {"published": False}, {"status": "DRAFT"}]
    cases += [{"datePublished": "2099-01-01"}, {"expiry_date": "2001-01-01"}]
    for number, keys in enumerate(cases):
        site.write(f"content/articles/a{number}.json", own(f"a{number}", **keys))
        translated = own(f"p{number}", translations={"de": copy("Secret", **keys)})
        site.write(f"content/articles/p{number}.json", translated | {"copy": copy("Open")})
    site.write("content/articles/copy.json", own("copy", copy=copy("Secret", draft=True)))
    twice = json.dumps(own("twice", draft=False)).replace("{", '{"draft": true, ', 1)
    site.write("content/articles/twice.json", twice)
    site.build()
    assert (live(site, cases), leaks(site)) == (cases, [])


BROKEN_AND_PRIVATE = [
    page("draft: true\nh1: Q: A"),
    page("\tdraft: true"),
    page("draft:true"),
    page("date: 2099-01-01\n[oops"),
    "---\ndraft: true\n---\nNo title",
    "---\ntitle: Secret\npublished: false\n\nNever closed",
    "+++\ntitle = Secret\ndraft = true\n+++\n# Secret",
    "+++\ndraft = true\ndraft = false\n+++\n# Secret",
    "+++\n[build]\nrender = 'never'\n[oops\n+++\n# Secret",
    '{\n  "title": "Secret"\n  "draft": true\n}\n# Secret',
    '---json\n{"title": "Secret", "draft": true,}\n---\n# Secret',
    "---js\n{title: 'Secret', draft: true}\n---\n# Secret",
    "Title: Secret\nStatus: draft\n\n# Secret",
    "<!-- note -->\n---\ndraft: true\n---\n# Secret",
    "# Secret\n\n---\ndraft: true\n---\nText",
    page("<<<<<<< HEAD\ndraft: false\n=======\ndraft: true\n>>>>>>> theirs"),
    f"<<<<<<< HEAD\n{page()}\n=======\n{page('draft: true')}\n>>>>>>> theirs\n",
    page("draft: true").encode("utf-16"),
    (page("draft: true") + " café").encode("cp1252"),
    page("draft: true") + "x" * 1_000_000,
]
BROKEN_ONLY = [
    page("h1: Q: A"),
    page("draft: false\ndate: 2001-01-01\nh1: Q: A"),
    page("# draft: true\nh1: Q: A"),
    page("h1: Q: A") + "\n```\ndraft: true\n```",
    page(f"date: {datetime.now(UTC).date()}\nh1: Q: A"),
    "# Secret\nDate: Tuesday\n\ncafé".encode("cp1252"),
]


def test_a_broken_page_keeps_its_last_good_text_only_if_it_shows_no_marker(site):
    texts = BROKEN_AND_PRIVATE + BROKEN_ONLY
    write_pages(site, [page()] * len(texts))
    site.build()
    write_pages(site, texts)
    site.build(errors=len(texts))
    assert live(site, texts) == BROKEN_ONLY


def test_a_broken_json_file_is_searched_for_markers(site):
    def broken(old, new, **fields):
        return json.dumps(own("x", **fields), indent=2).replace(old, new, 1)

    de = {"de": copy("Titel", draft=True)}
    prose = copy("Secret", 'Write "draft": true, or status: draft.')
    texts = [
        broken('"path"', '"draft": true "path"'),
        broken('"path"', "Draft: True, path"),
        broken('"Secret"', '"Secret', published=False).replace("\n", ""),
        broken("]", "", _pagehook={"format": 1, "unpublished": True}),
        broken("]", "", datePublished="2099-01-01"),
        broken("]", "", draft=False, copy=prose),
        broken("]", "", translations=de),
    ]
    for number in range(len(texts)):
        translated = own(f"p{number}", translations={"de": copy("Titel")})
        site.write(f"content/articles/p{number}.json", translated)
    site.build()
    for number, text in enumerate(texts):
        site.write(f"content/articles/p{number}.json", text)
    site.build(errors=len(texts))
    assert (live(site, texts), live(site, texts, "/de")) == (texts[-2:], texts[-2:-1])


def test_drafting_works_while_a_translation_is_broken(site):
    for name in ("a.md", "a.de.md", "a.fr.md"):
        site.page(f"answers/{name}", page())
    site.page("answers/a.es.md", page("draft: true"))
    site.build()

    def languages():
        site.build(errors=1)
        return [lang for lang in ("", "/de", "/fr", "/es") if site.has(f"{lang}/answers/a")]

    site.page("answers/a.de.md", page("h1: Q: A"))
    assert languages() == ["", "/de", "/fr"]
    site.page("answers/a.fr.md", page("draft: true"))
    assert languages() == ["", "/de"]
    site.page("answers/a.md", page("draft: true"))
    assert (languages(), leaks(site)) == ([], [])


def test_a_page_moved_to_the_drafts_without_its_translation_goes(site):
    site.page("answers/a.md", page())
    site.page("answers/a.de.md", page())
    site.build()
    (site.root / "content/pages/answers/a.md").rename(site.root / "content/pages/_a.md")
    site.build(errors=1)
    assert leaks(site) == []


def test_a_cascade_that_would_hide_pages_is_not_passed_over(site):
    site.page("answers/_index.md", page("cascade:\n  draft: true"))
    assert "_drafts/" in site.build(errors=1).errors[0].message


def test_a_translation_has_its_own_dates(site, monkeypatch):
    site.configure('timezone = "Europe/Berlin"')
    site.page("answers/a.md", page("publishDate: 2030-01-01 09:00"))
    site.page("answers/a.de.md", page("date: 2030-01-02\nexpiryDate: 2030-01-03"))
    seen = []
    for moment in ("01T07:59", "01T08:00", "01T23:00", "02T23:00"):
        seconds = datetime.fromisoformat(f"2030-01-{moment}Z").timestamp()
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(int(seconds)))
        site.build()
        seen.append((site.has("/answers/a"), site.has("/de/answers/a")))
    assert seen == [(False, False), (True, False), (True, True), (True, False)]
    assert "January 1, 2030" in site.html("/answers/a")


def test_the_date_of_a_delivered_article_never_hides_it(site):
    site.publish(article(datePublished="2099-01-01"))
    site.publish(article("odd", datePublished="next week"))
    site.build()
    assert site.has("/answers/one")
    assert site.has("/answers/odd")


@pytest.mark.parametrize("keys", [{"Draft": True}, {"published": "no"}, {"expires": "2001-01-01"}])
def test_a_marker_on_a_delivered_article_is_no_edit(site, keys):
    version = site.publish(article(de=True))["version"]
    site.edit(translations={"de": site.stored()["translations"]["de"] | keys})
    site.build()
    assert (site.has("/answers/one"), leaks(site, b"Titel one")) == (True, [])
    site.edit(**keys)
    site.build()
    assert not site.has("/answers/one")
    [item] = site.reread("/answers/one")
    assert (item["version"], item.get("translations")) == (version, None)


def test_the_markers_of_the_owner_survive_deliveries(site):
    site.publish(article(de=True))
    site.publish(article("two", status="published"))
    site.edit(translations={"de": site.stored()["translations"]["de"] | {"Hidden": True}})
    site.edit("two", status="draft")
    for changes in ({"translations": {}}, {"copy": copy("Newer")}, {"copy": copy("Newest")}):
        site.update(article(de=True), **changes)
        site.update(article("two", status="published"), **changes)
    site.build()
    assert "Newest" in site.html("/answers/one")
    assert (leaks(site, b"Titel one"), site.has("/answers/two")) == ([], False)
    kept = tree(site.root / "content/.history")
    assert kept and all("/delivered-" in name for name in kept)  # a marker is no edit


def test_the_marker_of_a_sender_hides_an_article_but_does_not_stick(site):
    site.publish(article(status="draft"))
    site.build()
    assert not site.has("/answers/one")
    site.update(article())
    site.build()
    assert site.has("/answers/one")


def test_an_adopted_page_that_was_put_off_still_waits_after_a_delivery(site):
    site.configure("adopt = true")
    site.page("answers/one.md", page())
    offer = {"externalId": "pages/answers/one.md", "articleId": "one"}
    site.accepted("articles.adopted", articles=[offer])
    site.page("answers/one.md", page("date: 2099-01-01"))
    site.update(article(), basedOn=site.reread("/answers/one")[0]["version"])
    site.build()
    assert not site.has("/answers/one")
