import pytest

from pagehook.admin.address_lists import listed_addresses
from pagehook.project.problems import SetupError

URLS = ["https://example.com/a,b", "https://example.com/café"]
ROWS = '"{0}",12\n{1},3\n'


def listed(tmp_path, text):
    (tmp_path / "list").write_text(text.format(*URLS), "utf-8")
    return listed_addresses(tmp_path / "list")


@pytest.mark.parametrize(
    "text",
    [
        "{0}\n{1}",
        "URL\n{0}\n{1}",
        "{0}\t12\n{1}\t3",
        'a.md,"{0}"\nb.md,{1}',
        f"sep=,\nURL,Clicks\n{ROWS}",
        f"Top pages\nExported 2026-03-01\n\nURL,Clicks\n,per day\n{ROWS},\nTotal,15\n",
        "Pages, by clicks\nClicks;URL\n1,5;{0}\n2,5;{1}",
        "Page;Sessions\n{0};5\n(not set);2\n{1};3\nGesamt;10",
        f"Report for https://example.com/\nProperty,https://example.com/\n\nURL,Hits\n{ROWS}",
        f"# From the old host\nURL,Clicks\n{ROWS}",
    ],
)
def test_a_list_is_read_as_a_spreadsheet_saves_it(tmp_path, text):
    assert listed(tmp_path, text) == URLS


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("example.com/a\n{1}", 1),
        ("about\ncontact\n{1}", 1),
        (f"URL,Clicks\nexample.com/a,1\n{ROWS}", 2),
        (f"URL,Clicks\n{ROWS}about,1", 4),
        (f"URL,Clicks\n{ROWS}\nabout,1\n{ROWS}", 5),
    ],
)
def test_a_mistyped_address_is_not_taken_for_a_header(tmp_path, text, line):
    with pytest.raises(SetupError, match=f"list:{line}: this line holds no URL"):
        listed(tmp_path, text)
