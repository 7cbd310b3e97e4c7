from pagehook.hosts.teasers import without_teasers


def test_a_teaser_goes_from_a_long_table_that_leaves_out_its_end_tags():
    rows = '<tr><td><a href="/other">Other</a>' * 600
    page = f'<table>{rows}<tr><td><a href="/gone">Secret</a></table>'
    scrubbed = without_teasers(page, lambda part: "/gone" in part, ["Secret"], {"Secret"})
    assert scrubbed == f"<table>{rows}</table>"
