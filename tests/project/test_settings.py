import re
import time
from pathlib import Path

import msgspec
import pytest

from pagehook.project import settings
from pagehook.project.problems import SetupError
from pagehook.project.secrets import read_secret
from support import CHECKOUT, article

BASE = 'base_url = "https://example.com"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('baseurl = "https://example.com"', "Did you mean 'base_url'"),
        (BASE + '[theme]\nacent = "#fff"', "Did you mean 'accent'"),
        (BASE + "[theme]\nadopt = true", "Move it above"),
        (BASE + '[types.news]\nnmae = "N"', r"in \[types.news\]. Did you mean 'name'"),
        (BASE + '[[theme.navigation]]\nlable = "N"', "Did you mean 'label'"),
        (BASE + 'host = "cloudfare"', "Did you mean 'cloudflare'"),
        (BASE + 'default_language = "German"', "en or pt-BR"),
        (BASE + '[theme]\naccent = "red; }"', "accent"),
        (BASE + '[redirects]\n"/a" = "javascript:x"', "http"),
        (BASE + "title = “Example”", "line 2 has a left double quotation mark"),
        (BASE + 'title = "“é”" # é\nadopt =\u00a0true', "line 3 has a no-break space"),
        (BASE + "title = Example", "line 2"),
        ('base_url = "example.com"', "should look like"),
        ('base_url = "https://example..com"', "should look like"),
        ('base_url = "https://[oops"', "should look like"),
        ('base_url = "https://example.com/a\\"b"', "should look like"),
        ("", "base_url"),
        (BASE + '[theme]\naccent = "ff6600"', 'a colour like "#ff6600"'),
        (BASE + 'indexnow_key = "abc"', "8 to 128 letters"),
        (BASE + "adopt = True", "line 2.*true or false in lower case"),
        (BASE + 'title = { german = "Titel" }', "title has a text for 'german'"),
        (BASE + '[types.a]\nname = { Deutsch = "A" }', "name has a text for 'Deutsch'"),
        (BASE + '[redirects]\n"/old/*" = "/new"', "no wildcard"),
        (BASE + '[redirects]\n"/old/:slug" = "/new/:slug"', "no wildcard"),
        (BASE + '[redirects]\n"/index.php?p=1" = "/new"', "never match"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(SetupError, match=message):
        settings.parse_settings(text.encode())


def test_a_bom_crlf_and_a_final_slash_change_nothing():
    typed = '\ufeffbase_url = " HTTPS://Example.com/ "\r\n'.encode()
    assert settings.parse_settings(typed) == settings.parse_settings(BASE.encode())


def test_every_example_in_a_new_sites_settings_is_valid(site, tmp_path):
    site.run("init", tmp_path / "new", "--base-url", "https://example.com", "--title", 'Q"&\\A')
    text = (tmp_path / "new/pagehook.toml").read_text()
    enabled = settings.parse_settings(re.sub(r'(?m)^# (?=\[|[\w"/-]+ = )', "", text).encode())
    assert (enabled.title, enabled.theme.accent) == ('Q"&\\A', "#2450c7")
    assert (tmp_path / "new/.env").stat().st_mode & 0o077 == 0
    assert ".env" in (tmp_path / "new/.gitignore").read_text().split()
    site.run("init", tmp_path / "new", "--base-url", "https://example.com", expect=2)


def test_the_manual_lists_every_setting():
    manual = Path(CHECKOUT, "docs/settings.md").read_text()
    tables = settings.SettingsTable.__subclasses__()
    names = {field.name for table in tables for field in msgspec.structs.fields(table)}
    assert [name for name in names if not re.search(rf"[`\[]{name}[`\].]", manual)] == []


def test_types_to_review_in_one_pair_of_quotes_are_held(site):
    site.configure('review = ["guides, answers"]')
    assert site.publish(article())["urls"] == []


@pytest.mark.parametrize("typed", ["sesame", '"sesame"', "“sesame”", "sesame\u200b", " sesame # x"])
def test_a_pasted_secret_is_read(site, typed):
    site.write(".env", f"\ufeffPAGEHOOK_A_SECRET={typed}\r\n")
    assert read_secret(site.folders, "PAGEHOOK_A_SECRET") == "sesame"


def test_a_running_program_sees_an_edit_of_settings_that_were_long_unchanged(site, monkeypatch):
    monkeypatch.setattr("pagehook.system.files._CLOCK_TICK_NS", 20_000_000)
    site.configure("history = 3")
    time.sleep(0.05)
    current = site.receiver.settings
    assert current.get() is current.get()
    for number in (4, 5, 6):
        site.configure(f"history = {number}")
        assert current.get().history == number
