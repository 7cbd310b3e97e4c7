"""An editor's work in Chromium, against a real `serve`."""

import hmac
import json
import re

import pytest
from desks import Desk
from playwright.sync_api import expect

from support import ALERT_SECRET, article, copy, eventually, violations

pytestmark = pytest.mark.xdist_group("desk screens")
expect.set_options(timeout=20_000)

TABLE = "<TABLE  class='x'>\n<tr><th>Plan<td>5&nbsp;&euro;</tr></TABLE>"
VIDEO = '<iframe src="https://www.youtube.com/embed/abcdefghijk"></iframe>'
BODY = f"<p>First &mdash; untouched.</p>\n<p>Fix teh word.</p>\n{TABLE}\n{VIDEO}"


def rich(name="one", second="<p>Two<br/>lines</p>", **fields):
    parts = {
        "metaDescription": "A description.",
        "keyTakeaways": ["Alpha", "Beta"],
        "sections": [
            {"heading": "First", "bodyHtml": BODY, "extra": 1},
            {"heading": "Second", "bodyHtml": second},
        ],
        "faq": [{"q": "Why?", "a": "Because."}],
        "sources": [{"title": "Source", "url": "https://example.org/"}],
    }
    arabic = copy("عنوان المقال", "<p>نص المقال الأول.</p>")
    return article(name, copy=copy(f"Title {name}") | parts, translations={"ar": arabic}) | fields


@pytest.fixture
def desk(site, serve):
    return Desk(site, serve)


@pytest.fixture
def tab(browser, desk):
    context = browser.new_context(viewport={"width": 1400, "height": 900}, base_url=desk.url)
    errors = []
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("dialog", lambda dialog: dialog.accept())
    yield sign_in(context.new_page(), desk)
    for page in context.pages:
        page.wait_for_load_state()  # Chromium can hang if it is closed while a frame loads
    context.close()
    assert errors == []


def sign_in(tab, desk):
    tab.goto(desk.link())
    tab.get_by_role("button", name="Sign in as Day desk").click()
    expect(tab.get_by_role("heading", name="Inbox")).to_be_visible()
    return tab


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).first.click()


def go_by_key(tab, key):
    tab.wait_for_load_state()
    with tab.expect_navigation():
        tab.keyboard.press(key)


def field(tab, name):
    return tab.get_by_role("textbox", name=name, exact=True)


def says(tab, text):
    expect(tab.locator("[role=status]", has_text=text)).to_be_visible()


def select(box, words):
    box.evaluate(
        """(box, words) => {
            box.focus();
            const walker = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
            while (!walker.nextNode().data.includes(words));
            const node = walker.currentNode, at = node.data.indexOf(words);
            getSelection().setBaseAndExtent(node, at, node, at + words.length);
        }""",
        words,
    )


def send_alert(desk):
    table = {"columns": ["Page", "Clicks"], "rows": [["/answers/<b>one</b>", 12]]}
    body = json.dumps({"title": "Clicks fell", "payload": {"table": table}}).encode()
    signature = hmac.new(ALERT_SECRET.encode(), body, "sha256").hexdigest()
    headers = {"x-autopseo-signature": f"sha256={signature}"}
    assert desk.server.client.post("/hooks/alerts", content=body, headers=headers).is_success


def test_reviewing_by_keyboard_and_many_at_once(desk, tab):
    server = desk.server
    expect(tab.get_by_role("heading", name="All is well")).to_be_visible()
    server.publish(article("one", body="<p>It costs five euros a month.</p>", de=True))
    desk.site.configure("review = true")
    body = '<p>It costs nine euros a <a href="https://shop.example/buy">month</a>.</p>'
    server.update(article("one", body=body, translations={"de": copy("Titel one", "<p>Neu.</p>")}))
    for name in ("two", "three", "four", "five"):
        server.publish(article(name))
    tab.goto("/review")
    english = tab.locator("#in-en")
    assert english.locator("del").all_inner_texts() == ["five"]
    assert english.locator("ins").all_inner_texts() == ["nine", " ⟨https://shop.example/buy⟩"]
    expect(tab.locator(".links")).to_contain_text("https://shop.example/buy")
    expect(tab.frame_locator("iframe").locator("main")).to_contain_text("nine euros")
    for key, title in (("j", "two"), ("k", "one"), ("a", "two"), ("r", "three"), ("e", "three")):
        go_by_key(tab, key)
        expect(tab.locator("h1")).to_contain_text(f"Title {title}")
    field(tab, "Title").fill("Corrected three")
    press(tab, "Approve")
    expect(tab.locator("h1")).to_have_text("Title four")
    tab.goto("/")
    tab.get_by_label("Select all").check()
    press(tab, "Approve selected")
    says(tab, "Approved 2 articles")
    for name, text in (("one", "nine"), ("three", "Corrected three"), ("five", "Title five")):
        server.shows(f"/answers/{name}", text)
    assert server.get("/answers/two").status_code == 404


def test_an_edit_changes_what_was_touched_and_no_other_byte(desk, tab):
    desk.server.publish(rich(second="<li>Stray</li><p>Two<br/>lines</p>"))
    before = (desk.site.root / "content/articles/one.json").read_bytes()
    tab.goto("/edit?file=articles/one.json")
    press(tab, "Save")
    says(tab, "Nothing has changed")
    assert (desk.site.root / "content/articles/one.json").read_bytes() == before

    text = field(tab, "Text of the section").first
    select(text, "teh")
    tab.keyboard.type("the")
    select(text, "Fix")
    tab.keyboard.press("Control+b")
    select(text, "word")
    press(tab, "Link")
    tab.locator("dialog input").fill("example.org/word")
    tab.keyboard.press("Enter")
    expect(text.get_by_role("link", name="word")).to_be_visible()
    select(text, "untouched.")
    tab.keyboard.press("End")
    tab.keyboard.press("Enter")
    press(tab, "Bullets")
    tab.keyboard.type("One \nTwo")
    press(tab, "Move this section down")
    press(tab, "Remove this takeaway")
    press(tab, "+ Add a question")
    tab.keyboard.type("How?")
    tab.keyboard.press("Tab")
    tab.keyboard.type("Like <this>.")
    field(tab, "Tags, with commas between them").fill("Tea, Milk")
    field(tab, "Category").fill("Drinks")
    expect(tab.frame_locator("iframe").locator(".faq")).to_contain_text("Like <this>.")
    press(tab, "العربية")
    expect(field(tab, "Title")).to_have_attribute("dir", "rtl")
    field(tab, "Title").fill("عنوان جديد")
    tab.keyboard.press("Control+s")
    says(tab, "Saved.")

    expected = json.loads(before)
    first, second = expected["copy"]["sections"]
    fixed = '<p><strong>Fix</strong> the <a href="https://example.org/word">word</a>.</p>'
    first["bodyHtml"] = BODY.replace(
        "<p>Fix teh word.</p>", f"<ul><li>One</li><li>Two</li></ul>\n{fixed}"
    )
    expected["copy"] |= {"sections": [second, first], "keyTakeaways": ["Beta"]}
    expected["copy"]["faq"].append({"q": "How?", "a": "Like <this>."})
    expected["translations"]["ar"] |= {"title": "عنوان جديد", "h1": "عنوان جديد"}
    assert desk.site.stored() == expected | {"tags": ["Tea", "Milk"], "category": "Drinks"}
    desk.server.shows("/ar/answers/one", "عنوان جديد")


def test_words_outlast_a_closed_tab_an_ended_session_and_a_rival(desk, tab):
    desk.server.publish(rich())
    tab.goto("/edit?file=articles/one.json")
    field(tab, "Title").fill("Typed before closing")
    press(tab, "+ Add a takeaway")
    tab.keyboard.type("Gamma")
    context = tab.context
    tab.close()
    desk.server.update(rich(copy=rich()["copy"] | {"h1": "Rival", "metaDescription": "New."}))
    tab = context.new_page()
    tab.goto("/")
    tab.locator("[data-unsaved] a").click()
    expect(field(tab, "Title")).to_have_value("Typed before closing")
    desk.site.run("desk", "revoke", "Day desk")
    press(tab, "Save")
    says(tab, "no longer signed in")
    sign_in(context.new_page(), desk).close()
    press(tab, "Save")
    expect(tab.locator("dialog ins").first).to_contain_text("Rival")
    assert violations(tab) == []
    press(tab, "Save mine over it")
    expect(tab.locator("h1")).to_have_text("Typed before closing")
    stored = desk.site.stored()["copy"]
    assert (stored["keyTakeaways"][-1], stored["metaDescription"]) == ("Gamma", "New.")
    assert tab.evaluate("localStorage.length") == 0


def test_the_preview_goes_on_after_one_that_failed_to_load(desk, tab):
    desk.server.publish(rich())
    tab.goto("/edit?file=articles/one.json")
    heading = tab.frame_locator("iframe").locator("h1")
    expect(heading).to_have_text("Title one")

    def fail_in_frame(route):
        route.abort() if route.request.is_navigation_request() else route.continue_()

    tab.route("**", fail_in_frame)
    field(tab, "Title").fill("Lost")
    eventually(lambda: tab.evaluate("!document.querySelector('iframe').contentDocument"))
    tab.unroute("**")
    field(tab, "Title").fill("Shown")
    expect(heading).to_have_text("Shown")


def test_the_editor_takes_no_word_or_press_before_it_can_keep_them(desk, tab):
    desk.server.publish(rich())
    late = []
    tab.route("**/editor.js", lambda route: late.append(route))
    tab.goto("/edit?file=articles/one.json", wait_until="commit")
    expect(tab.get_by_role("heading", name="Edit Title one")).to_be_visible()
    tab.locator("[data-clash]").wait_for(state="attached")
    expect(field(tab, "Title")).to_be_hidden()
    expect(tab.get_by_role("button", name="Save", exact=True)).to_be_hidden()
    late[0].continue_()
    field(tab, "Title").fill("Typed at once")
    press(tab, "Save")
    desk.server.shows("/answers/one", "Typed at once")


def test_writing_a_page_then_taking_it_down_and_going_back_a_version(desk, tab):
    server = desk.server
    tab.get_by_role("link", name="New page").click()
    field(tab, "Title").fill("Who’s here: “us”")
    tab.keyboard.press("Enter")
    field(tab, "Text").click()
    tab.keyboard.press("Control+End")
    tab.keyboard.type("We **make** tea.")
    expect(tab.frame_locator("iframe").locator("strong")).to_have_text("make")
    assert server.get("/whos-here-us").status_code == 404
    press(tab, "Publish")
    says(tab, "Published")
    server.shows("/whos-here-us", "make")
    go_by_key(tab, "e")
    field(tab, "Text").fill(field(tab, "Text").input_value().replace("tea", "coffee"))
    press(tab, "Save")
    server.shows("/whos-here-us", "coffee")
    tab.get_by_role("link", name="Back to the article").click()
    tab.get_by_role("link", name="Compare or restore").first.click()
    expect(tab.locator("ins")).to_have_text("tea")
    press(tab, "Restore this version")
    server.shows("/whos-here-us", "tea")
    field(tab, "Lead another address here").fill("team")
    press(tab, "Add the redirect")
    server.shows("/team", status=301)
    press(tab, "Take down")
    server.shows("/whos-here-us", status=404)
    press(tab, "Put back")
    server.shows("/whos-here-us")
    field(tab, "Add a translation").fill("de")
    press(tab, "Start it")
    press(tab, "Publish")
    says(tab, "Published")
    server.shows("/de/whos-here-us")


def test_each_thing_in_the_inbox_has_its_way_out(desk, tab):
    site, server = desk.site, desk.server
    for name in ("mine", "theirs"):
        server.publish(article(name))
        site.edit(name, text=f"Corrected {name}.")
        assert server.send("article.updated", article=article(name, title="Update"))[0] == 409
    server.send("article.published", article={"id": "bad", "path": "/answers/bad"})
    send_alert(desk)
    site.configure('backup = "test -e disk"')
    eventually(lambda: server.get("/healthz").json()["backup"]["state"] == "failing")
    tab.reload()
    expect(tab.get_by_role("cell", name="/answers/<b>one</b>")).to_be_visible()
    press(tab, "Mark as read")
    press(tab, "Set aside")
    site.write("disk", "")
    tab.locator(".trouble").get_by_role("button", name="Try again").click()
    for choice in ("Take the update", "Keep the correction"):
        tab.get_by_role("link", name="Compare and choose").first.click()
        expect(tab.locator("ins").first).to_have_text("Update")
        press(tab, choice)
    expect(tab.get_by_role("heading", name="All is well")).to_be_visible()
    server.shows("/answers/theirs", "Update")
    server.shows("/answers/mine", "Corrected mine.")
    assert "Corrected theirs." in site.history()


def test_searching_and_filtering_follow_the_typing(desk, tab):
    desk.server.publish(article("one", title="Crème brûlée", de=True))
    desk.server.publish(article("two"))
    desk.site.page("draft.md", "---\ndraft: true\n---\n# Creme draft")
    tab.goto("/articles")
    tab.keyboard.press("/")
    tab.keyboard.type("CREME")
    titles = tab.locator(".rows h2")
    expect(titles).to_have_text(["Creme draft", "Crème brûlée"])
    tab.get_by_label("Language").select_option("de")
    expect(titles).to_have_text(["Titel one"])
    tab.reload()
    titles.get_by_role("link").click()
    expect(tab.get_by_role("link", name="https://example.com/de/answers/one")).to_be_visible()


def test_no_script_of_an_article_or_of_the_site_runs(desk, tab):
    attack = "<img src=x onerror=top.hit=1><script>top.hit=1</script>"
    desk.site.configure(f"review = true\n[theme]\nhead = '{attack}'")
    desk.server.publish(article(title=attack, body=f'<p id="querySelector">{attack}</p>'))
    for path in ("/", "/articles", "/review", "/edit?file=held/one.json"):
        tab.goto(path)
        expect(tab.locator("main")).to_contain_text(attack)
        assert tab.evaluate("window.hit") is None
    expect(tab.frame_locator("iframe").locator("h1")).to_have_text(attack)
    assert tab.evaluate("window.hit") is None
    tab.goto("/preview?file=held/one.json")
    assert tab.evaluate("window.hit") is None
    assert tab.locator("body").evaluate("body => getComputedStyle(body).margin") == "0px"  # styled


def test_axe_finds_nothing_and_nothing_overflows(desk, tab):
    site, server = desk.site, desk.server
    server.publish(rich("one"))
    server.publish(rich("two"))
    site.edit("two", text="Corrected.")
    server.send("article.updated", article=rich("two", category="New"))
    site.configure('review = true\nbackup = "false"')
    long = f'<p><a href="https://example.org/{"long" * 40}">نص</a></p>'
    server.update(rich("one", translations={"ar": copy("عنوان آخر", long)}))
    site.page("about.md", "# About\n\nText.")
    site.write("content/pages/broken.md", "---")
    send_alert(desk)
    eventually(lambda: server.get("/healthz").json()["build"]["state"] == "failing")
    tab.goto("/article?file=articles/two.json")
    version = tab.locator("a[href*=version]").first.get_attribute("href")
    tab.goto("/")
    conflict = tab.get_by_role("link", name="Compare and choose").get_attribute("href")
    files = ("articles/one.json", "pages/about.md", "pages/broken.md")
    paths = ["/", "/alerts", "/articles", "/review", "/write", "/nothing", version, conflict]
    paths += [f"{screen}?file={file}" for screen in ("/article", "/edit") for file in files]
    paths += ["/edit?file=held/one.json#ar", re.sub("^.*?(?=/join)", "", desk.link())]
    for width, scheme in ((320, "dark"), (1400, "light")):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(color_scheme=scheme)
        for path in paths:
            tab.goto(path)
            assert violations(tab) == [], path
            assert tab.evaluate("document.documentElement.scrollWidth") <= width, path
